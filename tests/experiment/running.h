/* Running an experiment in a test. Every time here is simulated. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/experiment/summary.h"

static inline void check_between(const char *what, double found, double least, double most)
{
    if (!(found >= least && found <= most))
        fail_msg("%s is %g, not from %g to %g", what, found, least, most);
}

#define assert_between(found, least, most) check_between(#found, (double)(found), least, most)

static inline void run(const struct experiment *experiment, struct result *result)
{
    assert_int_equal(experiment_run(experiment, NULL, NULL, result), EXPERIMENT_RAN);
    assert_int_equal(result->failed, 0);
    if (experiment->until_ns == NEVER)
        assert_int_equal(result->finished, experiment->workload.flows);
}

struct figures {
    struct summary flows;
    struct sim_port_statistics ports;
    double bits_per_second;
};

static inline struct figures measure(const struct experiment *experiment)
{
    struct result result;
    run(experiment, &result);
    struct figures figures = {.ports = result.ports,
                              .bits_per_second = result.throughput_bits_per_second};
    assert_true(summarize(&result, &figures.flows));
    result_release(&result);
    return figures;
}
