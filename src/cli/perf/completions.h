/* Waiting for completions in a way that neither adds to a measurement nor burns an idle core. */
#pragma once

#include <sleet/sleet.h>
#include <stdbool.h>

enum { PERF_BATCH = 256 };

/* Peers' reads, writes and atomics complete nothing here, so a counter shows that they go on. */
struct waiter {
    sleet_endpoint *endpoint;
    uint64_t region_accesses;
    bool quiet; /* the last wait saw nothing happen */
};

/* Returns their number or a negative status, and comes back in time for timers and signals.
 * `imminent` says that a packet is expected within microseconds, and is worth polling for. */
int completions_await(struct waiter *waiter, struct sleet_completion batch[PERF_BATCH],
                      bool imminent, uint64_t deadline_ns);
