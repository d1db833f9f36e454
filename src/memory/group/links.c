/* Operations with other members, and the news that one has gone. A member's end fails a call only
 * when the call needs something of it, since it may well have finished that call and left. */
#include "memory/group/state.h"

static int post_receive(struct group *group, struct member *member, uint32_t channel, uint64_t tag,
                        void *buffer, size_t length)
{
    struct sleet_receive_request request = {.size = sizeof request,
                                            .peer = member ? member->peer : SLEET_ANY_PEER,
                                            .buffer = buffer,
                                            .length = length,
                                            .tag = tag,
                                            .context = member,
                                            .flags = member && member->ending ? SLEET_PATIENT : 0,
                                            .channel = channel};
    int status = CONDUIT_CALL(&group->setup.conduit, post_receive, &request);
    if (status != SLEET_OK)
        failure_lose(group, group->setup.rank, status);
    return status;
}

/* What it sent before it went has matched by now, and the rest would wait for a new connection. */
static void cancel_receives(struct group *group, struct member *member)
{
    while (CONDUIT_CALL(&group->setup.conduit, cancel, member) == SLEET_OK)
        continue;
}

void link_receive(struct group *group, uint32_t rank, uint32_t channel, uint64_t tag, void *buffer,
                  size_t length)
{
    struct member *member = rank < group->setup.size ? &group->members[rank] : NULL;
    if (group->phase < PHASE_WARNING &&
        post_receive(group, member, channel, tag, buffer, length) == SLEET_OK && member &&
        member->ending)
        cancel_receives(group, member);
}

void link_send(struct group *group, uint32_t rank, uint32_t channel, uint64_t tag,
               const void *buffer, size_t length)
{
    struct member *member = &group->members[rank];
    if (member->ending)
        failure_lose(group, rank, member->ending);
    if (group->phase >= PHASE_WARNING)
        return;
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = member->peer,
                                         .buffer = buffer,
                                         .length = length,
                                         .tag = tag,
                                         .context = member,
                                         .channel = channel};
    int status = CONDUIT_CALL(&group->setup.conduit, post_send, &request);
    if (status == SLEET_OK)
        group->sends++;
    else
        failure_lose(group, group->setup.rank, status);
}

bool link_succeeded(struct group *group, const struct sleet_completion *completion)
{
    const struct member *member = completion->context;
    bool is_send = completion->operation == SLEET_SEND;
    group->sends -= is_send;
    if (completion->status == SLEET_OK)
        return true;
    int status = member->ending ? member->ending : completion->status;
    /* Its close may overtake its last acknowledgement. Had it left too soon, a receive would fail.
     */
    if (is_send && status == SLEET_ERROR_PEER_CLOSED)
        return true;
    if (completion->status == SLEET_ERROR_TRUNCATED)
        failure_declare(group, CAUSE_MALFORMED, rank_of(group, member), 0);
    else
        failure_lose(group, rank_of(group, member), status);
    return false;
}

void link_watch(struct group *group, uint32_t rank)
{
    struct member *member = &group->members[rank];
    if (rank == group->setup.rank || member->watched)
        return;
    member->watched = true;
    link_receive(group, rank, CHANNEL_NOTICE, 0, member->notice, sizeof member->notice);
}

void link_listen_for_notices(struct group *group)
{
    link_receive(group, ANYBODY, CHANNEL_NOTICE, 0, group->stray_notice, NOTICE_BYTES);
}

static bool is_genuine(const struct group *group, const struct notice *notice, sleet_peer peer)
{
    return notice->sender < group->setup.size && notice->rank < group->setup.size &&
           group->members[notice->sender].peer == peer;
}

static void note_ending(struct group *group, struct member *member, int status)
{
    if (!member->ending)
        member->ending = status;
    if (group->phase == PHASE_GATHERING)
        failure_lose(group, rank_of(group, member), status);
    else
        cancel_receives(group, member);
}

/* Its sender has finished every call before the one that it names, and so may we. */
static void believe(struct group *group, const struct notice *notice)
{
    struct member *sender = &group->members[notice->sender];
    if (!group->failure.cause || notice->call_number < group->failure.call_number)
        group->failure = *notice;
    sender->ending = SLEET_ERROR_PEER_CLOSED;
    failure_heed(group);
    cancel_receives(group, sender);
}

void link_take_notice(struct group *group, const struct sleet_completion *completion)
{
    struct member *member = completion->context;
    struct notice notice;
    bool genuine =
        completion->status == SLEET_OK &&
        notice_read(member ? member->notice : group->stray_notice, completion->length, &notice) &&
        is_genuine(group, &notice, completion->peer);
    if (genuine)
        believe(group, &notice);
    if (!member)
        link_listen_for_notices(group);
    else if (!genuine &&
             (completion->status == SLEET_OK || completion->status == SLEET_ERROR_TRUNCATED))
        failure_declare(group, CAUSE_MALFORMED, rank_of(group, member), 0);
    else if (!genuine)
        note_ending(group, member, completion->status);
}
