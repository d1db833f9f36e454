/* A node's life: it opens its port, starts its services, and waits for signals. */
#include "cli/failure.h"
#include "cli/node/node.h"
#include "endpoint/endpoint.h"
#include "transport/tenant.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 100 };

/* Before anything is opened. */
static int check_address(const struct daemon *daemon)
{
    struct placement placement;
    struct sleet_error error;
    int status = placement_choose(&daemon->node.config, &placement, &error);
    if (status < 0)
        return fail_setup(status, &error);
    const struct local_setup *local = &placement.local;
    if (local->identity.host_count > 1)
        return fail_usage("a node listens on one address or on all: give --interface only one");
    if (!daemon_has_keys(daemon) && !daemon->insecure &&
        !(local->bound && host_is_loopback(&local->identity.hosts[0])))
        return fail_usage("with no key, anyone who can reach this node could use it: give "
                          "--key-file FILE, listen on loopback, or accept that with --insecure");
    return EXIT_OK;
}

/* From the endpoint, since a key file that is a pipe cannot be read again. */
static struct derived_keys own_keys(sleet_endpoint *endpoint)
{
    pthread_mutex_lock(&endpoint->lock);
    const struct tenant *own = tenant_find(&endpoint->engine.transport, 0);
    pthread_mutex_unlock(&endpoint->lock);
    return own->keys;
}

/* Until the services are ready, a caller could be told that a stored region does not exist. One
 * that is ignored just calls again. */
static void take_callers(sleet_endpoint *endpoint, bool takes)
{
    pthread_mutex_lock(&endpoint->lock);
    endpoint->engine.transport.closing = !takes;
    pthread_mutex_unlock(&endpoint->lock);
}

/* Every node has an endpoint, which answers `sleet ping` if nothing else. */
static int open_port(struct daemon *daemon)
{
    struct node *node = &daemon->node;
    struct sleet_error error;
    int status = sleet_open(node->options, &node->endpoint, &error);
    if (status < 0)
        return fail_setup(status, &error);
    take_callers(node->endpoint, false);
    if (node->config.key_file[0])
        daemon->own_keys = own_keys(node->endpoint);
    else if (daemon->config_path)
        sleet_tenant_revoke(node->endpoint, 0);
    daemon->tenants = (struct tenants){
        .endpoint = node->endpoint, .path = daemon->config_path, .may_list_own = true};
    int shared = node->endpoint->udp.sockets[0].descriptor;
    union socket_address bound = {0};
    getsockname(shared, &bound.any, &(socklen_t){sizeof bound});
    node->listen = socket_address_read(&bound.any);
    /* With keys, even a node that does not relay answers probes. */
    if (daemon_has_keys(daemon))
        status = relay_sockets_open(&daemon->relay.sockets, &node->config, &node->listen,
                                    daemon->workers, shared, &error);
    if (status < 0)
        return fail_setup(status, &error);
    return daemon_load(daemon, &error) ? EXIT_OK : fail("%s", error.reason);
}

static size_t answer(void *context, const uint8_t *query, size_t length, uint8_t *reply)
{
    const struct daemon *daemon = context;
    size_t reply_length = 0;
    for (size_t index = 0; index < daemon->hosted_count && !reply_length; index++) {
        const struct hosted *hosted = &daemon->hosted[index];
        if (hosted->service->answer)
            reply_length = hosted->service->answer(hosted->state, query, length, reply);
    }
    return reply_length;
}

static void *run_service(void *argument)
{
    struct hosted *hosted = argument;
    hosted->exit_code = hosted->service->run(hosted->state);
    eventfd_write(hosted->daemon->node.stop_descriptor, 1);
    return NULL;
}

