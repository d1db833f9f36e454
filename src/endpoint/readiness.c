/* The three ways to get completions: polling, blocking, and a descriptor. */
#include "endpoint/endpoint.h"

#include "io/clock.h"

#include <limits.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* An answer to fresh traffic often comes sooner than a sleeping thread could wake. */
static const uint64_t SPIN_NS = 50 * MICROSECOND;

/* Callers poll until they get nothing. Reading an empty socket again would delay their reply. */
static const uint64_t JUST_READ_NS = 5 * MICROSECOND;

static void set_event(struct readiness *readiness, bool signalled)
{
    eventfd_t ignored;
    if (signalled && !readiness->signalled)
        eventfd_write(readiness->event_descriptor, 1);
    else if (!signalled && readiness->signalled)
        eventfd_read(readiness->event_descriptor, &ignored);
    readiness->signalled = signalled;
}

void readiness_update(sleet_endpoint *endpoint)
{
    struct readiness *readiness = &endpoint->readiness;
    const struct transport *transport = &endpoint->engine.transport;
    bool has_descriptor = readiness->epoll_descriptor >= 0;
    if (!has_descriptor && !readiness->waiters)
        return;
    uint64_t due_ns = transport_deadline_ns(transport);
    set_event(readiness, engine_has_completions(&endpoint->engine) ||
                             transport_has_output(transport) ||
                             !shortcuts_arm(&endpoint->shared_memory.set) ||
                             (readiness->waiters && due_ns < readiness->waiter_until_ns));
    /* Setting the timer again also makes it unreadable. */
    if (has_descriptor &&
        (due_ns < readiness->timer_due_ns || readiness->timer_due_ns <= transport->now_ns)) {
        struct itimerspec setting = {.it_value = timespec_from_ns(due_ns == NEVER ? 0 : due_ns)};
        timerfd_settime(readiness->timer_descriptor, TFD_TIMER_ABSTIME, &setting, NULL);
        readiness->timer_due_ns = due_ns;
    }
}

static int hand_over(sleet_endpoint *endpoint, struct sleet_completion *completions,
                     size_t capacity)
{
    struct engine *engine = &endpoint->engine;
    engine->send_run++;
    int count = (int)engine_read_completions(engine, completions, min_u64(capacity, INT_MAX));
    endpoint->just_delivered = count > 0;
    return count;
}

static int take(sleet_endpoint *endpoint, struct sleet_completion *completions, size_t capacity)
{
    struct engine *engine = &endpoint->engine;
    bool just_read = endpoint->just_delivered && !endpoint->packing.holding &&
                     engine->transport.now_ns -
                             atomic_load_explicit(&endpoint->attended_ns, memory_order_relaxed) <
                         JUST_READ_NS;
    if (!just_read)
        progress_attend(endpoint);
    return hand_over(endpoint, completions, capacity);
}

/* Drops the lock for the while. It is too short for the helper to be told. */
KEPT_APART static int nap(sleet_endpoint *endpoint, uint64_t nap_ns,
                          struct sleet_completion *completions, size_t capacity)
{
    uint64_t until_ns =
        min_u64(progress_prepare_sleep(endpoint), endpoint->engine.transport.now_ns + nap_ns);
    atomic_store_explicit(&endpoint->attended_ns, until_ns, memory_order_relaxed);
    if (endpoint->helper.watches_sockets)
        helper_wake(endpoint);
    endpoint_leave(endpoint);
    progress_sleep(endpoint, -1, true, until_ns);
    pthread_mutex_lock(&endpoint->lock);
    engine_set_time(&endpoint->engine, monotonic_ns());
    endpoint->side_check_due_ns = 0;
    return take(endpoint, completions, capacity);
}

static int glance(sleet_endpoint *endpoint, struct sleet_completion *completions, size_t capacity)
{
    crowding_takes_turns(endpoint);
    progress_glance(endpoint);
    return hand_over(endpoint, completions, capacity);
}

static int poll_fully(sleet_endpoint *endpoint, struct sleet_completion *completions,
                      size_t capacity)
{
    progress_read_clock(endpoint);
    /* The descriptor may have woken the caller for a side socket. */
    if (endpoint->readiness.epoll_descriptor >= 0)
        endpoint->side_check_due_ns = 0;
    int count = take(endpoint, completions, capacity);
    uint64_t nap_ns =
        endpoint->engine.config.nap
            ? crowding_nap_ns(endpoint, count > 0 || engine_has_completions(&endpoint->engine))
            : 0;
    return nap_ns ? nap(endpoint, nap_ns, completions, capacity) : count;
}

