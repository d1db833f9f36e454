/* A domain, and the one lock that guards all that is opened from it. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include <rdma/fi_domain.h>

#include "provider/fabric.h"
#include "provider/set.h"

struct provider_domain {
    struct fid_domain handle;
    struct provider_fabric *fabric;
    atomic_size_t children;
    uint32_t address_format;
    bool shared; /* false under FI_THREAD_DOMAIN, where the application keeps its calls apart */
    pthread_mutex_t lock;
    uint32_t traffic_class;        /* for the endpoints that name none */
    struct provider_set endpoints; /* those that are enabled */
    struct provider_set waitables; /* its completion queues and counters */

    int mr_mode;                  /* with FI_MR_BASIC spelled out */
    void *regions;                /* those with remote access: a tsearch() tree, by key */
    atomic_uintptr_t last_serial; /* for regions and endpoints, whose addresses are used again */
    struct provider_eq *registration_eq;
};

int provider_domain_open(struct fid_fabric *parent, struct fi_info *info,
                         struct fid_domain **handle, void *context);

static inline void provider_domain_lock(struct provider_domain *domain)
{
    if (domain->shared)
        pthread_mutex_lock(&domain->lock);
}

static inline void provider_domain_unlock(struct provider_domain *domain)
{
    if (domain->shared)
        pthread_mutex_unlock(&domain->lock);
}

/* For use at exit, when the lock's holder may be a thread that fork() left behind, or the very
 * one that a signal interrupted. Returns false if the lock did not come free. */
bool provider_domain_lock_or_give_up(struct provider_domain *domain);