static int start_services(struct daemon *daemon)
{
    for (size_t index = 0; index < daemon->hosted_count; index++) {
        struct hosted *hosted = &daemon->hosted[index];
        int code = hosted->service->start(&daemon->node, &hosted->state);
        hosted->started = code == EXIT_OK || hosted->state;
        if (code != EXIT_OK)
            return code;
        if (hosted->service->complete)
            daemon->node.guest = (struct node_guest){hosted->service->complete, hosted->state};
        int cause = pthread_create(&hosted->thread, NULL, run_service, hosted);
        if (cause)
            return fail("cannot start a thread: %s", strerror(cause));
        hosted->running = true;
    }
    take_callers(daemon->node.endpoint, true);
    return EXIT_OK;
}

/* Returns the first failure among their exit codes. */
static int join_services(struct daemon *daemon)
{
    int code = EXIT_OK;
    eventfd_write(daemon->node.stop_descriptor, 1);
    for (size_t index = 0; index < daemon->hosted_count; index++) {
        struct hosted *hosted = &daemon->hosted[index];
        if (hosted->running)
            pthread_join(hosted->thread, NULL);
        code = code == EXIT_OK ? hosted->exit_code : code;
    }
    return code;
}

static void serve(struct daemon *daemon, int signals)
{
    struct pollfd awaited[] = {{signals, POLLIN, 0}, {daemon->node.stop_descriptor, POLLIN, 0}};
    while (!awaited[1].revents) {
        const struct relay_rules *rules = &daemon->relay.rules;
        poll(awaited, ARRAY_LENGTH(awaited), rules->name_count ? TICK_MILLISECONDS : -1);
        rules_tick(rules, stderr);
        struct signalfd_siginfo received;
        struct sleet_error error;
        if (read(signals, &received, sizeof received) != sizeof received)
            continue;
        if (received.ssi_signo == SIGHUP)
            daemon_announce_reload(daemon, daemon_reload(daemon, &error) ? NULL : &error);
        else if (received.ssi_signo == SIGUSR1)
            daemon_announce_counters(daemon);
        else
            return;
    }
}

/* Threads inherit the mask, so this comes before any. A reader of our output that goes away must
 * not end the traffic. */
static int catch_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    sigset_t caught;
    sigemptyset(&caught);
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    for (size_t index = 0; index < ARRAY_LENGTH(SIGNALS); index++)
        sigaddset(&caught, SIGNALS[index]);
    pthread_sigmask(SIG_BLOCK, &caught, NULL);
    return signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
}

static int relay_and_serve(struct daemon *daemon, int signals)
{
    struct pipeline_setup setup = {.forwards = daemon->node.relays,
                                   .seed = daemon->seed,
                                   .answer = answer,
                                   .answer_context = daemon};
    int code = EXIT_OK;
    if (relay_start(&daemon->relay, &setup)) {
        daemon->serving = true;
        daemon_announce_listening(daemon);
        serve(daemon, signals);
    } else {
        code = fail("cannot start the workers: %s", strerror(errno));
    }
    relay_stop(&daemon->relay);
    rules_tick(&daemon->relay.rules, stderr);
    return code;
}

int daemon_run(struct daemon *daemon)
{
    int signals = catch_signals();
    daemon->node.stop_descriptor = eventfd(0, EFD_CLOEXEC);
    if (signals < 0 || daemon->node.stop_descriptor < 0 ||
        getrandom(&daemon->seed, sizeof daemon->seed, 0) < 0)
        return fail("cannot start: %s", strerror(errno));
    int code = check_address(daemon);
    if (code == EXIT_OK)
        code = open_port(daemon);
    if (code == EXIT_OK)
        code = start_services(daemon);
    if (code == EXIT_OK)
        code = relay_and_serve(daemon, signals);
    int services_code = join_services(daemon);
    if (code == EXIT_OK)
        daemon_announce_counters(daemon);
    sleet_close(daemon->node.endpoint);
    for (size_t index = 0; index < daemon->hosted_count; index++)
        if (daemon->hosted[index].started)
            daemon->hosted[index].service->stop(daemon->hosted[index].state);
    tenants_close(&daemon->tenants);
    relay_free(&daemon->relay);
    close(daemon->node.stop_descriptor);
    close(signals);
    wipe(&daemon->own_keys, sizeof daemon->own_keys);
    return code == EXIT_OK ? services_code : code;
}
