/* Saying on standard error how far a long run has come, and ending it on a signal. */
#pragma once

#include "cli/sim/plan.h"

struct progress_line {
    const struct planned_run *run;
    const char *parts;    /* what ends one by one: "flows" or "members" */
    uint64_t interval_ns; /* 0 for silence */
    uint64_t due_ns;
    bool on_screen; /* the cursor is at its end */
};

struct progress_line progress_begin(const struct planned_run *run, const char *parts,
                                    uint64_t interval_ns);

/* An experiment_watcher, whose context is a struct progress_line. */
bool progress_watch(void *context, const struct progress *progress);

void progress_end(const struct progress_line *line);
