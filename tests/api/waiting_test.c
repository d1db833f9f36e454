/* Getting completions by polling, by blocking and through the descriptor. A lost wake-up shows as a
 * deadline that passes. */
#include "support.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/time.h>
#include <unistd.h>

enum { THREADS = 4, STOP_TAG = 1 << 30 };

static bool is_readable(int descriptor, int timeout_ms)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, timeout_ms) == 1;
}

/* Pauses of every length up to the helper's nap put each hand-over to the test. */
static void pause_variously(unsigned round)
{
    if (round % 3)
        usleep(round * 37 % 1500);
}

static struct sleet_completion await_by_epoll(sleet_endpoint *endpoint, int set)
{
    struct sleet_completion done;
    for (int ready = 0; ready != 1 || sleet_poll(endpoint, &done, 1) == 0;) {
        ready = epoll_wait(set, &(struct epoll_event){0}, 1, DEADLINE_MS);
        /* Unlike poll(), it is interrupted when the process is stopped and goes on. */
        assert_true(ready == 1 || (ready < 0 && errno == EINTR));
    }
    return done;
}

static int new_epoll_set(sleet_endpoint *endpoint)
{
    int set = epoll_create1(EPOLL_CLOEXEC);
    assert_int_equal(epoll_ctl(set, EPOLL_CTL_ADD, sleet_descriptor(endpoint),
                               &(struct epoll_event){.events = EPOLLIN}),
                     0);
    return set;
}

CASE(sleet_poll__gives_no_more_than_there_is_room_for)
{
    struct pair pair = open_pair("");
    for (int count = 0; count < 5; count++) {
        assert_ok(RECEIVE(pair.server));
        assert_ok(SEND(pair.client, .peer = pair.peer));
    }
    for (uint64_t started_ms = now_ms(); counter(pair.server, "messages_received") < 5;
         keep_waiting(started_ms)) {
        assert_int_equal(sleet_poll(pair.client, NULL, 0), 0);
        assert_int_equal(sleet_poll(pair.server, NULL, 0), 0);
    }
    struct sleet_completion done[3];
    assert_int_equal(sleet_poll(pair.server, done, 3), 3);
    assert_int_equal(sleet_wait(pair.server, done, 3, 0), 2);
    assert_int_equal(sleet_poll(pair.server, done, 3), 0);
}

CASE(sleet_poll__never_naps_when_told_not_to)
{
    sleet_endpoint *endpoint = open_endpoint("nap=off");
    for (uint64_t started_ms = now_ms(); now_ms() - started_ms < 100;)
        assert_int_equal(sleet_poll(endpoint, NULL, 0), 0);
    assert_int_equal(counter(endpoint, "naps"), 0);
}

static void ignore_signal(int number)
{
    (void)number;
}

CASE(sleet_wait__lasts_its_whole_timeout_despite_signals)
{
    sleet_endpoint *endpoint = open_endpoint("");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    uint64_t started_ms = now_ms();
    int count = sleet_wait(endpoint, &(struct sleet_completion){0}, 1, 100);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_int_equal(count, 0);
    assert_true(now_ms() - started_ms >= 100);
}

struct workers {
    sleet_endpoint *endpoint;
    pthread_t threads[THREADS];
    atomic_uint failures;
};

/* Answers each message with its tag, until it takes a completion with the tag that says stop. */
static void *answer(void *argument)
{
    struct workers *workers = argument;
    struct sleet_completion done;
    while (sleet_wait(workers->endpoint, &done, 1, -1) == 1 && done.tag != STOP_TAG)
        workers->failures += done.status != SLEET_OK ||
                             RECEIVE(workers->endpoint, .ignore = STOP_TAG - 1) != SLEET_OK ||
                             SEND(workers->endpoint, .peer = done.peer, .tag = done.tag,
                                  .flags = SLEET_QUIET) != SLEET_OK;
    return NULL;
}

