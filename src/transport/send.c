/* Deciding what a connection sends next, and building it. */
#include "transport/encryption.h"
#include "transport/routing.h"
#include "transport/tally.h"

enum {
    /* A longer acknowledgement gets a packet of its own. */
    MOST_RIDING_ACK_BYTES = 256,
    /* With no more than this in flight, resending it costs no more than asking after it. */
    MOST_PROBE_RESEND_BYTES = 600,
    ANNOUNCEMENT_BYTES = 40,
};

/* A packet under construction, at the end of its burst. The header is written last. */
struct draft {
    struct burst *burst;
    struct writer frames;
    struct late_copy late;
    struct sent_packet record;
};

static void begin_burst(struct connection *connection, struct burst *burst, uint8_t path)
{
    paths_address(&connection->paths, path, burst);
    burst->length = 0;
}

static struct draft begin_packet(const struct connection *connection, struct burst *burst,
                                 uint8_t path)
{
    return (struct draft){
        .burst = burst,
        .frames = writer_over(burst->bytes + burst->length + PACKET_HEADER_BYTES,
                              burst->packet_bytes - PACKET_HEADER_BYTES -
                                  connection_trailer_bytes(connection)),
        .record = {.sent_ns = connection_now_ns(connection), .path = path},
    };
}

static void finish_packet(struct connection *connection, struct draft *draft, enum urgency urgency)
{
    const struct flight *flight = &connection->flight;
    uint8_t *packet = draft->burst->bytes + draft->burst->length;
    size_t length = (size_t)(draft->frames.at - packet);
    struct writer header = writer_over(packet, PACKET_HEADER_BYTES);
    packet_header_write(&header,
                        &(struct packet_header){
                            .connection_id = connection->remote_id,
                            .number = (uint32_t)flight->next_number,
                            .floor_distance = (uint16_t)(flight->next_number - flight->floor),
                            .length = (uint16_t)(length + connection_trailer_bytes(connection)),
                            .path = draft->record.path,
                            .urgency = (uint8_t)urgency,
                            .backlog = connection->sender.unsent_bytes > 0,
                            .encrypted = connection->encrypted,
                        });
    draft->record.bytes =
        (uint16_t)connection_seal(connection, flight->next_number, packet, length, &draft->late);
    draft->burst->length += draft->record.bytes;
    flight_record(connection, urgency == URGENCY_NONE ? NULL : &draft->record);
}

static bool owes_ack(const struct connection *connection)
{
    return connection->receiver.ack_due_ns != NEVER;
}

static bool ack_can_ride(const struct connection *connection)
{
    return owes_ack(connection) && acknowledge_frame_bytes(connection) <= MOST_RIDING_ACK_BYTES;
}

/* Probes and acknowledgements must go out even when the ring cannot grow. */
static bool make_room(struct connection *connection)
{
    while (!flight_reserve(connection)) {
        if (!connection->flight.busy_paths)
            return false;
        loss_abandon_oldest(connection);
    }
    return true;
}

static bool send_ack(struct connection *connection, struct burst *burst)
{
    if (connection->flight.busy_paths)
        make_room(connection);
    /* It waited for a reply that did not come, so the next one will not wait. */
    if (connection->receiver.holds_ack_for_reply)
        connection->receiver.quick_replies = 0;
    uint8_t path = connection->paths.current;
    begin_burst(connection, burst, path);
    struct draft draft = begin_packet(connection, burst, path);
    acknowledge_write(connection, &draft.frames);
    if (connection->state == CONNECTION_CLOSING) {
        write_u8(&draft.frames, FRAME_CLOSE);
        write_u48(&draft.frames, range_set_ranges(&connection->receiver.sequences)[0].end);
    }
    finish_packet(connection, &draft, URGENCY_NONE);
    return true;
}

/* Behind the oldest packet, a probe that arrives proves it lost. But that path may be dead, and a
 * resend should not take it. */
