/* Tenants' weights and rate limits on one daemon, and traffic classes. */
#include "bench.h"

#include "transport/connection.h"
#include "transport/tenant.h"

#define MEGABIT UINT64_C(1000000)

enum { DAEMON = 0, MOST_TENANTS = 3, MOST_CLIENTS = 40 };

static const uint64_t SETTLING_NS = 30 * MILLISECOND;
static const uint64_t MEASURING_NS = 30 * MILLISECOND;

/* Each of a tenant's connections is a host of its own, with one endless stream. */
struct party {
    uint32_t connections;
    uint32_t weight;
    uint64_t limit_bits_per_second;
    uint32_t first_host;
    sleet_tenant number;
};

struct scene {
    struct bench *bench;
    enum direction direction;
    struct party parties[MOST_TENANTS];
    struct stream streams[1 + MOST_CLIENTS];
    uint64_t megabits[MOST_TENANTS]; /* of UDP payload each second, in the last measurement */
};

static struct transport *transport_of(struct bench *bench, uint32_t host)
{
    return &sim_engine(bench->network, host)->transport;
}

/* One switch joins all hosts at 10 Gbit/s, so the daemon's link is the bottleneck. */
static void use_one_switch(struct bench *bench)
{
    bench->setup.edge_bits_per_second = 10 * GIGABIT;
    bench->setup.hosts_per_leaf = 1 + MOST_CLIENTS;
    bench->host.config.protection = PROTECTION_ADMIT;
}

/* Returns the daemon's handle for the client. */
static sleet_peer call_daemon(struct bench *bench, uint32_t host)
{
    struct outcome received = {0};
    bench_receive(bench, DAEMON, SLEET_ANY_PEER, 1, &received);
    bench_send(bench, host, bench_peer(bench, host, DAEMON), 8, 1, NULL);
    assert_int_equal(bench_await(bench, &received, SECOND), SLEET_OK);
    return received.peer;
}

static void start_stream(struct scene *scene, uint32_t host, sleet_peer client)
{
    struct bench *bench = scene->bench;
    if (scene->direction == OUTBOUND)
        bench_start_stream(bench, &scene->streams[host], DAEMON, client, host);
    else
        bench_start_stream(bench, &scene->streams[host], host, bench_peer(bench, host, DAEMON),
                           DAEMON);
}

static void share_out(struct scene *scene, const struct party *party)
{
    assert_int_equal(tenant_set_share(transport_of(scene->bench, DAEMON), party->number,
                                      party->weight, party->limit_bits_per_second),
                     SLEET_OK);
}

static void stage(struct scene *scene)
{
    struct bench *bench = scene->bench;
    bench->setup.hosts = 1;
    for (size_t index = 0; index < MOST_TENANTS; index++) {
        scene->parties[index].first_host = bench->setup.hosts;
        bench->setup.hosts += scene->parties[index].connections;
    }
    bench_build(bench);
    sleet_peer clients[1 + MOST_CLIENTS] = {0};
    for (size_t index = 0; index < MOST_TENANTS && scene->parties[index].connections; index++) {
        struct party *party = &scene->parties[index];
        struct key key = {{(uint8_t)index}};
        assert_int_equal(tenant_add(transport_of(bench, DAEMON), &key, &party->number), SLEET_OK);
        share_out(scene, party);
        for (uint32_t host = party->first_host; host < party->first_host + party->connections;
             host++) {
            assert_int_equal(tenant_set_own_key(transport_of(bench, host), &key), SLEET_OK);
            clients[host] = call_daemon(bench, host);
        }
    }
    for (uint32_t host = 1; host < bench->setup.hosts; host++)
        start_stream(scene, host, clients[host]);
}

static uint64_t bytes_of(const struct scene *scene, const struct party *party)
{
    uint64_t bytes = 0;
    for (uint32_t host = party->first_host; host < party->first_host + party->connections; host++) {
        const struct counters *counters = bench_counters(scene->bench, host);
        bytes += scene->direction == OUTBOUND ? counters->wire_bytes_received
                                              : counters->wire_bytes_sent;
    }
    return bytes;
}

static void measure(struct scene *scene, uint64_t settling_ns, uint64_t duration_ns)
{
    bench_run(scene->bench, settling_ns);
    for (size_t index = 0; index < MOST_TENANTS; index++)
        scene->megabits[index] = bytes_of(scene, &scene->parties[index]);
    bench_run(scene->bench, duration_ns);
    for (size_t index = 0; index < MOST_TENANTS; index++)
        scene->megabits[index] =
            (bytes_of(scene, &scene->parties[index]) - scene->megabits[index]) * 8000 / duration_ns;
}

