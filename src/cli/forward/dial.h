/* A node's way from a stream's target to a connected socket. */
#pragma once

#include "cli/forward/lookup.h"
#include "cli/forward/stream.h"
#include "cli/node/service.h"

/* A tenant, as the service knows it. */
struct account {
    struct list member;
    const struct node *node;
    sleet_tenant tenant;
    struct budget budget;
    struct lookups lookups;
};

enum { DIAL_PATIENCE_S = 30 };

/* Opens the stream or resets it, now or later. Until then `stream->owner` is set. */
void dial_start(struct stream *stream, struct account *account, const struct target *target,
                uint64_t send_limit);

/* For a stream that closes. */
void dial_cancel(struct stream *stream);
