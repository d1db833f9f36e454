/* Each of 128 hosts sends 2 MB to another, on a fabric with no capacity to spare. */
#include "running.h"

static void p99_is_near_the_ideal(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_PERMUTATION);
    for (experiment.network.seed = 1; experiment.network.seed <= 4; experiment.network.seed++) {
        struct summary flows = measure(&experiment).flows;
        assert_int_equal(flows.flows, 128);
        assert_between(flows.slowdown.p99, 1, 1.25);
    }
}

static void pinned_flows_collide_where_sprayed_ones_do_not(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_PERMUTATION);
    double sprayed = measure(&experiment).flows.slowdown.p99;
    experiment.host.config.paths = 1;
    assert_between(measure(&experiment).flows.slowdown.p99, 2 * sprayed, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(p99_is_near_the_ideal),
        cmocka_unit_test(pinned_flows_collide_where_sprayed_ones_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
