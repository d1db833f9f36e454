#include "provider/mr.h"

#include <stdlib.h>

#include "provider/domain.h"
#include "provider/unsupported.h"

struct provider_mr {
    struct fid_mr handle;
    struct provider_domain *domain;
};

static int close_region(struct fid *handle)
{
    struct provider_mr *region = (struct provider_mr *)handle;
    region->domain->children--;
    free(region);
    return 0;
}

static struct fi_ops object_operations = {
    .size = sizeof(struct fi_ops),
    .close = close_region,
    .bind = provider_no_bind,
    .control = provider_no_control,
    .ops_open = provider_no_ops_open,
};

static int register_vector(struct fid *parent, const struct iovec *vector, size_t count,
                           uint64_t access, uint64_t offset, uint64_t key, uint64_t flags,
                           struct fid_mr **handle, void *context)
{
    if (flags != 0)
        return -FI_EBADFLAGS;
    if (count > 1)
        return -FI_EINVAL;
    if (access & (FI_REMOTE_READ | FI_REMOTE_WRITE)) {
        PROVIDER_WARN(FI_LOG_MR, "memory can be registered for local access only\n");
        return -FI_EOPNOTSUPP;
    }
    struct provider_mr *region = calloc(1, sizeof *region);
    if (!region)
        return -FI_ENOMEM;
    region->handle.fid = (struct fid){FI_CLASS_MR, context, &object_operations};
    region->handle.mem_desc = region;
    region->handle.key = key; /* no peer ever uses it, so it need not be unique */
    region->domain = (struct provider_domain *)parent;
    region->domain->children++;
    *handle = &region->handle;
    return 0;
}

static int register_buffer(struct fid *parent, const void *buffer, size_t bytes, uint64_t access,
                           uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **handle,
                           void *context)
{
    struct iovec vector = {(void *)buffer, bytes};
    return register_vector(parent, &vector, 1, access, offset, key, flags, handle, context);
}

static int register_described(struct fid *parent, const struct fi_mr_attr *attributes,
                              uint64_t flags, struct fid_mr **handle)
{
    return register_vector(parent, attributes->mr_iov, attributes->iov_count, attributes->access,
                           attributes->offset, attributes->requested_key, flags, handle,
                           attributes->context);
}

struct fi_ops_mr provider_mr_operations = {
    .size = sizeof(struct fi_ops_mr),
    .reg = register_buffer,
    .regv = register_vector,
    .regattr = register_described,
};
