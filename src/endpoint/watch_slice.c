/* Copying an endpoint's state into a report, one short slice at a time. Each value is picked by
 * name, and none is a key, a token, a connection's ID or a region's key. */
#include "endpoint/watch.h"

#include "io/clock.h"
#include "ops/state.h"
#include "transport/routing.h"
#include "transport/shortcut.h"
#include "transport/tally.h"

/* A slice ends with the peer that takes it past this. */
static const uint64_t SLICE_NS = 25 * MICROSECOND;

/* An open connection counts as silent after this long, with this many probes unanswered. */
static const uint64_t SILENT_NS = SECOND;
enum { SILENT_PROBES = 3 };

enum {
    MOST_PATH_BYTES = 2 * sizeof(struct watch_label) + sizeof(struct watch_path) +
                      MAX_SEGMENTS * sizeof(struct address),
    MOST_PEER_BYTES = sizeof(struct watch_label) + sizeof(struct watch_peer) +
                      (MAX_SOCKETS + 1) * MOST_PATH_BYTES,
};

static void put(struct writer *writer, enum watch_kind kind, const void *record, size_t length)
{
    write_bytes(writer, &(struct watch_label){kind, (uint16_t)length}, sizeof(struct watch_label));
    write_bytes(writer, record, length);
}

static void put_endpoint(struct writer *writer, const struct engine *engine, uint64_t now_ns)
{
    struct watch_endpoint whole = {now_ns, engine->pool.live_bytes};
    put(writer, WATCH_ENDPOINT, &whole, sizeof whole);
#define COUNTER_RECORD(name, help) {engine->counters.name, #name},
    const struct watch_counter counters[] = {COUNTER_TABLE(COUNTER_RECORD)};
#undef COUNTER_RECORD
    for (size_t index = 0; index < ARRAY_LENGTH(counters); index++)
        put(writer, WATCH_COUNTER, &counters[index], sizeof *counters);
}

static struct watch_traffic traffic_of(const struct traffic *traffic)
{
    return (struct watch_traffic){traffic->bytes_sent, traffic->packets_sent,
                                  traffic->packets_lost};
}

/* The return path is a spare, except while small packets take it. */
static uint64_t regular_paths(const struct path_set *paths)
{
    return paths->known & ~paths_spare(paths);
}

static enum watch_path_state path_state(const struct path_set *paths, const struct path *path)
{
    if (!path->packet_bytes)
        return WATCH_PATH_DOWN;
    return path->packet_bytes < paths->proven_bytes ? WATCH_PATH_NARROW : WATCH_PATH_UP;
}

/* Returns where the way ends, and puts the relays on it. */
static struct address put_way(struct writer *writer, const struct path_set *paths, uint8_t index)
{
    struct burst burst;
    paths_address(paths, index, &burst);
    if (!burst.course)
        return burst.destination;
    struct reader reader = reader_over(burst.course->bytes, burst.course->length);
    struct srou header;
    if (srou_read(&reader, &header) != SROU_SOUND)
        return burst.destination;
    put(writer, WATCH_RELAYS, header.segments, (header.count - 1U) * sizeof *header.segments);
    return header.segments[header.count - 1];
}

static void put_paths(struct writer *writer, const struct connection *connection)
{
    const struct flight *flight = &connection->flight;
    uint32_t in_flight_bytes[MAX_SOCKETS + 1] = {0};
    for (uint64_t number = flight->floor; flight->ring && number < flight->next_number; number++) {
        const struct sent_packet *packet = flight_at(flight, number);
        if (packet->in_flight && !packet->probes_path)
            in_flight_bytes[packet->path] += packet->bytes;
    }
    const struct path_set *paths = &connection->paths;
    const struct tally *tally = connection->tally;
    bool has_used_spare = tally && tally->paths[paths->return_path].packets_sent;
    FOR_EACH_BIT (index, regular_paths(paths) | (has_used_spare ? bit(paths->return_path) : 0)) {
        const struct path *path = &paths->all[index];
        bool has_earned = path->packet_bytes && path->earned_bytes > 0;
        struct watch_path record = {
            .round_trip_ns = path->round_trip_ns,
            .queue_delay_ns = path->queue_delay_ns,
            .window_bytes =
                in_flight_bytes[index] + (has_earned ? (uint32_t)path->earned_bytes : 0),
            .packet_bytes = path->packet_bytes,
            .local_port = connection->transport->local.socket_ports[path->socket],
            .destination = put_way(writer, paths, (uint8_t)index),
            .index = (uint8_t)index,
            .state = path_state(paths, path),
        };
        if (tally)
            record.traffic = traffic_of(&tally->paths[index]);
        put(writer, WATCH_PATH, &record, sizeof record);
    }
}

