/* The command line of `sleet sim`. */
#include <string.h>

#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/flags.h"
#include "cli/sim/allreduce.h"
#include "cli/sim/session.h"
#include "cli/values.h"

static const char synopsis[] =
    "Usage: sleet sim incast|permutation|mixed|allreduce [FLAG...]\n"
    "\n"
    "Runs Sleet's own transport on a simulated leaf-spine fabric, in virtual time.\n"
    "\n"
    "  incast        Many hosts send to host 0 at once\n"
    "  permutation   Every host sends to one other at once\n"
    "  mixed         Flows of many sizes start at random, between random hosts\n"
    "  allreduce     The hosts add up a vector each (default 4 hosts and 16MiB)\n"
    "\n"
    "  sleet sim incast --compare delay,dcqcn,timely --plot incast.svg\n"
    "  sleet sim permutation --compare delay,delay+pin\n"
    "  sleet sim permutation --faults 50us:dead:leaf0-spine1";

/* A simulated host is as punctual as a NIC, and has the socket buffer of a stock Linux. */
static const struct option_default option_defaults[] = {
    {"jitter", "500ns"},
    {"socket-buffer", "212992"},
    {0},
};

static int run(const struct command_line *line, void *arguments)
{
    struct sim_arguments *given = arguments;
    if (line->operand_count > 1)
        return fail_usage("give one workload; '%s' is one too many", line->operands[1]);
    given->workload = line->operand_count ? line->operands[0] : NULL;
    struct config config;
    int code = flags_resolve_options(line->options, &config);
    if (code != EXIT_OK)
        return code;
    struct sim_plan plan;
    struct sim_output output = {given->json, given->plot, 2 * SECOND};
    bool reduces = given->workload && strcmp(given->workload, "allreduce") == 0;
    code = reduces ? sim_allreduce_prepare(given) : EXIT_OK;
    if (code == EXIT_OK)
        code = plan_read(given, &config, &plan);
    if (code == EXIT_OK)
        code = value_read_time("--progress", given->progress, "0", "1000000h",
                               &output.progress_interval_ns);
    if (code == EXIT_OK)
        code = plan_check_memory(&plan, reduces ? sim_allreduce_memory_bytes(&plan) : 0,
                                 given->memory_limit);
    return code == EXIT_OK ? (reduces ? sim_allreduce_run : sim_session_run)(&plan, &output) : code;
}

int sim_command(int argc, char **argv)
{
    struct sim_arguments given = {0};
    /* clang-format off */
    const struct flag flags[] = {
        {"flows", "COUNT", "Flows of an incast (default 48) or a mixed workload (4000)", &given.flows},
        {"size", "SIZE", "Bytes in a flow; if mixed, in the largest (default 2MB)", &given.size},
        {"load", "FRACTION", "The share of its link that a host offers, if mixed (default 50%)",
         &given.load},
        {"cold", NULL, "Count the handshakes, instead of opening connections first", &given.cold},
        {"seed", "NUMBER", "Decides the pairs, the hashes and all else random (default 1)",
         &given.seed},
        {"hosts", "COUNT", "Up to 1024 (default 128, or enough for the incast)", &given.hosts},
        {"hosts-per-leaf", "COUNT", "By default 16, or half of the hosts if that is less",
         &given.hosts_per_leaf},
        {"spines", "COUNT", "Each has one link to each leaf (default 16)", &given.spines},
        {"edge", "RATE", "From a host to its leaf (default 100gbit)", &given.edge},
        {"uplink", "RATE", "From a leaf to a spine (default: as the edge)", &given.uplink},
        {"link-delay", "TIME", "Of each link, one way (default 1us)", &given.link_delay},
        {"buffer", "SIZE", "Of each switch port (default 1MiB)", &given.buffer},
        {"ecn", "on|off|KMIN,KMAX,PMAX",
         "Marking; on is 5KB,200KB,1% (default: on for DCQCN, otherwise off)", &given.ecn},
        {"pfc", "on|off|SIZE",
         "Drop nothing, and pause a link that has this much in the switch; on is 64KiB (default "
         "off)", &given.pfc},
        {"pin", NULL, "Keep each flow on one path, as TCP and RoCE do", &given.pin},
        {"faults", "LIST",
         "TIME:WHAT:WHERE[:up|down], with commas. WHAT is dead, loss=SHARE, slow=RATE, delay=TIME, "
         "mtu=BYTES, stall=TIME or heal. WHERE is like host3, leaf0, spine1, leaf0-spine1 or "
         "spines", &given.faults},
        {"compare", "LIST",
         "Run up to 8 algorithms, with commas; each may add +ecn, +pfc or +pin", &given.compare},
        {"until", "TIME", "Stop at this simulated time", &given.until},
        {"measure-from", "TIME", "Leave what comes earlier out of the switches' figures",
         &given.measure_from},
        {"json", NULL, "Print one JSON object for each run, a line each", &given.json},
        {"plot", "FILE", "Draw completion times and queues as SVG", &given.plot},
        {"progress", "TIME", "How often to show progress; 0 for never (default 2)", &given.progress},
        {"memory-limit", "SIZE", "Refuse a run that needs more (default: what is available)",
         &given.memory_limit},
        {0},
    };
    /* clang-format on */
    struct command_line line = {.synopsis = synopsis, .flags = flags, .defaults = option_defaults};
    return flags_run(&line, argc, argv, run, &given);
}
