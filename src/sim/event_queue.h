/* Events in order of time, and in order of scheduling where times are equal. Most are packets that
 * are due within a few microseconds. Those go on a wheel with a slot for each nanosecond, at a
 * constant cost, and the rest in a heap. */
#pragma once

#include "base/basics.h"

enum { WHEEL_SLOTS = 64 * 64 };

/* Embedded in what it is about, and queued once at a time. */
struct event {
    struct event *next;
    uint8_t kind;
};

struct distant_event {
    uint64_t due_ns;
    uint64_t order;
    struct event *event;
};

/* All zero is empty. */
struct event_queue {
    uint64_t now_ns;
    uint64_t used_words;
    uint64_t used_slots[WHEEL_SLOTS / 64];
    struct event *last_in_slot[WHEEL_SLOTS]; /* of a circular list */
    struct distant_event *heap;
    size_t heap_count;
    size_t heap_capacity;
    uint64_t next_order;
};

/* A time that has passed means now. False without memory. */
MUST_CHECK bool event_queue_add(struct event_queue *queue, struct event *event, uint64_t due_ns);

/* Takes the next event and moves the time to it. NULL if none is due by `until_ns`. */
struct event *event_queue_take(struct event_queue *queue, uint64_t until_ns);

static inline bool event_queue_is_empty(const struct event_queue *queue)
{
    return !queue->used_words && !queue->heap_count;
}

void event_queue_destroy(struct event_queue *queue);
