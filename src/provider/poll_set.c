#include "provider/poll_set.h"

#include <stdlib.h>

#include "provider/progress.h"
#include "provider/unsupported.h"

struct poll_set {
    struct fid_poll handle;
    struct provider_domain *domain;
    struct provider_set members;
    size_t next; /* asked first, so that a short array starves nobody */
};

static int poll_locked(struct poll_set *set, void **contexts, int capacity)
{
    for (size_t i = 0; i < set->members.count; i++) {
        int result = provider_progress(set->members.members[i], NULL);
        if (result != 0)
            return result;
    }
    int count = 0;
    for (size_t i = 0; i < set->members.count && count < capacity; i++) {
        struct provider_waitable *member = set->members.members[set->next++ % set->members.count];
        if (member->has_news(member, PROVIDER_ASKER_POLLS))
            contexts[count++] = member->handle.fid.context;
    }
    return count;
}

static int poll_members(struct fid_poll *handle, void **contexts, int capacity)
{
    struct poll_set *set = (struct poll_set *)handle;
    provider_domain_lock(set->domain);
    int result = poll_locked(set, contexts, capacity);
    provider_domain_unlock(set->domain);
    return result;
}

static int add_member(struct fid_poll *handle, struct fid *object, uint64_t flags)
{
    struct poll_set *set = (struct poll_set *)handle;
    struct provider_waitable *member = (struct provider_waitable *)object;
    if (object->fclass != FI_CLASS_CQ && object->fclass != FI_CLASS_CNTR)
        return -FI_EINVAL;
    if (member->domain != set->domain)
        return -FI_EDOMAIN;
    provider_domain_lock(set->domain);
    int result = provider_set_has(&set->members, member) ? -FI_EALREADY
                                                         : provider_set_add(&set->members, member);
    member->users += result == 0;
    provider_domain_unlock(set->domain);
    return result;
}

static int remove_member(struct fid_poll *handle, struct fid *object, uint64_t flags)
{
    struct poll_set *set = (struct poll_set *)handle;
    provider_domain_lock(set->domain);
    bool found = provider_set_has(&set->members, object);
    if (found) {
        provider_set_remove(&set->members, object);
        ((struct provider_waitable *)object)->users--;
    }
    provider_domain_unlock(set->domain);
    return found ? 0 : -FI_ENOENT;
}

static int close_set(struct fid *handle)
{
    struct poll_set *set = (struct poll_set *)handle;
    while (set->members.count > 0)
        remove_member(&set->handle, set->members.members[0], 0);
    set->domain->children--;
    free(set);
    return 0;
}

static struct fi_ops object_operations =
    PROVIDER_OBJECT(close_set, provider_no_bind, provider_no_control);

static struct fi_ops_poll poll_operations = {
    .size = sizeof(struct fi_ops_poll),
    .poll = poll_members,
    .poll_add = add_member,
    .poll_del = remove_member,
};

int provider_poll_set_open(struct fid_domain *parent, struct fi_poll_attr *attributes,
                           struct fid_poll **handle)
{
    if (attributes && attributes->flags)
        return -FI_EBADFLAGS;
    struct poll_set *set = calloc(1, sizeof *set);
    if (!set)
        return -FI_ENOMEM;
    set->handle = (struct fid_poll){{FI_CLASS_POLL, NULL, &object_operations}, &poll_operations};
    set->domain = (struct provider_domain *)parent;
    set->domain->children++;
    *handle = &set->handle;
    return 0;
}
