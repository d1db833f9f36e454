/* Scatter-gather lists. Sleet takes one buffer an operation, so a list whose parts do not lie end
 * to end passes through a copy. */
#pragma once

#include <stdbool.h>
#include <sys/uio.h>

#include "provider/provider.h"

struct provider_list {
    const struct iovec *parts;
    size_t count;
};

/* A list as one buffer. */
struct provider_flat {
    void *buffer;
    size_t length;
    struct provider_staging *staging; /* from malloc(); NULL if the buffer is the application's */
};

enum provider_use {
    PROVIDER_FOR_SENDING,
    PROVIDER_FOR_KEEPING, /* sending after the application has taken its buffers back */
    PROVIDER_FOR_RECEIVING,
};

/* Returns -FI_EMSGSIZE for a list of more than `most_bytes`. On failure `flat` holds no staging. */
int provider_flatten_list(struct provider_list list, enum provider_use use, size_t most_bytes,
                          struct provider_flat *flat);

/* The same, and quick for the usual list of one. */
static inline int provider_flatten(struct provider_list list, enum provider_use use,
                                   size_t most_bytes, struct provider_flat *flat)
{
    if (list.count != 1 || use == PROVIDER_FOR_KEEPING)
        return provider_flatten_list(list, use, most_bytes, flat);
    *flat = (struct provider_flat){list.parts->iov_base, list.parts->iov_len, NULL};
    return flat->length > most_bytes ? -FI_EMSGSIZE : 0;
}

/* Copies the first bytes out to the list, if it was for receiving. */
void provider_staging_scatter(const struct provider_staging *staging, size_t length);
