/* A group's life, and the course of a call. */
#include "memory/group/state.h"

#include <stdlib.h>

struct group *group_create(const struct group_setup *setup)
{
    struct group *group = calloc(1, sizeof *group);
    if (!group)
        return NULL;
    group->setup = *setup;
    group->deadline_ns = NEVER;
    group->members = calloc(setup->size, sizeof *group->members);
    group->gathering.roster = calloc(setup->size, sizeof *group->gathering.roster);
    group->scratch =
        calloc(1, LANES_SCRATCH_BYTES + exchange_plan(&group->exchange, setup->rank, setup->size));
    if (!group->members || !group->gathering.roster || !group->scratch) {
        group_destroy(group);
        return NULL;
    }
    exchange_place(&group->exchange, group->scratch + LANES_SCRATCH_BYTES);
    group->members[0].address = identity_address(&setup->leader);
    group->members[setup->rank].address = identity_address(&setup->own);
    return group;
}

void group_destroy(struct group *group)
{
    if (!group)
        return;
    free(group->scratch);
    free(group->gathering.roster);
    free(group->members);
    free(group);
}

/* A call ends only once its sends are acknowledged. So its buffers are free, and whatever this
 * member does next, the others have all that they need of it. */
static void advance(struct group *group)
{
    const struct exchange *exchange = &group->exchange;
    if (group->phase == PHASE_EXCHANGE && exchange->turns_done == exchange->turn_count) {
        group->phase = PHASE_BLOCKS;
        group->lanes.count = group->lanes.done = 0;
        group->status = exchange_finish(group);
        if (group->status == SLEET_OK && terms_bytes(&group->call.terms) > SMALL_BYTES)
            lanes_start(group, group->scratch);
    }
    if (group->phase == PHASE_BLOCKS && group->lanes.done == group->lanes.count && !group->sends) {
        group->phase = PHASE_IDLE;
        group->call_number++;
    }
}

static void start(struct group *group, const struct call *call)
{
    group->call = *call;
    /* Parts that have zeros around them merge by exclusive or. */
    group->reduce = terms_reduce(&call->terms) ? kernel_find(call->terms.function, call->terms.type)
                                               : kernel_find(SLEET_XOR, SLEET_INT64);
    group->phase = PHASE_EXCHANGE;
    failure_heed(group);
    if (group->phase == PHASE_EXCHANGE)
        exchange_start(group);
    advance(group);
}

void group_begin(struct group *group)
{
    group->deadline_ns = NEVER;
    for (uint32_t turn = 0; turn < group->exchange.turn_count; turn++)
        link_watch(group, group->exchange.turns[turn].partner);
    ring_arrange(group);
    link_listen_for_notices(group);
    if (group->phase == PHASE_GATHERING)
        start(group, &(struct call){.terms.kind = CALL_BARRIER});
}

void group_start_call(struct group *group, const struct call *call)
{
    if (group->phase != PHASE_IDLE)
        return;
    group->status = call_check(call, group->setup.rank, group->setup.size, &group->error);
    if (group->status == SLEET_OK)
        start(group, call);
}

void group_take(struct group *group, const struct sleet_completion *completion)
{
    if (completion->channel == CHANNEL_NOTICE && completion->operation == SLEET_SEND) {
        if (completion->context)
            failure_on_warning_done(group);
    } else if (group->phase >= PHASE_WARNING) {
        return;
    } else if (completion->channel == CHANNEL_JOIN) {
        join_take(group, completion);
    } else if (completion->channel == CHANNEL_NOTICE) {
        link_take_notice(group, completion);
    } else if (link_succeeded(group, completion)) {
        (completion->channel == CHANNEL_BLOCKS ? lanes_take : exchange_take)(group, completion);
        advance(group);
    }
}

uint64_t group_deadline_ns(const struct group *group)
{
    return group->deadline_ns;
}

void group_check_time(struct group *group)
{
    if (group->deadline_ns == NEVER ||
        CONDUIT_CALL(&group->setup.conduit, now_ns) < group->deadline_ns)
        return;
    group->deadline_ns = NEVER;
    if (group->phase == PHASE_GATHERING)
        join_on_deadline(group);
    else if (group->phase == PHASE_WARNING)
        group->phase = PHASE_FAILED;
}

bool group_is_busy(const struct group *group)
{
    return group->phase != PHASE_NEW && group->phase != PHASE_IDLE && group->phase != PHASE_FAILED;
}

bool group_has_failed(const struct group *group)
{
    return group->phase == PHASE_FAILED;
}

int group_outcome(const struct group *group, struct sleet_error *error)
{
    if (error && group->status != SLEET_OK)
        *error = group->error;
    return group->status;
}

int group_lost_rank(const struct group *group)
{
    return group_has_failed(group) && group->failure.cause <= CAUSE_ABSENT ? group->failure.rank
                                                                           : -1;
}
