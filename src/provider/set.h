/* A few objects, in no order: the endpoints of a queue, say. All zero is the empty set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct provider_set {
    void **members;
    size_t count;
};

/* Adding a member again, or removing a stranger, does nothing. An empty set holds no memory. */
int provider_set_add(struct provider_set *set, void *member);
void provider_set_remove(struct provider_set *set, const void *member);
bool provider_set_has(const struct provider_set *set, const void *member);
