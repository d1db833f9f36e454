/* What a link that dies silently costs the flows that cross it. */
#include "running.h"

/* Against the same flow on the healthy fabric. Returns the packets that the link swallowed. */
static uint64_t assert_costs_under_a_millisecond(struct experiment experiment, uint64_t at_ns,
                                                 struct sim_ports link)
{
    struct result healthy, broken;
    run(&experiment, &healthy);
    experiment.faults[experiment.fault_count++] =
        (struct timed_fault){.at_ns = at_ns, .ports = link, .fault.black_hole = true};
    run(&experiment, &broken);
    for (uint32_t flow = 0; flow < healthy.flow_count; flow++)
        assert_in_range(broken.flows[flow].took_ns, 1,
                        healthy.flows[flow].took_ns + MILLISECOND - 1);
    result_release(&healthy);
    result_release(&broken);
    return broken.ports.fault_drops;
}

/* Every link in turn, so that some runs lose the path of the handshake or the acknowledgements. */
static void try_each_link(uint64_t size_bytes, uint64_t at_ns, bool cold)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_INCAST);
    experiment.network.hosts = 2;
    experiment.network.hosts_per_leaf = 1;
    experiment.network.spines = 4;
    experiment.workload.flows = 1;
    experiment.workload.size_bytes = size_bytes;
    experiment.cold = cold;
    uint64_t swallowed = 0;
    for (uint32_t spine = 0; spine < experiment.network.spines; spine++)
        for (enum sim_direction direction = SIM_UP; direction <= SIM_BOTH; direction++)
            swallowed += assert_costs_under_a_millisecond(experiment, at_ns,
                                                          sim_uplink(1, spine, direction));
    assert_true(swallowed > 0);
}

static void a_link_dies_under_a_long_flow(void **state)
{
    try_each_link(20000000, 200 * MICROSECOND, false);
}

static void a_link_dies_before_one_small_packet(void **state)
{
    try_each_link(64, 0, false);
}

static void a_link_is_dead_from_a_cold_start(void **state)
{
    try_each_link(2000000, 0, true);
}

static void a_link_dies_in_a_full_fabric(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_PERMUTATION);
    assert_true(
        assert_costs_under_a_millisecond(experiment, 50 * MICROSECOND, sim_uplink(0, 1, SIM_BOTH)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_dies_under_a_long_flow),
        cmocka_unit_test(a_link_dies_before_one_small_packet),
        cmocka_unit_test(a_link_is_dead_from_a_cold_start),
        cmocka_unit_test(a_link_dies_in_a_full_fabric),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