static uint8_t probe_path(const struct connection *connection)
{
    const struct flight *flight = &connection->flight;
    if (flight->bytes > MOST_PROBE_RESEND_BYTES && connection->recovery.probes_unanswered == 1)
        return flight_at(flight, flight->floor)->path;
    return connection->paths.current;
}

static void queue_small_tail(struct connection *connection)
{
    struct flight *flight = &connection->flight;
    const struct recovery *recovery = &connection->recovery;
    /* Only the newest copy counts, so copies that came quicker than answers would never end. */
    if (flight->bytes > MOST_PROBE_RESEND_BYTES || recovery->probes_unanswered > 2 ||
        recovery->probe_wait_ns < connection->round_trip.response.smoothed_ns)
        return;
    for (uint64_t number = flight->floor; number < flight->next_number; number++) {
        struct sent_packet *packet = flight_at(flight, number);
        queue_resend(connection, packet->pieces);
        packet->pieces = NULL;
    }
}

/* Asks for an acknowledgement, which will show what is missing. Nothing is declared lost by a
 * timer, so a peer that is only slow to read costs a few probes and not a window of resends. */
static bool send_tail_probe(struct connection *connection, struct burst *burst)
{
    connection->recovery.wants_probe = false;
    if (!make_room(connection))
        return false;
    uint8_t path = probe_path(connection);
    begin_burst(connection, burst, path);
    burst->packet_bytes = BASE_PACKET_BYTES;
    struct draft draft = begin_packet(connection, burst, path);
    if (owes_ack(connection))
        acknowledge_write(connection, &draft.frames);
    write_u8(&draft.frames, FRAME_PROBE);
    write_u32(&draft.frames, connection->recovery.largest_acked);
    if (!connection->sender.unsent_bytes) {
        queue_small_tail(connection);
        draft.record.pieces = queue_fill(connection, &draft.frames, false, &draft.late);
    }
    finish_packet(connection, &draft, URGENCY_NOW);
    connection->transport->counters->tail_probes++;
    timers_arm_tail_probe(connection, 0);
    return true;
}

KEPT_APART static bool send_padding(struct connection *connection, struct burst *burst,
                                    uint8_t path, uint64_t bytes)
{
    if (!flight_reserve(connection))
        return false;
    bool was_idle = !connection->flight.busy_paths;
    begin_burst(connection, burst, path);
    burst->packet_bytes = bytes;
    struct draft draft = begin_packet(connection, burst, path);
    draft.record.probes_path = true;
    write_zeros_to_end(&draft.frames);
    finish_packet(connection, &draft, URGENCY_NOW);
    if (was_idle)
        timers_arm_tail_probe(connection, 0);
    return true;
}

static bool send_path_probe(struct connection *connection, struct burst *burst)
{
    uint8_t path = 0;
    uint64_t bytes = paths_take_probe(&connection->paths, connection_now_ns(connection), &path);
    return bytes && send_padding(connection, burst, path, bytes);
}

static bool send_announcement(struct connection *connection, struct burst *burst)
{
    struct routing *routing = connection->paths.routing;
    if (!routing || !routing->unannounced)
        return false;
    uint8_t path = (uint8_t)__builtin_ctzll(routing->unannounced);
    routing->unannounced &= ~bit(path);
    return send_padding(connection, burst, path, ANNOUNCEMENT_BYTES);
}

/* Adds a packet of pieces to the burst. Returns whether another should follow it. */
static bool add_data_packet(struct connection *connection, struct burst *burst, uint8_t path,
                            bool room_for_another, bool urgent_only)
{
    if (!flight_reserve(connection))
        return false;
    struct draft draft = begin_packet(connection, burst, path);
    bool carries_ack = ack_can_ride(connection);
    if (carries_ack)
        acknowledge_write(connection, &draft.frames);
    draft.record.pieces = queue_fill(connection, &draft.frames, urgent_only, &draft.late);
    if (!draft.record.pieces) {
        if (carries_ack)
            finish_packet(connection, &draft, URGENCY_NONE);
        return false;
    }
    bool backlog = connection->sender.unsent_bytes > 0;
    if (backlog && room_for_another) {
        /* Offloads need a burst's packets to be of one size. */
        write_zeros_to_end(&draft.frames);
        finish_packet(connection, &draft, URGENCY_LAZY);
        return true;
    }
    finish_packet(connection, &draft,
                  backlog ? window_urgency(connection, burst->length + burst->packet_bytes)
                          : URGENCY_SOON);
    return false;
}

