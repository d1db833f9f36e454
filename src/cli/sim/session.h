/* Carrying out a plan: its runs in turn, then the table and the plot. */
#pragma once

#include "cli/sim/plan.h"

struct sim_output {
    bool json;
    const char *plot_path; /* or NULL */
    uint64_t progress_interval_ns;
};

/* Returns an enum exit_code. */
int sim_session_run(const struct sim_plan *plan, const struct sim_output *output);
