#include "sim/experiment/member.h"

static bool is_running(const struct sim_member *member)
{
    return sim_inspect(member->place.network, member->place.host) != NULL;
}

bool sim_member_open(struct sim_member *member, uint32_t rank, uint32_t size, uint32_t leader_host)
{
    member->alarm_ns = NEVER;
    member->group = group_create(&(struct group_setup){
        conduit_of_sim(&member->place), rank, size,
        sim_name(member->place.network, member->place.host), sim_address(leader_host, 0)});
    return member->group;
}

void sim_member_kill(struct sim_member *member)
{
    member->is_waiting = false;
    if (is_running(member))
        member->leaked_bytes = sim_stop_host(member->place.network, member->place.host);
}

static void on_closed(void *context)
{
    struct sim_member *member = context;
    bool was_waiting = member->is_waiting;
    sim_member_kill(member);
    if (was_waiting)
        member->on_return(member);
}

void sim_member_leave(struct sim_member *member)
{
    struct sim_network *network = member->place.network;
    if (member->is_closing || !is_running(member))
        return;
    member->is_closing = true;
    engine_begin_close(sim_engine(network, member->place.host));
    sim_at(network, sim_now_ns(network) + GROUP_LINGER_NS, on_closed, member);
}

static void review(struct sim_member *member);

static void on_alarm(void *context)
{
    struct sim_member *member = context;
    if (!is_running(member) || member->is_closing)
        return;
    group_check_time(member->group);
    review(member);
}

static void review(struct sim_member *member)
{
    uint64_t deadline_ns = group_deadline_ns(member->group);
    if (deadline_ns != member->alarm_ns && deadline_ns != NEVER)
        sim_at(member->place.network, deadline_ns, on_alarm, member);
    member->alarm_ns = deadline_ns;
    if (group_has_failed(member->group)) {
        sim_member_leave(member);
    } else if (member->is_waiting && !group_is_busy(member->group)) {
        member->is_waiting = false;
        member->on_return(member);
    }
}

void sim_member_join(struct sim_member *member, uint64_t wait_ns)
{
    member->is_waiting = true;
    group_start_join(member->group, wait_ns);
    review(member);
}

void sim_member_call(struct sim_member *member, const struct call *call)
{
    member->is_waiting = true;
    group_start_call(member->group, call);
    review(member);
}

void sim_member_take(struct sim_member *member, const struct sleet_completion *completion)
{
    if (member->is_closing)
        return;
    group_take(member->group, completion);
    review(member);
}
