/* How much may be sent, and when: the window, the pacer, and the size of a burst. */
#include "transport/connection.h"

enum {
    BURSTS_PER_WINDOW = 4,
    /* Below this many packets a window is too coarse, and the pacer sets the rate. */
    PACED_WINDOW_PACKETS = 4,
    LEAST_CREDIT_BYTES = 32,
    HELD_BURST_JITTERS = 20,
    HELD_CATCH_UP_JITTERS = 40,
};

static const double LONGEST_GAP_NS = SECOND;
static const double LONGEST_HELD_GAP_NS = 10.0 * SECOND;

/* The peer's credit is what may queue. What is on the wire at the time takes none of its room. */
static uint64_t credit_limit_bytes(const struct sender *sender)
{
    return max_u64(sender->flight_credit_bytes, LEAST_CREDIT_BYTES) + sender->wire_bytes;
}

uint64_t window_limit_bytes(const struct connection *connection)
{
    return min_u64((uint64_t)connection->congestion.window_bytes,
                   credit_limit_bytes(&connection->sender));
}

static double window_bytes_per_ns(const struct connection *connection)
{
    return (double)window_limit_bytes(connection) /
           (double)connection->round_trip.network.smoothed_ns;
}

static double capped_by_algorithm(const struct connection *connection, double bytes_per_ns)
{
    return rate_capped(bytes_per_ns, connection->congestion.rate_bytes_per_second / SECOND);
}

static double capped_by_share(const struct connection *connection, double bytes_per_ns)
{
    return rate_capped(rate_capped(bytes_per_ns, connection->member.own_pace),
                       connection->member.told_pace);
}

static double sending_bytes_per_ns(const struct connection *connection)
{
    return capped_by_share(connection,
                           capped_by_algorithm(connection, window_bytes_per_ns(connection)));
}

uint64_t window_duration_ns(const struct connection *connection, uint64_t bytes)
{
    return (uint64_t)((double)bytes / sending_bytes_per_ns(connection));
}

static bool is_paced_only(const struct connection *connection)
{
    return window_limit_bytes(connection) <
           (uint64_t)PACED_WINDOW_PACKETS * connection->paths.proven_bytes;
}

/* As large as can be sent within a quarter of the hosts' own jitter, since larger bursts cost less
 * to send, and small enough that the window spreads over several paths. */
static uint64_t burst_bytes(const struct connection *connection)
{
    uint64_t packet_bytes = connection->paths.proven_bytes;
    double jitter_ns = (double)connection_jitter_ns(connection);
    double by_network =
        capped_by_algorithm(connection, window_bytes_per_ns(connection)) * jitter_ns / 4;
    /* A share is no limit of the network, and tiny bursts would waste the processor that it may be
     * a share of. */
    double by_share = capped_by_share(connection, window_bytes_per_ns(connection)) * jitter_ns *
                      HELD_BURST_JITTERS;
    uint64_t bytes = min_u64((uint64_t)min_double(by_network, by_share),
                             window_limit_bytes(connection) / BURSTS_PER_WINDOW);
    return clamp_u64(bytes, (is_paced_only(connection) ? 1 : 2) * packet_bytes, MAX_BURST_BYTES);
}

uint64_t window_allowance_bytes(struct connection *connection)
{
    struct sender *sender = &connection->sender;
    const struct flight *flight = &connection->flight;
    uint64_t limit_bytes = window_limit_bytes(connection);
    uint64_t wanted_bytes = burst_bytes(connection);
    /* Half a burst of slack either way keeps the mean in flight at the limit. */
    bool fits = !flight->bytes ||
                flight->bytes + min_u64(wanted_bytes, sender->unsent_bytes) / 2 <= limit_bytes ||
                (is_paced_only(connection) && flight->bytes < limit_bytes);
    /* The rest of the ring is for probes and acknowledgements. */
    if (flight->next_number - flight->floor >= MAX_PACKETS_OUTSTANDING * 3 / 4)
        fits = false;
    sender->waits_for_pacer = fits && sender->paced_until_ns > connection_now_ns(connection);
    if (fits && !sender->waits_for_pacer)
        return wanted_bytes;
    /* A window that only waits for its tenant's share has not been shown to fit. */
    if (fits && connection->member.held)
        return 0;
    if (limit_bytes < credit_limit_bytes(sender) ||
        connection->congestion.rate_bytes_per_second > 0)
        sender->limited_before = flight->next_number;
    return 0;
}

