#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

struct pool_block {
    struct pool_block *next;
};

enum { SMALLEST_SHIFT = 6, SMALLEST_BYTES = 1 << SMALLEST_SHIFT, LARGEST_BYTES = 128 * 1024 };

/* Reuse would hide a use after free from the sanitizer. */
#ifdef __SANITIZE_ADDRESS__
static const size_t SPARE_LIMIT_BYTES = 0;
#else
static const size_t SPARE_LIMIT_BYTES = 8 * MEBIBYTE;
#endif

struct size_class {
    size_t index; /* POOL_CLASSES for a block that is too large to keep */
    size_t bytes;
};

/* Four classes to each doubling, so that at most a fifth of a block is wasted. */
static struct size_class classify(size_t bytes)
{
    if (bytes <= SMALLEST_BYTES)
        return (struct size_class){0, SMALLEST_BYTES};
    if (bytes > LARGEST_BYTES)
        return (struct size_class){POOL_CLASSES, bytes};
    size_t shift = (size_t)(63 - __builtin_clzll(bytes - 1));
    size_t quarters = ((bytes - 1) >> (shift - 2)) + 1;
    return (struct size_class){(shift - SMALLEST_SHIFT) * 4 + quarters - 4,
                               quarters << (shift - 2)};
}

void *pool_take(struct pool *pool, size_t bytes)
{
    if (pool->takes_until_failure && --pool->takes_until_failure == 0)
        return NULL;
    struct size_class class = classify(bytes);
    struct pool_block *block = class.index < POOL_CLASSES ? pool->spare[class.index] : NULL;
    if (block) {
        pool->spare[class.index] = block->next;
        pool->spare_bytes -= class.bytes;
    } else {
        block = malloc(class.bytes);
        if (!block)
            return NULL;
        pool->system_allocations++;
    }
    pool->live_bytes += class.bytes;
    return block;
}

void *pool_take_zeroed(struct pool *pool, size_t bytes)
{
    void *memory = pool_take(pool, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void pool_give(struct pool *pool, void *memory, size_t bytes)
{
    if (!memory)
        return;
    struct size_class class = classify(bytes);
    pool->live_bytes -= class.bytes;
    if (class.index == POOL_CLASSES || pool->spare_bytes + class.bytes > SPARE_LIMIT_BYTES) {
        free(memory);
        return;
    }
    struct pool_block *block = memory;
    block->next = pool->spare[class.index];
    pool->spare[class.index] = block;
    pool->spare_bytes += class.bytes;
}

void pool_drain(struct pool *pool)
{
    for (size_t index = 0; index < POOL_CLASSES; index++) {
        while (pool->spare[index]) {
            struct pool_block *block = pool->spare[index];
            pool->spare[index] = block->next;
            free(block);
        }
    }
    pool->spare_bytes = 0;
}
