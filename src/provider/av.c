#include "provider/av.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "provider/address.h"
#include "provider/eq.h"
#include "provider/peers.h"
#include "provider/unsupported.h"

#define INSERT_FLAGS (FI_MORE | FI_SYNC_ERR)

enum { FIRST_CAPACITY = 16 };

const struct sleet_name *provider_av_name(const struct provider_av *av, fi_addr_t address)
{
    return address < av->capacity && av->slots[address].used ? &av->slots[address].name : NULL;
}

static bool grow(struct provider_av *av)
{
    size_t capacity = av->capacity ? 2 * av->capacity : FIRST_CAPACITY;
    struct provider_av_slot *slots = reallocarray(av->slots, capacity, sizeof *slots);
    if (!slots)
        return false;
    memset(slots + av->capacity, 0, (capacity - av->capacity) * sizeof *slots);
    av->slots = slots;
    av->capacity = capacity;
    return true;
}

/* Takes the lowest free index: users of FI_AV_TABLE work indices out instead of asking. */
static int store(struct provider_av *av, const struct sleet_name *name, fi_addr_t *address)
{
    provider_domain_lock(av->domain);
    while (provider_av_name(av, av->first_maybe_free))
        av->first_maybe_free++;
    bool has_room = av->first_maybe_free < av->capacity || grow(av);
    if (has_room) {
        *address = av->first_maybe_free++;
        av->slots[*address] = (struct provider_av_slot){*name, true};
        for (size_t i = 0; i < av->endpoints.count; i++)
            provider_peer_introduce(av->endpoints.members[i], *address);
    }
    provider_domain_unlock(av->domain);
    return has_room ? 0 : -FI_ENOMEM;
}

static int store_address(struct provider_av *av, const void *raw, fi_addr_t *address)
{
    uint32_t format = av->domain->address_format;
    struct sleet_name name;
    if (provider_address_to_name(format, raw, provider_address_bytes(format), &name))
        return store(av, &name, address);
    PROVIDER_WARN(FI_LOG_AV, "not inserted: the bytes are not an address that fi_getname() gives; "
                             "check that the peer uses this provider and the same addr_format\n");
    return -FI_EINVAL;
}

static int store_service(struct provider_av *av, const char *node, const char *service,
                         fi_addr_t *address)
{
    char text[PROVIDER_HOST_TEXT_BYTES];
    if (!node || !provider_address_join(node, service, text))
        return -FI_EINVAL;
    struct sleet_name name;
    struct sleet_error why;
    int status = sleet_name_parse(text, &name, &why);
    if (status == SLEET_OK)
        return store(av, &name, address);
    PROVIDER_WARN(FI_LOG_AV, "not inserted: %s\n", why.reason);
    return -provider_errno(status);
}

/* One call's insertions, and where their outcomes go. */
struct insertion {
    struct provider_av *av;
    fi_addr_t *addresses;
    uint64_t flags;
    void *context; /* under FI_SYNC_ERR, an array that takes each insertion's error */
    size_t tried;
    int inserted;
};

static int check_insertion(const struct insertion *insertion)
{
    const struct provider_av *av = insertion->av;
    if ((insertion->flags & ~INSERT_FLAGS) ||
        (av->is_asynchronous && (insertion->flags & FI_SYNC_ERR)))
        return -FI_EBADFLAGS;
    return av->is_asynchronous && !av->eq ? -FI_ENOEQ : 0;
}

static void note_outcome(struct insertion *insertion, int result, fi_addr_t address)
{
    struct provider_av *av = insertion->av;
    size_t index = insertion->tried++;
    if (insertion->addresses)
        insertion->addresses[index] = address;
    if (insertion->flags & FI_SYNC_ERR)
        ((int *)insertion->context)[index] = -result;
    insertion->inserted += result == 0;
    if (result != 0 && av->is_asynchronous)
        provider_eq_report(av->eq, FI_AV_COMPLETE,
                           (struct fi_eq_entry){&av->handle.fid, insertion->context, index},
                           -result);
}

static int finish_insertion(const struct insertion *insertion)
{
    struct provider_av *av = insertion->av;
    if (!av->is_asynchronous)
        return insertion->inserted;
    struct fi_eq_entry entry = {&av->handle.fid, insertion->context, (uint64_t)insertion->inserted};
    return provider_eq_report(av->eq, FI_AV_COMPLETE, entry, 0);
}

static int insert(struct fid_av *handle, const void *raw, size_t count, fi_addr_t *addresses,
                  uint64_t flags, void *context)
{
    struct provider_av *av = (struct provider_av *)handle;
    struct insertion insertion = {av, addresses, flags, context, 0, 0};
    int result = check_insertion(&insertion);
    if (result != 0)
        return result;
    size_t stride_bytes = provider_address_bytes(av->domain->address_format);
    for (size_t i = 0; i < count; i++) {
        fi_addr_t address = FI_ADDR_NOTAVAIL;
        result = store_address(av, (const char *)raw + i * stride_bytes, &address);
        note_outcome(&insertion, result, address);
    }
    return finish_insertion(&insertion);
}

