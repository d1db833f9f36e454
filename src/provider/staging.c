#include "provider/staging.h"

#include <stdlib.h>
#include <string.h>

struct provider_staging {
    struct iovec parts[PROVIDER_LIST_LIMIT]; /* where the bytes go, if for receiving */
    size_t count;
    unsigned char bytes[];
};

static int stage(struct provider_list list, enum provider_use use, struct provider_flat *flat)
{
    struct provider_staging *staging = malloc(sizeof *staging + flat->length);
    if (!staging)
        return -FI_ENOMEM;
    staging->count = 0;
    unsigned char *next = staging->bytes;
    for (const struct iovec *part = list.parts; part < list.parts + list.count; part++) {
        if (part->iov_len == 0)
            continue;
        if (use == PROVIDER_FOR_RECEIVING)
            staging->parts[staging->count++] = *part;
        else
            next = mempcpy(next, part->iov_base, part->iov_len);
    }
    flat->buffer = staging->bytes;
    flat->staging = staging;
    return 0;
}

KEPT_APART int provider_flatten_list(struct provider_list list, enum provider_use use,
                                     size_t most_bytes, struct provider_flat *flat)
{
    *flat = (struct provider_flat){0};
    if (list.count > PROVIDER_LIST_LIMIT)
        return -FI_EINVAL;
    bool lies_end_to_end = true;
    for (size_t i = 0; i < list.count; i++) {
        const struct iovec *part = &list.parts[i];
        if (part->iov_len == 0)
            continue;
        if (!part->iov_base)
            return -FI_EINVAL;
        if (part->iov_len > most_bytes - flat->length)
            return -FI_EMSGSIZE;
        if (flat->length == 0)
            flat->buffer = part->iov_base;
        lies_end_to_end &= (uintptr_t)part->iov_base == (uintptr_t)flat->buffer + flat->length;
        flat->length += part->iov_len;
    }
    if (flat->length == 0 || (lies_end_to_end && use != PROVIDER_FOR_KEEPING))
        return 0;
    return flat->length > PTRDIFF_MAX ? -FI_EMSGSIZE : stage(list, use, flat);
}

void provider_staging_scatter(const struct provider_staging *staging, size_t length)
{
    const unsigned char *next = staging->bytes;
    for (size_t i = 0; i < staging->count && length > 0; i++) {
        size_t bytes = min_u64(staging->parts[i].iov_len, length);
        memcpy(staging->parts[i].iov_base, next, bytes);
        next += bytes;
        length -= bytes;
    }
}
