/* Completions that wait for their queue to be read: a ring that grows. Open MPI asks for a queue
 * of 100 entries and then has any number of operations under way. All zero is an empty backlog. */
#pragma once

#include <stdbool.h>

#include "provider/completion.h"

struct provider_backlog {
    struct provider_completion *ring;
    size_t capacity; /* 0 or a power of two */
    size_t first;
    size_t count;
};

bool provider_backlog_grow(struct provider_backlog *backlog, size_t more);

/* Makes room for `more` pushes. Fails only without memory. */
static inline bool provider_backlog_reserve(struct provider_backlog *backlog, size_t more)
{
    return backlog->capacity - backlog->count >= more || provider_backlog_grow(backlog, more);
}

/* Takes over the completion's detail. */
void provider_backlog_push(struct provider_backlog *backlog,
                           const struct provider_completion *completion);

/* NULL if the backlog is empty. */
static inline const struct provider_completion *
provider_backlog_oldest(const struct provider_backlog *backlog)
{
    return backlog->count > 0 ? &backlog->ring[backlog->first] : NULL;
}

void provider_backlog_drop_oldest(struct provider_backlog *backlog);
void provider_backlog_free(struct provider_backlog *backlog);
