/* Many flows of 2 MB into one port of 100 Gbit/s. */
#include "running.h"

static void forty_eight_flows_end_near_the_ideal_and_together(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_INCAST);
    for (uint64_t seed = 1; seed <= 6; seed++) {
        experiment.network.seed = seed;
        experiment.cold = seed > 4;
        struct summary flows = measure(&experiment).flows;
        assert_int_equal(flows.flows, 48);
        assert_between(flows.slowdown.most, 1, 1.1);
        assert_between(flows.fairness, 0.98, 1);
    }
}

static void a_thousand_flows_end_near_the_ideal(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_INCAST);
    experiment.network.hosts = 1024;
    experiment.workload.flows = 1000;
    assert_between(measure(&experiment).flows.slowdown.most, 1, 1.25);
}

static void the_other_algorithms_finish_with_pauses_and_without(void **state)
{
    const enum congestion_choice algorithms[] = {CONGESTION_DCQCN, CONGESTION_TIMELY};
    for (size_t index = 0; index < 2 * ARRAY_LENGTH(algorithms); index++) {
        bool pauses = index % 2;
        struct experiment experiment;
        experiment_init(&experiment, WORKLOAD_INCAST);
        experiment_use_ecn(&experiment);
        experiment.host.config.congestion = algorithms[index / 2];
        experiment.network.buffer_bytes = 512 * KIBIBYTE;
        experiment.network.pause_bytes = pauses ? 32 * KIBIBYTE : 0;
        struct figures figures = measure(&experiment);
        assert_between(figures.flows.slowdown.most, 1, 2);
        assert_int_equal(figures.ports.pauses > 0, pauses);
        assert_int_equal(figures.ports.overflow_drops == 0, pauses);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forty_eight_flows_end_near_the_ideal_and_together),
        cmocka_unit_test(a_thousand_flows_end_near_the_ideal),
        cmocka_unit_test(the_other_algorithms_finish_with_pauses_and_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
