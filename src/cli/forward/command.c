/* The command line of `sleet forward`. */
#include "cli/auto/auto_routes.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/failure.h"
#include "cli/flags.h"
#include "cli/forward/forwarder.h"
#include "wire/route_list.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { MOST_RULES = 256 };

_Static_assert(DEFAULT_NODE_PORT == 7534, "the default below says so");

static const char synopsis[] =
    "Usage: sleet forward -L [BIND:]PORT:HOST:HOSTPORT... NODE[:PORT] [--key-file FILE]\n"
    "\n"
    "Listens on PORT, and carries each TCP connection over Sleet to NODE, which runs 'sleet node\n"
    "--forward' and connects to HOST:HOSTPORT. Repeat -L for more ports. BIND is loopback unless\n"
    "it is given, and * is every address. Put IPv6 addresses in brackets.";

/* A TCP program is waiting, and would rather hear of a failure. */
static const struct option_default option_defaults[] = {
    {"timeout", "20s"},
    {"linger", "1s"},
    {"nap", "off"},
    {0},
};

struct arguments {
    const char *json;
    struct rule rules[MOST_RULES];
    size_t rule_count;
};

static int take_rule(const char *text, void *arguments)
{
    struct arguments *given = arguments;
    if (given->rule_count == MOST_RULES)
        return fail_usage("-L may be given at most %d times", MOST_RULES);
    const char *fault = rule_parse(text, &given->rules[given->rule_count++]);
    return fault ? fail_usage("-L '%.300s': %s", text, fault) : EXIT_OK;
}

/* The first SIGINT or SIGTERM ends the work in good order, and a second ends the process. */
static int serve(struct forwarder *forwarder)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    int descriptor = signalfd(-1, &stops, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0)
        return fail("cannot wait for signals: %s", strerror(errno));
    /* Whoever read our reports may have gone, and the streams must not go with them. */
    signal(SIGPIPE, SIG_IGN);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    int code = forwarder_run(forwarder, descriptor);
    struct signalfd_siginfo first;
    if (read(descriptor, &first, sizeof first) > 0)
        pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
    close(descriptor);
    return code;
}

static int prepare(struct forwarder *forwarder, sleet_endpoint *endpoint,
                   const struct sleet_name *node, const struct arguments *given)
{
    int code = forwarder_init(forwarder, endpoint);
    for (size_t index = 0; code == EXIT_OK && index < given->rule_count; index++)
        code = forwarder_listen(forwarder, &given->rules[index]);
    if (code != EXIT_OK)
        return code;
    struct sleet_error error;
    int status = sleet_peer_add_name(endpoint, node, &forwarder->node, &error);
    return status < 0 ? fail_setup(status, &error) : EXIT_OK;
}

static int run(const struct command_line *line, void *arguments)
{
    const struct arguments *given = arguments;
    if (!given->rule_count)
        return fail_usage("say what to forward, as in '-L 8080:10.0.0.5:80'");
    if (line->operand_count != 1)
        return fail_usage("give one node, as HOST or HOST:PORT; see 'sleet forward --help'");
    struct sleet_name node;
    struct auto_routes *routes;
    int code = destination_read_name(line->operands[0], "7534", &node);
    if (code == EXIT_OK)
        code = auto_routes_start(line->options, &node, given->json, &routes);
    if (code != EXIT_OK)
        return code;
    sleet_endpoint *endpoint;
    struct sleet_error error;
    int status = sleet_open(line->options, &endpoint, &error);
    if (status < 0) {
        auto_routes_stop(routes);
        return fail_setup(status, &error);
    }
    struct forwarder forwarder = {.node_text = line->operands[0], .json = given->json};
    code = prepare(&forwarder, endpoint, &node, given);
    if (code == EXIT_OK) {
        auto_routes_steer(routes, endpoint, forwarder.node);
        code = serve(&forwarder);
    }
    auto_routes_stop(routes);
    sleet_close(endpoint);
    forwarder_free(&forwarder);
    return code;
}

int forward_command(int argc, char **argv)
{
    static struct arguments given;
    const struct flag flags[] = {
        {"json", NULL, "Print one JSON object a line", &given.json},
        NODES_FLAGS,
        {0},
    };
    struct command_line line = {
        .synopsis = synopsis, .flags = flags, .defaults = option_defaults, .take_local = take_rule};
    return flags_run(&line, argc, argv, run, &given);
}
