/* From the flags of `sleet sim` to the experiments that it runs. */
#pragma once

#include "sim/experiment/chart.h"
#include "sim/experiment/experiment.h"

enum { MAX_RUNS = CHART_MAX_LINES };

#define SLOWEST_LINK "1mbit"
#define FASTEST_LINK "1tbit"

/* Each is NULL unless its flag was given. */
struct sim_arguments {
    const char *workload, *flows, *size, *load, *cold, *seed;
    const char *hosts, *hosts_per_leaf, *spines, *edge, *uplink, *link_delay, *buffer;
    const char *ecn, *pfc, *pin, *faults, *compare, *measure_from, *until;
    const char *json, *plot, *progress, *memory_limit;
};

struct planned_run {
    char name[32]; /* such as "dcqcn+ecn+pfc" */
    struct experiment experiment;
};

/* Its runs differ only in what their names say. */
struct sim_plan {
    size_t run_count;
    struct planned_run runs[MAX_RUNS];
};

extern const char *const WORKLOAD_NAMES[3];

/* Each of these returns an enum exit_code, and has printed why if that is not EXIT_OK. */

/* `config` holds the library's options. */
int plan_read(const struct sim_arguments *given, const struct config *config,
              struct sim_plan *plan);

/* plan_runs.c: varies `common` for each entry of --compare. */
int plan_read_runs(const struct sim_arguments *given, const struct experiment *common,
                   struct sim_plan *plan);

/* plan_faults.c: the experiment must have its fabric. */
int plan_read_faults(const char *text, struct experiment *experiment);

/* plan_memory.c: refuses a plan that needs more than the limit, or than this process can have. */
int plan_check_memory(const struct sim_plan *plan, double extra_bytes, const char *limit);
