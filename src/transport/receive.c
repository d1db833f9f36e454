/* Checking each packet that arrives, and acting on its frames. Every packet is untrusted. */
#include "transport/connection_id.h"
#include "transport/encryption.h"
#include "transport/routing.h"
#include "transport/tally.h"

enum {
    /* Holes that a peer may leave in its sequence numbers. Past this, only the first is filled. */
    MAX_SEQUENCE_RANGES = 4096,
    /* How far behind the newest packet one may be, and not be stale. */
    MAX_PACKET_AGE = 1 << 20,
};

static const uint64_t MAX_SEQUENCE_LEAD = UINT64_C(1) << 46;

/* What the frames of one packet came to. */
struct findings {
    bool had_pieces;
    bool had_new_bytes;
    bool closes;
    uint64_t close_mark;
};

static enum verdict receive_piece(struct connection *connection, const struct piece_frame *piece,
                                  struct findings *findings)
{
    struct transport *transport = connection->transport;
    struct range_set *seen = &connection->receiver.sequences;
    uint64_t mark = range_set_ranges(seen)[0].end;
    uint64_t start = expand_number(piece->sequence, 48, mark);
    if (start > mark + MAX_SEQUENCE_LEAD)
        return VERDICT_MALFORMED;
    findings->had_pieces = true;
    struct range rest = {start, start + max_u64(piece->length, 1)};
    while (rest.start < rest.end) {
        struct range gap = range_set_first_gap(seen, rest);
        if (gap.start == gap.end)
            break;
        /* A close has told the peer what arrived, and that must stay true. */
        if (connection->state == CONNECTION_CLOSING ||
            (transport->shares.metering && share_refuses(connection)) ||
            (seen->count >= MAX_SEQUENCE_RANGES && gap.start > mark) ||
            !range_set_reserve(seen, transport->pool))
            return VERDICT_NO_ROOM;
        struct piece_frame part = *piece;
        part.offset += gap.start - start;
        part.payload += gap.start - start;
        part.length = min_u64(piece->length, gap.end - gap.start);
        enum verdict verdict = transport->events->piece(connection->contact, &part);
        if (verdict != VERDICT_TAKEN)
            return verdict;
        range_set_add(seen, gap);
        findings->had_new_bytes = true;
        rest.start = gap.end;
    }
    return VERDICT_TAKEN;
}

/* A probe says what its sender has seen acknowledged. If we acknowledged more, the way back is what
 * failed. */
static void receive_probe(struct connection *connection, uint32_t largest_acked)
{
    struct receiver *receiver = &connection->receiver;
    if (receiver->largest_reported &&
        (int32_t)((uint32_t)receiver->largest_reported - largest_acked) > 0) {
        /* Our own probes are searching already, and another turn would make them skip a path. */
        if (connection->recovery.probes_unanswered)
            connection->paths.current = connection->paths.return_path;
        else
            paths_turn(&connection->paths);
        /* Probes that queued up together are one piece of evidence. */
        receiver->largest_reported = 0;
    }
}

static enum verdict receive_frame(struct connection *connection, struct reader *frames,
                                  const struct arrival *arrival, struct findings *findings)
{
    uint8_t type = read_u8(frames);
    if (type == FRAME_PIECE || type == FRAME_PIECE_AT_OFFSET) {
        struct piece_frame piece = piece_frame_read(frames, type);
        return frames->failed ? VERDICT_MALFORMED : receive_piece(connection, &piece, findings);
    }
    if (type == FRAME_ACK) {
        struct ack_frame ack;
        if (!ack_frame_read(frames, &ack))
            return VERDICT_MALFORMED;
        bool postponed = arrival->hurried && reader_left(frames) &&
                         postpone_ack(connection, &ack, arrival->arrived_ns);
        if (!postponed && !loss_receive_ack(connection, &ack, arrival->arrived_ns))
            return VERDICT_MALFORMED;
    } else if (type == FRAME_PADDING) {
        read_span(frames, reader_left(frames));
    } else if (type == FRAME_PROBE) {
        connection->transport->was_probed = true;
        receive_probe(connection, read_u32(frames));
    } else if (type == FRAME_CLOSE) {
        findings->closes = true;
        findings->close_mark =
            expand_number(read_u48(frames), 48, connection->sender.next_sequence);
    } else if (type == FRAME_PACE) {
        connection->member.told_pace = (float)pace_frame_read(frames) / SECOND;
    } else if (type >= FRAME_FIRST_SKIPPABLE) {
        read_span(frames, read_u16(frames));
    } else {
        return VERDICT_MALFORMED;
    }
    return frames->failed ? VERDICT_MALFORMED : VERDICT_TAKEN;
}

/* Whether the packet's number lets it be taken. If not, it is counted. */
static bool admit(struct connection *connection, uint64_t number, uint64_t floor_distance)
{
    struct counters *counters = connection->transport->counters;
    struct receiver *receiver = &connection->receiver;
    if (number > receiver->largest + UINT32_MAX || number + MAX_PACKET_AGE < receiver->largest)
        counters->dropped_stale++;
    else if (floor_distance > number || floor_distance > MAX_PACKETS_OUTSTANDING)
        counters->dropped_malformed++;
    else if (number < receiver->largest &&
             range_set_first_gap(&receiver->packets, (struct range){number, number + 1}).start !=
                 number)
        counters->dropped_duplicate++;
    else if (!range_set_reserve(&receiver->packets, connection->transport->pool))
        counters->dropped_no_room++;
    else
        return true;
    return false;
}

