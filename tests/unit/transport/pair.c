#include "transport/pair.h"

#include "ops/state.h"
#include "testing.h"
#include "transport/connection.h"

enum { FIRST_PORT = 7000 };

static struct host host_of(enum side side)
{
    return host_from_ipv4((uint8_t[]){192, 0, 2, 1 + side});
}

struct identity pair_address(enum side side)
{
    return (struct identity){.hosts = {host_of(side)}, .port = FIRST_PORT, .host_count = 1};
}

static void start(struct pair *pair, enum side side, struct side_setup setup)
{
    struct config config;
    config_init(&config);
    config.link_bits_per_second = UINT64_C(10000000000);
    config.protection = setup.only_admits ? PROTECTION_ADMIT : PROTECTION_ENCRYPT;
    struct local_setup local = {
        .identity = pair_address(side),
        .bound = true,
        .socket_count = (uint8_t)config.paths,
        .mtu_bytes = PAIR_MTU_BYTES,
        .loopback_mtu_bytes = PAIR_MTU_BYTES,
        .receive_room_bytes = MEBIBYTE,
        .secret = {1 + side, setup.life},
    };
    local.identity.hosts[0].bytes[HOST_BYTES - 1] += setup.elsewhere ? 100 : 0;
    for (uint8_t socket = 0; socket < local.socket_count; socket++)
        local.socket_ports[socket] = FIRST_PORT + socket;
    struct engine *engine = &pair->engines[side];
    assert_int_equal(engine_init(engine, &config, &local, pair->now_ns), SLEET_OK);
    struct key key = pair_key(setup.key);
    if (setup.key)
        assert_int_equal(tenant_set_own_key(&engine->transport, &key), SLEET_OK);
    if (setup.epoch_bits)
        engine->transport.keyring->epoch_bits = setup.epoch_bits;
    struct identity server = pair_address(SERVER);
    if (side == CLIENT)
        assert_int_equal(engine_peer_add(engine, &server, &pair->server), SLEET_OK);
}

static void stop(struct pair *pair, enum side side)
{
    engine_destroy(&pair->engines[side]);
    assert_int_equal(pair->engines[side].pool.live_bytes, 0);
}

struct pair *pair_open_with(struct side_setup client, struct side_setup server)
{
    static struct pair pair;
    pair.now_ns = SECOND;
    pair.sent = 0;
    pair.delivered = 0;
    start(&pair, CLIENT, client);
    start(&pair, SERVER, server);
    return &pair;
}

void pair_restart(struct pair *pair, enum side side, struct side_setup setup)
{
    stop(pair, side);
    start(pair, side, setup);
}

void pair_close(struct pair *pair)
{
    stop(pair, CLIENT);
    stop(pair, SERVER);
}

/* What is addressed to nobody, or does not fit the log, is lost. */
static void log_burst(struct pair *pair, enum side to, const struct burst *burst)
{
    struct host host = host_of(to);
    unsigned socket = burst->destination.port - FIRST_PORT;
    if (!host_equals(&burst->destination.host, &host) || socket >= pair->engines[to].config.paths)
        return;
    for (size_t offset = 0; offset < burst->length && pair->sent < MOST_PACKETS;
         offset += burst->packet_bytes) {
        struct packet *packet = &pair->log[pair->sent++];
        packet->to = to;
        packet->size_unknown = false;
        packet->from_socket = burst->socket;
        packet->to_socket = (uint8_t)socket;
        packet->length = min_u64(burst->packet_bytes, burst->length - offset);
        REQUIRE(packet->length <= PAIR_MTU_BYTES);
        memcpy(packet->bytes, burst->bytes + offset, packet->length);
    }
}

void pair_collect(struct pair *pair)
{
    static uint8_t bytes[MAX_BURST_BYTES];
    for (enum side side = CLIENT; side <= SERVER; side++) {
        struct engine *engine = &pair->engines[side];
        engine_set_time(engine, pair->now_ns);
        transport_run_timers(&engine->transport);
        engine_settle(engine);
        for (struct burst burst = {.bytes = bytes}; transport_produce(&engine->transport, &burst);)
            log_burst(pair, side == CLIENT ? SERVER : CLIENT, &burst);
    }
}

