/* Gathering a group. Each member applies to rank 0, which sends them all the roster once it is
 * full. A caller that does not fit is refused alone, so a stray process cannot break a group. */
#include "memory/group/state.h"

#include "wire/name.h"

static int post_send(struct group *group, uint32_t rank, uint64_t tag, const void *bytes,
                     size_t length, uint32_t flags)
{
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = group->members[rank].peer,
                                         .buffer = bytes,
                                         .length = length,
                                         .tag = tag,
                                         .context = &group->members[rank],
                                         .flags = flags,
                                         .channel = CHANNEL_JOIN};
    return CONDUIT_CALL(&group->setup.conduit, post_send, &request);
}

/* Takes the status of a call on the conduit. */
static bool succeeded(struct group *group, int status)
{
    if (status != SLEET_OK)
        failure_lose(group, group->setup.rank, status);
    return status == SLEET_OK;
}

static bool add_member(struct group *group, uint32_t rank, const struct identity *identity)
{
    struct member *member = &group->members[rank];
    member->address = identity_address(identity);
    return succeeded(group,
                     CONDUIT_CALL(&group->setup.conduit, peer_add, 0, identity, &member->peer));
}

static size_t roster_bytes(const struct group *group)
{
    return group->setup.size * sizeof(struct sleet_name);
}

/* ---- Rank 0 ---- */

static void await_application(struct group *group)
{
    link_receive(group, ANYBODY, CHANNEL_JOIN, TAG_APPLICATION, group->gathering.application,
                 APPLICATION_BYTES);
}

static void begin_if_full(struct group *group)
{
    if (group->gathering.present < group->setup.size)
        return;
    for (uint32_t rank = 1; rank < group->setup.size; rank++)
        if (!succeeded(group, post_send(group, rank, TAG_ROSTER, group->gathering.roster,
                                        roster_bytes(group), SLEET_QUIET)))
            return;
    group_begin(group);
}

static void declare_absence(struct group *group)
{
    uint32_t rank = 1;
    while (group->members[rank].peer)
        rank++;
    failure_declare(group, CAUSE_ABSENT, rank, group->setup.size - group->gathering.present);
}

static void refuse(struct group *group, sleet_peer peer, const struct identity *caller,
                   struct notice notice)
{
    notice.address = group->members[notice.rank].address;
    (void)failure_send(group, peer, &notice, NULL);
    group->gathering.refusal = notice;
    group->gathering.refusal.address = identity_address(caller);
}

static bool is_member(const struct group *group, sleet_peer peer)
{
    for (uint32_t rank = 1; rank < group->setup.size; rank++)
        if (group->members[rank].peer == peer)
            return true;
    return false;
}

static void consider(struct group *group, sleet_peer peer, const struct identity *caller,
                     const struct application *application)
{
    uint16_t rank = application->rank, size = (uint16_t)group->setup.size;
    if (is_member(group, peer)) {
        if (application->gives_up && group->phase == PHASE_GATHERING)
            declare_absence(group);
    } else if (application->version != GROUP_VERSION) {
        refuse(group, peer, caller,
               (struct notice){.cause = CAUSE_VERSION, .detail = GROUP_VERSION});
    } else if (application->size != size) {
        refuse(group, peer, caller, (struct notice){.cause = CAUSE_SIZE, .detail = size});
    } else if (rank == 0 || group->members[rank].peer) {
        refuse(group, peer, caller, (struct notice){.cause = CAUSE_TAKEN, .rank = rank});
    } else if (application->identity.endpoint_id == caller->endpoint_id &&
               add_member(group, rank, caller)) {
        /* The others may not reach it by the address that it called us from. */
        name_write(&group->gathering.roster[rank], &application->identity);
        group->members[rank].address = identity_address(&application->identity);
        group->gathering.present++;
        link_watch(group, rank);
        begin_if_full(group);
    }
}

