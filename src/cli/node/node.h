/* The parts of `sleet node`. */
#pragma once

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
    const char *config_path; /* NULL for none */
    uint64_t workers;
    bool insecure;
    uint64_t seed;
    struct key own_key; /* from --key-file, which is read once */
    uint64_t own_key_id;
    struct hosted hosted[MAX_SERVICES];
    size_t hosted_count;
    struct relay relay;
    struct tenants tenants;     /* the endpoint's */
    pthread_mutex_t rules_lock; /* between a reload and node_allows() */
};

/* Until SIGINT or SIGTERM. Returns an enum exit_code. */
int daemon_run(struct daemon *daemon);

/* Reads --config, and puts it in force. A failure changes nothing. */
bool daemon_load(struct daemon *daemon, struct sleet_error *error);

static inline bool daemon_has_keys(const struct daemon *daemon)
{
    return daemon->config_path || daemon->node.config.key_file[0];
}

void daemon_announce_listening(const struct daemon *daemon);

/* `error` is NULL if it worked. */
void daemon_announce_reload(const struct daemon *daemon, const struct sleet_error *error);
void daemon_announce_counters(struct daemon *daemon);
