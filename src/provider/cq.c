#include "provider/cq.h"

#include <stdlib.h>

#include "provider/progress.h"
#include "provider/unsupported.h"

void provider_cq_push(struct provider_cq *cq, const struct provider_completion *completion)
{
    provider_backlog_push(&cq->backlog, completion);
    provider_waitable_announce(&cq->waitable);
}

/* Stops at a failure, which fi_cq_readerr() has to take. */
KEPT_APART static void read_backlog(struct provider_reading *reading)
{
    struct provider_backlog *backlog = &reading->cq->backlog;
    while (reading->count < reading->capacity) {
        const struct provider_completion *oldest = provider_backlog_oldest(backlog);
        if (!oldest || oldest->error)
            return;
        provider_reading_add(reading, &oldest->entry, oldest->source);
        provider_backlog_drop_oldest(backlog);
    }
}

static ssize_t read_locked(struct provider_reading *reading)
{
    struct provider_cq *cq = reading->cq;
    if (cq->backlog.count > 0)
        read_backlog(reading);
    if (reading->count > 0)
        return (ssize_t)reading->count;

    /* Poll even if a failure is waiting: a loop of peeks that miss would otherwise never do so. */
    int result = provider_progress(&cq->waitable, reading);
    if (cq->backlog.count > 0)
        read_backlog(reading);
    if (reading->count > 0)
        return (ssize_t)reading->count;
    const struct provider_completion *oldest = provider_backlog_oldest(&cq->backlog);
    if (oldest)
        return oldest->error ? -FI_EAVAIL : 0;
    if (cq->waitable.watching && !cq->waitable.armed)
        provider_waitable_rearm(&cq->waitable);
    return result != 0 ? result : -FI_EAGAIN;
}

FLATTENED KEPT_APART static ssize_t read_entries_from(struct fid_cq *handle, void *entries,
                                                      size_t capacity, fi_addr_t *sources)
{
    struct provider_reading reading = {(struct provider_cq *)handle, entries, sources, capacity, 0};
    provider_waitable_lock(&reading.cq->waitable);
    ssize_t result = read_locked(&reading);
    provider_waitable_unlock(&reading.cq->waitable);
    return result;
}

static ssize_t read_entries(struct fid_cq *handle, void *entries, size_t capacity)
{
    return read_entries_from(handle, entries, capacity, NULL);
}

/* To the application, a signal looks like a timeout. */
static ssize_t read_unless_signaled(void *argument)
{
    struct provider_reading *reading = argument;
    ssize_t result = read_locked(reading);
    return result == -FI_EAGAIN && atomic_exchange(&reading->cq->signaled, false) ? -FI_ETIMEDOUT
                                                                                  : result;
}

static ssize_t await_entries_from(struct fid_cq *handle, void *entries, size_t capacity,
                                  fi_addr_t *sources, const void *condition, int timeout_ms)
{
    struct provider_reading reading = {(struct provider_cq *)handle, entries, sources, capacity, 0};
    struct provider_waitable *waitable = &reading.cq->waitable;
    if (waitable->kind == FI_WAIT_NONE)
        return -FI_EINVAL;
    ssize_t result = provider_waitable_await(waitable, read_unless_signaled, &reading, timeout_ms);
    return result == -FI_ETIMEDOUT ? -FI_EAGAIN : result;
}

static ssize_t await_entries(struct fid_cq *handle, void *entries, size_t capacity,
                             const void *condition, int timeout_ms)
{
    return await_entries_from(handle, entries, capacity, NULL, condition, timeout_ms);
}

static ssize_t read_error(struct fid_cq *handle, struct fi_cq_err_entry *error, uint64_t flags)
{
    struct provider_cq *cq = (struct provider_cq *)handle;
    provider_waitable_lock(&cq->waitable);
    const struct provider_completion *oldest = provider_backlog_oldest(&cq->backlog);
    bool found = oldest && oldest->error;
    if (found) {
        provider_completion_to_error(oldest, error, cq->last_detail);
        provider_backlog_drop_oldest(&cq->backlog);
    }
    provider_waitable_unlock(&cq->waitable);
    return found ? 1 : -FI_EAGAIN;
}

