#include "sim/event_queue.h"

#include <stdlib.h>

static bool comes_before(const struct distant_event *a, const struct distant_event *b)
{
    return a->due_ns != b->due_ns ? a->due_ns < b->due_ns : a->order < b->order;
}

static bool add_to_heap(struct event_queue *queue, struct distant_event added)
{
    if (queue->heap_count == queue->heap_capacity) {
        size_t capacity = max_u64(2 * queue->heap_capacity, 256);
        struct distant_event *heap = reallocarray(queue->heap, capacity, sizeof *heap);
        if (!heap)
            return false;
        queue->heap = heap;
        queue->heap_capacity = capacity;
    }
    size_t at = queue->heap_count++;
    for (; at && comes_before(&added, &queue->heap[(at - 1) / 2]); at = (at - 1) / 2)
        queue->heap[at] = queue->heap[(at - 1) / 2];
    queue->heap[at] = added;
    return true;
}

static struct event *take_from_heap(struct event_queue *queue)
{
    struct distant_event *heap = queue->heap;
    struct event *first = heap[0].event;
    struct distant_event moved = heap[--queue->heap_count];
    size_t at = 0;
    for (size_t child = 1; child < queue->heap_count; child = 2 * at + 1) {
        child += child + 1 < queue->heap_count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &moved))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = moved;
    return first;
}

static void add_to_wheel(struct event_queue *queue, struct event *event, size_t slot)
{
    struct event *last = queue->last_in_slot[slot];
    event->next = last ? last->next : event;
    if (last)
        last->next = event;
    queue->last_in_slot[slot] = event;
    queue->used_slots[slot / 64] |= bit(slot % 64);
    queue->used_words |= bit(slot / 64);
}

static struct event *take_from_wheel(struct event_queue *queue, size_t slot)
{
    struct event *last = queue->last_in_slot[slot];
    struct event *first = last->next;
    last->next = first->next;
    if (first == last) {
        queue->last_in_slot[slot] = NULL;
        queue->used_slots[slot / 64] &= ~bit(slot % 64);
        if (!queue->used_slots[slot / 64])
            queue->used_words &= ~bit(slot / 64);
    }
    return first;
}

static uint64_t next_on_wheel_ns(const struct event_queue *queue)
{
    if (!queue->used_words)
        return NEVER;
    uint64_t slot = queue->now_ns % WHEEL_SLOTS;
    uint64_t ahead = queue->used_slots[slot / 64] >> slot % 64;
    if (ahead)
        return queue->now_ns + (uint64_t)__builtin_ctzll(ahead);
    uint64_t later_words = queue->used_words & ~(2 * bit(slot / 64) - 1);
    uint64_t word = (uint64_t)__builtin_ctzll(later_words ? later_words : queue->used_words);
    uint64_t next_slot = word * 64 + (uint64_t)__builtin_ctzll(queue->used_slots[word]);
    return queue->now_ns + (next_slot - slot) % WHEEL_SLOTS;
}

bool event_queue_add(struct event_queue *queue, struct event *event, uint64_t due_ns)
{
    due_ns = max_u64(due_ns, queue->now_ns);
    if (due_ns - queue->now_ns >= WHEEL_SLOTS)
        return add_to_heap(queue, (struct distant_event){due_ns, queue->next_order++, event});
    add_to_wheel(queue, event, due_ns % WHEEL_SLOTS);
    return true;
}

struct event *event_queue_take(struct event_queue *queue, uint64_t until_ns)
{
    uint64_t wheel_ns = next_on_wheel_ns(queue);
    /* Of two that are due together, the one in the heap was added when that was further off. */
    bool from_heap = queue->heap_count && queue->heap[0].due_ns <= wheel_ns;
    uint64_t due_ns = from_heap ? queue->heap[0].due_ns : wheel_ns;
    if (event_queue_is_empty(queue) || due_ns > until_ns)
        return NULL;
    queue->now_ns = due_ns;
    return from_heap ? take_from_heap(queue) : take_from_wheel(queue, due_ns % WHEEL_SLOTS);
}

void event_queue_destroy(struct event_queue *queue)
{
    free(queue->heap);
}
