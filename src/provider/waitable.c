#include "provider/waitable.h"

#include "provider/endpoint.h"
#include "provider/progress.h"
#include "provider/wait_set.h"

static bool has_own_waiter(const struct provider_waitable *waitable)
{
    return waitable->waiter == &waitable->own_waiter;
}

/* ---- Endpoints ---- */

static int watch(struct provider_waitable *waitable, struct provider_endpoint *endpoint)
{
    int descriptor = sleet_descriptor(endpoint->sleet);
    return descriptor < 0 ? -provider_errno(descriptor)
                          : provider_waiter_watch(waitable->waiter, descriptor);
}

/* An endpoint that keeps a descriptor up to date pays system calls for each message. MPICH asks for
 * FI_WAIT_UNSPEC and never sleeps, so under that kind this waits until someone does. */
static int start_watching(struct provider_waitable *waitable)
{
    if (waitable->watching)
        return 0;
    for (size_t i = 0; i < waitable->endpoints.count; i++) {
        int result = watch(waitable, waitable->endpoints.members[i]);
        if (result != 0)
            return result;
    }
    waitable->watching = true;
    return 0;
}

/* After a failure, the next wait tries again and reports it. */
void provider_waitable_watch_again(struct provider_waitable *waitable)
{
    provider_waitable_lock(waitable);
    waitable->watching = false;
    start_watching(waitable);
    provider_waitable_unlock(waitable);
}

int provider_waitable_hear(struct provider_waitable *waitable, struct provider_endpoint *endpoint)
{
    int result = provider_set_add(&waitable->endpoints, endpoint);
    return result == 0 && waitable->watching ? watch(waitable, endpoint) : result;
}

void provider_waitable_forget(struct provider_waitable *waitable,
                              struct provider_endpoint *endpoint)
{
    if (!provider_set_has(&waitable->endpoints, endpoint))
        return;
    provider_set_remove(&waitable->endpoints, endpoint);
    /* A forked child shares the parent's epoll set, and must leave it as it is. */
    if (waitable->watching && provider_endpoint_is_ours(endpoint))
        provider_waiter_unwatch(waitable->waiter, sleet_descriptor(endpoint->sleet));
}

/* ---- Waiting ---- */

void provider_waitable_rearm(struct provider_waitable *waitable)
{
    /* The pending wake may be meant for a sleeper, or come from another member of the set. */
    if (has_own_waiter(waitable) && !waitable->has_sleeper)
        provider_waiter_clear(waitable->waiter);
    waitable->armed = true;
}

static int try_locked(struct provider_waitable *waitable)
{
    int result = start_watching(waitable);
    if (result == 0)
        result = provider_progress(waitable, NULL);
    if (result != 0)
        return result;
    if (waitable->has_news(waitable, PROVIDER_ASKER_WAITS))
        return -FI_EAGAIN;
    provider_waitable_rearm(waitable);
    return 0;
}

int provider_waitable_try(struct provider_waitable *waitable)
{
    if (!waitable->waiter)
        return -FI_EINVAL;
    provider_waitable_lock(waitable);
    int result = try_locked(waitable);
    provider_waitable_unlock(waitable);
    return result;
}

/* Every thread looks again when this one wakes, since each may wait for something else. */
static int sleep_for_all(struct provider_waitable *waitable, uint64_t deadline_ns)
{
    int result = start_watching(waitable);
    if (result != 0)
        return result;
    waitable->armed = true;
    waitable->has_sleeper = true;
    provider_waitable_unlock(waitable);
    result = provider_waiter_sleep(waitable->waiter, deadline_ns);
    provider_waitable_lock(waitable);
    waitable->has_sleeper = false;
    pthread_cond_broadcast(&waitable->turn);
    return result;
}

