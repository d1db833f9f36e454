/* Posting writes, reads and atomics, and the checks on their completions and notices. */
#include "chaos.h"

#include <inttypes.h>
#include <stdlib.h>

static size_t index_of(const struct access *access)
{
    return (size_t)(access - access->sender->world->accesses);
}

const uint8_t *access_content(const struct access *access)
{
    return content_at(MOST_MESSAGES + index_of(access));
}

/* At either end: a copy, or the records of its pieces in flight. */
static uint64_t allowance_bytes(const struct access *access)
{
    bool copies = access->posting.operation == SLEET_ATOMIC || access->posting.flags & SLEET_COPY;
    return OPERATION_BYTES + access->length * (copies ? 42 : 2) / 16;
}

static int post_atomic(struct access *access, struct send_run *run)
{
    static uint64_t operands[TALLIES];
    size_t count = access->length / sizeof *operands;
    for (size_t index = 0; index < count; index++)
        operands[index] = index + 1;
    struct sleet_atomic_request request = {.peer = access->posting.peer,
                                           .key = access->key,
                                           .offset = access->offset,
                                           .operands = operands,
                                           .result = access->buffer,
                                           .count = count,
                                           .data = index_of(access),
                                           .context = access,
                                           .flags = access->posting.flags,
                                           .function = SLEET_ADD,
                                           .type = SLEET_UINT64};
    int status = engine_post_atomic(engine_of(access->sender), &request, run);
    explicit_bzero(operands, access->length);
    return status;
}

static int post(struct access *access)
{
    const struct posting *posting = &access->posting;
    struct send_run run;
    if (posting->operation == SLEET_ATOMIC)
        return post_atomic(access, &run);
    if (posting->operation == SLEET_READ) {
        struct sleet_read_request request = {.peer = posting->peer,
                                             .key = access->key,
                                             .offset = access->offset,
                                             .buffer = access->buffer,
                                             .length = access->length,
                                             .context = access,
                                             .flags = posting->flags};
        return engine_post_read(engine_of(access->sender), &request, &run);
    }
    memcpy(access->buffer, access_content(access), access->length);
    struct sleet_write_request request = {.peer = posting->peer,
                                          .key = access->key,
                                          .offset = access->offset,
                                          .buffer = access->buffer,
                                          .length = access->length,
                                          .data = index_of(access),
                                          .context = access,
                                          .flags = posting->flags};
    return engine_post_write(engine_of(access->sender), &request, &run);
}

/* A write's is wiped and freed. The others are kept, to show anything that is written later. */
static void take_buffer_back(struct access *access)
{
    if (!access->buffer)
        return;
    if (access->posting.operation != SLEET_WRITE) {
        memset(access->buffer, UNWRITTEN, access->length);
        return;
    }
    explicit_bzero(access->buffer, access->length);
    free(access->buffer);
    access->buffer = NULL;
}

void access_post(struct access *access, bool fetches)
{
    struct process *sender = access->sender;
    struct posting *posting = &access->posting;
    if (fetches || posting->operation != SLEET_ATOMIC)
        access->buffer = memset(allocate(sender->world, access->length + GUARD_BYTES), UNWRITTEN,
                                access->length + GUARD_BYTES);
    int status = post(access);
    trace(sender->world,
          "host %u posts access %zu of kind %d to region %td of host %u (peer %" PRIx64
          "): %zu bytes, flags %#x, refusal %d, status %d",
          sender->host, index_of(access), posting->operation,
          access->region - sender->world->regions, posting->to_host, posting->peer, access->length,
          posting->flags, access->refusal, status);
    if (status != SLEET_OK || posting->flags & SLEET_COPY)
        take_buffer_back(access);
    if (status != SLEET_OK) {
        audit_failure(sender, posting->to_host, status, sender);
        return;
    }
    posting_accept(sender, posting);
    sender->accesses++;
    sender->allowed_bytes += allowance_bytes(access);
    access->region->owner->allowed_bytes += allowance_bytes(access);
    audit_memory(sender);
}

static bool is_in_place(const struct access *access)
{
    return memcmp(access->region->memory + access->slot, access_content(access), access->length) ==
           0;
}

/* Each tally counts the atomics that reached it, and a longer one reaches all that a shorter does.
 */
static void take_tallies(struct access *access)
{
    const uint64_t *tallies = (const void *)access->buffer;
    const uint64_t *now = (const void *)access->region->memory;
    access->ticket = tallies[0];
    for (size_t index = 0; index < access->length / sizeof *tallies; index++)
        REQUIRE(access->sender->world,
                tallies[index] < now[index] && tallies[index] % (index + 1) == 0 &&
                    tallies[index] / (index + 1) <= access->ticket,
                "atomic %zu fetched what was never there", index_of(access));
}

