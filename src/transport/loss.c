/* Reading acknowledgements: what arrived, how long it took, and what is lost.
 *
 * Loss is declared only on an acknowledgement's evidence, in one of two ways. A packet is overtaken
 * if a later one on its own path has arrived; packets on other paths say nothing about it. It is
 * overdue if the peer has reported all that could be back by twice its path's round trip. */
#include "transport/connection.h"

#include "transport/tally.h"

/* A timer this late means that we were not running. */
static const uint64_t STALL_NS = 10 * MILLISECOND;

/* How long a lost packet may turn up and still teach us to wait longer. */
static const uint64_t LATE_ARRIVAL_NS = SECOND;

enum { MOST_MARGIN_ROUND_TRIPS = 16, MARGIN_HALF_LIFE_ROUND_TRIPS = 256 };

struct reading {
    struct range ranges[MAX_ACK_RANGES];
    size_t range_count;
    uint64_t end;            /* one past the largest number acknowledged */
    uint64_t newest_sent_ns; /* of the packets that it acknowledges for the first time */
    uint64_t horizon_ns;     /* it reports all that would usually be back by then */
    uint64_t next_overdue_ns;
    bool blame_socket; /* the peer's own socket dropped something, so spare the paths */
    struct congestion_feedback feedback;
};

static uint64_t full_number(const struct connection *connection, uint32_t low_bits)
{
    return expand_number(low_bits, 32, connection->flight.next_number);
}

_Static_assert(MAX_PACKETS_OUTSTANDING <= UINT16_MAX, "16 bits must tell packets in flight apart");

static uint64_t number_in_flight(const struct flight *flight, uint16_t low_bits)
{
    return flight->floor + (uint16_t)(low_bits - flight->floor);
}

static bool read_ranges(const struct connection *connection, struct ack_frame *ack,
                        struct reading *reading)
{
    reading->range_count = ack->range_count;
    reading->end = 0;
    for (size_t index = 0; index < reading->range_count; index++) {
        struct ack_range range = ack_range_read(&ack->ranges);
        uint64_t start = full_number(connection, range.first);
        if (start < reading->end || start >= connection->flight.next_number ||
            start + range.count > connection->flight.next_number)
            return false;
        reading->end = start + range.count;
        reading->ranges[index] = (struct range){start, reading->end};
    }
    return true;
}

static bool is_acked(const struct reading *reading, uint64_t number)
{
    size_t low = 0;
    size_t high = reading->range_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reading->ranges[middle].end <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low < reading->range_count && reading->ranges[low].start <= number;
}

/* Returns how far a wrapping total has moved. An old acknowledgement moves it nowhere. */
static uint64_t advance_total(uint16_t *known, uint16_t reported)
{
    int16_t step = (int16_t)(reported - *known);
    if (step <= 0)
        return 0;
    *known = reported;
    return (uint64_t)step;
}

static void read_totals(struct connection *connection, const struct ack_frame *ack,
                        struct reading *reading)
{
    struct counters *counters = connection->transport->counters;
    struct ack_totals *known = &connection->recovery.peer_totals;
    uint64_t socket_drops = advance_total(&known->socket_drops, ack->totals.socket_drops);
    reading->blame_socket = socket_drops > 0;
    reading->feedback.marked_packets = advance_total(&known->marked, ack->totals.marked);
    counters->peer_socket_drops += socket_drops;
    counters->packets_marked += reading->feedback.marked_packets;
    counters->packets_resent_needlessly +=
        advance_total(&known->duplicates, ack->totals.duplicates);
}

void loss_notice_stall(struct connection *connection)
{
    struct recovery *recovery = &connection->recovery;
    if (connection->flight.busy_paths &&
        excess(connection_now_ns(connection), recovery->probe_due_ns) > STALL_NS) {
        recovery->stalled_before = connection->flight.next_number;
        connection->transport->counters->stalls++;
    }
}

static void read_sample(struct connection *connection, const struct ack_frame *ack,
                        struct ack_sample sample, uint64_t arrived_ns, struct reading *reading)
{
    struct recovery *recovery = &connection->recovery;
    uint64_t number = full_number(connection, sample.number);
    if (!flight_holds(&connection->flight, number) || number < recovery->stalled_before)
        return;
    const struct sent_packet *packet = flight_at(&connection->flight, number);
    struct timing_sample timing = {
        .network_ns = excess(arrived_ns, packet->sent_ns + sample.held_ns),
        .held_ns = sample.held_ns,
        .outbound = ack->sent_ns - sample.held_ns - packet->sent_ns,
        .packet_bytes = packet->bytes,
    };
    /* Only a step of either clock makes it zero. */
    if (!timing.network_ns)
        return;
    struct round_trip *round_trip = &connection->round_trip;
    uint64_t delay_ns = round_trip_add(round_trip, &timing, connection_now_ns(connection));
    paths_add_sample(&connection->paths, packet->path, timing.network_ns, delay_ns,
                     round_trip->least_ns + 2 * connection_jitter_ns(connection));
    reading->feedback.round_trip_ns = timing.network_ns;
}

