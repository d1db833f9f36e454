/* A counter of operations. Reading it polls the endpoints that may move it. */
#pragma once

#include "provider/waitable.h"

struct provider_counter {
    struct provider_waitable waitable;
    uint64_t successes;
    uint64_t failures;
    unsigned uninformed; /* each enum provider_asker that has not heard of the last change */
};

int provider_counter_open(struct fid_domain *parent, struct fi_cntr_attr *attributes,
                          struct fid_cntr **handle, void *context);

/* The caller of these holds the domain's lock. */

static inline void provider_counter_announce(struct provider_counter *counter)
{
    counter->uninformed = PROVIDER_ASKER_WAITS | PROVIDER_ASKER_POLLS;
    provider_waitable_announce(&counter->waitable);
}

/* Does nothing if `counter` is NULL. */
static inline void provider_counter_count(struct provider_counter *counter, bool succeeded)
{
    if (!counter)
        return;
    ++*(succeeded ? &counter->successes : &counter->failures);
    provider_counter_announce(counter);
}