static int insert_service(struct fid_av *handle, const char *node, const char *service,
                          fi_addr_t *address, uint64_t flags, void *context)
{
    struct insertion insertion = {(struct provider_av *)handle, address, flags, context, 0, 0};
    int result = check_insertion(&insertion);
    if (result != 0)
        return result;
    fi_addr_t stored = FI_ADDR_NOTAVAIL;
    result = store_service(insertion.av, node, service, &stored);
    note_outcome(&insertion, result, stored);
    return finish_insertion(&insertion);
}

static bool release(struct provider_av *av, fi_addr_t address)
{
    if (!provider_av_name(av, address))
        return false;
    for (size_t i = 0; i < av->endpoints.count; i++)
        provider_peer_forget(av->endpoints.members[i], address);
    av->slots[address].used = false;
    if (address < av->first_maybe_free)
        av->first_maybe_free = address;
    return true;
}

static int remove_addresses(struct fid_av *handle, fi_addr_t *addresses, size_t count,
                            uint64_t flags)
{
    struct provider_av *av = (struct provider_av *)handle;
    if (flags != 0)
        return -FI_EBADFLAGS;
    int result = 0;
    provider_domain_lock(av->domain);
    for (size_t i = 0; i < count; i++) {
        if (!release(av, addresses[i]))
            result = -FI_EINVAL;
    }
    provider_domain_unlock(av->domain);
    return result;
}

static int look_up(struct fid_av *handle, fi_addr_t address, void *raw, size_t *bytes)
{
    struct provider_av *av = (struct provider_av *)handle;
    provider_domain_lock(av->domain);
    const struct sleet_name *name = provider_av_name(av, address);
    int result =
        name ? provider_address_copy_out(av->domain->address_format, name, raw, bytes) : -FI_EINVAL;
    provider_domain_unlock(av->domain);
    /* Unlike fi_getname(), this call reports a short buffer only through the size. */
    return result == -FI_ETOOSMALL ? 0 : result;
}

static const char *address_text(struct fid_av *handle, const void *raw, char *buffer, size_t *bytes)
{
    uint32_t format = ((struct provider_av *)handle)->domain->address_format;
    char text[PROVIDER_HOST_TEXT_BYTES];
    bool valid = provider_address_to_text(format, raw, provider_address_bytes(format), text);
    *bytes = (size_t)snprintf(buffer, *bytes, "%s", valid ? text : "(not an address)") + 1;
    return buffer;
}

static int bind_eq(struct fid *handle, struct fid *object, uint64_t flags)
{
    return flags ? -FI_EBADFLAGS : provider_eq_bind(object, &((struct provider_av *)handle)->eq);
}

static int close_av(struct fid *handle)
{
    struct provider_av *av = (struct provider_av *)handle;
    provider_domain_lock(av->domain);
    bool busy = av->endpoints.count > 0;
    provider_domain_unlock(av->domain);
    if (busy)
        return -FI_EBUSY;
    provider_eq_unbind(av->eq);
    av->domain->children--;
    free(av->slots);
    free(av);
    return 0;
}

static struct fi_ops object_operations = PROVIDER_OBJECT(close_av, bind_eq, provider_no_control);

static struct fi_ops_av av_operations = {
    /* Later versions add members, and use this size to see that we lack them. */
    .size = offsetof(struct fi_ops_av, av_set) + sizeof av_operations.av_set,
    .insert = insert,
    .insertsvc = insert_service,
    .insertsym = provider_no_insertsym,
    .remove = remove_addresses,
    .lookup = look_up,
    .straddr = address_text,
    .av_set = provider_no_av_set,
};

int provider_av_open(struct fid_domain *parent, struct fi_av_attr *attributes,
                     struct fid_av **handle, void *context)
{
    if (attributes->name || attributes->rx_ctx_bits ||
        (attributes->flags & ~(FI_SYMMETRIC | FI_EVENT))) {
        PROVIDER_WARN(FI_LOG_AV, "an address vector cannot be shared by name, or address receive "
                                 "contexts\n");
        return -FI_ENOSYS;
    }
    struct provider_av *av = calloc(1, sizeof *av);
    if (!av)
        return -FI_ENOMEM;
    if (attributes->type == FI_AV_UNSPEC)
        attributes->type = FI_AV_TABLE;
    av->handle.fid = (struct fid){FI_CLASS_AV, context, &object_operations};
    av->handle.ops = &av_operations;
    av->is_asynchronous = (attributes->flags & FI_EVENT) != 0;
    av->domain = (struct provider_domain *)parent;
    av->domain->children++;
    *handle = &av->handle;
    return 0;
}
