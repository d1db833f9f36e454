/* A completion queue. Reading it polls the endpoints that are bound to it. An endpoint has one
 * stream of completions but may have two queues, so what a read finds for the other queue, or has
 * no room for, goes to a backlog. */
#pragma once

#include "provider/backlog.h"
#include "provider/domain.h"
#include "provider/endpoint_set.h"
#include "provider/waiter.h"

struct provider_cq {
    struct fid_cq handle;
    struct provider_domain *domain;
    struct provider_endpoint_set endpoints;
    struct provider_backlog backlog;
    size_t entry_bytes;
    bool can_wait;
    struct provider_waiter waiter; /* open if `can_wait` */
    size_t sleepers;
    atomic_bool signaled;
    char last_reason[SLEET_REASON_BYTES];
};

int provider_cq_open(struct fid_domain *parent, struct fi_cq_attr *attributes,
                     struct fid_cq **handle, void *context);

/* The caller of the rest holds the domain's lock. */

/* Lets the endpoint's work end a blocking read. Does nothing if `cq` is NULL. */
int provider_cq_watch(struct provider_cq *cq, struct provider_endpoint *endpoint);

/* Undoes both binding and watching. Does nothing if `cq` is NULL. */
void provider_cq_detach(struct provider_cq *cq, struct provider_endpoint *endpoint);

/* The caller has reserved room in the backlog. */
void provider_cq_push(struct provider_cq *cq, const struct provider_completion *completion);
