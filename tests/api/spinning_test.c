/* Programs that spin on sleet_poll(): the short ways that requests and replies then take, and the
 * naps on a machine that is short of processors. */
#include "support.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum { EXCHANGES = 3000, REQUEST_TAG = 1, REPLY_TAG = 2 };

/* Counts the send completions that come on the way. */
static struct sleet_completion spin_for_message(sleet_endpoint *endpoint, sleet_endpoint *other,
                                                size_t *sends)
{
    for (uint64_t started_ms = now_ms(); now_ms() - started_ms < DEADLINE_MS;) {
        struct sleet_completion done;
        int count = sleet_poll(endpoint, &done, 1);
        if (count == 0 && other)
            assert_int_equal(sleet_poll(other, NULL, 0), 0);
        if (count == 0)
            continue;
        assert_int_equal(done.status, SLEET_OK);
        if (done.operation == SLEET_RECEIVE)
            return done;
        ++*sends;
    }
    REQUIRE(!"a message came");
}

static void exchange(struct pair pair, uint64_t number, size_t *sends)
{
    uint64_t request = 0;
    uint64_t reply = 0;
    assert_ok(RECEIVE(pair.server, .buffer = &request, .length = 8, .tag = REQUEST_TAG));
    assert_ok(RECEIVE(pair.client, .buffer = &reply, .length = 8, .tag = REPLY_TAG));
    assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = &number, .length = 8,
                   .tag = REQUEST_TAG, .flags = SLEET_COPY));
    sleet_peer client = spin_for_message(pair.server, pair.client, sends).peer;
    request = ~request;
    assert_ok(SEND(pair.server, .peer = client, .buffer = &request, .length = 8, .tag = REPLY_TAG,
                   .flags = SLEET_COPY));
    spin_for_message(pair.client, pair.server, sends);
    assert_int_equal(reply, ~number);
}

struct echo {
    sleet_endpoint *endpoint;
    size_t sends;
};

static void *run_echo(void *argument)
{
    struct echo *echo = argument;
    for (int count = 0; count < EXCHANGES; count++) {
        uint64_t value = 0;
        assert_ok(RECEIVE(echo->endpoint, .buffer = &value, .length = 8));
        sleet_peer client = spin_for_message(echo->endpoint, NULL, &echo->sends).peer;
        value = ~value;
        assert_ok(SEND(echo->endpoint, .peer = client, .buffer = &value, .length = 8,
                       .flags = SLEET_COPY));
    }
    return NULL;
}

CASE(two_spinning_threads__complete_every_request_and_reply_once)
{
    struct pair pair = open_pair("");
    struct echo echo = {pair.server, 0};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_echo, &echo), 0);
    size_t sends = 0;
    for (uint64_t number = 0; number < EXCHANGES; number++) {
        uint64_t reply = 0;
        assert_ok(RECEIVE(pair.client, .buffer = &reply, .length = 8));
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = &number, .length = 8,
                       .flags = SLEET_COPY));
        spin_for_message(pair.client, NULL, &sends);
        assert_int_equal(reply, ~number);
    }
    assert_int_equal(pthread_join(thread, NULL), 0);
    /* Nobody polls now, so whatever was put off falls to the helper threads. */
    await_counter(pair.server, "messages_sent", EXCHANGES);
    for (; sends < EXCHANGES; sends++)
        expect(pair.client, SLEET_SEND, SLEET_OK);
    for (; echo.sends < EXCHANGES; echo.sends++)
        expect(pair.server, SLEET_SEND, SLEET_OK);
    expect_nothing(pair.client);
    expect_nothing(pair.server);
}

CASE(a_busy_peer__gets_a_connected_socket_that_outlives_its_restart)
{
    struct pair pair = {open_endpoint("paths=2"), open_endpoint(listen_on_own_address()), 0};
    pair.peer = add_by_address(pair.client, own_address());
    size_t descriptors = count_descriptors();
    size_t sends = 0;
    for (uint64_t number = 0; number < 1000; number++)
        exchange(pair, number, &sends);
    assert_true(count_descriptors() > descriptors);

    /* With the port closed, the kernel answers the connected socket with errors. */
    await_counter(pair.client, "messages_sent", 1000);
    assert_ok(close_endpoint(pair.server));
    assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = "late", .length = 4, .tag = 9));
    await_counter(pair.client, "packets_sent", counter(pair.client, "packets_sent") + 10);
    pair.server = open_endpoint(listen_on_own_address());
    char text[8] = "";
    assert_ok(RECEIVE(pair.server, .buffer = text, .length = sizeof text, .tag = 9));
    expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    assert_string_equal(text, "late");
}

static atomic_bool crowd_stops;

static void *run_crowd(void *argument)
{
    while (!atomic_load(&crowd_stops))
        continue;
    return argument;
}

/* Spins on one processor beside a busy thread, until there is a nap or the time is up. */
static uint64_t naps_in_a_crowd(sleet_endpoint *endpoint, sleet_endpoint *also,
                                uint64_t duration_ms)
{
    cpu_set_t before;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    atomic_store(&crowd_stops, false);
    pthread_t crowd;
    assert_int_equal(pthread_create(&crowd, NULL, run_crowd, NULL), 0);
    for (uint64_t started_ms = now_ms();
         !counter(endpoint, "naps") && now_ms() - started_ms < duration_ms;) {
        for (int count = 0; count < 100; count++) {
            sleet_poll(endpoint, NULL, 0);
            if (also)
                sleet_poll(also, NULL, 0);
        }
    }
    atomic_store(&crowd_stops, true);
    assert_int_equal(pthread_join(crowd, NULL), 0);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
    return counter(endpoint, "naps");
}

CASE(sleet_poll__naps_when_it_spins_in_a_crowd)
{
    if (access("/proc/thread-self/schedstat", R_OK) != 0)
        skip();
    assert_true(naps_in_a_crowd(open_endpoint(""), NULL, DEADLINE_MS) > 0);
}

CASE(sleet_poll__does_not_nap_with_the_option_off)
{
    assert_int_equal(naps_in_a_crowd(open_endpoint("nap=off"), NULL, 300), 0);
}

CASE(sleet_poll__does_not_nap_on_one_of_two_endpoints)
{
    assert_int_equal(naps_in_a_crowd(open_endpoint(""), open_endpoint(""), 300), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(two_spinning_threads__complete_every_request_and_reply_once),
        API_TEST(a_busy_peer__gets_a_connected_socket_that_outlives_its_restart),
        API_TEST(sleet_poll__naps_when_it_spins_in_a_crowd),
        API_TEST(sleet_poll__does_not_nap_with_the_option_off),
        API_TEST(sleet_poll__does_not_nap_on_one_of_two_endpoints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
