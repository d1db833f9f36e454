/* Sleet: reliable tagged messages over every path of an IP network, on plain UDP.
 *
 * A function that can fail returns a negative enum sleet_status. The library never prints, exits
 * or aborts. Any thread may call any function on an endpoint, except during or after sleet_close().
 * Structs that begin with `size` may grow in later releases: set it to the struct's sizeof, and
 * leave the members that you do not use zero. */
#ifndef SLEET_SLEET_H
#define SLEET_SLEET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The library's release, as "MAJOR.MINOR.PATCH". */
const char *sleet_version(void);

/* ---- Errors ---- */

enum sleet_status {
    SLEET_OK = 0,
    SLEET_ERROR_INVALID = -1,        /* a wrong argument or option */
    SLEET_ERROR_NO_MEMORY = -2,      /* an allocation failed */
    SLEET_ERROR_SYSTEM = -3,         /* the kernel refused a socket or a thread */
    SLEET_ERROR_ADDRESS = -4,        /* an address, name or interface that cannot be used */
    SLEET_ERROR_ADDRESS_IN_USE = -5, /* another socket has the port */
    SLEET_ERROR_AGAIN = -6,          /* too many copied bytes are queued: poll, then retry */
    SLEET_ERROR_LIMIT = -7,          /* past a stated limit */
    SLEET_ERROR_NOT_FOUND = -8,      /* no such message, receive, claim, counter or tenant */
    SLEET_ERROR_UNKNOWN_PEER = -9,   /* the handle was removed, or its peer has left */
    SLEET_ERROR_TRUNCATED = -10,     /* the message was longer than the buffer */
    SLEET_ERROR_CANCELED = -11,      /* sleet_cancel() took the receive back */
    SLEET_ERROR_UNREACHABLE = -12,   /* the peer never answered; nothing was delivered */
    SLEET_ERROR_PEER_SILENT = -13,   /* the peer stopped answering; outcome unknown */
    SLEET_ERROR_PEER_RESET = -14,    /* the peer died or gave up on us; outcome unknown */
    SLEET_ERROR_PEER_CLOSED = -15,   /* the peer closed before the operation was done */
    SLEET_ERROR_PEER_REFUSED = -16,  /* the peer is full, closing, or speaks another version */
    SLEET_ERROR_UNDELIVERED = -17,   /* closing ended with sends that were not acknowledged */
    SLEET_ERROR_FORKED = -18,        /* the endpoint belongs to the parent process */
    SLEET_ERROR_NO_REGION = -19,     /* no region has that key */
    SLEET_ERROR_DENIED = -20,        /* the region lacks the right to read or to write */
    SLEET_ERROR_OUT_OF_RANGE = -21,  /* some of the bytes lie outside the region */
    SLEET_ERROR_MISALIGNED = -22,    /* an atomic's element is not aligned to its size */
    SLEET_ERROR_EXISTS = -23,        /* a region or a tenant already has that key */
    SLEET_ERROR_UNSUPPORTED = -24,   /* the peer's release lacks the operation */
    SLEET_ERROR_KEY_FILE = -25,      /* a key file that cannot be read or written, or is damaged */
    SLEET_ERROR_WRONG_KEY = -26,     /* the two ends do not hold the same tenant's key */
    SLEET_ERROR_QUOTA = -27,         /* the tenant's quota, or the memory node, is full */
    SLEET_ERROR_INSTRUCTION = -28,   /* the memory node has no such instruction */
    SLEET_ERROR_FORGOTTEN = -29,     /* a node lost its record of a chain; outcome unknown */
    SLEET_ERROR_MISMATCH = -30,      /* members or nodes are not those that were expected */
    SLEET_ERROR_DAMAGED = -31,       /* stored bytes are missing or fail their check */
};

enum { SLEET_REASON_BYTES = 256 };

/* Set-up calls describe a failure here, in one line. The pointer to it may be NULL. */
struct sleet_error {
    char reason[SLEET_REASON_BYTES];
};

/* A fixed phrase for a status. */
const char *sleet_status_text(int status);

/* ---- Options ---- */

typedef struct sleet_options sleet_options;

struct sleet_option_description {
    const char *name;     /* as in sleet_options_set(), and as a flag after "--" */
    const char *variable; /* the environment variable that sets it */
    const char *argument; /* the kind of value, such as "SIZE" */
    const char *fallback; /* the default as text; empty if Sleet works it out */
    const char *help;
};

/* Lists the options: NULL once `index` is past the last. */
const struct sleet_option_description *sleet_option_describe(size_t index);

/* An empty set, or NULL without memory. An option that is not set here takes its value from its
 * SLEET_* variable, and failing that from its default. */
sleet_options *sleet_options_new(void);
int sleet_options_set(sleet_options *options, const char *name, const char *value,
                      struct sleet_error *error);
void sleet_options_free(sleet_options *options);

