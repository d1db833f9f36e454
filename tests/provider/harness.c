#include "harness.h"

#include <arpa/inet.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_SPELL_MS = 30, LOG_BYTES = 65536, TEXT_BYTES = 64 };

void harness_start(const char *log_level)
{
    setenv("FI_PROVIDER_PATH", PROVIDER_FOLDER, 1);
    setenv("FI_PROVIDER", "sleet", 1);
    setenv("FI_LOG_PROV", "sleet", 1);
    setenv("SLEET_INTERFACE", "lo", 1);
    unsetenv("SLEET_LISTEN");
    unsetenv("SLEET_KEY_FILE");
    if (log_level)
        setenv("FI_LOG_LEVEL", log_level, 1);
    else
        unsetenv("FI_LOG_LEVEL");
}

struct fi_info *usual_hints(void)
{
    struct fi_info *hints = fi_allocinfo();
    assert_non_null(hints);
    hints->caps = FI_MSG | FI_TAGGED | FI_DIRECTED_RECV;
    hints->ep_attr->type = FI_EP_RDM;
    hints->fabric_attr->prov_name = strdup("sleet");
    return hints;
}

static struct fid_cq *open_queue(struct node *node, const struct node_settings *settings)
{
    struct fi_cq_attr attributes = {
        .size = 4,
        .format = settings->format ? settings->format : FI_CQ_FORMAT_TAGGED,
        .wait_obj = settings->wait_object,
    };
    struct fid_cq *cq;
    assert_ok(fi_cq_open(node->domain, &attributes, &cq, NULL));
    return cq;
}

void node_prepare(struct node *node, struct node_settings settings)
{
    *node = (struct node){0};
    struct fi_info *usual = usual_hints();
    usual->caps |= settings.more_caps;
    usual->domain_attr->mr_mode = settings.mr_mode;
    assert_ok(fi_getinfo(API_VERSION, settings.source_host, settings.source_port,
                         settings.source_host || settings.source_port ? FI_SOURCE : 0,
                         settings.hints ? settings.hints : usual, &node->info));
    fi_freeinfo(usual);
    node->info->domain_attr->mr_mode |= settings.domain_mr_mode;
    assert_ok(fi_fabric(node->info->fabric_attr, &node->fabric, NULL));
    assert_ok(fi_domain(node->fabric, node->info, &node->domain, NULL));
    struct fi_av_attr attributes = {.type = node->info->domain_attr->av_type};
    assert_ok(fi_av_open(node->domain, &attributes, &node->av, NULL));
    node->send_cq = open_queue(node, &settings);
    node->receive_cq = settings.two_queues ? open_queue(node, &settings) : node->send_cq;
    node->counted = settings.counted;
    if (settings.counted)
        node->counter =
            node_open_counter(node, settings.wait_object ? settings.wait_object : FI_WAIT_UNSPEC);
}

struct fid_ep *node_add_endpoint(struct node *node, uint64_t bind_flags)
{
    struct fid_ep *endpoint;
    assert_ok(fi_endpoint(node->domain, node->info, &endpoint, NULL));
    assert_ok(fi_ep_bind(endpoint, &node->av->fid, 0));
    assert_ok(fi_ep_bind(endpoint, &node->send_cq->fid, FI_TRANSMIT | bind_flags));
    assert_ok(fi_ep_bind(endpoint, &node->receive_cq->fid, FI_RECV | bind_flags));
    if (node->counter)
        assert_ok(fi_ep_bind(endpoint, &node->counter->fid, node->counted));
    assert_ok(fi_enable(endpoint));
    return endpoint;
}

void node_open(struct node *node, struct node_settings settings)
{
    node_prepare(node, settings);
    node->endpoint = node_add_endpoint(node, settings.bind_flags);
}

void node_close_endpoint(struct node *node)
{
    if (node->endpoint)
        assert_ok(fi_close(&node->endpoint->fid));
    node->endpoint = NULL;
}

void node_close(struct node *node)
{
    node_close_endpoint(node);
    if (node->counter)
        assert_ok(fi_close(&node->counter->fid));
    if (node->receive_cq != node->send_cq)
        assert_ok(fi_close(&node->receive_cq->fid));
    assert_ok(fi_close(&node->send_cq->fid));
    assert_ok(fi_close(&node->av->fid));
    assert_ok(fi_close(&node->domain->fid));
    assert_ok(fi_close(&node->fabric->fid));
    fi_freeinfo(node->info);
}

fi_addr_t node_insert(struct node *node, struct fid_ep *other)
{
    char name[FI_NAME_MAX];
    size_t bytes = sizeof name;
    fi_addr_t address;
    assert_ok(fi_getname(&other->fid, name, &bytes));
    assert_int_equal(fi_av_insert(node->av, name, 1, &address, 0, NULL), 1);
    return address;
}

