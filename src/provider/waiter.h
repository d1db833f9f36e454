/* Where a thread sleeps until an endpoint has work or another thread wakes it. */
#pragma once

#include <stdint.h>

struct provider_waiter {
    int epoll_descriptor;
    int wake_descriptor;
};

int provider_waiter_open(struct provider_waiter *waiter);
void provider_waiter_close(struct provider_waiter *waiter);

/* Watching a descriptor twice is harmless. */
int provider_waiter_watch(struct provider_waiter *waiter, int descriptor);
void provider_waiter_unwatch(struct provider_waiter *waiter, int descriptor);

/* Ends one sleep, now or the next to begin. */
void provider_waiter_wake(struct provider_waiter *waiter);

/* A negative timeout gives a deadline that never comes. */
int64_t provider_waiter_deadline_ns(int timeout_ms);

/* May return early. Returns -FI_ETIMEDOUT, without sleeping, once the deadline has passed. */
int provider_waiter_sleep(struct provider_waiter *waiter, int64_t deadline_ns);
