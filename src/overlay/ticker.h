/* A thread that calls one function again and again, with signals blocked. */
#pragma once

#include "base/basics.h"
#include "sleet/sleet.h"

#include <pthread.h>
#include <stdatomic.h>

/* All zeros is one that has not started. */
struct ticker {
    uint64_t (*tick)(void *context); /* returns how long to rest */
    void *context;
    atomic_bool stopping;
    bool has_started;
    int wake_descriptor;
    pthread_t thread;
};

/* Returns a status. */
int ticker_start(struct ticker *ticker, uint64_t (*tick)(void *context), void *context,
                 struct sleet_error *error);

/* Waits for a call that is under way, but not for a rest. */
void ticker_stop(struct ticker *ticker);
