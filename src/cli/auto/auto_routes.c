#include "cli/auto/auto_routes.h"

#include <pthread.h>
#include <sleet/route.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/config.h"
#include "cli/auto/finder.h"
#include "cli/failure.h"
#include "wire/name.h"

struct auto_routes {
    struct finder *finder;
    pthread_mutex_t lock;
    sleet_endpoint *endpoint; /* NULL until there is a peer */
    sleet_peer peer;
    char text[CONFIG_TEXT_BYTES];
};

bool via_is_auto(const char *text)
{
    char word[sizeof "auto"], more;
    return text && sscanf(text, " %4s %c", word, &more) == 1 && strcasecmp(word, "auto") == 0;
}

/* A peer that has left is the command's to notice. */
static void apply(const struct auto_routes *routes)
{
    if (!routes->endpoint || !*routes->text)
        return;
    struct sleet_error error;
    int status = sleet_peer_set_routes(routes->endpoint, routes->peer, routes->text, &error);
    if (status < 0 && status != SLEET_ERROR_UNKNOWN_PEER)
        fail("cannot change routes: %s", error.reason);
}

static void take_routes(void *context, const char *text)
{
    struct auto_routes *routes = context;
    pthread_mutex_lock(&routes->lock);
    snprintf(routes->text, sizeof routes->text, "%s", text);
    apply(routes);
    pthread_mutex_unlock(&routes->lock);
}

int auto_routes_start(sleet_options *options, const struct sleet_name *destination, bool json,
                      struct auto_routes **started)
{
    *started = NULL;
    struct config config;
    int code = flags_resolve_options(options, &config);
    if (code != EXIT_OK)
        return code;
    if (!via_is_auto(config.via))
        return nodes_arguments.nodes ? fail_usage("--nodes is for --via auto") : EXIT_OK;
    struct sleet_error error;
    int status = sleet_options_set(options, "via", "direct", &error);
    if (status < 0)
        return fail_setup(status, &error);
    struct identity identity;
    if (!name_read(destination, &identity) || !identity.host_count)
        return fail_usage("--via auto needs a host to find routes to");
    struct auto_routes *routes = malloc(sizeof *routes);
    if (!routes)
        return fail("out of memory");
    *routes = (struct auto_routes){.lock = PTHREAD_MUTEX_INITIALIZER};
    struct address address = identity_address(&identity);
    code = finder_start(&address, config.key_file, json, take_routes, routes, &routes->finder);
    if (code == EXIT_OK)
        *started = routes;
    else
        free(routes);
    return code;
}

void auto_routes_steer(struct auto_routes *routes, sleet_endpoint *endpoint, sleet_peer peer)
{
    if (!routes)
        return;
    pthread_mutex_lock(&routes->lock);
    routes->endpoint = endpoint;
    routes->peer = peer;
    apply(routes);
    pthread_mutex_unlock(&routes->lock);
}

void auto_routes_stop(struct auto_routes *routes)
{
    if (routes)
        finder_stop(routes->finder);
    free(routes);
}
