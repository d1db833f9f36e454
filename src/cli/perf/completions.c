#include "cli/perf/completions.h"

#include <sched.h>

#include "io/clock.h"

#define POLL_NS MILLISECOND
/* Past this, the process that we are waiting for may be waiting for our core. */
#define YIELD_AFTER_NS (30 * MICROSECOND)
#define LONGEST_SLEEP_NS (200 * MILLISECOND)
/* No access wakes a sleeper, so this is how long it may take to find them going on again. */
#define IMMINENT_SLEEP_NS (5 * MILLISECOND)

static bool regions_were_used(struct waiter *waiter)
{
    uint64_t before = waiter->region_accesses;
    sleet_counter_read(waiter->endpoint, "region_accesses", &waiter->region_accesses);
    return waiter->region_accesses != before;
}

static int poll_briefly(struct waiter *waiter, struct sleet_completion batch[PERF_BATCH])
{
    uint64_t start_ns = monotonic_ns(), busy_ns = start_ns;
    for (uint64_t now_ns = start_ns; now_ns - start_ns < POLL_NS; now_ns = monotonic_ns()) {
        int count = sleet_poll(waiter->endpoint, batch, PERF_BATCH);
        if (count != 0)
            return count;
        if (now_ns - busy_ns <= YIELD_AFTER_NS)
            continue;
        if (regions_were_used(waiter))
            busy_ns = now_ns;
        else
            sched_yield();
    }
    waiter->quiet = busy_ns == start_ns;
    return 0;
}

int completions_await(struct waiter *waiter, struct sleet_completion batch[PERF_BATCH],
                      bool imminent, uint64_t deadline_ns)
{
    if (imminent && !waiter->quiet)
        return poll_briefly(waiter, batch);
    uint64_t sleep_ns = min_u64(excess(deadline_ns, monotonic_ns()),
                                imminent ? IMMINENT_SLEEP_NS : LONGEST_SLEEP_NS);
    int count = sleet_wait(waiter->endpoint, batch, PERF_BATCH,
                           (int)((sleep_ns + MILLISECOND - 1) / MILLISECOND));
    waiter->quiet = count == 0 && !regions_were_used(waiter);
    return count;
}
