/* An allreduce of f32 among all the hosts of an experiment, whose workload gives only the size. */
#pragma once

#include "sim/experiment/experiment.h"

struct allreduce_result {
    uint64_t elapsed_ns; /* from the calls, which are at one instant, to the last return */
    uint32_t finished;
    uint32_t failed;
    struct sleet_error first_failure;
    struct counters counters;
};

/* Adds up in place the vectors that lie end to end in `vectors`, one for each host. */
MUST_CHECK enum experiment_outcome allreduce_run(const struct experiment *experiment,
                                                 float *vectors, experiment_watcher *watcher,
                                                 void *context, struct allreduce_result *result);

/* The time that a member's link takes for its share of the ring's payload, with no header. */
double allreduce_wire_ns(const struct experiment *experiment);
