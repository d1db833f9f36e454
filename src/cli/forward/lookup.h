/* Name lookups that hold nothing up. Each has a thread, and those who want one name share it. */
#pragma once

#include "base/address.h"
#include "base/list.h"
#include "cli/forward/budget.h"
#include "cli/forward/protocol.h"

#include <event2/event.h>

/* One tenant's. */
struct lookups {
    struct event_base *events;
    struct budget *budget;
    struct list running;
};

/* To give up, take `member` off its list. */
struct lookup_waiter {
    struct list member;
    /* Exactly one of `found` and `failure` is set. */
    void (*done)(struct lookup_waiter *waiter, const struct identity *found, const char *failure);
};

/* False at the limit on lookups, or if the system refuses. `done` is never called from within. */
MUST_CHECK bool lookups_start(struct lookups *lookups, const char *host,
                              struct lookup_waiter *waiter);

/* Leaves the threads to end by themselves. Nobody may be waiting. */
void lookups_abandon(struct lookups *lookups);
