#include "provider/endpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "provider/address.h"
#include "provider/av.h"
#include "provider/cq.h"
#include "provider/hints.h"
#include "provider/info.h"
#include "provider/registry.h"
#include "provider/transfer.h"
#include "provider/unsupported.h"

bool provider_endpoint_is_ours(const struct provider_endpoint *endpoint)
{
    return endpoint->owner == getpid();
}

/* ---- Binding ---- */

static int bind_av(struct provider_endpoint *endpoint, struct provider_av *av)
{
    if (av->domain != endpoint->domain)
        return -FI_EDOMAIN;
    if (endpoint->av)
        return -FI_EINVAL;
    int result = provider_endpoint_set_add(&av->endpoints, endpoint);
    if (result == 0)
        endpoint->av = av;
    return result;
}

static void bind_direction(struct provider_direction *direction, struct provider_cq *cq,
                           uint64_t flags)
{
    direction->cq = cq;
    direction->selective = (flags & FI_SELECTIVE_COMPLETION) != 0;
}

static int bind_cq(struct provider_endpoint *endpoint, struct provider_cq *cq, uint64_t flags)
{
    if (cq->domain != endpoint->domain)
        return -FI_EDOMAIN;
    if (!(flags & (FI_TRANSMIT | FI_RECV)) ||
        (flags & ~(FI_TRANSMIT | FI_RECV | FI_SELECTIVE_COMPLETION)))
        return -FI_EBADFLAGS;
    if (((flags & FI_TRANSMIT) && endpoint->transmit.cq) ||
        ((flags & FI_RECV) && endpoint->receive.cq))
        return -FI_EINVAL;
    int result = provider_endpoint_set_add(&cq->endpoints, endpoint);
    if (result != 0)
        return result;
    if (flags & FI_TRANSMIT)
        bind_direction(&endpoint->transmit, cq, flags);
    if (flags & FI_RECV)
        bind_direction(&endpoint->receive, cq, flags);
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
    case FI_CLASS_EQ:
        return 0; /* we raise no events */
    default:
        return -FI_EINVAL;
    }
}

static int bind_object(struct fid *handle, struct fid *object, uint64_t flags)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    provider_domain_lock(endpoint->domain);
    int result = bind_locked(endpoint, object, flags);
    provider_domain_unlock(endpoint->domain);
    return result;
}

static int enable_locked(struct provider_endpoint *endpoint)
{
    if (!endpoint->av)
        return -FI_ENOAV;
    if (((endpoint->caps & FI_SEND) && !endpoint->transmit.cq) ||
        ((endpoint->caps & FI_RECV) && !endpoint->receive.cq))
        return -FI_ENOCQ;
    int result = provider_cq_watch(endpoint->transmit.cq, endpoint);
    if (result == 0)
        result = provider_cq_watch(endpoint->receive.cq, endpoint);
    endpoint->enabled = result == 0;
    return result;
}

static int control(struct fid *handle, int command, void *argument)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    if (command != FI_ENABLE)
        return -FI_ENOSYS;
    provider_domain_lock(endpoint->domain);
    int result = enable_locked(endpoint);
    provider_domain_unlock(endpoint->domain);
    return result;
}

/* ---- Closing ---- */

static void log_counters(sleet_endpoint *sleet, const char *address)
{
    for (size_t i = 0; sleet_counter_describe(i); i++) {
        const char *counter = sleet_counter_describe(i)->name;
        uint64_t value = 0;
        if (sleet_counter_read(sleet, counter, &value) == SLEET_OK && value > 0)
            PROVIDER_INFO(FI_LOG_EP_CTRL, "%s counter %s %" PRIu64 "\n", address, counter, value);
    }
}

/* Puts the Sleet endpoint out of every other thread's reach. */
static sleet_endpoint *detach_locked(struct provider_endpoint *endpoint)
{
    provider_cq_detach(endpoint->transmit.cq, endpoint);
    provider_cq_detach(endpoint->receive.cq, endpoint);
    if (endpoint->av)
        provider_endpoint_set_remove(&endpoint->av->endpoints, endpoint);
    endpoint->transmit.cq = NULL;
    endpoint->receive.cq = NULL;
    endpoint->av = NULL;
    endpoint->enabled = false;
    sleet_endpoint *sleet = endpoint->sleet;
    endpoint->sleet = NULL;
    return sleet;
}

/* Closing can take as long as the `linger` option, so it happens outside the lock. */
static void stop_and_unlock(struct provider_endpoint *endpoint)
{
    sleet_endpoint *sleet = detach_locked(endpoint);
    provider_domain_unlock(endpoint->domain);
    if (!sleet || !provider_endpoint_is_ours(endpoint)) {
        sleet_close(sleet);
        return;
    }
    char address[SLEET_ADDRESS_TEXT_BYTES];
    sleet_name_format(&endpoint->name, address);
    log_counters(sleet, address);
    int status = sleet_close(sleet);
    if (status != SLEET_OK)
        PROVIDER_WARN(FI_LOG_EP_CTRL, "closing %s: %s\n", address, sleet_status_text(status));
}

