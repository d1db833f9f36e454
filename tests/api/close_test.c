/* Closing, and forking. */
#include "support.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

CASE(sleet_close__delivers_what_was_accepted)
{
    enum { COUNT = 1000 };
    struct pair pair = open_pair("linger=60s");
    uint8_t *sent = new_pattern(4 * MEBIBYTE, 1);
    uint8_t *received = new_buffer(4 * MEBIBYTE);
    assert_ok(sleet_receive(pair.server, SLEET_ANY_PEER, received, 4 * MEBIBYTE, COUNT, NULL));
    assert_ok(sleet_send(pair.client, pair.peer, sent, 4 * MEBIBYTE, COUNT, NULL));
    for (uint64_t tag = 0; tag < COUNT; tag++)
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent + tag, .length = tag,
                       .tag = tag, .flags = SLEET_MORE));
    assert_ok(close_endpoint(pair.client));
    expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    assert_int_equal(memcmp(received, sent, 4 * MEBIBYTE), 0);
    for (uint64_t tag = 0; tag < COUNT; tag++) {
        assert_ok(sleet_receive(pair.server, SLEET_ANY_PEER, received, COUNT, tag, NULL));
        assert_int_equal(expect(pair.server, SLEET_RECEIVE, SLEET_OK).length, tag);
        assert_memory_equal(received, sent + tag, tag);
    }
    assert_int_equal(counter(pair.server, "connections_failed"), 0);
}

CASE(sleet_close__right_after_a_receive_lets_the_send_succeed)
{
    for (size_t round = 0; round < 20; round++) {
        struct pair pair = open_pair("paths=4");
        size_t length = round % 2 ? 200000 : 8;
        assert_ok(RECEIVE(pair.server, .buffer = new_buffer(length), .length = length));
        assert_ok(
            SEND(pair.client, .peer = pair.peer, .buffer = new_buffer(length), .length = length));
        expect(pair.server, SLEET_RECEIVE, SLEET_OK);
        assert_ok(close_endpoint(pair.server));
        expect(pair.client, SLEET_SEND, SLEET_OK);
        assert_ok(close_endpoint(pair.client));
    }
}

struct closing {
    sleet_endpoint *endpoint;
    int status;
};

static void *close_on_thread(void *argument)
{
    struct closing *closing = argument;
    closing->status = sleet_close(closing->endpoint);
    return NULL;
}

/* The sends may fail, since their receiver is closing too. Neither side may wait for the other. */
CASE(sleet_close__on_both_sides_at_once)
{
    uint8_t *sent = new_buffer(MEBIBYTE);
    for (size_t round = 0; round < 30; round++) {
        struct closing server;
        struct pair pair = {open_endpoint("paths=4 linger=1h timeout=1h"), NULL, 0};
        assert_ok(try_open("paths=4 linger=1h timeout=1h", &server.endpoint, NULL));
        pair.server = server.endpoint;
        pair.peer = add_by_name(pair.client, pair.server);
        sleet_peer caller = transfer(pair, 1);
        size_t length = round % 3 * 30000;
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent, .length = length));
        assert_ok(SEND(pair.server, .peer = caller, .buffer = sent, .length = length));
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, close_on_thread, &server), 0);
        int status = close_endpoint(pair.client);
        pthread_join(thread, NULL);
        assert_true(status == SLEET_OK || server.status == SLEET_OK);
    }
}

CASE(sleet_close__gives_up_on_an_absent_peer_after_the_linger)
{
    sleet_endpoint *endpoint = open_endpoint("linger=200ms timeout=1h");
    assert_ok(SEND(endpoint, .peer = add_by_address(endpoint, own_address())));
    uint64_t started_ms = now_ms();
    assert_int_equal(close_endpoint(endpoint), SLEET_ERROR_UNDELIVERED);
    assert_in_range(now_ms() - started_ms, 200, DEADLINE_MS);
}

CASE(sleet_close__reports_a_failed_send_whose_completion_was_never_read)
{
    struct pair pair = open_pair("timeout=100ms");
    assert_ok(close_endpoint(pair.server));
    assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = "abc", .length = 3));
    await_counter(pair.client, "operations_failed", 1);
    assert_int_equal(close_endpoint(pair.client), SLEET_ERROR_UNDELIVERED);
}

CASE(sleet_close__gives_up_on_a_long_message_that_nobody_receives)
{
    setenv("SLEET_LINGER", "100ms", 1);
    struct pair pair = {open_endpoint(listen_on_own_address()), open_endpoint("timeout=2s"), 0};
    pair.peer = add_by_name(pair.client, pair.server);
    assert_ok(
        SEND(pair.client, .peer = pair.peer, .buffer = new_buffer(MEBIBYTE), .length = MEBIBYTE));
    await_counter(pair.server, "messages_unexpected", 1);
    assert_int_equal(close_endpoint(pair.client), SLEET_ERROR_UNDELIVERED);
    assert_ok(RECEIVE(pair.server, .buffer = new_buffer(MEBIBYTE), .length = MEBIBYTE));
    struct sleet_completion done;
    assert_int_equal(sleet_wait(pair.server, &done, 1, DEADLINE_MS), 1);
    assert_true(done.status == SLEET_ERROR_PEER_SILENT || done.status == SLEET_ERROR_PEER_CLOSED);
}

