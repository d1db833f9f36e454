/* Renews the leases of a pool's drafts, so that a program may pause for as long as it likes. */
#include "memory/pool/state.h"

#include "base/error.h"
#include "io/clock.h"
#include "memory/pool/presence.h"

#include <endian.h>
#include <signal.h>
#include <string.h>

void keeper_renew_if_due(sleet_pool *pool)
{
    if (monotonic_ns() < pool->renewal_due_ns)
        return;
    pool->renewal_due_ns = monotonic_ns() + LEASE_RENEWAL_S * SECOND;
    while (transfer_collect(pool->memory, 0))
        continue;
    /* A renewal that fails needs no report: the draft's next use of the home will fail too. */
    for (sleet_value *value = pool->values; value; value = value->next) {
        if (value->stage != VALUE_DRAFT || value->renewal.posted)
            continue;
        value->lease = htobe64(presence_now_s());
        value->renewal.place = (struct record_place){.handle = value->layout.head.handle};
        transfer_post(&value->renewal, pool->memory, SLEET_STEP_WRITE, &value->lease, LEASE_BYTES);
    }
}

static void *keep(void *context)
{
    sleet_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (pool->keeper_runs) {
        keeper_renew_if_due(pool);
        struct timespec due = timespec_from_ns(pool->renewal_due_ns);
        pthread_cond_timedwait(&pool->closing, &pool->lock, &due);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

int keeper_start(sleet_pool *pool, struct sleet_error *error)
{
    if (pool->keeper_runs)
        return SLEET_OK;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&pool->closing, &monotonic);
    pthread_condattr_destroy(&monotonic);
    /* Signals are for the program's own threads. */
    sigset_t every_signal, mask;
    sigfillset(&every_signal);
    pthread_sigmask(SIG_BLOCK, &every_signal, &mask);
    int failure = pthread_create(&pool->keeper, NULL, keep, pool);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (failure)
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    pool->keeper_runs = true;
    return SLEET_OK;
}

void keeper_stop(sleet_pool *pool)
{
    if (!pool->keeper_runs)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->keeper_runs = false;
    pthread_cond_signal(&pool->closing);
    pthread_mutex_unlock(&pool->lock);
    pthread_join(pool->keeper, NULL);
    pthread_cond_destroy(&pool->closing);
}
