/* A domain, and the one lock that guards its address vectors, completion queues and endpoints. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include <rdma/fi_domain.h>

#include "provider/fabric.h"

struct provider_domain {
    struct fid_domain handle;
    struct provider_fabric *fabric;
    atomic_size_t children;
    uint32_t address_format;
    bool shared; /* false under FI_THREAD_DOMAIN, where the application keeps its calls apart */
    pthread_mutex_t lock;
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
