/* The listener's side of the handshake. Nothing is stored until a hello has both a tenant's seal
 * and a cookie for its address.
 *
 * A cookie also says when it was issued. One from before the contact's last change may belong to a
 * delayed or replayed packet, and is challenged again, so only a live caller can replace a
 * connection. When both sides call at once, the one with the larger endpoint ID stays the caller.
 */
#include "transport/connection_id.h"
#include "transport/handshake.h"

#include <openssl/crypto.h>

static const uint64_t COOKIE_LIFETIME_NS = 30 * SECOND;

static void challenge(const struct call *call)
{
    struct transport *transport = call->transport;
    struct greeting greeting = greet_briefly(transport, call->tenant, PACKET_CHALLENGE);
    greeting.cookie =
        secret_cookie(transport, &call->arrival->source.host, call->greeting->sender_connection_id,
                      transport->now_ns + transport->clock_origin_ns);
    /* It has a cookie already, so it may well be a replay. */
    transport->counters->dropped_stale += call->tenant && call->greeting->cookie.issued_ns;
    greet_answer(call, &greeting, call->tenant ? STANDING_KEY : STANDING_NONE);
}

static void welcome(const struct call *call, struct connection *connection)
{
    struct greeting greeting = greet_offer(connection, PACKET_WELCOME);
    greet_answer(call, &greeting, STANDING_ADDRESS);
}

/* If ours was the call that opened it, the peer has heard, and we have no Noise answer to give. */
static void welcome_again(const struct call *call, struct connection *connection)
{
    const struct session *session = connection->session;
    call->transport->counters->dropped_duplicate += session != NULL;
    if (!session || !session->called)
        welcome(call, connection);
}

static bool is_translated(const struct call *call)
{
    const struct greeting *hello = call->greeting;
    const struct address *source = &call->arrival->source;
    return hello->source_port != source->port ||
           (hello->sender.host_count && !identity_has_host(&hello->sender, &source->host));
}

static uint64_t cookie_issued_ns(const struct call *call)
{
    return call->greeting->cookie.issued_ns - call->transport->clock_origin_ns;
}

/* `noise` has read the hello, if there is a tenant. */
static void open_for(const struct call *call, struct contact *contact,
                     const struct identity *caller, struct noise *noise)
{
    if (contact->connection && contact->connection->state != CONNECTION_OPENING)
        connection_end(contact->connection, SLEET_ERROR_PEER_RESET);
    struct connection *connection =
        contact->connection ? contact->connection : connection_create(call->transport, contact);
    if (!connection)
        return;
    connection->paths.translated = is_translated(call);
    if ((call->tenant && !session_answer(connection, call->tenant, call->greeting, noise)) ||
        !handshake_establish(connection, call->greeting, caller, call->arrival,
                             cookie_issued_ns(call))) {
        connection_end(connection, SLEET_ERROR_NO_MEMORY);
        return;
    }
    /* It called because it has something to send, and many may be calling at once. */
    flight_credit_set_backlog(connection, true);
    welcome(call, connection);
}

static void accept_caller(const struct call *call, struct contact *contact,
                          const struct identity *caller)
{
    struct transport *transport = call->transport;
    struct noise noise;
    if (call->tenant && !gate_allows_handshake(transport, call->tenant))
        transport->counters->handshakes_over_rate++;
    else if (call->tenant && !session_read_hello(transport, call->tenant, call->greeting, &noise))
        transport->counters->dropped_forged++;
    else
        open_for(call, contact, caller, &noise);
    wipe(&noise, sizeof noise);
}

static void admit_stranger(const struct call *call, const struct identity *caller)
{
    struct transport *transport = call->transport;
    struct contact *contact = gate_has_room_for(transport, call->tenant)
                                  ? transport->events->admit(transport->owner)
                                  : NULL;
    if (!contact) {
        greet_refuse(call, REFUSAL_FULL);
        return;
    }
    contact->tenant = tenant_number(call->tenant);
    if (contact_register(transport, contact, caller))
        accept_caller(call, contact, caller);
}