CASE(sleet_close__does_not_wait_for_receives_claims_or_unread_completions)
{
    struct pair pair = open_pair("linger=1h timeout=1h");
    for (int count = 0; count < 2; count++) {
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = "abc", .length = 3));
        expect(pair.client, SLEET_SEND, SLEET_OK);
    }
    assert_ok(sleet_peek(pair.server, RECEIVE_REQUEST(.flags = SLEET_CLAIM),
                         &(struct sleet_completion){0}));
    assert_ok(RECEIVE(pair.server, .tag = 1));
    assert_ok(sleet_cancel(pair.server, NULL));
    assert_ok(RECEIVE(pair.server, .peer = add_by_address(pair.server, own_address())));
    assert_ok(close_endpoint(pair.server));
}

CASE(sleet_close__fails_what_its_peers_were_waiting_for)
{
    struct pair pair = open_pair("");
    const char *address = address_of(pair.server);
    assert_ok(
        SEND(pair.client, .peer = pair.peer, .buffer = new_buffer(MEBIBYTE), .length = MEBIBYTE));
    assert_ok(RECEIVE(pair.client, .peer = pair.peer));
    await_counter(pair.server, "messages_unexpected", 1);
    assert_ok(close_endpoint(pair.server));
    assert_explained(pair.client, expect(pair.client, SLEET_SEND, SLEET_ERROR_PEER_CLOSED), address,
                     "closed");
    expect(pair.client, SLEET_RECEIVE, SLEET_ERROR_PEER_CLOSED);
    assert_ok(SEND(pair.client, .peer = pair.peer));
    expect(pair.client, SLEET_SEND, SLEET_ERROR_PEER_CLOSED);
}

/* The bits of the exit status say which checks failed. */
static int misuse_in_child(struct pair pair, int descriptor)
{
    struct sleet_completion done;
    int failed = SEND(pair.client, .peer = pair.peer) != SLEET_ERROR_FORKED;
    failed |= (sleet_poll(pair.server, &done, 1) != SLEET_ERROR_FORKED) << 1;
    failed |= (sleet_wait(pair.client, &done, 1, -1) != SLEET_ERROR_FORKED) << 2;
    failed |= (sleet_close(pair.client) || sleet_close(pair.server)) << 3;
    return failed | (fcntl(descriptor, F_GETFD) >= 0) << 4;
}

CASE(fork__a_child_that_uses_and_closes_the_endpoints_does_not_harm_the_parent)
{
    struct pair pair = open_pair("");
    int descriptor = sleet_descriptor(pair.server);
    uint8_t *sent = new_pattern(8 * MEBIBYTE, 1);
    uint8_t *received = new_buffer(8 * MEBIBYTE);
    transfer(pair, 1);
    assert_ok(RECEIVE(pair.server, .buffer = received, .length = 8 * MEBIBYTE));
    assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent, .length = 8 * MEBIBYTE));
    pid_t child = fork();
    if (child == 0)
        _exit(misuse_in_child(pair, descriptor));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    expect(pair.client, SLEET_SEND, SLEET_OK);
    assert_int_equal(memcmp(received, sent, 8 * MEBIBYTE), 0);
    transfer(pair, 1);
    assert_int_equal(counter(pair.server, "connections_opened"), 1);
}

static bool can_use_a_new_endpoint(void)
{
    sleet_endpoint *endpoint;
    struct sleet_completion done;
    return sleet_open(NULL, &endpoint, NULL) == SLEET_OK && RECEIVE(endpoint) == SLEET_OK &&
           sleet_cancel(endpoint, NULL) == SLEET_OK &&
           sleet_wait(endpoint, &done, 1, DEADLINE_MS) == 1 && sleet_close(endpoint) == SLEET_OK;
}

CASE(fork__a_child_can_open_endpoints_of_its_own)
{
#ifdef __SANITIZE_THREAD__
    skip(); /* this sanitizer cannot start a thread after a fork */
#endif
    assert_true(can_use_a_new_endpoint());
    pid_t child = fork();
    if (child == 0)
        _exit(!can_use_a_new_endpoint());
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static int count_inheritable_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        count += fcntl(descriptor, F_GETFD) == 0;
    return count;
}

CASE(exec__inherits_no_descriptor)
{
    int before = count_inheritable_descriptors();
    struct pair pair = open_pair("");
    assert_true(sleet_descriptor(pair.client) >= 0);
    for (int count = 0; count < 300; count++)
        transfer(pair, 8);
    assert_int_equal(count_inheritable_descriptors(), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS(sleet_close__delivers_what_was_accepted),
        BOTH_DRIVERS(sleet_close__right_after_a_receive_lets_the_send_succeed),
        BOTH_DRIVERS(sleet_close__on_both_sides_at_once),
        API_TEST(sleet_close__gives_up_on_an_absent_peer_after_the_linger),
        BOTH_DRIVERS(sleet_close__gives_up_on_a_long_message_that_nobody_receives),
        API_TEST(sleet_close__reports_a_failed_send_whose_completion_was_never_read),
        BOTH_DRIVERS(sleet_close__does_not_wait_for_receives_claims_or_unread_completions),
        BOTH_DRIVERS(sleet_close__fails_what_its_peers_were_waiting_for),
        BOTH_DRIVERS(fork__a_child_that_uses_and_closes_the_endpoints_does_not_harm_the_parent),
        BOTH_DRIVERS(fork__a_child_can_open_endpoints_of_its_own),
        BOTH_DRIVERS(exec__inherits_no_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
