/* Each of 128 hosts sends 2 MB to another, on a fabric with no capacity to spare. */
#include "running.h"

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
        cmocka_unit_test(pinned_flows_collide_where_sprayed_ones_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