FLATTENED KEPT_APART int sleet_poll(sleet_endpoint *endpoint, struct sleet_completion *completions,
                                    size_t capacity)
{
    int status = capacity && !completions ? SLEET_ERROR_INVALID : endpoint_lock(endpoint);
    if (status != SLEET_OK)
        return status;
    int count = endpoint->glances_left && endpoint->readiness.epoll_descriptor < 0
                    ? glance(endpoint, completions, capacity)
                    : poll_fully(endpoint, completions, capacity);
    endpoint_leave(endpoint);
    return count;
}

/* Drops the lock for the while. */
static void pause_until(sleet_endpoint *endpoint, uint64_t give_up_ns)
{
    struct readiness *readiness = &endpoint->readiness;
    uint64_t now_ns = endpoint->engine.transport.now_ns;
    uint64_t until_ns = min_u64(progress_due_ns(endpoint), give_up_ns);
    /* On a crowded machine, spinning takes the processor from whoever is to answer. */
    bool sleeps =
        until_ns > now_ns && (now_ns - endpoint->traffic_ns > SPIN_NS ||
                              (endpoint->engine.config.nap && crowding_is_crowded(endpoint)));
    if (sleeps) {
        readiness->waiters++;
        readiness->waiter_until_ns = until_ns;
        atomic_store_explicit(&endpoint->attended_ns, NEVER, memory_order_relaxed);
        if (endpoint->helper.watches_sockets)
            helper_wake(endpoint);
    }
    endpoint_leave(endpoint);
    if (sleeps)
        progress_sleep(endpoint, readiness->event_descriptor, true, until_ns);
    pthread_mutex_lock(&endpoint->lock);
    engine_set_time(&endpoint->engine, monotonic_ns());
    if (sleeps) {
        readiness->waiters--;
        /* Any other waiter must now take over the timers. */
        readiness->waiter_until_ns = NEVER;
        endpoint->side_check_due_ns = 0;
        endpoint->just_delivered = false;
    }
}

int sleet_wait(sleet_endpoint *endpoint, struct sleet_completion *completions, size_t capacity,
               int timeout_ms)
{
    int status = !capacity || !completions ? SLEET_ERROR_INVALID : endpoint_enter(endpoint);
    if (status != SLEET_OK)
        return status;
    const struct transport *transport = &endpoint->engine.transport;
    uint64_t give_up_ns =
        timeout_ms < 0 ? NEVER : transport->now_ns + (uint64_t)timeout_ms * MILLISECOND;
    int count;
    while ((count = take(endpoint, completions, capacity)) == 0 && transport->now_ns < give_up_ns)
        pause_until(endpoint, give_up_ns);
    endpoint_leave(endpoint);
    return count;
}

static bool watch(int epoll_descriptor, int descriptor)
{
    return epoll_ctl(epoll_descriptor, EPOLL_CTL_ADD, descriptor,
                     &(struct epoll_event){.events = EPOLLIN}) == 0;
}

static bool create_descriptor(sleet_endpoint *endpoint)
{
    struct readiness *readiness = &endpoint->readiness;
    if (readiness->timer_descriptor < 0)
        readiness->timer_descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    int set = epoll_create1(EPOLL_CLOEXEC);
    if (set < 0)
        return false;
    bool watching = watch(set, readiness->timer_descriptor) &&
                    watch(set, readiness->event_descriptor) && watch(set, endpoint->udp.side_epoll);
    for (uint8_t socket = 0; socket < endpoint->udp.listening_count; socket++)
        watching = watching && watch(set, endpoint->udp.sockets[socket].descriptor);
    if (watching)
        readiness->epoll_descriptor = set;
    else
        close(set);
    return watching;
}

int sleet_descriptor(sleet_endpoint *endpoint)
{
    int status = endpoint_enter(endpoint);
    if (status != SLEET_OK)
        return status;
    bool exists = endpoint->readiness.epoll_descriptor >= 0 || create_descriptor(endpoint);
    int result = exists ? endpoint->readiness.epoll_descriptor : SLEET_ERROR_SYSTEM;
    endpoint_leave(endpoint);
    return result;
}
