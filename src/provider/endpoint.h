/* An FI_EP_RDM endpoint: one Sleet endpoint, and what it is bound to. */
#pragma once

#include <sys/types.h>

#include <rdma/fi_endpoint.h>
#include <sleet/sleet.h>

#include "provider/domain.h"
#include "provider/operation.h"

/* What a counter can count. The flags are neighbouring bits, which gives each an index. */
#define PROVIDER_COUNTED (FI_READ | FI_WRITE | FI_RECV | FI_SEND | FI_REMOTE_READ | FI_REMOTE_WRITE)
enum { PROVIDER_COUNTED_KINDS = 6 };
_Static_assert(PROVIDER_COUNTED == ((1 << PROVIDER_COUNTED_KINDS) - 1) * FI_READ,
               "neighbouring bits");

struct provider_direction {
    struct provider_cq *cq;
    uint64_t default_flags; /* for the calls that take no flags */
    bool selective;         /* success is reported only under FI_COMPLETION */
    bool usable; /* the endpoint is enabled, and a queue or a counter hears of outcomes */
};

struct provider_endpoint {
    struct fid_ep handle;
    struct provider_domain *domain;
    sleet_endpoint *sleet; /* NULL once stopped */
    bool enabled;
    uint64_t caps;
    struct provider_direction transmit;
    struct provider_direction receive;
    struct provider_counter *counters[PROVIDER_COUNTED_KINDS];
    struct provider_operations operations;
    atomic_size_t least_room_bytes; /* FI_OPT_MIN_MULTI_RECV */

    struct provider_av *av;
    sleet_peer *peers; /* by fi_addr_t; SLEET_ANY_PEER until the first use */
    size_t peer_capacity;
    void *sources; /* under FI_SOURCE, the way back: a tsearch() tree, by peer */

    struct sleet_name name;
    uintptr_t serial;
    pid_t owner;
    sleet_peer last_peer_reported;
};

/* The place of the counter for a completion with these flags. */
static inline struct provider_counter **
provider_endpoint_counter(struct provider_endpoint *endpoint, uint64_t flags)
{
    return &endpoint->counters[__builtin_ctzll((flags & PROVIDER_COUNTED) / FI_READ)];
}

int provider_endpoint_open(struct fid_domain *parent, struct fi_info *info, struct fid_ep **handle,
                           void *context);

/* Delivers what was accepted and ends the Sleet endpoint. The handle stays valid, and refuses
 * further operations. */
void provider_endpoint_stop_at_exit(struct provider_endpoint *endpoint);

/* False in a forked child. */
bool provider_endpoint_is_ours(const struct provider_endpoint *endpoint);