/* Takes no lock, since under FI_THREAD_DOMAIN the sleeper's thread is inside the domain. */
static int signal_sleeper(struct fid_cq *handle)
{
    struct provider_cq *cq = (struct provider_cq *)handle;
    if (cq->waitable.kind == FI_WAIT_NONE)
        return -FI_EINVAL;
    cq->signaled = true;
    if (cq->waitable.waiter)
        provider_waiter_wake(cq->waitable.waiter);
    return 0;
}

static bool has_news(struct provider_waitable *waitable, enum provider_asker asker)
{
    struct provider_cq *cq = (struct provider_cq *)waitable;
    /* A signal also ends one fi_wait() on the queue's set. */
    return cq->backlog.count > 0 || (asker == PROVIDER_ASKER_WAITS && waitable->set &&
                                     atomic_exchange(&cq->signaled, false));
}

static const char *describe_error(struct fid_cq *handle, int status, const void *reason,
                                  char *buffer, size_t bytes)
{
    return provider_completion_describe(status, reason, buffer, bytes);
}

static int close_cq(struct fid *handle)
{
    struct provider_cq *cq = (struct provider_cq *)handle;
    int result = provider_waitable_close(&cq->waitable);
    if (result != 0)
        return result;
    provider_backlog_free(&cq->backlog);
    free(cq);
    return 0;
}

static struct fi_ops object_operations =
    PROVIDER_OBJECT(close_cq, provider_no_bind, provider_waitable_control);

static struct fi_ops_cq cq_operations = {
    .size = sizeof(struct fi_ops_cq),
    .read = read_entries,
    .readfrom = read_entries_from,
    .readerr = read_error,
    .sread = await_entries,
    .sreadfrom = await_entries_from,
    .signal = signal_sleeper,
    .strerror = describe_error,
};

static size_t entry_bytes_of(enum fi_cq_format format)
{
    switch (format) {
    case FI_CQ_FORMAT_UNSPEC:
    case FI_CQ_FORMAT_CONTEXT:
        return sizeof(struct fi_cq_entry);
    case FI_CQ_FORMAT_MSG:
        return sizeof(struct fi_cq_msg_entry);
    case FI_CQ_FORMAT_DATA:
        return sizeof(struct fi_cq_data_entry);
    case FI_CQ_FORMAT_TAGGED:
        return sizeof(struct fi_cq_tagged_entry);
    default:
        return 0;
    }
}

/* NULL if we can give all that is asked. */
static const char *unmet_attribute(const struct fi_cq_attr *attributes)
{
    if (entry_bytes_of(attributes->format) == 0)
        return "format is unknown";
    return attributes->flags & ~FI_AFFINITY ? "flags holds more than FI_AFFINITY" : NULL;
}

int provider_cq_open(struct fid_domain *parent, struct fi_cq_attr *attributes,
                     struct fid_cq **handle, void *context)
{
    const char *unmet = unmet_attribute(attributes);
    if (unmet) {
        PROVIDER_WARN(FI_LOG_CQ, "no completion queue: %s\n", unmet);
        return -FI_ENOSYS;
    }
    struct provider_cq *cq = calloc(1, sizeof *cq);
    if (!cq)
        return -FI_ENOMEM;
    cq->waitable = (struct provider_waitable){
        .handle.cq = {{FI_CLASS_CQ, context, &object_operations}, &cq_operations},
        .domain = (struct provider_domain *)parent,
        .has_news = has_news,
    };
    cq->entry_bytes = entry_bytes_of(attributes->format);
    int result = provider_waitable_open(&cq->waitable, attributes->wait_obj, attributes->wait_set);
    if (result != 0) {
        free(cq);
        return result;
    }
    if (attributes->format == FI_CQ_FORMAT_UNSPEC)
        attributes->format = FI_CQ_FORMAT_CONTEXT;
    *handle = &cq->waitable.handle.cq;
    return 0;
}
