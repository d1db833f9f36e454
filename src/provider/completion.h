/* Sleet's completions in libfabric's terms. */
#pragma once

#include <rdma/fi_eq.h>
#include <sleet/sleet.h>

#include "provider/provider.h"

struct provider_endpoint;

struct provider_completion {
    struct fi_cq_tagged_entry entry; /* every other format is a prefix of this one */
    size_t overflow_bytes;
    int error;    /* a positive FI_ code, or 0 */
    int status;   /* the enum sleet_status behind `error` */
    char *reason; /* from malloc(), or NULL */
};

static inline struct fi_cq_tagged_entry
provider_completion_entry(const struct sleet_completion *completion)
{
    uint64_t flags = completion->channel == PROVIDER_CHANNEL_TAGGED ? FI_TAGGED : FI_MSG;
    if (completion->operation == SLEET_SEND)
        flags |= FI_SEND;
    else
        flags |= completion->flags & SLEET_DATA ? FI_RECV | FI_REMOTE_CQ_DATA : FI_RECV;
    return (struct fi_cq_tagged_entry){
        .op_context = completion->context,
        .flags = flags,
        .len = completion->length,
        .data = completion->data,
        .tag = completion->tag,
    };
}

/* Also logs the reason of a failure. */
struct provider_completion provider_completion_translate(struct provider_endpoint *endpoint,
                                                         const struct sleet_completion *completion);

/* Fills in an error entry. If the application brought no buffer for the reason, it goes to
 * `spare`. */
void provider_completion_to_error(const struct provider_completion *completion,
                                  struct fi_cq_err_entry *error, char spare[SLEET_REASON_BYTES]);

/* What fi_cq_strerror() returns. `reason` and `buffer` may be NULL. */
const char *provider_completion_describe(int status, const char *reason, char *buffer,
                                         size_t bytes);