static enum watch_peer_state peer_state(const struct peer *peer, uint64_t now_ns)
{
    const struct connection *connection = peer->contact.connection;
    if (!connection)
        return peer->departed ? WATCH_PEER_LEFT : WATCH_PEER_UNCONNECTED;
    if (connection->state != CONNECTION_OPEN)
        return connection->state == CONNECTION_OPENING ? WATCH_PEER_OPENING : WATCH_PEER_CLOSING;
    bool silent = connection->recovery.probes_unanswered >= SILENT_PROBES &&
                  excess(now_ns, connection->receiver.heard_ns) > SILENT_NS;
    return silent ? WATCH_PEER_SILENT : WATCH_PEER_OPEN;
}

static void describe_connection(const struct connection *connection, struct watch_peer *record)
{
    /* The engine's clock stands still while it has nothing to do, so this takes the report's. */
    struct sleet_peer_status status = {0};
    paths_describe(&connection->paths, record->at_ns, &status);
    record->round_trip_ns = connection->round_trip.network.smoothed_ns;
    record->window_bytes = window_limit_bytes(connection);
    record->in_flight_bytes = connection->flight.bytes;
    record->queued_bytes = connection->sender.unsent_bytes;
    record->packet_bytes = (uint16_t)status.packet_bytes;
    record->encrypted = connection->encrypted;
    record->shares_memory = contact_has_shortcut(connection->contact);
    record->paths = (uint8_t)__builtin_popcountll(regular_paths(&connection->paths));
    record->paths_working = (uint8_t)status.paths_working;
    record->paths_in_use = (uint8_t)status.paths_in_use;
    if (connection->tally) {
        record->since_ns = connection->tally->since_ns;
        record->traffic = traffic_of(&connection->tally->total);
        record->bytes_received = connection->tally->bytes_received;
    }
}

static void put_peer(struct writer *writer, struct peer *peer, bool with_paths, uint64_t now_ns)
{
    struct watch_peer record = {.handle = peer->handle,
                                .at_ns = now_ns,
                                .tenant = peer->contact.tenant,
                                .address = identity_address(&peer->contact.identity),
                                .state = peer_state(peer, now_ns)};
    struct connection *connection =
        contact_is_open(&peer->contact) ? peer->contact.connection : NULL;
    if (connection) {
        tally_start(connection, now_ns);
        describe_connection(connection, &record);
    }
    put(writer, WATCH_PEER, &record, sizeof record);
    if (connection && with_paths)
        put_paths(writer, connection);
}

KEPT_APART void watch_fill_slice(struct watch *watch, struct engine *engine)
{
    struct watch_slice *slice = watch->slice;
    struct writer writer = writer_over(slice->bytes, sizeof slice->bytes);
    uint64_t now_ns = monotonic_ns(), end_ns = now_ns + SLICE_NS;
    bool reports = slice->task != WATCH_STOP_COUNTING;
    if (reports && !slice->cursor)
        put_endpoint(&writer, engine, now_ns);
    struct peer *peer;
    while ((peer = peer_next(engine, &slice->cursor))) {
        if (reports && peer != engine->self && !peer->contact.alias_of)
            put_peer(&writer, peer, slice->task == WATCH_REPORT_PATHS, now_ns);
        if (!reports && peer->contact.connection)
            tally_stop(peer->contact.connection);
        now_ns = monotonic_ns();
        if (now_ns >= end_ns || writer_left(&writer) < MOST_PEER_BYTES)
            break;
    }
    slice->is_last = !peer;
    slice->length = (size_t)(writer.at - slice->bytes);
    atomic_store_explicit(&watch->slice_wanted, false, memory_order_release);
}
