/* Routes as a user gives them: the segments between a source and whatever destination. */
#pragma once

#include "sleet/route.h"
#include "wire/srou.h"

enum { DEFAULT_NODE_PORT = 7534 };

_Static_assert((int)SLEET_MAX_ROUTE_SEGMENTS + 1 == (int)MAX_SEGMENTS, "one is the destination");

struct route {
    uint8_t count; /* 0 for the direct route */
    struct address segments[SLEET_MAX_ROUTE_SEGMENTS];
};

struct route_list {
    uint8_t count;
    struct route routes[SLEET_MAX_ROUTES];
};

static inline bool route_equals(const struct route *first, const struct route *second)
{
    bool same = first->count == second->count;
    for (size_t index = 0; same && index < first->count; index++)
        same = address_equals(&first->segments[index], &second->segments[index]);
    return same;
}

static inline bool route_list_has_relay(const struct route_list *list)
{
    return list->count > 1 || (list->count && list->routes[0].count);
}

/* The header that a packet starts out with, not minted yet. */
static inline struct srou route_header(const struct route *route, const struct address *destination,
                                       uint64_t key_id)
{
    struct srou header = {.key_id = key_id, .count = route->count + 1};
    memcpy(header.segments, route->segments, route->count * sizeof *route->segments);
    header.segments[route->count] = *destination;
    return header;
}