#define assert_within(value, wanted, percent) \
    assert_in_range(value, (wanted) * (100 - (percent)) / 100, (wanted) * (100 + (percent)) / 100)

static void weights__hold_however_many_connections_each_opens(void **state)
{
    static const uint32_t CONNECTIONS[][2] = {{1, 8}, {8, 1}, {1, 32}};
    use_one_switch(*state);
    for (size_t row = 0; row < DIRECTION_COUNT * ARRAY_LENGTH(CONNECTIONS); row++) {
        const uint32_t *counts = CONNECTIONS[row / DIRECTION_COUNT];
        struct scene scene = {.bench = *state,
                              .direction = row % DIRECTION_COUNT,
                              .parties = {{.connections = counts[0], .weight = 3},
                                          {.connections = counts[1], .weight = 1}}};
        stage(&scene);
        measure(&scene, SETTLING_NS, MEASURING_NS);
        assert_within(scene.megabits[0], 3 * scene.megabits[1], 10);
        assert_at_least(scene.megabits[0] + scene.megabits[1], 9200);
    }
}

static struct scene one_against_eight(struct bench *bench, enum direction direction)
{
    return (struct scene){
        .bench = bench,
        .direction = direction,
        .parties = {{.connections = 1, .weight = 3}, {.connections = 8, .weight = 1}}};
}

/* The queue is then in the switches, where no order of sending at the daemon could reach it. */
static void use_slow_spines(struct bench *bench)
{
    use_one_switch(bench);
    bench->setup.hosts_per_leaf = 1;
    bench->setup.edge_bits_per_second = 800 * MEGABIT;
    bench->setup.uplink_bits_per_second = 200 * MEGABIT;
    bench->setup.buffer_bytes = 128000;
    bench->host.config.jitter_ns = 100 * MICROSECOND;
}

static void stall_by_chance(void *context)
{
    struct bench *bench = context;
    uint64_t now_ns = sim_now_ns(bench->network);
    for (uint32_t host = 0; host < bench->setup.hosts; host++) {
        uint64_t draw = scramble(now_ns + host);
        if (draw % 10 == 0 && !sim_host_is_stalled(bench->network, host))
            sim_stall_host(bench->network, host, draw / 10 % (4 * MILLISECOND));
    }
    sim_at(bench->network, now_ns + MILLISECOND, stall_by_chance, bench);
}

/* Each host stands still for a fifth of the time, so no tenant ever uses all of its allowance. */
static void weights__hold_among_hosts_that_wait_for_a_processor(void **state)
{
    use_slow_spines(*state);
    for (enum direction direction = OUTBOUND; direction < DIRECTION_COUNT; direction++) {
        struct scene scene = one_against_eight(*state, direction);
        stage(&scene);
        stall_by_chance(scene.bench);
        measure(&scene, SECOND, 2 * SECOND);
        assert_within(scene.megabits[0], 3 * scene.megabits[1], 10);
        assert_at_least(scene.megabits[0] + scene.megabits[1], 450);
    }
}

static void weights__hold_on_spines_that_are_slower_than_the_link(void **state)
{
    struct bench *bench = *state;
    use_slow_spines(bench);
    for (enum direction direction = OUTBOUND; direction < DIRECTION_COUNT; direction++) {
        struct scene scene = one_against_eight(bench, direction);
        stage(&scene);
        measure(&scene, SECOND / 2, 2 * SECOND);
        assert_within(scene.megabits[0], 3 * scene.megabits[1], 10);
        assert_at_least(scene.megabits[0] + scene.megabits[1], 570);
    }
}

static void weights__hold_at_a_daemon_that_is_slow_to_read(void **state)
{
    struct bench *bench = *state;
    use_one_switch(bench);
    bench->host.config.jitter_ns = 100 * MICROSECOND;
    bench->host.read_delay_ns = 200 * MICROSECOND;
    bench->host.receive_room_bytes = 128 * KIBIBYTE;
    struct scene scene = one_against_eight(bench, INBOUND);
    stage(&scene);
    measure(&scene, 200 * MILLISECOND, 400 * MILLISECOND);
    assert_within(scene.megabits[0], 3 * scene.megabits[1], 10);
    assert_below(scene.megabits[0] + scene.megabits[1], 5000);
}

