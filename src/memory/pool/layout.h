/* Where one generation's stripes are. Stripes go round the nodes from the home on, and each round
 * is a row. A node keeps its stripes in segments, each a run of rows. */
#pragma once

#include "memory/pool/inventory.h"

struct layout {
    struct site site;
    struct manifest manifest;
    struct holding head; /* until the commit, the home's label */
    struct inventory segments[SLEET_MAX_POOL_NODES];
};

/* A stripe with its header and its checksum. */
struct record_place {
    size_t node;
    struct sleet_handle handle;
    uint64_t offset;
};

/* Forgets the segments. */
void layout_clear(struct layout *layout);

int layout_find_segments(struct layout *layout, struct sleet_error *error);

/* Whether the node's segments have room for all its stripes. */
bool layout_covers(const struct layout *layout, size_t node);

/* The bytes of the value that a stripe holds; 0 past its end. */
size_t layout_stripe_length(const struct layout *layout, uint64_t stripe);

/* False, with only the node filled in, if no segment has room for the stripe. */
bool layout_place(const struct layout *layout, uint64_t stripe, struct record_place *place);

/* Allocates a region of the generation. When the quota is full, it first reclaims what it can. */
int layout_allocate(struct layout *layout, struct holding *holding, uint64_t length,
                    struct sleet_error *error);

/* Gives each node a first segment, with exactly the room for its share of `length` bytes. */
int layout_reserve(struct layout *layout, uint64_t length, struct sleet_error *error);

/* Makes room for the last stripe, which must be in the window, if layout_place() finds none. */
int layout_grow(struct layout *layout, uint64_t stripe, struct sleet_error *error);
