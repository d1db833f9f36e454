/* One stream over four spines of 10 Gbit/s, as they differ, fail and heal. */
#include "bench.h"

/* The payload that one spine carries, in Mbit/s. */
static const uint64_t SPINE = 9200;

static const uint64_t SETTLE_NS = 5 * MILLISECOND;
static const uint64_t MEASURE_NS = 10 * MILLISECOND;

static struct stream stream;

static void start_stream(struct bench *bench)
{
    bench_start_stream(bench, &stream, 0, bench_peer(bench, 0, 1), 1);
    bench_run(bench, SETTLE_NS);
}

static void assert_few_needless_resends(const struct bench *bench)
{
    const struct counters *counters = bench_counters(bench, 0);
    assert_below(counters->packets_resent, counters->packets_sent / 100);
}

static void equal_spines__all_are_filled(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    start_stream(bench);
    assert_at_least(bench_goodput(bench, 1, MEASURE_NS), SPINE * 35 / 10);
    for (uint32_t spine = 0; spine < 4; spine++)
        assert_in_range(bench_spine_percent(bench, spine), 20, 30);
    assert_int_equal(bench_counters(bench, 0)->packets_resent, 0);
}

static void one_path__stays_on_one_spine(void **state)
{
    struct bench *bench = *state;
    bench->host.config.paths = 1;
    bench_build(bench);
    start_stream(bench);
    assert_in_range(bench_goodput(bench, 1, MEASURE_NS), SPINE * 9 / 10, SPINE * 11 / 10);
}

static void unequal_rates__the_faster_get_more(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    sim_set_fault(bench->network, whole_spine(0),
                  (struct sim_fault){.bits_per_second = 20 * GIGABIT});
    sim_set_fault(bench->network, whole_spine(3),
                  (struct sim_fault){.bits_per_second = 5 * GIGABIT});
    start_stream(bench);
    /* Equal shares would give two spines' worth, of four and a half. */
    assert_at_least(bench_goodput(bench, 1, MEASURE_NS), SPINE * 35 / 10);
    assert_true(bench_spine_percent(bench, 0) > bench_spine_percent(bench, 1));
    assert_true(bench_spine_percent(bench, 1) > bench_spine_percent(bench, 3));
}

static void random_loss__costs_little(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    sim_set_fault(bench->network, sim_edge(SIM_ALL, SIM_ALL, SIM_UP),
                  (struct sim_fault){.loss = 0.01});
    start_stream(bench);
    assert_at_least(bench_goodput(bench, 1, MEASURE_NS), SPINE * 32 / 10);
}

static void leave_and_take_back(struct bench *bench, struct sim_ports ports, struct sim_fault fault)
{
    bench_build(bench);
    start_stream(bench);
    sim_set_fault(bench->network, ports, fault);
    bench_run(bench, MILLISECOND);
    assert_at_least(bench_goodput(bench, 1, 5 * MEASURE_NS), SPINE * 26 / 10);

    sim_heal(bench->network);
    bench_run(bench, 100 * MILLISECOND);
    assert_at_least(bench_goodput(bench, 1, MEASURE_NS), SPINE * 35 / 10);
    assert_at_least(bench_spine_percent(bench, 2), 18);
    assert_int_equal(bench_status(bench, 0, stream.peer).packet_bytes, 1472);
}

static void dead_spine__is_left_and_taken_back(void **state)
{
    leave_and_take_back(*state, whole_spine(2), (struct sim_fault){.black_hole = true});
}

static void slow_spine__is_left_and_taken_back(void **state)
{
    leave_and_take_back(*state, whole_spine(2), (struct sim_fault){.bits_per_second = GIGABIT / 5});
}

static void mtu_hole__is_left_and_taken_back(void **state)
{
    leave_and_take_back(*state, whole_spine(2), (struct sim_fault){.mtu_bytes = 1000});
}

static void dead_way_back__is_left_whichever_it_is(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    start_stream(bench);
    for (uint32_t spine = 0; spine < 4; spine++) {
        sim_heal(bench->network);
        sim_set_fault(bench->network, sim_uplink(1, spine, SIM_UP),
                      (struct sim_fault){.black_hole = true});
        assert_at_least(bench_goodput(bench, 1, MEASURE_NS), SPINE * 32 / 10);
    }
}

static void unequal_delays__cause_few_needless_resends(void **state)
{
    struct bench *bench = *state;
    bench->setup.spine_step_ns = 20 * MICROSECOND;
    bench_build(bench);
    start_stream(bench);
    bench_run(bench, MEASURE_NS);
    assert_few_needless_resends(bench);
    assert_at_least(bench_counters(bench, 0)->packets_sent, 5000);
}

static void reordering__is_not_taken_for_loss(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    sim_set_fault(bench->network, whole_spine(SIM_ALL),
                  (struct sim_fault){.reordering = 0.1, .lateness_ns = 15 * MICROSECOND});
    start_stream(bench);
    assert_at_least(bench_goodput(bench, 1, MEASURE_NS), SPINE * 26 / 10);
    assert_few_needless_resends(bench);
}

static void bulk__does_not_hold_up_a_small_message(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    start_stream(bench);
    /* The stream's queued messages alone take 450 us, and an idle trip takes 8. */
    for (size_t count = 0; count < 200; count++)
        assert_below(bench_transfer(bench, 0, stream.peer, 1, 64), 60 * MICROSECOND);
}

static void two_interfaces__both_are_used_and_either_may_fail(void **state)
{
    struct bench *bench = *state;
    bench->setup.interfaces = 2;
    bench->setup.edge_bits_per_second = 10 * GIGABIT;
    bench->setup.uplink_bits_per_second = 100 * GIGABIT;
    for (uint32_t link = 0; link < 4; link++) {
        bench_build(bench);
        start_stream(bench);
        assert_at_least(bench_goodput(bench, 1, MEASURE_NS), SPINE * 17 / 10);
        sim_set_fault(bench->network, sim_edge(link / 2, link % 2, SIM_BOTH),
                      (struct sim_fault){.black_hole = true});
        bench_run(bench, MILLISECOND);
        assert_at_least(bench_goodput(bench, 1, 2 * MEASURE_NS), SPINE * 8 / 10);
        sim_heal(bench->network);
        bench_run(bench, 50 * MILLISECOND);
        assert_at_least(bench_goodput(bench, 1, MEASURE_NS), SPINE * 17 / 10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(equal_spines__all_are_filled),
        BENCH_TEST(one_path__stays_on_one_spine),
        BENCH_TEST(unequal_rates__the_faster_get_more),
        BENCH_TEST(random_loss__costs_little),
        BENCH_TEST(dead_spine__is_left_and_taken_back),
        BENCH_TEST(slow_spine__is_left_and_taken_back),
        BENCH_TEST(mtu_hole__is_left_and_taken_back),
        BENCH_TEST(dead_way_back__is_left_whichever_it_is),
        BENCH_TEST(unequal_delays__cause_few_needless_resends),
        BENCH_TEST(reordering__is_not_taken_for_loss),
        BENCH_TEST(bulk__does_not_hold_up_a_small_message),
        BENCH_TEST(two_interfaces__both_are_used_and_either_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
