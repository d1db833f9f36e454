#include "provider/endpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "provider/address.h"
#include "provider/binding.h"
#include "provider/hints.h"
#include "provider/info.h"
#include "provider/peers.h"
#include "provider/registry.h"
#include "provider/transfer.h"
#include "provider/unsupported.h"

/* Only keeps a buffer from lingering with no useful room. Applications set their own. */
enum { DEFAULT_LEAST_ROOM_BYTES = 64 };

bool provider_endpoint_is_ours(const struct provider_endpoint *endpoint)
{
    return endpoint->owner == getpid();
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
    provider_binding_undo(endpoint);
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
    provider_operations_free(&endpoint->operations);
    provider_peers_free(endpoint);
    free(endpoint);
    return 0;
}

/* ---- Queries and settings ---- */

static int get_name(struct fid *handle, void *address, size_t *bytes)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    return provider_address_copy_out(endpoint->domain->address_format, &endpoint->name, address,
                                     bytes);
}

/* Some applications probe for options, and take any other refusal than -FI_ENOPROTOOPT as fatal. */
static bool is_known_option(int level, int option)
{
    return level == FI_OPT_ENDPOINT && option == FI_OPT_MIN_MULTI_RECV;
}

static int get_option(struct fid *handle, int level, int option, void *value, size_t *bytes)
{
    if (!is_known_option(level, option))
        return -FI_ENOPROTOOPT;
    size_t room = *bytes;
    *bytes = sizeof(size_t);
    if (room < sizeof(size_t))
        return -FI_ETOOSMALL;
    *(size_t *)value = ((struct provider_endpoint *)handle)->least_room_bytes;
    return 0;
}

static int set_option(struct fid *handle, int level, int option, const void *value, size_t bytes)
{
    if (!is_known_option(level, option))
        return -FI_ENOPROTOOPT;
    if (bytes != sizeof(size_t))
        return -FI_EINVAL;
    ((struct provider_endpoint *)handle)->least_room_bytes = *(const size_t *)value;
    return 0;
}

/* The argument names one direction, and carries the flags in or out. */
static int exchange_default_flags(struct provider_endpoint *endpoint, int command, uint64_t *flags)
{
    uint64_t side = *flags & (FI_TRANSMIT | FI_RECV);
    if (side != FI_TRANSMIT && side != FI_RECV)
        return -FI_EINVAL;
    struct provider_direction *direction =
        side == FI_RECV ? &endpoint->receive : &endpoint->transmit;
    if (command == FI_GETOPSFLAG)
        *flags = direction->default_flags;
    else if (*flags &
             ~(side | (side == FI_RECV ? PROVIDER_RECEIVE_FLAGS : PROVIDER_TRANSMIT_FLAGS)))
        return -FI_EBADFLAGS;
    else
        direction->default_flags = *flags & ~side;
    return 0;
}

static int control(struct fid *handle, int command, void *argument)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    if (command == FI_GETOPSFLAG || command == FI_SETOPSFLAG)
        return exchange_default_flags(endpoint, command, argument);
    return command == FI_ENABLE ? provider_binding_enable(endpoint) : -FI_ENOSYS;
}

/* ---- Opening ---- */

static struct fi_ops object_operations =
    PROVIDER_OBJECT(close_endpoint, provider_binding_add, control);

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
    .rma = &provider_rma_operations,
    .tagged = &provider_tagged_operations,
    .atomic = &provider_atomic_operations,
    .collective = &provider_no_collective,
};

/* These two return an enum sleet_status. */
static int apply_traffic_class(const struct provider_domain *domain, const struct fi_info *info,
                               sleet_options *options, struct sleet_error *why)
{
    uint32_t own = info->tx_attr ? info->tx_attr->tclass : FI_TC_UNSPEC;
    const char *name =
        provider_hints_traffic_class(own != FI_TC_UNSPEC ? own : domain->traffic_class);
    return name ? sleet_options_set(options, "traffic-class", name, why) : SLEET_OK;
}

static int open_sleet(struct provider_endpoint *endpoint, const struct fi_info *info,
                      struct sleet_error *why)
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
        status = apply_traffic_class(endpoint->domain, info, options, why);
    if (status == SLEET_OK)
        status = sleet_open(options, &endpoint->sleet, why);
    sleet_options_free(options);
    return status;
}

static int start(struct provider_endpoint *endpoint, const struct fi_info *info)
{
    struct sleet_error why;
    int status = open_sleet(endpoint, info, &why);
    if (status != SLEET_OK) {
        /* An MPI library says only that it found no network. */
        if (status == SLEET_ERROR_KEY_FILE)
            PROVIDER_ALERT(FI_LOG_EP_CTRL, "no endpoint: %s\n", why.reason);
        else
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
    endpoint->serial = ++endpoint->domain->last_serial;
    endpoint->owner = getpid();
    endpoint->caps = provider_hints_grant_caps(info->caps);
    endpoint->transmit.default_flags = info->tx_attr ? info->tx_attr->op_flags : 0;
    endpoint->receive.default_flags = info->rx_attr ? info->rx_attr->op_flags : 0;
    endpoint->least_room_bytes = DEFAULT_LEAST_ROOM_BYTES;
    provider_operations_init(&endpoint->operations);
    int result = start(endpoint, info);
    if (result != 0) {
        free(endpoint);
        return result;
    }
    endpoint->domain->children++;
    *handle = &endpoint->handle;
    return 0;
}
