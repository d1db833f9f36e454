#include "base/timer_heap.h"

#include <string.h>

static size_t table_bytes(uint32_t count)
{
    return count * sizeof(void *);
}

static void place(struct timer_heap *heap, struct timer *timer, uint32_t position)
{
    heap->timers[position] = timer;
    timer->position = position;
}

void timer_heap_set(struct timer_heap *heap, struct timer *timer, uint64_t due_ns)
{
    uint32_t position = timer->position;
    while (position > 0 && heap->timers[(position - 1) / 2]->due_ns > due_ns) {
        place(heap, heap->timers[(position - 1) / 2], position);
        position = (position - 1) / 2;
    }
    for (uint32_t child = 2 * position + 1; child < heap->count; child = 2 * position + 1) {
        if (child + 1 < heap->count &&
            heap->timers[child + 1]->due_ns < heap->timers[child]->due_ns)
            child++;
        if (heap->timers[child]->due_ns >= due_ns)
            break;
        place(heap, heap->timers[child], position);
        position = child;
    }
    timer->due_ns = due_ns;
    place(heap, timer, position);
}

bool timer_heap_add(struct timer_heap *heap, struct pool *pool, struct timer *timer)
{
    if (heap->count == heap->capacity) {
        uint32_t capacity = heap->capacity ? heap->capacity * 2 : 8;
        struct timer **timers = pool_take(pool, table_bytes(capacity));
        if (!timers)
            return false;
        if (heap->count)
            memcpy(timers, heap->timers, table_bytes(heap->count));
        pool_give(pool, heap->timers, table_bytes(heap->capacity));
        heap->timers = timers;
        heap->capacity = capacity;
    }
    timer->due_ns = NEVER;
    place(heap, timer, heap->count++);
    return true;
}

void timer_heap_remove(struct timer_heap *heap, struct pool *pool, struct timer *timer)
{
    struct timer *last = heap->timers[--heap->count];
    if (last != timer) {
        last->position = timer->position;
        timer_heap_set(heap, last, last->due_ns);
    }
    if (heap->count == 0) {
        pool_give(pool, heap->timers, table_bytes(heap->capacity));
        *heap = (struct timer_heap){0};
    }
}
