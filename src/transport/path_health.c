/* Whether each path works, and for packets of what size. One mechanism finds dead links, blocked
 * ports and MTU holes, with no ICMP: unexplained losses put a path down, and padded probes of
 * several sizes bring it back with the largest that arrives. */
#include "transport/path.h"

#include "wire/packet.h"

enum {
    STRIKES_TO_FAIL = 4,
    FAILURES_TO_SHRINK_ALL = 3,
    SEARCH_PRECISION_BYTES = 16,
    DATA_BYTES_PER_PROBE_BYTE = 16,
};

/* A connection that sends little still probes this often. */
static const uint64_t QUIET_PROBE_INTERVAL_NS = 5 * MILLISECOND;
static const uint64_t LONGEST_PROBE_INTERVAL_NS = 250 * MILLISECOND;

static bool is_before(uint32_t number, uint32_t other)
{
    return (int32_t)(number - other) < 0;
}

void path_set_size(struct path_set *paths, uint8_t index, uint64_t packet_bytes)
{
    struct path *path = &paths->all[index];
    path->packet_bytes = (uint16_t)packet_bytes;
    path->strikes = 0;
    path->struck_bytes = 0;
    if (packet_bytes >= path->failed_bytes)
        path->failed_bytes = paths->limit_bytes;
    paths->up = (paths->up & ~bit(index)) | (packet_bytes ? bit(index) : 0);
    paths->wants_probe &= ~bit(index);
    if (packet_bytes < paths->limit_bytes)
        paths->wants_probe |= bit(index);
}

void paths_renew(struct path_set *paths, uint8_t index, bool leads_somewhere)
{
    struct path *path = &paths->all[index];
    path->round_trip_ns = 0;
    path->queue_delay_ns = 0;
    path->probe_attempts = 0;
    path_set_size(paths, index, leads_somewhere ? paths->limit_bytes : 0);
    paths->wants_probe &= ~bit(index);
    paths->known = (paths->known & ~bit(index)) | (leads_somewhere ? bit(index) : 0);
}

void paths_shrink(struct path_set *paths, uint64_t limit_bytes)
{
    uint16_t bytes = (uint16_t)max_u64(limit_bytes, BASE_PACKET_BYTES);
    if (bytes >= paths->limit_bytes)
        return;
    paths->limit_bytes = bytes;
    paths->proven_bytes = (uint16_t)min_u64(paths->proven_bytes, bytes);
    for (uint8_t index = 0; index <= paths->return_path; index++) {
        struct path *path = &paths->all[index];
        path->failed_bytes = (uint16_t)min_u64(path->failed_bytes, bytes);
        if (path->packet_bytes >= bytes)
            path_set_size(paths, index, bytes);
    }
}

static void take_back(struct path_set *paths, uint8_t index, uint64_t packet_bytes)
{
    struct path *path = &paths->all[index];
    if (!(paths->known & bit(index)))
        return;
    if (!path->packet_bytes)
        paths->counters->paths_recovered++;
    path->probe_due_ns = (uint32_t)paths->probed_ns;
    path_set_size(paths, index, max_u64(packet_bytes, BASE_PACKET_BYTES));
}

/* Paths mostly share one MTU, so what one has shown is tried on the rest. */
static void note_proven(struct path_set *paths, uint64_t bytes)
{
    paths->failures_unproven = 0;
    if (bytes == paths->proven_bytes)
        return;
    paths->proven_bytes = (uint16_t)bytes;
    FOR_EACH_BIT (index, paths->up & paths->wants_probe)
        if (paths->all[index].packet_bytes < bytes)
            path_set_size(paths, (uint8_t)index, bytes);
}

void path_on_acked(struct path_set *paths, uint8_t index, uint32_t number, uint64_t bytes)
{
    struct path *path = &paths->all[index];
    /* It may have been sent before a route's header made packets smaller. */
    bytes = min_u64(bytes, paths->limit_bytes);
    if (!path->packet_bytes || bytes > path->packet_bytes)
        take_back(paths, index, bytes);
    if (is_before(path->largest_acked, number))
        path->largest_acked = number;
    if (bytes == path->packet_bytes && is_before(path->largest_full_acked, number))
        path->largest_full_acked = number;
    if (max_u64(bytes, BASE_PACKET_BYTES) >= path->struck_bytes) {
        path->strikes = 0;
        path->struck_bytes = 0;
    }
    if (bytes >= paths->proven_bytes)
        note_proven(paths, bytes);
}

/* Large packets fail on path after path and arrive on none, so the limit is one that all share. */
static void shrink_all(struct path_set *paths)
{
    paths->failures_unproven = 0;
    paths->proven_bytes = BASE_PACKET_BYTES;
    FOR_EACH_BIT (index, paths->up) {
        paths->all[index].failed_bytes = paths->limit_bytes;
        path_set_size(paths, (uint8_t)index, BASE_PACKET_BYTES);
    }
}

