#include "cli/perf/completions.h"

#include <sched.h>

#include "io/clock.h"

#define POLL_NS MILLISECOND
/* Past this, the process that we are waiting for may be waiting for our core. */
#define YIELD_AFTER_NS (30 * MICROSECOND)
#define LONGEST_SLEEP_NS (200 * MILLISECOND)

static int poll_briefly(sleet_endpoint *endpoint, struct sleet_completion batch[PERF_BATCH])
{
    uint64_t start_ns = monotonic_ns();
    for (uint64_t waited_ns = 0; waited_ns < POLL_NS; waited_ns = monotonic_ns() - start_ns) {
        int count = sleet_poll(endpoint, batch, PERF_BATCH);
        if (count != 0)
            return count;
        if (waited_ns > YIELD_AFTER_NS)
            sched_yield();
    }
    return 0;
}

int completions_await(sleet_endpoint *endpoint, struct sleet_completion batch[PERF_BATCH],
                      bool imminent, uint64_t deadline_ns)
{
    int count = imminent ? poll_briefly(endpoint, batch) : 0;
    if (count != 0)
        return count;
    uint64_t sleep_ns = min_u64(excess(deadline_ns, monotonic_ns()), LONGEST_SLEEP_NS);
    return sleet_wait(endpoint, batch, PERF_BATCH,
                      (int)((sleep_ns + MILLISECOND - 1) / MILLISECOND));
}
