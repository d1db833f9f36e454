/* Greetings made from the real ones that have passed, so that they have live IDs and cookies. */
#include "world.h"

#include "transport/session.h"

enum sealing { UNSEALED, GUESTS_KEY, UNKNOWN_KEY, WRONG_PROOF, SEALING_COUNT };

/* The last that the side sent, or a bare hello of its own. */
static struct greeting last_from(struct world *world, enum side side)
{
    const struct datagram *datagram = &world->last_greetings[side];
    struct reader reader = reader_over(datagram->bytes, excess(datagram->length, CHECKSUM_BYTES));
    struct greeting greeting;
    if (greeting_read(&reader, &greeting))
        return greeting;
    return (struct greeting){.type = PACKET_HELLO,
                             .version = PROTOCOL_VERSION,
                             .sender_connection_id = UINT64_MAX,
                             .packet_limit_bytes = BASE_PACKET_BYTES,
                             .source_port = WORLD_PORT,
                             .sender = world->engines[side].transport.local.identity};
}

static void change_field(struct greeting *greeting, const struct greeting *other,
                         struct reader *step)
{
    const struct {
        void *field;
        size_t bytes;
    } fields[] = {
#define FIELD(name) {&greeting->name, sizeof greeting->name}
        FIELD(type),
        FIELD(version),
        FIELD(refusal),
        FIELD(features),
        FIELD(traffic_class),
        FIELD(receiver_connection_id),
        FIELD(sender_connection_id),
        FIELD(wanted_endpoint_id),
        FIELD(echo_ns),
        FIELD(cookie),
        FIELD(flight_credit_bytes),
        FIELD(memory_credit_bytes),
        FIELD(packet_limit_bytes),
        FIELD(source_port),
        FIELD(sender.endpoint_id),
        FIELD(sender.port),
        FIELD(sender.hosts),
        FIELD(seal.place),
#undef FIELD
    };
    uint8_t which = read_u8(step) % (ARRAY_LENGTH(fields) + 5);
    uint8_t place = read_u8(step);
    uint8_t value = read_u8(step);
    if (which < ARRAY_LENGTH(fields))
        ((uint8_t *)fields[which].field)[place % fields[which].bytes] ^= value;
    else if (which == ARRAY_LENGTH(fields))
        greeting->sender.host_count = value % (MAX_HOSTS + 1);
    else if (which == ARRAY_LENGTH(fields) + 1)
        greeting->only_admits = !greeting->only_admits;
    else if (which == ARRAY_LENGTH(fields) + 2)
        greeting->noise_message = value ? other->noise_message : NULL;
    else if (which == ARRAY_LENGTH(fields) + 3)
        greeting->sender.endpoint_id = other->sender.endpoint_id;
    else
        greeting->sender.hosts[place % MAX_HOSTS] = world_address(value % 8, 0).host;
}

static void seal(struct greeting *greeting, enum sealing sealing)
{
    static struct derived_keys keys[2];
    if (!keys[0].id) {
        key_derive(world_key(GUEST), &keys[0]);
        key_derive(&(struct key){{0xff}}, &keys[1]);
    }
    greeting->seal.present = sealing != UNSEALED;
    greeting->seal.key_id = keys[sealing == UNKNOWN_KEY].id;
    greeting->seal.key = &keys[sealing != GUESTS_KEY].seal;
}

static struct datagram make_greeting(struct world *world, enum side from, struct reader *step)
{
    struct datagram datagram = {.to = from == HOST ? GUEST : HOST};
    struct greeting greeting = last_from(world, from);
    struct greeting other = last_from(world, datagram.to);
    uint8_t type = read_u8(step) % 8;
    uint8_t choices = read_u8(step);
    greeting.type = type ? PACKET_HELLO + type - 1 : greeting.type;
    if (choices & 0x04)
        greeting.cookie = other.cookie;
    const struct connection *target = world_connection(world, datagram.to);
    if (choices & 0x08 && target) {
        greeting.receiver_connection_id = target->local_id;
        greeting.sender_connection_id =
            target->remote_id ? target->remote_id : greeting.sender_connection_id;
    }
    while (reader_left(step))
        change_field(&greeting, &other, step);
    seal(&greeting, choices % SEALING_COUNT);
    datagram.source = world_address(from, choices >> 4 & 3);
    datagram.socket = choices >> 6;
    datagram.length = greeting.type == PACKET_RESET
                          ? reset_write(datagram.bytes, greeting.sender_connection_id)
                          : greeting_write(datagram.bytes, &greeting);
    return datagram;
}

void forge_greeting(struct world *world, struct reader *step)
{
    enum side from = read_u8(step) % 2 ? HOST : GUEST;
    struct datagram datagram = make_greeting(world, from, step);
    world_inject(world, &datagram);
}

/* Other packets may name a live connection, and then their sender has seen its traffic. */
static bool proves_nothing(struct world *world, const struct datagram *datagram)
{
    return datagram->bytes[0] == PACKET_HELLO || datagram->bytes[0] == PACKET_INQUIRY ||
           !world->engines[HOST].transport.timers.count;
}

static void inject_unproven(struct world *world, struct datagram *datagram)
{
    const struct engine *host = &world->engines[HOST];
    world_work(world);
    /* Timers that fall due with the packet would be taken for its work. */
    bool is_judged = proves_nothing(world, datagram) &&
                     transport_deadline_ns(&host->transport) > world->now_ns + MICROSECOND;
    uint8_t count = ++world->strangers;
    world->watched_host = host_from_ipv4((uint8_t[]){198, 51, world->strangers >> 8, count});
    world->bytes_to_watched = 0;
    datagram->source.host = world->watched_host;
    size_t live_bytes = host->pool.live_bytes;
    world_inject(world, datagram);
    CHECK(!is_judged || host->pool.live_bytes == live_bytes);
    world_work(world);
    CHECK(!is_judged || world->bytes_to_watched <= datagram->length);
}

void forge_unproven_greeting(struct world *world, struct reader *step)
{
    struct datagram datagram = make_greeting(world, GUEST, step);
    inject_unproven(world, &datagram);
}

void forge_junk(struct world *world, struct reader *step)
{
    struct datagram datagram = {.to = HOST, .source.port = WORLD_PORT, .length = reader_left(step)};
    read_bytes(step, datagram.bytes, datagram.length);
    if (datagram.length >= CHECKSUM_BYTES)
        checksum_seal(datagram.bytes, datagram.length - CHECKSUM_BYTES);
    inject_unproven(world, &datagram);
}
