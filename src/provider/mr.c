#include "provider/mr.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <sys/random.h>

#include <sleet/remote.h>

#include "provider/counter.h"
#include "provider/endpoint.h"
#include "provider/eq.h"
#include "provider/hints.h"
#include "provider/unsupported.h"

struct provider_mr {
    struct fid_mr handle;
    struct provider_domain *domain;
    struct iovec memory;
    uint64_t remote_access;
    uintptr_t serial; /* tells its notices from those of an earlier region with its key */
    bool enabled;
    uintptr_t only_through; /* under FI_MR_ENDPOINT, the serial of its endpoint */
    struct provider_counter *counter;
};

static int compare_keys(const void *left, const void *right)
{
    uint64_t first = ((const struct provider_mr *)left)->handle.key;
    uint64_t second = ((const struct provider_mr *)right)->handle.key;
    return first < second ? -1 : first > second;
}

static struct provider_mr *find_region(const struct provider_domain *domain, uint64_t key)
{
    struct provider_mr wanted = {.handle.key = key};
    struct provider_mr **node = tfind(&wanted, &domain->regions, compare_keys);
    return node ? *node : NULL;
}

void provider_mr_count_change(struct provider_domain *domain, const struct sleet_completion *notice)
{
    const struct provider_mr *region = find_region(domain, notice->tag);
    if (region && region->serial == (uintptr_t)notice->context)
        provider_counter_count(region->counter, true);
}

/* ---- Regions and endpoints ---- */

/* In Sleet's flags. */
static uint32_t rights_through(const struct provider_mr *region,
                               const struct provider_endpoint *endpoint)
{
    if (!region->enabled || (region->only_through && region->only_through != endpoint->serial))
        return 0;
    uint64_t access = region->remote_access & endpoint->caps;
    return (access & FI_REMOTE_READ ? SLEET_REGION_READ : 0) |
           (access & FI_REMOTE_WRITE ? SLEET_REGION_WRITE : 0);
}

static int expose(const struct provider_mr *region, struct provider_endpoint *endpoint)
{
    uint32_t rights = rights_through(region, endpoint);
    if (rights == 0)
        return 0;
    struct sleet_region description = {
        .size = sizeof description,
        .buffer = region->memory.iov_base,
        .length = region->memory.iov_len,
        .origin =
            region->domain->mr_mode & FI_MR_VIRT_ADDR ? (uintptr_t)region->memory.iov_base : 0,
        .key = region->handle.key,
        .context = (void *)region->serial, /* NOLINT(performance-no-int-to-ptr): never followed */
        .flags = rights | SLEET_REGION_GIVEN_KEY |
                 (endpoint->caps & FI_RMA_EVENT ? SLEET_REGION_WATCHED : 0),
    };
    uint64_t key;
    int status = sleet_region_register(endpoint->sleet, &description, &key);
    if (status != SLEET_OK)
        PROVIDER_WARN(FI_LOG_MR, "not registered: %s\n", sleet_status_text(status));
    return -provider_errno(status);
}

/* Keys are unique in the domain, so this cannot hit another region. */
static void withdraw(const struct provider_mr *region, struct provider_endpoint *endpoint)
{
    if (rights_through(region, endpoint) != 0)
        sleet_region_deregister(endpoint->sleet, region->handle.key);
}

static void disable(struct provider_mr *region)
{
    const struct provider_set *endpoints = &region->domain->endpoints;
    for (size_t i = 0; i < endpoints->count; i++)
        withdraw(region, endpoints->members[i]);
    region->enabled = false;
}

static int enable(struct provider_mr *region)
{
    const struct provider_set *endpoints = &region->domain->endpoints;
    region->enabled = true;
    int result = 0;
    for (size_t i = 0; result == 0 && i < endpoints->count; i++)
        result = expose(region, endpoints->members[i]);
    if (result != 0)
        disable(region);
    return result;
}

struct walk {
    struct provider_endpoint *endpoint;
    bool exposes;
    int result;
};

