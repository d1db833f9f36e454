/* Finds room in a span of offsets: the smallest gap that fits, and the lowest of those. Each gap
 * belongs to the extent before it, so gaps merge by themselves and nothing here allocates. */
#pragma once

#include "base/list.h"
#include "base/range_set.h"
#include "memory/store/tree.h"

struct extent {
    struct range range;
    uint64_t gap_bytes;     /* up to the next extent, or to the span's end */
    struct list neighbours; /* in the order of their offsets */
    struct tree_node by_gap;
};

struct space {
    struct extent first; /* never removed */
    struct tree_node *gaps;
};

/* `whole` is the room that there is to give. */
void space_init(struct space *space, struct range whole);

/* Sets the extent's range. False if no gap is large enough. */
MUST_CHECK bool space_place(struct space *space, struct extent *extent, uint64_t bytes);

/* Adds an extent that has its range. False unless that lies in the last gap. */
MUST_CHECK bool space_append(struct space *space, struct extent *extent);

/* Returns the extent whose gap now includes the removed one. */
struct extent *space_remove(struct space *space, struct extent *extent);

static inline uint64_t range_bytes(struct range range)
{
    return range.end - range.start;
}
