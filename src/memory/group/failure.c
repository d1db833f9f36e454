/* How a group fails. Whoever finds the failure tells every member directly, since one that is busy
 * with other work passes nothing on. Each then tells those that watch it before it closes, so that
 * none of them takes that close for the cause. */
#include "memory/group/state.h"

#include "base/error.h"

#include <stdio.h>

static int explain_loss(const struct notice *notice, const char *who, struct sleet_error *error)
{
    static const struct {
        int status;
        const char *words;
    } LOSSES[] = {
        {SLEET_ERROR_PEER_CLOSED, "has left the group"},
        {SLEET_ERROR_PEER_SILENT,
         "has stopped answering; check it and the network, or raise SLEET_TIMEOUT"},
        {SLEET_ERROR_UNREACHABLE,
         "never answered; check that it runs there, and that UDP passes both ways"},
        {SLEET_ERROR_WRONG_KEY, "does not hold the same key; give all members the same key file"},
        {SLEET_ERROR_PEER_REFUSED, "refused a connection; check its max-peers and its version"},
        {SLEET_ERROR_LIMIT, "has no room for so many peers; raise its max-peers"},
        {SLEET_ERROR_NO_MEMORY, "ran out of memory, or a member that called it did"},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(LOSSES); index++)
        if (LOSSES[index].status == -notice->detail)
            return error_set(error, LOSSES[index].status, "%s %s", who, LOSSES[index].words);
    return error_set(error, SLEET_ERROR_PEER_RESET, "%s has died or dropped the connection", who);
}

static int explain_absence(const struct group *group, const struct notice *notice,
                           struct sleet_error *error)
{
    static const char *const REFUSALS[] = {[CAUSE_TAKEN] = "asked for a rank that was taken",
                                           [CAUSE_SIZE] = "gave another number of members",
                                           [CAUSE_VERSION] = "spoke another version"};
    const struct notice *refusal = &group->gathering.refusal;
    char others[32] = "", caller[ADDRESS_TEXT_BYTES], hint[SLEET_REASON_BYTES] = "";
    if (notice->detail > 1)
        snprintf(others, sizeof others, " and %u more", notice->detail - 1U);
    if (refusal->cause) {
        address_format(&refusal->address, caller);
        snprintf(hint, sizeof hint, "; the caller at %s %s", caller, REFUSALS[refusal->cause]);
    }
    return error_set(error, SLEET_ERROR_UNREACHABLE, "rank %u%s did not join the group in time%s",
                     notice->rank, others, hint);
}

static int explain(const struct group *group, const struct notice *notice,
                   struct sleet_error *error)
{
    char address[ADDRESS_TEXT_BYTES], who[ADDRESS_TEXT_BYTES + 16];
    /* A member knows rank 0 by the address that its user gave. */
    address_format(notice->rank ? &notice->address : &group->members[0].address, address);
    snprintf(who, sizeof who, "rank %u at %s", notice->rank, address);
    switch (notice->cause) {
    case CAUSE_LOST:
        return explain_loss(notice, who, error);
    case CAUSE_ABSENT:
        return explain_absence(group, notice, error);
    case CAUSE_TAKEN:
        return error_set(error, SLEET_ERROR_EXISTS,
                         "the group already has %s; give each member a rank of its own", who);
    case CAUSE_SIZE:
        return error_set(error, SLEET_ERROR_MISMATCH, "the group of %s has %u members, not %u", who,
                         notice->detail, group->setup.size);
    case CAUSE_VERSION:
        return error_set(error, SLEET_ERROR_UNSUPPORTED,
                         "%s speaks version %u of the group protocol, not %d", who, notice->detail,
                         GROUP_VERSION);
    default:
        return error_set(error, SLEET_ERROR_DAMAGED, "%s sent a malformed message", who);
    }
}

int failure_send(struct group *group, sleet_peer peer, const struct notice *notice,
                 struct member *member)
{
    uint8_t bytes[NOTICE_BYTES];
    notice_write(bytes, notice);
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = peer,
                                         .buffer = bytes,
                                         .length = sizeof bytes,
                                         .context = member,
                                         .flags = SLEET_COPY,
                                         .channel = CHANNEL_NOTICE};
    return CONDUIT_CALL(&group->setup.conduit, post_send, &request);
}

static void fail(struct group *group, bool found_here)
{
    struct notice *notice = &group->failure;
    notice->call_number = group->call_number;
    notice->sender = (uint16_t)group->setup.rank;
    group->status = explain(group, notice, &group->error);
    for (uint32_t rank = 0; rank < group->setup.size; rank++) {
        struct member *member = &group->members[rank];
        bool is_lost = notice->cause == CAUSE_LOST && rank == notice->rank;
        if (member->peer && !member->ending && !is_lost && (found_here || member->watched))
            group->warnings += failure_send(group, member->peer, notice, member) == SLEET_OK;
    }
    group->phase = group->warnings ? PHASE_WARNING : PHASE_FAILED;
    group->deadline_ns =
        group->warnings ? CONDUIT_CALL(&group->setup.conduit, now_ns) + GRACE_NS : NEVER;
}

void failure_declare(struct group *group, enum cause cause, uint32_t rank, unsigned detail)
{
    if (group->phase >= PHASE_WARNING)
        return;
    group->failure = (struct notice){.call_number = group->call_number,
                                     .cause = (uint16_t)cause,
                                     .detail = (uint16_t)detail,
                                     .rank = (uint16_t)rank,
                                     .address = group->members[rank].address};
    if (group->phase != PHASE_IDLE)
        fail(group, true);
}

void failure_heed(struct group *group)
{
    if (group->failure.cause && group->phase != PHASE_IDLE && group->phase < PHASE_WARNING &&
        (group->failure.call_number <= group->call_number || group->phase == PHASE_GATHERING))
        fail(group, false);
}

void failure_on_warning_done(struct group *group)
{
    if (--group->warnings)
        return;
    group->phase = PHASE_FAILED;
    group->deadline_ns = NEVER;
}
