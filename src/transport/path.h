/* A connection's paths: where each leads, which to use next, and whether it works.
 *
 * Path i leaves from our socket i for the peer's listening port. One more, the return path,
 * retraces the peer's latest packet, for when a firewall lets nothing else in. Behind a NAT, all
 * retrace. */
#pragma once

#include "base/counters.h"
#include "transport/datagram.h"

/* An idle peer's memory is mostly paths, so times and numbers keep only their low 32 bits. One that
 * has wrapped round costs at worst an early probe or an extra rest. */
struct path {
    uint32_t used_at; /* on the set's virtual clock */
    uint32_t probe_due_ns;
    uint32_t last_lost_sent_ns;
    /* Packet numbers. */
    uint16_t first_in_flight; /* the ring is short enough for these two to keep 16 */
    uint16_t last_in_flight;
    uint32_t largest_acked;
    uint32_t largest_full_acked;
    uint32_t last_lost;

    int32_t earned_bytes; /* delivered without undue queueing, and not yet sent on it again */
    uint32_t round_trip_ns;
    uint32_t queue_delay_ns;
    uint16_t packet_bytes; /* what it is believed to carry; 0 while it is down */
    uint16_t failed_bytes; /* the smallest size that did not get through */
    uint16_t struck_bytes; /* the largest loss among the strikes */
    uint16_t remote_port;
    uint8_t remote_host;
    uint8_t socket;
    uint8_t strikes;
    uint8_t probe_attempts;
};

/* The place in `remote_hosts` for a host that packets came from. Toward a NAT, all places are. */
enum { OBSERVED_HOST = MAX_HOSTS };

/* The masks have a bit for each path. */
struct path_set {
    struct path *all;
    struct counters *counters;
    struct routing *routing; /* NULL unless some path goes, or went, by relays */
    uint64_t known;          /* it has somewhere to go */
    uint64_t up;
    uint64_t earners;       /* earned_bytes is above zero */
    uint64_t wants_probe;   /* it is down, or may carry larger packets */
    uint64_t delivering[2]; /* in this half second, and in the one before */
    uint64_t delivering_since_ns;
    uint64_t virtual_ns; /* advances as bytes are sent, at the sending rate */
    uint64_t probed_ns;
    uint64_t bytes_since_probe;
    struct host remote_hosts[MAX_HOSTS + 1];
    uint16_t limit_bytes;      /* the largest packet that both ends allow */
    uint16_t proven_bytes;     /* the largest that some path has delivered */
    uint8_t failures_unproven; /* paths that failed since a packet of that size last arrived */

    uint8_t return_path; /* the last index */
    uint8_t current;     /* for small packets, which stay on one path while it works */
    uint8_t last_turned_to;
    uint8_t turns;   /* moves of `current` since the peer last heard us */
    bool translated; /* the peer is behind a NAT */
};

static inline size_t path_table_bytes(const struct local_setup *local)
{
    return (local->socket_count + 1U) * sizeof(struct path);
}

/* The return path's bit, unless the others have stopped answering and it is in use. */
static inline uint64_t paths_spare(const struct path_set *paths)
{
    return paths->current == paths->return_path ? 0 : bit(paths->return_path);
}

/* ---- path.c ---- */

/* Lays paths to `remote`. Set `all`, `counters` and `translated` first. */
void paths_lay(struct path_set *paths, const struct local_setup *local,
               const struct identity *remote, uint64_t limit_bytes);

/* Starts small packets on a path of the same interface as `proven_socket`, picked by `chance`. */
void paths_pick_first(struct path_set *paths, const struct local_setup *local,
                      uint8_t proven_socket, uint64_t chance);

/* Makes one path lead back the way that a packet came. */
void paths_retrace(struct path_set *paths, uint8_t index, const struct arrival *arrival);

/* Learns the way back from a packet that the peer sent on its path `peer_path`. */
void paths_observe(struct path_set *paths, const struct arrival *arrival, uint8_t peer_path);

/* `is_stuck` says that data was lost, and none has been acknowledged since a tail probe was due. */
uint8_t paths_choose(struct path_set *paths, uint64_t burst_bytes, bool is_stuck);

/* `duration_ns` is how long these bytes take at the connection's sending rate. */
void paths_note_sent(struct path_set *paths, uint8_t index, uint64_t bytes, uint64_t duration_ns);

/* Moves `current` on, because the peer does not seem to hear it. */
void paths_turn(struct path_set *paths);

/* `tolerance_ns` is the queueing that is no reason to move small packets. */
void paths_add_sample(struct path_set *paths, uint8_t index, uint64_t round_trip_ns,
                      uint64_t queue_delay_ns, uint64_t tolerance_ns);

/* `usual_delay_ns` is the queueing on most paths. */
void paths_note_delivery(struct path_set *paths, uint8_t index, uint64_t bytes,
                         uint64_t usual_delay_ns, uint64_t now_ns);
void paths_describe(const struct path_set *paths, uint64_t now_ns,
                    struct sleet_peer_status *status);

/* Sets the burst's socket, destination, course and packet size. */
void paths_address(const struct path_set *paths, uint8_t index, struct burst *burst);

/* ---- path_health.c ---- */

/* Puts a path up with this packet size, or down with 0. */
void path_set_size(struct path_set *paths, uint8_t index, uint64_t packet_bytes);

/* Forgets what is known of a path that now leads another way, or nowhere. */
void paths_renew(struct path_set *paths, uint8_t index, bool leads_somewhere);

/* Lowers the largest packet size, if it is above this. */
void paths_shrink(struct path_set *paths, uint64_t limit_bytes);

void path_on_acked(struct path_set *paths, uint8_t index, uint32_t number, uint64_t bytes);
void path_on_lost(struct path_set *paths, uint8_t index, uint32_t number, uint64_t bytes,
                  uint64_t now_ns);
void path_on_loss_disproved(struct path_set *paths, uint8_t index);
void path_on_probe_lost(struct path_set *paths, uint8_t index, uint64_t bytes, uint64_t now_ns,
                        uint64_t round_trip_ns);

/* If a probe is due, gives its path and returns its size; otherwise 0. */
uint64_t paths_take_probe(struct path_set *paths, uint64_t now_ns, uint8_t *index);
