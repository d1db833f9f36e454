/* What an endpoint holds: under floods of messages that nobody has asked for, and in steady use. */
#include "bench.h"

static void flood(struct bench *bench, size_t length, uint64_t messages_each)
{
    enum { SENDERS = 8 };
    bench->setup.hosts = SENDERS + 2;
    bench->host.config.unexpected_limit_bytes = 2 * MEBIBYTE;
    bench_build(bench);
    for (uint32_t host = 1; host <= SENDERS; host++) {
        sleet_peer peer = bench_peer(bench, host, 0);
        for (uint64_t count = 0; count < messages_each; count++)
            bench_send(bench, host, peer, length, 1, NULL);
    }
    for (size_t step = 0; step < 200; step++) {
        bench_run(bench, 100 * MICROSECOND);
        /* The pool rounds a block up by a quarter at most. */
        assert_below(bench_live_bytes(bench, 0), bench->host.config.unexpected_limit_bytes * 5 / 4);
    }
    /* The flood does not shut out a peer that comes later. */
    assert_below(bench_transfer(bench, SENDERS + 1, bench_peer(bench, SENDERS + 1, 0), 0, MEBIBYTE),
                 2 * MILLISECOND);

    for (uint64_t count = 0; count < SENDERS * messages_each; count++)
        bench_receive(bench, 0, SLEET_ANY_PEER, 1, NULL);
    bench_run(bench, SECOND);
    assert_int_equal(bench_counters(bench, 0)->messages_received, SENDERS * messages_each + 1);
    assert_below(bench_live_bytes(bench, 0), 64 * KIBIBYTE);
}

static void flood_of_empty_messages__is_bounded(void **state)
{
    flood(*state, 0, 5000);
}

static void flood_of_eager_messages__is_bounded(void **state)
{
    flood(*state, SLEET_MAX_EAGER_BYTES, 100);
}

static void flood_of_large_messages__is_bounded(void **state)
{
    flood(*state, MEBIBYTE, 8);
}

static void steady_state__makes_no_system_allocation(void **state)
{
#ifdef __SANITIZE_ADDRESS__
    /* The pool then reuses nothing, on purpose. */
    skip();
#endif
    static struct stream stream;
    struct bench *bench = *state;
    bench_build(bench);
    bench_start_stream(bench, &stream, 0, bench_peer(bench, 0, 1), 1);
    /* The pool grows to the most that was ever in flight, so begin with a longer way and more. */
    sim_set_fault(bench->network, whole_spine(SIM_ALL),
                  (struct sim_fault){.extra_delay_ns = 10 * MICROSECOND});
    bench_run(bench, 10 * MILLISECOND);
    sim_heal(bench->network);
    uint64_t allocations[2];
    for (size_t half = 0; half < 2; half++) {
        for (size_t count = 0; count < 1000; count++)
            bench_transfer(bench, 0, stream.peer, 1, 64);
        allocations[half] = sim_inspect(bench->network, 0)->pool.system_allocations +
                            sim_inspect(bench->network, 1)->pool.system_allocations;
    }
    assert_int_equal(allocations[1], allocations[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(flood_of_empty_messages__is_bounded),
        BENCH_TEST(flood_of_eager_messages__is_bounded),
        BENCH_TEST(flood_of_large_messages__is_bounded),
        BENCH_TEST(steady_state__makes_no_system_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
