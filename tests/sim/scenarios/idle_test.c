/* What peers cost when they have nothing to say. */
#include "bench.h"

static void idle_peer__takes_under_4_kib_and_no_traffic(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    size_t alone_bytes = bench_live_bytes(bench, 0);
    sim_set_fault(bench->network, sim_edge(SIM_ALL, SIM_ALL, SIM_UP),
                  (struct sim_fault){.loss = 0.02});
    bench_transfer(bench, 0, bench_peer(bench, 0, 1), 1, 4 * MEBIBYTE);
    bench_transfer(bench, 1, bench_peer(bench, 1, 0), 0, 4 * MEBIBYTE);
    bench_run(bench, 10 * SECOND);
    assert_below(bench_live_bytes(bench, 0) - alone_bytes, 4 * KIBIBYTE);
    assert_int_equal(sim_run(bench->network, 100 * SECOND), SIM_IDLE);
}

static void ten_thousand_peers__call_at_once_and_are_answered(void **state)
{
    enum { PEERS = 10000 };
    static struct outcome calls[PEERS];
    struct bench *bench = *state;
    bench->setup.hosts = PEERS + 1;
    bench->setup.hosts_per_leaf = 100;
    bench->setup.uplink_bits_per_second = 100 * GIGABIT;
    bench_build(bench);
    for (uint32_t host = 1; host <= PEERS; host++) {
        bench_receive(bench, 0, SLEET_ANY_PEER, 1, &calls[host - 1]);
        bench_receive(bench, host, SLEET_ANY_PEER, 2, NULL);
        bench_send(bench, host, bench_peer(bench, host, 0), 1024, 1, NULL);
    }
    for (size_t index = 0; index < PEERS; index++) {
        assert_int_equal(bench_await(bench, &calls[index],
                                     excess(100 * MILLISECOND, sim_now_ns(bench->network))),
                         SLEET_OK);
        bench_send(bench, 0, calls[index].peer, 1024, 2, NULL);
    }
    bench_run(bench, SECOND);
    for (uint32_t host = 1; host <= PEERS; host++)
        assert_int_equal(bench_counters(bench, host)->messages_received, 1);
    assert_int_equal(bench_counters(bench, 0)->connections_opened, PEERS);
    assert_below(bench_live_bytes(bench, 0), PEERS * 4 * KIBIBYTE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(idle_peer__takes_under_4_kib_and_no_traffic),
        BENCH_TEST(ten_thousand_peers__call_at_once_and_are_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
