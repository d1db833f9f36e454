/* Simulated hosts, each of which may have a member of a group. */
#pragma once

#include "sim/experiment/member.h"

enum { MOST_HOSTS = 20 };

struct stage {
    struct sim_network *network;
    struct sim_member members[MOST_HOSTS]; /* by host */
    struct sim_host_setup host;
};

/* `setup` may be NULL for the simulator's own, with MOST_HOSTS. Hosts have a `timeout` of 2 s. */
void stage_open(struct stage *stage, const struct sim_setup *setup);

/* Returns the bytes that the engines leaked. */
size_t stage_close(struct stage *stage);

/* Starts the host, with a member that has yet to join. */
struct sim_member *stage_enter(struct stage *stage, uint32_t host, uint32_t rank, uint32_t size,
                               uint32_t leader_host);
void stage_run_for(struct stage *stage, uint64_t duration_ns);
