#include "world.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

enum {
    GUARD_BYTES = 256,
    PLOT_BYTES = GUARD_BYTES + REGION_BYTES,
    UNTOUCHED = 0xa5,
    UNEXPECTED_LIMIT_BYTES = 1 << 20,
    /* That limit, and what the longest input can make the host's own program ask for. */
    MOST_HOST_BYTES = 16 << 20,
};

static const uint64_t TIMEOUT_NS = 20 * MILLISECOND;

/* The regions, with a guard before and after each. */
static _Alignas(64) uint8_t land[REGION_COUNT * PLOT_BYTES + GUARD_BYTES];

static uint8_t *region_bytes(size_t key)
{
    return land + key * PLOT_BYTES + GUARD_BYTES;
}

struct address world_address(enum side side, uint8_t socket)
{
    return (struct address){host_from_ipv4((uint8_t[]){192, 0, 2, 1 + side}), WORLD_PORT + socket};
}

const struct key *world_key(enum side side)
{
    static const struct key KEYS[] = {{{1}}, {{2}}};
    return &KEYS[side == BYSTANDER];
}

static struct identity identity_of(enum side side)
{
    return (struct identity){
        .hosts = {world_address(side, 0).host}, .port = WORLD_PORT, .host_count = 1};
}

static struct config config_for(uint8_t settings, enum side side)
{
    static struct config defaults;
    if (!defaults.paths)
        config_init(&defaults);
    struct config config = defaults;
    config.timeout_ns = TIMEOUT_NS;
    config.unexpected_limit_bytes = UNEXPECTED_LIMIT_BYTES;
    config.link_bits_per_second = UINT64_C(10000000000);
    config.protection = settings & SETTING_ADMIT ? PROTECTION_ADMIT : PROTECTION_ENCRYPT;
    if (settings & (SETTING_DCQCN | SETTING_TIMELY))
        config.congestion = settings & SETTING_DCQCN ? CONGESTION_DCQCN : CONGESTION_TIMELY;
    if (settings & SETTING_LATENCY_CLASS && side == GUEST)
        config.traffic_class = CLASS_LATENCY;
    if (settings & SETTING_FEW_PEERS) {
        config.max_peers = 3;
        config.handshakes_per_second = 20;
    }
    return config;
}

static void start(struct world *world, enum side side)
{
    struct engine *engine = &world->engines[side];
    struct config config = config_for(world->settings, side);
    struct local_setup local = {.identity = identity_of(side),
                                .bound = true,
                                .socket_count = WORLD_SOCKETS,
                                .mtu_bytes = WORLD_MTU_BYTES,
                                .loopback_mtu_bytes = WORLD_MTU_BYTES,
                                .receive_room_bytes = 128 * KIBIBYTE,
                                .secret = {++world->births}};
    for (size_t socket = 0; socket < WORLD_SOCKETS; socket++)
        local.socket_ports[socket] = (uint16_t)(WORLD_PORT + socket);
    CHECK(engine_init(engine, &config, &local, world->now_ns) == SLEET_OK);
    if (world->settings & SETTING_KEYED || side == BYSTANDER)
        CHECK(tenant_set_own_key(&engine->transport, world_key(side)) == SLEET_OK);
    if (side == HOST && world->settings & SETTING_BYSTANDER)
        CHECK(tenant_add(&engine->transport, world_key(BYSTANDER), &world->bystander_tenant) ==
              SLEET_OK);
    /* So that a short input sees keys change. */
    if (engine->transport.keyring)
        engine->transport.keyring->epoch_bits = 7;
    struct identity other = identity_of(side == HOST ? GUEST : HOST);
    CHECK(engine_peer_add(engine, &other, &world->peers[side]) == SLEET_OK);
}

static void stop(struct world *world, enum side side)
{
    engine_destroy(&world->engines[side]);
    CHECK(world->engines[side].pool.live_bytes == 0);
    program_forget(world, side);
}

static size_t side_count(const struct world *world)
{
    return world->settings & SETTING_BYSTANDER ? SIDE_COUNT : BYSTANDER;
}

