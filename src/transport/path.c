/* Where paths lead, and which to use next.
 *
 * Bytes that a path delivers earn it the right to carry as many again, so a path that drains sooner
 * is given more without any estimate of its rate. A path that queues more than the others earns
 * less than it delivered, and the difference goes to a path that has been resting. */
#include "transport/path.h"

#include "transport/routing.h"

/* A path rests this many times as long as its last packet queued. */
enum { REST_FACTOR = 8 };

/* Bounds the rest, so that a path that has recovered is soon measured again. */
static const uint64_t LONGEST_REST_NS = 250 * MILLISECOND;

/* Even a path that queues no more than the usual gives up this much, or a shorter queue elsewhere
 * would never be found. */
static const double LEAST_MOVED_SHARE = 1.0 / 32;

/* Interfaces on separate networks pair up by subnet; where that does not decide, take turns.
 * Returns MAX_HOSTS if no host is of the socket's family. */
static uint8_t nearest_remote_host(const struct local_setup *local, const struct identity *remote,
                                   uint8_t socket)
{
    if (!local->bound)
        return socket % remote->host_count;
    const struct host *own = &local->identity.hosts[socket % local->identity.host_count];
    uint8_t nearest = MAX_HOSTS;
    unsigned most_bits = 0;
    for (uint8_t step = 0; step < remote->host_count; step++) {
        uint8_t index = (socket + step) % remote->host_count;
        /* In whole bytes: the last bits of a host's number are chance. */
        unsigned bits = local->identity.host_count == 1
                            ? 0
                            : host_common_prefix_bits(own, &remote->hosts[index]) / 8;
        if (host_is_ipv4(own) == host_is_ipv4(&remote->hosts[index]) &&
            (nearest == MAX_HOSTS || bits > most_bits)) {
            nearest = index;
            most_bits = bits;
        }
    }
    return nearest;
}

void paths_lay(struct path_set *paths, const struct local_setup *local,
               const struct identity *remote, uint64_t limit_bytes)
{
    *paths = (struct path_set){
        .all = paths->all,
        .counters = paths->counters,
        .translated = paths->translated,
        .limit_bytes = (uint16_t)limit_bytes,
        .proven_bytes = BASE_PACKET_BYTES,
        .return_path = local->socket_count,
    };
    memcpy(paths->remote_hosts, remote->hosts, sizeof remote->hosts);
    memset(paths->all, 0, path_table_bytes(local));
    for (uint8_t index = 0; index < local->socket_count && !paths->translated; index++) {
        struct path *path = &paths->all[index];
        path->socket = index;
        path->remote_port = remote->port;
        path->remote_host = nearest_remote_host(local, remote, index);
        if (path->remote_host == MAX_HOSTS)
            continue;
        paths->known |= bit(index);
        /* Most networks carry what their interfaces do; health finds the others. */
        path_set_size(paths, index, limit_bytes);
    }
    paths->current = paths->known ? (uint8_t)__builtin_ctzll(paths->known) : paths->return_path;
}

/* Not from a listening socket, since a driver can make the others faster for a busy peer. */
void paths_pick_first(struct path_set *paths, const struct local_setup *local,
                      uint8_t proven_socket, uint64_t chance)
{
    uint64_t interfaces = local->identity.host_count;
    uint64_t rounds = local->socket_count / interfaces;
    uint64_t index =
        proven_socket % interfaces + (rounds > 1 ? (1 + chance % (rounds - 1)) * interfaces : 0);
    if (paths->up & bit(index))
        paths->current = (uint8_t)index;
}

/* A NAT may show several hosts, and each port is open on only one of them. */
static uint8_t place_for_translated(const struct path_set *paths, const struct host *host)
{
    for (unsigned place = 0; place <= OBSERVED_HOST; place++)
        if (host_equals(&paths->remote_hosts[place], host))
            return place;
    uint64_t unused = bit(OBSERVED_HOST) - 1;
    FOR_EACH_BIT (index, paths->known)
        unused &= ~bit(paths->all[index].remote_host);
    return unused ? (uint8_t)__builtin_ctzll(unused) : OBSERVED_HOST;
}

