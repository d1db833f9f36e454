#include "cli/forward/budget.h"

static const uint64_t WHOLE_LIMITS[RESOURCES] = {
    [RESOURCE_STREAMS] = 16384,
    [RESOURCE_LINKS] = 1024,
    [RESOURCE_LOOKUPS] = 256,
    [RESOURCE_BYTES] = 1024 * MEBIBYTE,
};

enum { PARTS_IN_WHOLE = 4, WINDOWS_IN_ROOM = 8 };

void budget_take(struct budget *budget, enum resource resource, uint64_t amount)
{
    for (; budget; budget = budget->whole)
        budget->held[resource] += amount;
}

void budget_give(struct budget *budget, enum resource resource, uint64_t amount)
{
    for (; budget; budget = budget->whole)
        budget->held[resource] -= amount;
}

uint64_t budget_room(const struct budget *budget, enum resource resource)
{
    const struct budget *whole = budget->whole ? budget->whole : budget;
    uint64_t limit = WHOLE_LIMITS[resource];
    uint64_t room = excess(limit, whole->held[resource]);
    return budget->whole ? min_u64(room, excess(limit / PARTS_IN_WHOLE, budget->held[resource]))
                         : room;
}

/* Credit cannot be taken back from a stream that stalls. So each gets only a fraction of what is
 * left, and windows shrink as memory fills. */
uint64_t budget_window_bytes(const struct budget *budget, uint64_t wanted_bytes)
{
    uint64_t share_bytes = budget_room(budget, RESOURCE_BYTES) / WINDOWS_IN_ROOM;
    return clamp_u64(min_u64(wanted_bytes, share_bytes), LEAST_WINDOW_BYTES, MOST_WINDOW_BYTES);
}