static void take_application(struct group *group, const struct sleet_completion *completion)
{
    struct application application;
    struct sleet_peer_status status = {.size = sizeof status};
    struct identity caller;
    /* A later version's may be longer. */
    if ((completion->status == SLEET_OK || completion->status == SLEET_ERROR_TRUNCATED) &&
        application_read(group->gathering.application, completion->length, &application) &&
        CONDUIT_CALL(&group->setup.conduit, peer_query, completion->peer, &status) == SLEET_OK &&
        status.connected && name_read(&status.name, &caller))
        consider(group, completion->peer, &caller, &application);
    await_application(group);
}

/* ---- The others ---- */

static void apply(struct group *group)
{
    uint8_t bytes[APPLICATION_BYTES];
    application_write(bytes, &(struct application){GROUP_VERSION, (uint16_t)group->setup.rank,
                                                   (uint16_t)group->setup.size,
                                                   group->gathering.gave_up, group->setup.own});
    succeeded(group, post_send(group, 0, TAG_APPLICATION, bytes, sizeof bytes, SLEET_COPY));
}

static void on_applied(struct group *group, int status)
{
    if (status == SLEET_ERROR_UNREACHABLE) {
        apply(group);
    } else if (status != SLEET_OK) {
        failure_lose(group, 0, status);
    } else {
        group->gathering.applied = true;
        /* A roster that has come already must be read before any notice. */
        link_receive(group, 0, CHANNEL_JOIN, TAG_ROSTER, group->gathering.roster,
                     roster_bytes(group));
        link_watch(group, 0);
    }
}

static void take_roster(struct group *group, const struct sleet_completion *completion)
{
    /* The watch on rank 0 says why. */
    if (completion->status != SLEET_OK && completion->status != SLEET_ERROR_TRUNCATED)
        return;
    for (uint32_t rank = 0; rank < group->setup.size; rank++) {
        struct identity identity;
        if (completion->message_length != roster_bytes(group) ||
            !name_read(&group->gathering.roster[rank], &identity) || !identity.endpoint_id ||
            (rank == group->setup.rank) != (identity.endpoint_id == group->setup.own.endpoint_id)) {
            failure_declare(group, CAUSE_MALFORMED, 0, 0);
            return;
        }
        if (rank != 0 && rank != group->setup.rank && !add_member(group, rank, &identity))
            return;
    }
    group_begin(group);
}

/* ---- Both ---- */

void group_start_join(struct group *group, uint64_t wait_ns)
{
    group->phase = PHASE_GATHERING;
    if (wait_ns != NEVER)
        group->deadline_ns = CONDUIT_CALL(&group->setup.conduit, now_ns) + wait_ns;
    if (group->setup.rank == 0) {
        name_write(&group->gathering.roster[0], &group->setup.own);
        group->gathering.present = 1;
        await_application(group);
        begin_if_full(group);
    } else if (add_member(group, 0, &group->setup.leader)) {
        apply(group);
    }
}

void join_take(struct group *group, const struct sleet_completion *completion)
{
    bool is_send = completion->operation == SLEET_SEND;
    if (group->setup.rank == 0 && !is_send)
        take_application(group, completion);
    else if (group->setup.rank != 0 && !is_send)
        take_roster(group, completion);
    else if (group->setup.rank != 0 && !group->gathering.applied)
        on_applied(group, completion->status);
}

void join_on_deadline(struct group *group)
{
    struct gathering *gathering = &group->gathering;
    if (group->setup.rank == 0) {
        declare_absence(group);
    } else if (!gathering->applied || gathering->gave_up) {
        failure_lose(group, 0, SLEET_ERROR_UNREACHABLE);
    } else {
        /* The group cannot form without us, and only rank 0 knows who is missing. */
        gathering->gave_up = true;
        group->deadline_ns = CONDUIT_CALL(&group->setup.conduit, now_ns) + GRACE_NS;
        apply(group);
    }
}