void paths_retrace(struct path_set *paths, uint8_t index, const struct arrival *arrival)
{
    struct path *path = &paths->all[index];
    path->remote_host =
        paths->translated ? place_for_translated(paths, &arrival->source.host) : OBSERVED_HOST;
    paths->remote_hosts[path->remote_host] = arrival->source.host;
    path->socket = arrival->socket;
    path->remote_port = arrival->source.port;
    if (!(paths->known & bit(index))) {
        paths->known |= bit(index);
        path_set_size(paths, index, paths->limit_bytes);
    }
}

void paths_observe(struct path_set *paths, const struct arrival *arrival, uint8_t peer_path)
{
    paths_retrace(paths, paths->return_path, arrival);
    if (paths->translated)
        paths_retrace(paths, peer_path % paths->return_path, arrival);
}

/* How much longer the path has rested than it needs to. */
static int64_t surplus_rest_ns(const struct path_set *paths, const struct path *path)
{
    uint32_t rested_ns = (uint32_t)paths->virtual_ns - path->used_at;
    return (int64_t)rested_ns -
           (int64_t)min_u64((uint64_t)path->queue_delay_ns * REST_FACTOR, LONGEST_REST_NS);
}

/* Equal paths take turns, and one that was slow comes round less often. */
static uint8_t readiest(const struct path_set *paths, uint64_t candidates)
{
    uint8_t best = paths->current;
    int64_t best_ns = INT64_MIN;
    FOR_EACH_BIT (index, candidates & ~bit(paths->return_path)) {
        int64_t surplus_ns = surplus_rest_ns(paths, &paths->all[index]);
        if (surplus_ns > best_ns) {
            best = (uint8_t)index;
            best_ns = surplus_ns;
        }
    }
    return best;
}

/* Of the paths that have earned this much, the one with the shortest queue; or NULL. */
static const struct path *best_earner(const struct path_set *paths, uint64_t least_bytes)
{
    const struct path *best = NULL;
    FOR_EACH_BIT (index, paths->earners & paths->up & ~paths_spare(paths)) {
        const struct path *path = &paths->all[index];
        if ((uint64_t)path->earned_bytes >= least_bytes &&
            (!best || path->queue_delay_ns < best->queue_delay_ns))
            best = path;
    }
    return best;
}

uint8_t paths_choose(struct path_set *paths, uint64_t burst_bytes, bool is_stuck)
{
    const struct path *best = best_earner(paths, burst_bytes / 2);
    if (best)
        return (uint8_t)(best - paths->all);
    /* Behind a firewall, finding each of the others dead in turn could outlast the timeout. */
    uint8_t fresh =
        is_stuck && !paths_spare(paths) ? paths->return_path : readiest(paths, paths->up);
    paths->all[fresh].earned_bytes = (int32_t)burst_bytes;
    return fresh;
}

static void earn(struct path_set *paths, uint8_t index, int64_t bytes)
{
    struct path *path = &paths->all[index];
    bytes += path->earned_bytes;
    path->earned_bytes = (int32_t)clamp_double((double)bytes, -MAX_BURST_BYTES / 2.0, INT32_MAX);
    paths->earners = (paths->earners & ~bit(index)) | (bytes > 0 ? bit(index) : 0);
}

void paths_note_sent(struct path_set *paths, uint8_t index, uint64_t bytes, uint64_t duration_ns)
{
    earn(paths, index, -(int64_t)bytes);
    paths->bytes_since_probe += bytes;
    paths->virtual_ns += duration_ns + 1;
    paths->all[index].used_at = (uint32_t)paths->virtual_ns;
}

/* The next member after `index`, going round; `index` if there is no other. */
static uint8_t next_of(uint64_t mask, uint8_t index)
{
    uint64_t above = mask & ~(bit(index + 1U) - 1);
    return mask ? (uint8_t)__builtin_ctzll(above ? above : mask) : index;
}