/* How long a packet on this path takes to be reported, if nothing is amiss. */
static uint64_t expected_ns(const struct connection *connection, uint8_t path)
{
    return max_u64(connection->paths.all[path].round_trip_ns,
                   connection->round_trip.network.smoothed_ns);
}

static void take_acked(struct connection *connection, uint8_t index, struct reading *reading)
{
    struct flight *flight = &connection->flight;
    const struct path *path = &connection->paths.all[index];
    struct sent_packet *previous = NULL;
    uint64_t acked_before = reading->feedback.acked_bytes;
    uint64_t number = number_in_flight(flight, path->first_in_flight);
    uint64_t last = number_in_flight(flight, path->last_in_flight);
    while (number < reading->end) {
        struct sent_packet *packet = flight_at(flight, number);
        if (is_acked(reading, number)) {
            struct piece *pieces = packet->pieces;
            flight_resolve(connection, packet, previous);
            path_on_acked(&connection->paths, index, (uint32_t)number, packet->bytes);
            reading->newest_sent_ns = max_u64(reading->newest_sent_ns, packet->sent_ns);
            if (pieces) {
                reading->feedback.acked_bytes += packet->bytes;
                reading->feedback.limited |= number < connection->sender.limited_before;
                queue_release(connection, pieces);
            }
        } else {
            previous = packet;
        }
        if (number == last)
            break;
        number = full_number(connection, packet->next_on_path);
    }
    if (reading->feedback.acked_bytes > acked_before)
        paths_note_delivery(&connection->paths, index, reading->feedback.acked_bytes - acked_before,
                            reading->feedback.queue_delay_ns, connection_now_ns(connection));
}

/* The packet must be the first of its path. */
static void declare_lost(struct connection *connection, uint64_t number, bool blame_path)
{
    struct sent_packet *packet = flight_at(&connection->flight, number);
    struct path_set *paths = &connection->paths;
    uint64_t now_ns = connection_now_ns(connection);
    queue_resend(connection, packet->pieces);
    flight_resolve(connection, packet, NULL);
    paths->all[packet->path].last_lost = (uint32_t)number;
    paths->all[packet->path].last_lost_sent_ns = (uint32_t)packet->sent_ns;
    connection->recovery.recently_lossy_paths |= bit(packet->path);
    if (packet->probes_path) {
        path_on_probe_lost(paths, packet->path, packet->bytes, now_ns,
                           expected_ns(connection, packet->path));
        return;
    }
    connection->transport->counters->packets_lost++;
    tally_loss(connection, packet->path);
    if (blame_path)
        path_on_lost(paths, packet->path, (uint32_t)number, packet->bytes, now_ns);
}

/* When the horizon passes this time, the packet is lost. */
static uint64_t verdict_time_ns(const struct connection *connection, uint64_t number,
                                const struct sent_packet *packet)
{
    uint64_t margin_ns = connection->recovery.reorder_margin_ns;
    uint64_t wait_ns = expected_ns(connection, packet->path);
    if ((int32_t)((uint32_t)number - connection->paths.all[packet->path].largest_acked) < 0)
        return margin_ns ? packet->sent_ns + wait_ns + margin_ns : 0;
    return packet->sent_ns + 2 * wait_ns + 4 * connection->round_trip.network.variation_ns +
           connection_jitter_ns(connection) / 2 + margin_ns;
}

static void find_lost(struct connection *connection, uint8_t index, struct reading *reading)
{
    /* A full queue drops whole bursts on healthy paths, so then a burst counts only once. */
    bool queue_is_long = reading->feedback.queue_delay_ns >
                         connection->round_trip.least_ns + 4 * connection_jitter_ns(connection);
    bool blame_path = !reading->blame_socket;
    while (connection->flight.busy_paths & bit(index)) {
        uint64_t number =
            number_in_flight(&connection->flight, connection->paths.all[index].first_in_flight);
        const struct sent_packet *packet = flight_at(&connection->flight, number);
        if (number >= reading->end)
            return;
        uint64_t verdict_ns = verdict_time_ns(connection, number, packet);
        if (verdict_ns > reading->horizon_ns) {
            reading->next_overdue_ns = min_u64(reading->next_overdue_ns, verdict_ns);
            return;
        }
        if (!packet->probes_path)
            reading->feedback.lost_bytes += packet->bytes;
        declare_lost(connection, number, blame_path);
        blame_path = blame_path && !queue_is_long;
    }
}

/* A margin that is too wide slows every recovery, and one that is too narrow costs a resend. */
static void narrow_margin(struct connection *connection)
{
    struct recovery *recovery = &connection->recovery;
    uint64_t period_ns =
        MARGIN_HALF_LIFE_ROUND_TRIPS *
        (connection->round_trip.network.smoothed_ns + connection_jitter_ns(connection));
    uint64_t periods = (connection_now_ns(connection) - recovery->margin_changed_ns) / period_ns;
    recovery->reorder_margin_ns >>= min_u64(periods, 63);
    recovery->margin_changed_ns += periods * period_ns;
}

