/* Opening a connection:
 *
 *     caller                 listener
 *     HELLO            ->
 *                      <-    CHALLENGE, with a cookie; nothing is stored
 *     HELLO + cookie   ->    open
 *     open             <-    WELCOME
 *
 * A cookie also says when it was issued. One from before the contact's last change may belong to a
 * delayed packet, and is challenged again, so only a live caller can replace a connection. When
 * both sides call at once, the one with the larger endpoint ID stays the caller. */
#include "transport/connection.h"

#include "transport/connection_id.h"

#include <openssl/crypto.h>

static const uint64_t COOKIE_LIFETIME_NS = 30 * SECOND;

static struct greeting make_greeting(const struct transport *transport, uint8_t type,
                                     uint8_t socket, const struct host *remote)
{
    struct greeting greeting = {
        .type = type,
        .version = PROTOCOL_VERSION,
        .packet_limit_bytes = (uint16_t)connection_packet_limit(transport, remote),
        .source_port = transport->local.socket_ports[socket],
        .sender = transport->local.identity,
    };
    /* With no hosts, an answer to an unproven address is never longer than its question. */
    if (!transport->local.bound || type == PACKET_CHALLENGE || type == PACKET_REFUSAL)
        greeting.sender.host_count = 0;
    return greeting;
}

static void add_offer(struct connection *connection, struct greeting *greeting)
{
    struct transport *transport = connection->transport;
    greeting->sender_connection_id = connection->local_id;
    greeting->features = OWN_FEATURES;
    greeting->flight_credit_bytes = flight_credit_share(transport);
    greeting->memory_credit_bytes = transport->events->opening_credit(connection->contact);
}

static size_t write_hello(struct connection *connection, uint8_t *packet, uint8_t socket,
                          const struct host *remote)
{
    const struct contact *contact = connection->contact;
    struct greeting hello = make_greeting(connection->transport, PACKET_HELLO, socket, remote);
    add_offer(connection, &hello);
    hello.wanted_endpoint_id = contact->pinned ? contact->identity.endpoint_id : 0;
    hello.echo_ns = connection_now_ns(connection) + connection->transport->clock_origin_ns;
    hello.cookie = connection->cookie;
    return greeting_write(packet, &hello);
}

void handshake_write_hello(struct connection *connection, struct burst *burst)
{
    paths_address(&connection->paths, connection->paths.current, burst);
    burst->length = write_hello(connection, burst->bytes, burst->socket, &burst->destination.host);
    connection->answered_challenge = false;
}

/* Goes back the way that is known to work. */
static void answer_with_hello(struct connection *connection, const struct arrival *arrival)
{
    struct reply *reply = transport_queue_reply(connection->transport, arrival);
    if (reply)
        reply->length =
            (uint8_t)write_hello(connection, reply->bytes, arrival->socket, &arrival->source.host);
}

static void answer(struct transport *transport, const struct greeting *hello,
                   const struct arrival *arrival, struct greeting *greeting)
{
    greeting->receiver_connection_id = hello->sender_connection_id;
    greeting->echo_ns = hello->echo_ns;
    struct reply *reply = transport_queue_reply(transport, arrival);
    if (reply)
        reply->length = (uint8_t)greeting_write(reply->bytes, greeting);
}

static void challenge(struct transport *transport, const struct greeting *hello,
                      const struct arrival *arrival)
{
    struct greeting greeting =
        make_greeting(transport, PACKET_CHALLENGE, arrival->socket, &arrival->source.host);
    greeting.cookie = secret_cookie(transport, &arrival->source.host, hello->sender_connection_id,
                                    transport->now_ns + transport->clock_origin_ns);
    answer(transport, hello, arrival, &greeting);
}

static void refuse(struct transport *transport, const struct greeting *hello,
                   const struct arrival *arrival, enum refusal refusal)
{
    struct greeting greeting =
        make_greeting(transport, PACKET_REFUSAL, arrival->socket, &arrival->source.host);
    greeting.refusal = (uint8_t)refusal;
    transport->counters->connections_refused++;
    answer(transport, hello, arrival, &greeting);
}

static void welcome(struct connection *connection, const struct greeting *hello,
                    const struct arrival *arrival)
{
    struct greeting greeting = make_greeting(connection->transport, PACKET_WELCOME, arrival->socket,
                                             &arrival->source.host);
    add_offer(connection, &greeting);
    answer(connection->transport, hello, arrival, &greeting);
}

static bool is_translated(const struct greeting *hello, const struct address *source)
{
    return hello->source_port != source->port ||
           (hello->sender.host_count && !identity_has_host(&hello->sender, &source->host));
}

