#include "provider/set.h"

#include <stdlib.h>

#include "provider/provider.h"

/* Returns the set's count for a stranger. */
static size_t position_of(const struct provider_set *set, const void *member)
{
    size_t position = 0;
    while (position < set->count && set->members[position] != member)
        position++;
    return position;
}

bool provider_set_has(const struct provider_set *set, const void *member)
{
    return position_of(set, member) < set->count;
}

int provider_set_add(struct provider_set *set, void *member)
{
    if (provider_set_has(set, member))
        return 0;
    void **members = reallocarray(set->members, set->count + 1, sizeof *members);
    if (!members)
        return -FI_ENOMEM;
    members[set->count++] = member;
    set->members = members;
    return 0;
}

void provider_set_remove(struct provider_set *set, const void *member)
{
    size_t position = position_of(set, member);
    if (position == set->count)
        return;
    set->members[position] = set->members[--set->count];
    if (set->count == 0) {
        free(set->members);
        set->members = NULL;
    }
}
