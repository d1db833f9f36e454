/* What tenants hold, against the limits for each and for all. docs/forward.md states them. */
#pragma once

#include "base/basics.h"

enum resource { RESOURCE_STREAMS, RESOURCE_LINKS, RESOURCE_LOOKUPS, RESOURCE_BYTES, RESOURCES };

/* A stream may always hold the least in each direction, so that none can starve another. */
enum { LEAST_WINDOW_BYTES = 32 << 10, FIRST_WINDOW_BYTES = 256 << 10, MOST_WINDOW_BYTES = 8 << 20 };

struct budget {
    struct budget *whole; /* NULL if this is the whole, and not a tenant's part */
    uint64_t held[RESOURCES];
};

void budget_take(struct budget *budget, enum resource resource, uint64_t amount);
void budget_give(struct budget *budget, enum resource resource, uint64_t amount);
uint64_t budget_room(const struct budget *budget, enum resource resource);

/* What one direction of a stream may hold now, if it would like `wanted_bytes`. */
uint64_t budget_window_bytes(const struct budget *budget, uint64_t wanted_bytes);
