/* All of an endpoint's memory comes from its pool, which keeps freed blocks for reuse. So the
 * steady state never calls malloc, and one number says how much is held. Not thread-safe. */
#pragma once

#include "base/basics.h"

enum { POOL_CLASSES = 48 };

struct pool {
    struct pool_block *spare[POOL_CLASSES];
    size_t spare_bytes;
    size_t live_bytes;
    uint64_t system_allocations;
    uint64_t takes_until_failure; /* for tests: the take that brings this to zero fails */
};

/* Uninitialized memory, or NULL. */
MUST_CHECK void *pool_take(struct pool *pool, size_t bytes);
MUST_CHECK void *pool_take_zeroed(struct pool *pool, size_t bytes);

/* `bytes` is what was asked for. NULL is allowed. */
void pool_give(struct pool *pool, void *memory, size_t bytes);

/* Returns the spare blocks to the system. */
void pool_drain(struct pool *pool);
