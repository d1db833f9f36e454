/* An FI_EP_RDM endpoint: one Sleet endpoint, and what it is bound to. */
#pragma once

#include <sys/types.h>

#include <rdma/fi_endpoint.h>
#include <sleet/sleet.h>

#include "provider/domain.h"

struct provider_direction {
    struct provider_cq *cq;
    uint64_t default_flags; /* for the calls that take no flags */
    bool selective;         /* success is reported only under FI_COMPLETION */
};

struct provider_endpoint {
    struct fid_ep handle;
    struct provider_domain *domain;
    sleet_endpoint *sleet; /* NULL once stopped */
    bool enabled;
    uint64_t caps;
    struct provider_direction transmit;
    struct provider_direction receive;

    struct provider_av *av;
    sleet_peer *peers; /* by fi_addr_t; SLEET_ANY_PEER until the first use */
    size_t peer_capacity;

    struct sleet_name name;
    pid_t owner;
    sleet_peer last_peer_reported;
    char discard_marker; /* its address is the context of the receives that throw messages away */
};

int provider_endpoint_open(struct fid_domain *parent, struct fi_info *info, struct fid_ep **handle,
                           void *context);

/* Delivers what was accepted and ends the Sleet endpoint. The handle stays valid, and refuses
 * further operations. */
void provider_endpoint_stop_at_exit(struct provider_endpoint *endpoint);

/* False in a forked child. */
bool provider_endpoint_is_ours(const struct provider_endpoint *endpoint);
