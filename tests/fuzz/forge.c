/* Packets that a connection's own peer might send, if it meant harm. Numbers are given as distances
 * from the right ones, so that most forgeries are nearly right. */
#include "world.h"

#include "transport/encryption.h"

/* Mostly a small distance either way, and sometimes a power of two or just under one. */
static uint64_t near(uint64_t right, struct reader *step)
{
    uint8_t code = read_u8(step);
    if (code < 128)
        return code < 64 ? right + code : right - (code - 63U);
    return right + bit(code % 64) - (code >= 192);
}

static uint64_t amount_from(struct reader *step)
{
    uint64_t plain = read_u16(step);
    return near(plain, step);
}

struct piece_frame forge_piece(struct reader *step, uint8_t header[MAX_MESSAGE_HEADER_BYTES])
{
    static const uint8_t PAYLOAD[UINT16_MAX] = {1,    0,    0,    0,    0,    0,    0,    0,   0xff,
                                                0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x80};
    struct piece_frame piece = {.header = header, .payload = PAYLOAD};
    struct message_header message = {.kind = read_u8(step)};
    message.flags = read_u8(step);
    message.number = near(0, step);
    message.tag = read_u8(step);
    piece.length = read_u16(step);
    message.length = amount_from(step);
    piece.offset = amount_from(step) & (bit(48) - 1);
    message.offset = amount_from(step);
    message.eager_bytes = (uint32_t)message.offset;
    message.function = read_u8(step);
    message.type = read_u8(step);
    memset(header, 0, MAX_MESSAGE_HEADER_BYTES);
    piece.header_bytes =
        min_u64(near(message_header_write(header, &message), step), MAX_MESSAGE_HEADER_BYTES);
    return piece;
}

static void add_piece(struct connection *sender, struct writer *frames, struct reader *step)
{
    uint64_t sequence = near(sender->sender.next_sequence, step);
    uint8_t header[MAX_MESSAGE_HEADER_BYTES];
    struct piece_frame piece = forge_piece(step, header);
    piece.sequence = sequence;
    piece.length =
        min_u64(piece.length, excess(writer_left(frames),
                                     piece_overhead_bytes(piece.header_bytes, piece.offset)));
    if (sequence == sender->sender.next_sequence)
        sender->sender.next_sequence += max_u64(piece.length, 1);
    piece_frame_write(frames, &piece);
}

static void add_ack(const struct flight *flight, struct writer *frames, struct reader *step)
{
    struct ack_frame ack = {.range_count = read_u8(step) % 8};
    ack.sample_count = read_u8(step) % (MAX_ACK_SAMPLES + 1);
    ack.sent_ns = near(0, step);
    ack.flight_credit_bytes = (uint32_t)near(0, step);
    ack.totals.marked = (uint16_t)near(0, step);
    ack.totals.socket_drops = ack.totals.duplicates = (uint16_t)near(0, step);
    for (size_t index = 0; index < ack.sample_count; index++) {
        ack.samples[index].number = (uint32_t)near(flight->floor, step);
        ack.samples[index].held_ns = (uint32_t)near(0, step);
    }
    ack_frame_write(frames, &ack);
    uint64_t end = flight->floor;
    for (size_t index = 0; index < ack.range_count; index++) {
        uint64_t first = near(end, step);
        end = first + read_u8(step);
        ack_range_write(frames, (struct ack_range){(uint32_t)first, (uint16_t)(end - first)});
    }
}

static void add_frame(struct connection *sender, const struct connection *receiver,
                      struct writer *frames, struct reader *step)
{
    uint8_t type = read_u8(step);
    if (type == FRAME_PIECE) {
        add_piece(sender, frames, step);
    } else if (type == FRAME_ACK) {
        add_ack(&receiver->flight, frames, step);
    } else if (type == FRAME_PROBE) {
        write_u8(frames, type);
        write_u32(frames, near(sender->recovery.largest_acked, step));
    } else if (type == FRAME_CLOSE) {
        write_u8(frames, type);
        write_u48(frames, near(receiver->sender.next_sequence, step));
    } else if (type == FRAME_PACE) {
        pace_frame_write(frames, near(0, step));
    } else {
        size_t length = reader_left(step);
        write_bytes(frames, read_span(step, length), length);
    }
}

void forge_frames(struct world *world, struct reader *step)
{
    uint8_t flags = read_u8(step);
    enum side from = flags & 0x80 ? HOST : GUEST;
    struct datagram datagram = {.to = from == HOST ? GUEST : HOST, .marked = flags & 0x08};
    struct connection *sender = world_connection(world, from);
    const struct connection *receiver = world_connection(world, datagram.to);
    if (!sender || !receiver || sender->state == CONNECTION_OPENING || !flight_reserve(sender))
        return;
    uint64_t number = near(sender->flight.next_number, step);
    struct packet_header header = {.connection_id = sender->remote_id,
                                   .number = (uint32_t)number,
                                   .urgency = flags & PACKET_URGENCY_MASK,
                                   .backlog = flags & PACKET_FLAG_BACKLOG,
                                   .encrypted = sender->encrypted};
    header.floor_distance = (uint16_t)near(number - sender->flight.floor, step);
    header.path = read_u8(step);
    datagram.source = world_address(from, header.path % WORLD_SOCKETS);
    struct writer frames = writer_over(datagram.bytes + PACKET_HEADER_BYTES, BASE_PACKET_BYTES);
    while (reader_left(step) && !frames.failed)
        add_frame(sender, receiver, &frames, step);
    size_t length = (size_t)(frames.at - datagram.bytes);
    header.length = (uint16_t)(length + connection_trailer_bytes(sender));
    packet_header_write(&(struct writer){datagram.bytes, frames.at, false}, &header);
    /* Sealing walks the chain of keys up to the number, which must not take for ever. */
    uint64_t sealed_as = min_u64(number, sender->flight.next_number + 1024);
    datagram.length =
        connection_seal(sender, sealed_as, datagram.bytes, length, &(struct late_copy){0});
    flight_record(sender, NULL);
    world_inject(world, &datagram);
}

static uint64_t drops_at(const struct engine *engine)
{
    const struct counters *counters = &engine->counters;
    return counters->dropped_malformed + counters->dropped_corrupt + counters->dropped_forged +
           counters->dropped_stale + counters->dropped_duplicate;
}

void forge_alteration(struct world *world, struct reader *step)
{
    if (!world->in_transit_count)
        return;
    struct datagram altered = *world_in_transit(world, 0);
    const struct engine *receiver = &world->engines[altered.to];
    bool was_encrypted = packet_is_encrypted(altered.bytes[0]);
    altered.length -= min_u64(read_u8(step), altered.length - CHECKSUM_BYTES - 1);
    while (reader_left(step)) {
        size_t place = read_u8(step) % altered.length;
        altered.bytes[place] ^= read_u8(step);
    }
    if (!packet_is_encrypted(altered.bytes[0]))
        checksum_seal(altered.bytes, altered.length - CHECKSUM_BYTES);
    const struct datagram *original = world_in_transit(world, 0);
    bool must_be_dropped = was_encrypted && packet_has_frames(altered.bytes[0]) &&
                           (altered.length != original->length ||
                            memcmp(altered.bytes, original->bytes, altered.length) != 0);
    uint64_t drops = drops_at(receiver);
    uint64_t accesses = receiver->counters.region_accesses;
    world_inject(world, &altered);
    CHECK(!must_be_dropped ||
          (drops_at(receiver) > drops && receiver->counters.region_accesses == accesses));
}
