/* The command line of `sleet node`. */
#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/node/node.h"
#include "cli/values.h"

enum { MAX_FLAGS = 64 };

static const char synopsis[] =
    "Usage: sleet node [--relay] [--forward] [--memory SIZE] [--listen ADDRESS:PORT]\n"
    "                  [--key-file FILE] [--config FILE]\n"
    "\n"
    "Relays the packets of tenants whose routes pass here, and hosts the services that the flags\n"
    "ask for, all on one UDP port: 7534 unless one is given. SIGHUP rereads --config, and SIGUSR1\n"
    "prints the counters.";

_Static_assert(DEFAULT_NODE_PORT == 7534, "the synopsis and the default say so");

static const struct option_default option_defaults[] = {
    {"listen", ":7534"},
    {"linger", "1s"},
    {0},
};

/* Each is NULL unless its flag was given. */
struct arguments {
    const char *relay, *config, *workers, *insecure, *json;
};

static bool has_service_flag(void)
{
    for (const struct node_service *const *service = NODE_SERVICES; *service; service++)
        for (const struct flag *flag = (*service)->flags; flag->name; flag++)
            if (*flag->text)
                return true;
    return false;
}

/* An endpoint that nobody takes messages from should hold few. */
static int shrink_unused_endpoint(const struct command_line *line, const struct daemon *daemon)
{
    if (daemon->node.endpoint_users)
        return EXIT_OK;
    int code = flags_default_option(line, "unexpected-limit", "1MiB");
    return code == EXIT_OK ? flags_default_option(line, "shared-memory", "off") : code;
}

static int choose_services(struct daemon *daemon)
{
    int code = EXIT_OK;
    for (const struct node_service *const *service = NODE_SERVICES; *service; service++) {
        if (!(*service)->wanted())
            continue;
        if (code == EXIT_OK && (*service)->check)
            code = (*service)->check();
        daemon->node.endpoint_users += (*service)->needs_endpoint;
        daemon->hosted[daemon->hosted_count++] =
            (struct hosted){.service = *service, .daemon = daemon};
    }
    return code;
}

static int prepare(const struct command_line *line, const struct arguments *given,
                   struct daemon *daemon)
{
    if (!given->relay && !has_service_flag())
        return fail_usage("give the node a job, such as --relay; see 'sleet node --help'");
    if (given->relay && !daemon_has_keys(daemon))
        return fail_usage("a relay needs a key: make one with 'sleet keygen FILE', and give "
                          "--key-file FILE or --config FILE");
    int code = value_read_count("--workers", given->workers, 1, MAX_WORKERS, &daemon->workers);
    if (code == EXIT_OK)
        code = choose_services(daemon);
    return code == EXIT_OK ? shrink_unused_endpoint(line, daemon) : code;
}

static int run(const struct command_line *line, void *arguments)
{
    const struct arguments *given = arguments;
    if (line->operand_count > 0)
        return fail_usage("a node takes its address from --listen, not from '%s'",
                          line->operands[0]);
    struct daemon daemon = {
        .node = {.options = line->options, .relays = given->relay, .json = given->json},
        .config_path = given->config,
        .workers = 1,
        .insecure = given->insecure,
        .rules_lock = PTHREAD_MUTEX_INITIALIZER,
        .policy_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    int code = flags_resolve_options(line->options, &daemon.node.config);
    if (code != EXIT_OK)
        return code;
    struct sleet_error error;
    code = daemon_read_config(&daemon, &error) ? prepare(line, given, &daemon)
                                               : fail("%s", error.reason);
    if (code == EXIT_OK)
        code = daemon_run(&daemon);
    node_config_free(&daemon.next_config);
    service_settings_free(&daemon.settings);
    return code;
}

int node_command(int argc, char **argv)
{
    struct arguments given = {0};
    struct flag flags[MAX_FLAGS + 1] = {
        {"relay", NULL, "Forward the packets of routes that pass here", &given.relay},
        {"config", "FILE", "Tenants, where each may go, services, bindings and functions",
         &given.config},
        {"workers", "COUNT", "Threads that relay (default 1)", &given.workers},
        {"insecure", NULL, "Let a service with no key listen beyond loopback", &given.insecure},
        {"json", NULL, "Print one JSON object a line", &given.json},
    };
    size_t count = 0;
    while (flags[count].name)
        count++;
    for (const struct node_service *const *service = NODE_SERVICES; *service; service++)
        for (const struct flag *flag = (*service)->flags; flag->name && count < MAX_FLAGS; flag++)
            flags[count++] = *flag;
    struct command_line line = {.synopsis = synopsis, .flags = flags, .defaults = option_defaults};
    return flags_run(&line, argc, argv, run, &given);
}
