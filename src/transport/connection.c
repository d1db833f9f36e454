/* A connection's beginning and end. */
#include "transport/connection.h"

#include "transport/connection_id.h"
#include "transport/routing.h"
#include "transport/session.h"
#include "transport/shortcut.h"
#include "transport/tally.h"

enum { IPV4_UDP_HEADER_BYTES = 28, IPV6_UDP_HEADER_BYTES = 48 };

/* The paths follow the connection in the same block. */
static size_t connection_bytes(const struct transport *transport)
{
    return sizeof(struct connection) + path_table_bytes(&transport->local);
}

uint64_t connection_packet_limit(const struct transport *transport, const struct host *remote)
{
    const struct local_setup *local = &transport->local;
    bool same_host = host_is_loopback(remote) || identity_has_host(&local->identity, remote);
    uint64_t mtu_bytes = same_host ? local->loopback_mtu_bytes : local->mtu_bytes;
    uint64_t header_bytes = host_is_ipv4(remote) ? IPV4_UDP_HEADER_BYTES : IPV6_UDP_HEADER_BYTES;
    return clamp_u64(excess(mtu_bytes, header_bytes), BASE_PACKET_BYTES, MAX_PACKET_BYTES);
}

static uint64_t draw_unused_id(struct transport *transport)
{
    for (;;) {
        uint64_t id = secret_draw(transport);
        if (!map_get(&transport->connections_by_local_id, connection_id_key(id)))
            return id;
    }
}

struct connection *connection_create(struct transport *transport, struct contact *contact)
{
    struct connection *connection = pool_take_zeroed(transport->pool, connection_bytes(transport));
    if (!connection)
        return NULL;
    if (!timer_heap_add(&transport->timers, transport->pool, &connection->timer)) {
        pool_give(transport->pool, connection, connection_bytes(transport));
        return NULL;
    }
    connection->transport = transport;
    connection->contact = contact;
    contact->connection = connection;
    connection->local_id = draw_unused_id(transport);
    list_init(&connection->ready_link);
    connection->member.share = &transport->shares.keyless;
    connection->member.traffic_class = (uint8_t)transport->config->traffic_class;
    for (size_t priority = 0; priority < PRIORITY_COUNT; priority++)
        list_init(&connection->sender.queues[priority]);
    connection->sender.express_number = NEVER;
    list_init(&connection->receiver.backlog_link);
    connection->receiver.ack_due_ns = NEVER;
    connection->receiver.socket_drops_at_start = transport->counters->socket_drops;
    /* Sequence numbers start at 1, so the first range always ends at the first missing one. */
    connection->sender.next_sequence = 1;
    range_set_add(&connection->receiver.sequences, (struct range){0, 1});
    connection->paths.all = (struct path *)(connection + 1);
    connection->paths.counters = transport->counters;
    if (map_put(&transport->connections_by_local_id, transport->pool,
                connection_id_key(connection->local_id), connection))
        return connection;
    connection_destroy(connection);
    return NULL;
}

void connection_destroy(struct connection *connection)
{
    struct transport *transport = connection->transport;
    struct pool *pool = transport->pool;
    if (transport->postponed.connection == connection)
        transport->postponed.connection = NULL;
    if (connection->shortcut)
        shortcut_detach(connection->shortcut);
    queue_clear(connection, 0);
    routing_destroy(connection);
    session_destroy(connection);
    tally_stop(connection);
    range_set_trim(&connection->receiver.packets, pool, NEVER);
    range_set_trim(&connection->receiver.sequences, pool, NEVER);
    flight_credit_set_backlog(connection, false);
    list_remove(&connection->ready_link);
    timer_heap_remove(&transport->timers, pool, &connection->timer);
    map_remove(&transport->connections_by_local_id, pool, connection_id_key(connection->local_id),
               connection);
    map_remove(&transport->connections_by_remote_id, pool, connection->remote_id, connection);
    connection->contact->connection = NULL;
    connection->contact->changed_ns = transport->now_ns;
    pool_give(pool, connection, connection_bytes(transport));
}

KEPT_APART void connection_end(struct connection *connection, int status)
{
    struct transport *transport = connection->transport;
    struct contact *contact = connection->contact;
    if (connection->state != CONNECTION_CLOSING && status != SLEET_ERROR_PEER_CLOSED)
        transport->counters->connections_failed++;
    if (status == SLEET_ERROR_UNREACHABLE && connection->paths.routing)
        reports_conclude(connection);
    if (connection->shortcut)
        shortcut_reap(connection->shortcut);
    connection_destroy(connection);
    transport->events->ended(contact, status);
}

KEPT_APART static bool call(struct transport *transport, struct contact *contact)
{
    struct connection *connection =
        tenant_exists(transport, contact->tenant) ? connection_create(transport, contact) : NULL;
    if (!connection)
        return false;
    struct tenant *tenant = tenant_find(transport, contact->tenant);
    paths_lay(&connection->paths, &transport->local, &contact->identity, BASE_PACKET_BYTES);
    if ((tenant && !session_call(connection, tenant)) || !routing_start(connection, NULL, true)) {
        connection_destroy(connection);
        return false;
    }
    timers_start_repeating(connection, 10 * transport->config->jitter_ns);
    return true;
}

bool contact_connect(struct transport *transport, struct contact *contact)
{
    return contact->connection || call(transport, contact);
}

int contact_connect_failure(const struct transport *transport, const struct contact *contact)
{
    return tenant_exists(transport, contact->tenant) ? SLEET_ERROR_NO_MEMORY
                                                     : SLEET_ERROR_WRONG_KEY;
}

void connection_close_if_delivered(struct connection *connection)
{
    if (!connection->close_when_delivered || connection->state != CONNECTION_OPEN ||
        connection->sender.messages_undelivered)
        return;
    connection->state = CONNECTION_CLOSING;
    timers_start_repeating(connection, 2 * connection->round_trip.response.smoothed_ns +
                                           2 * connection_jitter_ns(connection));
}

void contact_close(struct contact *contact)
{
    struct connection *connection = contact->connection;
    if (connection->state == CONNECTION_OPENING) {
        connection_end(connection, SLEET_ERROR_PEER_CLOSED);
        return;
    }
    connection->close_when_delivered = true;
    connection_close_if_delivered(connection);
}
