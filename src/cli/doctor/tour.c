#include "cli/doctor/tour.h"

#include <unistd.h>

#include "io/clock.h"
#include "overlay/measure/probe.h"

/* A size has failed once it has been sent TRIES times, so that mere loss is not taken for a wall.
 * A window's worth fits the smallest socket buffer and switch queue that one meets. */
enum { TRIES = 8, WINDOW_BYTES = 32 * 1024, LEAST_COST_BYTES = 1024 };
enum { LABEL_GREETING = DIRECTIONS, LABEL_FENCE };

static const uint64_t RESEND_NS = 100 * MILLISECOND, SLOWER_PATH_NS = 10 * MILLISECOND;

static uint32_t label_of(unsigned purpose, unsigned socket, unsigned number)
{
    return purpose << 24 | socket << 16 | number;
}

uint32_t tour_header_bytes(const struct tour *tour)
{
    return host_is_ipv4(&tour->peer.host) ? 20 + 8 : 40 + 8;
}

/* An answer counts however late it comes. */
static void record_pass(struct trial *trial, uint32_t bytes)
{
    if (bytes > trial->passed_bytes)
        *trial = (struct trial){bytes, trial->failed_bytes > bytes ? trial->failed_bytes : 0, 0};
}

static void take_echo(struct tour *tour, const struct echo *echo, uint8_t arrived_at)
{
    unsigned purpose = echo->label >> 24, socket = (uint8_t)(echo->label >> 16);
    uint16_t number = (uint16_t)echo->label;
    if (purpose == LABEL_GREETING && tour->kind == PEER_SILENT) {
        tour->kind = PEER_DOCTOR;
        tour->greeting = *echo;
        tour->good_socket = arrived_at;
    } else if (purpose == LABEL_FENCE && number == tour->fences_sent) {
        tour->fence_seen = number;
    } else if (purpose < DIRECTIONS && socket < MAX_SOCKETS && number <= tour->top_bytes) {
        record_pass(&tour->trials[purpose][socket], number);
    }
}

static void take(void *context, const struct datagram *datagram)
{
    struct tour *tour = context;
    struct echo echo;
    struct answer answer;
    if (echo_read(tour->sockets, datagram, &echo)) {
        if (echo.is_answer && echo.session == tour->session)
            take_echo(tour, &echo, datagram->socket);
    } else if (tour->kind != PEER_DOCTOR &&
               answer_read(datagram->bytes, datagram->length, NULL, &answer) &&
               answer.id == tour->session) {
        tour->kind = PEER_ENDPOINT;
        record_pass(&tour->trials[TO_LISTENING_PORT][datagram->socket], ECHO_BYTES);
    }
}

/* ---- Finding out who is there ---- */

/* An endpoint would count a doctor's packet as malformed, so it is asked first, in its terms. */
static void greet(struct tour *tour, uint8_t socket, bool as_doctor)
{
    if (as_doctor) {
        struct echo echo = {.session = tour->session, .label = label_of(LABEL_GREETING, 0, 0)};
        tour->send_error = echo_send(tour->sockets, socket, &tour->peer, &echo, ECHO_BYTES);
        return;
    }
    uint8_t packet[MAX_PROBE_BYTES];
    struct probe hello = {.kind = PROBE_HELLO, .id = tour->session};
    size_t length = probe_write(&hello, NULL, tour->sockets->local.socket_ports[socket], packet);
    tour->send_error = echo_send_bytes(tour->sockets, socket, &tour->peer, packet, length);
}

static void listen_until(struct tour *tour, uint64_t deadline_ns)
{
    do
        echo_receive(tour->sockets, deadline_ns, take, tour);
    while (monotonic_ns() < deadline_ns);
}

/* Returns false if every port has had its answer already. */
static bool greet_from_silent_ports(struct tour *tour, bool as_doctor)
{
    bool sent = false;
    for (uint8_t socket = 0; socket < tour->trial_counts[TO_LISTENING_PORT]; socket++) {
        if (!tour->trials[TO_LISTENING_PORT][socket].passed_bytes) {
            greet(tour, socket, as_doctor);
            sent = true;
        }
    }
    if (sent)
        listen_until(tour, monotonic_ns() + RESEND_NS);
    return sent;
}

static void meet(struct tour *tour)
{
    uint64_t deadline_ns = monotonic_ns() + tour->patience_ns;
    for (unsigned round = 0; tour->kind == PEER_SILENT; round++) {
        if (round >= 2 && monotonic_ns() >= deadline_ns)
            return;
        greet_from_silent_ports(tour, round % 2);
    }
    for (unsigned round = 0; tour->kind == PEER_ENDPOINT && round < TRIES; round++)
        if (!greet_from_silent_ports(tour, false))
            return;
}

