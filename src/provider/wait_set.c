#include "provider/wait_set.h"

#include <stdlib.h>

#include "provider/unsupported.h"

struct provider_wait_set {
    struct fid_wait handle;
    struct provider_fabric *fabric;
    enum fi_wait_obj kind;
    struct provider_waiter waiter;
    pthread_mutex_t lock;
    struct provider_set members;
};

int provider_wait_set_join(struct fid_wait *handle, struct provider_waitable *member)
{
    struct provider_wait_set *set = (struct provider_wait_set *)handle;
    member->set = set;
    member->waiter = &set->waiter;
    /* A thread may be asleep on the set already. */
    member->watching = true;
    member->armed = true;
    pthread_mutex_lock(&set->lock);
    int result = provider_set_add(&set->members, member);
    pthread_mutex_unlock(&set->lock);
    return result;
}

void provider_wait_set_leave(struct provider_waitable *member)
{
    struct provider_wait_set *set = member->set;
    pthread_mutex_lock(&set->lock);
    provider_set_remove(&set->members, member);
    /* It took its endpoints off the waiter, and the others may share some. */
    for (size_t i = 0; i < set->members.count; i++)
        provider_waitable_watch_again(set->members.members[i]);
    pthread_mutex_unlock(&set->lock);
}

static int try_members(struct provider_wait_set *set)
{
    provider_waiter_clear(&set->waiter);
    int result = 0;
    pthread_mutex_lock(&set->lock);
    for (size_t i = 0; result == 0 && i < set->members.count; i++)
        result = provider_waitable_try(set->members.members[i]);
    pthread_mutex_unlock(&set->lock);
    /* We may have taken the wake of another thread that sleeps on the set. */
    if (result == -FI_EAGAIN)
        provider_waiter_wake(&set->waiter);
    return result;
}

static int try_object(struct fid *object)
{
    switch (object->fclass) {
    case FI_CLASS_CQ:
    case FI_CLASS_CNTR:
    case FI_CLASS_EQ:
        return provider_waitable_try((struct provider_waitable *)object);
    case FI_CLASS_WAIT:
        return try_members((struct provider_wait_set *)object);
    default:
        return -FI_EINVAL;
    }
}

int provider_try_wait(struct fid_fabric *fabric, struct fid **objects, int count)
{
    int result = 0;
    for (int i = 0; result == 0 && i < count; i++)
        result = try_object(objects[i]);
    return result;
}

static int await_news(struct fid_wait *handle, int timeout_ms)
{
    struct provider_wait_set *set = (struct provider_wait_set *)handle;
    uint64_t deadline_ns = provider_waiter_deadline_ns(timeout_ms);
    int result = 0;
    while (result == 0 && (result = try_members(set)) == 0)
        result = provider_waiter_sleep(&set->waiter, deadline_ns);
    return result == -FI_EAGAIN ? 0 : result;
}

static int control(struct fid *handle, int command, void *argument)
{
    struct provider_wait_set *set = (struct provider_wait_set *)handle;
    return provider_waiter_control(&set->waiter, set->kind, command, argument);
}

static int close_set(struct fid *handle)
{
    struct provider_wait_set *set = (struct provider_wait_set *)handle;
    if (set->members.count > 0)
        return -FI_EBUSY;
    provider_waiter_close(&set->waiter);
    pthread_mutex_destroy(&set->lock);
    set->fabric->children--;
    free(set);
    return 0;
}

static struct fi_ops object_operations = PROVIDER_OBJECT(close_set, provider_no_bind, control);

static struct fi_ops_wait wait_operations = {
    .size = sizeof(struct fi_ops_wait),
    .wait = await_news,
};

int provider_wait_set_open(struct fid_fabric *parent, struct fi_wait_attr *attributes,
                           struct fid_wait **handle)
{
    enum fi_wait_obj kind = attributes->wait_obj;
    if (attributes->flags)
        return -FI_EBADFLAGS;
    if (kind != FI_WAIT_UNSPEC && kind != FI_WAIT_FD && kind != FI_WAIT_POLLFD &&
        kind != FI_WAIT_YIELD)
        return -FI_ENOSYS;
    struct provider_wait_set *set = calloc(1, sizeof *set);
    int result = set ? provider_waiter_open(&set->waiter) : -FI_ENOMEM;
    if (result != 0) {
        free(set);
        return result;
    }
    set->handle = (struct fid_wait){{FI_CLASS_WAIT, NULL, &object_operations}, &wait_operations};
    set->kind = kind;
    pthread_mutex_init(&set->lock, NULL);
    set->fabric = (struct provider_fabric *)parent;
    set->fabric->children++;
    *handle = &set->handle;
    return 0;
}
