#include "provider/endpoint_set.h"

#include <stdlib.h>

#include "provider/provider.h"

/* Returns the set's count for a stranger. */
static size_t position_of(const struct provider_endpoint_set *set,
                          const struct provider_endpoint *endpoint)
{
    size_t position = 0;
    while (position < set->count && set->members[position] != endpoint)
        position++;
    return position;
}

int provider_endpoint_set_add(struct provider_endpoint_set *set, struct provider_endpoint *endpoint)
{
    if (position_of(set, endpoint) < set->count)
        return 0;
    struct provider_endpoint **members =
        reallocarray(set->members, set->count + 1, sizeof(struct provider_endpoint *));
    if (!members)
        return -FI_ENOMEM;
    members[set->count++] = endpoint;
    set->members = members;
    return 0;
}

void provider_endpoint_set_remove(struct provider_endpoint_set *set,
                                  const struct provider_endpoint *endpoint)
{
    size_t position = position_of(set, endpoint);
    if (position == set->count)
        return;
    set->members[position] = set->members[--set->count];
    if (set->count == 0) {
        free(set->members);
        set->members = NULL;
    }
}
