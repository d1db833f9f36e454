/* One member of a group, as a state machine. It posts through a conduit, and does no I/O itself.
 * A driver starts the join or a call, and then, for as long as group_is_busy(), hands it
 * completions and calls group_check_time() at group_deadline_ns(). Completions may come at other
 * times too.
 *
 * A send cannot be taken back. So once group_has_failed(), the driver must close the endpoint
 * before it gives the call's buffers back. It must do that before group_destroy() too. */
#pragma once

#include "memory/conduit.h"
#include "memory/group/call.h"

/* Calls wait for their own sends, so a close finds only those that a failure has stranded. */
#define GROUP_LINGER_NS (250 * MILLISECOND)

struct group;

struct group_setup {
    struct conduit conduit;
    uint32_t rank;
    uint32_t size; /* from 1 to SLEET_MAX_GROUP_MEMBERS */
    struct identity own;
    struct identity leader; /* the address of rank 0 */
};

/* NULL without memory. All that a group ever needs is allocated here. */
struct group *group_create(const struct group_setup *setup);
void group_destroy(struct group *group);

/* Comes first, and once. `wait_ns` may be NEVER. */
void group_start_join(struct group *group, uint64_t wait_ns);

/* The group must not be busy. */
void group_start_call(struct group *group, const struct call *call);

void group_take(struct group *group, const struct sleet_completion *completion);
uint64_t group_deadline_ns(const struct group *group);
void group_check_time(struct group *group);

bool group_is_busy(const struct group *group);
bool group_has_failed(const struct group *group);

/* How the join or the last call ended. */
int group_outcome(const struct group *group, struct sleet_error *error);
int group_lost_rank(const struct group *group);
