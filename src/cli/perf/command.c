/* The command line of `sleet perf`. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/auto/auto_routes.h"
#include "cli/auto/nodes.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/failure.h"
#include "cli/flags.h"
#include "cli/perf/allreduce.h"
#include "cli/perf/client.h"
#include "cli/perf/server.h"
#include "cli/units.h"
#include "cli/values.h"

#define LONGEST_TIME "8760h"
#define DEFAULT_MAX_MESSAGE_BYTES (UINT64_C(8) << 30)
#define MOST_CLIENTS 256

static const char synopsis[] =
    "Usage: sleet perf --server [--listen ADDRESS:PORT] [--key-file FILE] [--tenants FILE]\n"
    "       sleet perf HOST[:PORT] [--test NAME] [--size SIZE] [--seconds TIME] [--key-file FILE]\n"
    "       sleet perf --test allreduce --members COUNT [--size SIZE] [--max-size SIZE]\n"
    "       sleet perf --test allreduce HOST[:PORT] [--rank NUMBER --members COUNT] [--size SIZE]\n"
    "\n"
    "Measures Sleet between two hosts. The server serves one client after another, and the client\n"
    "decides the test. The port is " PERF_DEFAULT_PORT " unless one is given.\n"
    "\n"
    "An allreduce has no server. With no HOST, all its members run here. Otherwise this is one\n"
    "member, whose rank may come from an MPI launcher, and HOST is where rank 0 runs.";

/* Somebody is watching this command, so it gives up on a peer much sooner than a job would. */
static const struct option_default option_defaults[] = {
    {"timeout", "10s"},
    {"linger", "1s"},
    {0},
};

/* Each is NULL unless its flag was given. */
struct arguments {
    const char *server, *json;
    const char *test, *size, *depth, *seconds, *verify;
    const char *max_size, *max_seconds, *max_clients, *tenants;
    const char *rank, *members, *iterations, *wait;
};

