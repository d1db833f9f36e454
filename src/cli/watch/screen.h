/* `sleet top` on a terminal. */
#pragma once

#include "cli/watch/rows.h"

struct schedule {
    uint64_t interval_ns;
    uint64_t count; /* of looks with rates; NEVER for no end */
};

/* Until the user quits, a signal comes or the count is reached. Returns an enum exit_code. */
int screen_run(struct survey *survey, const struct layout *layout, const struct schedule *schedule);
