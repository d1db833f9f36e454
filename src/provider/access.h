/* One-sided operations. The calls in rma.c and atomic.c each describe theirs, and come here. */
#pragma once

#include "provider/arithmetic.h"
#include "provider/transfer.h"

struct provider_access {
    uint64_t kind; /* FI_RMA or FI_ATOMIC, with FI_READ if bytes come back and FI_WRITE if not */
    uint64_t flags;
    fi_addr_t peer;
    struct provider_list sources; /* the bytes to write, or an atomic's operands */
    struct provider_list comparands;
    struct provider_list results;
    const struct fi_rma_iov *segments; /* they may hold more than is moved, but not less */
    size_t segment_count;
    uint64_t data;
    void *context;
    struct provider_arithmetic arithmetic; /* for an atomic */
};

ssize_t provider_access_post(struct fid_ep *handle, const struct provider_access *access);
