/* Polling on a machine with more busy threads than processors.
 *
 * There, a thread that spins on an empty endpoint uses up its share, and is then off the processor
 * for many milliseconds just when packets come, while the thread it waits for cannot run either.
 * sched_yield() does not help between sessions or containers, which the scheduler keeps apart. So
 * once the kernel reports that this thread queues for a processor, a poll that is plainly spinning
 * naps on the sockets instead. Any packet or timer ends the nap. */
#include "endpoint/endpoint.h"

#include "io/clock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A caller is spinning if it polls this often in a row, with next to nothing in between. */
enum { SPINNING_POLLS = 4 };
static const uint64_t SPINNING_GAP_NS = 5 * MICROSECOND;

/* A reply that comes within this time is worth spinning for. */
static const uint64_t WORTHWHILE_SPIN_NS = 40 * MICROSECOND;

static const uint64_t SAMPLE_INTERVAL_NS = 8 * MILLISECOND;
static const uint64_t CROWDED_FOR_NS = 2 * SECOND;

static const uint64_t SHORTEST_NAP_NS = 250 * MICROSECOND;
static const uint64_t LONGEST_NAP_NS = 2 * MILLISECOND;

/* The caller may be doing small steps of real work between polls, so it keeps a share of the time:
 * a small one while traffic is recent, and a larger one after that. */
static const uint64_t RECENT_TRAFFIC_NS = 30 * MILLISECOND;
enum { RECENT_NAP_PER_SPIN = 64, QUIET_NAP_PER_SPIN = 4 };

/* The time this thread has run, and has waited to. Both are 0 if the kernel does not say. */
static struct scheduler_times read_scheduler_times(void)
{
    char text[80] = "";
    int descriptor = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        if (read(descriptor, text, sizeof text - 1) < 0)
            text[0] = '\0';
        close(descriptor);
    }
    char *rest;
    uint64_t ran_ns = strtoull(text, &rest, 10);
    return (struct scheduler_times){pthread_self(), ran_ns, strtoull(rest, NULL, 10)};
}

KEPT_APART static void sample(struct crowding *crowding, uint64_t now_ns)
{
    struct scheduler_times before = crowding->times;
    bool comparable = crowding->sampled_ns && pthread_equal(before.thread, pthread_self());
    crowding->times = read_scheduler_times();
    crowding->sampled_ns = now_ns;
    uint64_t waited_ns = excess(crowding->times.waited_ns, before.waited_ns);
    bool queued = comparable && waited_ns > SAMPLE_INTERVAL_NS / 16 &&
                  waited_ns > excess(crowding->times.ran_ns, before.ran_ns) / 4;
    /* Once may be a passing task. */
    if (queued && (crowding->queued_last_time || crowding->until_ns > now_ns))
        atomic_store_explicit(&crowding->until_ns, now_ns + CROWDED_FOR_NS, memory_order_relaxed);
    crowding->queued_last_time = queued;
}

bool crowding_is_crowded(sleet_endpoint *endpoint)
{
    struct crowding *crowding = &endpoint->crowding;
    uint64_t now_ns = endpoint->engine.transport.now_ns;
    if (now_ns - crowding->sampled_ns > SAMPLE_INTERVAL_NS)
        sample(crowding, now_ns);
    return now_ns < crowding->until_ns;
}

bool crowding_takes_turns(const sleet_endpoint *endpoint)
{
    /* In a library, the default model would cost each poll a call. */
    static _Thread_local const sleet_endpoint *last_polled
        __attribute__((tls_model("initial-exec")));
    bool took_turns = last_polled != endpoint;
    last_polled = endpoint;
    return took_turns;
}

uint64_t crowding_nap_ns(sleet_endpoint *endpoint, bool had_completions)
{
    struct crowding *crowding = &endpoint->crowding;
    uint64_t now_ns = endpoint->engine.transport.now_ns;
    /* A thread that serves several endpoints must not sleep on one of them. */
    bool took_turns = crowding_takes_turns(endpoint);
    if (had_completions || took_turns || endpoint->traffic_ns != crowding->traffic_ns ||
        now_ns - crowding->polled_ns > SPINNING_GAP_NS)
        crowding->polls = 0;
    if (endpoint->traffic_ns != crowding->traffic_ns) {
        crowding->spinning_pays = endpoint->traffic_ns - crowding->traffic_ns < WORTHWHILE_SPIN_NS;
        crowding->traffic_ns = endpoint->traffic_ns;
        crowding->awake_until_ns = 0;
    }
    crowding->polled_ns = now_ns;
    uint64_t idle_ns = now_ns - endpoint->traffic_ns;
    if (++crowding->polls < SPINNING_POLLS || now_ns < crowding->awake_until_ns ||
        (crowding->spinning_pays && idle_ns < WORTHWHILE_SPIN_NS))
        return 0;
    if (!crowding_is_crowded(endpoint))
        return 0;
    uint64_t nap_ns = clamp_u64(idle_ns, SHORTEST_NAP_NS, LONGEST_NAP_NS);
    crowding->awake_until_ns =
        now_ns + nap_ns +
        nap_ns / (idle_ns < RECENT_TRAFFIC_NS ? RECENT_NAP_PER_SPIN : QUIET_NAP_PER_SPIN);
    endpoint->engine.counters.naps++;
    return nap_ns;
}
