/* Sends, receives and peeks. libfabric's eighteen calls, in tagged.c and untagged.c, each fill in
 * a Sleet request and come here for its peer and its flags. */
#pragma once

#include <sys/uio.h>

#include <rdma/fi_tagged.h>

#include "provider/endpoint.h"

/* One of the flags that libfabric leaves to providers: report no success, as fi_inject() does. */
#define PROVIDER_SILENT (UINT64_C(1) << 60)

#define PROVIDER_INJECT_CALL (FI_INJECT | PROVIDER_SILENT)

extern struct fi_ops_msg provider_untagged_operations;
extern struct fi_ops_tagged provider_tagged_operations;

static inline uint64_t provider_send_defaults(const struct fid_ep *handle)
{
    return ((const struct provider_endpoint *)handle)->transmit.default_flags;
}

static inline uint64_t provider_receive_defaults(const struct fid_ep *handle)
{
    return ((const struct provider_endpoint *)handle)->receive.default_flags;
}

ssize_t provider_send(struct fid_ep *handle, struct sleet_send_request *request,
                      fi_addr_t destination, uint64_t flags);
ssize_t provider_receive(struct fid_ep *handle, struct sleet_receive_request *request,
                         fi_addr_t source, uint64_t flags);

/* The same, with the buffer taken from a list of at most one. */
ssize_t provider_send_vector(struct fid_ep *handle, struct sleet_send_request *request,
                             const struct iovec *vector, size_t count, fi_addr_t destination,
                             uint64_t flags);
ssize_t provider_receive_vector(struct fid_ep *handle, struct sleet_receive_request *request,
                                const struct iovec *vector, size_t count, fi_addr_t source,
                                uint64_t flags);

ssize_t provider_cancel(struct fid *handle, void *context);
