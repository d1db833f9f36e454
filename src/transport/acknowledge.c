/* Remembering which packets arrived, choosing when to say so, and saying it. */
#include "transport/connection.h"
#include "transport/routing.h"

/* An acknowledgement waits for a reply to ride on only after this many quick replies in a row. */
enum { QUICK_REPLIES_TO_HOLD = 3 };

static const double MOST_PACE = 0x1p48 - 1; /* that its frame can hold */

static uint64_t reply_wait_ns(const struct connection *connection)
{
    return connection_jitter_ns(connection) / 4;
}

bool acknowledge_expects_reply(const struct connection *connection)
{
    return connection->receiver.quick_replies >= QUICK_REPLIES_TO_HOLD;
}

/* One sample for each run of packets on one path: the newest. */
static void note_sample(struct receiver *receiver, const struct packet_header *header,
                        uint64_t arrived_ns)
{
    uint8_t count = receiver->sample_count;
    if (count == 0 ||
        (count < MAX_ACK_SAMPLES && receiver->samples[count - 1].path != header->path))
        receiver->sample_count = ++count;
    receiver->samples[count - 1] =
        (struct pending_sample){arrived_ns, header->number, header->path};
}

static void schedule(struct connection *connection, enum urgency urgency)
{
    struct receiver *receiver = &connection->receiver;
    uint64_t now_ns = connection_now_ns(connection);
    uint64_t wait_ns = 0;
    if (urgency == URGENCY_LAZY) {
        wait_ns = 4 * connection_jitter_ns(connection);
    } else if (urgency == URGENCY_SOON) {
        receiver->awaits_reply_since_ns = now_ns;
        /* If our own message crossed this one, both sides are waiting and neither will reply. */
        bool crossed = connection->sender.messages_undelivered &&
                       connection->transport->postponed.connection != connection;
        if (acknowledge_expects_reply(connection) && !crossed)
            wait_ns = reply_wait_ns(connection);
    }
    if (now_ns + wait_ns < receiver->ack_due_ns) {
        receiver->ack_due_ns = now_ns + wait_ns;
        receiver->holds_ack_for_reply = urgency == URGENCY_SOON && wait_ns;
    }
}

static void note_newest(struct connection *connection, const struct packet_header *header,
                        uint64_t number, const struct arrival *arrival)
{
    struct receiver *receiver = &connection->receiver;
    receiver->largest = number + 1;
    uint64_t floor = number - header->floor_distance;
    if (floor > receiver->floor) {
        receiver->floor = floor;
        /* The floor moves when the peer hears us. */
        if (!connection->recovery.probes_unanswered)
            connection->paths.turns = 0;
    }
    if (header->urgency == URGENCY_LAZY)
        return;
    if (!connection->paths.routing && !arrival->route)
        paths_observe(&connection->paths, arrival, header->path);
    flight_credit_set_backlog(connection, header->backlog);
}

void acknowledge_note_packet(struct connection *connection, const struct packet_header *header,
                             uint64_t number, const struct arrival *arrival)
{
    struct receiver *receiver = &connection->receiver;
    struct range_set *packets = &receiver->packets;
    range_set_add(packets, (struct range){number, number + 1});
    /* What is forgotten here is at worst resent. */
    if (packets->count > MAX_ACK_RANGES)
        range_set_trim(packets, connection->transport->pool, range_set_ranges(packets)[0].end);
    receiver->heard_ns = connection_now_ns(connection);
    if (!connection->sender.messages_undelivered)
        connection->recovery.silence_ns = 0;
    if (number >= receiver->largest)
        note_newest(connection, header, number, arrival);
    /* Routes differ in length, so a path's only packet may well not be the newest. */
    if ((connection->paths.routing || arrival->route) && header->urgency != URGENCY_LAZY)
        routing_observe(connection, arrival, header->path, header->number);
    if (header->urgency != URGENCY_NONE) {
        receiver->largest_asking = max_u64(receiver->largest_asking, number + 1);
        if (connection->transport->shares.metering) {
            pace_charge(connection, INBOUND, header->length, header->backlog);
            connection->member.tells_pace |=
                connection->member.share->meters[INBOUND].allowed_rate > 0;
        }
        receiver->totals.marked += arrival->marked;
        note_sample(receiver, header, arrival->arrived_ns);
        schedule(connection, header->urgency);
    } else if (receiver->ack_due_ns == NEVER) {
        range_set_trim(packets, connection->transport->pool, receiver->floor);
    }
}

void acknowledge_note_send(struct connection *connection)
{
    struct receiver *receiver = &connection->receiver;
    if (!receiver->awaits_reply_since_ns)
        return;
    bool quick = connection_now_ns(connection) - receiver->awaits_reply_since_ns <=
                 reply_wait_ns(connection);
    receiver->quick_replies =
        quick ? (uint8_t)min_u64(receiver->quick_replies + 1U, QUICK_REPLIES_TO_HOLD) : 0;
    receiver->awaits_reply_since_ns = 0;
}

size_t acknowledge_frame_bytes(const struct connection *connection)
{
    const struct receiver *receiver = &connection->receiver;
    return ACK_FRAME_BYTES + (size_t)receiver->sample_count * ACK_SAMPLE_BYTES +
           (size_t)receiver->packets.count * ACK_RANGE_BYTES +
           (connection->member.tells_pace ? PACE_FRAME_BYTES : 0);
}

static void tell_pace(const struct connection *connection, struct writer *writer)
{
    double bytes_per_second = pace_of(connection, INBOUND) * SECOND;
    pace_frame_write(
        writer, bytes_per_second > 0 ? (uint64_t)clamp_double(bytes_per_second, 1, MOST_PACE) : 0);
}

void acknowledge_write(struct connection *connection, struct writer *writer)
{
    struct transport *transport = connection->transport;
    struct receiver *receiver = &connection->receiver;
    struct ack_frame ack;
    ack.sent_ns = transport->now_ns + transport->clock_origin_ns;
    ack.flight_credit_bytes = flight_credit_of(connection);
    ack.totals = receiver->totals;
    ack.totals.socket_drops =
        (uint16_t)(transport->counters->socket_drops - receiver->socket_drops_at_start);
    ack.range_count = (uint8_t)receiver->packets.count;
    ack.sample_count = 0;
    for (size_t index = 0; index < receiver->sample_count; index++) {
        uint64_t held_ns = excess(transport->now_ns, receiver->samples[index].arrived_ns);
        if (held_ns <= UINT32_MAX)
            ack.samples[ack.sample_count++] =
                (struct ack_sample){receiver->samples[index].number, (uint32_t)held_ns};
    }
    ack_frame_write(writer, &ack);
    const struct range *ranges = range_set_ranges(&receiver->packets);
    for (size_t index = 0; index < ack.range_count; index++) {
        uint64_t count = min_u64(ranges[index].end - ranges[index].start, UINT16_MAX);
        ack_range_write(writer,
                        (struct ack_range){(uint32_t)(ranges[index].end - count), (uint16_t)count});
    }
    if (connection->member.tells_pace)
        tell_pace(connection, writer);
    /* A packet below the floor was given up for lost. It has now been reported once, from which the
     * sender learns that it was too hasty. */
    range_set_trim(&receiver->packets, transport->pool, receiver->floor);
    range_set_trim(&receiver->sequences, transport->pool, 0);
    receiver->largest_reported = receiver->largest_asking;
    receiver->sample_count = 0;
    receiver->ack_due_ns = NEVER;
    receiver->holds_ack_for_reply = false;
}
