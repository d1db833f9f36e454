/* Waiting for completions in a way that neither adds to a measurement nor burns an idle core. */
#pragma once

#include <sleet/sleet.h>
#include <stdbool.h>

enum { PERF_BATCH = 256 };

/* Returns their number or a negative status, and comes back in time for timers and signals.
 * `imminent` says that one is expected within microseconds, and is worth polling for. */
int completions_await(sleet_endpoint *endpoint, struct sleet_completion batch[PERF_BATCH],
                      bool imminent, uint64_t deadline_ns);
