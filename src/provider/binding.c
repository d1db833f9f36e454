#include "provider/binding.h"

#include <string.h>

#include "provider/av.h"
#include "provider/counter.h"
#include "provider/cq.h"
#include "provider/mr.h"
#include "provider/peers.h"

#define TRANSMIT_KINDS (FI_SEND | FI_READ | FI_WRITE)

/* ---- Binding ---- */

static int bind_av(struct provider_endpoint *endpoint, struct provider_av *av)
{
    if (av->domain != endpoint->domain)
        return -FI_EDOMAIN;
    if (endpoint->av)
        return -FI_EINVAL;
    int result = provider_set_add(&av->endpoints, endpoint);
    if (result != 0)
        return result;
    endpoint->av = av;
    for (fi_addr_t address = 0; address < av->capacity; address++)
        provider_peer_introduce(endpoint, address);
    return 0;
}

static void bind_direction(struct provider_direction *direction, struct provider_cq *cq,
                           uint64_t flags)
{
    direction->cq = cq;
    direction->selective = (flags & FI_SELECTIVE_COMPLETION) != 0;
    cq->waitable.users++;
}

static int bind_cq(struct provider_endpoint *endpoint, struct provider_cq *cq, uint64_t flags)
{
    if (cq->waitable.domain != endpoint->domain)
        return -FI_EDOMAIN;
    if (!(flags & (FI_TRANSMIT | FI_RECV)) ||
        (flags & ~(FI_TRANSMIT | FI_RECV | FI_SELECTIVE_COMPLETION)))
        return -FI_EBADFLAGS;
    if (((flags & FI_TRANSMIT) && endpoint->transmit.cq) ||
        ((flags & FI_RECV) && endpoint->receive.cq))
        return -FI_EINVAL;
    if (flags & FI_TRANSMIT)
        bind_direction(&endpoint->transmit, cq, flags);
    if (flags & FI_RECV)
        bind_direction(&endpoint->receive, cq, flags);
    return 0;
}

static uint64_t kind_at(size_t counter_index)
{
    return FI_READ << counter_index;
}

static uint64_t counted_kinds(const struct provider_endpoint *endpoint)
{
    uint64_t kinds = 0;
    for (size_t i = 0; i < PROVIDER_COUNTED_KINDS; i++)
        kinds |= endpoint->counters[i] ? kind_at(i) : 0;
    return kinds;
}

static int bind_counter(struct provider_endpoint *endpoint, struct provider_counter *counter,
                        uint64_t flags)
{
    if (counter->waitable.domain != endpoint->domain)
        return -FI_EDOMAIN;
    if (flags & ~PROVIDER_COUNTED)
        return -FI_EBADFLAGS;
    if (flags & counted_kinds(endpoint))
        return -FI_EINVAL;
    for (size_t i = 0; i < PROVIDER_COUNTED_KINDS; i++) {
        if (flags & kind_at(i)) {
            endpoint->counters[i] = counter;
            counter->waitable.users++;
        }
    }
    return 0;
}

static int bind_locked(struct provider_endpoint *endpoint, struct fid *object, uint64_t flags)
{
    if (endpoint->enabled || !endpoint->sleet)
        return -FI_EOPBADSTATE;
    switch (object->fclass) {
    case FI_CLASS_AV:
        return bind_av(endpoint, (struct provider_av *)object);
    case FI_CLASS_CQ:
        return bind_cq(endpoint, (struct provider_cq *)object, flags);
    case FI_CLASS_CNTR:
        return bind_counter(endpoint, (struct provider_counter *)object, flags);
    case FI_CLASS_EQ:
        return 0; /* an endpoint raises no events */
    default:
        return -FI_EINVAL;
    }
}

int provider_binding_add(struct fid *handle, struct fid *object, uint64_t flags)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    provider_domain_lock(endpoint->domain);
    int result = bind_locked(endpoint, object, flags);
    provider_domain_unlock(endpoint->domain);
    return result;
}

/* ---- Enabling ---- */

/* How many of the endpoint's bindings lead to this queue or counter. */
static size_t ties_to(const struct provider_endpoint *endpoint, const void *waitable)
{
    size_t ties = (size_t)(waitable == endpoint->transmit.cq) + (waitable == endpoint->receive.cq);
    for (size_t i = 0; i < PROVIDER_COUNTED_KINDS; i++)
        ties += waitable == endpoint->counters[i];
    return ties;
}

static int join_domain(struct provider_endpoint *endpoint)
{
    struct provider_domain *domain = endpoint->domain;
    int result = provider_set_add(&domain->endpoints, endpoint);
    for (size_t i = 0; result == 0 && i < domain->waitables.count; i++) {
        struct provider_waitable *waitable = domain->waitables.members[i];
        if (waitable->hears_every_endpoint || ties_to(endpoint, waitable) > 0)
            result = provider_waitable_hear(waitable, endpoint);
    }
    return result == 0 ? provider_mr_expose_all(endpoint) : result;
}

static void leave_domain(struct provider_endpoint *endpoint)
{
    struct provider_domain *domain = endpoint->domain;
    for (size_t i = 0; i < domain->waitables.count; i++)
        provider_waitable_forget(domain->waitables.members[i], endpoint);
    provider_set_remove(&domain->endpoints, endpoint);
}

static int enable_locked(struct provider_endpoint *endpoint)
{
    if (endpoint->enabled)
        return 0;
    if (!endpoint->av)
        return -FI_ENOAV;
    bool transmits = endpoint->transmit.cq || (counted_kinds(endpoint) & TRANSMIT_KINDS);
    bool receives = endpoint->receive.cq || (counted_kinds(endpoint) & FI_RECV);
    /* A direction that nobody listens to refuses its calls. Only a pure target needs neither. */
    if ((endpoint->caps & (TRANSMIT_KINDS | FI_RECV)) && !transmits && !receives)
        return -FI_ENOCQ;
    int result = join_domain(endpoint);
    if (result != 0) {
        leave_domain(endpoint);
        return result;
    }
    endpoint->enabled = true;
    endpoint->transmit.usable = transmits;
    endpoint->receive.usable = receives;
    return 0;
}

int provider_binding_enable(struct provider_endpoint *endpoint)
{
    provider_domain_lock(endpoint->domain);
    int result = enable_locked(endpoint);
    provider_domain_unlock(endpoint->domain);
    return result;
}

/* ---- Undoing ---- */

void provider_binding_undo(struct provider_endpoint *endpoint)
{
    /* The endpoint lingers after this, out of the reach of a region's fi_close(). */
    if (endpoint->enabled)
        provider_mr_withdraw_all(endpoint);
    leave_domain(endpoint);
    const struct provider_set *waitables = &endpoint->domain->waitables;
    for (size_t i = 0; i < waitables->count; i++) {
        struct provider_waitable *waitable = waitables->members[i];
        waitable->users -= ties_to(endpoint, waitable);
    }
    if (endpoint->av)
        provider_set_remove(&endpoint->av->endpoints, endpoint);
    endpoint->av = NULL;
    endpoint->transmit.cq = endpoint->receive.cq = NULL;
    memset(endpoint->counters, 0, sizeof endpoint->counters);
    endpoint->enabled = endpoint->transmit.usable = endpoint->receive.usable = false;
}
