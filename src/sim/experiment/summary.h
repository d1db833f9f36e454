/* Statistics of a result's flows. A flow that did not finish counts as taking for ever, so a
 * percentile that falls on one is infinite. */
#pragma once

#include "sim/experiment/experiment.h"

struct percentiles {
    double p50;
    double p90;
    double p99;
    double most;
};

struct summary {
    uint32_t flows;
    uint64_t longest_ideal_ns;
    struct percentiles took_ns;
    struct percentiles slowdown; /* a flow's time over its ideal */
    double fairness;             /* Jain's index of ideal over time; NAN unless all finished */
};

/* Of the flows from `least_bytes` to `most_bytes`; all NAN if none is. False without memory. */
MUST_CHECK bool summarize_sizes(const struct result *result, uint64_t least_bytes,
                                uint64_t most_bytes, struct summary *summary);
MUST_CHECK bool summarize(const struct result *result, struct summary *summary);

/* Every flow's slowdown in rising order, for the caller to free. NULL without memory. */
double *sorted_slowdowns(const struct result *result);
