/* Reaching a peer for the first time, or again, when much is in the way. */
#include "bench.h"

/* Which port hashes onto which spine depends on the seed, so cold starts try many. */
enum { SEEDS = 40 };

static void start_cold(struct bench *bench, struct sim_ports ports, struct sim_fault fault,
                       uint64_t limit_ns)
{
    for (bench->setup.seed = 1; bench->setup.seed <= SEEDS; bench->setup.seed++) {
        bench_build(bench);
        sim_set_fault(bench->network, ports, fault);
        assert_below(bench_transfer(bench, 0, bench_peer(bench, 0, 1), 1, 256 * KIBIBYTE),
                     limit_ns);
        assert_below(bench_transfer(bench, 1, bench_peer(bench, 1, 0), 0, 256 * KIBIBYTE),
                     limit_ns);
    }
}

static void cold_start__with_a_dead_spine(void **state)
{
    start_cold(*state, whole_spine(1), (struct sim_fault){.black_hole = true}, 2 * MILLISECOND);
}

static void cold_start__with_a_spine_dead_on_the_way_back(void **state)
{
    start_cold(*state, sim_uplink(1, 1, SIM_UP), (struct sim_fault){.black_hole = true},
               2 * MILLISECOND);
}

static void cold_start__with_half_the_callers_ports_blocked(void **state)
{
    start_cold(*state, sim_edge(0, 0, SIM_UP),
               (struct sim_fault){.blocked_sockets = 0x5555555555555555}, 2 * MILLISECOND);
}

static void cold_start__with_only_the_listening_ports_open(void **state)
{
    start_cold(*state, sim_edge(SIM_ALL, 0, SIM_UP),
               (struct sim_fault){.blocked_sockets = ~UINT64_C(1)}, 20 * MILLISECOND);
}

static void cold_start__by_name_with_the_first_interface_dead(void **state)
{
    struct bench *bench = *state;
    bench->setup.interfaces = 2;
    for (uint32_t host = 0; host < 2; host++) {
        bench_build(bench);
        sim_set_fault(bench->network, sim_edge(host, 0, SIM_BOTH),
                      (struct sim_fault){.black_hole = true});
        struct identity name = sim_name(bench->network, 1);
        sleet_peer peer;
        assert_int_equal(engine_peer_add(sim_engine(bench->network, 0), &name, &peer), SLEET_OK);
        assert_below(bench_transfer(bench, 0, peer, 1, 256 * KIBIBYTE), 2 * MILLISECOND);
    }
}

/* Returns the server's handle for host 0, which has called from behind the gateway. */
static sleet_peer caller_behind(struct bench *bench, enum sim_gateway gateway)
{
    bench_build(bench);
    bench->host.gateway = gateway;
    bench_start_host(bench, 0);
    struct outcome call = {0};
    bench_receive(bench, 1, SLEET_ANY_PEER, 1, &call);
    bench_send(bench, 0, bench_peer(bench, 0, 1), 8, 1, NULL);
    assert_int_equal(bench_await(bench, &call, 100 * MICROSECOND), SLEET_OK);
    return call.peer;
}

static void call_through(struct bench *bench, enum sim_gateway gateway)
{
    sleet_peer caller = caller_behind(bench, gateway);
    /* One spine would take 15 ms. */
    assert_below(bench_transfer(bench, 1, caller, 0, 16 * MEBIBYTE), 20 * MILLISECOND);
    assert_below(bench_transfer(bench, 0, bench_peer(bench, 0, 1), 1, 16 * MEBIBYTE),
                 6 * MILLISECOND);
}

static void nat__both_sides_can_send(void **state)
{
    call_through(*state, SIM_NAT);
}

static void firewall__both_sides_can_send(void **state)
{
    call_through(*state, SIM_FIREWALL);
}

static void nat_with_two_hosts__each_port_is_answered_at_its_own(void **state)
{
    struct bench *bench = *state;
    bench->setup.interfaces = 2;
    sleet_peer caller = caller_behind(bench, SIM_NAT);
    bench_transfer(bench, 0, bench_peer(bench, 0, 1), 1, MEBIBYTE);
    bench_run(bench, MILLISECOND);
    bench_transfer(bench, 1, caller, 0, MEBIBYTE);
    assert_int_equal(bench_counters(bench, 1)->packets_lost, 0);
}

