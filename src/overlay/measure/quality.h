/* How good a link or a whole route is, and the one number by which they are ranked. */
#pragma once

#include "base/basics.h"

/* Of round trips. */
struct quality {
    uint64_t delay_ns;
    uint64_t jitter_ns;
    double loss; /* from 0 to 1; 1 also where nothing is known */
};

#define QUALITY_DEAD ((struct quality){.loss = 1})

static inline bool quality_is_dead(const struct quality *quality)
{
    return quality->loss >= 1;
}

/* Of one stretch followed by another. */
struct quality quality_join(const struct quality *first, const struct quality *second);

/* A time: the round trip, its jitter, and what the loss is worth. NEVER if it is dead. */
uint64_t quality_cost_ns(const struct quality *quality);
