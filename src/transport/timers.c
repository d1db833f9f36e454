/* A connection has one timer, set for the earliest of:
 *
 *   repeat       send the hello or the close again, on another path
 *   tail probe   acknowledgements have stopped, so ask for one
 *   ack          an acknowledgement has waited long enough
 *   pacer        the next burst may go
 *   keepalive    the peer has been quiet, and someone is waiting for it
 *
 * The timer is only ever moved earlier, which keeps the heap off the packet path. If it fires too
 * soon, it is set again. */
#include "transport/connection.h"
#include "transport/routing.h"

/* Bounds the back-off, and so the time to notice that the network has healed. */
static const uint64_t LONGEST_WAIT_NS = 250 * MILLISECOND;

/* The peer has all our data by then, and is told of the close only as a courtesy. */
enum { CLOSE_ATTEMPTS = 12 };

/* However slowly a peer has lately answered, it is tried this often before it is given up, if its
 * distance allows. */
enum { LEAST_TRIES = 8 };

static uint64_t within_timeout_ns(const struct connection *connection, uint64_t wait_ns)
{
    return min_u64(wait_ns, max_u64(connection->transport->config->timeout_ns / LEAST_TRIES,
                                    2 * connection->round_trip.least_ns));
}

static uint64_t backed_off_ns(const struct connection *connection, uint64_t wait_ns,
                              uint64_t attempts)
{
    /* Doubles every second time: the first tries are about finding a path, not about waiting. */
    uint64_t doubled_ns = min_u64(wait_ns << min_u64(attempts / 2, 24), LONGEST_WAIT_NS);
    return within_timeout_ns(connection, max_u64(wait_ns, doubled_ns));
}

void timers_arm_tail_probe(struct connection *connection, uint64_t not_before_ns)
{
    struct recovery *recovery = &connection->recovery;
    const struct estimate *response = &connection->round_trip.response;
    uint64_t now_ns = connection_now_ns(connection);
    uint64_t wait_ns =
        response->smoothed_ns + 2 * response->variation_ns + connection_jitter_ns(connection) / 2;
    wait_ns = backed_off_ns(connection, wait_ns, recovery->probes_unanswered);
    uint64_t put_off_ns = min_u64(excess(not_before_ns, now_ns), LONGEST_WAIT_NS);
    recovery->probe_wait_ns = max_u64(wait_ns, within_timeout_ns(connection, put_off_ns));
    recovery->probe_due_ns = now_ns + recovery->probe_wait_ns;
}

void timers_start_repeating(struct connection *connection, uint64_t first_wait_ns)
{
    connection->repeat =
        (struct repeat){connection_now_ns(connection) + first_wait_ns, first_wait_ns, 0, true};
    connection_wake(connection);
}

static uint64_t probe_due_ns(const struct connection *connection)
{
    if (connection->flight.busy_paths)
        return connection->recovery.probe_due_ns;
    uint64_t keepalive_ns = connection->contact->keepalive_ns;
    return keepalive_ns ? max_u64(connection->receiver.heard_ns + keepalive_ns,
                                  connection->recovery.probe_due_ns)
                        : NEVER;
}

void timers_arm(struct connection *connection)
{
    uint64_t due_ns = connection->repeat.due_ns;
    if (connection->state == CONNECTION_OPEN) {
        const struct sender *sender = &connection->sender;
        due_ns = min_u64(probe_due_ns(connection), connection->receiver.ack_due_ns);
        if (sender->unsent_bytes && sender->waits_for_pacer)
            due_ns = min_u64(due_ns, sender->paced_until_ns);
    }
    if (due_ns < connection->timer.due_ns)
        timer_heap_set(&connection->transport->timers, &connection->timer, due_ns);
}

/* Counts the time that we meant to wait rather than the time that passed, so that a stop of our own
 * process is not held against the peer. */
static bool has_timed_out(struct connection *connection, uint64_t waited_ns)
{
    connection->recovery.silence_ns += waited_ns;
    return connection->recovery.silence_ns >= connection->transport->config->timeout_ns;
}

static void on_repeat_due(struct connection *connection)
{
    struct repeat *repeat = &connection->repeat;
    bool closing = connection->state == CONNECTION_CLOSING;
    if (has_timed_out(connection, backed_off_ns(connection, repeat->wait_ns, repeat->attempts)) ||
        (closing && repeat->attempts == CLOSE_ATTEMPTS)) {
        connection_end(connection, closing ? SLEET_ERROR_PEER_SILENT : SLEET_ERROR_UNREACHABLE);
        return;
    }
    repeat->attempts++;
    repeat->due_ns = connection_now_ns(connection) +
                     backed_off_ns(connection, repeat->wait_ns, repeat->attempts);
    repeat->wanted = true;
    paths_turn(&connection->paths);
}

static void on_probe_due(struct connection *connection)
{
    struct recovery *recovery = &connection->recovery;
    if (connection->flight.busy_paths) {
        if (has_timed_out(connection, recovery->probe_wait_ns)) {
            connection_end(connection, SLEET_ERROR_PEER_SILENT);
            return;
        }
        recovery->probes_unanswered++;
        paths_turn(&connection->paths);
    }
    recovery->wants_probe = true;
    loss_notice_stall(connection);
    timers_arm_tail_probe(connection, 0);
}

KEPT_APART void transport_run_timers(struct transport *transport)
{
    transport_catch_up(transport);
    if (transport->meetings_due_ns <= transport->now_ns)
        meetings_run(transport);
    for (struct timer *timer; (timer = timer_heap_due(&transport->timers, transport->now_ns));) {
        struct connection *connection = CONTAINER_OF(timer, struct connection, timer);
        timer_heap_set(&transport->timers, timer, NEVER);
        connection_wake(connection);
        if (connection->state != CONNECTION_OPEN && connection->repeat.due_ns <= transport->now_ns)
            on_repeat_due(connection);
        else if (connection->state == CONNECTION_OPEN &&
                 probe_due_ns(connection) <= transport->now_ns)
            on_probe_due(connection);
    }
}
