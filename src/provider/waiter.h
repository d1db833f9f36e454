/* Where a thread sleeps until an endpoint has work or another thread wakes it. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include <rdma/fi_eq.h>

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

/* Takes back the wakes that no sleep has used. */
void provider_waiter_clear(struct provider_waiter *waiter);

/* Answers FI_GETWAIT and FI_GETWAITOBJ for an object that was opened with this kind of wait. */
int provider_waiter_control(const struct provider_waiter *waiter, enum fi_wait_obj kind,
                            int command, void *argument);

/* A negative timeout gives a deadline that never comes. */
uint64_t provider_waiter_deadline_ns(int timeout_ms);

/* Three ways to pass time. Each may return early, and returns -FI_ETIMEDOUT at once if the deadline
 * has passed. */
int provider_waiter_sleep(struct provider_waiter *waiter, uint64_t deadline_ns);
int provider_waiter_yield(uint64_t deadline_ns);
int provider_waiter_await(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline_ns);

/* Makes a condition that keeps the deadlines' clock. */
void provider_waiter_init_condition(pthread_cond_t *condition);
