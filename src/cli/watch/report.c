#include "cli/watch/report.h"

#include <math.h>
#include <stdlib.h>

static const struct flow UNKNOWN_FLOW = {NAN, NAN, NAN};

struct record {
    uint16_t kind;
    uint16_t length;
    const uint8_t *bytes;
};

/* False at the end, and for a record that is cut short, which fails the reader. */
static bool next_record(struct reader *reader, struct record *record)
{
    static const size_t LEAST_BYTES[] = {[0] = SIZE_MAX,
                                         [WATCH_ENDPOINT] = sizeof(struct watch_endpoint),
                                         [WATCH_COUNTER] = sizeof(struct watch_counter),
                                         [WATCH_PEER] = sizeof(struct watch_peer),
                                         [WATCH_PATH] = sizeof(struct watch_path)};
    if (reader->at == reader->end)
        return false;
    struct watch_label label;
    read_bytes(reader, &label, sizeof label);
    *record = (struct record){label.kind, label.length, read_span(reader, label.length)};
    reader->failed |=
        label.kind < ARRAY_LENGTH(LEAST_BYTES) && label.length < LEAST_BYTES[label.kind];
    return record->bytes && !reader->failed;
}

static bool take_counter(struct report_view *view, const struct record *record)
{
    struct watch_counter *counter = &view->counters[view->counter_count++];
    memcpy(counter, record->bytes, sizeof *counter);
    counter->name[sizeof counter->name - 1] = '\0';
    size_t length = strspn(counter->name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return length && !counter->name[length];
}

static bool allocate(struct report_view *view, struct reader reader)
{
    size_t endpoints = 0, counters = 0, peers = 0;
    for (struct record record; next_record(&reader, &record);) {
        endpoints += record.kind == WATCH_ENDPOINT;
        counters += record.kind == WATCH_COUNTER;
        peers += record.kind == WATCH_PEER;
    }
    if (reader.failed || endpoints != 1 || counters > MAX_REPORT_COUNTERS)
        return false;
    view->counters = calloc(counters + 1, sizeof *view->counters);
    view->peers = calloc(peers + 1, sizeof *view->peers);
    return view->counters && view->peers;
}

bool report_view_parse(struct report_view *view, uint8_t *records, size_t length)
{
    *view = (struct report_view){.records = records, .flow = UNKNOWN_FLOW};
    struct reader reader = reader_over(records, length);
    bool sound = allocate(view, reader);
    struct peer_view *peer = NULL;
    for (struct record record; sound && next_record(&reader, &record);) {
        if (record.kind == WATCH_ENDPOINT) {
            memcpy(&view->facts, record.bytes, sizeof view->facts);
        } else if (record.kind == WATCH_COUNTER) {
            sound = take_counter(view, &record);
        } else if (record.kind == WATCH_PEER) {
            peer = &view->peers[view->peer_count++];
            *peer = (struct peer_view){
                .flow = UNKNOWN_FLOW, .paths = reader_over(reader.at, 0), .seconds = NAN};
            memcpy(&peer->facts, record.bytes, sizeof peer->facts);
        } else if (peer) {
            peer->paths.end = reader.at;
        }
    }
    if (!sound)
        report_view_free(view);
    return sound;
}

void report_view_free(struct report_view *view)
{
    free(view->records);
    free(view->counters);
    free(view->peers);
    *view = (struct report_view){0};
}

static double seconds_between(uint64_t earlier_ns, uint64_t later_ns)
{
    return later_ns > earlier_ns ? (double)(later_ns - earlier_ns) / SECOND : NAN;
}

static double bit_rate(uint64_t earlier_bytes, uint64_t later_bytes, double seconds)
{
    return 8 * (double)excess(later_bytes, earlier_bytes) / seconds;
}

/* A loss is found after the packet was sent, perhaps an interval later, so they can outnumber. */
static struct flow flow_out(const struct watch_traffic *earlier, const struct watch_traffic *later,
                            double seconds)
{
    uint64_t lost = excess(later->packets_lost, earlier->packets_lost);
    uint64_t sent = max_u64(excess(later->packets_sent, earlier->packets_sent), lost);
    return (struct flow){bit_rate(earlier->bytes_sent, later->bytes_sent, seconds), NAN,
                         sent && !isnan(seconds) ? (double)lost / (double)sent : NAN};
}

static uint64_t counter_value(const struct report_view *view, const char *name)
{
    for (size_t index = 0; index < view->counter_count; index++)
        if (strcmp(view->counters[index].name, name) == 0)
            return view->counters[index].value;
    return 0;
}

static struct watch_traffic endpoint_traffic(const struct report_view *view)
{
    return (struct watch_traffic){
        counter_value(view, "wire_bytes_sent") + counter_value(view, "shared_memory_bytes_sent"),
        counter_value(view, "packets_sent"), counter_value(view, "packets_lost")};
}

static uint64_t endpoint_bytes_received(const struct report_view *view)
{
    return counter_value(view, "wire_bytes_received") +
           counter_value(view, "shared_memory_bytes_received");
}

static void compare_peers(struct peer_view *peer, const struct peer_view *earlier)
{
    const struct watch_peer *now = &peer->facts, *then = &earlier->facts;
    if (now->handle != then->handle || !now->since_ns || now->since_ns != then->since_ns)
        return;
    peer->seconds = seconds_between(then->at_ns, now->at_ns);
    peer->earlier_paths = earlier->paths;
    peer->flow = flow_out(&then->traffic, &now->traffic, peer->seconds);
    peer->flow.received_bits_per_second =
        bit_rate(then->bytes_received, now->bytes_received, peer->seconds);
}

void report_view_compare(struct report_view *view, const struct report_view *earlier)
{
    if (!view->records || !earlier->records)
        return;
    double seconds = seconds_between(earlier->facts.at_ns, view->facts.at_ns);
    struct watch_traffic then = endpoint_traffic(earlier), now = endpoint_traffic(view);
    view->flow = flow_out(&then, &now, seconds);
    view->flow.received_bits_per_second =
        bit_rate(endpoint_bytes_received(earlier), endpoint_bytes_received(view), seconds);
    const struct peer_view *old = earlier->peers, *end = old + earlier->peer_count;
    for (struct peer_view *peer = view->peers; peer < view->peers + view->peer_count; peer++) {
        while (old < end && (uint32_t)old->facts.handle < (uint32_t)peer->facts.handle)
            old++;
        if (old < end)
            compare_peers(peer, old);
    }
}

static bool next_path(struct reader *reader, struct watch_path *path, struct route *route)
{
    route->count = 0;
    for (struct record record; next_record(reader, &record);) {
        if (record.kind == WATCH_PATH) {
            memcpy(path, record.bytes, sizeof *path);
            return true;
        }
        if (record.kind == WATCH_RELAYS) {
            route->count = (uint8_t)min_u64(record.length / sizeof *route->segments,
                                            ARRAY_LENGTH(route->segments));
            memcpy(route->segments, record.bytes, route->count * sizeof *route->segments);
        }
    }
    return false;
}

size_t peer_view_paths(const struct peer_view *peer, struct path_view paths[MAX_PEER_PATHS])
{
    struct reader reader = peer->paths, earlier_reader = peer->earlier_paths;
    struct watch_path earlier;
    struct route ignored;
    bool has_earlier = next_path(&earlier_reader, &earlier, &ignored);
    struct path_view *path = paths;
    for (; path < paths + MAX_PEER_PATHS && next_path(&reader, &path->facts, &path->route);
         path++) {
        while (has_earlier && earlier.index < path->facts.index)
            has_earlier = next_path(&earlier_reader, &earlier, &ignored);
        path->flow = has_earlier && earlier.index == path->facts.index
                         ? flow_out(&earlier.traffic, &path->facts.traffic, peer->seconds)
                         : UNKNOWN_FLOW;
    }
    return (size_t)(path - paths);
}

const char *peer_state_word(const struct watch_peer *peer)
{
    static const char *const WORDS[] = {
        [WATCH_PEER_UNCONNECTED] = "known", [WATCH_PEER_OPENING] = "opening",
        [WATCH_PEER_OPEN] = "open",         [WATCH_PEER_SILENT] = "silent",
        [WATCH_PEER_CLOSING] = "closing",   [WATCH_PEER_LEFT] = "left"};
    return peer->state < ARRAY_LENGTH(WORDS) ? WORDS[peer->state] : "unknown";
}

const char *path_state_word(const struct watch_path *path)
{
    static const char *const WORDS[] = {
        [WATCH_PATH_UP] = "up", [WATCH_PATH_NARROW] = "narrow", [WATCH_PATH_DOWN] = "down"};
    return path->state < ARRAY_LENGTH(WORDS) ? WORDS[path->state] : "unknown";
}
