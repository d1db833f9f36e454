/* Which route each of a connection's paths takes. */
#include "transport/routing.h"

#include "transport/session.h"

/* A binding makes the header grow on its way. Beyond this, path probes find the size that fits. */
enum { BINDING_ROOM_BYTES = 36 };

/* The peer learns a path only from a packet on it, and a NAT forgets one that is not used. So while
 * packets come, every path is announced with a small one: again soon, and then this often. */
static const uint64_t FIRST_ANNOUNCE_INTERVAL_NS = 200 * MILLISECOND;
static const uint64_t LONGEST_ANNOUNCE_INTERVAL_NS = 15 * SECOND;

static uint64_t all_paths(const struct path_set *paths)
{
    return bit(paths->return_path) - 1;
}

static bool make_routing(struct connection *connection)
{
    struct path_set *paths = &connection->paths;
    if (paths->routing)
        return true;
    paths->routing = pool_take_zeroed(connection->transport->pool, sizeof *paths->routing);
    if (!paths->routing)
        return false;
    paths->routing->return_by = paths->return_path;
    paths->routing->direct = paths->known & all_paths(paths);
    paths->routing->full_limit_bytes = paths->limit_bytes;
    return true;
}

void routing_destroy(struct connection *connection)
{
    struct routing *routing = connection->paths.routing;
    struct pool *pool = connection->transport->pool;
    for (size_t index = 0; routing && index < connection->paths.return_path; index++)
        pool_give(pool, routing->paths[index].course, sizeof(struct course));
    pool_give(pool, routing, sizeof *routing);
    connection->paths.routing = NULL;
}

static void leave_room(struct path_set *paths, uint64_t header_bytes)
{
    paths_shrink(paths, excess(paths->routing->full_limit_bytes, header_bytes));
}

static uint64_t digest_of(const struct srou *header)
{
    uint64_t digest = 0;
    for (size_t index = 0; index + 1 < header->count; index++) {
        uint64_t halves[2];
        memcpy(halves, header->segments[index].host.bytes, sizeof halves);
        digest = scramble(scramble(digest ^ halves[0]) ^ halves[1]) + header->segments[index].port;
    }
    return header->count > 1 ? digest | 1 : 0;
}

/* The new route may be longer than the shortest so far, and must not be taken for a queue. */
static void forget_timing(struct connection *connection)
{
    if (connection->state != CONNECTION_OPEN)
        return;
    round_trip_start(&connection->round_trip, connection->round_trip.network.smoothed_ns);
    connection->recovery.stalled_before = connection->flight.next_number;
}

/* Sends a path by this header, which is direct if it has no relay. False without memory. */
static bool steer(struct connection *connection, uint8_t index, struct srou *header)
{
    struct path_set *paths = &connection->paths;
    struct routed_path *routed = &paths->routing->paths[index];
    struct pool *pool = connection->transport->pool;
    uint64_t digest = digest_of(header);
    if (digest) {
        if (!routed->course && !(routed->course = pool_take(pool, sizeof *routed->course)))
            return false;
        course_write(routed->course, header, &connection_tenant(connection)->keys.seal);
        leave_room(paths, routed->course->length);
        paths->all[index].socket = index;
    } else {
        pool_give(pool, routed->course, sizeof *routed->course);
        routed->course = NULL;
    }
    bool was_known = paths->known & bit(index);
    if (digest != routed->digest && was_known)
        forget_timing(connection);
    if (digest != routed->digest || !was_known)
        paths_renew(paths, index, digest || paths->routing->direct & bit(index));
    routed->digest = digest;
    return true;
}

static void announce(struct connection *connection, uint64_t interval_ns)
{
    struct routing *routing = connection->paths.routing;
    routing->unannounced = connection->paths.known & all_paths(&connection->paths);
    routing->announced_ns = connection_now_ns(connection);
    routing->announce_interval_ns = min_u64(interval_ns, LONGEST_ANNOUNCE_INTERVAL_NS);
    connection_wake(connection);
}

static bool has_name(const struct route *route)
{
    for (size_t index = 0; index < route->count; index++)
        if (segment_is_name(&route->segments[index]))
            return true;
    return false;
}

