/* The helper thread works when the application does not, and sleeps when there is no work. */
#include "support.h"

#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Of this process's threads whose names start with "sleet". */
struct activity {
    unsigned threads;
    unsigned sleeping;
    uint64_t switches;
};

static void add_thread(struct activity *activity, const char *path)
{
    char status[8192] = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    size_t length = fread(status, 1, sizeof status - 1, file);
    fclose(file);
    if (!length || strstr(status, "Name:\tsleet") != status)
        return;
    activity->threads++;
    activity->sleeping += strstr(status, "State:\tS") != NULL;
    for (const char *at = status; (at = strstr(at, "ctxt_switches:")); at++)
        activity->switches += strtoull(at + strlen("ctxt_switches:"), NULL, 10);
}

static struct activity read_activity(void)
{
    struct activity activity = {0};
    glob_t paths;
    assert_int_equal(glob("/proc/self/task/*/status", 0, NULL, &paths), 0);
    for (size_t index = 0; index < paths.gl_pathc; index++)
        add_thread(&activity, paths.gl_pathv[index]);
    globfree(&paths);
    return activity;
}

/* Waits for a whole second in which none of the threads runs at all. */
static void await_stillness(unsigned threads)
{
    for (uint64_t started_ms = now_ms();; keep_waiting(started_ms)) {
        sleep_ms(100);
        struct activity before = read_activity();
        sleep_ms(1000);
        struct activity after = read_activity();
        if (before.sleeping == threads && after.threads == threads &&
            after.switches == before.switches)
            return;
    }
}

CASE(helper__connects_and_sends_for_a_sender_that_never_polls)
{
    struct pair pair = open_pair("");
    uint8_t *sent = new_pattern(8 * MEBIBYTE, 1);
    uint8_t *received = new_buffer(8 * MEBIBYTE);
    assert_ok(sleet_send(pair.client, pair.peer, sent, 8 * MEBIBYTE, 0, NULL));
    assert_ok(sleet_receive(pair.server, SLEET_ANY_PEER, received, 8 * MEBIBYTE, 0, NULL));
    expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    assert_int_equal(memcmp(received, sent, 8 * MEBIBYTE), 0);
}

CASE(helper__pulls_and_acknowledges_for_a_receiver_that_never_polls)
{
    struct pair pair = open_pair("");
    uint8_t *sent = new_pattern(8 * MEBIBYTE, 1);
    uint8_t *received = new_buffer(8 * MEBIBYTE);
    assert_ok(sleet_receive(pair.server, SLEET_ANY_PEER, received, 8 * MEBIBYTE, 0, NULL));
    assert_ok(sleet_send(pair.client, pair.peer, sent, 8 * MEBIBYTE, 0, NULL));
    expect(pair.client, SLEET_SEND, SLEET_OK);
    assert_int_equal(counter(pair.server, "messages_received"), 1);
    assert_int_equal(memcmp(received, sent, 8 * MEBIBYTE), 0);
}

/* During a long wait the helper leaves the sockets to the waiting thread. */
CASE(helper__takes_the_sockets_back_after_a_long_wait)
{
    struct pair pair = open_pair("");
    for (int round = 0; round < 3; round++) {
        assert_int_equal(sleet_wait(pair.server, &(struct sleet_completion){0}, 1, 100), 0);
        assert_ok(SEND(pair.client, .peer = pair.peer));
        expect(pair.client, SLEET_SEND, SLEET_OK);
    }
}

/* The sender has just polled, or waited, or been away for a time that differs in each round. */
CASE(helper__flushes_held_sends_whatever_it_was_doing)
{
    struct pair pair = open_pair("");
    for (unsigned round = 0; round < 300; round++) {
        struct sleet_completion none;
        if (round % 3)
            assert_int_equal(sleet_wait(pair.client, &none, 1, round % 3 == 1 ? 0 : (int)round % 4),
                             0);
        if (round % 5)
            usleep(round * 53 % 2500);
        for (unsigned count = 0; count <= round % 8; count++)
            assert_ok(SEND(pair.client, .peer = pair.peer,
                           .flags = SLEET_QUIET | (round % 2 ? SLEET_MORE : 0)));
        for (unsigned count = 0; count <= round % 8; count++) {
            assert_ok(RECEIVE(pair.server));
            expect(pair.server, SLEET_RECEIVE, SLEET_OK);
        }
    }
}

CASE(helper__does_not_wake_for_an_idle_connection)
{
    struct pair pair = open_pair("");
    transfer(pair, MEBIBYTE);
    assert_ok(RECEIVE(pair.server));
    assert_true(sleet_descriptor(pair.server) >= 0);
    await_stillness(2);
    transfer(pair, 1);
}

static void *wait_for_one(void *endpoint)
{
    pthread_setname_np(pthread_self(), "sleet-waiter");
    return sleet_wait(endpoint, &(struct sleet_completion){0}, 1, -1) == 1 ? endpoint : NULL;
}

CASE(helper__does_not_wake_while_threads_are_blocked)
{
    struct pair pair = open_pair("");
    transfer(pair, 1);
    pthread_t threads[2];
    for (size_t index = 0; index < 2; index++)
        assert_int_equal(pthread_create(&threads[index], NULL, wait_for_one, pair.server), 0);
    await_stillness(4);
    for (size_t index = 0; index < 2; index++) {
        assert_ok(RECEIVE(pair.server));
        assert_ok(SEND(pair.client, .peer = pair.peer));
    }
    for (size_t index = 0; index < 2; index++) {
        void *result = NULL;
        pthread_join(threads[index], &result);
        assert_non_null(result);
    }
}

/* If the helper took it, its default action would end the process. */
CASE(helper__leaves_signals_to_the_application)
{
    transfer(open_pair(""), 1);
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    kill(getpid(), SIGUSR1);
    sleep_ms(20);
    assert_int_equal(sigtimedwait(&wanted, NULL, &(struct timespec){DEADLINE_MS / 1000, 0}),
                     SIGUSR1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS(helper__connects_and_sends_for_a_sender_that_never_polls),
        BOTH_DRIVERS(helper__pulls_and_acknowledges_for_a_receiver_that_never_polls),
        BOTH_DRIVERS(helper__takes_the_sockets_back_after_a_long_wait),
        BOTH_DRIVERS(helper__flushes_held_sends_whatever_it_was_doing),
        BOTH_DRIVERS(helper__does_not_wake_for_an_idle_connection),
        BOTH_DRIVERS(helper__does_not_wake_while_threads_are_blocked),
        API_TEST(helper__leaves_signals_to_the_application),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