static void share__goes_to_the_others_while_its_tenant_is_idle(void **state)
{
    use_one_switch(*state);
    for (enum direction direction = OUTBOUND; direction < DIRECTION_COUNT; direction++) {
        struct scene scene = one_against_eight(*state, direction);
        stage(&scene);
        bench_run(scene.bench, 10 * MILLISECOND);
        scene.streams[1].stopped = true;
        measure(&scene, 10 * MILLISECOND, 10 * MILLISECOND);
        assert_at_least(scene.megabits[1], 9400);
        /* Nothing was saved up meanwhile. */
        start_stream(&scene, 1, scene.streams[1].peer);
        measure(&scene, 15 * MILLISECOND, 15 * MILLISECOND);
        assert_within(scene.megabits[0], 3 * scene.megabits[1], 10);
    }
}

static void slow_tenant__holds_nobody_back_and_leaves_the_weights_alone(void **state)
{
    use_one_switch(*state);
    for (enum direction direction = OUTBOUND; direction < DIRECTION_COUNT; direction++) {
        struct scene scene = one_against_eight(*state, direction);
        scene.parties[2] = (struct party){.connections = 1, .weight = 100};
        stage(&scene);
        sim_set_fault(scene.bench->network, sim_edge(scene.parties[2].first_host, 0, SIM_BOTH),
                      (struct sim_fault){.bits_per_second = GIGABIT});
        measure(&scene, 2 * SETTLING_NS, 2 * MEASURING_NS);
        assert_at_least(scene.megabits[2], 850);
        assert_at_least(scene.megabits[0] + scene.megabits[1], 8000);
        assert_within(scene.megabits[0], 3 * scene.megabits[1], 10);
    }
}

/* Its average is low because it pauses, and that is no reason to slow it when it does send. */
static void tenant_that_pauses__is_not_paced(void **state)
{
    struct bench *bench = *state;
    use_one_switch(bench);
    struct scene scene = one_against_eight(bench, INBOUND);
    scene.parties[1].connections = 1;
    stage(&scene);
    scene.streams[1].stopped = scene.streams[2].stopped = true;
    bench_run(bench, 10 * MILLISECOND);
    for (uint32_t round = 0; round < 40; round++) {
        uint32_t host = 1 + round % 2;
        uint64_t took_ns = bench_transfer(bench, host, scene.streams[host].peer, DAEMON, MEBIBYTE);
        assert_below(took_ns, round < 10 ? 4 * MILLISECOND : 1100 * MICROSECOND);
        bench_run(bench, 5 * MILLISECOND);
    }
}

static void limit__holds_and_leaves_the_rest_to_others(void **state)
{
    use_one_switch(*state);
    for (enum direction direction = OUTBOUND; direction < DIRECTION_COUNT; direction++) {
        struct scene scene = one_against_eight(*state, direction);
        scene.parties[1] =
            (struct party){.connections = 8, .weight = 100, .limit_bits_per_second = GIGABIT};
        stage(&scene);
        measure(&scene, SETTLING_NS, MEASURING_NS);
        assert_within(scene.megabits[1], 1000, 3);
        assert_at_least(scene.megabits[0], 8200);
    }
}

static void limit__holds_at_any_rate_and_follows_a_change(void **state)
{
    static const uint64_t MEGABITS[] = {2000, 2, 100};
    use_one_switch(*state);
    for (size_t row = 0; row < 2 * DIRECTION_COUNT; row++) {
        struct scene scene = {
            .bench = *state,
            .direction = row % DIRECTION_COUNT,
            .parties = {{.connections = row < DIRECTION_COUNT ? 1 : 16, .weight = 1}}};
        stage(&scene);
        for (size_t step = 0; step < ARRAY_LENGTH(MEGABITS); step++) {
            scene.parties[0].limit_bits_per_second = MEGABITS[step] * MEGABIT;
            share_out(&scene, &scene.parties[0]);
            /* The time for 5 MB. */
            uint64_t duration_ns = 40 * SECOND / MEGABITS[step];
            bench_run(scene.bench, duration_ns);
            uint64_t before_bytes = bytes_of(&scene, &scene.parties[0]);
            bench_run(scene.bench, duration_ns);
            assert_within(bytes_of(&scene, &scene.parties[0]) - before_bytes, 5000000, 3);
        }
        scene.parties[0].limit_bits_per_second = 0;
        share_out(&scene, &scene.parties[0]);
        measure(&scene, 10 * MILLISECOND, 5 * MILLISECOND);
        assert_at_least(scene.megabits[0], 9000);
    }
}