/* Of the server's own paths only the first gets in, and the outage takes its turn from it. */
static void firewall_after_an_outage__data_takes_the_way_back_at_once(void **state)
{
    struct bench *bench = *state;
    bench->host.config.paths = MAX_SOCKETS;
    sleet_peer caller = caller_behind(bench, SIM_FIREWALL);
    sim_set_fault(bench->network, whole_spine(SIM_ALL), (struct sim_fault){.black_hole = true});
    struct outcome sent = {0};
    bench_send(bench, 1, caller, 3000, 1, &sent);
    bench_run(bench, 10 * MICROSECOND);
    sim_heal(bench->network);
    assert_int_equal(bench_await(bench, &sent, 500 * MICROSECOND), SLEET_OK);
}

static void both_call_at_once__one_connection_opens(void **state)
{
    struct bench *bench = *state;
    for (uint64_t head_start_ns = 0; head_start_ns < 40 * MICROSECOND;
         head_start_ns += MICROSECOND) {
        bench->setup.seed++;
        bench_build(bench);
        bench_receive(bench, 1, SLEET_ANY_PEER, 1, NULL);
        bench_send(bench, 0, bench_peer(bench, 0, 1), 8, 1, NULL);
        bench_run(bench, head_start_ns);
        /* Five round trips: data that overtakes the welcome has to be sent again. */
        assert_below(bench_transfer(bench, 1, bench_peer(bench, 1, 0), 0, 8), 85 * MICROSECOND);
        bench_run(bench, MILLISECOND);
        assert_int_equal(bench_counters(bench, 1)->messages_received, 1);
        assert_int_equal(bench_counters(bench, 0)->connections_opened, 1);
        assert_int_equal(bench_counters(bench, 1)->connections_opened, 1);
    }
}

static void late_server__is_reached(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    sim_stop_host(bench->network, 1);
    struct outcome sent = {0};
    bench_send(bench, 0, bench_peer(bench, 0, 1), 8, 1, &sent);
    bench_run(bench, 30 * SECOND);
    assert_below(bench_counters(bench, 0)->packets_sent, 200);
    bench_start_host(bench, 1);
    assert_int_equal(bench_await(bench, &sent, 300 * MILLISECOND), SLEET_OK);
}

static void restarted_server__fails_one_send_and_is_reached(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    sleet_peer server = bench_peer(bench, 0, 1);
    bench_transfer(bench, 0, server, 1, 8);
    bench_start_host(bench, 1);
    struct outcome sent = {0};
    bench_send(bench, 0, server, 8, 1, &sent);
    assert_int_equal(bench_await(bench, &sent, 100 * MICROSECOND), SLEET_ERROR_PEER_RESET);
    assert_below(bench_transfer(bench, 0, server, 1, 8), 100 * MICROSECOND);
}

/* The first server accepts the call and sends, but all that it says is held up until the caller has
 * opened with the second. */
static void restart_in_a_handshake__the_old_servers_data_stays_out(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    struct outcome stale = {0};
    bench_receive(bench, 0, SLEET_ANY_PEER, 2, &stale);
    bench_send(bench, 0, bench_peer(bench, 0, 1), 8, 1, NULL);
    bench_run(bench, 15 * MICROSECOND);
    sim_set_fault(bench->network, sim_edge(1, 0, SIM_UP),
                  (struct sim_fault){.extra_delay_ns = MILLISECOND});
    bench_run(bench, 15 * MICROSECOND);
    assert_int_equal(bench_counters(bench, 1)->connections_opened, 1);
    bench_send(bench, 1, bench_peer(bench, 1, 0), 8, 2, NULL);
    bench_run(bench, MICROSECOND);
    sim_heal(bench->network);
    bench_start_host(bench, 1);
    bench_run(bench, 2 * MILLISECOND);
    assert_int_equal(bench_counters(bench, 0)->messages_sent, 1);
    assert_false(stale.done);
    assert_below(bench_transfer(bench, 1, bench_peer(bench, 1, 0), 0, 8), 100 * MICROSECOND);
}

/* The first server's welcome is held up for each length of time in turn, so that it also comes
 * between the second server's challenge and its welcome. */
