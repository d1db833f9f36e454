/* What completion queues, counters and event queues share: a thread or a descriptor can wait for
 * their news. The first two get theirs from polling endpoints. */
#pragma once

#include "provider/domain.h"
#include "provider/waiter.h"

/* A counter's change is news once to those who wait, and once to those who poll. */
enum provider_asker { PROVIDER_ASKER_WAITS = 1 << 0, PROVIDER_ASKER_POLLS = 1 << 1 };

struct provider_waitable {
    union {
        struct fid fid;
        struct fid_cq cq;
        struct fid_cntr counter;
        struct fid_eq eq;
    } handle;
    pthread_mutex_t *lock;          /* NULL under FI_THREAD_DOMAIN */
    struct provider_domain *domain; /* NULL for an event queue */
    struct provider_set endpoints;  /* the enabled ones that may bring it news */
    bool hears_every_endpoint;
    atomic_size_t users; /* bindings and poll sets, which keep it from closing */
    bool (*has_news)(struct provider_waitable *waitable, enum provider_asker asker);

    enum fi_wait_obj kind;
    struct provider_wait_set *set;
    struct provider_waiter *waiter; /* its own or its set's; NULL if it can only spin */
    struct provider_waiter own_waiter;
    bool watching;    /* its endpoints' work wakes the waiter */
    bool armed;       /* news must wake the waiter */
    bool has_sleeper; /* one thread sleeps on the waiter, and any others on `turn` */
    pthread_cond_t turn;
};

/* The caller has filled in `handle` and `has_news`, and either `domain` or `lock`. */
int provider_waitable_open(struct provider_waitable *waitable, enum fi_wait_obj kind,
                           struct fid_wait *set);

/* Returns -FI_EBUSY, and changes nothing, while it has users. */
int provider_waitable_close(struct provider_waitable *waitable);

int provider_waitable_control(struct fid *handle, int command, void *argument);

/* Calls `attempt` under the lock until it returns other than -FI_EAGAIN, and sleeps in between.
 * Returns that result, or -FI_ETIMEDOUT. */
ssize_t provider_waitable_await(struct provider_waitable *waitable,
                                ssize_t (*attempt)(void *argument), void *argument, int timeout_ms);

/* Returns 0 if later news will wake the waiter, and -FI_EAGAIN if there is some now. */
int provider_waitable_try(struct provider_waitable *waitable);

/* Puts its endpoints back on a waiter that it shares. */
void provider_waitable_watch_again(struct provider_waitable *waitable);

static inline void provider_waitable_lock(struct provider_waitable *waitable)
{
    if (waitable->lock)
        pthread_mutex_lock(waitable->lock);
}

static inline void provider_waitable_unlock(struct provider_waitable *waitable)
{
    if (waitable->lock)
        pthread_mutex_unlock(waitable->lock);
}

/* The caller of the rest holds the lock. */

struct provider_endpoint;

int provider_waitable_hear(struct provider_waitable *waitable, struct provider_endpoint *endpoint);
void provider_waitable_forget(struct provider_waitable *waitable,
                              struct provider_endpoint *endpoint);

/* For an application that found no news: makes its descriptor unreadable until there is some. */
void provider_waitable_rearm(struct provider_waitable *waitable);

static inline void provider_waitable_announce(struct provider_waitable *waitable)
{
    if (waitable->armed) {
        waitable->armed = false;
        provider_waiter_wake(waitable->waiter);
    }
}
