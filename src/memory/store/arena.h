/* The memory behind a store: one mapping, of a file or of none. It spans several times what may be
 * in use, and only what is in use costs memory or disk, so gaps hardly ever refuse an extent. */
#pragma once

#include "memory/store/space.h"
#include "memory/store/store.h"

struct arena {
    uint8_t *base; /* NULL until it is mapped */
    uint64_t span_bytes;
    int descriptor; /* -1 for no file; not the arena's to close */
    uint64_t file_bytes;
    struct space space;
};

/* Extents are whole units, whatever the machine's page size. */
static inline uint64_t arena_round(uint64_t bytes)
{
    return max_u64((bytes + STORE_UNIT_BYTES - 1) / STORE_UNIT_BYTES, 1) * STORE_UNIT_BYTES;
}

/* Needs `descriptor` and `file_bytes`. No extent will begin before `start`. */
MUST_CHECK bool arena_map(struct arena *arena, uint64_t start, uint64_t capacity_bytes);
void arena_unmap(struct arena *arena);

/* Gives zeros, which in a file are on the disk. Fails with SLEET_ERROR_QUOTA for want of room. */
int arena_take(struct arena *arena, struct extent *extent, uint64_t bytes);
void arena_give(struct arena *arena, struct extent *extent);

/* Once a file's extents are all in the space: gives them the disk that a sparse copy lacks, and
 * gives back what a crash left in the gaps. These two set errno. */
MUST_CHECK bool arena_settle(struct arena *arena);

/* Writes one range to the disk, and does not wait for any other. */
MUST_CHECK bool arena_sync(const struct arena *arena, struct range range);