static void restart_in_a_handshake__the_new_servers_message_arrives(void **state)
{
    struct bench *bench = *state;
    for (uint64_t delay_ns = 0; delay_ns < 100 * MICROSECOND; delay_ns += 2 * MICROSECOND) {
        bench_build(bench);
        struct outcome call = {0};
        bench_send(bench, 0, bench_peer(bench, 0, 1), 8, 1, &call);
        bench_run(bench, 15 * MICROSECOND);
        sim_set_fault(bench->network, sim_edge(1, 0, SIM_UP),
                      (struct sim_fault){.extra_delay_ns = delay_ns});
        bench_run(bench, 10 * MICROSECOND);
        assert_int_equal(bench_counters(bench, 1)->connections_opened, 1);
        sim_heal(bench->network);
        bench_start_host(bench, 1);
        bench_run(bench, 20 * MICROSECOND);
        assert_below(bench_transfer(bench, 1, bench_peer(bench, 1, 0), 0, 8), 200 * MICROSECOND);
    }
}

/* The hello that asks for the dead process is on its way when the address is added. */
static void added_by_a_dead_name_then_by_address__the_successor_is_reached(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    struct identity name = sim_name(bench->network, 1);
    bench_start_host(bench, 1);
    sleet_peer peer;
    assert_int_equal(engine_peer_add(sim_engine(bench->network, 0), &name, &peer), SLEET_OK);
    struct outcome sent = {0};
    bench_send(bench, 0, peer, 8, 1, &sent);
    bench_run(bench, MICROSECOND);
    assert_int_equal(bench_peer(bench, 0, 1), peer);
    assert_int_equal(bench_await(bench, &sent, MILLISECOND), SLEET_OK);
}

static void added_by_address_then_by_name__a_patient_receive_matches(void **state)
{
    struct bench *bench = *state;
    bench_build(bench);
    struct outcome received = {0};
    struct sleet_receive_request request = {
        .peer = bench_peer(bench, 1, 0), .context = &received, .flags = SLEET_PATIENT};
    struct identity name = sim_name(bench->network, 0);
    sleet_peer named;
    assert_int_equal(engine_post_receive(sim_engine(bench->network, 1), &request), SLEET_OK);
    assert_int_equal(engine_peer_add(sim_engine(bench->network, 1), &name, &named), SLEET_OK);
    bench_send(bench, 0, bench_peer(bench, 0, 1), 0, 0, NULL);
    assert_int_equal(bench_await(bench, &received, MILLISECOND), SLEET_OK);
}

/* Host 0 closes its idle connection with host 1 before it learns that the send is for host 1 too.
 */
static void close_while_calling_a_known_peers_other_address__delivers(void **state)
{
    struct bench *bench = *state;
    bench->setup.interfaces = 2;
    bench_build(bench);
    bench_transfer(bench, 1, bench_peer(bench, 1, 0), 0, 8);
    struct identity address = sim_address(1, 1);
    sleet_peer peer;
    assert_int_equal(engine_peer_add(sim_engine(bench->network, 0), &address, &peer), SLEET_OK);
    struct outcome sent = {0};
    bench_receive(bench, 1, SLEET_ANY_PEER, 1, NULL);
    bench_send(bench, 0, peer, MEBIBYTE, 1, &sent);
    bench_run(bench, 5 * MICROSECOND);
    engine_begin_close(sim_engine(bench->network, 0));
    assert_int_equal(bench_await(bench, &sent, 2 * MILLISECOND), SLEET_OK);
    bench_run(bench, MILLISECOND);
    assert_true(engine_is_closed(sim_inspect(bench->network, 0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(cold_start__with_a_dead_spine),
        BENCH_TEST(cold_start__with_a_spine_dead_on_the_way_back),
        BENCH_TEST(cold_start__with_half_the_callers_ports_blocked),
        BENCH_TEST(cold_start__with_only_the_listening_ports_open),
        BENCH_TEST(cold_start__by_name_with_the_first_interface_dead),
        BENCH_TEST(nat__both_sides_can_send),
        BENCH_TEST(firewall__both_sides_can_send),
        BENCH_TEST(nat_with_two_hosts__each_port_is_answered_at_its_own),
        BENCH_TEST(firewall_after_an_outage__data_takes_the_way_back_at_once),
        BENCH_TEST(both_call_at_once__one_connection_opens),
        BENCH_TEST(late_server__is_reached),
        BENCH_TEST(restarted_server__fails_one_send_and_is_reached),
        BENCH_TEST(restart_in_a_handshake__the_old_servers_data_stays_out),
        BENCH_TEST(restart_in_a_handshake__the_new_servers_message_arrives),
        BENCH_TEST(added_by_a_dead_name_then_by_address__the_successor_is_reached),
        BENCH_TEST(added_by_address_then_by_name__a_patient_receive_matches),
        BENCH_TEST(close_while_calling_a_known_peers_other_address__delivers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
