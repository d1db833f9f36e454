/* Opening a connection:
 *
 *     caller                 listener
 *     HELLO            ->
 *                      <-    CHALLENGE, with a cookie; nothing is stored
 *     HELLO + cookie   ->    open
 *     open             <-    WELCOME
 *
 * With a key, each of them has a seal, and the hello and the welcome carry the two Noise messages.
 * This is the caller's side, and what both do; accept.c has the listener's. */
#include "transport/handshake.h"

#include "transport/connection_id.h"
#include "transport/routing.h"
#include "transport/shortcut.h"

/* A listener without our key cannot seal its refusal, so anyone could have made it. It is believed
 * once it has been the only answer for this long. */
static const uint64_t CONVINCING_REFUSALS_NS = SECOND;

static struct greeting make_hello(struct connection *connection)
{
    const struct contact *contact = connection->contact;
    struct greeting hello = greet_offer(connection, PACKET_HELLO);
    hello.wanted_endpoint_id = contact->pinned ? contact->identity.endpoint_id : 0;
    hello.echo_ns = connection_now_ns(connection) + connection->transport->clock_origin_ns;
    hello.cookie = connection->cookie;
    return hello;
}

void handshake_write_hello(struct connection *connection, struct burst *burst)
{
    struct greeting hello = make_hello(connection);
    paths_address(&connection->paths, connection->paths.current, burst);
    burst->length = greet_write(connection->transport, &hello, burst->socket,
                                &burst->destination.host, burst->bytes);
    reports_ask(connection, burst);
    connection->answered_challenge = false;
}

void handshake_answer_with_hello(struct connection *connection, const struct arrival *arrival)
{
    struct greeting hello = make_hello(connection);
    greet_back(connection->transport, &hello, arrival, STANDING_ADDRESS);
}

struct identity handshake_reachable_identity(const struct greeting *greeting,
                                             const struct address *known)
{
    struct identity identity = greeting->sender;
    if (known->port != identity.port || !identity_has_host(&identity, &known->host)) {
        identity.hosts[0] = known->host;
        identity.host_count = 1;
        identity.port = known->port;
    }
    return identity;
}

struct contact *handshake_stand_in(struct transport *transport, sleet_tenant tenant,
                                   const struct host *host, uint16_t port)
{
    struct contact *contact =
        contact_find(transport, tenant, &(struct identity){.hosts = {*host}, .port = port});
    while (contact && contact->alias_of)
        contact = contact->alias_of;
    return contact && !contact->pinned ? contact : NULL;
}

/* A peer may have been added by name and by address too. Those contacts must become one before its
 * first message, which would otherwise pass over the receives that were posted for the others. */
static void gather_aliases(struct transport *transport, struct contact *contact,
                           const struct identity *remote)
{
    for (size_t index = 0; index < remote->host_count; index++) {
        struct contact *other =
            handshake_stand_in(transport, contact->tenant, &remote->hosts[index], remote->port);
        if (other && other != contact &&
            (!other->connection || other->connection->state == CONNECTION_OPENING))
            contact_make_alias(transport, other, contact);
    }
}

bool handshake_establish(struct connection *connection, const struct greeting *greeting,
                         const struct identity *remote, const struct arrival *arrival,
                         uint64_t asked_ns)
{
    struct transport *transport = connection->transport;
    uint64_t remote_id = connection_id_join(greeting->sender_connection_id, connection->local_id);
    /* The peer chose most of that ID, and must not take another connection's. */
    if (map_get(&transport->connections_by_remote_id, remote_id) ||
        !contact_set_endpoint(transport, connection->contact, greeting->sender.endpoint_id) ||
        !map_put(&transport->connections_by_remote_id, transport->pool, remote_id, connection))
        return false;
    connection->remote_id = remote_id;
    connection->local_id = connection_id_join(connection->local_id, remote_id);
    connection->state = CONNECTION_OPEN;
    struct tenant *tenant = connection_tenant(connection);
    share_join(connection, tenant ? &tenant->share : NULL, greeting->traffic_class);
    connection->repeat = (struct repeat){0};
    connection->recovery.silence_ns = 0;
    connection->receiver.heard_ns = transport->now_ns;
    connection->sender.flight_credit_bytes = greeting->flight_credit_bytes;
    uint64_t limit_bytes = min_u64(connection_packet_limit(transport, &arrival->source.host),
                                   greeting->packet_limit_bytes);
    routing_destroy(connection);
    paths_lay(&connection->paths, &transport->local, remote, limit_bytes);
    if (!routing_start(connection, arrival, greeting->type == PACKET_WELCOME))
        return false;
    round_trip_start(&connection->round_trip,
                     clamp_u64(excess(arrival->arrived_ns, asked_ns), MICROSECOND, SECOND));
    congestion_start(&connection->congestion, transport->config, limit_bytes, transport->now_ns);
    connection->contact->changed_ns = transport->now_ns;
    connection->contact->features = greeting->features;
    transport->counters->connections_opened++;
    connection_wake(connection);
    transport->events->opened(connection->contact, greeting->memory_credit_bytes);
    gather_aliases(transport, connection->contact, remote);
    return true;
}

/* Only an answer to a hello that left after we heard from one listener shows that another has taken
 * its place. If we opened with a dead one, its successor would be left with half a connection. */
static bool may_be_from_predecessor(const struct connection *connection,
                                    const struct greeting *answer)
{
    return answer->echo_ns - connection->transport->clock_origin_ns < connection->identified_ns;
}

