/* A member of a group on a simulated host, driven as the public API drives a real one. */
#pragma once

#include "memory/group/group.h"
#include "sim/conduit.h"

struct sim_member {
    struct sim_conduit place; /* the caller sets these two, and starts the host */
    void (*on_return)(struct sim_member *member); /* from the join or a call */

    struct group *group;
    uint64_t alarm_ns;
    bool is_waiting;
    bool is_closing;
    size_t leaked_bytes; /* by its engine, once that has stopped */
};

/* Rank 0 is on `leader_host`. False without memory. The member must not move afterwards. */
MUST_CHECK bool sim_member_open(struct sim_member *member, uint32_t rank, uint32_t size,
                                uint32_t leader_host);
void sim_member_join(struct sim_member *member, uint64_t wait_ns);
void sim_member_call(struct sim_member *member, const struct call *call);

/* For each completion of its host. */
void sim_member_take(struct sim_member *member, const struct sleet_completion *completion);

/* As sleet_group_close(), and as a crash. Its `group` stays, for the caller to destroy. */
void sim_member_leave(struct sim_member *member);
void sim_member_kill(struct sim_member *member);