static bool send_burst(struct connection *connection, struct burst *burst, uint8_t path,
                       uint64_t allowance_bytes, bool urgent_only)
{
    begin_burst(connection, burst, path);
    if (burst->course)
        allowance_bytes = min_u64(allowance_bytes,
                                  MAX_BURST_BYTES / (burst->packet_bytes + burst->course->length) *
                                      burst->packet_bytes);
    uint64_t packets = clamp_u64(allowance_bytes / burst->packet_bytes, 1, MAX_BURST_PACKETS);
    while (add_data_packet(connection, burst, path, --packets > 0, urgent_only))
        packets -= train_add(connection, burst, path, packets - 1);
    if (!burst->length)
        return false;
    connection->sender.turn++;
    paths_note_sent(&connection->paths, path, burst->length,
                    window_duration_ns(connection, burst->length));
    window_on_sent(connection, burst->length);
    tally_burst(connection, path, burst);
    /* While probes go unanswered, more data must not put off the next one. */
    if (!connection->recovery.probes_unanswered)
        timers_arm_tail_probe(connection, 0);
    return true;
}

static bool send_data(struct connection *connection, struct burst *burst)
{
    struct sender *sender = &connection->sender;
    struct path_set *paths = &connection->paths;
    uint64_t allowance_bytes = window_allowance_bytes(connection);
    /* One packet of small messages may pass a closed window, and the queues that bulk fills. */
    bool behind_bulk = !allowance_bytes || !list_is_empty(&sender->queues[PRIORITY_BULK]);
    if (behind_bulk && !list_is_empty(&sender->queues[PRIORITY_URGENT]) &&
        !flight_holds(&connection->flight, sender->express_number) &&
        window_allows_express(connection)) {
        sender->express_number = connection->flight.next_number;
        if (send_burst(connection, burst, paths->current, 0, true))
            return true;
    }
    if (!allowance_bytes)
        return false;
    uint8_t path = paths->current;
    bool is_stuck = sender->first_resend && connection->recovery.silence_ns;
    if (sender->unsent_bytes > BASE_PACKET_BYTES || sender->first_resend)
        path = paths_choose(paths, min_u64(allowance_bytes, sender->unsent_bytes), is_stuck);
    if (send_burst(connection, burst, path, allowance_bytes, false))
        return true;
    /* Only a lack of memory leads here. Try again shortly. */
    sender->paced_until_ns = connection_now_ns(connection) + MILLISECOND;
    sender->waits_for_pacer = true;
    return false;
}

bool send_produce(struct connection *connection, struct burst *burst)
{
    if (connection->state != CONNECTION_OPEN) {
        if (!connection->repeat.wanted)
            return false;
        connection->repeat.wanted = false;
        if (connection->state == CONNECTION_CLOSING)
            return send_ack(connection, burst);
        handshake_write_hello(connection, burst);
        return true;
    }
    if (connection->recovery.wants_probe && send_tail_probe(connection, burst))
        return true;
    bool ack_is_due = connection->receiver.ack_due_ns <= connection_now_ns(connection);
    if (ack_is_due && !ack_can_ride(connection))
        return send_ack(connection, burst);
    if (connection->paths.wants_probe && !ack_is_due && send_path_probe(connection, burst))
        return true;
    if (!ack_is_due && send_announcement(connection, burst))
        return true;
    if (connection->sender.unsent_bytes && send_data(connection, burst))
        return true;
    return ack_is_due && send_ack(connection, burst);
}
