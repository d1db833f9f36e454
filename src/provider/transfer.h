/* What sends, receives and one-sided operations share on their way to Sleet. */
#pragma once

#include <rdma/fi_atomic.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#include "provider/endpoint.h"
#include "provider/hints.h"

/* One of the flags that libfabric leaves to providers: report no success, as fi_inject() does. */
#define PROVIDER_SILENT (UINT64_C(1) << 60)

#define PROVIDER_INJECT_CALL (FI_INJECT | PROVIDER_SILENT)

/* All that a call on the transmit side may carry. */
#define PROVIDER_TRANSMIT_CALL_FLAGS \
    (PROVIDER_TRANSMIT_FLAGS | FI_REMOTE_CQ_DATA | FI_MORE | FI_FENCE | PROVIDER_SILENT)

extern struct fi_ops_msg provider_untagged_operations;
extern struct fi_ops_tagged provider_tagged_operations;
extern struct fi_ops_rma provider_rma_operations;
extern struct fi_ops_atomic provider_atomic_operations;

/* An untagged message is one with tag 0 and the kind FI_MSG; the other kind is FI_TAGGED. */
ssize_t provider_send(struct fid_ep *handle, uint64_t kind, const struct fi_msg_tagged *message,
                      uint64_t flags);
ssize_t provider_receive(struct fid_ep *handle, uint64_t kind, const struct fi_msg_tagged *message,
                         uint64_t flags);
ssize_t provider_cancel(struct fid *handle, void *context);

static inline uint64_t provider_transmit_defaults(const struct fid_ep *handle)
{
    return ((const struct provider_endpoint *)handle)->transmit.default_flags;
}

static inline uint32_t provider_channel_of(uint64_t kind)
{
    return kind & FI_TAGGED ? PROVIDER_CHANNEL_TAGGED : PROVIDER_CHANNEL_UNTAGGED;
}

/* The flags that Sleet's sends, writes and atomics have in common. */
static inline uint32_t provider_transmit_flags(uint64_t flags)
{
    return (flags & FI_REMOTE_CQ_DATA ? SLEET_DATA : 0) | (flags & FI_MORE ? SLEET_MORE : 0) |
           (flags & FI_FENCE ? SLEET_FENCE : 0);
}

static inline size_t provider_most_bytes(uint64_t flags)
{
    return flags & FI_INJECT ? SLEET_MAX_COPY_BYTES : SLEET_MAX_MESSAGE_BYTES;
}

static inline bool provider_is_silent(const struct provider_direction *direction, uint64_t flags)
{
    return (flags & PROVIDER_SILENT) || (direction->selective && !(flags & FI_COMPLETION));
}

/* These two log a refusal, and return its code. */
int provider_refuse_call(const struct provider_endpoint *endpoint,
                         const struct provider_direction *direction, uint64_t wrong_flags);
int provider_refuse_status(int status);

static inline int provider_check_call(const struct provider_endpoint *endpoint,
                                      const struct provider_direction *direction,
                                      uint64_t wrong_flags)
{
    return direction->usable && !wrong_flags
               ? 0
               : provider_refuse_call(endpoint, direction, wrong_flags);
}

/* For a silent operation that finds no spare record. Its caller has no reason ever to poll. */
void provider_reclaim_records(struct provider_endpoint *endpoint);

/* An operation on its way to Sleet. */
struct provider_posting {
    void *context; /* the application's */
    uint64_t kind; /* the flags of its completion */
    bool silent;
    bool needs_record; /* even if it is silent, and neither staged nor counted */
    struct provider_staging *staging;
    struct provider_operation *record; /* set by provider_posting_begin() */
};

/* Makes the record if one is needed, and fills in the context and SLEET_QUIET for Sleet's request.
 * Takes over the staging, even if it fails. */
static inline int provider_posting_begin(struct provider_endpoint *endpoint,
                                         struct provider_posting *posting, void **context,
                                         uint32_t *flags)
{
    if (posting->silent && !posting->needs_record && !posting->staging &&
        !*provider_endpoint_counter(endpoint, posting->kind)) {
        *context = posting->context;
        *flags |= SLEET_QUIET;
        return 0;
    }
    if (posting->silent && TAILQ_EMPTY(&endpoint->operations.spare))
        provider_reclaim_records(endpoint);
    struct provider_operation *record = provider_operation_take(&endpoint->operations);
    if (!record) {
        free(posting->staging);
        return -FI_ENOMEM;
    }
    *record = (struct provider_operation){
        .link = record->link,
        .context = posting->context,
        .kind = posting->kind,
        .silent = posting->silent,
        .staging = posting->staging,
        .parts_left = 1,
    };
    *context = posting->record = record;
    return 0;
}

/* Turns Sleet's answer into the call's. */
static inline int provider_posting_end(struct provider_endpoint *endpoint,
                                       const struct provider_posting *posting, int status)
{
    if (status == SLEET_OK)
        return 0;
    provider_operation_end(&endpoint->operations, posting->record);
    return provider_refuse_status(status);
}

/* Some callers retry without reading their queue, so look for acknowledgements for them. */
static inline bool provider_should_retry(struct provider_endpoint *endpoint, int status)
{
    return status == SLEET_ERROR_AGAIN && sleet_poll(endpoint->sleet, NULL, 0) == 0;
}
