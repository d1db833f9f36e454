/* The receiver's say in how much may be on its way. The room in its socket is split among the
 * tenants that have a backlog, and evenly among the backlogged peers of each. That keeps the socket
 * from overflowing and bounds an incast. */
#include "transport/connection.h"

/* A backlogged peer that is quiet for this long has stopped, or died. */
static const uint64_t BACKLOG_LIFETIME_NS = 50 * MILLISECOND;

/* Sockets charge for buffers, not bytes, and some devices use large buffers. So the room that is
 * offered shrinks with each overflow, and creeps back. */
static const double SHRINK_FACTOR = 0.75;
static const double REGROW_FACTOR = 1.02;
static const double LEAST_ROOM_SHARE = 0.125;
static const uint64_t ROOM_CHANGE_INTERVAL_NS = 2 * MILLISECOND;

static void count_backlog(struct transport *transport, struct share *share, int change)
{
    int tenant_change = !share->backlogged_count;
    transport->backlogged_count += change;
    share->backlogged_count += change;
    tenant_change -= !share->backlogged_count;
    transport->shares.backlogged_tenants += tenant_change;
    transport->shares.backlogged_weight += (int64_t)tenant_change * share->weight;
}

void flight_credit_set_backlog(struct connection *connection, bool backlog)
{
    struct transport *transport = connection->transport;
    struct list *link = &connection->receiver.backlog_link;
    if (backlog != list_is_linked(link))
        count_backlog(transport, connection->member.share, backlog ? 1 : -1);
    list_remove(link);
    if (backlog)
        list_append(&transport->backlogged, link);
}

static void scale_room(struct transport *transport, double factor, uint64_t interval_ns)
{
    if (transport->now_ns - transport->room_changed_ns < interval_ns)
        return;
    transport->room_changed_ns = transport->now_ns;
    transport->receive_room_share =
        clamp_double(transport->receive_room_share * factor, LEAST_ROOM_SHARE, 1);
}

void transport_note_socket_drops(struct transport *transport, uint64_t count)
{
    transport->counters->socket_drops += count;
    scale_room(transport, SHRINK_FACTOR, ROOM_CHANGE_INTERVAL_NS);
}

uint32_t flight_credit_share(struct transport *transport)
{
    while (!list_is_empty(&transport->backlogged)) {
        struct connection *oldest =
            CONTAINER_OF(transport->backlogged.next, struct connection, receiver.backlog_link);
        if (transport->now_ns - oldest->receiver.heard_ns < BACKLOG_LIFETIME_NS)
            break;
        flight_credit_set_backlog(oldest, false);
    }
    scale_room(transport, REGROW_FACTOR, 10 * ROOM_CHANGE_INTERVAL_NS);
    double room_bytes = (double)transport->local.receive_room_bytes * transport->receive_room_share;
    return saturate_u32((uint64_t)room_bytes / max_u64(transport->backlogged_count, 1));
}

/* Half of the room goes to the tenants evenly and half by weight, so that a light one is not
 * throttled beside a heavy one that is slow. */
uint32_t flight_credit_of(const struct connection *connection)
{
    struct transport *transport = connection->transport;
    uint32_t even_bytes = flight_credit_share(transport);
    const struct shares *shares = &transport->shares;
    const struct share *share = connection->member.share;
    if (shares->backlogged_tenants < 2 || !share->backlogged_count)
        return even_bytes;
    double part =
        0.5 / shares->backlogged_tenants + 0.5 * share->weight / (double)shares->backlogged_weight;
    return (uint32_t)(part * even_bytes * transport->backlogged_count / share->backlogged_count);
}