/* ---- Endpoints ---- */

typedef struct sleet_endpoint sleet_endpoint;

enum { SLEET_NAME_BYTES = 56, SLEET_ADDRESS_TEXT_BYTES = 64 };

/* All that another process needs to reach an endpoint, to pass around as plain bytes. */
struct sleet_name {
    unsigned char bytes[SLEET_NAME_BYTES];
};

/* Opens the sockets and starts the helper thread. `options` may be NULL, and is not kept. */
int sleet_open(const sleet_options *options, sleet_endpoint **endpoint, struct sleet_error *error);

/* Delivers the sends that were accepted, waiting at most the `linger` option, and frees the
 * endpoint whatever it returns. Completions that were not read are dropped. In a forked child it
 * only closes the child's descriptors. NULL is allowed. */
int sleet_close(sleet_endpoint *endpoint);

void sleet_endpoint_name(const sleet_endpoint *endpoint, struct sleet_name *name);

/* Makes a name from "HOST:PORT" or "[IPV6]:PORT". It may block to resolve HOST. */
int sleet_name_parse(const char *address, struct sleet_name *name, struct sleet_error *error);

/* Writes a name's first address as "ADDRESS:PORT". Fails if the bytes are not a name. */
int sleet_name_format(const struct sleet_name *name, char text[SLEET_ADDRESS_TEXT_BYTES]);

/* The name, with port 0 unless `listen` gives one, that sleet_open() would choose with these
 * options. Opens no endpoint. */
int sleet_name_preview(const sleet_options *options, struct sleet_name *name,
                       struct sleet_error *error);

/* ---- Peers ---- */

/* A handle that is valid on one endpoint. The connection behind it opens on first use, and opens
 * again after a failure. A peer that calls first gets a handle without being added; that one lasts
 * until the peer has left and its messages have been received. */
typedef uint64_t sleet_peer;

#define SLEET_ANY_PEER ((sleet_peer)0)

/* Those who hold one key. 0 is the endpoint's own tenant, with the `key-file` option's key or with
 * none; tenant.h adds others. */
typedef uint32_t sleet_tenant;

/* Adding sends nothing. Adding a peer that is already known gives the same handle, which then
 * needs as many removals. An endpoint may add itself. */
int sleet_peer_add(sleet_endpoint *endpoint, const char *address, sleet_peer *peer,
                   struct sleet_error *error);
int sleet_peer_add_name(sleet_endpoint *endpoint, const struct sleet_name *name, sleet_peer *peer,
                        struct sleet_error *error);

/* Gives the handle up. Operations under way go on. */
int sleet_peer_remove(sleet_endpoint *endpoint, sleet_peer peer);

struct sleet_peer_status {
    size_t size;
    struct sleet_name name;
    uint64_t round_trip_ns; /* smoothed, without the time that packets wait in either host */
    uint64_t window_bytes;  /* what may be in flight now */
    uint32_t packet_bytes;  /* the largest UDP payload that a working path carries */
    uint32_t paths_working;
    uint32_t paths_in_use; /* those that delivered data in the last second */
    uint32_t connected;    /* 1 or 0 */
    sleet_tenant tenant;
    uint16_t encrypted;     /* 1 or 0 */
    uint16_t shares_memory; /* 1 if its traffic goes through shared memory */
};

int sleet_peer_query(sleet_endpoint *endpoint, sleet_peer peer, struct sleet_peer_status *status);

/* ---- Messages ---- */

enum {
    SLEET_CHANNELS = 4,            /* separate spaces of tags */
    SLEET_MAX_COPY_BYTES = 16384,  /* the longest send with SLEET_COPY */
    SLEET_MAX_EAGER_BYTES = 65536, /* a longer send completes only once a receive has matched it */
};

#define SLEET_MAX_MESSAGE_BYTES ((UINT64_C(1) << 47) - 1)

enum sleet_flag {
    /* Send: match after every earlier ordered message to this peer.
     * Atomic: take effect after every earlier ordered atomic to this peer. */
    SLEET_ORDERED = 1 << 0,
    /* Send: copy the bytes, so that the buffer is free on return. */
    SLEET_COPY = 1 << 1,
    /* Send and completion: `data` travels with the message. */
    SLEET_DATA = 1 << 2,
    /* Send: another follows at once, so wait for it and share packets.
     * Completion: a SLEET_MANY receive keeps its buffer, and will complete again. */
    SLEET_MORE = 1 << 3,
    /* Send and receive: report only a failure. */
    SLEET_QUIET = 1 << 4,
    /* Receive from one peer: keep waiting while that peer has not called yet or has closed. */
    SLEET_PATIENT = 1 << 5,
    /* Peek: set the message aside for the receive that names its claim. */
    SLEET_CLAIM = 1 << 6,
    /* Send: start once every earlier send, write, read and atomic to this peer has completed. Later
     * ones wait behind it. */
    SLEET_FENCE = 1 << 7,
    /* Send: succeed only once a receive has matched the message. */
    SLEET_MATCHED = 1 << 8,
    /* Receive: take one message after another, laid end to end, with a completion for each. */
    SLEET_MANY = 1 << 9,
    /* Completion: it reports a peer's operation on one of our regions. */
    SLEET_NOTICE = 1 << 10,
};