void provider_endpoint_stop_at_exit(struct provider_endpoint *endpoint)
{
    /* A child has nothing to deliver, and its copy of the lock may be held for ever. */
    if (provider_endpoint_is_ours(endpoint) && provider_domain_lock_or_give_up(endpoint->domain))
        stop_and_unlock(endpoint);
}

/* Succeeds even if sends stay undelivered, since an error would say that the handle lives on. */
static int close_endpoint(struct fid *handle)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    provider_registry_remove(endpoint);
    provider_domain_lock(endpoint->domain);
    stop_and_unlock(endpoint);
    endpoint->domain->children--;
    free(endpoint->peers);
    free(endpoint);
    return 0;
}

/* ---- Queries ---- */

static int get_name(struct fid *handle, void *address, size_t *bytes)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    return provider_address_copy_out(endpoint->domain->address_format, &endpoint->name, address,
                                     bytes);
}

/* Some applications probe for options, and take any other answer than this one as fatal. */
static int get_option(struct fid *handle, int level, int option, void *value, size_t *bytes)
{
    return -FI_ENOPROTOOPT;
}

static int set_option(struct fid *handle, int level, int option, const void *value, size_t bytes)
{
    return -FI_ENOPROTOOPT;
}

/* ---- Opening ---- */

static struct fi_ops object_operations = {
    .size = sizeof(struct fi_ops),
    .close = close_endpoint,
    .bind = bind_object,
    .control = control,
    .ops_open = provider_no_ops_open,
};

static struct fi_ops_ep endpoint_operations = {
    .size = sizeof(struct fi_ops_ep),
    .cancel = provider_cancel,
    .getopt = get_option,
    .setopt = set_option,
    .tx_ctx = provider_no_tx_ctx,
    .rx_ctx = provider_no_rx_ctx,
    .rx_size_left = provider_no_size_left,
    .tx_size_left = provider_no_size_left,
};

static struct fi_ops_cm connection_operations = {
    .size = sizeof(struct fi_ops_cm),
    .setname = provider_no_setname,
    .getname = get_name,
    .getpeer = provider_no_getpeer,
    .connect = provider_no_connect,
    .listen = provider_no_listen,
    .accept = provider_no_accept,
    .reject = provider_no_reject,
    .shutdown = provider_no_shutdown,
    .join = provider_no_join,
};

static const struct fid_ep handle_template = {
    .fid = {.fclass = FI_CLASS_EP, .ops = &object_operations},
    .ops = &endpoint_operations,
    .cm = &connection_operations,
    .msg = &provider_untagged_operations,
    .rma = &provider_no_rma,
    .tagged = &provider_tagged_operations,
    .atomic = &provider_no_atomic,
    .collective = &provider_no_collective,
};

/* Returns an enum sleet_status. */
static int open_sleet(const struct fi_info *info, sleet_endpoint **sleet, struct sleet_error *why)
{
    if (!provider_hints_met(info, why))
        return SLEET_ERROR_INVALID;
    sleet_options *options = sleet_options_new();
    if (!options) {
        provider_hints_decline(why, "out of memory");
        return SLEET_ERROR_NO_MEMORY;
    }
    int status = provider_info_apply_source(info, options, why);
    if (status == SLEET_OK)
        status = sleet_open(options, sleet, why);
    sleet_options_free(options);
    return status;
}

static int start(struct provider_endpoint *endpoint, const struct fi_info *info)
{
    struct sleet_error why;
    int status = open_sleet(info, &endpoint->sleet, &why);
    if (status != SLEET_OK) {
        PROVIDER_WARN(FI_LOG_EP_CTRL, "no endpoint: %s\n", why.reason);
        return -provider_errno(status);
    }
    sleet_endpoint_name(endpoint->sleet, &endpoint->name);
    int result = provider_registry_add(endpoint);
    if (result != 0)
        sleet_close(endpoint->sleet);
    return result;
}

int provider_endpoint_open(struct fid_domain *parent, struct fi_info *info, struct fid_ep **handle,
                           void *context)
{
    if (!info)
        return -FI_EINVAL;
    struct provider_endpoint *endpoint = calloc(1, sizeof *endpoint);
    if (!endpoint)
        return -FI_ENOMEM;
    endpoint->handle = handle_template;
    endpoint->handle.fid.context = context;
    endpoint->domain = (struct provider_domain *)parent;
    endpoint->owner = getpid();
    endpoint->caps = provider_hints_grant_caps(info->caps);
    endpoint->transmit.default_flags = info->tx_attr ? info->tx_attr->op_flags : 0;
    endpoint->receive.default_flags = info->rx_attr ? info->rx_attr->op_flags : 0;
    int result = start(endpoint, info);
    if (result != 0) {
        free(endpoint);
        return result;
    }
    endpoint->domain->children++;
    *handle = &endpoint->handle;
    return 0;
}
