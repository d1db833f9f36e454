#include "provider/cq.h"

#include <stdlib.h>
#include <string.h>

#include "provider/endpoint.h"
#include "provider/unsupported.h"

/* A poll costs a system call however little it returns, so it takes this many completions even
 * when the application asks for one. */
enum { POLL_BATCH = 128 };

/* The application's array, as one read fills it. */
struct reading {
    struct provider_cq *cq;
    char *entries;
    size_t capacity;
    size_t count;
};

int provider_cq_watch(struct provider_cq *cq, struct provider_endpoint *endpoint)
{
    if (!cq || !cq->can_wait)
        return 0;
    int descriptor = sleet_descriptor(endpoint->sleet);
    return descriptor < 0 ? -provider_errno(descriptor)
                          : provider_waiter_watch(&cq->waiter, descriptor);
}

void provider_cq_detach(struct provider_cq *cq, struct provider_endpoint *endpoint)
{
    if (!cq)
        return;
    provider_endpoint_set_remove(&cq->endpoints, endpoint);
    /* A forked child shares the parent's epoll set, and must leave it as it is. */
    if (cq->can_wait && provider_endpoint_is_ours(endpoint))
        provider_waiter_unwatch(&cq->waiter, sleet_descriptor(endpoint->sleet));
}

void provider_cq_push(struct provider_cq *cq, const struct provider_completion *completion)
{
    provider_backlog_push(&cq->backlog, completion);
    if (cq->sleepers > 0 && cq->backlog.count == 1)
        provider_waiter_wake(&cq->waiter);
}

static void hand_over(struct reading *reading, const struct fi_cq_tagged_entry *entry)
{
    size_t entry_bytes = reading->cq->entry_bytes;
    memcpy(reading->entries + reading->count * entry_bytes, entry, entry_bytes);
    reading->count++;
}

/* Stops at a failure, which fi_cq_readerr() has to take. */
static void read_backlog(struct reading *reading)
{
    struct provider_backlog *backlog = &reading->cq->backlog;
    while (reading->count < reading->capacity) {
        const struct provider_completion *oldest = provider_backlog_oldest(backlog);
        if (!oldest || oldest->error)
            return;
        hand_over(reading, &oldest->entry);
        provider_backlog_drop_oldest(backlog);
    }
}

static void route(struct reading *reading, struct provider_endpoint *endpoint,
                  const struct sleet_completion *completion)
{
    if (completion->context == &endpoint->discard_marker)
        return;
    struct provider_cq *cq =
        completion->operation == SLEET_SEND ? endpoint->transmit.cq : endpoint->receive.cq;
    if (cq == reading->cq && completion->status == SLEET_OK && cq->backlog.count == 0 &&
        reading->count < reading->capacity) {
        struct fi_cq_tagged_entry entry = provider_completion_entry(completion);
        hand_over(reading, &entry);
    } else {
        struct provider_completion translated = provider_completion_translate(endpoint, completion);
        provider_cq_push(cq, &translated);
    }
}

static bool has_room_for_batch(struct provider_cq *cq)
{
    return !cq || provider_backlog_reserve(&cq->backlog, POLL_BATCH);
}

static int poll_endpoint(struct reading *reading, struct provider_endpoint *endpoint)
{
    if (!endpoint->enabled)
        return 0;
    /* Room comes first: a completion cannot be given back to Sleet. */
    if (!has_room_for_batch(endpoint->transmit.cq) || !has_room_for_batch(endpoint->receive.cq))
        return -FI_ENOMEM;
    struct sleet_completion batch[POLL_BATCH];
    int count = sleet_poll(endpoint->sleet, batch, POLL_BATCH);
    for (int i = 0; i < count; i++)
        route(reading, endpoint, &batch[i]);
    return count < 0 ? -provider_errno(count) : 0;
}

static ssize_t read_locked(struct provider_cq *cq, void *entries, size_t capacity)
{
    struct reading reading = {cq, entries, capacity, 0};
    read_backlog(&reading);
    if (reading.count > 0)
        return (ssize_t)reading.count;

    /* Poll even if a failure is waiting: a loop of peeks that miss would otherwise never do so. */
    int outcome = -FI_EAGAIN;
    for (size_t i = 0; i < cq->endpoints.count; i++) {
        int result = poll_endpoint(&reading, cq->endpoints.members[i]);
        if (result != 0)
            outcome = result;
    }
    if (reading.count > 0)
        return (ssize_t)reading.count;
    const struct provider_completion *oldest = provider_backlog_oldest(&cq->backlog);
    if (!oldest)
        return outcome;
    return oldest->error ? -FI_EAVAIL : 0;
}

/* See FLATTENED in base/basics.h. */
__attribute__((flatten)) static ssize_t read_entries(struct fid_cq *handle, void *entries,
                                                     size_t capacity)
{
    struct provider_cq *cq = (struct provider_cq *)handle;
    provider_domain_lock(cq->domain);
    ssize_t result = read_locked(cq, entries, capacity);
    provider_domain_unlock(cq->domain);
    return result;
}

