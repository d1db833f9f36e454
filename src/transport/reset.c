/* Learning that the peer no longer has a connection.
 *
 * A restarted peer knows neither the connection's keys nor whose it was, so anyone could have made
 * its reset. An encrypted connection takes one only as a reason to ask:
 *
 *     we                      peer
 *     packet            ->
 *                       <-    RESET
 *     INQUIRY, sealed   ->
 *     ended             <-    REFUSAL, sealed: there is no such connection
 *
 * A successor without the key cannot seal its answer, and one in another place may be a bystander
 * to whom the inquiry was diverted. Those are believed only once the peer has long been silent. */
#include "transport/connection_id.h"
#include "transport/handshake.h"
#include "transport/routing.h"

static const uint64_t CONVINCING_SILENCE_NS = 3 * SECOND;

/* Shorter than any packet that provokes it, and never answered with another. */
void reset_answer(struct transport *transport, uint64_t connection_id,
                  const struct arrival *arrival)
{
    struct reply *reply = gate_queue_reply(transport, arrival, STANDING_NONE);
    if (reply)
        reply->length = (uint16_t)reset_write(reply->bytes, connection_id);
}

/* To an address that the handshake proved, and not to wherever a packet claims to come from. */
static void send_to_peer(struct connection *connection, struct greeting *greeting)
{
    struct burst way;
    paths_address(&connection->paths, connection->paths.current, &way);
    greeting->receiver_connection_id = connection->remote_id;
    greeting->sender_connection_id = connection->local_id;
    struct transport *transport = connection->transport;
    if (way.course && !router_get(transport))
        return;
    struct reply *reply = greet_back(
        transport, greeting, &(struct arrival){.source = way.destination, .socket = way.socket},
        STANDING_ADDRESS);
    if (reply && way.course)
        *router_reply_course(transport, reply) = *way.course;
}

static void send_refusal(struct connection *connection, enum refusal refusal)
{
    struct greeting greeting =
        greet_briefly(connection->transport, connection_tenant(connection), PACKET_REFUSAL);
    greeting.refusal = (uint8_t)refusal;
    send_to_peer(connection, &greeting);
}

void reset_confirm_close(struct connection *connection, const struct arrival *arrival)
{
    if (connection->encrypted)
        send_refusal(connection, REFUSAL_NO_CONNECTION);
    else
        reset_answer(connection->transport, connection->local_id, arrival);
}

void contact_expel(struct transport *transport, struct contact *contact)
{
    struct connection *connection = contact->connection;
    if (!connection) {
        transport->events->ended(contact, SLEET_ERROR_WRONG_KEY);
        return;
    }
    if (connection->session && connection->state != CONNECTION_OPENING)
        send_refusal(connection, REFUSAL_KEY);
    connection_end(connection, SLEET_ERROR_WRONG_KEY);
}

/* A true reset answers a packet, so a flood of false ones gets few inquiries. */
static void inquire(struct connection *connection)
{
    struct session *session = connection->session;
    uint64_t now_ns = connection_now_ns(connection);
    if (session->inquired_number == connection->flight.next_number ||
        now_ns - session->inquired_ns < connection_jitter_ns(connection))
        return;
    session->inquired_number = connection->flight.next_number;
    session->inquired_ns = now_ns;
    struct greeting inquiry = greet_briefly(connection->transport, session->tenant, PACKET_INQUIRY);
    send_to_peer(connection, &inquiry);
}

void reset_receive(struct transport *transport, uint64_t connection_id)
{
    struct connection *connection = map_get(&transport->connections_by_remote_id, connection_id);
    if (!connection) {
        transport->counters->dropped_stale++;
    } else if (connection->encrypted) {
        transport->counters->dropped_forged++;
        inquire(connection);
    } else {
        connection_end(connection, SLEET_ERROR_PEER_RESET);
    }
}

void reset_receive_inquiry(const struct call *call)
{
    uint64_t id = call->greeting->receiver_connection_id;
    const struct connection *connection =
        map_get(&call->transport->connections_by_local_id, connection_id_key(id));
    /* While we are opening, the welcome may be on its way. */
    bool has_it = connection && connection_tenant(connection) == call->tenant &&
                  (connection->state == CONNECTION_OPENING || connection->local_id == id);
    /* Our own inquiry, turned back on us, names a connection that only the peer has. */
    bool is_own = call->greeting->sender.endpoint_id == call->transport->local.identity.endpoint_id;
    if (has_it || is_own)
        call->transport->counters->dropped_stale++;
    else
        greet_refuse(call, REFUSAL_NO_CONNECTION);
}

static bool has_long_been_silent(const struct connection *connection)
{
    uint64_t long_ns =
        min_u64(CONVINCING_SILENCE_NS, connection->transport->config->timeout_ns / 2);
    return connection->recovery.silence_ns >= long_ns &&
           connection_now_ns(connection) - connection->receiver.heard_ns >= long_ns;
}

void reset_receive_refusal(struct connection *connection, const struct greeting *refusal,
                           bool authentic)
{
    bool for_key = refusal->refusal == REFUSAL_KEY;
    bool proven = authentic && refusal->seal.place == connection->session->peer_place;
    if (!for_key && (!authentic || refusal->refusal != REFUSAL_NO_CONNECTION))
        connection->transport->counters->dropped_stale++;
    else if (!proven && !has_long_been_silent(connection))
        connection->transport->counters->dropped_forged++;
    else
        connection_end(connection, for_key ? SLEET_ERROR_WRONG_KEY : SLEET_ERROR_PEER_RESET);
}