/* A packet that we gave up on has arrived after all. */
static void learn_from_late_arrivals(struct connection *connection, const struct reading *reading)
{
    struct recovery *recovery = &connection->recovery;
    FOR_EACH_BIT (index, recovery->recently_lossy_paths) {
        struct path *path = &connection->paths.all[index];
        uint64_t took_ns = (uint32_t)connection_now_ns(connection) - path->last_lost_sent_ns;
        bool arrived = is_acked(reading, full_number(connection, path->last_lost));
        if (arrived || took_ns > LATE_ARRIVAL_NS)
            recovery->recently_lossy_paths &= ~bit(index);
        if (!arrived || took_ns > LATE_ARRIVAL_NS)
            continue;
        uint64_t usual_ns = connection->round_trip.network.smoothed_ns;
        uint64_t late_ns = excess(took_ns, expected_ns(connection, (uint8_t)index));
        recovery->reorder_margin_ns =
            clamp_u64(late_ns + late_ns / 4, max_u64(recovery->reorder_margin_ns, usual_ns / 4),
                      2 * recovery->reorder_margin_ns + usual_ns);
        recovery->reorder_margin_ns =
            min_u64(recovery->reorder_margin_ns,
                    MOST_MARGIN_ROUND_TRIPS * (usual_ns + connection_jitter_ns(connection)));
        recovery->margin_changed_ns = connection_now_ns(connection);
        path->round_trip_ns = saturate_u32(max_u64(path->round_trip_ns, took_ns));
        path->queue_delay_ns = saturate_u32(max_u64(path->queue_delay_ns, late_ns));
        path_on_loss_disproved(&connection->paths, (uint8_t)index);
    }
}

static void inform_congestion_control(struct connection *connection,
                                      struct congestion_feedback *feedback)
{
    if (!feedback->acked_bytes && !feedback->lost_bytes && !feedback->marked_packets)
        return;
    const struct round_trip *round_trip = &connection->round_trip;
    feedback->now_ns = connection_now_ns(connection);
    feedback->smoothed_round_trip_ns = round_trip->network.smoothed_ns;
    feedback->base_round_trip_ns = round_trip->least_ns;
    feedback->size_delay_ns = round_trip_size_delay_ns(round_trip);
    feedback->queue_delay_ns = excess(feedback->queue_delay_ns,
                                      min_u64(feedback->size_delay_ns, 2 * round_trip->least_ns));
    connection->congestion.algorithm->on_feedback(&connection->congestion, feedback);
    window_on_acked(connection, feedback->acked_bytes);
}

bool loss_receive_ack(struct connection *connection, struct ack_frame *ack, uint64_t arrived_ns)
{
    struct recovery *recovery = &connection->recovery;
    struct reading reading;
    if (!read_ranges(connection, ack, &reading))
        return false;
    reading.feedback = (struct congestion_feedback){0};
    reading.newest_sent_ns = 0;
    reading.next_overdue_ns = NEVER;
    read_totals(connection, ack, &reading);
    if (reading.end >= recovery->largest_acked) {
        recovery->largest_acked = reading.end;
        connection->sender.flight_credit_bytes = ack->flight_credit_bytes;
    }
    loss_notice_stall(connection);
    for (size_t index = 0; index < ack->sample_count; index++)
        read_sample(connection, ack, ack->samples[index], arrived_ns, &reading);
    reading.feedback.queue_delay_ns = round_trip_queue_delay_ns(&connection->round_trip);
    if (recovery->reorder_margin_ns)
        narrow_margin(connection);
    learn_from_late_arrivals(connection, &reading);
    FOR_EACH_BIT (index, connection->flight.busy_paths)
        take_acked(connection, (uint8_t)index, &reading);
    if (!reading.newest_sent_ns)
        return true;

    /* Measured from the newest packet that arrived, so that time in which either end or the way
     * back stood still is no evidence against the others. */
    uint64_t usual_ns = connection->round_trip.network.smoothed_ns;
    reading.horizon_ns = min_u64(arrived_ns, reading.newest_sent_ns + usual_ns);
    FOR_EACH_BIT (index, connection->flight.busy_paths)
        find_lost(connection, (uint8_t)index, &reading);
    flight_advance_floor(connection);
    inform_congestion_control(connection, &reading.feedback);

    if (reading.feedback.acked_bytes)
        recovery->silence_ns = 0;
    recovery->probes_unanswered = 0;
    recovery->wants_probe = false;
    connection->paths.turns = 0;
    timers_arm_tail_probe(connection, reading.next_overdue_ns == NEVER
                                          ? 0
                                          : excess(reading.next_overdue_ns, usual_ns));
    connection_close_if_delivered(connection);
    return true;
}

void loss_abandon_oldest(struct connection *connection)
{
    declare_lost(connection, connection->flight.floor, true);
    flight_advance_floor(connection);
}
