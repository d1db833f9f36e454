/* `sleet doctor --server`. Until a caller has shown that it receives at its address, it gets no
 * more bytes than it sent. */
#include <stdio.h>
#include <unistd.h>

#include "cli/doctor/echo.h"
#include "cli/doctor/findings.h"
#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/json_line.h"
#include "io/clock.h"

static const uint64_t LOG_GAP_NS = SECOND, INTERRUPT_CHECK_NS = 200 * MILLISECOND;

struct server {
    const struct echo_sockets *sockets;
    bool json;
    struct hmac_key cookie_key;
    uint64_t logged_session, next_log_ns;
};

static void announce(const struct server *server, const char *type, const char *words,
                     const char *address)
{
    if (server->json)
        json_line_print(json_pack("{ss ss}", "type", type, "address", address));
    else
        printf("%s %s\n", words, address);
}

/* If no answer gets back, this line is how the user learns which direction failed. */
static void log_caller(struct server *server, const struct echo *request, const struct host *caller)
{
    if (request->session == server->logged_session || monotonic_ns() < server->next_log_ns)
        return;
    server->logged_session = request->session;
    server->next_log_ns = monotonic_ns() + LOG_GAP_NS;
    announce(server, "heard", "Heard from", host_text(caller).text);
}

static uint64_t cookie_for(const struct server *server, const struct host *caller)
{
    uint8_t digest[HASH_BYTES];
    hmac(&server->cookie_key, caller->bytes, HOST_BYTES, digest);
    uint64_t cookie;
    memcpy(&cookie, digest, sizeof cookie);
    return cookie;
}

static void answer(void *context, const struct datagram *datagram)
{
    struct server *server = context;
    const struct echo_sockets *sockets = server->sockets;
    const struct host *caller = &datagram->source.host;
    struct echo request;
    if (!echo_read(sockets, datagram, &request) || request.is_answer)
        return;
    log_caller(server, &request, caller);
    uint8_t count = sockets->udp.socket_count;
    struct echo reply = {.is_answer = true,
                         .session = request.session,
                         .label = request.label,
                         .cookie = cookie_for(server, caller),
                         .answer_port = datagram->source.port,
                         .socket_count = count,
                         .side_port = sockets->local.socket_ports[count - 1],
                         .mtu_bytes = echo_mtu_bytes(sockets, caller),
                         .own_host = sockets->local.identity.hosts[0],
                         .caller = *caller};
    if (request.cookie != reply.cookie)
        echo_send(sockets, datagram->socket, &datagram->source, &reply, ECHO_BYTES);
    else if (request.answer_socket < count)
        echo_send(sockets, request.answer_socket, &(struct address){*caller, request.answer_port},
                  &reply, request.answer_bytes);
}

int echo_serve(const struct echo_sockets *sockets, uint64_t deadline_ns, bool has_key, bool json)
{
    struct server server = {.sockets = sockets, .json = json};
    uint8_t secret[HASH_BYTES];
    if (getentropy(secret, sizeof secret) != 0)
        return fail("cannot get random bytes: %m");
    hmac_key_init(&server.cookie_key, secret);
    interrupt_catch_as_server();
    struct address own = identity_address(&sockets->local.identity);
    announce(&server, "listening",
             has_key ? "On the other host, run: sleet doctor --key-file FILE"
                     : "On the other host, run: sleet doctor",
             address_text(&own).text);
    while (!interrupt_requested() && monotonic_ns() < deadline_ns)
        echo_receive(sockets, min_u64(deadline_ns, monotonic_ns() + INTERRUPT_CHECK_NS), answer,
                     &server);
    return EXIT_OK;
}