static void visit(const void *node, VISIT order, void *argument)
{
    const struct provider_mr *region = *(struct provider_mr *const *)node;
    struct walk *walk = argument;
    if (order != leaf && order != postorder)
        return;
    if (!walk->exposes)
        withdraw(region, walk->endpoint);
    else if (walk->result == 0)
        walk->result = expose(region, walk->endpoint);
}

void provider_mr_withdraw_all(struct provider_endpoint *endpoint)
{
    twalk_r(endpoint->domain->regions, visit, &(struct walk){.endpoint = endpoint});
}

int provider_mr_expose_all(struct provider_endpoint *endpoint)
{
    struct walk walk = {.endpoint = endpoint, .exposes = true};
    twalk_r(endpoint->domain->regions, visit, &walk);
    if (walk.result != 0)
        provider_mr_withdraw_all(endpoint);
    return walk.result;
}

/* ---- Binding ---- */

static int bind_counter(struct provider_mr *region, struct provider_counter *counter,
                        uint64_t flags)
{
    if (counter->waitable.domain != region->domain)
        return -FI_EDOMAIN;
    if (flags != FI_REMOTE_WRITE)
        return -FI_EBADFLAGS;
    if (region->counter)
        return -FI_EINVAL;
    const struct provider_set *endpoints = &region->domain->endpoints;
    for (size_t i = 0; i < endpoints->count; i++) {
        int result = provider_waitable_hear(&counter->waitable, endpoints->members[i]);
        if (result != 0)
            return result;
    }
    counter->waitable.hears_every_endpoint = true;
    counter->waitable.users++;
    region->counter = counter;
    return 0;
}

/* Without FI_MR_ENDPOINT the region is there already. */
static int bind_endpoint(struct provider_mr *region, const struct provider_endpoint *endpoint)
{
    if (endpoint->domain != region->domain)
        return -FI_EDOMAIN;
    if (!(region->domain->mr_mode & FI_MR_ENDPOINT))
        return 0;
    if (region->only_through)
        return -FI_EINVAL;
    region->only_through = endpoint->serial;
    return 0;
}

static int bind_object(struct fid *handle, struct fid *object, uint64_t flags)
{
    struct provider_mr *region = (struct provider_mr *)handle;
    int result = -FI_EINVAL;
    provider_domain_lock(region->domain);
    if (object->fclass == FI_CLASS_CNTR)
        result = bind_counter(region, (struct provider_counter *)object, flags);
    else if (object->fclass == FI_CLASS_EP)
        result = bind_endpoint(region, (struct provider_endpoint *)object);
    provider_domain_unlock(region->domain);
    return result;
}

static int control(struct fid *handle, int command, void *argument)
{
    struct provider_mr *region = (struct provider_mr *)handle;
    if (command != FI_ENABLE)
        return -FI_ENOSYS;
    int result = 0;
    provider_domain_lock(region->domain);
    if (!region->enabled)
        result = region->only_through ? enable(region) : -FI_EOPBADSTATE;
    provider_domain_unlock(region->domain);
    return result;
}

/* ---- Registering and closing ---- */

static int close_region(struct fid *handle)
{
    struct provider_mr *region = (struct provider_mr *)handle;
    struct provider_domain *domain = region->domain;
    provider_domain_lock(domain);
    if (find_region(domain, region->handle.key) == region) {
        disable(region);
        tdelete(region, &domain->regions, compare_keys);
    }
    if (region->counter)
        region->counter->waitable.users--;
    provider_domain_unlock(domain);
    domain->children--;
    free(region);
    return 0;
}

static struct fi_ops object_operations = PROVIDER_OBJECT(close_region, bind_object, control);

/* The key is chosen here and not by Sleet, since it must be the same at every endpoint. */
static int choose_key(struct provider_mr *region)
{
    uint64_t *key = &region->handle.key;
    if (region->domain->mr_mode & FI_MR_PROV_KEY) {
        do {
            if (getentropy(key, sizeof *key) != 0)
                return -errno;
        } while (*key == FI_KEY_NOTAVAIL || find_region(region->domain, *key));
    } else if (find_region(region->domain, *key)) {
        PROVIDER_WARN(FI_LOG_MR, "not registered: another region has the requested key\n");
        return -FI_ENOKEY;
    }
    return 0;
}