void paths_turn(struct path_set *paths)
{
    paths->turns++;
    uint64_t direct = paths->known & ~bit(paths->return_path);
    /* What is known of health may be out of date, so a long silence tries paths that are down. */
    uint64_t candidates = direct & paths->up && paths->turns < 6 ? direct & paths->up : direct;
    /* A firewall may let only answers through, or only what comes from the listening port. */
    if (paths->turns % 3 == 0 && paths->known & bit(paths->return_path)) {
        paths->current = paths->return_path;
    } else if (paths->turns % 6 == 4 && direct & bit(0)) {
        paths->current = 0;
    } else if (candidates) {
        bool detoured = paths->current == 0 || paths->current == paths->return_path;
        paths->last_turned_to =
            next_of(candidates, detoured ? paths->last_turned_to : paths->current);
        paths->current = paths->last_turned_to;
    }
}

/* A path in use has been measured lately, which makes it the surer choice if its queue is short. */
static uint8_t less_queued(const struct path_set *paths, uint64_t tolerance_ns)
{
    const struct path *best = best_earner(paths, 1);
    return best && best->queue_delay_ns <= tolerance_ns ? (uint8_t)(best - paths->all)
                                                        : readiest(paths, paths->up);
}

void paths_add_sample(struct path_set *paths, uint8_t index, uint64_t round_trip_ns,
                      uint64_t queue_delay_ns, uint64_t tolerance_ns)
{
    struct path *path = &paths->all[index];
    path->round_trip_ns = saturate_u32(round_trip_ns);
    path->queue_delay_ns = saturate_u32(queue_delay_ns);
    if (index == paths->return_path || !(paths->up & bit(index)))
        return;
    const struct path *current = &paths->all[paths->current];
    if (index == paths->current && queue_delay_ns > tolerance_ns)
        paths->current = less_queued(paths, tolerance_ns);
    else if (queue_delay_ns < current->queue_delay_ns / 2 || !current->packet_bytes ||
             paths->current == paths->return_path)
        paths->current = index;
}

static const uint64_t DELIVERY_PERIOD_NS = SECOND / 2;

void paths_note_delivery(struct path_set *paths, uint8_t index, uint64_t bytes,
                         uint64_t usual_delay_ns, uint64_t now_ns)
{
    const struct path *path = &paths->all[index];
    double moved_share = 0;
    if (path->queue_delay_ns && path->queue_delay_ns >= usual_delay_ns)
        moved_share =
            min_double(LEAST_MOVED_SHARE +
                           (double)(path->queue_delay_ns - usual_delay_ns) / path->round_trip_ns,
                       1);
    earn(paths, index, (int64_t)((double)bytes * (1 - moved_share)));

    uint64_t age_ns = now_ns - paths->delivering_since_ns;
    if (age_ns > DELIVERY_PERIOD_NS) {
        paths->delivering[1] = age_ns > 2 * DELIVERY_PERIOD_NS ? 0 : paths->delivering[0];
        paths->delivering[0] = 0;
        paths->delivering_since_ns = now_ns;
    }
    paths->delivering[0] |= bit(index);
}

void paths_describe(const struct path_set *paths, uint64_t now_ns, struct sleet_peer_status *status)
{
    uint64_t age_ns = now_ns - paths->delivering_since_ns;
    uint64_t in_use = (age_ns <= 2 * DELIVERY_PERIOD_NS ? paths->delivering[0] : 0) |
                      (age_ns <= DELIVERY_PERIOD_NS ? paths->delivering[1] : 0);
    uint64_t spare = paths_spare(paths);
    status->paths_in_use = (uint32_t)__builtin_popcountll(in_use & ~spare);
    status->paths_working = (uint32_t)__builtin_popcountll(paths->up & ~spare);
    FOR_EACH_BIT (index, paths->up & ~spare)
        status->packet_bytes =
            (uint32_t)max_u64(status->packet_bytes, paths->all[index].packet_bytes);
}

void paths_address(const struct path_set *paths, uint8_t index, struct burst *burst)
{
    const struct path *path = &paths->all[index];
    burst->socket = path->socket;
    burst->destination =
        (struct address){paths->remote_hosts[path->remote_host], path->remote_port};
    burst->packet_bytes = max_u64(path->packet_bytes, BASE_PACKET_BYTES);
    const struct routing *routing = paths->routing;
    burst->course =
        routing ? routing->paths[index == paths->return_path ? routing->return_by : index].course
                : NULL;
    burst->report_after = 0;
}
