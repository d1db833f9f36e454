#include "transport/relayed.h"

#include "io/route_text.h"
#include "transport/tenant.h"

enum { FIRST_PORT = 7000, NAT_SHIFT = 20000, MOST_MESSAGE_BYTES = 4 << 20 };

static const uint64_t LINK_DELAY_NS = 50 * MICROSECOND;
static const struct key KEY = {{7}};

static uint8_t sent[MOST_MESSAGE_BYTES];
static uint8_t received[MOST_MESSAGE_BYTES];

static struct address address_in(uint8_t subnet, unsigned number, unsigned port)
{
    return (struct address){host_from_ipv4((uint8_t[]){10, 0, subnet, (uint8_t)number}),
                            (uint16_t)port};
}

static struct address outer_address(const struct relayed *world, int side, unsigned socket)
{
    return world->behind_nat[side] ? address_in(2, side + 1U, FIRST_PORT + NAT_SHIFT + socket)
                                   : address_in(0, side + 1U, FIRST_PORT + socket);
}

static struct identity identity_of(int side)
{
    return (struct identity){
        .hosts = {address_in(0, side + 1U, 0).host}, .port = FIRST_PORT, .host_count = 1};
}

static struct route_list parse(const char *text)
{
    struct route_list list;
    assert_int_equal(route_list_parse(text, &list, NULL), SLEET_OK);
    return list;
}

static void start_engine(struct relayed *world, int side, const char *via)
{
    struct config config;
    config_init(&config);
    config.link_bits_per_second = UINT64_C(10000000000);
    config.timeout_ns = 5 * SECOND;
    struct local_setup local = {.identity = identity_of(side),
                                .bound = true,
                                .socket_count = (uint8_t)config.paths,
                                .mtu_bytes = RELAYED_MTU_BYTES,
                                .loopback_mtu_bytes = RELAYED_MTU_BYTES,
                                .receive_room_bytes = 128 * KIBIBYTE,
                                .secret = {(uint8_t)(1 + side)}};
    for (uint8_t socket = 0; socket < local.socket_count; socket++)
        local.socket_ports[socket] = FIRST_PORT + socket;
    struct engine *engine = &world->engines[side];
    assert_int_equal(engine_init(engine, &config, &local, world->now_ns), SLEET_OK);
    assert_int_equal(tenant_set_own_key(&engine->transport, &KEY), SLEET_OK);
    struct route_list list = parse(via);
    assert_int_equal(router_set_routes(&engine->transport, &list), SLEET_OK);
}

struct relayed *relayed_open(const char *caller_via, const char *listener_via)
{
    static struct relayed world;
    memset(&world, 0, offsetof(struct relayed, datagrams));
    world.now_ns = SECOND;
    key_derive(&KEY, &world.keys);
    start_engine(&world, CALLER, caller_via);
    start_engine(&world, LISTENER, listener_via);
    struct identity listener = identity_of(LISTENER);
    assert_int_equal(engine_peer_add(&world.engines[CALLER], &listener, world.peers), SLEET_OK);
    return &world;
}

void relayed_close(struct relayed *world)
{
    for (int side = CALLER; side <= LISTENER; side++) {
        assert_int_equal(world->engines[side].counters.dropped_malformed, 0);
        assert_int_equal(world->engines[side].counters.dropped_bad_token, 0);
        engine_destroy(&world->engines[side]);
        assert_int_equal(world->engines[side].pool.live_bytes, 0);
    }
}

void relayed_set_routes(struct relayed *world, int side, const char *text)
{
    struct route_list list = parse(text);
    struct engine *engine = &world->engines[side];
    assert_int_equal(
        contact_set_routes(&engine->transport, engine_contact(engine, world->peers[side]), &list),
        SLEET_OK);
}

/* NULL if it is lost. */
static struct datagram *launch(struct relayed *world, struct address source,
                               struct address destination, uint64_t delay_ns)
{
    REQUIRE(world->count < MOST_DATAGRAMS);
    if (draw_below(&world->seed, 100) < world->loss_percent)
        return NULL;
    struct datagram *datagram = &world->datagrams[world->count++];
    datagram->due_ns = world->now_ns + LINK_DELAY_NS + delay_ns;
    datagram->source = source;
    datagram->destination = destination;
    return datagram;
}

static void relay_send(struct relayed *world, unsigned number, struct srou *header,
                       const uint8_t *payload, size_t length)
{
    struct model_relay *relay = &world->relays[number];
    struct address destination = header->segments[header->next];
    for (int side = CALLER; side <= LISTENER; side++)
        if (address_equals(&relay->registered[side].advertised, &destination))
            destination = relay->registered[side].observed;
    struct datagram *datagram =
        launch(world, address_in(1, number, DEFAULT_NODE_PORT), destination, relay->delay_ns);
    if (!datagram)
        return;
    srou_mint(header, &world->keys.seal);
    datagram->length = srou_write(header, datagram->bytes) + length;
    REQUIRE(datagram->length + 28 <= RELAYED_MTU_BYTES);
    memcpy(datagram->bytes + datagram->length - length, payload, length);
    if (header->next + 1 == header->count)
        relay->bytes_to[destination.host.bytes[HOST_BYTES - 1] - 1] += length;
}

static void relay_report(struct relayed *world, unsigned number, const struct srou *header,
                         const uint8_t *payload)
{
    uint8_t reason = world->relays[number].refusal;
    struct report report = {.reason = reason,
                            .hop = srou_relays_passed(header) + 1,
                            .reporter = header->segments[header->next],
                            .subject =
                                reason ? header->segments[header->count - 1] : header->source};
    memcpy(report.quote, payload, QUOTE_BYTES);
    uint8_t bytes[REPORT_BYTES];
    report_write(&report, bytes);
    struct srou back;
    srou_reverse(header, &back);
    relay_send(world, number, &back, bytes, sizeof bytes);
}

