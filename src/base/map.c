/* Linear probing, at most half full. Removal shifts entries back, so there are no tombstones. */
#include "base/map.h"

enum { FIRST_CAPACITY = 8 };

static uint32_t home_of(const struct map *map, uint64_t key)
{
    return (uint32_t)scramble(key ^ map->seed) & (map->capacity - 1);
}

/* The key's slot, or the empty one where it would go. */
static struct map_slot *locate(const struct map *map, uint64_t key)
{
    uint32_t index = home_of(map, key);
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? locate(map, key)->value : NULL;
}

static bool grow(struct map *map, struct pool *pool)
{
    struct map larger = *map;
    larger.capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY;
    larger.slots = pool_take_zeroed(pool, larger.capacity * sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (uint32_t index = 0; index < map->capacity; index++)
        if (map->slots[index].value)
            *locate(&larger, map->slots[index].key) = map->slots[index];
    pool_give(pool, map->slots, map->capacity * sizeof *map->slots);
    *map = larger;
    return true;
}

bool map_put(struct map *map, struct pool *pool, uint64_t key, void *value)
{
    if (!map_get(map, key)) {
        if (map->count >= map->capacity / 2 && !grow(map, pool))
            return false;
        map->count++;
    }
    *locate(map, key) = (struct map_slot){key, value};
    return true;
}

void map_remove(struct map *map, struct pool *pool, uint64_t key, const void *value)
{
    if (!value || map_get(map, key) != value)
        return;
    uint32_t mask = map->capacity - 1;
    uint32_t hole = (uint32_t)(locate(map, key) - map->slots);
    for (uint32_t next = (hole + 1) & mask; map->slots[next].value; next = (next + 1) & mask) {
        uint32_t from_home = (next - home_of(map, map->slots[next].key)) & mask;
        if (from_home >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole].value = NULL;
    if (--map->count == 0)
        map_drain(map, pool, NULL, NULL);
}

void map_drain(struct map *map, struct pool *pool, void (*visit)(void *value, void *argument),
               void *argument)
{
    struct map old = *map;
    *map = (struct map){.seed = old.seed};
    for (uint32_t index = 0; visit && index < old.capacity; index++)
        if (old.slots[index].value)
            visit(old.slots[index].value, argument);
    pool_give(pool, old.slots, old.capacity * sizeof *old.slots);
}
