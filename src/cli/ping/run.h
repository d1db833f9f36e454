/* Takes a survey through its rounds, shows it, and judges it. */
#pragma once

#include "cli/auto/finder.h"
#include "cli/ping/survey.h"

struct ping_plan {
    uint64_t rounds;
    uint64_t interval_ns;
    uint64_t wait_ns; /* for the last answers */
    bool json;
    const char *hint; /* added to a failure of the direct route */
};

/* `finder` is NULL if the survey has its routes already. Stops it, and returns an enum exit_code.
 */
int ping_run(struct survey *survey, struct finder *finder, const struct ping_plan *plan);