static void limit__delays_no_acknowledgement(void **state)
{
    struct bench *bench = *state;
    use_one_switch(bench);
    struct scene scene = {
        .bench = bench,
        .direction = OUTBOUND,
        .parties = {{.connections = 1, .weight = 1, .limit_bits_per_second = 10 * MEGABIT}}};
    stage(&scene);
    bench_run(bench, 100 * MILLISECOND);
    for (size_t round = 0; round < 20; round++) {
        struct outcome sent = {0};
        bench_send(bench, 1, bench_peer(bench, 1, DAEMON), 100, 2, &sent);
        assert_int_equal(bench_await(bench, &sent, 20 * MICROSECOND), SLEET_OK);
        bench_run(bench, 700 * MICROSECOND);
    }
    assert_int_equal(bench_counters(bench, DAEMON)->tail_probes, 0);
}

static void forget_pace(void *context)
{
    struct bench *bench = context;
    struct identity daemon = sim_name(bench->network, DAEMON);
    struct connection *connection = contact_find(transport_of(bench, 1), 0, &daemon)->connection;
    connection->member.told_pace = 0;
    connection->sender.paced_until_ns = 0;
    connection_wake(connection);
    sim_at(bench->network, sim_now_ns(bench->network) + 200 * MICROSECOND, forget_pace, bench);
}

static void limit__is_enforced_on_a_peer_that_ignores_its_pace(void **state)
{
    struct bench *bench = *state;
    use_one_switch(bench);
    struct scene scene = {
        .bench = bench,
        .direction = INBOUND,
        .parties = {{.connections = 1, .weight = 1, .limit_bits_per_second = 20 * MEGABIT}}};
    stage(&scene);
    forget_pace(bench);
    bench_run(bench, SECOND / 2);
    assert_in_range(bench_goodput(bench, DAEMON, 2 * SECOND), 5, 20);
    assert_at_least(bench_counters(bench, DAEMON)->dropped_no_room, 1);
}

static void one_tenant__is_not_metered(void **state)
{
    use_one_switch(*state);
    struct scene scene = {
        .bench = *state, .direction = INBOUND, .parties = {{.connections = 4, .weight = 5}}};
    stage(&scene);
    bench_run(scene.bench, MILLISECOND);
    assert_false(transport_of(scene.bench, DAEMON)->shares.metering);
}

static void classes__are_served_in_order_and_none_starves(void **state)
{
    static const enum traffic_class CLASSES[] = {CLASS_LATENCY, CLASS_DEFAULT, CLASS_BULK};
    static const uint64_t SIXTEENTHS[] = {12, 3, 1};
    enum { HOSTS_A_CLASS = 2 };
    struct bench *bench = *state;
    use_one_switch(bench);
    bench->setup.hosts = 1 + HOSTS_A_CLASS * CLASS_COUNT;
    bench_build(bench);
    struct scene scene = {.bench = bench, .direction = OUTBOUND};
    for (uint32_t host = 1; host < bench->setup.hosts; host++) {
        uint32_t rank = (host - 1) / HOSTS_A_CLASS;
        scene.parties[rank] =
            (struct party){.connections = HOSTS_A_CLASS, .first_host = 1 + rank * HOSTS_A_CLASS};
        bench->host.config.traffic_class = CLASSES[rank];
        bench_start_host(bench, host);
        start_stream(&scene, host, call_daemon(bench, host));
    }
    measure(&scene, 5 * MILLISECOND, 10 * MILLISECOND);
    for (size_t rank = 0; rank < CLASS_COUNT; rank++)
        assert_within(scene.megabits[rank], 9560 * SIXTEENTHS[rank] / 16, 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(weights__hold_however_many_connections_each_opens),
        BENCH_TEST(weights__hold_on_spines_that_are_slower_than_the_link),
        BENCH_TEST(weights__hold_among_hosts_that_wait_for_a_processor),
        BENCH_TEST(weights__hold_at_a_daemon_that_is_slow_to_read),
        BENCH_TEST(share__goes_to_the_others_while_its_tenant_is_idle),
        BENCH_TEST(slow_tenant__holds_nobody_back_and_leaves_the_weights_alone),
        BENCH_TEST(tenant_that_pauses__is_not_paced),
        BENCH_TEST(limit__holds_and_leaves_the_rest_to_others),
        BENCH_TEST(limit__holds_at_any_rate_and_follows_a_change),
        BENCH_TEST(limit__delays_no_acknowledgement),
        BENCH_TEST(limit__is_enforced_on_a_peer_that_ignores_its_pace),
        BENCH_TEST(one_tenant__is_not_metered),
        BENCH_TEST(classes__are_served_in_order_and_none_starves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
