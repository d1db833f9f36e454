/* The order in which a process posts, and what fences and flushes promise about it. Two handles may
 * or may not have proved to be one peer, so a promise is checked only within one handle. */
#include "chaos.h"

#include <inttypes.h>

void posting_accept(struct process *sender, struct posting *posting)
{
    posting->accepted = true;
    posting->previous = sender->last_posting;
    sender->last_posting = posting;
}

static void require_earlier_complete(const struct world *world, const struct posting *barrier)
{
    for (struct posting *earlier = barrier->previous; earlier; earlier = earlier->previous) {
        if (earlier->peer != barrier->peer || earlier->completed ||
            earlier->operation == SLEET_FLUSH)
            continue;
        REQUIRE(world, earlier->flags & SLEET_QUIET,
                "a %s to host %u did not wait for an earlier operation of kind %d",
                barrier->operation == SLEET_FLUSH ? "flush" : "fence", barrier->to_host,
                earlier->operation);
        if (earlier->operation != SLEET_SEND)
            access_settle(CONTAINER_OF(earlier, struct access, posting));
    }
}

void posting_audit_fences(const struct world *world, const struct posting *posting)
{
    if (!(world->fence_share > 0))
        return;
    const struct posting *fence = posting;
    while (fence && !(fence->peer == posting->peer && fence->flags & SLEET_FENCE))
        fence = fence->previous;
    if (fence)
        require_earlier_complete(world, fence);
}

void flush_post(struct process *sender, uint32_t to_host)
{
    struct world *world = sender->world;
    const struct process *named;
    sleet_peer peer = process_peer(sender, to_host, &named);
    if (!peer || world->flush_count == MOST_FLUSHES)
        return;
    struct flush_record *flush = &world->flushes[world->flush_count++];
    *flush =
        (struct flush_record){{.peer = peer, .to_host = to_host, .operation = SLEET_FLUSH}, sender};
    int status = engine_flush(engine_of(sender), peer, flush);
    trace(world, "host %u posts flush %td to host %u (peer %" PRIx64 "): status %d", sender->host,
          flush - world->flushes, to_host, peer, status);
    if (status != SLEET_OK) {
        audit_failure(sender, to_host, status, sender);
        return;
    }
    posting_accept(sender, &flush->posting);
    sender->flushes_under_way++;
    sender->allowed_bytes += OPERATION_BYTES;
}

/* A flush by another handle may have reported it, once the two had proved to be one peer. */
static bool must_report_failure(const struct flush_record *record)
{
    const struct posting *flush = &record->posting;
    for (const struct posting *other = record->sender->last_posting; other; other = other->previous)
        if (other->operation == SLEET_FLUSH && other->to_host == flush->to_host &&
            other->peer != flush->peer)
            return false;
    for (const struct posting *earlier = flush->previous; earlier; earlier = earlier->previous)
        if (earlier->peer == flush->peer &&
            (earlier->operation == SLEET_FLUSH || earlier->status != SLEET_OK))
            return earlier->operation != SLEET_FLUSH;
    return false;
}

static bool has_cause(const struct flush_record *flush)
{
    for (const struct posting *other = flush->sender->last_posting; other; other = other->previous)
        if (other->operation != SLEET_FLUSH && other->to_host == flush->posting.to_host &&
            other->status == flush->posting.status)
            return true;
    return false;
}

void flush_complete(struct flush_record *flush, const struct sleet_completion *completion)
{
    struct world *world = flush->sender->world;
    struct posting *posting = &flush->posting;
    ptrdiff_t index = flush - world->flushes;
    trace(world, "host %u completes flush %td: status %d", flush->sender->host, index,
          completion->status);
    REQUIRE(world, posting->accepted && !posting->completed && completion->peer == posting->peer,
            "flush %td completed twice, or with another's peer", index);
    posting->completed = true;
    posting->status = completion->status;
    flush->sender->flushes_under_way--;
    flush->sender->allowed_bytes -= OPERATION_BYTES;
    require_earlier_complete(world, posting);
    if (posting->status == SLEET_OK)
        REQUIRE(world, !must_report_failure(flush), "flush %td hid a failure", index);
    else
        REQUIRE(world, has_cause(flush), "flush %td failed, and nothing else did so", index);
}