static void start_workers(struct workers *workers, sleet_endpoint *endpoint)
{
    *workers = (struct workers){.endpoint = endpoint};
    for (size_t index = 0; index < THREADS; index++) {
        assert_ok(RECEIVE(endpoint, .ignore = STOP_TAG - 1));
        assert_int_equal(pthread_create(&workers->threads[index], NULL, answer, workers), 0);
    }
}

/* No packet comes with these completions, so the library itself must wake each thread. */
static void stop_workers(struct workers *workers)
{
    for (size_t index = 0; index < THREADS; index++) {
        assert_ok(RECEIVE(workers->endpoint, .tag = STOP_TAG, .context = workers));
        assert_ok(sleet_cancel(workers->endpoint, workers));
    }
    for (size_t index = 0; index < THREADS; index++)
        assert_int_equal(pthread_join(workers->threads[index], NULL), 0);
    assert_int_equal(workers->failures, 0);
}

CASE(sleet_wait__several_blocked_threads_take_each_completion_once)
{
    static struct workers workers;
    struct pair pair = open_pair("");
    start_workers(&workers, pair.server);
    for (unsigned round = 0; round < 500; round++) {
        unsigned count = 1 + round % 7;
        unsigned answered = 0;
        for (uint64_t tag = 0; tag < count; tag++) {
            assert_ok(RECEIVE(pair.client, .tag = tag));
            assert_ok(SEND(pair.client, .peer = pair.peer, .tag = tag, .flags = SLEET_QUIET));
        }
        for (unsigned each = 0; each < count; each++)
            answered |= 1U << expect(pair.client, SLEET_RECEIVE, SLEET_OK).tag;
        assert_int_equal(answered, (1U << count) - 1);
        pause_variously(round);
    }
    stop_workers(&workers);
    assert_int_equal(counter(pair.server, "messages_received"),
                     counter(pair.client, "messages_received"));
}

CASE(sleet_wait__blocked_threads_take_on_the_timers_of_anothers_send)
{
    static struct workers workers;
    sleet_endpoint *endpoint = open_endpoint("timeout=100ms");
    start_workers(&workers, endpoint);
    sleep_ms(50);
    sleet_peer absent = add_by_address(endpoint, own_address());
    for (size_t index = 0; index < THREADS; index++) {
        assert_ok(SEND(endpoint, .peer = absent, .tag = STOP_TAG, .flags = SLEET_MORE));
        await_counter(endpoint, "operations_failed", index + 1);
    }
    for (size_t index = 0; index < THREADS; index++)
        assert_int_equal(pthread_join(workers.threads[index], NULL), 0);
}

enum { SENDS_EACH = 2000 };

struct sender {
    struct pair pair;
    uint64_t tag;
    bool failed;
};

static void *send_and_poll(void *argument)
{
    struct sender *sender = argument;
    for (uint64_t number = 0; number < SENDS_EACH; number++) {
        sender->failed |= SEND(sender->pair.client, .peer = sender->pair.peer, .buffer = &number,
                               .length = sizeof number, .tag = sender->tag,
                               .flags = SLEET_ORDERED | SLEET_COPY | SLEET_QUIET) != SLEET_OK;
        if (number % (1 + 9 * sender->tag) == 0)
            sender->failed |=
                sleet_poll(sender->pair.client, &(struct sleet_completion){0}, 1) != 0;
    }
    return NULL;
}

