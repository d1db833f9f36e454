/* The command lines of `sleet ping` and `sleet trace`. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/auto/auto_routes.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/perf/protocol.h"
#include "cli/ping/run.h"
#include "cli/values.h"
#include "io/resolve.h"
#include "io/route_text.h"

#define USAGE " HOST[:PORT] [--via ROUTE]... [--key-file FILE] [--count COUNT] [--json]\n\n"
#define PORTS \
    "\nThe port is " PERF_DEFAULT_PORT ", that of 'sleet perf --server', unless one is given."

static const char ping_synopsis[] =
    "Usage: sleet ping" USAGE "Times round trips to an endpoint or a node, on each route and from "
    "several source ports." PORTS;
static const char trace_synopsis[] =
    "Usage: sleet trace" USAGE
    "Times round trips to each relay of each route, and to the endpoint or node at its end." PORTS;

/* Each text is NULL unless its flag was given. */
struct arguments {
    bool traces;
    const char *via, *key_file, *count, *interval, *wait, *paths, *json;
};

static int read_plan(const struct arguments *given, struct ping_plan *plan, uint64_t *path_count)
{
    *plan = (struct ping_plan){
        .rounds = 10, .interval_ns = 200 * MILLISECOND, .wait_ns = SECOND, .json = given->json};
    *path_count = given->traces ? 1 : 4;
    int code = value_read_count("--count", given->count, 1, UINT32_MAX, &plan->rounds);
    if (code == EXIT_OK)
        code = value_read_count("--paths", given->paths, 1, MAX_LANES, path_count);
    if (code == EXIT_OK)
        code = value_read_time("--interval", given->interval, "10ms", "1h", &plan->interval_ns);
    if (code == EXIT_OK)
        code = value_read_time("--wait", given->wait, "10ms", "1h", &plan->wait_ns);
    return code;
}

static int read_destination(const char *text, struct address *destination, struct ping_plan *plan)
{
    plan->hint = address_text_has_port(text) ? "" : "; a node's port is usually 7534";
    return destination_read(text, PERF_DEFAULT_PORT, destination);
}

static int read_routes(struct survey *survey)
{
    struct route_list list;
    struct sleet_error error;
    int status = route_list_parse(survey->spelling, &list, &error);
    if (status < 0)
        return fail_setup(status, &error);
    if (nodes_arguments.nodes)
        return fail_usage("--nodes is for --via auto");
    if (!list.count)
        list = (struct route_list){.count = 1};
    for (const struct route *route = list.routes; route < list.routes + list.count; route++) {
        struct srou header = route_header(route, &survey->destination, 0);
        if (route->count && !survey->prober.keys)
            return fail_usage("--via needs --key-file, since relays serve only tenants");
        if (srou_check(&header) == SROU_LOOP)
            return fail_usage("the destination cannot also be a relay on the way to it");
    }
    return survey_set_routes(survey, &list) ? EXIT_OK : fail("out of memory");
}

static int measure(struct survey *survey, const char *key_file, const struct ping_plan *plan)
{
    struct derived_keys keys;
    struct finder *finder = NULL;
    int code = key_file ? keys_load(key_file, &keys) : EXIT_OK;
    survey->prober.keys = key_file ? &keys : NULL;
    interrupt_catch();
    if (code == EXIT_OK && via_is_auto(survey->spelling))
        code = finder_start(&survey->destination, key_file, plan->json, NULL, NULL, &finder);
    else if (code == EXIT_OK)
        code = read_routes(survey);
    if (code == EXIT_OK)
        code = ping_run(survey, finder, plan);
    survey_close(survey);
    survey->prober.keys = NULL;
    wipe(&keys, sizeof keys);
    return code;
}

static int run(const struct command_line *line, void *arguments)
{
    const struct arguments *given = arguments;
    if (line->operand_count == 0)
        return fail_usage("give an endpoint's or a node's address, as HOST[:PORT]");
    if (line->operand_count > 1)
        return fail_usage("give one address; '%s' is one too many", line->operands[1]);
    const char *via = flag_or_variable(line->routes, "SLEET_VIA");
    struct survey survey = {.spelling = via ? via : "", .traces = given->traces};
    struct ping_plan plan;
    uint64_t path_count;
    int code = read_plan(given, &plan, &path_count);
    survey.path_count = path_count;
    if (code == EXIT_OK)
        code = read_destination(line->operands[0], &survey.destination, &plan);
    if (code != EXIT_OK)
        return code;
    if (getentropy(&survey.seed, sizeof survey.seed) != 0)
        return fail("the kernel gives no entropy");
    return measure(&survey, flag_or_variable(given->key_file, "SLEET_KEY_FILE"), &plan);
}

static int ping_or_trace(int argc, char **argv, bool traces)
{
    struct arguments given = {.traces = traces};
    const struct flag flags[] = {
        {"via", "ROUTE",
         "Relays, as R1,R2; or direct, the default. Repeat it for more routes, or give auto to "
         "have them chosen (SLEET_VIA)",
         &given.via},
        {"key-file", "FILE", "The tenant's key, which relays need (SLEET_KEY_FILE)",
         &given.key_file},
        {"count", "COUNT", "Probes on each path (default 10)", &given.count},
        {"interval", "TIME", "From one probe of a path to its next (default 200ms)",
         &given.interval},
        {"wait", "TIME", "How long the last answers may take (default 1s)", &given.wait},
        {"paths", "COUNT", "Source ports for each route (default 4 in ping, 1 in trace)",
         &given.paths},
        {"json", NULL, "Print one JSON object a line: each path, then a summary", &given.json},
        NODES_FLAGS,
        {0},
    };
    struct command_line line = {.synopsis = traces ? trace_synopsis : ping_synopsis,
                                .flags = flags};
    return flags_run(&line, argc, argv, run, &given);
}

int ping_command(int argc, char **argv)
{
    return ping_or_trace(argc, argv, false);
}

int trace_command(int argc, char **argv)
{
    return ping_or_trace(argc, argv, true);
}