static struct contact *find_caller(const struct call *call, const struct identity *caller)
{
    sleet_tenant tenant = tenant_number(call->tenant);
    struct contact *contact = contact_find(call->transport, tenant, caller);
    for (size_t index = 0; !contact && index < caller->host_count; index++)
        contact = handshake_stand_in(call->transport, tenant, &caller->hosts[index], caller->port);
    return contact;
}

/* Another endpoint has answered our call at that address since the caller got its cookie. If a dead
 * caller took the connection over, its successor would be left with half of one. */
static bool may_be_predecessor(const struct call *call, const struct contact *contact)
{
    return contact->connection &&
           contact->identity.endpoint_id != call->greeting->sender.endpoint_id &&
           cookie_issued_ns(call) < contact->connection->identified_ns;
}

static bool is_outdated(const struct call *call, const struct contact *contact)
{
    uint64_t issued_ns = cookie_issued_ns(call);
    return (contact && (issued_ns <= contact->changed_ns || may_be_predecessor(call, contact))) ||
           (call->tenant &&
            issued_ns <= gate_departure_ns(call->transport, call->greeting->sender_connection_id));
}

/* Until we have a cookie the other side cannot accept our call, so there is no tie to break. */
static bool stays_caller(const struct connection *connection, const struct identity *other)
{
    return connection->cookie.issued_ns &&
           connection->transport->local.identity.endpoint_id > other->endpoint_id;
}

static void receive_proven_hello(const struct call *call)
{
    const struct greeting *hello = call->greeting;
    struct address listening = call->arrival->source;
    if (!is_translated(call))
        listening.port = hello->sender.port;
    struct identity caller = handshake_reachable_identity(hello, &listening);
    struct contact *contact = find_caller(call, &caller);
    struct connection *connection = contact ? contact->connection : NULL;
    bool calling_too = connection && connection->state == CONNECTION_OPENING;

    if (connection && !calling_too &&
        connection_id_key(connection->remote_id) ==
            connection_id_key(hello->sender_connection_id)) {
        welcome_again(call, connection);
    } else if (is_outdated(call, contact)) {
        challenge(call);
    } else if (calling_too && stays_caller(connection, &caller)) {
        if (!connection->answered_challenge)
            handshake_answer_with_hello(connection, call->arrival);
    } else if (call->transport->closing && !calling_too) {
        /* No refusal: the caller goes on trying, and reaches a successor on this port. */
        call->transport->counters->dropped_stale++;
    } else if (contact) {
        accept_caller(call, contact, &caller);
    } else {
        admit_stranger(call, &caller);
    }
}

static bool has_valid_cookie(const struct call *call)
{
    const struct greeting *hello = call->greeting;
    if (call->transport->now_ns - cookie_issued_ns(call) > COOKIE_LIFETIME_NS)
        return false;
    struct cookie right = secret_cookie(call->transport, &call->arrival->source.host,
                                        hello->sender_connection_id, hello->cookie.issued_ns);
    return CRYPTO_memcmp(right.proof, hello->cookie.proof, sizeof right.proof) == 0;
}

void accept_hello(const struct call *call)
{
    const struct greeting *hello = call->greeting;
    uint64_t own_id = call->transport->local.identity.endpoint_id;
    bool is_own = hello->sender.endpoint_id == own_id;
    if (hello->version < PROTOCOL_VERSION)
        greet_refuse(call, REFUSAL_VERSION);
    else if (hello->wanted_endpoint_id && hello->wanted_endpoint_id != own_id)
        greet_refuse(call, REFUSAL_OTHER_ENDPOINT);
    else if (is_own && tenant_number(call->tenant))
        greet_refuse(call, REFUSAL_FULL); /* an endpoint is its own peer only in tenant 0 */
    else if (is_own || !has_valid_cookie(call))
        challenge(call);
    else
        receive_proven_hello(call);
}
