/* Moving packets between the sockets and the engine, and serving the shortcuts to neighbours. */
#include "endpoint/endpoint.h"

#include "io/clock.h"

#include <poll.h>

/* Sending stops after this long, so that acknowledgements are read in between. */
static const uint64_t LONGEST_FLUSH_NS = 80 * MICROSECOND;

/* Side sockets are mostly silent, and are checked this often unless one has just had something. */
static const uint64_t SIDE_CHECK_INTERVAL_NS = 100 * MICROSECOND;
static const uint64_t SIDE_BUSY_NS = 2 * MILLISECOND;

/* A flood that never lets the socket empty must not stop the timers. */
static const uint64_t LONGEST_TIMER_DELAY_NS = MILLISECOND;

/* A socket that was empty this recently can hardly hold more than one datagram. */
static const uint64_t SPINNING_NS = 5 * MICROSECOND;

/* Reading an empty socket takes as long as a message through shared memory. So while neighbours
 * are busy and the network is quiet, the sockets are read only this often. */
static const uint64_t SOCKET_INTERVAL_NS = 50 * MICROSECOND;
static const uint64_t NETWORK_QUIET_NS = MILLISECOND;

/* Even the clock is too slow then, and a program that spins has it read in one poll of so many. */
enum { GLANCES = 15 };

enum { MOST_EMPTYING_ROUNDS = 64 };

struct reading {
    bool expect_one;
    bool any;
    bool more;
    bool neighbours_wait;
};

void progress_read_clock(sleet_endpoint *endpoint)
{
    engine_set_time(&endpoint->engine, monotonic_ns());
    endpoint->glances_left = 0;
}

void progress_settle(sleet_endpoint *endpoint)
{
    if (!endpoint->engine.transport.postponed.connection)
        engine_settle(&endpoint->engine);
}

static void read_socket(sleet_endpoint *endpoint, uint8_t socket, struct reading *reading)
{
    struct transport *transport = &endpoint->engine.transport;
    struct udp_batch batch;
    udp_receive(&endpoint->udp, socket, reading->expect_one, &batch);
    if (!batch.count)
        return;
    engine_set_time(&endpoint->engine, batch.now_ns);
    if (batch.drops)
        transport_note_socket_drops(transport, batch.drops);
    for (size_t index = 0; index < batch.count; index++)
        transport_receive(transport, &batch.arrivals[index]);
    endpoint->traffic_ns = endpoint->packet_ns = batch.now_ns;
    reading->any = true;
    reading->more |= batch.full;
}

KEPT_APART static void read_side_sockets(sleet_endpoint *endpoint, struct reading *reading)
{
    uint64_t now_ns = endpoint->engine.transport.now_ns;
    uint64_t ready = udp_ready_side_sockets(&endpoint->udp);
    reading->neighbours_wait = ready & bit(NEIGHBOURS_INDEX);
    FOR_EACH_BIT (socket, ready & ~bit(NEIGHBOURS_INDEX)) {
        read_socket(endpoint, (uint8_t)socket, reading);
        endpoint->side_busy_until_ns = now_ns + SIDE_BUSY_NS;
    }
    endpoint->side_check_due_ns =
        now_ns < endpoint->side_busy_until_ns ? 0 : now_ns + SIDE_CHECK_INTERVAL_NS;
}

/* A probe may have passed a backlog in another socket, which the peer would then take for lost. */
KEPT_APART static void empty_all_sockets(void *argument)
{
    sleet_endpoint *endpoint = argument;
    struct reading reading = {.more = true};
    for (size_t round = 0; reading.more && round < MOST_EMPTYING_ROUNDS; round++) {
        reading.more = false;
        for (uint8_t socket = 0; socket < endpoint->udp.listening_count; socket++)
            read_socket(endpoint, socket, &reading);
        read_side_sockets(endpoint, &reading);
    }
    endpoint->engine.transport.was_probed = false;
}

/* What a timer is waiting for may be in the socket, so it runs only once the socket is empty. */
KEPT_APART static void run_timers(sleet_endpoint *endpoint, bool socket_has_more)
{
    struct transport *transport = &endpoint->engine.transport;
    if (!endpoint->timers_put_off_since_ns)
        endpoint->timers_put_off_since_ns = transport->now_ns;
    if (socket_has_more &&
        transport->now_ns - endpoint->timers_put_off_since_ns < LONGEST_TIMER_DELAY_NS)
        return;
    endpoint->timers_put_off_since_ns = 0;
    transport_run_timers(transport);
}

static bool attend_sockets(sleet_endpoint *endpoint)
{
    const struct transport *transport = &endpoint->engine.transport;
    endpoint->sockets_read_ns = transport->now_ns;
    struct reading reading = {.expect_one =
                                  transport->now_ns - endpoint->found_empty_ns < SPINNING_NS};
    bool timer_is_due = transport_deadline_ns(transport) <= transport->now_ns;
    for (uint8_t socket = 0; socket < endpoint->udp.listening_count; socket++)
        read_socket(endpoint, socket, &reading);
    endpoint->found_empty_ns = reading.any ? 0 : transport->now_ns;
    if (reading.any && !endpoint->timers_put_off_since_ns &&
        engine_has_completions(&endpoint->engine) && transport_awaits_reply(transport))
        return true;
    if (transport->now_ns >= endpoint->side_check_due_ns)
        read_side_sockets(endpoint, &reading);
    if (reading.neighbours_wait)
        shared_memory_attend(&endpoint->shared_memory, empty_all_sockets, endpoint);
    if (transport->was_probed)
        empty_all_sockets(endpoint);
    if (timer_is_due)
        run_timers(endpoint, reading.more);
    progress_flush(endpoint);
    return reading.any;
}

