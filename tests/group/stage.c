#include "stage.h"

#include <stdlib.h>

static void on_completion(void *context, uint32_t host, const struct sleet_completion *completion)
{
    struct sim_member *member = &((struct stage *)context)->members[host];
    if (member->group)
        sim_member_take(member, completion);
}

static void do_nothing(struct sim_member *member)
{
    (void)member;
}

void stage_open(struct stage *stage, const struct sim_setup *setup)
{
    struct sim_setup own;
    sim_setup_init(&own);
    own.hosts = MOST_HOSTS;
    own.hosts_per_leaf = 2;
    if (setup)
        own = *setup;
    own.on_completion = on_completion;
    own.context = stage;
    *stage = (struct stage){.network = sim_create(&own)};
    if (!stage->network)
        abort();
    sim_host_setup_init(&stage->host);
    stage->host.config.timeout_ns = 2 * SECOND;
}

size_t stage_close(struct stage *stage)
{
    size_t leaked_bytes = 0;
    for (struct sim_member *member = stage->members; member < stage->members + MOST_HOSTS;
         member++) {
        if (member->group)
            sim_member_kill(member);
        group_destroy(member->group);
        member->group = NULL;
        leaked_bytes += member->leaked_bytes;
    }
    sim_destroy(stage->network);
    return leaked_bytes;
}

struct sim_member *stage_enter(struct stage *stage, uint32_t host, uint32_t rank, uint32_t size,
                               uint32_t leader_host)
{
    struct sim_member *member = &stage->members[host];
    *member = (struct sim_member){.place = {stage->network, host}, .on_return = do_nothing};
    if (!sim_start_host(stage->network, host, &stage->host) ||
        !sim_member_open(member, rank, size, leader_host))
        abort();
    return member;
}

void stage_run_for(struct stage *stage, uint64_t duration_ns)
{
    if (sim_run(stage->network, sim_now_ns(stage->network) + duration_ns) == SIM_NO_MEMORY)
        abort();
}
