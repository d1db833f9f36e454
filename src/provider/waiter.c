#include "provider/waiter.h"

#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "io/clock.h"
#include "provider/provider.h"

int provider_waiter_open(struct provider_waiter *waiter)
{
    waiter->epoll_descriptor = epoll_create1(EPOLL_CLOEXEC);
    if (waiter->epoll_descriptor < 0)
        return -errno;
    waiter->wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (waiter->wake_descriptor < 0) {
        int error = errno;
        close(waiter->epoll_descriptor);
        return -error;
    }
    int result = provider_waiter_watch(waiter, waiter->wake_descriptor);
    if (result != 0)
        provider_waiter_close(waiter);
    return result;
}

void provider_waiter_close(struct provider_waiter *waiter)
{
    close(waiter->wake_descriptor);
    close(waiter->epoll_descriptor);
}

int provider_waiter_watch(struct provider_waiter *waiter, int descriptor)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = descriptor};
    if (epoll_ctl(waiter->epoll_descriptor, EPOLL_CTL_ADD, descriptor, &event) == 0)
        return 0;
    return errno == EEXIST ? 0 : -errno;
}

void provider_waiter_unwatch(struct provider_waiter *waiter, int descriptor)
{
    epoll_ctl(waiter->epoll_descriptor, EPOLL_CTL_DEL, descriptor, NULL);
}

void provider_waiter_wake(struct provider_waiter *waiter)
{
    eventfd_write(waiter->wake_descriptor, 1);
}

void provider_waiter_clear(struct provider_waiter *waiter)
{
    eventfd_t wakes;
    eventfd_read(waiter->wake_descriptor, &wakes);
}

static int list_descriptor(int descriptor, struct fi_wait_pollfd *list)
{
    size_t room = list->nfds;
    list->change_index = 1;
    list->nfds = 1;
    if (room == 0)
        return -FI_ETOOSMALL;
    list->fd[0] = (struct pollfd){.fd = descriptor, .events = POLLIN};
    return 0;
}

int provider_waiter_control(const struct provider_waiter *waiter, enum fi_wait_obj kind,
                            int command, void *argument)
{
    if (command == FI_GETWAITOBJ) {
        *(enum fi_wait_obj *)argument = kind == FI_WAIT_UNSPEC ? FI_WAIT_FD : kind;
        return 0;
    }
    if (command != FI_GETWAIT)
        return -FI_ENOSYS;
    if (kind == FI_WAIT_POLLFD)
        return list_descriptor(waiter->epoll_descriptor, argument);
    if (kind != FI_WAIT_FD && kind != FI_WAIT_UNSPEC)
        return -FI_ENODATA;
    *(int *)argument = waiter->epoll_descriptor;
    return 0;
}

uint64_t provider_waiter_deadline_ns(int timeout_ms)
{
    return timeout_ms < 0 ? NEVER : monotonic_ns() + (uint64_t)timeout_ms * MILLISECOND;
}

int provider_waiter_sleep(struct provider_waiter *waiter, uint64_t deadline_ns)
{
    int timeout_ms = -1;
    if (deadline_ns != NEVER) {
        uint64_t left_ns = excess(deadline_ns, monotonic_ns());
        if (left_ns == 0)
            return -FI_ETIMEDOUT;
        timeout_ms = (int)((left_ns + MILLISECOND - 1) / MILLISECOND);
    }
    struct epoll_event event;
    int ready = epoll_wait(waiter->epoll_descriptor, &event, 1, timeout_ms);
    if (ready < 0)
        return errno == EINTR ? 0 : -errno;
    if (ready > 0 && event.data.fd == waiter->wake_descriptor)
        provider_waiter_clear(waiter);
    return 0;
}

int provider_waiter_yield(uint64_t deadline_ns)
{
    if (monotonic_ns() >= deadline_ns)
        return -FI_ETIMEDOUT;
    sched_yield();
    return 0;
}

int provider_waiter_await(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline_ns)
{
    if (monotonic_ns() >= deadline_ns)
        return -FI_ETIMEDOUT;
    struct timespec deadline = timespec_from_ns(deadline_ns);
    pthread_cond_timedwait(condition, lock, &deadline);
    return 0;
}

void provider_waiter_init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}
