/* Results side by side in one SVG: how late their flows were, and how deep their queues. */
#pragma once

#include "sim/experiment/chart.h"
#include "sim/experiment/experiment.h"

struct plotted {
    const char *name;
    const struct result *result;
};

/* Takes up to CHART_MAX_LINES runs. False without memory; the caller checks the file for errors. */
MUST_CHECK bool plot_results(FILE *file, const char *title, const struct plotted *runs,
                             size_t count);