struct sleet_send_request {
    size_t size;
    sleet_peer peer;
    const void *buffer;
    size_t length;
    uint64_t tag;
    uint64_t data;
    void *context;
    uint32_t flags;
    uint32_t channel;
};

struct sleet_receive_request {
    size_t size;
    sleet_peer peer; /* or SLEET_ANY_PEER */
    void *buffer;
    size_t length;
    uint64_t tag;
    uint64_t ignore; /* the bits of the tag that need not match */
    uint64_t claim;  /* from sleet_peek(); if set, peer, tag, ignore and channel are not used */
    void *context;
    uint32_t flags;
    uint32_t channel;
    size_t least_room; /* with SLEET_MANY: take no more messages once fewer bytes are left */
};

/* An accepted operation completes exactly once, and owns its buffer until then. A send succeeds
 * when the peer's endpoint has acknowledged all of it. A message takes the oldest receive that it
 * matches, and a receive the oldest message. The short forms use channel 0 and no flags. */
int sleet_send(sleet_endpoint *endpoint, sleet_peer peer, const void *buffer, size_t length,
               uint64_t tag, void *context);
int sleet_receive(sleet_endpoint *endpoint, sleet_peer peer, void *buffer, size_t length,
                  uint64_t tag, void *context);
int sleet_post_send(sleet_endpoint *endpoint, const struct sleet_send_request *request);
int sleet_post_receive(sleet_endpoint *endpoint, const struct sleet_receive_request *request);

/* Completes the oldest unmatched receive that has this context with SLEET_ERROR_CANCELED.
 * Returns SLEET_ERROR_NOT_FOUND if there is none. */
int sleet_cancel(sleet_endpoint *endpoint, void *context);

/* ---- Completions ---- */

enum sleet_operation {
    SLEET_SEND = 1,
    SLEET_RECEIVE = 2,
    SLEET_WRITE = 3, /* the rest come from remote.h */
    SLEET_READ = 4,
    SLEET_ATOMIC = 5,
    SLEET_FLUSH = 6,
};

struct sleet_completion {
    void *context;
    sleet_peer peer;
    uint64_t tag;
    uint64_t data;
    uint64_t length;         /* the bytes that were sent, or written to the buffer */
    uint64_t message_length; /* more than `length` if the message was truncated */
    union {
        uint64_t claim;  /* from sleet_peek() with SLEET_CLAIM */
        uint64_t offset; /* in the region, or in the buffer of a SLEET_MANY receive */
    };
    int32_t status;    /* enum sleet_status */
    uint16_t flags;    /* SLEET_DATA, SLEET_MORE, SLEET_NOTICE; SLEET_QUIET if it had that */
    uint8_t operation; /* enum sleet_operation */
    union {
        uint8_t channel;
        uint8_t rights; /* that a notice's operation used: SLEET_REGION_READ, _WRITE or both */
    };
};

/* Describes the message that this receive would take now, or returns SLEET_ERROR_NOT_FOUND. */
int sleet_peek(sleet_endpoint *endpoint, const struct sleet_receive_request *request,
               struct sleet_completion *found);

/* Does the endpoint's work on this thread without blocking. Returns the number of completions
 * written. `capacity` may be 0. If the caller spins on it while other threads queue for a
 * processor, it does sleep, for a packet or up to 2 ms; the `nap` option turns that off. */
int sleet_poll(sleet_endpoint *endpoint, struct sleet_completion *completions, size_t capacity);

/* The same, but sleeps until there is a completion. Returns 0 after `timeout_ms`; a negative
 * timeout never ends. */
int sleet_wait(sleet_endpoint *endpoint, struct sleet_completion *completions, size_t capacity,
               int timeout_ms);

/* A descriptor for poll() or level-triggered epoll that is readable while sleet_poll() has work
 * or completions. The endpoint owns it. */
int sleet_descriptor(sleet_endpoint *endpoint);

/* Says in one line why a completion failed: the peer, the cause and the next step. */
void sleet_explain(sleet_endpoint *endpoint, const struct sleet_completion *completion,
                   struct sleet_error *error);

/* ---- Counters ---- */

struct sleet_counter_description {
    const char *name;
    const char *help;
};

/* Lists the counters: NULL once `index` is past the last. */
const struct sleet_counter_description *sleet_counter_describe(size_t index);

/* A counter's total since the endpoint opened. */
int sleet_counter_read(sleet_endpoint *endpoint, const char *name, uint64_t *value);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
