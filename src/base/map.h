/* A hash table from 64-bit keys to non-null pointers. An empty one holds no memory. */
#pragma once

#include "base/pool.h"

struct map_slot {
    uint64_t key;
    void *value;
};

struct map {
    struct map_slot *slots;
    uint64_t seed; /* secret, because peers choose some of the keys */
    uint32_t capacity;
    uint32_t count;
};

void *map_get(const struct map *map, uint64_t key);

/* Adds or replaces. False without memory; replacing always works. */
MUST_CHECK bool map_put(struct map *map, struct pool *pool, uint64_t key, void *value);

/* Removes the key if it leads to `value`. */
void map_remove(struct map *map, struct pool *pool, uint64_t key, const void *value);

/* Empties the map, then calls `visit` (unless NULL) with each value that it held. */
void map_drain(struct map *map, struct pool *pool, void (*visit)(void *value, void *argument),
               void *argument);