/* The hosts that a peer lists are of use only if we reach it at one of them. */
static struct identity reachable_identity(const struct greeting *greeting,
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

/* The contact that stands for this address, whoever was there before. */
static struct contact *stand_in(struct transport *transport, const struct host *host, uint16_t port)
{
    struct contact *contact =
        contact_find(transport, &(struct identity){.hosts = {*host}, .port = port});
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
        struct contact *other = stand_in(transport, &remote->hosts[index], remote->port);
        if (other && other != contact &&
            (!other->connection || other->connection->state == CONNECTION_OPENING))
            contact_make_alias(transport, other, contact);
    }
}

static bool establish(struct connection *connection, const struct greeting *greeting,
                      const struct identity *remote, const struct arrival *arrival,
                      uint64_t asked_ns)
{
    struct transport *transport = connection->transport;
    uint64_t remote_id = connection_id_join(greeting->sender_connection_id, connection->local_id);
    if (!contact_set_endpoint(transport, connection->contact, greeting->sender.endpoint_id) ||
        !map_put(&transport->connections_by_remote_id, transport->pool, remote_id, connection))
        return false;
    connection->remote_id = remote_id;
    connection->local_id = connection_id_join(connection->local_id, remote_id);
    connection->state = CONNECTION_OPEN;
    share_join(connection, NULL, CLASS_DEFAULT);
    connection->repeat = (struct repeat){0};
    connection->recovery.silence_ns = 0;
    connection->receiver.heard_ns = transport->now_ns;
    connection->sender.flight_credit_bytes = greeting->flight_credit_bytes;
    uint64_t limit_bytes = min_u64(connection_packet_limit(transport, &arrival->source.host),
                                   greeting->packet_limit_bytes);
    paths_lay(&connection->paths, &transport->local, remote, limit_bytes);
    paths_observe(&connection->paths, arrival, 0);
    paths_pick_first(&connection->paths, &transport->local, arrival->socket, connection->local_id);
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

static struct contact *find_by_address(struct transport *transport, const struct identity *caller)
{
    for (size_t index = 0; index < caller->host_count; index++) {
        struct contact *contact = stand_in(transport, &caller->hosts[index], caller->port);
        if (contact)
            return contact;
    }
    return NULL;
}

static void accept_caller(struct transport *transport, struct contact *contact,
                          const struct greeting *hello, const struct identity *caller,
                          const struct arrival *arrival)
{
    if (contact->connection && contact->connection->state != CONNECTION_OPENING)
        connection_end(contact->connection, SLEET_ERROR_PEER_RESET);
    struct connection *connection =
        contact->connection ? contact->connection : connection_create(transport, contact);
    if (!connection)
        return;
    connection->paths.translated = is_translated(hello, &arrival->source);
    if (!establish(connection, hello, caller, arrival,
                   hello->cookie.issued_ns - transport->clock_origin_ns)) {
        connection_end(connection, SLEET_ERROR_NO_MEMORY);
        return;
    }
    /* It called because it has something to send, and many may be calling at once. */
    flight_credit_set_backlog(connection, true);
    welcome(connection, hello, arrival);
}

static void admit_stranger(struct transport *transport, const struct greeting *hello,
                           const struct identity *caller, const struct arrival *arrival)
{
    struct contact *contact = transport->events->admit(transport->owner);
    if (!contact)
        refuse(transport, hello, arrival, REFUSAL_FULL);
    else if (contact_register(transport, contact, caller))
        accept_caller(transport, contact, hello, caller, arrival);
}

/* Until we have a cookie the other side cannot accept our call, so there is no tie to break. */
static bool stays_caller(const struct connection *connection, const struct identity *other)
{
    return connection->cookie.issued_ns &&
           connection->transport->local.identity.endpoint_id > other->endpoint_id;
}

static void receive_proven_hello(struct transport *transport, const struct greeting *hello,
                                 const struct arrival *arrival)
{
    struct address listening = arrival->source;
    if (!is_translated(hello, &arrival->source))
        listening.port = hello->sender.port;
    struct identity caller = reachable_identity(hello, &listening);
    struct contact *contact = contact_find(transport, &caller);
    if (!contact)
        contact = find_by_address(transport, &caller);
    struct connection *connection = contact ? contact->connection : NULL;
    bool calling_too = connection && connection->state == CONNECTION_OPENING;

    if (connection && !calling_too &&
        connection_id_key(connection->remote_id) ==
            connection_id_key(hello->sender_connection_id)) {
        welcome(connection, hello, arrival);
    } else if (contact &&
               hello->cookie.issued_ns - transport->clock_origin_ns <= contact->changed_ns) {
        challenge(transport, hello, arrival);
    } else if (calling_too && stays_caller(connection, &caller)) {
        if (!connection->answered_challenge)
            answer_with_hello(connection, arrival);
    } else if (transport->closing && !calling_too) {
        /* No refusal: the caller goes on trying, and reaches a successor on this port. */
        transport->counters->dropped_stale++;
    } else if (contact) {
        accept_caller(transport, contact, hello, &caller, arrival);
    } else {
        admit_stranger(transport, hello, &caller, arrival);
    }
}

static bool has_valid_cookie(const struct transport *transport, const struct greeting *hello,
                             const struct arrival *arrival)
{
    if (transport->now_ns + transport->clock_origin_ns - hello->cookie.issued_ns >
        COOKIE_LIFETIME_NS)
        return false;
    struct cookie right = secret_cookie(transport, &arrival->source.host,
                                        hello->sender_connection_id, hello->cookie.issued_ns);
    return CRYPTO_memcmp(right.proof, hello->cookie.proof, sizeof right.proof) == 0;
}

static void receive_hello(struct transport *transport, const struct greeting *hello,
                          const struct arrival *arrival)
{
    uint64_t own_id = transport->local.identity.endpoint_id;
    if (hello->version < PROTOCOL_VERSION)
        refuse(transport, hello, arrival, REFUSAL_VERSION);
    else if (hello->wanted_endpoint_id && hello->wanted_endpoint_id != own_id)
        refuse(transport, hello, arrival, REFUSAL_OTHER_ENDPOINT);
    else if (hello->sender.endpoint_id == own_id || !has_valid_cookie(transport, hello, arrival))
        challenge(transport, hello, arrival);
    else
        receive_proven_hello(transport, hello, arrival);
}

/* Learns who answered. False if that ends this handshake or the answer is not for it. */
static bool identify_listener(struct connection *connection, const struct greeting *greeting)
{
    struct transport *transport = connection->transport;
    struct contact *contact = connection->contact;
    struct contact *known = contact_find(transport, &greeting->sender);
    if (known == contact)
        return true;
    if (contact->pinned) {
        transport->counters->dropped_stale++;
        return false;
    }
    if (known) {
        contact_make_alias(transport, contact, known);
        return false;
    }
    return contact_set_endpoint(transport, contact, greeting->sender.endpoint_id);
}

static void receive_challenge(struct connection *connection, const struct greeting *greeting,
                              const struct arrival *arrival)
{
    connection->cookie = greeting->cookie;
    /* Once for each try, so that a cookie that is never accepted cannot start a storm. */
    if (!connection->answered_challenge)
        answer_with_hello(connection, arrival);
    connection->answered_challenge = true;
}

static void receive_welcome(struct connection *connection, const struct greeting *greeting,
                            const struct arrival *arrival)
{
    const struct identity *called = &connection->contact->identity;
    struct address known = identity_address(called);
    if (identity_has_host(called, &arrival->source.host))
        known.host = arrival->source.host;
    struct identity remote = reachable_identity(greeting, &known);
    if (!establish(connection, greeting, &remote, arrival,
                   greeting->echo_ns - connection->transport->clock_origin_ns))
        connection_end(connection, SLEET_ERROR_NO_MEMORY);
}

void handshake_receive(struct transport *transport, const struct greeting *greeting,
                       const struct arrival *arrival)
{
    if (greeting->type == PACKET_HELLO) {
        receive_hello(transport, greeting, arrival);
        return;
    }
    struct connection *connection = map_get(&transport->connections_by_local_id,
                                            connection_id_key(greeting->receiver_connection_id));
    if (!connection || connection->state != CONNECTION_OPENING ||
        connection->local_id != greeting->receiver_connection_id)
        transport->counters->dropped_stale++;
    else if (greeting->type == PACKET_REFUSAL && greeting->refusal == REFUSAL_OTHER_ENDPOINT)
        connection_end(connection, SLEET_ERROR_PEER_RESET);
    else if (greeting->type == PACKET_REFUSAL || greeting->version != PROTOCOL_VERSION)
        connection_end(connection, SLEET_ERROR_PEER_REFUSED);
    else if (!identify_listener(connection, greeting))
        return;
    else if (greeting->type == PACKET_CHALLENGE)
        receive_challenge(connection, greeting, arrival);
    else
        receive_welcome(connection, greeting, arrival);
}
