/* A rate limit that threads share without a lock: the generic cell rate algorithm. */
#pragma once

#include "base/basics.h"

#include <stdatomic.h>

/* All zeros is a full allowance. */
struct policer {
    _Atomic uint64_t paid_until_ns;
};

/* Lets anything pass, whatever it costs, while the debt is within `burst_ns`. */
static inline bool policer_admit(struct policer *policer, uint64_t cost_ns, uint64_t burst_ns,
                                 uint64_t now_ns)
{
    uint64_t paid_ns = atomic_load_explicit(&policer->paid_until_ns, memory_order_relaxed);
    do {
        if (paid_ns > now_ns + burst_ns)
            return false;
    } while (!atomic_compare_exchange_weak(&policer->paid_until_ns, &paid_ns,
                                           max_u64(paid_ns, now_ns) + cost_ns));
    return true;
}

/* A rate of 0 is no limit. */
static inline bool policer_admit_bytes(struct policer *policer, uint64_t bits_per_second,
                                       uint64_t bytes, uint64_t now_ns)
{
    return !bits_per_second ||
           policer_admit(policer, bytes * 8 * SECOND / bits_per_second, 20 * MILLISECOND, now_ns);
}