static void take_effect(struct access *access)
{
    const struct world *world = access->sender->world;
    const uint8_t *first_bytes = region_content(access->region) + access->slot;
    size_t index = index_of(access);
    REQUIRE(world, !access->refusal, "access %zu succeeded, and should have had status %d", index,
            access->refusal);
    if (access->posting.operation == SLEET_WRITE) {
        REQUIRE(world, is_in_place(access), "write %zu succeeded, and is not in place", index);
        memcpy(access->region->memory + access->slot, first_bytes, access->length);
    } else if (access->posting.operation == SLEET_READ) {
        REQUIRE(world, memcmp(access->buffer, first_bytes, access->length) == 0,
                "read %zu succeeded with the wrong bytes", index);
    } else if (access->buffer) {
        take_tallies(access);
    }
}

static void take_failure(struct access *access, int status)
{
    struct process *sender = access->sender;
    sender->failed_accesses++;
    if (status != access->refusal && !(status == SLEET_ERROR_NO_REGION && access->region->gone))
        audit_failure(sender, access->posting.to_host, status, sender);
    if (access->refusal && access->buffer && access->posting.operation != SLEET_WRITE)
        REQUIRE(sender->world, is_unwritten(access->buffer, access->length),
                "access %zu was refused, and wrote to its buffer", index_of(access));
}

static void finish(struct access *access, int status)
{
    access->posting.completed = true;
    access->posting.status = status;
    access->sender->allowed_bytes -= allowance_bytes(access);
    if (status == SLEET_OK)
        take_effect(access);
    else
        take_failure(access, status);
    REQUIRE(access->sender->world,
            !access->buffer || is_unwritten(access->buffer + access->length, GUARD_BYTES),
            "access %zu overran its buffer", index_of(access));
    take_buffer_back(access);
}

void access_complete(struct access *access, const struct sleet_completion *completion)
{
    const struct world *world = access->sender->world;
    const struct posting *posting = &access->posting;
    size_t index = index_of(access);
    trace(world, "host %u completes access %zu: status %d", access->sender->host, index,
          completion->status);
    REQUIRE(world, posting->accepted && !posting->completed,
            "access %zu completed twice, or after a fence or flush behind it", index);
    REQUIRE(world,
            completion->tag == access->key && completion->peer == posting->peer &&
                completion->operation == posting->operation,
            "access %zu completed with another's key, peer or kind", index);
    if (completion->status == SLEET_OK) {
        REQUIRE(world, !(posting->flags & SLEET_QUIET) && completion->length == access->length,
                "access %zu reported success though quiet, or with the wrong length", index);
        posting_audit_fences(world, posting);
    }
    finish(access, completion->status);
}

void access_settle(struct access *access)
{
    trace(access->sender->world, "quiet access %zu must have succeeded", index_of(access));
    finish(access, SLEET_OK);
}

void accesses_settle_quiet(const struct process *process)
{
    struct world *world = process->world;
    for (struct access *access = world->accesses; access < world->accesses + world->access_count;
         access++) {
        if (access->sender != process || !access->posting.accepted || access->posting.completed)
            continue;
        REQUIRE(world, access->posting.flags & SLEET_QUIET, "access %zu never completed",
                index_of(access));
        access_settle(access);
    }
}

/* Atomics share their offset, so in a watched region they all have data. */
static struct access *identify(struct world *world, const struct sleet_completion *notice)
{
    for (struct access *access = world->accesses; access < world->accesses + world->access_count;
         access++)
        if (access->region == notice->context && access->posting.accepted && !access->refusal &&
            access->posting.operation == notice->operation && access->offset == notice->offset &&
            (access->posting.flags & SLEET_DATA) == (notice->flags & SLEET_DATA) &&
            (notice->flags & SLEET_DATA ? notice->data == index_of(access)
                                        : access->region->request.flags & SLEET_REGION_WATCHED))
            return access;
    violation(world, "a notice came that no access asked for");
}

void access_on_notice(struct process *owner, const struct sleet_completion *notice)
{
    struct world *world = owner->world;
    struct access *access = identify(world, notice);
    size_t index = index_of(access);
    trace(world, "host %u has the notice of access %zu", owner->host, index);
    REQUIRE(world, !access->noticed, "access %zu has two notices", index);
    REQUIRE(world,
            access->region->owner == owner && notice->status == SLEET_OK &&
                notice->tag == access->key && notice->length == access->length &&
                process_names_host(owner, notice->peer, access->sender->host),
            "the notice of access %zu describes it wrongly", index);
    REQUIRE(world,
            notice->operation != SLEET_WRITE || is_in_place(access) ||
                (access->posting.completed && access->posting.status == SLEET_OK),
            "the notice of write %zu came before its bytes", index);
    access->noticed = true;
    posting_audit_fences(world, &access->posting);
}
