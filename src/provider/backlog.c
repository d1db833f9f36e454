#include "provider/backlog.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

static size_t slot_of(const struct provider_backlog *backlog, size_t position)
{
    return (backlog->first + position) & (backlog->capacity - 1);
}

bool provider_backlog_grow(struct provider_backlog *backlog, size_t more)
{
    size_t capacity = FIRST_CAPACITY;
    while (capacity < backlog->count + more)
        capacity *= 2;
    struct provider_completion *ring = calloc(capacity, sizeof *ring);
    if (!ring)
        return false;
    for (size_t i = 0; i < backlog->count; i++)
        ring[i] = backlog->ring[slot_of(backlog, i)];
    free(backlog->ring);
    backlog->ring = ring;
    backlog->capacity = capacity;
    backlog->first = 0;
    return true;
}

void provider_backlog_push(struct provider_backlog *backlog,
                           const struct provider_completion *completion)
{
    backlog->ring[slot_of(backlog, backlog->count)] = *completion;
    backlog->count++;
}

void provider_backlog_drop_oldest(struct provider_backlog *backlog)
{
    free(backlog->ring[backlog->first].detail);
    backlog->first = slot_of(backlog, 1);
    backlog->count--;
}

void provider_backlog_free(struct provider_backlog *backlog)
{
    for (size_t i = 0; i < backlog->count; i++)
        free(backlog->ring[slot_of(backlog, i)].detail);
    free(backlog->ring);
}