void pair_open(struct pair *pair, struct node_settings settings)
{
    node_open(&pair->sender, settings);
    node_open(&pair->receiver, settings);
    pair->to_receiver = node_insert(&pair->sender, pair->receiver.endpoint);
    pair->to_sender = node_insert(&pair->receiver, pair->sender.endpoint);
}

void pair_close(struct pair *pair)
{
    node_close(&pair->sender);
    node_close(&pair->receiver);
}

int pair_set_up(void **state)
{
    static struct pair pair;
    pair_open(&pair, (struct node_settings){0});
    *state = &pair;
    return 0;
}

int pair_tear_down(void **state)
{
    pair_close(*state);
    return 0;
}

int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static ssize_t read_within(struct fid_cq *cq, void *entries, size_t capacity, int timeout_ms)
{
    int64_t deadline_ms = now_ms() + timeout_ms;
    ssize_t result;
    while ((result = fi_cq_read(cq, entries, capacity)) == -FI_EAGAIN && now_ms() < deadline_ms)
        sched_yield(); /* the other side's helper thread may need this core */
    return result;
}

ssize_t await_read(struct fid_cq *cq, void *entries, size_t capacity)
{
    ssize_t result = read_within(cq, entries, capacity, PATIENCE_MS);
    if (result == -FI_EAGAIN)
        fail_msg("no completion in %d ms", PATIENCE_MS);
    return result;
}

struct fi_cq_tagged_entry await_success(struct fid_cq *cq)
{
    struct fi_cq_tagged_entry entry = {0};
    ssize_t result = await_read(cq, &entry, 1);
    struct fi_cq_err_entry error = {0};
    if (result == -FI_EAVAIL && fi_cq_readerr(cq, &error, 0) == 1)
        fail_msg("%s", fi_cq_strerror(cq, error.prov_errno, error.err_data, NULL, 0));
    assert_int_equal(result, 1);
    return entry;
}

struct fi_cq_err_entry await_failure(struct fid_cq *cq)
{
    struct fi_cq_tagged_entry entry;
    assert_int_equal(await_read(cq, &entry, 1), -FI_EAVAIL);
    struct fi_cq_err_entry error = {0};
    assert_int_equal(fi_cq_readerr(cq, &error, 0), 1);
    return error;
}

void assert_stays_empty(struct fid_cq *cq)
{
    struct fi_cq_tagged_entry entry;
    assert_int_equal(read_within(cq, &entry, 1, QUIET_SPELL_MS), -FI_EAGAIN);
}

void deliver(struct node *from, fi_addr_t to, const char *text, uint64_t tag)
{
    assert_ok(fi_tsend(from->endpoint, text, strlen(text) + 1, NULL, to, tag, from));
    assert_ptr_equal(await_success(from->send_cq).op_context, from);
}

void assert_receives(struct node *node, fi_addr_t from, uint64_t tag, const char *text)
{
    char buffer[TEXT_BYTES] = "";
    assert_ok(fi_trecv(node->endpoint, buffer, sizeof buffer, NULL, from, tag, 0, node));
    assert_ptr_equal(await_success(node->receive_cq).op_context, node);
    assert_string_equal(buffer, text);
}

unsigned char *new_pattern(size_t bytes, unsigned seed)
{
    unsigned char *pattern = malloc(bytes + 1);
    if (!pattern)
        abort();
    for (size_t i = 0; i < bytes; i++)
        pattern[i] = (unsigned char)(((i + seed) * UINT64_C(0x9e3779b97f4a7c15)) >> 56);
    return pattern;
}

static int saved_stderr;

void log_capture_begin(void)
{
    int file = memfd_create("log", MFD_CLOEXEC);
    assert_true(file >= 0);
    saved_stderr = dup(STDERR_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
}

const char *log_capture_end(void)
{
    static char text[LOG_BYTES];
    ssize_t bytes = pread(STDERR_FILENO, text, sizeof text - 1, 0);
    dup2(saved_stderr, STDERR_FILENO);
    close(saved_stderr);
    text[bytes > 0 ? bytes : 0] = '\0';
    return text;
}

int open_mute_socket(char port[PORT_TEXT_BYTES])
{
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t bytes = sizeof address;
    assert_ok(bind(descriptor, (struct sockaddr *)&address, bytes));
    assert_ok(getsockname(descriptor, (struct sockaddr *)&address, &bytes));
    snprintf(port, PORT_TEXT_BYTES, "%u", ntohs(address.sin_port));
    return descriptor;
}