static void receive_on_connection(struct connection *connection, const struct packet_header *header,
                                  struct reader *frames, const struct arrival *arrival)
{
    struct transport *transport = connection->transport;
    struct counters *counters = transport->counters;
    uint64_t number = expand_number(header->number, 32, connection->receiver.largest);
    if (!admit(connection, number, header->floor_distance))
        return;
    struct findings findings = {0};
    enum verdict verdict = VERDICT_TAKEN;
    while (verdict == VERDICT_TAKEN && reader_left(frames))
        verdict = receive_frame(connection, frames, arrival, &findings);
    connection_wake(connection);
    if (verdict != VERDICT_TAKEN) {
        counters->dropped_no_room += verdict == VERDICT_NO_ROOM;
        counters->dropped_malformed += verdict == VERDICT_MALFORMED;
        return;
    }
    if (findings.closes) {
        reset_confirm_close(connection, arrival);
        queue_clear(connection, findings.close_mark);
        connection_end(connection, SLEET_ERROR_PEER_CLOSED);
        return;
    }
    if (findings.had_pieces && !findings.had_new_bytes) {
        counters->dropped_duplicate++;
        connection->receiver.totals.duplicates++;
    }
    tally_received(connection, findings.had_pieces ? header->length : 0);
    acknowledge_note_packet(connection, header, number, arrival);
}

/* `length` includes the trailer. A checksum has been checked by now, and a tag has not. */
static void receive_frames(struct transport *transport, const uint8_t *bytes, size_t length,
                           const struct arrival *arrival)
{
    size_t trailer_bytes = packet_is_encrypted(bytes[0]) ? TAG_BYTES : CHECKSUM_BYTES;
    struct reader packet = reader_over(bytes, excess(length, trailer_bytes));
    struct packet_header header = packet_header_read(&packet);
    if (packet.failed || header.length != length) {
        transport->counters->dropped_malformed++;
        return;
    }
    struct connection *connection =
        map_get(&transport->connections_by_local_id, connection_id_key(header.connection_id));
    bool opening = connection && connection->state == CONNECTION_OPENING;
    if (!connection || opening || connection->local_id != header.connection_id) {
        transport->counters->dropped_stale++;
        /* While we are opening, this has only overtaken the welcome. In a burst, one reset does. */
        if (!opening && header.urgency != URGENCY_LAZY)
            reset_answer(transport, header.connection_id, arrival);
    } else if (header.encrypted != connection->encrypted) {
        transport->counters->dropped_forged++;
    } else if (!header.encrypted || encryption_open(connection, &header, bytes, &packet)) {
        receive_on_connection(connection, &header, &packet, arrival);
    }
}

KEPT_APART static void receive_unconnected(struct transport *transport, const uint8_t *bytes,
                                           size_t length, const struct arrival *arrival)
{
    struct reader packet = reader_over(bytes, length - CHECKSUM_BYTES);
    uint8_t type = bytes[0];
    bool greets = (type >= PACKET_HELLO && type <= PACKET_REFUSAL) || type == PACKET_INQUIRY;
    struct greeting greeting;
    uint64_t connection_id;
    if (greets && greeting_read(&packet, &greeting))
        handshake_receive(transport, &greeting, arrival);
    else if (type == PACKET_RESET && reset_read(&packet, &connection_id))
        reset_receive(transport, connection_id);
    else
        transport->counters->dropped_malformed++;
}

void transport_receive_packet(struct transport *transport, const uint8_t *bytes, size_t length,
                              const struct arrival *arrival)
{
    struct counters *counters = transport->counters;
    counters->packets_received++;
    if (length <= CHECKSUM_BYTES || length > MAX_PACKET_BYTES)
        counters->dropped_malformed++;
    else if (!packet_is_encrypted(bytes[0]) && !checksum_is_right(bytes, length))
        counters->dropped_corrupt++;
    else if (packet_has_frames(bytes[0]))
        receive_frames(transport, bytes, length, arrival);
    else
        receive_unconnected(transport, bytes, length, arrival);
}

/* The claim is only a guess until each packet's trailer has agreed. */
size_t packet_claimed_bytes(const uint8_t *bytes, size_t length)
{
    struct reader reader = reader_over(bytes, length);
    struct packet_header header = packet_header_read(&reader);
    bool plausible =
        !reader.failed && packet_has_frames(bytes[0]) && header.length >= PACKET_OVERHEAD_BYTES;
    return plausible ? header.length : length;
}

KEPT_APART void transport_receive(struct transport *transport, const struct arrival *arrival)
{
    transport_catch_up(transport);
    transport->counters->wire_bytes_received += arrival->length;
    if (arrival->length && arrival->bytes[0] == SROU_MAGIC) {
        router_receive(transport, arrival);
        return;
    }
    size_t packet_bytes = arrival->packet_bytes
                              ? arrival->packet_bytes
                              : packet_claimed_bytes(arrival->bytes, arrival->length);
    size_t offset = 0;
    do {
        size_t length = min_u64(packet_bytes, arrival->length - offset);
        transport_receive_packet(transport, arrival->bytes + offset, length, arrival);
        offset += length;
    } while (offset < arrival->length);
}
