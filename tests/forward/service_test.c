/* The node's service, in this process, against a forwarder that writes its own messages. */
#include "cli/forward/protocol.h"
#include "cli/forward/service.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <cmocka.h>

enum { PATIENCE_MS = 30000 };

static struct node node;
static void *service;
static pthread_t thread;
static sleet_endpoint *forwarder;
static sleet_peer peer;
static int target;
static struct frame request = {.kind = FRAME_OPEN, .window = 1000, .target.host = "127.0.0.1"};

bool node_allows(const struct node *asker, sleet_tenant tenant, const struct host *host)
{
    return asker == &node && tenant == 0 && host_is_loopback(host);
}

static json_int_t count(const char *name)
{
    json_t *counters = forward_service.counters(service);
    json_int_t value = json_integer_value(json_object_get(counters, name));
    json_decref(counters);
    return value;
}

/* Streams that were counted as refused or reset, less the RESETs that the node has posted. */
static _Atomic json_int_t least_lead;

/* A target that says "bye" and resets, just as the node is about to close its own half. */
static atomic_int hasty_target = -1;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __real_shutdown(int socket, int how);
int __wrap_shutdown(int socket, int how);
int __real_sleet_post_send(sleet_endpoint *endpoint, const struct sleet_send_request *send);
int __wrap_sleet_post_send(sleet_endpoint *endpoint, const struct sleet_send_request *send);

int __wrap_sleet_post_send(sleet_endpoint *endpoint, const struct sleet_send_request *send)
{
    static json_int_t posted;
    if (endpoint == node.endpoint && frame_kind_of(send->tag) == FRAME_RESET) {
        json_int_t lead = count("streams_refused") + count("streams_reset") - ++posted;
        least_lead = lead < least_lead ? lead : least_lead;
    }
    return __real_sleet_post_send(endpoint, send);
}

