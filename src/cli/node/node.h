/* The parts of `sleet node`. */
#pragma once

#include "cli/node/config.h"
#include "cli/node/service.h"
#include "cli/tenants.h"
#include "overlay/relay/relay.h"

enum { MAX_SERVICES = 8 };

struct hosted {
    const struct node_service *service;
    struct daemon *daemon;
    void *state;
    pthread_t thread;
    bool started, running;
    int exit_code;
};

struct daemon {
    struct node node;
    const char *config_path;          /* NULL for none */
    struct node_config next_config;   /* read, but not yet in force */
    struct service_settings settings; /* from the first reading */
    uint64_t workers;
    bool insecure;
    uint64_t seed;
    struct derived_keys own_keys; /* of --key-file */
    struct hosted hosted[MAX_SERVICES];
    size_t hosted_count;
    struct relay relay;
    atomic_bool serving;        /* the services and the workers have all started */
    struct tenants tenants;     /* the endpoint's */
    pthread_mutex_t rules_lock; /* between a reload and those who read the counters */
    /* Between a reload and node_allows(). The endpoint's and the workers' are taken under it. */
    pthread_mutex_t policy_lock;
};

/* daemon.c. Until SIGINT or SIGTERM. Returns an enum exit_code. */
int daemon_run(struct daemon *daemon);

/* load.c. Reads --config for the first time, and gives the services' flags its settings. */
bool daemon_read_config(struct daemon *daemon, struct sleet_error *error);

/* Puts what was read in force. */
bool daemon_load(struct daemon *daemon, struct sleet_error *error);

/* Reads --config again, and puts it in force. A failure changes nothing. */
bool daemon_reload(struct daemon *daemon, struct sleet_error *error);

/* settings.c. The reason for a failure begins "line N: ". */
bool settings_check(const struct service_settings *settings, struct sleet_error *error);
bool settings_equal(const struct service_settings *a, const struct service_settings *b);

/* Once they are checked. The command line comes first, and relative paths start from `folder`. */
bool settings_take(struct service_settings *settings, const char *folder,
                   struct sleet_error *error);

static inline bool daemon_has_keys(const struct daemon *daemon)
{
    return daemon->config_path || daemon->node.config.key_file[0];
}

/* announce.c */
void daemon_announce_listening(const struct daemon *daemon);

/* `error` is NULL if it worked. */
void daemon_announce_reload(const struct daemon *daemon, const struct sleet_error *error);
void daemon_announce_counters(struct daemon *daemon);

/* The object that --json prints. Any thread may ask, once the node is serving. */
json_t *daemon_read_counters(struct daemon *daemon);