/* Learns who answered. False if that ends this handshake or the answer is not for it. */
static bool identify_listener(struct connection *connection, const struct greeting *greeting)
{
    struct transport *transport = connection->transport;
    struct contact *contact = connection->contact;
    struct contact *known = contact_find(transport, contact->tenant, &greeting->sender);
    if (known == contact)
        return true;
    if (contact->pinned || may_be_from_predecessor(connection, greeting)) {
        transport->counters->dropped_stale++;
        return false;
    }
    if (known) {
        contact_make_alias(transport, contact, known);
        return false;
    }
    connection->identified_ns = transport->now_ns;
    return contact_set_endpoint(transport, contact, greeting->sender.endpoint_id);
}

static void receive_challenge(struct connection *connection, const struct greeting *greeting,
                              const struct arrival *arrival)
{
    connection->cookie = greeting->cookie;
    /* Once for each try, so that a cookie that is never accepted cannot start a storm. */
    if (!connection->answered_challenge)
        handshake_answer_with_hello(connection, arrival);
    connection->answered_challenge = true;
}

static void receive_welcome(struct connection *connection, const struct greeting *greeting,
                            const struct arrival *arrival)
{
    const struct identity *called = &connection->contact->identity;
    struct address known = identity_address(called);
    if (identity_has_host(called, &arrival->source.host))
        known.host = arrival->source.host;
    struct identity remote = handshake_reachable_identity(greeting, &known);
    if (connection->session && !session_read_welcome(connection, greeting))
        connection->transport->counters->dropped_forged++;
    else if (!handshake_establish(connection, greeting, &remote, arrival,
                                  greeting->echo_ns - connection->transport->clock_origin_ns))
        connection_end(connection, SLEET_ERROR_NO_MEMORY);
    else if (!connection->paths.routing)
        shortcut_offer(connection);
}

static void end_for_wrong_key(struct connection *connection)
{
    connection->transport->counters->handshakes_wrong_key++;
    connection_end(connection, SLEET_ERROR_WRONG_KEY);
}

static void receive_refusal(struct connection *connection, const struct greeting *greeting)
{
    if (greeting->refusal == REFUSAL_KEY)
        end_for_wrong_key(connection);
    else if (greeting->refusal != REFUSAL_OTHER_ENDPOINT)
        connection_end(connection, SLEET_ERROR_PEER_REFUSED);
    else if (connection->contact->pinned)
        connection_end(connection, SLEET_ERROR_PEER_RESET);
    else /* It answers a hello from before the contact came to stand for whoever is there. */
        connection->transport->counters->dropped_stale++;
}

/* Not only a refusal: a listener of the first release skips our seal, and sends a bare challenge.
 */
static void receive_unsealed_answer(struct connection *connection)
{
    struct session *session = connection->session;
    uint64_t silence_ns = connection->recovery.silence_ns;
    connection->transport->counters->dropped_forged++;
    session->doubt_ns = min_u64(session->doubt_ns, silence_ns);
    if (silence_ns - session->doubt_ns >=
        min_u64(CONVINCING_REFUSALS_NS, connection->transport->config->timeout_ns / 2))
        end_for_wrong_key(connection);
}

static void receive_answer_to_hello(struct connection *connection, const struct greeting *greeting,
                                    const struct arrival *arrival)
{
    if (connection->session)
        connection->session->doubt_ns = NEVER;
    if (greeting->type == PACKET_REFUSAL)
        receive_refusal(connection, greeting);
    else if (greeting->version != PROTOCOL_VERSION)
        connection_end(connection, SLEET_ERROR_PEER_REFUSED);
    else if (!identify_listener(connection, greeting))
        return;
    else if (greeting->type == PACKET_CHALLENGE)
        receive_challenge(connection, greeting, arrival);
    else
        receive_welcome(connection, greeting, arrival);
}

static void receive_answer(struct transport *transport, const struct greeting *greeting,
                           const struct arrival *arrival)
{
    struct connection *connection = map_get(&transport->connections_by_local_id,
                                            connection_id_key(greeting->receiver_connection_id));
    const struct tenant *tenant = connection ? connection_tenant(connection) : NULL;
    bool opening = connection && connection->state == CONNECTION_OPENING;
    bool may_end_it = tenant && greeting->type == PACKET_REFUSAL;
    bool sealed = greeting->seal.present;
    if (!(opening || may_end_it) || connection->local_id != greeting->receiver_connection_id)
        transport->counters->dropped_stale++;
    else if (sealed && !(tenant && greeting_seal_is_right(greeting, &tenant->keys.seal)))
        transport->counters->dropped_forged++;
    else if (!opening)
        reset_receive_refusal(connection, greeting, sealed);
    else if (tenant && !sealed)
        receive_unsealed_answer(connection);
    else
        receive_answer_to_hello(connection, greeting, arrival);
}

static void receive_call(struct transport *transport, const struct greeting *greeting,
                         const struct arrival *arrival)
{
    const struct seal *seal = &greeting->seal;
    struct call call = {transport, greeting, arrival,
                        seal->present ? tenant_with_key_id(transport, seal->key_id) : NULL};
    bool is_hello = greeting->type == PACKET_HELLO;
    if (!is_hello && !seal->present) {
        transport->counters->dropped_malformed++;
    } else if (!call.tenant && (seal->present || transport->needs_key)) {
        transport->counters->handshakes_wrong_key++;
        greet_refuse(&call, REFUSAL_KEY);
    } else if (call.tenant && !greeting_seal_is_right(greeting, &call.tenant->keys.seal)) {
        transport->counters->dropped_forged++;
    } else if (is_hello) {
        accept_hello(&call);
    } else {
        reset_receive_inquiry(&call);
    }
}

void handshake_receive(struct transport *transport, const struct greeting *greeting,
                       const struct arrival *arrival)
{
    if (greeting->type == PACKET_HELLO || greeting->type == PACKET_INQUIRY)
        receive_call(transport, greeting, arrival);
    else
        receive_answer(transport, greeting, arrival);
}