int __wrap_shutdown(int socket, int how)
{
    int hasty = atomic_exchange(&hasty_target, -1);
    if (hasty >= 0) {
        setsockopt(hasty, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        setsockopt(hasty, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
        send(hasty, "bye", 3, 0);
        close(hasty);
        poll(&(struct pollfd){.fd = socket}, 1, PATIENCE_MS);
    }
    return __real_shutdown(socket, how);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void *serve(void *unused)
{
    assert_int_equal(forward_service.run(service), 0);
    return unused;
}

static int set_up(void **state)
{
    (void)state;
    sleet_options *options = sleet_options_new();
    assert_int_equal(sleet_options_set(options, "listen", "127.0.0.1:0", NULL), SLEET_OK);
    assert_int_equal(sleet_open(options, &node.endpoint, NULL), SLEET_OK);
    assert_int_equal(sleet_open(options, &forwarder, NULL), SLEET_OK);
    sleet_options_free(options);
    struct sleet_name name;
    sleet_endpoint_name(node.endpoint, &name);
    assert_int_equal(sleet_peer_add_name(forwarder, &name, &peer, NULL), SLEET_OK);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    target = socket(AF_INET, SOCK_STREAM, 0);
    assert_false(bind(target, (void *)&address, length) || listen(target, 8) ||
                 getsockname(target, (void *)&address, &length));
    request.target.port = ntohs(address.sin_port);

    node.stop_descriptor = eventfd(0, 0);
    return forward_service.start(&node, &service) || pthread_create(&thread, NULL, serve, NULL);
}

static int tear_down(void **state)
{
    (void)state;
    sleet_close(forwarder);
    eventfd_write(node.stop_descriptor, 1);
    pthread_join(thread, NULL);
    sleet_close(node.endpoint);
    forward_service.stop(service);
    return 0;
}

static void say(uint8_t kind, uint64_t stream, uint64_t number, const void *body, size_t length)
{
    struct sleet_send_request send = {.size = sizeof send,
                                      .peer = peer,
                                      .buffer = body,
                                      .length = length,
                                      .tag = frame_tag(kind, stream),
                                      .data = number,
                                      .flags = SLEET_DATA | SLEET_ORDERED,
                                      .channel = FORWARD_CHANNEL};
    struct sleet_completion done;
    assert_int_equal(sleet_post_send(forwarder, &send), SLEET_OK);
    assert_int_equal(sleet_wait(forwarder, &done, 1, PATIENCE_MS), 1);
    assert_int_equal(done.status, SLEET_OK);
}

static struct frame hear(uint8_t kind, uint64_t stream)
{
    static uint8_t body[LONGEST_DATA_BYTES];
    struct sleet_receive_request receive = {.size = sizeof receive,
                                            .peer = peer,
                                            .buffer = body,
                                            .length = sizeof body,
                                            .tag = frame_tag(kind, stream),
                                            .channel = FORWARD_CHANNEL};
    struct sleet_completion done;
    struct frame frame;
    assert_int_equal(sleet_post_receive(forwarder, &receive), SLEET_OK);
    assert_int_equal(sleet_wait(forwarder, &done, 1, PATIENCE_MS), 1);
    assert_true(!done.status && frame_read(done.tag, done.data, body, done.length, &frame));
    return frame;
}

static void ask(uint64_t stream, uint64_t version, size_t missing_bytes)
{
    uint8_t body[LONGEST_CONTROL_BYTES];
    say(FRAME_OPEN, stream, version, body, frame_write(&request, body) - missing_bytes);
    say(FRAME_KNOCK, stream, 0, NULL, 0);
}

static int open_stream(uint64_t stream)
{
    ask(stream, FORWARD_VERSION, 0);
    hear(FRAME_OPENED, stream);
    return accept(target, NULL, NULL);
}

static void a_request_that_is_not_understood_is_refused(void **state)
{
    (void)state;
    ask(1, FORWARD_VERSION + 1, 0);
    assert_int_equal(hear(FRAME_RESET, 1).cause, CAUSE_VERSION);
    ask(2, FORWARD_VERSION, strlen(request.target.host));
    assert_int_equal(hear(FRAME_RESET, 2).cause, CAUSE_PROTOCOL);
}

static void an_end_waits_for_late_data_and_strange_messages_pass(void **state)
{
    (void)state;
    int socket = open_stream(3);
    say(FRAME_END, 3, 258, NULL, 0);
    say(0x1e, 3, 0, "later", 5);
    say(FRAME_DATA, 999, 0, "stray", 5);
    say(FRAME_DATA, 3, 129, "b", 1);
    say(FRAME_DATA, 3, 0, "a", 1);
    char received[4] = {0};
    assert_int_equal(recv(socket, received, 3, MSG_WAITALL), 2);
    assert_string_equal(received, "ab");
    close(socket);
    assert_int_equal(hear(FRAME_END, 3).number, 0);
}

static void the_node_keeps_to_its_credit(void **state)
{
    (void)state;
    static const char bytes[2000];
    int socket = open_stream(4);
    assert_int_equal(write(socket, bytes, sizeof bytes), sizeof bytes);
    assert_int_equal(hear(FRAME_DATA, 4).length, request.window - DATA_OVERHEAD);
    say(FRAME_CREDIT, 4, 1200, NULL, 0);
    struct frame second = hear(FRAME_DATA, 4);
    assert_true(second.number == 1000 && second.length == 200 - DATA_OVERHEAD);
    close(socket);
}

static void a_broken_rule_resets_only_its_stream(void **state)
{
    (void)state;
    static const char bytes[1 << 20];
    static const struct {
        uint8_t kind;
        uint64_t number;
        size_t length;
    } faults[] = {
        {FRAME_DATA, 1 << 30, 1}, {FRAME_DATA, 0, 0},      {FRAME_DATA, 0, LONGEST_DATA_BYTES + 1},
        {FRAME_DATA, 0, 1 << 20}, {FRAME_END, 1 << 30, 0}, {FRAME_END, 0, 1},
        {FRAME_OPENED, 0, 0},     {FRAME_OPEN, 2, 0},      {FRAME_RESET, NEVER, 1},
    };
    int bystander = open_stream(5);
    for (size_t index = 0; index < ARRAY_LENGTH(faults); index++) {
        int socket = open_stream(10 + index);
        say(faults[index].kind, 10 + index, faults[index].number, bytes, faults[index].length);
        assert_int_equal(hear(FRAME_RESET, 10 + index).cause, CAUSE_PROTOCOL);
        assert_true(read(socket, &(char){0}, 1) < 0 && errno == ECONNRESET);
        close(socket);
    }
    close(bystander);
    hear(FRAME_END, 5);
}

static void a_reset_that_meets_an_end_follows_the_bytes_before_it(void **state)
{
    (void)state;
    hasty_target = open_stream(6);
    say(FRAME_END, 6, 0, NULL, 0);
    assert_int_equal(hear(FRAME_RESET, 6).number, 3 + DATA_OVERHEAD);
    assert_memory_equal(hear(FRAME_DATA, 6).bytes, "bye", 3);
}

static void every_reset_was_counted_before_it_was_sent(void **state)
{
    (void)state;
    json_int_t refused = count("streams_refused");
    strcpy(request.target.host, "0.0.0.0");
    ask(30, FORWARD_VERSION, 0);
    assert_int_equal(hear(FRAME_RESET, 30).cause, CAUSE_NOT_ALLOWED);
    assert_int_equal(count("streams_refused"), refused + 1);
    assert_int_equal(least_lead, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_that_is_not_understood_is_refused),
        cmocka_unit_test(an_end_waits_for_late_data_and_strange_messages_pass),
        cmocka_unit_test(the_node_keeps_to_its_credit),
        cmocka_unit_test(a_broken_rule_resets_only_its_stream),
        cmocka_unit_test(a_reset_that_meets_an_end_follows_the_bytes_before_it),
        cmocka_unit_test(every_reset_was_counted_before_it_was_sent),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
