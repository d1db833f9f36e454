#include "provider/progress.h"

#include <sleet/remote.h>

#include "provider/counter.h"
#include "provider/endpoint.h"
#include "provider/mr.h"
#include "provider/peers.h"

/* A poll may cost a system call however little it returns, so it takes this many completions even
 * when the application asks for one. */
enum { POLL_BATCH = 128 };

#define INCOMING (FI_RECV | FI_REMOTE_READ | FI_REMOTE_WRITE)

/* One poll of one endpoint. */
struct round {
    struct provider_endpoint *endpoint;
    struct provider_reading *reading;
};

static struct fi_cq_tagged_entry entry_for(const struct sleet_completion *completion, void *context,
                                           uint64_t kind)
{
    bool has_data = (kind & INCOMING) && (completion->flags & SLEET_DATA);
    return (struct fi_cq_tagged_entry){
        .op_context = context,
        .flags = kind | (has_data ? FI_REMOTE_CQ_DATA : 0),
        .len = completion->length,
        .data = completion->data,
        .tag = kind & FI_TAGGED ? completion->tag : 0, /* and never a region's key */
    };
}

KEPT_APART static void queue(struct provider_endpoint *endpoint, struct provider_cq *cq,
                             const struct sleet_completion *completion,
                             const struct fi_cq_tagged_entry *entry, fi_addr_t source)
{
    struct provider_completion queued = {.entry = *entry, .source = source};
    if (completion->status != SLEET_OK)
        provider_completion_explain(endpoint, completion, &queued);
    else if (source == FI_ADDR_NOTAVAIL && (entry->flags & INCOMING) &&
             (endpoint->caps & FI_SOURCE_ERR))
        provider_completion_name_stranger(endpoint, completion->peer, &queued);
    if (cq)
        provider_cq_push(cq, &queued);
    else
        free(queued.detail);
}

static void report(const struct round *round, const struct sleet_completion *completion,
                   const struct fi_cq_tagged_entry *entry)
{
    struct provider_endpoint *endpoint = round->endpoint;
    bool incoming = entry->flags & (INCOMING | FI_MULTI_RECV);
    struct provider_cq *cq = incoming ? endpoint->receive.cq : endpoint->transmit.cq;
    fi_addr_t source = FI_ADDR_NOTAVAIL;
    bool is_plain = completion->status == SLEET_OK;
    if (incoming && (endpoint->caps & FI_SOURCE)) {
        source = provider_peer_address(endpoint, completion->peer);
        is_plain &= source != FI_ADDR_NOTAVAIL;
    }
    struct provider_reading *reading = round->reading;
    if (is_plain && reading && reading->cq == cq && cq->backlog.count == 0 &&
        reading->count < reading->capacity)
        provider_reading_add(reading, entry, source);
    else
        queue(endpoint, cq, completion, entry, source);
}

static void count(const struct round *round, const struct sleet_completion *completion,
                  uint64_t kind)
{
    provider_counter_count(*provider_endpoint_counter(round->endpoint, kind),
                           completion->status == SLEET_OK);
}

/* ---- The rarer kinds of completion ---- */

/* Only the data of a peer's operation makes an entry; the rest only counts. */
KEPT_APART static void take_notice(const struct round *round, const struct sleet_completion *notice)
{
    uint64_t kind = notice->operation == SLEET_ATOMIC ? FI_ATOMIC : FI_RMA;
    kind |= notice->rights & SLEET_REGION_READ ? FI_REMOTE_READ : FI_REMOTE_WRITE;
    if (round->endpoint->caps & FI_RMA_EVENT) {
        count(round, notice, kind);
        if (notice->rights & SLEET_REGION_WRITE)
            provider_mr_count_change(round->endpoint->domain, notice);
    }
    if (notice->flags & SLEET_DATA) {
        struct fi_cq_tagged_entry entry = entry_for(notice, NULL, kind);
        report(round, notice, &entry);
    }
}

