/* Telling a peer that is dead from one that only stands still. */
#include "bench.h"

static struct stream stream;

static void stall_in_a_stream(struct bench *bench, uint32_t host)
{
    bench_build(bench);
    bench_start_stream(bench, &stream, 0, bench_peer(bench, 0, 1), 1);
    bench_run(bench, 5 * MILLISECOND);
    uint64_t usual = bench_goodput(bench, 1, 5 * MILLISECOND);
    for (uint64_t stall_ns = 300 * MICROSECOND; stall_ns < 40 * SECOND; stall_ns *= 10) {
        sim_stall_host(bench->network, host, stall_ns);
        bench_run(bench, stall_ns);
        assert_at_least(bench_goodput(bench, 1, 3 * MILLISECOND), usual * 8 / 10);
    }
    assert_int_equal(bench_counters(bench, 0)->packets_lost, 0);
    assert_int_equal(bench_counters(bench, 0)->paths_failed, 0);
}

static void stalled_receiver__is_neither_loss_nor_congestion(void **state)
{
    stall_in_a_stream(*state, 1);
}

static void stalled_sender__sees_neither_loss_nor_congestion(void **state)
{
    stall_in_a_stream(*state, 0);
}

static void own_stall_past_the_timeout__is_not_held_against_the_peer(void **state)
{
    struct bench *bench = *state;
    bench->host.config.timeout_ns = SECOND;
    bench_build(bench);
    sleet_peer peer = bench_peer(bench, 0, 1);
    /* Or host 1 would drop it, as it does any silent caller that it has not added. */
    bench_peer(bench, 1, 0);
    bench_transfer(bench, 0, peer, 1, 8);
    sim_set_fault(bench->network, whole_spine(SIM_ALL), (struct sim_fault){.black_hole = true});
    struct outcome sent = {0};
    bench_send(bench, 0, peer, 8, 1, &sent);
    bench_run(bench, MILLISECOND);
    sim_stall_host(bench->network, 0, 10 * SECOND);
    bench_run(bench, 9 * SECOND);
    sim_heal(bench->network);
    assert_int_equal(bench_await(bench, &sent, 2 * SECOND), SLEET_OK);
}

static void slow_answers__leave_time_for_several_probes(void **state)
{
    struct bench *bench = *state;
    bench->host.config.timeout_ns = SECOND;
    bench_build(bench);
    sleet_peer peer = bench_peer(bench, 0, 1);
    bench_peer(bench, 1, 0);
    bench_transfer(bench, 0, peer, 1, 8);
    struct outcome sent;
    for (int round = 0; round < 40; round++) {
        sent = (struct outcome){0};
        bench_send(bench, 0, peer, 8, 1, &sent);
        sim_stall_host(bench->network, 1, 800 * MILLISECOND);
        assert_int_equal(bench_await(bench, &sent, SECOND), SLEET_OK);
    }
    sim_set_fault(bench->network, whole_spine(SIM_ALL), (struct sim_fault){.black_hole = true});
    sent = (struct outcome){0};
    bench_send(bench, 0, peer, 8, 1, &sent);
    bench_run(bench, 200 * MILLISECOND);
    sim_heal(bench->network);
    assert_int_equal(bench_await(bench, &sent, 130 * MILLISECOND), SLEET_OK);
}

static void distant_peer__is_served_and_then_left_in_peace(void **state)
{
    struct bench *bench = *state;
    bench->host.config.timeout_ns = SECOND;
    bench->setup.link_delay_ns = 50 * MILLISECOND;
    bench_build(bench);
    bench_peer(bench, 1, 0);
    bench_transfer(bench, 0, bench_peer(bench, 0, 1), 1, 8);
    assert_int_equal(sim_run(bench->network, 60 * SECOND), SIM_IDLE);
    assert_int_equal(bench_counters(bench, 0)->packets_resent, 0);
}

static void slow_application__is_waited_for_past_the_timeout(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    struct outcome sent = {0};
    bench_send(bench, 0, bench_peer(bench, 0, 1), MEBIBYTE, 1, &sent);
    bench_run(bench, 10 * bench->host.config.timeout_ns);
    assert_false(sent.done);
    bench_receive(bench, 1, SLEET_ANY_PEER, 1, NULL);
    assert_int_equal(bench_await(bench, &sent, MILLISECOND), SLEET_OK);
}

static void dead_peers__fail_in_time_while_another_is_served(void **state)
{
    struct bench *bench = *state;
    const uint64_t timeout_ns = bench->host.config.timeout_ns;
    bench->setup.hosts = 5;
    bench_build(bench);
    sleet_peer peers[5];
    for (uint32_t host = 1; host < 5; host++)
        peers[host] = bench_peer(bench, 0, host);
    for (uint32_t host = 1; host < 4; host++)
        bench_transfer(bench, 0, peers[host], host, 8);
    for (uint32_t host = 2; host < 5; host++)
        sim_stop_host(bench->network, host);
    struct outcome failures[3] = {0};
    bench_send(bench, 0, peers[2], MEBIBYTE, 1, &failures[0]);
    bench_receive(bench, 0, peers[3], 1, &failures[1]);
    bench_send(bench, 0, peers[4], 8, 1, &failures[2]);

    while (sim_now_ns(bench->network) < timeout_ns * 11 / 10) {
        assert_below(bench_transfer(bench, 0, peers[1], 1, 1024), 20 * MICROSECOND);
        bench_run(bench, 100 * MILLISECOND);
    }
    for (size_t index = 0; index < 3; index++) {
        assert_in_range(failures[index].done_ns, timeout_ns * 99 / 100, timeout_ns * 11 / 10);
        assert_int_equal(failures[index].status,
                         index < 2 ? SLEET_ERROR_PEER_SILENT : SLEET_ERROR_UNREACHABLE);
        assert_int_equal(failures[index].peer, peers[index + 2]);
    }
}

static void outage__is_outlived(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    bench_start_stream(bench, &stream, 0, bench_peer(bench, 0, 1), 1);
    bench_run(bench, 5 * MILLISECOND);
    uint64_t usual = bench_goodput(bench, 1, 5 * MILLISECOND);
    sim_set_fault(bench->network, whole_spine(SIM_ALL), (struct sim_fault){.black_hole = true});
    bench_run(bench, 20 * SECOND);
    sim_heal(bench->network);
    /* Probes are at most 250 ms apart by then. */
    assert_below(bench_transfer(bench, 0, stream.peer, 1, 8), 260 * MILLISECOND);
    bench_run(bench, 10 * MILLISECOND);
    assert_at_least(bench_goodput(bench, 1, 5 * MILLISECOND), usual * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(stalled_receiver__is_neither_loss_nor_congestion),
        BENCH_TEST(stalled_sender__sees_neither_loss_nor_congestion),
        BENCH_TEST(own_stall_past_the_timeout__is_not_held_against_the_peer),
        BENCH_TEST(slow_answers__leave_time_for_several_probes),
        BENCH_TEST(distant_peer__is_served_and_then_left_in_peace),
        BENCH_TEST(slow_application__is_waited_for_past_the_timeout),
        BENCH_TEST(dead_peers__fail_in_time_while_another_is_served),
        BENCH_TEST(outage__is_outlived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