/* Neighbouring paths get different routes, so that turning to the next path leaves a dead relay. */
bool routing_assign(struct connection *connection, const struct route_list *list)
{
    static const struct route DIRECT;
    struct path_set *paths = &connection->paths;
    if (!paths->routing && !route_list_has_relay(list))
        return true;
    if (!make_routing(connection))
        return false;
    struct routing *routing = paths->routing;
    routing->route_count = (uint8_t)max_u64(list->count, 1);
    memset(routing->reports, 0, sizeof routing->reports);
    const struct tenant *tenant = connection_tenant(connection);
    struct address destination = identity_address(&connection->contact->identity);
    bool complete = true;
    for (uint8_t index = 0; index < paths->return_path; index++) {
        const struct route *route = list->count ? &list->routes[index % list->count] : &DIRECT;
        struct srou header = route_header(route, &destination, tenant->keys.id);
        complete &= steer(connection, index, &header);
        const struct course *course = routing->paths[index].course;
        if (course && has_name(route))
            leave_room(paths, course->length + BINDING_ROOM_BYTES);
    }
    announce(connection, FIRST_ANNOUNCE_INTERVAL_NS);
    return complete;
}

/* The peer has begun to use routes, and will show us each path that it still wants. */
static bool begin_retracing(struct connection *connection)
{
    struct path_set *paths = &connection->paths;
    if (!make_routing(connection))
        return false;
    for (uint8_t index = 0; index < paths->return_path; index++)
        paths_renew(paths, index, false);
    forget_timing(connection);
    return true;
}

static void retrace(struct connection *connection, const struct arrival *arrival, uint8_t index,
                    uint32_t number)
{
    struct path_set *paths = &connection->paths;
    struct routed_path *routed = &paths->routing->paths[index];
    bool known = paths->known & bit(index);
    if (known && (int32_t)(number - routed->number) < 0)
        return;
    routed->number = number;
    struct srou back;
    back.count = 0;
    if (arrival->route) {
        if (known && routed->course &&
            memcmp(routed->token, arrival->route->token, TOKEN_BYTES) == 0)
            return;
        srou_reverse(arrival->route, &back);
    }
    if (!steer(connection, index, &back))
        return;
    if (arrival->route)
        memcpy(routed->token, arrival->route->token, TOKEN_BYTES);
    else if (paths->translated)
        paths_retrace(paths, index, arrival);
}

KEPT_APART void routing_observe(struct connection *connection, const struct arrival *arrival,
                                uint8_t peer_path, uint32_t number)
{
    struct path_set *paths = &connection->paths;
    const struct tenant *tenant = connection_tenant(connection);
    if (arrival->route && (!tenant || tenant->keys.id != arrival->route->key_id))
        return;
    if (!paths->routing && !begin_retracing(connection))
        return;
    struct routing *routing = paths->routing;
    /* The peer's return path, and those beyond our own, only fill a gap. */
    uint8_t index = routing->route_count ? arrival->socket : peer_path % paths->return_path;
    if (!routing->route_count && (index == peer_path || !(paths->known & bit(index))))
        retrace(connection, arrival, index, number);
    paths_retrace(paths, paths->return_path, arrival);
    routing->return_by = arrival->route ? index : paths->return_path;
    if (!(paths->known & bit(paths->current)))
        paths->current = paths->known & bit(index) ? index : paths->return_path;
    if (routing->route_count &&
        connection_now_ns(connection) - routing->announced_ns > routing->announce_interval_ns)
        announce(connection, 8 * routing->announce_interval_ns);
}

bool routing_start(struct connection *connection, const struct arrival *arrival, bool is_caller)
{
    struct contact *contact = connection->contact;
    const struct route_list *list = router_routes_for(connection->transport, contact);
    /* The next call may begin before the program has asked why the last one failed. */
    if (contact->itinerary && arrival)
        contact->itinerary->has_failure = false;
    bool chooses = is_caller || (contact->itinerary && contact->itinerary->has_routes);
    if (chooses && connection_tenant(connection) && !routing_assign(connection, list))
        return false;
    struct path_set *paths = &connection->paths;
    if (!arrival)
        return true;
    if (!paths->routing && !arrival->route) {
        paths_observe(paths, arrival, 0);
        paths_pick_first(paths, &connection->transport->local, arrival->socket,
                         connection->local_id);
        return true;
    }
    routing_observe(connection, arrival, 0, 0);
    /* The way that the handshake took is the one that is known to work. */
    if (paths->routing && paths->routing->route_count && paths->up & bit(arrival->socket))
        paths->current = arrival->socket;
    return paths->routing && (!arrival->route || paths->known & all_paths(paths));
}
