/* The helper thread. While the application polls, it only naps and looks at the clock. When the
 * application goes away, it sleeps on the sockets and does the work: it acknowledges, resends, and
 * sends what was queued. It never spins. */
#include "endpoint/endpoint.h"

#include "base/error.h"
#include "io/clock.h"

#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>

static const uint64_t NAP_NS = MILLISECOND;
static const uint64_t CROWDED_NAP_NS = 4 * MILLISECOND;
static const uint64_t AWAY_NS = 250 * MICROSECOND;
static const unsigned long TIMER_SLACK_NS = 5 * MICROSECOND;

void helper_wake(sleet_endpoint *endpoint)
{
    endpoint->helper.asleep_until_ns = 0;
    endpoint->helper.watches_sockets = false;
    eventfd_write(endpoint->helper.wake_descriptor, 1);
}

void helper_remind(sleet_endpoint *endpoint)
{
    const struct helper *helper = &endpoint->helper;
    if (!helper->asleep_until_ns || endpoint->readiness.waiters)
        return;
    if (!helper->watches_sockets || !shortcuts_are_armed(&endpoint->shared_memory.set) ||
        progress_due_ns(endpoint) < excess(helper->asleep_until_ns, NAP_NS))
        helper_wake(endpoint);
}

static void rest(sleet_endpoint *endpoint, bool on_sockets, uint64_t until_ns)
{
    uint64_t watch_due_ns = endpoint->watch.due_ns;
    if (progress_sleep_as_helper(endpoint, on_sockets, min_u64(until_ns, watch_due_ns)) ||
        (watch_due_ns != NEVER && monotonic_ns() >= watch_due_ns))
        watch_attend(endpoint);
}

/* Does a round if nobody else will, then sleeps for as long as it may. */
static void stand_in(sleet_endpoint *endpoint)
{
    struct helper *helper = &endpoint->helper;
    pthread_mutex_lock(&endpoint->lock);
    eventfd_t ignored;
    if (!helper->asleep_until_ns)
        eventfd_read(helper->wake_descriptor, &ignored);
    bool needed = !endpoint->readiness.waiters;
    if (needed) {
        engine_set_time(&endpoint->engine, monotonic_ns());
        if (endpoint->packing.holding)
            packing_note_stranded(endpoint);
        endpoint->side_check_due_ns = 0;
        progress_round(endpoint);
        readiness_update(endpoint);
    }
    uint64_t until_ns = needed ? progress_prepare_sleep(endpoint) : NEVER;
    helper->asleep_until_ns = until_ns;
    helper->watches_sockets = needed;
    pthread_mutex_unlock(&endpoint->lock);
    if (!atomic_load(&helper->stopping))
        rest(endpoint, needed, until_ns);
}

static void stand_down(sleet_endpoint *endpoint)
{
    pthread_mutex_lock(&endpoint->lock);
    endpoint->helper.asleep_until_ns = 0;
    endpoint->helper.watches_sockets = false;
    eventfd_t ignored;
    eventfd_read(endpoint->helper.wake_descriptor, &ignored);
    pthread_mutex_unlock(&endpoint->lock);
}

static void *run(void *argument)
{
    sleet_endpoint *endpoint = argument;
    prctl(PR_SET_NAME, "sleet");
    prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NS);
    bool standing_in = false;
    bool saw_waiter = false;
    while (!atomic_load(&endpoint->helper.stopping)) {
        uint64_t attended_ns = atomic_load_explicit(&endpoint->attended_ns, memory_order_relaxed);
        uint64_t now_ns = monotonic_ns();
        /* A wait that outlasts a nap may be a long one, and then there is no need to keep looking.
         */
        bool long_wait = attended_ns == NEVER && saw_waiter;
        /* On a crowded machine the application is often just waiting its turn. */
        bool crowded =
            now_ns < atomic_load_explicit(&endpoint->crowding.until_ns, memory_order_relaxed);
        saw_waiter = attended_ns == NEVER;
        if (long_wait || excess(now_ns, attended_ns) > (crowded ? NAP_NS : AWAY_NS)) {
            standing_in = true;
            saw_waiter = false;
            stand_in(endpoint);
        } else if (standing_in) {
            standing_in = false;
            stand_down(endpoint);
        } else {
            rest(endpoint, false, now_ns + (crowded ? CROWDED_NAP_NS : NAP_NS));
        }
    }
    return NULL;
}

int helper_start(sleet_endpoint *endpoint, struct sleet_error *error)
{
    /* The application's handlers must run on its own threads. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&endpoint->helper.thread, NULL, run, endpoint);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot start the helper thread: %s",
                         strerror(failure));
    return SLEET_OK;
}

void helper_stop(sleet_endpoint *endpoint)
{
    pthread_mutex_lock(&endpoint->lock);
    atomic_store(&endpoint->helper.stopping, true);
    helper_wake(endpoint);
    pthread_mutex_unlock(&endpoint->lock);
    pthread_join(endpoint->helper.thread, NULL);
}
