/* Seeded random numbers: SplitMix64. Any seed will do. */
#pragma once

#include "base/basics.h"

struct random {
    uint64_t state;
};

static inline uint64_t random_next(struct random *random)
{
    return scramble(random->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* From 0 to limit - 1, or 0 if the limit is 0. */
static inline uint64_t random_below(struct random *random, uint64_t limit)
{
    return (uint64_t)((unsigned __int128)random_next(random) * limit >> 64);
}

/* Both ends are included. */
static inline uint64_t random_between(struct random *random, uint64_t least, uint64_t most)
{
    return least + random_below(random, most - least + 1);
}

/* At least 0 and below 1. */
static inline double random_fraction(struct random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static inline bool random_chance(struct random *random, double probability)
{
    return probability > 0 && random_fraction(random) < probability;
}
