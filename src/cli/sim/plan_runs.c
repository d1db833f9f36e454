/* What may differ between the runs of a plan: the algorithm, marking, pauses and pinning. */
#include "cli/sim/plan.h"

#include <string.h>

#include "base/quantity.h"
#include "cli/failure.h"
#include "cli/sim/text_list.h"
#include "cli/values.h"

static const uint64_t DEFAULT_PAUSE_BYTES = 64 * KIBIBYTE;

static const char *const ALGORITHM_NAMES[] = {
    [CONGESTION_DELAY] = "delay", [CONGESTION_DCQCN] = "dcqcn", [CONGESTION_TIMELY] = "timely"};

static bool is_word(const char *text, const char *word)
{
    return strcmp(text, word) == 0;
}

static int read_ecn(const char *text, struct experiment *experiment)
{
    struct sim_setup *network = &experiment->network;
    uint64_t is_on = false;
    if (!text || quantity_parse_switch(text, &is_on)) {
        if (is_on)
            experiment_use_ecn(experiment);
        return EXIT_OK;
    }
    struct text_list parts;
    int code = text_list_split("--ecn", text, ",", 3, &parts);
    if (code == EXIT_OK && parts.count < 3)
        return fail_usage("--ecn must be on, off or KMIN,KMAX,PMAX as in 5KB,200KB,1%%, not '%s'",
                          text);
    if (code == EXIT_OK)
        code = value_read_size("--ecn: KMIN", parts.items[0], "0", "1TiB", &network->ecn_min_bytes);
    if (code == EXIT_OK)
        code = value_read_size("--ecn: KMAX", parts.items[1], "1", "1TiB", &network->ecn_max_bytes);
    if (code == EXIT_OK && network->ecn_min_bytes > network->ecn_max_bytes)
        return fail_usage("--ecn: KMIN must not be above KMAX, as it is in '%s'", text);
    return code == EXIT_OK
               ? value_read_fraction("--ecn: PMAX", parts.items[2], &network->ecn_max_probability)
               : code;
}

static int read_pfc(const char *text, struct experiment *experiment)
{
    uint64_t *pause_bytes = &experiment->network.pause_bytes;
    uint64_t is_on;
    if (text && quantity_parse_switch(text, &is_on)) {
        *pause_bytes = is_on ? DEFAULT_PAUSE_BYTES : 0;
        return EXIT_OK;
    }
    return value_read_size("--pfc, unless on or off,", text, "10KB", "1TiB", pause_bytes);
}

/* A feature that its own flag has set keeps that flag's figures. */
static int add_feature(const char *feature, struct experiment *experiment)
{
    if (is_word(feature, "ecn"))
        return experiment->network.ecn_max_bytes ? EXIT_OK : read_ecn("on", experiment);
    if (is_word(feature, "pfc"))
        return experiment->network.pause_bytes ? EXIT_OK : read_pfc("on", experiment);
    if (!is_word(feature, "pin"))
        return fail_usage("--compare: after '+' comes ecn, pfc or pin, not '%s'", feature);
    experiment->host.config.paths = 1;
    return EXIT_OK;
}

static int read_entry(const char *entry, struct experiment *experiment)
{
    struct text_list words;
    int code = text_list_split("--compare", entry, "+", 4, &words);
    if (code == EXIT_OK && config_set(&experiment->host.config, "congestion", words.items[0], NULL))
        return fail_usage("--compare: '%s' is not delay, dcqcn or timely", words.items[0]);
    for (size_t index = 1; index < words.count && code == EXIT_OK; index++)
        code = add_feature(words.items[index], experiment);
    return code;
}

static void name_run(struct planned_run *run)
{
    const struct sim_setup *network = &run->experiment.network;
    const struct config *config = &run->experiment.host.config;
    snprintf(run->name, sizeof run->name, "%s%s%s%s", ALGORITHM_NAMES[config->congestion],
             network->ecn_max_bytes ? "+ecn" : "", network->pause_bytes ? "+pfc" : "",
             config->paths == 1 ? "+pin" : "");
}

/* `entry` is NULL without --compare. */
static int read_run(const struct sim_arguments *given, const char *entry, struct planned_run *run)
{
    struct experiment *experiment = &run->experiment;
    int code = read_ecn(given->ecn, experiment);
    if (code == EXIT_OK)
        code = read_pfc(given->pfc, experiment);
    if (code == EXIT_OK && given->pin)
        code = add_feature("pin", experiment);
    if (code == EXIT_OK && entry)
        code = read_entry(entry, experiment);
    if (!given->ecn && experiment->host.config.congestion == CONGESTION_DCQCN)
        experiment_use_ecn(experiment);
    name_run(run);
    return code;
}

int plan_read_runs(const struct sim_arguments *given, const struct experiment *common,
                   struct sim_plan *plan)
{
    struct text_list entries = {.count = 1};
    int code = given->compare
                   ? text_list_split("--compare", given->compare, ",", MAX_RUNS, &entries)
                   : EXIT_OK;
    plan->run_count = entries.count;
    for (size_t index = 0; index < entries.count && code == EXIT_OK; index++) {
        plan->runs[index].experiment = *common;
        code = read_run(given, entries.items[index], &plan->runs[index]);
    }
    return code;
}