static int pass_time(struct provider_waitable *waitable, uint64_t deadline_ns)
{
    if (waitable->has_sleeper && waitable->lock)
        return provider_waiter_await(&waitable->turn, waitable->lock, deadline_ns);
    if (has_own_waiter(waitable))
        return sleep_for_all(waitable, deadline_ns);
    provider_waitable_unlock(waitable);
    int result = provider_waiter_yield(deadline_ns);
    provider_waitable_lock(waitable);
    return result;
}

ssize_t provider_waitable_await(struct provider_waitable *waitable,
                                ssize_t (*attempt)(void *argument), void *argument, int timeout_ms)
{
    provider_waitable_lock(waitable);
    ssize_t result = attempt(argument);
    if (result == -FI_EAGAIN && timeout_ms != 0) {
        uint64_t deadline_ns = provider_waiter_deadline_ns(timeout_ms);
        while (result == -FI_EAGAIN && (result = pass_time(waitable, deadline_ns)) == 0)
            result = attempt(argument);
    }
    provider_waitable_unlock(waitable);
    return result == -FI_EAGAIN ? -FI_ETIMEDOUT : result;
}

int provider_waitable_control(struct fid *handle, int command, void *argument)
{
    struct provider_waitable *waitable = (struct provider_waitable *)handle;
    int result = provider_waiter_control(waitable->waiter, waitable->kind, command, argument);
    if (result != 0 || command != FI_GETWAIT)
        return result;
    provider_waitable_lock(waitable);
    result = start_watching(waitable);
    waitable->armed = true;
    if (waitable->has_news(waitable, PROVIDER_ASKER_WAITS))
        provider_waitable_announce(waitable);
    provider_waitable_unlock(waitable);
    return result;
}

/* ---- Opening and closing ---- */

static int open_waiter(struct provider_waitable *waitable, struct fid_wait *set)
{
    switch (waitable->kind) {
    case FI_WAIT_NONE:
    case FI_WAIT_YIELD:
        return 0;
    case FI_WAIT_UNSPEC:
    case FI_WAIT_FD:
    case FI_WAIT_POLLFD:
        waitable->waiter = &waitable->own_waiter;
        return provider_waiter_open(waitable->waiter);
    case FI_WAIT_SET:
        return set ? provider_wait_set_join(set, waitable) : -FI_EINVAL;
    default:
        PROVIDER_WARN(FI_LOG_CORE, "wait_obj %d is not offered\n", waitable->kind);
        return -FI_ENOSYS;
    }
}

static void close_waiter(struct provider_waitable *waitable)
{
    if (waitable->set)
        provider_wait_set_leave(waitable);
    else if (waitable->waiter)
        provider_waiter_close(waitable->waiter);
}

static int join_domain(struct provider_waitable *waitable)
{
    provider_waitable_lock(waitable);
    int result = provider_set_add(&waitable->domain->waitables, waitable);
    provider_waitable_unlock(waitable);
    if (result == 0)
        waitable->domain->children++;
    return result;
}

int provider_waitable_open(struct provider_waitable *waitable, enum fi_wait_obj kind,
                           struct fid_wait *set)
{
    struct provider_domain *domain = waitable->domain;
    if (domain && domain->shared)
        waitable->lock = &domain->lock;
    waitable->kind = kind;
    int result = open_waiter(waitable, set);
    if (result != 0)
        return result;
    result = domain ? join_domain(waitable) : 0;
    if (result == 0)
        provider_waiter_init_condition(&waitable->turn);
    else
        close_waiter(waitable);
    return result;
}

int provider_waitable_close(struct provider_waitable *waitable)
{
    if (waitable->users > 0)
        return -FI_EBUSY;
    if (waitable->domain) {
        provider_waitable_lock(waitable);
        provider_set_remove(&waitable->domain->waitables, waitable);
        while (waitable->endpoints.count > 0)
            provider_waitable_forget(waitable, waitable->endpoints.members[0]);
        provider_waitable_unlock(waitable);
    }
    close_waiter(waitable);
    pthread_cond_destroy(&waitable->turn);
    if (waitable->domain)
        waitable->domain->children--;
    return 0;
}