CASE(sleet_poll__threads_that_send_at_once_each_keep_their_order)
{
    static struct sender senders[THREADS];
    pthread_t threads[THREADS];
    struct pair pair = open_pair("");
    for (size_t index = 0; index < THREADS; index++) {
        senders[index] = (struct sender){pair, index, false};
        assert_int_equal(pthread_create(&threads[index], NULL, send_and_poll, &senders[index]), 0);
    }
    uint64_t next[THREADS] = {0};
    uint64_t *number = (void *)new_buffer(sizeof *number);
    for (size_t count = 0; count < THREADS * SENDS_EACH; count++) {
        assert_ok(RECEIVE(pair.server, .buffer = number, .length = sizeof *number,
                          .ignore = THREADS - 1));
        uint64_t tag = expect(pair.server, SLEET_RECEIVE, SLEET_OK).tag;
        assert_int_equal(*number, next[tag]++);
    }
    for (size_t index = 0; index < THREADS; index++) {
        pthread_join(threads[index], NULL);
        assert_false(senders[index].failed);
    }
}

CASE(sleet_descriptor__wakes_an_epoll_loop_for_every_completion)
{
    struct pair pair = open_pair("");
    int sets[] = {new_epoll_set(pair.client), new_epoll_set(pair.server)};
    uint8_t *sent = new_pattern(MEBIBYTE, 1);
    uint8_t *received = new_buffer(MEBIBYTE);
    for (unsigned round = 0; round < 400; round++) {
        size_t length = round % 20 ? round : MEBIBYTE;
        assert_ok(RECEIVE(pair.server, .buffer = received, .length = length));
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent, .length = length,
                       .flags = round % 2 ? SLEET_MORE : 0));
        pause_variously(round);
        assert_int_equal(await_by_epoll(pair.server, sets[1]).length, length);
        assert_ok(await_by_epoll(pair.client, sets[0]).status);
    }
    close(sets[0]);
    close(sets[1]);
}

CASE(sleet_descriptor__is_readable_just_while_there_is_something_to_do)
{
    sleet_endpoint *endpoint = open_endpoint("");
    for (int count = 0; count < 2; count++) {
        assert_ok(RECEIVE(endpoint));
        assert_ok(sleet_cancel(endpoint, NULL));
    }
    int descriptor = sleet_descriptor(endpoint);
    assert_int_equal(sleet_descriptor(endpoint), descriptor);
    for (int count = 0; count < 2; count++) {
        assert_true(is_readable(descriptor, 0));
        assert_int_equal(sleet_poll(endpoint, &(struct sleet_completion){0}, 1), 1);
    }
    assert_false(is_readable(descriptor, 50));
}

CASE(sleet_descriptor__falls_quiet_after_traffic)
{
    struct pair pair = open_pair("");
    int descriptor = sleet_descriptor(pair.client);
    transfer(pair, MEBIBYTE);
    for (uint64_t started_ms = now_ms(); is_readable(descriptor, 500); keep_waiting(started_ms))
        assert_int_equal(sleet_poll(pair.client, &(struct sleet_completion){0}, 1), 0);
}

CASE(sleet_descriptor__wakes_for_a_timeout)
{
    sleet_endpoint *endpoint = open_endpoint("timeout=100ms");
    int set = new_epoll_set(endpoint);
    assert_ok(SEND(endpoint, .peer = add_by_address(endpoint, own_address())));
    assert_int_equal(await_by_epoll(endpoint, set).status, SLEET_ERROR_UNREACHABLE);
    close(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS(sleet_poll__gives_no_more_than_there_is_room_for),
        API_TEST(sleet_poll__never_naps_when_told_not_to),
        API_TEST(sleet_wait__lasts_its_whole_timeout_despite_signals),
        BOTH_DRIVERS(sleet_wait__several_blocked_threads_take_each_completion_once),
        API_TEST(sleet_wait__blocked_threads_take_on_the_timers_of_anothers_send),
        BOTH_DRIVERS(sleet_poll__threads_that_send_at_once_each_keep_their_order),
        BOTH_DRIVERS(sleet_descriptor__wakes_an_epoll_loop_for_every_completion),
        BOTH_DRIVERS(sleet_descriptor__is_readable_just_while_there_is_something_to_do),
        BOTH_DRIVERS(sleet_descriptor__falls_quiet_after_traffic),
        API_TEST(sleet_descriptor__wakes_for_a_timeout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
