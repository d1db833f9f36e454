/* The command line of `sleet doctor`. */
#include <sleet/tenant.h>

#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/doctor/checks.h"
#include "cli/failure.h"
#include "cli/flags.h"
#include "cli/perf/protocol.h"
#include "cli/values.h"
#include "io/clock.h"

static const char synopsis[] =
    "Usage: sleet doctor [PEER[:PORT]] [FLAG...]\n"
    "       sleet doctor --server [FLAG...]\n"
    "\n"
    "Checks this host's interfaces, MTU, offloads, socket limits, provider and MPIs, and gives a\n"
    "remedy for each fault. With no PEER it sends nothing.\n"
    "\n"
    "With PEER it also checks that UDP passes both ways on Sleet's ports, and finds the path MTU.\n"
    "Run 'sleet doctor --server --insecure' there first. Any other Sleet server will do for round\n"
    "trips alone. The port is " PERF_DEFAULT_PORT " unless one is given.\n"
    "\n"
    "The exit status is 1 if there is a problem, and 0 if there are only warnings.";

struct arguments {
    const char *server, *insecure, *seconds, *wait, *json;
};

static struct echo_sockets sockets;

static int serve(const struct arguments *given, const struct config *config)
{
    uint64_t life_ns = 600 * SECOND;
    int code = value_read_time("--seconds", given->seconds, "1ns", "24h", &life_ns);
    if (code == EXIT_OK)
        code = echo_open(&sockets, config);
    if (code != EXIT_OK)
        return code;
    bool is_private = sockets.local.bound && host_is_loopback(&sockets.local.identity.hosts[0]);
    if (*config->key_file || given->insecure || is_private)
        code = echo_serve(&sockets, monotonic_ns() + life_ns, *config->key_file, given->json);
    else
        code = fail_usage("with no --key-file, anyone could have this server send them packets; "
                          "give --insecure to allow that");
    echo_close(&sockets);
    return code;
}

static bool check_key(struct findings *findings, const char *path)
{
    struct sleet_error error;
    uint64_t id;
    findings->check = "key";
    if (sleet_key_identify(path, &id, &error) != SLEET_OK) {
        found_fault(findings, LEVEL_PROBLEM,
                    "No endpoint can open: %s\nCopy the key again, or make one with 'sleet keygen'",
                    error.reason);
        return false;
    }
    found_well(findings, "The key's ID is %016llx, which must be the same on every host",
               (unsigned long long)id);
    return true;
}

static int examine(const struct arguments *given, const struct config *config,
                   const char *peer_text)
{
    struct address peer;
    uint64_t patience_ns = 5 * SECOND;
    int code = value_read_time("--wait", given->wait, "1ns", "24h", &patience_ns);
    if (code == EXIT_OK && peer_text)
        code = destination_read(peer_text, PERF_DEFAULT_PORT, &peer);
    if (code != EXIT_OK)
        return code;
    struct findings findings = {.json = given->json};
    bool can_send = check_host(&findings, config);
    if (*config->key_file && !check_key(&findings, config->key_file))
        can_send = false;
    check_provider(&findings);
    check_mpi(&findings);
    if (peer_text && can_send) {
        if ((code = echo_open(&sockets, config)) != EXIT_OK)
            return code;
        check_peer(&findings, &sockets, &peer, patience_ns);
        echo_close(&sockets);
    }
    return findings_conclude(&findings);
}

static int run(const struct command_line *line, void *arguments)
{
    const struct arguments *given = arguments;
    int most_operands = given->server ? 0 : 1;
    if (line->operand_count > most_operands)
        return fail_usage("unexpected argument '%s'", line->operands[most_operands]);
    if (given->server ? given->wait != NULL : given->seconds || given->insecure)
        return fail_usage("--seconds and --insecure are for --server, and --wait is not");
    int code =
        given->server ? flags_default_option(line, "listen", ":" PERF_DEFAULT_PORT) : EXIT_OK;
    struct config config;
    if (code == EXIT_OK)
        code = flags_resolve_options(line->options, &config);
    if (code != EXIT_OK)
        return code;
    return given->server ? serve(given, &config)
                         : examine(given, &config, line->operand_count ? line->operands[0] : NULL);
}

int doctor_command(int argc, char **argv)
{
    struct arguments given = {0};
    const struct flag flags[] = {
        {"wait", "TIME", "How long the peer may take to answer (default 5s)", &given.wait},
        {"json", NULL, "Print one JSON object a line", &given.json},
        {"server", NULL, "Answer the checks of other hosts", &given.server},
        {"insecure", NULL, "Let a server with no key listen beyond loopback", &given.insecure},
        {"seconds", "TIME", "How long a server runs (default 10m)", &given.seconds},
        {0},
    };
    static const struct option_default library_defaults[] = {{0}};
    struct command_line line = {.synopsis = synopsis, .flags = flags, .defaults = library_defaults};
    return flags_run(&line, argc, argv, run, &given);
}