bool window_allows_express(const struct connection *connection)
{
    uint64_t debt_ns = excess(connection->sender.paced_until_ns, connection_now_ns(connection));
    return debt_ns <= window_duration_ns(connection, burst_bytes(connection));
}

/* Each acknowledgement costs both ends a system call, and a few for each window will do. */
enum urgency window_urgency(struct connection *connection, uint64_t length)
{
    struct sender *sender = &connection->sender;
    sender->unasked_bytes += length;
    if (sender->unasked_bytes + length <= window_limit_bytes(connection) / BURSTS_PER_WINDOW &&
        window_duration_ns(connection, sender->unasked_bytes + length) <
            2 * connection_jitter_ns(connection))
        return URGENCY_LAZY;
    sender->unasked_bytes = 0;
    return URGENCY_NOW;
}

void window_on_sent(struct connection *connection, uint64_t bytes)
{
    struct sender *sender = &connection->sender;
    struct congestion *congestion = &connection->congestion;
    uint64_t now_ns = connection_now_ns(connection);
    if (congestion->algorithm->on_sent)
        congestion->algorithm->on_sent(congestion, bytes, now_ns);
    /* Where acknowledgements clock the sending, the pacer only smooths it. */
    double gain = window_limit_bytes(connection) < connection->paths.proven_bytes ? 1
                  : is_paced_only(connection)                                     ? 1.25
                                                                                  : 2;
    /* With few samples the average is slow to see that a queue has gone. */
    const struct round_trip *round_trip = &connection->round_trip;
    gain *= max_double((double)round_trip->network.smoothed_ns /
                           (double)(round_trip->latest_ns + connection_jitter_ns(connection)),
                       1);
    double bytes_per_ns = capped_by_algorithm(connection, gain * window_bytes_per_ns(connection));
    if (connection->transport->shares.metering) {
        pace_charge(connection, OUTBOUND, bytes, sender->unsent_bytes > 0);
        connection->member.own_pace = (float)pace_of(connection, OUTBOUND);
    }
    double wait_ns = min_double((double)bytes / bytes_per_ns, LONGEST_GAP_NS);
    double pace = capped_by_share(connection, bytes_per_ns);
    connection->member.held = pace < bytes_per_ns;
    if (connection->member.held)
        wait_ns = min_double((double)bytes / pace, LONGEST_HELD_GAP_NS);
    /* A sender that was woken late may catch up. One that is held has windows to spare, and would
     * otherwise lose its share whenever it waits for a processor. */
    uint64_t late_ns =
        connection_jitter_ns(connection) * (connection->member.held ? HELD_CATCH_UP_JITTERS : 1);
    uint64_t start_ns = max_u64(sender->paced_until_ns, excess(now_ns, late_ns));
    sender->paced_until_ns = start_ns + (uint64_t)wait_ns;
}

void window_on_acked(struct connection *connection, uint64_t bytes)
{
    struct sender *sender = &connection->sender;
    const struct round_trip *round_trip = &connection->round_trip;
    uint64_t elapsed_ns = connection_now_ns(connection) - sender->rate_since_ns;
    sender->rate_acked_bytes += bytes;
    if (elapsed_ns < round_trip->network.smoothed_ns)
        return;
    sender->wire_bytes = (uint64_t)((double)sender->rate_acked_bytes *
                                    (double)round_trip->least_ns / (double)elapsed_ns);
    sender->rate_since_ns += elapsed_ns;
    sender->rate_acked_bytes = 0;
}
