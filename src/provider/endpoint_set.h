/* The endpoints that use one queue or address vector, in no order. All zero is the empty set. */
#pragma once

#include <stddef.h>

struct provider_endpoint;

struct provider_endpoint_set {
    struct provider_endpoint **members;
    size_t count;
};

/* Adding a member again, or removing a stranger, does nothing. An empty set holds no memory. */
int provider_endpoint_set_add(struct provider_endpoint_set *set,
                              struct provider_endpoint *endpoint);
void provider_endpoint_set_remove(struct provider_endpoint_set *set,
                                  const struct provider_endpoint *endpoint);
