/* The fabric: no more than the parent of domains, event queues and wait sets. */
#pragma once

#include <stdatomic.h>

#include "provider/provider.h"

struct provider_fabric {
    struct fid_fabric handle;
    atomic_size_t children;
};

int provider_fabric_open(struct fi_fabric_attr *attributes, struct fid_fabric **handle,
                         void *context);
