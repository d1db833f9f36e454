/* Endpoints on loopback, reached only through libfabric's public API. */
#pragma once

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#define API_VERSION FI_VERSION(1, 17)

enum { PATIENCE_MS = 20000, LIST_LIMIT = 4 };

#define assert_ok(call) assert_int_equal((call), 0)
#define assert_contains(text, part)                                 \
    do {                                                            \
        const char *whole = (text);                                 \
        if (!strstr(whole, (part)))                                 \
            fail_msg("\"%s\" is missing from \"%s\"", part, whole); \
    } while (0)

/* All zero gives one tagged-format queue for both directions, and the usual hints. */
struct node_settings {
    const struct fi_info *hints;
    uint64_t more_caps; /* these two change the usual hints */
    int mr_mode;
    int domain_mr_mode; /* added to the answer, before the domain opens */
    uint64_t counted;   /* binds a counter with these flags */
    const char *source_host;
    const char *source_port;
    enum fi_cq_format format;
    enum fi_wait_obj wait_object;
    uint64_t bind_flags;
    bool two_queues;
};

struct node {
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *av;
    struct fid_cq *send_cq;
    struct fid_cq *receive_cq;
    struct fid_cntr *counter; /* NULL unless something is counted */
    uint64_t counted;
    struct fid_ep *endpoint;
};

struct pair {
    struct node sender;
    struct node receiver;
    fi_addr_t to_receiver;
    fi_addr_t to_sender;
};

/* Points libfabric at the provider that was built, and Sleet at loopback. Call it first.
 * A NULL level leaves libfabric's log off. */
void harness_start(const char *log_level);

/* FI_MSG, FI_TAGGED and FI_DIRECTED_RECV on an FI_EP_RDM endpoint of this provider. */
struct fi_info *usual_hints(void);

/* Opens all but the endpoint. */
void node_prepare(struct node *node, struct node_settings settings);
struct fid_ep *node_add_endpoint(struct node *node, uint64_t bind_flags);
void node_open(struct node *node, struct node_settings settings);
void node_close_endpoint(struct node *node);
void node_close(struct node *node);
fi_addr_t node_insert(struct node *node, struct fid_ep *other);

void pair_open(struct pair *pair, struct node_settings settings);
void pair_close(struct pair *pair);

/* A cmocka case whose state is a struct pair with the default settings. */
int pair_set_up(void **state);
int pair_tear_down(void **state);
#define pair_test(function) cmocka_unit_test_setup_teardown(function, pair_set_up, pair_tear_down)

/* A pair with FI_RMA and FI_ATOMIC, whose receiver has opened zeroed memory to reads and writes. */
enum { WINDOW_BYTES = 1 << 20, WINDOW_KEY = 77 };
#define REMOTE_ACCESS (FI_REMOTE_READ | FI_REMOTE_WRITE)

struct window {
    struct pair pair;
    struct fid_ep *origin; /* the sender's endpoint and queue */
    struct fid_cq *cq;
    fi_addr_t target;
    unsigned char *memory;
    struct fid_mr *region;
    uint64_t key;
};

void window_open(struct window *window, struct node_settings settings);
void window_close(struct window *window);

/* The memory, after a call into the target. ThreadSanitizer sees no order in packets, but does in
 * the lock that the call shares with the helper thread that wrote there. */
const unsigned char *window_look(struct window *window);

int window_set_up(void **state);
int window_tear_down(void **state);
#define window_test(function) \
    cmocka_unit_test_setup_teardown(function, window_set_up, window_tear_down)

struct fid_mr *node_register(struct node *node, void *memory, size_t bytes, uint64_t access,
                             uint64_t key);
struct fid_cntr *node_open_counter(struct node *node, enum fi_wait_obj wait_object);

/* A thread that makes one blocking call with no timeout: if nothing wakes it, joining it fails. */
struct sleeper {
    ssize_t (*call)(struct sleeper *sleeper);
    void *object;
    uint64_t threshold;
    struct fi_cq_tagged_entry entry;
    pthread_t thread;
    ssize_t result;
};

void sleeper_start(struct sleeper *sleeper);
ssize_t sleeper_join(struct sleeper *sleeper);

int64_t now_ms(void);

/* Reads until the queue answers other than -FI_EAGAIN, and fails the test if it never does. */
ssize_t await_read(struct fid_cq *cq, void *entries, size_t capacity);
struct fi_cq_tagged_entry await_success(struct fid_cq *cq);
struct fi_cq_err_entry await_failure(struct fid_cq *cq);
void assert_stays_empty(struct fid_cq *cq);

/* Sends and waits for the acknowledgement, so that the message is at the receiver on return. */
void deliver(struct node *from, fi_addr_t to, const char *text, uint64_t tag);
void assert_receives(struct node *node, fi_addr_t from, uint64_t tag, const char *text);

/* A buffer whose bytes depend on the seed and on their position. */
unsigned char *new_pattern(size_t bytes, unsigned seed);

/* Catches standard error, where libfabric logs. The text lasts until the next capture. */
void log_capture_begin(void);
const char *log_capture_end(void);

/* A UDP socket on loopback that never answers. Returns its descriptor. */
enum { PORT_TEXT_BYTES = 8 };
int open_mute_socket(char port[PORT_TEXT_BYTES]);
