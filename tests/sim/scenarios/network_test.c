/* The simulated network itself, against figures that can be worked out by hand. */
#include "bench.h"

#include "sim/event_queue.h"
#include "sim/random.h"

enum { SENDERS = 8 };

static struct stream streams[SENDERS];

static void event_queue__keeps_the_order_of_time_then_of_adding(void **state)
{
    (void)state;
    enum { EVENTS = 20000 };
    static struct event_queue queue;
    static struct event events[EVENTS];
    static uint64_t due_ns[EVENTS];
    struct random random = {1};
    size_t added = 0;
    size_t previous = 0;
    for (size_t taken = 0; taken < EVENTS; taken++) {
        for (; added < EVENTS && added < taken + 50; added++) {
            /* Multiples of 64 make ties common, between the wheel and the heap too. */
            due_ns[added] = queue.now_ns + 64 * random_below(&random, 3 * WHEEL_SLOTS / 64);
            assert_true(event_queue_add(&queue, &events[added], due_ns[added]));
        }
        size_t index = (size_t)(event_queue_take(&queue, NEVER) - events);
        assert_int_equal(queue.now_ns, due_ns[index]);
        assert_true(!taken || due_ns[index] > due_ns[previous] ||
                    (due_ns[index] == due_ns[previous] && index > previous));
        previous = index;
    }
    assert_true(event_queue_is_empty(&queue));
    event_queue_destroy(&queue);
}

static void lone_packet__takes_its_links_time(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    sleet_peer peer = bench_peer(bench, 0, 1);
    bench_transfer(bench, 0, peer, 1, 8);
    bench_run(bench, MILLISECOND);
    sim_reset_statistics(bench->network);
    uint64_t took_ns = bench_transfer(bench, 0, peer, 1, 1000);
    uint64_t bits = 8 * sim_statistics(bench->network, sim_edge(0, 0, SIM_UP)).bytes;
    uint64_t expected_ns = 4 * bench->setup.link_delay_ns + 2 * bits / 100 + 2 * bits / 10;
    assert_in_range(took_ns, expected_ns - 4, expected_ns + 4);
}

static struct sim_port_statistics run_incast(struct bench *bench)
{
    bench->setup.hosts = SENDERS + 1;
    bench->setup.hosts_per_leaf = SENDERS + 1;
    bench_build(bench);
    for (uint32_t host = 1; host <= SENDERS; host++)
        bench_start_stream(bench, &streams[host - 1], host, bench_peer(bench, host, 0), 0);
    bench_run(bench, MILLISECOND);
    return sim_statistics(bench->network, sim_edge(0, 0, SIM_DOWN));
}

static void full_port__drops_and_keeps_to_its_rate(void **state)
{
    struct bench *bench = *state;
    bench->setup.buffer_bytes = 20000;
    struct sim_port_statistics port = run_incast(bench);
    assert_at_least(port.overflow_drops, 1);
    assert_in_range(port.peak_queue_bytes, 18000, 20000);
    assert_in_range(port.mean_queue_bytes, 1, port.peak_queue_bytes);
    assert_below(port.bytes, 100 * MILLISECOND / 8);
    assert_int_equal(port.marks, 0);
}

static void ecn__marks_reach_the_senders(void **state)
{
    struct bench *bench = *state;
    bench->setup.ecn_min_bytes = 2000;
    bench->setup.ecn_max_bytes = 20000;
    bench->setup.ecn_max_probability = 0.1;
    struct sim_port_statistics port = run_incast(bench);
    uint64_t reported = 0;
    for (uint32_t host = 1; host <= SENDERS; host++)
        reported += bench_counters(bench, host)->packets_marked;
    assert_in_range(reported, 1, port.marks);
}

static void pfc__pauses_in_place_of_dropping(void **state)
{
    struct bench *bench = *state;
    bench->setup.buffer_bytes = 20000;
    bench->setup.pause_bytes = 5000;
    struct sim_port_statistics port = run_incast(bench);
    assert_int_equal(port.overflow_drops, 0);
    assert_at_least(sim_statistics(bench->network, sim_edge(SIM_ALL, 0, SIM_UP)).pauses, SENDERS);
    /* Each link goes on delivering for a round trip after its pause is sent. */
    assert_below(port.peak_queue_bytes,
                 SENDERS * (5000 + 2 * bench->setup.link_delay_ns * 100 / 8 + 3 * 1538));
}

static void faults__show_in_the_receivers_counters(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    struct sim_ports port = sim_edge(0, 0, SIM_UP);
    sim_set_fault(bench->network, port,
                  (struct sim_fault){.loss = 0.02, .corruption = 0.02, .duplication = 0.02});
    bench_transfer(bench, 0, bench_peer(bench, 0, 1), 1, 16 * MEBIBYTE);
    struct sim_port_statistics statistics = sim_statistics(bench->network, port);
    uint64_t least = statistics.packets * 15 / 1000;
    uint64_t most = statistics.packets * 25 / 1000;
    assert_in_range(statistics.fault_drops, least, most);
    assert_in_range(bench_counters(bench, 1)->dropped_corrupt, least, most);
    assert_at_least(bench_counters(bench, 1)->dropped_duplicate, least);
}

static void small_socket__drops_and_says_so(void **state)
{
    struct bench *bench = *state;
    bench->host.socket_buffer_bytes = 8000;
    bench->host.read_delay_ns = 20 * MICROSECOND;
    bench_build(bench);
    bench_transfer(bench, 0, bench_peer(bench, 0, 1), 1, MEBIBYTE);
    assert_at_least(bench_counters(bench, 1)->socket_drops, 1);
    assert_at_least(bench_counters(bench, 0)->peer_socket_drops, 1);
}

static void gateways__keep_callers_out(void **state)
{
    struct bench *bench = *state;
    for (enum sim_gateway gateway = SIM_FIREWALL; gateway <= SIM_NAT; gateway++) {
        bench->host.gateway = gateway;
        bench_build(bench);
        struct outcome sent = {0};
        bench_send(bench, 0, bench_peer(bench, 0, 1), 8, 1, &sent);
        assert_int_equal(bench_await(bench, &sent, 2 * bench->host.config.timeout_ns),
                         SLEET_ERROR_UNREACHABLE);
        assert_int_equal(bench_counters(bench, 1)->packets_received, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(event_queue__keeps_the_order_of_time_then_of_adding),
        BENCH_TEST(lone_packet__takes_its_links_time),
        BENCH_TEST(full_port__drops_and_keeps_to_its_rate),
        BENCH_TEST(ecn__marks_reach_the_senders),
        BENCH_TEST(pfc__pauses_in_place_of_dropping),
        BENCH_TEST(faults__show_in_the_receivers_counters),
        BENCH_TEST(small_socket__drops_and_says_so),
        BENCH_TEST(gateways__keep_callers_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