void pair_inject(struct pair *pair, const struct packet *packet)
{
    uint8_t *bytes = malloc(max_u64(packet->length, 1));
    REQUIRE(bytes);
    pair->now_ns += MICROSECOND;
    struct arrival arrival = {
        .bytes = memcpy(bytes, packet->bytes, packet->length),
        .length = packet->length,
        .packet_bytes = packet->size_unknown ? 0 : packet->length,
        .arrived_ns = pair->now_ns,
        .source = {host_of(packet->to == CLIENT ? SERVER : CLIENT),
                   FIRST_PORT + packet->from_socket},
        .socket = packet->to_socket,
    };
    engine_set_time(&pair->engines[packet->to], pair->now_ns);
    transport_receive(&pair->engines[packet->to].transport, &arrival);
    free(bytes);
    pair_collect(pair);
}

bool pair_step(struct pair *pair, uint64_t patience_ns)
{
    pair_collect(pair);
    if (pair->delivered < pair->sent) {
        pair_inject(pair, &pair->log[pair->delivered++]);
        return true;
    }
    uint64_t due_ns = min_u64(transport_deadline_ns(&pair->engines[CLIENT].transport),
                              transport_deadline_ns(&pair->engines[SERVER].transport));
    if (excess(due_ns, pair->now_ns) > patience_ns)
        return false;
    pair->now_ns = max_u64(pair->now_ns + 1, due_ns);
    pair_collect(pair);
    return true;
}

void pair_run(struct pair *pair)
{
    for (int step = 0; step < 2 * MOST_PACKETS && pair_step(pair, 20 * MILLISECOND); step++)
        continue;
}

int pair_await(struct pair *pair, bool (*meddle)(struct pair *pair, struct packet *packet))
{
    struct sleet_completion done;
    for (pair_collect(pair); !engine_read_completions(&pair->engines[CLIENT], &done, 1);) {
        if (pair->delivered == pair->sent) {
            pair->delivered = pair->sent = 0;
            REQUIRE(pair_step(pair, 10 * SECOND));
            continue;
        }
        struct packet packet = pair->log[pair->delivered++];
        if (!meddle || meddle(pair, &packet))
            pair_inject(pair, &packet);
    }
    return done.status;
}

struct connection *pair_connection(struct pair *pair, enum side side)
{
    struct connection *connection =
        peer_resolve(&pair->engines[CLIENT], pair->server)->contact.connection;
    REQUIRE(connection);
    if (side == SERVER)
        connection = map_get(&pair->engines[SERVER].transport.connections_by_remote_id,
                             connection->local_id);
    REQUIRE(connection);
    return connection;
}

void pair_send(struct pair *pair, const void *bytes, size_t length, uint64_t tag, uint32_t flags)
{
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = pair->server,
                                         .buffer = bytes,
                                         .length = length,
                                         .tag = tag,
                                         .flags = flags};
    assert_int_equal(engine_post_send(&pair->engines[CLIENT], &request, &(struct send_run){0}),
                     SLEET_OK);
}

void pair_receive(struct pair *pair, void *buffer, size_t length, uint64_t tag)
{
    struct sleet_receive_request request = {
        .size = sizeof request, .buffer = buffer, .length = length, .tag = tag};
    assert_int_equal(engine_post_receive(&pair->engines[SERVER], &request), SLEET_OK);
}

size_t pair_take_completions(struct pair *pair, enum side side, size_t *failures)
{
    size_t count = 0;
    *failures = 0;
    for (struct sleet_completion done; engine_read_completions(&pair->engines[side], &done, 1);
         count++)
        *failures += done.status != SLEET_OK;
    return count;
}

struct greeting packet_greeting(const struct packet *packet)
{
    struct reader reader = reader_over(packet->bytes, packet->length - CHECKSUM_BYTES);
    struct greeting greeting;
    REQUIRE(greeting_read(&reader, &greeting));
    return greeting;
}

void packet_reseal(struct packet *packet)
{
    if (packet->bytes[0] & PACKET_FRAMES) {
        struct reader reader = reader_over(packet->bytes, PACKET_HEADER_BYTES);
        struct writer writer = writer_over(packet->bytes, PACKET_HEADER_BYTES);
        struct packet_header header = packet_header_read(&reader);
        uint8_t type = packet->bytes[0];
        header.length = (uint16_t)packet->length;
        packet_header_write(&writer, &header);
        packet->bytes[0] = type;
    }
    if (packet->length >= CHECKSUM_BYTES)
        checksum_seal(packet->bytes, packet->length - CHECKSUM_BYTES);
}
