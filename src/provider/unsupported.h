/* The calls that we do not offer. libfabric's inline wrappers call through a table without looking,
 * so each slot needs a function of its own type that returns -FI_ENOSYS. */
#pragma once

#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_collective.h>
#include <rdma/fi_errno.h>

extern struct fi_ops_collective provider_no_collective;

#define UNSUPPORTED(result, name, ...)     \
    static inline result name(__VA_ARGS__) \
    {                                      \
        return -FI_ENOSYS;                 \
    }

/* The table that every object has. */
#define PROVIDER_OBJECT(closer, binder, controller)                         \
    {                                                                       \
        .size = sizeof(struct fi_ops), .close = (closer), .bind = (binder), \
        .control = (controller), .ops_open = provider_no_ops_open           \
    }

UNSUPPORTED(int, provider_no_bind, struct fid *handle, struct fid *object, uint64_t flags)
UNSUPPORTED(int, provider_no_control, struct fid *handle, int command, void *argument)
UNSUPPORTED(int, provider_no_ops_open, struct fid *handle, const char *name, uint64_t flags,
            void **operations, void *context)
UNSUPPORTED(int, provider_no_passive_ep, struct fid_fabric *fabric, struct fi_info *info,
            struct fid_pep **listener, void *context)
UNSUPPORTED(int, provider_no_domain2, struct fid_fabric *fabric, struct fi_info *info,
            struct fid_domain **domain, uint64_t flags, void *context)
UNSUPPORTED(int, provider_no_scalable_ep, struct fid_domain *domain, struct fi_info *info,
            struct fid_ep **endpoint, void *context)
UNSUPPORTED(int, provider_no_stx_ctx, struct fid_domain *domain, struct fi_tx_attr *attributes,
            struct fid_stx **shared, void *context)
UNSUPPORTED(int, provider_no_srx_ctx, struct fid_domain *domain, struct fi_rx_attr *attributes,
            struct fid_ep **shared, void *context)
UNSUPPORTED(int, provider_no_query_collective, struct fid_domain *domain,
            enum fi_collective_op collective, struct fi_collective_attr *attributes, uint64_t flags)
UNSUPPORTED(int, provider_no_endpoint2, struct fid_domain *domain, struct fi_info *info,
            struct fid_ep **endpoint, uint64_t flags, void *context)
UNSUPPORTED(int, provider_no_insertsym, struct fid_av *av, const char *node, size_t nodes,
            const char *service, size_t services, fi_addr_t *addresses, uint64_t flags,
            void *context)
UNSUPPORTED(int, provider_no_av_set, struct fid_av *av, struct fi_av_set_attr *attributes,
            struct fid_av_set **set, void *context)
UNSUPPORTED(int, provider_no_tx_ctx, struct fid_ep *endpoint, int index,
            struct fi_tx_attr *attributes, struct fid_ep **part, void *context)
UNSUPPORTED(int, provider_no_rx_ctx, struct fid_ep *endpoint, int index,
            struct fi_rx_attr *attributes, struct fid_ep **part, void *context)
UNSUPPORTED(ssize_t, provider_no_size_left, struct fid_ep *endpoint)
UNSUPPORTED(int, provider_no_setname, struct fid *handle, void *address, size_t bytes)
UNSUPPORTED(int, provider_no_getpeer, struct fid_ep *endpoint, void *address, size_t *bytes)
UNSUPPORTED(int, provider_no_connect, struct fid_ep *endpoint, const void *address,
            const void *data, size_t bytes)
UNSUPPORTED(int, provider_no_listen, struct fid_pep *listener)
UNSUPPORTED(int, provider_no_accept, struct fid_ep *endpoint, const void *data, size_t bytes)
UNSUPPORTED(int, provider_no_reject, struct fid_pep *listener, struct fid *request,
            const void *data, size_t bytes)
UNSUPPORTED(int, provider_no_shutdown, struct fid_ep *endpoint, uint64_t flags)
UNSUPPORTED(int, provider_no_join, struct fid_ep *endpoint, const void *address, uint64_t flags,
            struct fid_mc **group, void *context)
