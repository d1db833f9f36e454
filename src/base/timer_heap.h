/* Timers in a binary heap, so that finding the next one costs the same however many there are.
 * A timer stays in the heap for life, so that setting it cannot fail. */
#pragma once

#include "base/pool.h"

struct timer {
    uint64_t due_ns; /* NEVER if it is not set */
    uint32_t position;
};

struct timer_heap {
    struct timer **timers;
    uint32_t capacity;
    uint32_t count;
};

MUST_CHECK bool timer_heap_add(struct timer_heap *heap, struct pool *pool, struct timer *timer);
void timer_heap_remove(struct timer_heap *heap, struct pool *pool, struct timer *timer);
void timer_heap_set(struct timer_heap *heap, struct timer *timer, uint64_t due_ns);

static inline uint64_t timer_heap_next_ns(const struct timer_heap *heap)
{
    return heap->count ? heap->timers[0]->due_ns : NEVER;
}

/* The earliest timer, if it is due. */
static inline struct timer *timer_heap_due(const struct timer_heap *heap, uint64_t now_ns)
{
    return timer_heap_next_ns(heap) <= now_ns ? heap->timers[0] : NULL;
}
