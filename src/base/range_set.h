/* A set of 64-bit numbers, kept as sorted ranges that neither touch nor overlap. A zeroed struct is
 * an empty set. */
#pragma once

#include "base/pool.h"

struct range {
    uint64_t start;
    uint64_t end; /* one past the last member */
};

enum { RANGE_SET_INLINE = 2 };

struct range_set {
    uint32_t count;
    uint32_t spilled_capacity; /* 0 while the ranges fit inline */
    union {
        struct range few[RANGE_SET_INLINE];
        struct range *spilled;
    };
};

static inline const struct range *range_set_ranges(const struct range_set *set)
{
    return set->spilled_capacity ? set->spilled : set->few;
}

/* Makes sure that one range_set_add() will have room. */
MUST_CHECK bool range_set_reserve(struct range_set *set, struct pool *pool);

/* Needs a reservation. The range must not be empty. */
void range_set_add(struct range_set *set, struct range range);

/* The first part of `range` that is not in the set; empty if there is none. */
struct range range_set_first_gap(const struct range_set *set, struct range range);

/* Forgets the numbers below `floor`, and gives back memory that the rest does not need. */
void range_set_trim(struct range_set *set, struct pool *pool, uint64_t floor);