/* What the guest may not even read is poisoned, and what it may not write is checked at the end. */
static void register_regions(struct world *world)
{
    static const uint32_t BOTH = SLEET_REGION_READ | SLEET_REGION_WRITE;
    const uint32_t flags[] = {BOTH, BOTH | SLEET_REGION_WATCHED, SLEET_REGION_READ,
                              SLEET_REGION_WRITE, BOTH};
    memset(land, UNTOUCHED, sizeof land);
    ASAN_POISON_MEMORY_REGION(land, sizeof land);
    for (uint64_t key = 0; key < REGION_FOREIGN + (world->bystander_tenant != 0); key++) {
        struct sleet_region region = {.size = sizeof region,
                                      .buffer = region_bytes(key),
                                      .length = REGION_BYTES,
                                      .key = key,
                                      .flags = flags[key] | SLEET_REGION_GIVEN_KEY,
                                      .tenant =
                                          key == REGION_FOREIGN ? world->bystander_tenant : 0};
        CHECK(engine_region_register(&world->engines[HOST], &region, &(uint64_t){0}) == SLEET_OK);
        if (key != REGION_FOREIGN)
            ASAN_UNPOISON_MEMORY_REGION(region.buffer, REGION_BYTES);
    }
}

struct world *world_open(uint8_t settings)
{
    static struct world world;
    memset(&world, 0, offsetof(struct world, in_transit));
    world.settings = settings;
    world.now_ns = 1000 * SECOND;
    for (enum side side = HOST; side < SIDE_COUNT; side++)
        world.last_greetings[side].length = 0;
    world.last_delivered.length = 0;
    for (enum side side = HOST; side < side_count(&world); side++)
        start(&world, side);
    register_regions(&world);
    return &world;
}

void world_restart_guest(struct world *world)
{
    stop(world, GUEST);
    start(world, GUEST);
}

void world_deregister(struct world *world, enum region_key key)
{
    if (key == REGION_FOREIGN || engine_region_deregister(&world->engines[HOST], key) != SLEET_OK)
        return;
    world->deregistered[key] = true;
    memset(region_bytes(key), UNTOUCHED, REGION_BYTES);
    ASAN_POISON_MEMORY_REGION(region_bytes(key), REGION_BYTES);
}

struct connection *world_connection(struct world *world, enum side side)
{
    struct identity other = identity_of(side == HOST ? GUEST : HOST);
    struct contact *contact = contact_find(&world->engines[side].transport, 0, &other);
    while (contact && contact->alias_of)
        contact = contact->alias_of;
    return contact ? contact->connection : NULL;
}

struct datagram *world_in_transit(struct world *world, size_t later)
{
    return later < world->in_transit_count
               ? &world->in_transit[(world->first_in_transit + later) % MOST_IN_TRANSIT]
               : NULL;
}

/* What is addressed to nobody, or finds the network full, is lost. */
static void carry(struct world *world, enum side from, const struct burst *burst, size_t offset)
{
    size_t length = min_u64(burst->packet_bytes, burst->length - offset);
    CHECK(length <= WORLD_MTU_BYTES && burst->socket < WORLD_SOCKETS);
    CHECK(burst->traffic_class < CLASS_COUNT);
    if (host_equals(&burst->destination.host, &world->watched_host))
        world->bytes_to_watched += length;
    enum side to = (uint8_t)(burst->destination.host.bytes[HOST_BYTES - 1] - 1);
    unsigned socket = burst->destination.port - WORLD_PORT;
    struct host host = world_address(to, 0).host;
    if (to >= side_count(world) || !host_equals(&burst->destination.host, &host) ||
        socket >= WORLD_SOCKETS || world->in_transit_count == MOST_IN_TRANSIT)
        return;
    struct datagram *datagram = world_in_transit(world, world->in_transit_count++);
    datagram->to = to;
    datagram->source = world_address(from, burst->socket);
    datagram->socket = (uint8_t)socket;
    datagram->marked = false;
    datagram->length = length;
    memcpy(datagram->bytes, burst->bytes + offset, length);
    if (!packet_has_frames(datagram->bytes[0]) && datagram->bytes[0] != PACKET_RESET)
        world->last_greetings[from] = *datagram;
}

void world_work(struct world *world)
{
    static uint8_t bytes[MAX_BURST_BYTES];
    for (enum side side = HOST; side < side_count(world); side++) {
        struct engine *engine = &world->engines[side];
        engine_set_time(engine, world->now_ns);
        transport_run_timers(&engine->transport);
        engine_settle(engine);
        program_take_completions(world, side);
        engine_settle(engine);
        for (struct burst burst = {.bytes = bytes}; transport_produce(&engine->transport, &burst);)
            for (size_t offset = 0; offset < burst.length; offset += burst.packet_bytes)
                carry(world, side, &burst, offset);
    }
    CHECK(world->engines[HOST].pool.live_bytes < MOST_HOST_BYTES);
}

