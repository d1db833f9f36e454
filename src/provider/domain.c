#include "provider/domain.h"

#include <stdlib.h>
#include <time.h>

#include "provider/address.h"
#include "provider/arithmetic.h"
#include "provider/av.h"
#include "provider/counter.h"
#include "provider/cq.h"
#include "provider/endpoint.h"
#include "provider/eq.h"
#include "provider/mr.h"
#include "provider/poll_set.h"
#include "provider/unsupported.h"

enum { EXIT_PATIENCE_S = 1 };

bool provider_domain_lock_or_give_up(struct provider_domain *domain)
{
    if (!domain->shared)
        return true;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_PATIENCE_S;
    return pthread_mutex_timedlock(&domain->lock, &deadline) == 0;
}

/* A queue that is bound without FI_REG_MR has nothing to hear from us. */
static int bind_eq(struct fid *handle, struct fid *object, uint64_t flags)
{
    struct provider_domain *domain = (struct provider_domain *)handle;
    if (flags & ~FI_REG_MR)
        return -FI_EBADFLAGS;
    if (flags == 0)
        return object->fclass == FI_CLASS_EQ ? 0 : -FI_EINVAL;
    return provider_eq_bind(object, &domain->registration_eq);
}

static int close_domain(struct fid *handle)
{
    struct provider_domain *domain = (struct provider_domain *)handle;
    if (domain->children > 0)
        return -FI_EBUSY;
    provider_eq_unbind(domain->registration_eq);
    domain->fabric->children--;
    pthread_mutex_destroy(&domain->lock);
    free(domain);
    return 0;
}

static struct fi_ops object_operations =
    PROVIDER_OBJECT(close_domain, bind_eq, provider_no_control);

static struct fi_ops_domain domain_operations = {
    .size = sizeof(struct fi_ops_domain),
    .av_open = provider_av_open,
    .cq_open = provider_cq_open,
    .endpoint = provider_endpoint_open,
    .scalable_ep = provider_no_scalable_ep,
    .cntr_open = provider_counter_open,
    .poll_open = provider_poll_set_open,
    .stx_ctx = provider_no_stx_ctx,
    .srx_ctx = provider_no_srx_ctx,
    .query_atomic = provider_arithmetic_query,
    .query_collective = provider_no_query_collective,
    .endpoint2 = provider_no_endpoint2,
};

int provider_domain_open(struct fid_fabric *parent, struct fi_info *info,
                         struct fid_domain **handle, void *context)
{
    if (!info || provider_address_bytes(info->addr_format) == 0) {
        PROVIDER_WARN(FI_LOG_DOMAIN, "a domain needs the addr_format that fi_getinfo() gave\n");
        return -FI_EINVAL;
    }
    struct provider_domain *domain = calloc(1, sizeof *domain);
    if (!domain)
        return -FI_ENOMEM;
    domain->handle.fid = (struct fid){FI_CLASS_DOMAIN, context, &object_operations};
    domain->handle.ops = &domain_operations;
    domain->handle.mr = &provider_mr_operations;
    domain->address_format = info->addr_format;
    struct fi_domain_attr attributes =
        info->domain_attr ? *info->domain_attr : (struct fi_domain_attr){0};
    domain->shared = attributes.threading != FI_THREAD_DOMAIN;
    domain->traffic_class = attributes.tclass;
    domain->mr_mode = attributes.mr_mode == PROVIDER_MR_BASIC ? FI_MR_VIRT_ADDR | FI_MR_PROV_KEY
                                                              : attributes.mr_mode;
    pthread_mutex_init(&domain->lock, NULL);
    domain->fabric = (struct provider_fabric *)parent;
    domain->fabric->children++;
    *handle = &domain->handle;
    return 0;
}
