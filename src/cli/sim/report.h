/* What `sleet sim` prints. */
#pragma once

#include "cli/sim/plan.h"
#include "sim/experiment/summary.h"

enum { SIZE_CLASSES = 3, TITLE_BYTES = 160 };

/* A run that has ended. */
struct sim_report {
    const struct planned_run *run;
    struct result result;
    struct summary all;
    struct summary by_size[SIZE_CLASSES];
};

struct size_class {
    const char *name;
    uint64_t least_bytes;
    uint64_t most_bytes;
};

extern const struct size_class REPORT_SIZE_CLASSES[SIZE_CLASSES];

/* Fills in the summaries. False without memory. */
MUST_CHECK bool report_summarize(struct sim_report *report);

/* The workload in one line. */
void report_write_title(const struct experiment *experiment, char title[TITLE_BYTES]);

void report_print_table(const struct sim_report *reports, size_t count);
void report_print_json(const struct sim_report *report);