static void fail(struct path_set *paths, uint8_t index, uint64_t now_ns)
{
    struct path *path = &paths->all[index];
    bool size_may_be_the_cause = path->struck_bytes > BASE_PACKET_BYTES;
    paths->counters->paths_failed++;
    path_set_size(paths, index, 0);
    path->failed_bytes = paths->limit_bytes;
    path->probe_attempts = 0;
    path->probe_due_ns = (uint32_t)now_ns;
    if (size_may_be_the_cause && ++paths->failures_unproven >= FAILURES_TO_SHRINK_ALL)
        shrink_all(paths);
    if (paths->current == index)
        paths_turn(paths);
}

void path_on_lost(struct path_set *paths, uint8_t index, uint32_t number, uint64_t bytes,
                  uint64_t now_ns)
{
    struct path *path = &paths->all[index];
    bool overtaken = is_before(number, path->largest_acked);
    /* A later packet clears the path only if it was as large: small ones pass where large vanish.
     */
    bool cleared =
        bytes <= BASE_PACKET_BYTES ? overtaken : is_before(number, path->largest_full_acked);
    if (cleared || bytes > path->packet_bytes)
        return;
    path->struck_bytes = (uint16_t)max_u64(path->struck_bytes, bytes);
    path->strikes += overtaken ? 1 : 2;
    if (path->strikes >= STRIKES_TO_FAIL)
        fail(paths, index, now_ns);
}

void path_on_loss_disproved(struct path_set *paths, uint8_t index)
{
    struct path *path = &paths->all[index];
    path->strikes = 0;
    if (!path->packet_bytes)
        take_back(paths, index, paths->proven_bytes);
}

static bool is_searching(const struct path *path)
{
    return path->packet_bytes && path->failed_bytes > path->packet_bytes + SEARCH_PRECISION_BYTES;
}

void path_on_probe_lost(struct path_set *paths, uint8_t index, uint64_t bytes, uint64_t now_ns,
                        uint64_t round_trip_ns)
{
    struct path *path = &paths->all[index];
    if (bytes > max_u64(path->packet_bytes, BASE_PACKET_BYTES))
        path->failed_bytes = (uint16_t)min_u64(path->failed_bytes, bytes);
    /* Past 32 it keeps its last digits, which pick what to try. */
    path->probe_attempts = path->probe_attempts == 63 ? 32 : path->probe_attempts + 1;
    uint64_t wait_ns = is_searching(path) ? 0 : round_trip_ns << min_u64(path->probe_attempts, 20);
    path->probe_due_ns = (uint32_t)(now_ns + min_u64(wait_ns, LONGEST_PROBE_INTERVAL_NS));
    /* The search may have ended low because a probe was lost by chance. */
    if (path->probe_attempts % 32 == 31)
        path->failed_bytes = paths->limit_bytes;
}

static uint64_t probe_size(const struct path_set *paths, const struct path *path)
{
    bool even = path->probe_attempts % 2 == 0;
    if (!path->packet_bytes)
        return even ? paths->proven_bytes : BASE_PACKET_BYTES;
    if (!is_searching(path))
        return even || paths->proven_bytes <= path->packet_bytes ? paths->limit_bytes
                                                                 : paths->proven_bytes;
    return path->probe_attempts % 8 == 0 ? paths->limit_bytes
                                         : (path->packet_bytes + path->failed_bytes) / 2U;
}

uint64_t paths_take_probe(struct path_set *paths, uint64_t now_ns, uint8_t *index)
{
    uint64_t candidates = paths->wants_probe & ~paths_spare(paths);
    if (!candidates || !paths->bytes_since_probe ||
        (paths->bytes_since_probe < (uint64_t)paths->limit_bytes * DATA_BYTES_PER_PROBE_BYTE &&
         now_ns - paths->probed_ns < QUIET_PROBE_INTERVAL_NS))
        return 0;
    struct path *longest_due = NULL;
    FOR_EACH_BIT (candidate, candidates) {
        struct path *path = &paths->all[candidate];
        uint32_t overdue_ns = (uint32_t)now_ns - path->probe_due_ns;
        bool is_due = overdue_ns <= UINT32_MAX - LONGEST_PROBE_INTERVAL_NS;
        if (is_due && (!longest_due || overdue_ns > (uint32_t)now_ns - longest_due->probe_due_ns))
            longest_due = path;
    }
    if (!longest_due)
        return 0;
    /* The probe's fate sets the real time. */
    longest_due->probe_due_ns = (uint32_t)(now_ns + LONGEST_PROBE_INTERVAL_NS);
    paths->probed_ns = now_ns;
    paths->bytes_since_probe = 0;
    paths->counters->path_probes++;
    *index = (uint8_t)(longest_due - paths->all);
    return probe_size(paths, longest_due);
}