/* Of an operation with no record, only a failure comes back. */
KEPT_APART static void take_bare_failure(const struct round *round,
                                         const struct sleet_completion *failure)
{
    uint64_t message = failure->channel == PROVIDER_CHANNEL_TAGGED ? FI_TAGGED : FI_MSG;
    const uint64_t kinds[] = {
        [SLEET_SEND] = message | FI_SEND,      [SLEET_RECEIVE] = message | FI_RECV,
        [SLEET_WRITE] = FI_RMA | FI_WRITE,     [SLEET_READ] = FI_RMA | FI_READ,
        [SLEET_ATOMIC] = FI_ATOMIC | FI_WRITE,
    };
    struct fi_cq_tagged_entry entry =
        entry_for(failure, failure->context, kinds[failure->operation]);
    report(round, failure, &entry);
}

/* The last completion gives the buffer back, which is reported even if the messages are not. */
KEPT_APART static void take_one_of_many(const struct round *round,
                                        const struct sleet_completion *completion,
                                        struct provider_operation *record)
{
    bool is_last = !(completion->flags & SLEET_MORE);
    uint64_t kind = is_last ? record->kind : record->kind & ~FI_MULTI_RECV;
    struct fi_cq_tagged_entry entry = entry_for(completion, record->context, kind);
    entry.buf = record->shared_buffer ? record->shared_buffer + completion->offset : NULL;
    count(round, completion, kind);
    if (is_last || !record->silent || completion->status != SLEET_OK)
        report(round, completion, &entry);
    if (is_last)
        provider_operation_end(&round->endpoint->operations, record);
}

/* ---- The usual kind ---- */

/* Turns the completion of the last part into that of the whole. Returns false for earlier parts. */
static bool merge_part(struct provider_operation *record, struct sleet_completion *completion)
{
    record->length_so_far += completion->length;
    if (record->status_so_far == SLEET_OK)
        record->status_so_far = completion->status;
    completion->length = record->length_so_far;
    completion->status = record->status_so_far;
    return --record->parts_left == 0;
}

static void finish(const struct round *round, const struct sleet_completion *completion,
                   const struct provider_operation *record)
{
    if (record->staging &&
        (completion->status == SLEET_OK || completion->status == SLEET_ERROR_TRUNCATED))
        provider_staging_scatter(record->staging, completion->length);
    count(round, completion, record->kind);
    if (!record->silent || completion->status != SLEET_OK) {
        struct fi_cq_tagged_entry entry = entry_for(completion, record->context, record->kind);
        report(round, completion, &entry);
    }
}

static void take(const struct round *round, struct sleet_completion *completion)
{
    struct provider_operation *record = completion->context;
    if (completion->flags & SLEET_NOTICE) {
        take_notice(round, completion);
    } else if (completion->flags & SLEET_QUIET) {
        take_bare_failure(round, completion);
    } else if (record->kind & FI_MULTI_RECV) {
        take_one_of_many(round, completion, record);
    } else if (merge_part(record, completion)) {
        if (record->kind != 0)
            finish(round, completion, record);
        provider_operation_end(&round->endpoint->operations, record);
    }
}

/* ---- Polling ---- */

/* Apart, so that a poll that finds nothing does not pay for this one's registers. */
FLATTENED KEPT_APART static void take_all(struct round round, struct sleet_completion *batch,
                                          int count)
{
    for (int i = 0; i < count; i++)
        take(&round, &batch[i]);
}

static bool has_room_for_batch(struct provider_cq *cq)
{
    return !cq || provider_backlog_reserve(&cq->backlog, POLL_BATCH);
}

int provider_progress_endpoint(struct provider_endpoint *endpoint, struct provider_reading *reading)
{
    /* Room comes first: a completion cannot be given back to Sleet. */
    if (!has_room_for_batch(endpoint->transmit.cq) || !has_room_for_batch(endpoint->receive.cq))
        return -FI_ENOMEM;
    struct sleet_completion batch[POLL_BATCH];
    int polled = sleet_poll(endpoint->sleet, batch, POLL_BATCH);
    if (polled > 0)
        take_all((struct round){endpoint, reading}, batch, polled);
    return polled < 0 ? -provider_errno(polled) : 0;
}

int provider_progress(struct provider_waitable *waitable, struct provider_reading *reading)
{
    int outcome = 0;
    for (size_t i = 0; i < waitable->endpoints.count; i++) {
        int result = provider_progress_endpoint(waitable->endpoints.members[i], reading);
        if (result != 0)
            outcome = result;
    }
    return outcome;
}
