/* What a connection's timing samples say: the round trip, and the queueing on the way out. */
#pragma once

#include "base/basics.h"

enum { RECENT_DELAYS = 7 };

struct estimate {
    uint64_t smoothed_ns;
    uint64_t variation_ns;
};

struct round_trip {
    struct estimate network;  /* without the time spent waiting in either host */
    struct estimate response; /* with the peer's */
    uint64_t least_ns;
    uint64_t latest_ns;
    uint32_t least_large_ns; /* the same, for packets of `large_bytes`: the largest yet */
    uint16_t large_bytes;
    uint64_t sampled_ns;    /* 0 until the first sample */
    uint64_t outbound_base; /* the one-way time with no queue, plus the offset of the two clocks */
    uint64_t recent_at_ns[RECENT_DELAYS];
    uint32_t recent_delay_ns[RECENT_DELAYS];
    uint32_t newest;
};

struct timing_sample {
    uint64_t network_ns;
    uint64_t held_ns;
    uint64_t outbound; /* arrival on the peer's clock, less departure on ours */
    uint16_t packet_bytes;
};

/* Starts from a guess, which the first sample replaces. */
void round_trip_start(struct round_trip *round_trip, uint64_t guess_ns);

/* Returns how long this sample's packet queued on the way out. */
uint64_t round_trip_add(struct round_trip *round_trip, const struct timing_sample *sample,
                        uint64_t now_ns);

/* The median of the last round trip's samples, so that a few slow paths do not move it. */
uint64_t round_trip_queue_delay_ns(const struct round_trip *round_trip);

/* How much longer a large packet takes than a small one with no queue, since each switch receives
 * all of it before sending it on. A queue that never drained would add to it. */
uint64_t round_trip_size_delay_ns(const struct round_trip *round_trip);
