#include "base/range_set.h"

#include <string.h>

static struct range *writable_ranges(struct range_set *set)
{
    return set->spilled_capacity ? set->spilled : set->few;
}

/* The index of the first range that ends at or after `number`. */
static uint32_t first_reaching(const struct range_set *set, uint64_t number)
{
    const struct range *ranges = range_set_ranges(set);
    uint32_t low = 0;
    uint32_t high = set->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (ranges[middle].end < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool range_set_reserve(struct range_set *set, struct pool *pool)
{
    if (set->count < (set->spilled_capacity ? set->spilled_capacity : RANGE_SET_INLINE))
        return true;
    uint32_t capacity = set->count * 4;
    struct range *larger = pool_take(pool, capacity * sizeof *larger);
    if (!larger)
        return false;
    memcpy(larger, range_set_ranges(set), set->count * sizeof *larger);
    if (set->spilled_capacity)
        pool_give(pool, set->spilled, set->spilled_capacity * sizeof *larger);
    set->spilled = larger;
    set->spilled_capacity = capacity;
    return true;
}

void range_set_add(struct range_set *set, struct range range)
{
    struct range *ranges = writable_ranges(set);
    /* Most numbers come in order. */
    if (set->count && ranges[set->count - 1].end == range.start) {
        ranges[set->count - 1].end = range.end;
        return;
    }
    uint32_t first = first_reaching(set, range.start);
    uint32_t after = first;
    for (; after < set->count && ranges[after].start <= range.end; after++) {
        range.start = min_u64(range.start, ranges[after].start);
        range.end = max_u64(range.end, ranges[after].end);
    }
    if (after != first + 1) {
        memmove(&ranges[first + 1], &ranges[after], (set->count - after) * sizeof *ranges);
        set->count = set->count + first + 1 - after;
    }
    ranges[first] = range;
}

struct range range_set_first_gap(const struct range_set *set, struct range range)
{
    const struct range *ranges = range_set_ranges(set);
    if (!set->count || ranges[set->count - 1].end <= range.start)
        return range;
    uint32_t index = first_reaching(set, range.start);
    if (index < set->count && ranges[index].start <= range.start)
        range.start = min_u64(ranges[index++].end, range.end);
    if (index < set->count)
        range.end = min_u64(range.end, ranges[index].start);
    return range;
}

void range_set_trim(struct range_set *set, struct pool *pool, uint64_t floor)
{
    struct range *ranges = writable_ranges(set);
    uint32_t gone = 0;
    while (gone < set->count && ranges[gone].end <= floor)
        gone++;
    set->count -= gone;
    if (gone)
        memmove(ranges, &ranges[gone], set->count * sizeof *ranges);
    if (set->count)
        ranges[0].start = max_u64(ranges[0].start, floor);
    if (set->spilled_capacity && set->count < RANGE_SET_INLINE) {
        memcpy(set->few, ranges, set->count * sizeof *ranges);
        pool_give(pool, ranges, set->spilled_capacity * sizeof *ranges);
        set->spilled_capacity = 0;
    }
}
