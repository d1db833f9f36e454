/* The command line of `sleet perf`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/auto/nodes.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/flags.h"
#include "cli/perf/client.h"
#include "cli/perf/server.h"
#include "cli/units.h"

#define LONGEST_TEST_NS (SECOND * 3600 * 24 * 365)
#define DEFAULT_MAX_MESSAGE_BYTES (UINT64_C(8) << 30)
#define MOST_CLIENTS 256

static const char synopsis[] =
    "Usage: sleet perf --server [--listen ADDRESS:PORT] [--key-file FILE] [--tenants FILE]\n"
    "       sleet perf HOST[:PORT] [--test NAME] [--size SIZE] [--seconds TIME] [--key-file FILE]\n"
    "\n"
    "Measures Sleet between two hosts. The server serves one client after another, and the client\n"
    "decides the test. The port is " PERF_DEFAULT_PORT " unless one is given.";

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
};

static uint64_t host_memory_bytes(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static int read_size(const char *name, const char *text, uint64_t *bytes)
{
    int code = flag_read_size(name, text, bytes);
    if (code == EXIT_OK && *bytes > host_memory_bytes())
        return fail_usage("--%s: %s is more than this host's %s of memory", name,
                          units_size(*bytes).text, units_size(host_memory_bytes()).text);
    return code;
}

static int read_duration(const char *name, const char *text, uint64_t *nanoseconds)
{
    int code = flag_read_duration(name, text, nanoseconds);
    if (code == EXIT_OK && (*nanoseconds == 0 || *nanoseconds > LONGEST_TEST_NS))
        return fail_usage("--%s must be more than 0 and at most a year", name);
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
    int code = read_size("max-size", arguments->max_size, &service.max_message_bytes);
    if (code == EXIT_OK)
        code = read_duration("max-seconds", arguments->max_seconds, &service.max_duration_ns);
    if (code == EXIT_OK)
        code = flag_read_count("max-clients", arguments->max_clients, MOST_CLIENTS,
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
        return fail_usage("--test: '%s' is not bandwidth, latency, rate, read, write or atomic",
                          arguments->test);
    plan->message_bytes = perf_test_default_bytes(plan->test);
    int code = read_size("size", arguments->size, &plan->message_bytes);
    if (code == EXIT_OK)
        code = flag_read_count("depth", arguments->depth, PERF_MAX_DEPTH, &plan->depth);
    if (code == EXIT_OK)
        code = read_duration("seconds", arguments->seconds, &plan->duration_ns);
    const char *fault = code == EXIT_OK ? perf_plan_fault(plan) : NULL;
    return fault ? fail_usage("%s", fault) : code;
}

static int resolve_server(const char *address, struct sleet_name *name)
{
    const char *colon = strrchr(address, ':');
    bool has_port = colon && !strchr(colon, ']');
    char *complete;
    if (asprintf(&complete, "%s%s", address, has_port ? "" : ":" PERF_DEFAULT_PORT) < 0)
        return fail("out of memory");
    struct sleet_error error;
    int status = sleet_name_parse(complete, name, &error);
    free(complete);
    return status < 0 ? fail_setup(status, &error) : EXIT_OK;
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
        code = resolve_server(line->operands[0], &server);
    return code == EXIT_OK ? perf_client_run(line->options, &server, &plan, arguments->json) : code;
}

static int run(const struct command_line *line, void *arguments)
{
    const struct arguments *given = arguments;
    return given->server ? run_server(line, given) : run_client(line, given);
}

int perf_command(int argc, char **argv)
{
    struct arguments given = {0};
    const struct flag flags[] = {
        {"test", "NAME",
         "Of messages: bandwidth (the default), latency or rate. Of remote memory: read, write or "
         "atomic",
         &given.test},
        {"size", "SIZE",
         "Bytes in a message or an operation (default 1MiB for bandwidth, read and write, "
         "otherwise 8)",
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
         "is less)",
         &given.max_size},
        {"max-seconds", "TIME", "The longest test that the server takes (default 3600)",
         &given.max_seconds},
        {"max-clients", "COUNT", "Tests that the server runs at once for each tenant (default 1)",
         &given.max_clients},
        {"tenants", "FILE", "The server's tenants, with their keys and shares; SIGHUP rereads it",
         &given.tenants},
        NODES_FLAGS,
        {0},
    };
    struct command_line line = {.synopsis = synopsis, .flags = flags, .defaults = option_defaults};
    return flags_run(&line, argc, argv, run, &given);
}