static int sleep_unlocked(struct provider_cq *cq, int64_t deadline_ns)
{
    cq->sleepers++;
    provider_domain_unlock(cq->domain);
    int result = provider_waiter_sleep(&cq->waiter, deadline_ns);
    provider_domain_lock(cq->domain);
    cq->sleepers--;
    return result;
}

static ssize_t await_entries(struct fid_cq *handle, void *entries, size_t capacity,
                             const void *condition, int timeout_ms)
{
    struct provider_cq *cq = (struct provider_cq *)handle;
    if (!cq->can_wait)
        return -FI_EINVAL;
    int64_t deadline_ns = provider_waiter_deadline_ns(timeout_ms);
    provider_domain_lock(cq->domain);
    ssize_t result = read_locked(cq, entries, capacity);
    while (result == -FI_EAGAIN && !atomic_exchange(&cq->signaled, false)) {
        result = sleep_unlocked(cq, deadline_ns);
        if (result == 0)
            result = read_locked(cq, entries, capacity);
    }
    /* We may have used up the wake that was meant for what we leave behind. */
    if (cq->sleepers > 0 && (cq->backlog.count > 0 || cq->signaled))
        provider_waiter_wake(&cq->waiter);
    provider_domain_unlock(cq->domain);
    return result == -FI_ETIMEDOUT ? -FI_EAGAIN : result;
}

/* Without FI_SOURCE, this is the answer that libfabric prescribes. */
static ssize_t with_unknown_sources(ssize_t count, fi_addr_t *sources)
{
    for (ssize_t i = 0; sources && i < count; i++)
        sources[i] = FI_ADDR_NOTAVAIL;
    return count;
}

static ssize_t read_entries_from(struct fid_cq *handle, void *entries, size_t capacity,
                                 fi_addr_t *sources)
{
    return with_unknown_sources(read_entries(handle, entries, capacity), sources);
}

static ssize_t await_entries_from(struct fid_cq *handle, void *entries, size_t capacity,
                                  fi_addr_t *sources, const void *condition, int timeout_ms)
{
    return with_unknown_sources(await_entries(handle, entries, capacity, condition, timeout_ms),
                                sources);
}

static ssize_t read_error(struct fid_cq *handle, struct fi_cq_err_entry *error, uint64_t flags)
{
    struct provider_cq *cq = (struct provider_cq *)handle;
    provider_domain_lock(cq->domain);
    const struct provider_completion *oldest = provider_backlog_oldest(&cq->backlog);
    bool found = oldest && oldest->error;
    if (found) {
        provider_completion_to_error(oldest, error, cq->last_reason);
        provider_backlog_drop_oldest(&cq->backlog);
    }
    provider_domain_unlock(cq->domain);
    return found ? 1 : -FI_EAGAIN;
}

static int signal_sleeper(struct fid_cq *handle)
{
    struct provider_cq *cq = (struct provider_cq *)handle;
    if (!cq->can_wait)
        return -FI_EINVAL;
    cq->signaled = true;
    provider_waiter_wake(&cq->waiter);
    return 0;
}

static const char *describe_error(struct fid_cq *handle, int status, const void *reason,
                                  char *buffer, size_t bytes)
{
    return provider_completion_describe(status, reason, buffer, bytes);
}

static int close_cq(struct fid *handle)
{
    struct provider_cq *cq = (struct provider_cq *)handle;
    provider_domain_lock(cq->domain);
    bool busy = cq->endpoints.count > 0;
    provider_domain_unlock(cq->domain);
    if (busy)
        return -FI_EBUSY;
    if (cq->can_wait)
        provider_waiter_close(&cq->waiter);
    provider_backlog_free(&cq->backlog);
    cq->domain->children--;
    free(cq);
    return 0;
}

static struct fi_ops object_operations = {
    .size = sizeof(struct fi_ops),
    .close = close_cq,
    .bind = provider_no_bind,
    .control = provider_no_control,
    .ops_open = provider_no_ops_open,
};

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
    if (attributes->wait_obj != FI_WAIT_NONE && attributes->wait_obj != FI_WAIT_UNSPEC)
        return "wait_obj is neither FI_WAIT_NONE nor FI_WAIT_UNSPEC";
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
    cq->can_wait = attributes->wait_obj != FI_WAIT_NONE;
    int result = cq->can_wait ? provider_waiter_open(&cq->waiter) : 0;
    if (result != 0) {
        free(cq);
        return result;
    }
    if (attributes->format == FI_CQ_FORMAT_UNSPEC)
        attributes->format = FI_CQ_FORMAT_CONTEXT;
    cq->handle.fid = (struct fid){FI_CLASS_CQ, context, &object_operations};
    cq->handle.ops = &cq_operations;
    cq->entry_bytes = entry_bytes_of(attributes->format);
    cq->domain = (struct provider_domain *)parent;
    cq->domain->children++;
    *handle = &cq->handle;
    return 0;
}
