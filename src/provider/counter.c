#include "provider/counter.h"

#include <stdlib.h>

#include "provider/progress.h"
#include "provider/unsupported.h"

static struct provider_counter *counter_of(struct fid_cntr *handle)
{
    return (struct provider_counter *)handle;
}

/* A failure to poll cannot be reported here, and shows in fi_cntr_wait() or fi_cq_read(). */
static uint64_t read_value(struct provider_counter *counter, const uint64_t *value)
{
    provider_waitable_lock(&counter->waitable);
    provider_progress(&counter->waitable, NULL);
    uint64_t seen = *value;
    provider_waitable_unlock(&counter->waitable);
    return seen;
}

static uint64_t read_successes(struct fid_cntr *handle)
{
    return read_value(counter_of(handle), &counter_of(handle)->successes);
}

static uint64_t read_failures(struct fid_cntr *handle)
{
    return read_value(counter_of(handle), &counter_of(handle)->failures);
}

enum change { ADD, SET };

static int change_value(struct provider_counter *counter, uint64_t *value, enum change change,
                        uint64_t amount)
{
    provider_waitable_lock(&counter->waitable);
    *value = change == ADD ? *value + amount : amount;
    provider_counter_announce(counter);
    provider_waitable_unlock(&counter->waitable);
    return 0;
}

static int add_successes(struct fid_cntr *handle, uint64_t amount)
{
    return change_value(counter_of(handle), &counter_of(handle)->successes, ADD, amount);
}

static int set_successes(struct fid_cntr *handle, uint64_t amount)
{
    return change_value(counter_of(handle), &counter_of(handle)->successes, SET, amount);
}

static int add_failures(struct fid_cntr *handle, uint64_t amount)
{
    return change_value(counter_of(handle), &counter_of(handle)->failures, ADD, amount);
}

static int set_failures(struct fid_cntr *handle, uint64_t amount)
{
    return change_value(counter_of(handle), &counter_of(handle)->failures, SET, amount);
}

struct goal {
    struct provider_counter *counter;
    uint64_t threshold;
    bool begun;
    uint64_t failures_at_start;
};

static ssize_t check_goal(void *argument)
{
    struct goal *goal = argument;
    struct provider_counter *counter = goal->counter;
    if (!goal->begun)
        goal->failures_at_start = counter->failures;
    goal->begun = true;
    int result =
        counter->successes < goal->threshold ? provider_progress(&counter->waitable, NULL) : 0;
    if (counter->successes >= goal->threshold)
        return 0;
    if (counter->failures != goal->failures_at_start)
        return -FI_EAVAIL;
    return result != 0 ? result : -FI_EAGAIN;
}

static int await_threshold(struct fid_cntr *handle, uint64_t threshold, int timeout_ms)
{
    struct goal goal = {.counter = counter_of(handle), .threshold = threshold};
    return (int)provider_waitable_await(&goal.counter->waitable, check_goal, &goal, timeout_ms);
}

static bool has_news(struct provider_waitable *waitable, enum provider_asker asker)
{
    struct provider_counter *counter = (struct provider_counter *)waitable;
    bool changed = counter->uninformed & asker;
    counter->uninformed &= ~(unsigned)asker;
    return changed;
}

static int close_counter(struct fid *handle)
{
    int result = provider_waitable_close((struct provider_waitable *)handle);
    if (result == 0)
        free(handle);
    return result;
}

static struct fi_ops object_operations =
    PROVIDER_OBJECT(close_counter, provider_no_bind, provider_waitable_control);

static struct fi_ops_cntr counter_operations = {
    .size = sizeof(struct fi_ops_cntr),
    .read = read_successes,
    .readerr = read_failures,
    .add = add_successes,
    .set = set_successes,
    .wait = await_threshold,
    .adderr = add_failures,
    .seterr = set_failures,
};

int provider_counter_open(struct fid_domain *parent, struct fi_cntr_attr *attributes,
                          struct fid_cntr **handle, void *context)
{
    if (attributes->flags)
        return -FI_EBADFLAGS;
    if (attributes->events != FI_CNTR_EVENTS_COMP) {
        PROVIDER_WARN(FI_LOG_CNTR, "a counter counts completions, and not bytes\n");
        return -FI_ENOSYS;
    }
    struct provider_counter *counter = calloc(1, sizeof *counter);
    if (!counter)
        return -FI_ENOMEM;
    counter->waitable = (struct provider_waitable){
        .handle.counter = {{FI_CLASS_CNTR, context, &object_operations}, &counter_operations},
        .domain = (struct provider_domain *)parent,
        .has_news = has_news,
    };
    int result =
        provider_waitable_open(&counter->waitable, attributes->wait_obj, attributes->wait_set);
    if (result == 0)
        *handle = &counter->waitable.handle.counter;
    else
        free(counter);
    return result;
}