/* No peer uses the key of a local region, so that one need not be unique. */
static int admit_locked(struct provider_mr *region)
{
    struct provider_domain *domain = region->domain;
    if (region->remote_access) {
        int result = choose_key(region);
        if (result != 0)
            return result;
        if (!tsearch(region, &domain->regions, compare_keys))
            return -FI_ENOMEM;
    }
    region->serial = ++domain->last_serial;
    return domain->mr_mode & FI_MR_ENDPOINT ? 0 : enable(region);
}

static struct iovec memory_of(const struct fi_mr_attr *attributes)
{
    return attributes->iov_count > 0 ? *attributes->mr_iov : (struct iovec){0};
}

static int check_request(const struct fi_mr_attr *attributes, uint64_t flags)
{
    if (flags & ~FI_RMA_EVENT)
        return -FI_EBADFLAGS;
    if (attributes->iov_count > 1)
        return -FI_EINVAL;
    if (!(attributes->access & PROVIDER_TARGET_DIRECTIONS))
        return 0;
    if (attributes->offset != 0 || attributes->auth_key_size != 0)
        return -FI_EINVAL;
    struct iovec memory = memory_of(attributes);
    if (memory.iov_len > UINTPTR_MAX - (uintptr_t)memory.iov_base)
        return -FI_EINVAL;
    /* MPICH asks for this for a dynamic window, and uses messages when it is refused. */
    if (!memory.iov_base && memory.iov_len > 0) {
        PROVIDER_WARN(
            FI_LOG_MR,
            "not registered: a region at address 0 would open the whole process to its peers\n");
        return -FI_EINVAL;
    }
    return 0;
}

static int register_described(struct fid *parent, const struct fi_mr_attr *attributes,
                              uint64_t flags, struct fid_mr **handle)
{
    struct provider_domain *domain = (struct provider_domain *)parent;
    int result = check_request(attributes, flags);
    if (result != 0)
        return result;
    struct provider_mr *region = malloc(sizeof *region);
    if (!region)
        return -FI_ENOMEM;
    *region = (struct provider_mr){
        .handle = {{FI_CLASS_MR, attributes->context, &object_operations},
                   region,
                   attributes->requested_key},
        .domain = domain,
        .memory = memory_of(attributes),
        .remote_access = attributes->access & PROVIDER_TARGET_DIRECTIONS,
    };
    domain->children++;
    provider_domain_lock(domain);
    result = admit_locked(region);
    provider_domain_unlock(domain);
    if (result == 0 && domain->registration_eq)
        result = provider_eq_report(
            domain->registration_eq, FI_MR_COMPLETE,
            (struct fi_eq_entry){&region->handle.fid, attributes->context, 0}, 0);
    if (result == 0)
        *handle = &region->handle;
    else
        close_region(&region->handle.fid);
    return result;
}

static int register_list(struct fid *parent, const struct iovec *parts, size_t count,
                         uint64_t access, uint64_t offset, uint64_t key, uint64_t flags,
                         struct fid_mr **handle, void *context)
{
    struct fi_mr_attr attributes = {
        .mr_iov = parts,
        .iov_count = count,
        .access = access,
        .offset = offset,
        .requested_key = key,
        .context = context,
    };
    return register_described(parent, &attributes, flags, handle);
}

static int register_buffer(struct fid *parent, const void *buffer, size_t bytes, uint64_t access,
                           uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **handle,
                           void *context)
{
    struct iovec part = {(void *)buffer, bytes};
    return register_list(parent, &part, 1, access, offset, key, flags, handle, context);
}

struct fi_ops_mr provider_mr_operations = {
    .size = sizeof(struct fi_ops_mr),
    .reg = register_buffer,
    .regv = register_list,
    .regattr = register_described,
};
