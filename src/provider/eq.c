#include "provider/eq.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "provider/completion.h"
#include "provider/unsupported.h"
#include "provider/waitable.h"

struct event {
    STAILQ_ENTRY(event) link;
    uint32_t kind;
    int error; /* if set, the bytes are a struct fi_eq_entry */
    size_t length;
    unsigned char bytes[];
};

struct provider_eq {
    struct provider_waitable waitable;
    struct provider_fabric *fabric;
    pthread_mutex_t lock;
    STAILQ_HEAD(, event) events;
};

int provider_eq_bind(struct fid *object, struct provider_eq **slot)
{
    if (object->fclass != FI_CLASS_EQ || *slot)
        return -FI_EINVAL;
    *slot = (struct provider_eq *)object;
    (*slot)->waitable.users++;
    return 0;
}

void provider_eq_unbind(struct provider_eq *eq)
{
    if (eq)
        eq->waitable.users--;
}

/* ---- Writing ---- */

static int append(struct provider_eq *eq, uint32_t kind, const void *bytes, size_t length,
                  int error)
{
    struct event *event = malloc(sizeof *event + length);
    if (!event)
        return -FI_ENOMEM;
    event->kind = kind;
    event->error = error;
    event->length = length;
    if (length > 0)
        memcpy(event->bytes, bytes, length);
    provider_waitable_lock(&eq->waitable);
    STAILQ_INSERT_TAIL(&eq->events, event, link);
    provider_waitable_announce(&eq->waitable);
    provider_waitable_unlock(&eq->waitable);
    return 0;
}

int provider_eq_report(struct provider_eq *eq, uint32_t kind, struct fi_eq_entry entry, int error)
{
    return append(eq, kind, &entry, sizeof entry, error);
}

static ssize_t write_event(struct fid_eq *handle, uint32_t kind, const void *bytes, size_t length,
                           uint64_t flags)
{
    if (flags)
        return -FI_EBADFLAGS;
    if (length > SSIZE_MAX)
        return -FI_EINVAL;
    int result = append((struct provider_eq *)handle, kind, bytes, length, 0);
    return result == 0 ? (ssize_t)length : result;
}

/* ---- Reading ---- */

static void drop_oldest(struct provider_eq *eq)
{
    struct event *oldest = STAILQ_FIRST(&eq->events);
    STAILQ_REMOVE_HEAD(&eq->events, link);
    free(oldest);
}

struct reading {
    struct provider_eq *eq;
    uint32_t *kind;
    void *buffer;
    size_t room;
    uint64_t flags;
};

static ssize_t read_locked(void *argument)
{
    const struct reading *reading = argument;
    struct provider_eq *eq = reading->eq;
    const struct event *oldest = STAILQ_FIRST(&eq->events);
    if (!oldest) {
        if (eq->waitable.watching && !eq->waitable.armed)
            provider_waitable_rearm(&eq->waitable);
        return -FI_EAGAIN;
    }
    if (oldest->error)
        return -FI_EAVAIL;
    size_t length = oldest->length;
    if (reading->room < length)
        return -FI_ETOOSMALL;
    *reading->kind = oldest->kind;
    if (length > 0)
        memcpy(reading->buffer, oldest->bytes, length);
    if (!(reading->flags & FI_PEEK))
        drop_oldest(eq);
    return (ssize_t)length;
}

static ssize_t await_event(struct fid_eq *handle, uint32_t *kind, void *buffer, size_t room,
                           int timeout_ms, uint64_t flags)
{
    struct reading reading = {(struct provider_eq *)handle, kind, buffer, room, flags};
    ssize_t result =
        provider_waitable_await(&reading.eq->waitable, read_locked, &reading, timeout_ms);
    return result == -FI_ETIMEDOUT ? -FI_EAGAIN : result;
}

static ssize_t read_event(struct fid_eq *handle, uint32_t *kind, void *buffer, size_t room,
                          uint64_t flags)
{
    return await_event(handle, kind, buffer, room, 0, flags);
}

static ssize_t read_error(struct fid_eq *handle, struct fi_eq_err_entry *error, uint64_t flags)
{
    struct provider_eq *eq = (struct provider_eq *)handle;
    provider_waitable_lock(&eq->waitable);
    const struct event *oldest = STAILQ_FIRST(&eq->events);
    bool found = oldest && oldest->error;
    if (found) {
        struct fi_eq_entry entry;
        memcpy(&entry, oldest->bytes, sizeof entry);
        *error = (struct fi_eq_err_entry){
            .fid = entry.fid,
            .context = entry.context,
            .data = entry.data,
            .err = oldest->error,
            .prov_errno = oldest->error == FI_ENOMEM ? SLEET_ERROR_NO_MEMORY : SLEET_ERROR_ADDRESS,
            .err_data = error->err_data_size > 0 ? error->err_data : NULL,
        };
        if (!(flags & FI_PEEK))
            drop_oldest(eq);
    }
    provider_waitable_unlock(&eq->waitable);
    return found ? (ssize_t)sizeof *error : -FI_EAGAIN;
}

static const char *describe_error(struct fid_eq *handle, int status, const void *reason,
                                  char *buffer, size_t bytes)
{
    return provider_completion_describe(status, NULL, buffer, bytes);
}

static bool has_news(struct provider_waitable *waitable, enum provider_asker asker)
{
    return !STAILQ_EMPTY(&((struct provider_eq *)waitable)->events);
}

/* ---- Opening and closing ---- */

static void free_eq(struct provider_eq *eq)
{
    while (!STAILQ_EMPTY(&eq->events))
        drop_oldest(eq);
    pthread_mutex_destroy(&eq->lock);
    eq->fabric->children--;
    free(eq);
}

static int close_eq(struct fid *handle)
{
    struct provider_eq *eq = (struct provider_eq *)handle;
    int result = provider_waitable_close(&eq->waitable);
    if (result == 0)
        free_eq(eq);
    return result;
}

static struct fi_ops object_operations =
    PROVIDER_OBJECT(close_eq, provider_no_bind, provider_waitable_control);

static struct fi_ops_eq eq_operations = {
    .size = sizeof(struct fi_ops_eq),
    .read = read_event,
    .readerr = read_error,
    .write = write_event,
    .sread = await_event,
    .strerror = describe_error,
};

int provider_eq_open(struct fid_fabric *parent, struct fi_eq_attr *attributes,
                     struct fid_eq **handle, void *context)
{
    struct provider_eq *eq = calloc(1, sizeof *eq);
    if (!eq)
        return -FI_ENOMEM;
    eq->waitable = (struct provider_waitable){
        .handle.eq = {{FI_CLASS_EQ, context, &object_operations}, &eq_operations},
        .lock = &eq->lock,
        .has_news = has_news,
    };
    pthread_mutex_init(&eq->lock, NULL);
    STAILQ_INIT(&eq->events);
    eq->fabric = (struct provider_fabric *)parent;
    eq->fabric->children++;
    /* Events are rare, and not worth spinning for. */
    enum fi_wait_obj kind =
        attributes->wait_obj == FI_WAIT_NONE ? FI_WAIT_UNSPEC : attributes->wait_obj;
    int result = provider_waitable_open(&eq->waitable, kind, attributes->wait_set);
    if (result == 0)
        *handle = &eq->waitable.handle.eq;
    else
        free_eq(eq);
    return result;
}