static uint64_t host_memory_bytes(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static int read_size(const char *name, const char *text, uint64_t *bytes)
{
    int code = value_read_size(name, text, "0", "1024TiB", bytes);
    if (code == EXIT_OK && *bytes > host_memory_bytes())
        return fail_usage("%s: %s is more than this host's %s of memory", name,
                          units_size(*bytes).text, units_size(host_memory_bytes()).text);
    return code;
}

static int run_server(const struct command_line *line, const struct arguments *arguments)
{
    if (line->operand_count > 0)
        return fail_usage("--server takes its address from --listen, not from '%s'",
                          line->operands[0]);
    if (arguments->test || arguments->size || arguments->depth || arguments->seconds ||
        arguments->verify)
        return fail_usage("the client decides the test: give it --test, --size, --depth, --seconds "
                          "and --verify, not the server");
    struct perf_service service = {
        .max_message_bytes = min_u64(DEFAULT_MAX_MESSAGE_BYTES, host_memory_bytes() / 2),
        .max_duration_ns = 3600 * SECOND,
        .max_clients = 1,
        .tenants_file = arguments->tenants,
        .json = arguments->json,
    };
    int code = read_size("--max-size", arguments->max_size, &service.max_message_bytes);
    if (code == EXIT_OK)
        code = value_read_time("--max-seconds", arguments->max_seconds, "1ns", LONGEST_TIME,
                               &service.max_duration_ns);
    if (code == EXIT_OK)
        code = value_read_count("--max-clients", arguments->max_clients, 1, MOST_CLIENTS,
                                &service.max_clients);
    if (code == EXIT_OK)
        code = flags_default_option(line, "listen", ":" PERF_DEFAULT_PORT);
    return code == EXIT_OK ? perf_server_run(line->options, &service) : code;
}

static int read_plan(const struct arguments *arguments, struct perf_plan *plan)
{
    *plan = (struct perf_plan){
        .test = PERF_BANDWIDTH, .duration_ns = 5 * SECOND, .verify = arguments->verify};
    if (arguments->test && !perf_test_parse(arguments->test, &plan->test))
        return fail_usage("--test: '%s' is not bandwidth, latency, rate, read, write, atomic or "
                          "allreduce",
                          arguments->test);
    plan->message_bytes = perf_test_default_bytes(plan->test);
    int code = read_size("--size", arguments->size, &plan->message_bytes);
    if (code == EXIT_OK)
        code = value_read_count("--depth", arguments->depth, 1, PERF_MAX_DEPTH, &plan->depth);
    if (code == EXIT_OK)
        code = value_read_time("--seconds", arguments->seconds, "1ns", LONGEST_TIME,
                               &plan->duration_ns);
    const char *fault = code == EXIT_OK ? perf_plan_fault(plan) : NULL;
    return fault ? fail_usage("%s", fault) : code;
}

static int run_client(const struct command_line *line, const struct arguments *arguments)
{
    if (line->operand_count == 0)
        return fail_usage("give the server's address, or --server to be one; see 'sleet perf "
                          "--help'");
    if (line->operand_count > 1)
        return fail_usage("give one server, as HOST:PORT; '%s' is one too many", line->operands[1]);
    if (arguments->max_size || arguments->max_seconds || arguments->max_clients ||
        arguments->tenants)
        return fail_usage(
            "--max-size, --max-seconds, --max-clients and --tenants are for --server");
    struct perf_plan plan;
    struct sleet_name server;
    int code = read_plan(arguments, &plan);
    if (code == EXIT_OK)
        code = destination_read_name(line->operands[0], PERF_DEFAULT_PORT, &server);
    return code == EXIT_OK ? perf_client_run(line->options, &server, &plan, arguments->json) : code;
}

static int read_allreduce_plan(const struct arguments *arguments, struct allreduce_plan *plan)
{
    *plan = (struct allreduce_plan){.least_bytes = arguments->max_size ? 8 : MEBIBYTE,
                                    .iterations = 20,
                                    .wait_ns = 60 * SECOND,
                                    .json = arguments->json};
    int code = read_size("--size", arguments->size, &plan->least_bytes);
    plan->most_bytes = plan->least_bytes;
    if (code == EXIT_OK)
        code = read_size("--max-size", arguments->max_size, &plan->most_bytes);
    if (code == EXIT_OK)
        code = value_read_count("--iterations", arguments->iterations, 1, INT32_MAX,
                                &plan->iterations);
    if (code == EXIT_OK)
        code = value_read_time("--wait", arguments->wait, "1ns", LONGEST_TIME, &plan->wait_ns);
    if (code == EXIT_OK && plan->least_bytes % sizeof(float))
        return fail_usage("--size: an allreduce adds floats, so give a multiple of 4 bytes");
    if (code == EXIT_OK && plan->most_bytes < plan->least_bytes)
        return fail_usage("--max-size must be at least --size");
    return code;
}

static int run_allreduce(const struct command_line *line, const struct arguments *arguments)
{
    if (arguments->depth || arguments->seconds || arguments->max_seconds ||
        arguments->max_clients || arguments->tenants)
        return fail_usage("--depth, --seconds, --max-seconds, --max-clients and --tenants are not "
                          "for an allreduce; --iterations sets its length");
    if (line->operand_count > 1)
        return fail_usage("give only the address of rank 0; '%s' is one too many",
                          line->operands[1]);
    const char *routes = flag_or_variable(line->routes, "SLEET_VIA");
    if (routes && via_is_auto(routes))
        return fail_usage("--via auto is not for an allreduce; list its relays");
    struct allreduce_plan plan;
    bool has_rank = false;
    int code = read_allreduce_plan(arguments, &plan);
    if (code == EXIT_OK)
        code = members_read(arguments->rank, arguments->members, &plan, &has_rank);
    if (code != EXIT_OK)
        return code;
    if (has_rank != (line->operand_count == 1))
        return fail_usage(has_rank ? "give the address of rank 0, as HOST or HOST:PORT"
                                   : "give --rank too, or no address to run all the members here");
    uint64_t needed_bytes = 2 * plan.most_bytes * (has_rank ? 1 : plan.members);
    if (needed_bytes > host_memory_bytes())
        return fail_usage("the vectors need %s, which is more than this host's %s of memory",
                          units_size(needed_bytes).text, units_size(host_memory_bytes()).text);
    if (!has_rank)
        return members_run_all(line->options, &plan);
    char *address = destination_with_port(line->operands[0], PERF_DEFAULT_PORT);
    code = address ? members_run_one(line->options, address, &plan) : fail("out of memory");
    free(address);
    return code;
}

static int run(const struct command_line *line, void *arguments)
{
    const struct arguments *given = arguments;
    if (!given->server && given->test && strcmp(given->test, "allreduce") == 0)
        return run_allreduce(line, given);
    if (given->rank || given->members || given->iterations || given->wait)
        return fail_usage("--rank, --members, --iterations and --wait are for --test allreduce, "
                          "which has no --server");
    return given->server ? run_server(line, given) : run_client(line, given);
}

int perf_command(int argc, char **argv)
{
    struct arguments given = {0};
    const struct flag flags[] = {
        {"test", "NAME",
         "Of messages: bandwidth (the default), latency or rate. Of remote memory: read, write or "
         "atomic. Of a group: allreduce",
         &given.test},
        {"size", "SIZE",
         "Bytes in a message, an operation or a vector (default 1MiB for bandwidth, read, write "
         "and allreduce, otherwise 8)",
         &given.size},
        {"depth", "COUNT",
         "How many to keep under way (default 1 for atomics and for reads and writes of up to "
         "4KiB, otherwise 8MiB of them)",
         &given.depth},
        {"seconds", "TIME", "How long to send (default 5)", &given.seconds},
        {"verify", NULL, "Check every byte that arrives", &given.verify},
        {"json", NULL, "Print one JSON object a line; a client's last is its summary", &given.json},
        {"server", NULL, "Serve clients until interrupted", &given.server},
        {"max-size", "SIZE",
         "The longest message that the server takes (default 8GiB, or half of its memory if that "
         "is less). For an allreduce, double the size up to this, by default from 8",
         &given.max_size},
        {"max-seconds", "TIME", "The longest test that the server takes (default 3600)",
         &given.max_seconds},
        {"max-clients", "COUNT", "Tests that the server runs at once for each tenant (default 1)",
         &given.max_clients},
        {"tenants", "FILE", "The server's tenants, with their keys and shares; SIGHUP rereads it",
         &given.tenants},
        {"members", "COUNT", "The members of an allreduce", &given.members},
        {"rank", "NUMBER", "Which member this is, from 0", &given.rank},
        {"iterations", "COUNT", "Calls of allreduce to time for each figure (default 20)",
         &given.iterations},
        {"wait", "TIME", "How long to wait for the other members (default 60)", &given.wait},
        NODES_FLAGS,
        {0},
    };
    struct command_line line = {.synopsis = synopsis, .flags = flags, .defaults = option_defaults};
    return flags_run(&line, argc, argv, run, &given);
}