/* ---- Trials with a doctor ---- */

static struct echo request_for(const struct tour *tour, uint32_t label)
{
    return (struct echo){.session = tour->session,
                         .label = label,
                         .cookie = tour->greeting.cookie,
                         .answer_port = tour->greeting.answer_port};
}

/* Waits until the peer has dealt with all that was sent, however busy either host is. */
static void fence(struct tour *tour)
{
    uint64_t deadline_ns = monotonic_ns() + tour->patience_ns, resend_ns = 0;
    struct echo echo = request_for(tour, label_of(LABEL_FENCE, 0, ++tour->fences_sent));
    while (tour->kind == PEER_DOCTOR && tour->fence_seen != tour->fences_sent) {
        if (monotonic_ns() >= resend_ns) {
            echo_send(tour->sockets, tour->good_socket, &tour->peer, &echo, ECHO_BYTES);
            resend_ns = monotonic_ns() + RESEND_NS;
        }
        echo_receive(tour->sockets, resend_ns, take, tour);
        if (tour->fence_seen != tour->fences_sent && monotonic_ns() >= deadline_ns)
            tour->kind = PEER_LOST;
    }
}

/* The smallest, then the largest, and then by halves. 0 once the answer is known. */
static uint32_t size_to_try(const struct trial *trial, uint32_t top_bytes)
{
    uint32_t passed = trial->passed_bytes, failed = trial->failed_bytes;
    if (!passed)
        return failed ? 0 : ECHO_BYTES;
    uint32_t next = failed ? (passed + failed) / 2 : top_bytes;
    return next > passed ? next : 0;
}

static uint32_t advance(struct trial *trial, uint32_t top_bytes)
{
    if (trial->tries == TRIES)
        *trial = (struct trial){trial->passed_bytes, size_to_try(trial, top_bytes), 0};
    uint32_t bytes = size_to_try(trial, top_bytes);
    trial->tries += bytes > 0;
    return bytes;
}

static void send_trial(const struct tour *tour, enum direction direction, uint8_t socket,
                       uint32_t bytes)
{
    struct echo echo = request_for(tour, label_of(direction, socket, bytes));
    struct address destination = tour->peer;
    if (direction == FROM_PEER) {
        echo.answer_socket = socket;
        echo.answer_port = tour->sockets->local.socket_ports[0];
        echo.answer_bytes = (uint16_t)bytes;
        echo_send(tour->sockets, tour->good_socket, &destination, &echo, ECHO_BYTES);
        return;
    }
    if (direction == TO_SIDE_PORT)
        destination.port = tour->greeting.side_port;
    echo_send(tour->sockets, socket, &destination, &echo, bytes);
}

/* Returns false if nothing was left to try. */
static bool run_round(struct tour *tour)
{
    uint64_t window_bytes = 0;
    for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
        uint32_t top_bytes = direction == TO_SIDE_PORT ? ECHO_BYTES : tour->top_bytes;
        for (uint8_t socket = 0; socket < tour->trial_counts[direction]; socket++) {
            uint32_t bytes = advance(&tour->trials[direction][socket], top_bytes);
            if (!bytes)
                continue;
            if (window_bytes + bytes > WINDOW_BYTES) {
                fence(tour);
                window_bytes = 0;
            }
            send_trial(tour, direction, socket, bytes);
            window_bytes += max_u64(bytes, LEAST_COST_BYTES);
        }
    }
    if (!window_bytes)
        return false;
    fence(tour);
    listen_until(tour, monotonic_ns() + SLOWER_PATH_NS);
    return true;
}

void tour_run(struct tour *tour)
{
    if (getentropy(&tour->session, sizeof tour->session) != 0)
        tour->session = monotonic_ns();
    tour->trial_counts[TO_LISTENING_PORT] = tour->sockets->udp.socket_count;
    meet(tour);
    if (tour->kind != PEER_DOCTOR)
        return;
    uint64_t mtu_bytes =
        min_u64(echo_mtu_bytes(tour->sockets, &tour->peer.host), tour->greeting.mtu_bytes);
    tour->top_bytes = (uint32_t)max_u64(excess(mtu_bytes, tour_header_bytes(tour)), ECHO_BYTES);
    tour->trial_counts[TO_SIDE_PORT] = tour->sockets->udp.socket_count;
    tour->trial_counts[FROM_PEER] = (uint8_t)min_u64(tour->greeting.socket_count, MAX_SOCKETS);
    while (tour->kind == PEER_DOCTOR && run_round(tour))
        continue;
}