/* `side_check_due_ns` is 0 for a caller whom a socket may have woken. */
static bool sockets_can_wait(const sleet_endpoint *endpoint)
{
    uint64_t now_ns = endpoint->engine.transport.now_ns;
    return now_ns - endpoint->packet_ns > NETWORK_QUIET_NS &&
           now_ns - endpoint->traffic_ns < SOCKET_INTERVAL_NS &&
           now_ns - endpoint->sockets_read_ns < SOCKET_INTERVAL_NS && endpoint->side_check_due_ns;
}

static bool serve_neighbours(sleet_endpoint *endpoint)
{
    bool any = shortcuts_serve(&endpoint->engine.transport);
    if (any)
        endpoint->traffic_ns = endpoint->engine.transport.now_ns;
    return any;
}

void progress_glance(sleet_endpoint *endpoint)
{
    endpoint->glances_left--;
    if (!endpoint->just_delivered)
        serve_neighbours(endpoint);
}

bool progress_round(sleet_endpoint *endpoint)
{
    const struct transport *transport = &endpoint->engine.transport;
    endpoint->glances_left = 0;
    if (endpoint->packing.holding || transport->postponed.connection)
        progress_flush(endpoint);
    if (!endpoint->shared_memory.set.count)
        return attend_sockets(endpoint);
    bool any = serve_neighbours(endpoint);
    if (!sockets_can_wait(endpoint))
        return attend_sockets(endpoint) || any;
    progress_flush(endpoint);
    uint64_t attended_ns = atomic_load_explicit(&endpoint->attended_ns, memory_order_relaxed);
    if (transport->now_ns - attended_ns < SPINNING_NS)
        endpoint->glances_left = GLANCES;
    return any;
}

void progress_attend(sleet_endpoint *endpoint)
{
    /* Left there, the helper would be woken by every packet only to find it gone. */
    if (progress_round(endpoint) && endpoint->helper.watches_sockets)
        helper_wake(endpoint);
    atomic_store_explicit(&endpoint->attended_ns,
                          endpoint->readiness.waiters ? NEVER : endpoint->engine.transport.now_ns,
                          memory_order_relaxed);
}

KEPT_APART static void send_batch(sleet_endpoint *endpoint)
{
    struct burst bursts[SEND_BATCH_BURSTS];
    size_t count = 0;
    size_t used = 0;
    for (; count < SEND_BATCH_BURSTS && used < SEND_BATCH_BYTES; count++) {
        bursts[count].bytes = endpoint->send_buffer + used;
        if (!transport_produce(&endpoint->engine.transport, &bursts[count]))
            break;
        used += bursts[count].length;
    }
    if (count) {
        udp_send(&endpoint->udp, bursts, count, &endpoint->engine.counters);
        engine_set_time(&endpoint->engine, monotonic_ns());
        endpoint->traffic_ns = endpoint->packet_ns = endpoint->engine.transport.now_ns;
    }
}

void progress_flush(sleet_endpoint *endpoint)
{
    endpoint->packing.holding = false;
    struct transport *transport = &endpoint->engine.transport;
    if (transport->postponed.connection && transport_has_output(transport))
        send_batch(endpoint);
    transport_catch_up(transport);
    engine_settle(&endpoint->engine);
    uint64_t stop_ns = transport->now_ns + LONGEST_FLUSH_NS;
    while (transport_has_output(transport) && transport->now_ns < stop_ns)
        send_batch(endpoint);
}

uint64_t progress_due_ns(const sleet_endpoint *endpoint)
{
    const struct transport *transport = &endpoint->engine.transport;
    return transport_has_output(transport) ? transport->now_ns : transport_deadline_ns(transport);
}

uint64_t progress_prepare_sleep(sleet_endpoint *endpoint)
{
    return shortcuts_arm(&endpoint->shared_memory.set) ? progress_due_ns(endpoint)
                                                       : endpoint->engine.transport.now_ns;
}

/* Returns whether `doorbell` is ready. */
static bool sleep_on(const sleet_endpoint *endpoint, int descriptor, int doorbell, bool on_sockets,
                     uint64_t until_ns)
{
    /* An epoll set would make the kernel do work for each packet even while nobody sleeps. */
    struct pollfd watched[3 + MAX_HOSTS] = {{descriptor, POLLIN, 0},
                                            {endpoint->udp.side_epoll, POLLIN, 0}};
    for (uint8_t socket = 0; socket < endpoint->udp.listening_count; socket++)
        watched[2 + socket] = (struct pollfd){endpoint->udp.sockets[socket].descriptor, POLLIN, 0};
    size_t last = on_sockets ? 2U + endpoint->udp.listening_count : 1;
    watched[last] = (struct pollfd){doorbell, POLLIN, 0};
    struct timespec timeout = timespec_from_ns(excess(until_ns, monotonic_ns()));
    ppoll(watched, last + 1, until_ns == NEVER ? NULL : &timeout, NULL);
    return watched[last].revents;
}

void progress_sleep(const sleet_endpoint *endpoint, int descriptor, bool on_sockets,
                    uint64_t until_ns)
{
    sleep_on(endpoint, descriptor, -1, on_sockets, until_ns);
}

bool progress_sleep_as_helper(const sleet_endpoint *endpoint, bool on_sockets, uint64_t until_ns)
{
    return sleep_on(endpoint, endpoint->helper.wake_descriptor, endpoint->watch.doorbell[0],
                    on_sockets, until_ns);
}