void world_inject(struct world *world, const struct datagram *datagram)
{
    uint8_t *bytes = fuzz_copy(datagram->bytes, datagram->length);
    bool hurried = world->settings & SETTING_HURRIED;
    world->now_ns += MICROSECOND;
    struct engine *engine = &world->engines[datagram->to];
    engine_set_time(engine, world->now_ns);
    transport_receive(&engine->transport, &(struct arrival){
                                              .bytes = bytes,
                                              .length = datagram->length,
                                              .packet_bytes = hurried ? 0 : datagram->length,
                                              .arrived_ns = world->now_ns,
                                              .source = datagram->source,
                                              .socket = datagram->socket,
                                              .marked = datagram->marked,
                                              .hurried = hurried,
                                          });
    free(bytes);
}

void world_drop(struct world *world)
{
    if (!world->in_transit_count)
        return;
    world->first_in_transit++;
    world->in_transit_count--;
}

void world_deliver(struct world *world, size_t count)
{
    for (; count && world->in_transit_count; count--) {
        world->last_delivered = *world_in_transit(world, 0);
        world_drop(world);
        world_inject(world, &world->last_delivered);
        world_work(world);
    }
}

static bool host_has_work_left(const struct world *world)
{
    for (size_t index = 0; index < MOST_TASKS; index++) {
        const struct task *task = &world->tasks[index];
        if (task->buffer && task->side == HOST && task->must_complete)
            return true;
    }
    return false;
}

/* With the network cut, what the host has posted must fail rather than hang. A peer may have told
 * it to go very slowly, or made the round trip look long, so the patience is generous. */
static void cut_network(struct world *world)
{
    for (size_t round = 0; host_has_work_left(world); round++) {
        uint64_t due_ns = transport_deadline_ns(&world->engines[HOST].transport);
        CHECK(round < 1000 && due_ns != NEVER);
        world->now_ns = max_u64(world->now_ns + 1, due_ns);
        world_work(world);
    }
    world->in_transit_count = 0;
}

static void serve_bystander(struct world *world)
{
    static const char WORDS[] = "the bystander's own words";
    struct engine *engine = &world->engines[BYSTANDER];
    struct sleet_write_request request = {.size = sizeof request,
                                          .peer = world->peers[BYSTANDER],
                                          .key = REGION_FOREIGN,
                                          .buffer = WORDS,
                                          .length = sizeof WORDS};
    uint8_t *bytes = region_bytes(REGION_FOREIGN);
    ASAN_UNPOISON_MEMORY_REGION(bytes, REGION_BYTES);
    CHECK(engine_post_write(engine, &request, &(struct send_run){0}) == SLEET_OK);
    for (size_t round = 0; !engine->counters.remote_operations; round++) {
        CHECK(round < 100);
        world->now_ns += 100 * MICROSECOND;
        world_work(world);
        world_deliver(world, MOST_IN_TRANSIT);
    }
    CHECK(memcmp(bytes, WORDS, sizeof WORDS) == 0);
    memset(bytes, UNTOUCHED, sizeof WORDS);
}

static bool is_untouched(const uint8_t *bytes, size_t length)
{
    return bytes[0] == UNTOUCHED && memcmp(bytes, bytes + 1, length - 1) == 0;
}

void world_close(struct world *world)
{
    for (enum side side = HOST; side < side_count(world); side++)
        world->engines[side].pool.takes_until_failure = 0;
    world_work(world);
    cut_network(world);
    if (world->bystander_tenant && !world->host_is_closing &&
        !(world->settings & SETTING_FEW_PEERS))
        serve_bystander(world);
    for (enum side side = HOST; side < side_count(world); side++)
        stop(world, side);
    ASAN_UNPOISON_MEMORY_REGION(land, sizeof land);
    CHECK(is_untouched(land, GUARD_BYTES));
    for (size_t key = 0; key < REGION_COUNT; key++) {
        bool may_change =
            key != REGION_READ_ONLY && key != REGION_FOREIGN && !world->deregistered[key];
        CHECK(may_change || is_untouched(region_bytes(key), REGION_BYTES));
        CHECK(is_untouched(region_bytes(key) + REGION_BYTES, GUARD_BYTES));
    }
}