static void relay_receive(struct relayed *world, unsigned number, const struct datagram *datagram)
{
    struct model_relay *relay = &world->relays[number];
    struct reader packet = reader_over(datagram->bytes, datagram->length);
    struct srou header;
    REQUIRE(srou_read(&packet, &header) == SROU_SOUND && srou_verify(&header, &world->keys.seal));
    if (relay->dead)
        return;
    if (!header.next)
        header.source = datagram->source;
    bool asked = header.report_after && --header.report_after == 0;
    if ((asked || relay->refusal) && reader_left(&packet) >= REPORT_BYTES &&
        *packet.at != PACKET_REPORT)
        relay_report(world, number, &header, packet.at);
    struct registration registration;
    if (++header.next < header.count && !relay->refusal)
        relay_send(world, number, &header, packet.at, reader_left(&packet));
    else if (registration_read(&packet, &world->keys.seal, &registration) &&
             address_equals(&registration.observed, &datagram->source))
        relay->registered[registration.advertised.host.bytes[HOST_BYTES - 1] - 1] = registration;
}

static void deliver(struct relayed *world, const struct datagram *datagram)
{
    const uint8_t *host = datagram->destination.host.bytes + HOST_BYTES - 2;
    if (host[0] == 1) {
        relay_receive(world, host[1], datagram);
        return;
    }
    int side = host[1] - 1;
    struct address first = outer_address(world, side, 0);
    bool from_relay = datagram->source.host.bytes[HOST_BYTES - 2] == 1;
    if (!host_equals(&first.host, &datagram->destination.host) ||
        (world->behind_nat[side] && !from_relay))
        return;
    world->direct_bytes_to[side] += from_relay ? 0 : datagram->length;
    transport_receive(
        &world->engines[side].transport,
        &(struct arrival){.bytes = datagram->bytes,
                          .length = datagram->length,
                          .arrived_ns = world->now_ns,
                          .source = datagram->source,
                          .socket = (uint8_t)(datagram->destination.port - first.port)});
}

static void run_engine(struct relayed *world, int side)
{
    static uint8_t bytes[MAX_BURST_BYTES];
    struct engine *engine = &world->engines[side];
    transport_run_timers(&engine->transport);
    engine_settle(engine);
    for (struct burst burst = {.bytes = bytes}; transport_produce(&engine->transport, &burst);) {
        REQUIRE(burst.length <= MAX_BURST_BYTES);
        for (size_t offset = 0; offset < burst.length; offset += burst.packet_bytes) {
            struct datagram *datagram =
                launch(world, outer_address(world, side, burst.socket), burst.destination, 0);
            if (!datagram)
                continue;
            datagram->length = min_u64(burst.packet_bytes, burst.length - offset);
            REQUIRE(datagram->length + 28 <= RELAYED_MTU_BYTES);
            memcpy(datagram->bytes, bytes + offset, datagram->length);
        }
    }
}

/* Moves on to the next moment at which something happens. Datagrams keep their order. */
static void step(struct relayed *world, uint64_t until_ns)
{
    for (int side = CALLER; side <= LISTENER; side++) {
        run_engine(world, side);
        until_ns = min_u64(until_ns, transport_deadline_ns(&world->engines[side].transport));
    }
    for (size_t index = 0; index < world->count; index++)
        until_ns = min_u64(until_ns, world->datagrams[index].due_ns);
    world->now_ns = max_u64(world->now_ns + 1, until_ns);
    engine_set_time(&world->engines[CALLER], world->now_ns);
    engine_set_time(&world->engines[LISTENER], world->now_ns);
    size_t kept = 0;
    for (size_t index = 0; index < world->count; index++) {
        if (world->datagrams[index].due_ns <= world->now_ns)
            deliver(world, &world->datagrams[index]);
        else if (kept++ != index)
            world->datagrams[kept - 1] = world->datagrams[index];
    }
    world->count = kept;
}

void relayed_run(struct relayed *world, uint64_t duration_ns)
{
    for (uint64_t until_ns = world->now_ns + duration_ns; world->now_ns < until_ns;)
        step(world, until_ns);
}

void relayed_start(struct relayed *world, int from, size_t length)
{
    REQUIRE(length <= MOST_MESSAGE_BYTES);
    for (size_t offset = 0; offset < length; offset += 64)
        sent[offset] = (uint8_t)draw(&world->seed);
    struct sleet_receive_request receive = {.buffer = received, .length = length};
    struct sleet_send_request send = {.peer = world->peers[from], .buffer = sent, .length = length};
    assert_int_equal(engine_post_receive(&world->engines[!from], &receive), SLEET_OK);
    assert_int_equal(engine_post_send(&world->engines[from], &send, &(struct send_run){0}),
                     SLEET_OK);
}

int relayed_finish(struct relayed *world, int from)
{
    struct sleet_completion done;
    for (uint64_t until_ns = world->now_ns + 10 * SECOND;
         !engine_read_completions(&world->engines[from], &done, 1); step(world, until_ns))
        REQUIRE(world->now_ns < until_ns);
    if (done.status != SLEET_OK)
        return done.status;
    REQUIRE(engine_read_completions(&world->engines[!from], &done, 1) == 1);
    assert_int_equal(done.status, SLEET_OK);
    REQUIRE(memcmp(sent, received, done.length) == 0);
    world->peers[!from] = done.peer;
    return SLEET_OK;
}
