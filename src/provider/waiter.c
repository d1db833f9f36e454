#include "provider/waiter.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "provider/provider.h"

#define NEVER INT64_MAX
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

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

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int64_t provider_waiter_deadline_ns(int timeout_ms)
{
    return timeout_ms < 0 ? NEVER : now_ns() + timeout_ms * NS_PER_MS;
}

int provider_waiter_sleep(struct provider_waiter *waiter, int64_t deadline_ns)
{
    int timeout_ms = -1;
    if (deadline_ns != NEVER) {
        int64_t left_ns = deadline_ns - now_ns();
        if (left_ns <= 0)
            return -FI_ETIMEDOUT;
        timeout_ms = (int)((left_ns + NS_PER_MS - 1) / NS_PER_MS);
    }
    struct epoll_event event;
    int ready = epoll_wait(waiter->epoll_descriptor, &event, 1, timeout_ms);
    if (ready < 0)
        return errno == EINTR ? 0 : -errno;
    eventfd_t wakes;
    if (ready > 0 && event.data.fd == waiter->wake_descriptor)
        eventfd_read(waiter->wake_descriptor, &wakes);
    return 0;
}
