/* Puts a node's configuration in force, for its relay and its endpoint alike. */
#include "base/error.h"
#include "cli/node/config.h"
#include "cli/node/node.h"

#include <limits.h>
#include <stdlib.h>

static bool out_of_memory(struct sleet_error *error)
{
    error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    return false;
}

static bool read_keys(const struct daemon *daemon, struct node_config *config,
                      struct sleet_error *error)
{
    bool sound = true;
    struct key key;
    for (size_t index = 0; sound && index < config->tenants.count; index++) {
        struct listed_tenant *listed = &config->tenants.tenants[index];
        struct relay_tenant *tenant = &config->rules.tenants[listed->place];
        sound = tenants_read_key(&daemon->tenants, listed, &key, error) &&
                (relay_tenant_set_key(tenant, &key, daemon->seed) || out_of_memory(error));
        tenant->bits_per_second = listed->share.bits_per_second;
        listed->key_id = tenant->key_id;
    }
    wipe(&key, sizeof key);
    rules_sort_tenants(&config->rules);
    return sound;
}

/* A section with the same key speaks for it. */
static bool add_own_tenant(struct daemon *daemon, struct relay_rules *rules,
                           struct sleet_error *error)
{
    if (!daemon->node.config.key_file[0] || rules_find_tenant(rules, daemon->own_key_id))
        return true;
    struct relay_tenant *tenants =
        reallocarray(rules->tenants, rules->tenant_count + 1, sizeof *tenants);
    if (!tenants)
        return out_of_memory(error);
    rules->tenants = tenants;
    struct relay_tenant *own = memset(&tenants[rules->tenant_count++], 0, sizeof *own);
    if (!relay_tenant_set_key(own, &daemon->own_key, daemon->seed))
        return out_of_memory(error);
    rules_sort_tenants(rules);
    return true;
}

static bool read_file(struct daemon *daemon, struct node_config *config, struct sleet_error *error)
{
    const char *path = daemon->config_path, *slash = strrchr(path, '/');
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash + 1 - path) : 0, path);
    size_t length;
    char *text = ini_file_load(path, &length, error);
    bool parsed = text && node_config_parse(text, length, config, error);
    free(text);
    return parsed && read_keys(daemon, config, error) &&
           rules_start(&config->rules, &daemon->relay.rules, folder, error);
}

bool daemon_load(struct daemon *daemon, struct sleet_error *error)
{
    struct node_config config = {0};
    struct sleet_error cause;
    bool loaded = (!daemon->config_path || read_file(daemon, &config, &cause)) &&
                  add_own_tenant(daemon, &config.rules, &cause);
    pthread_mutex_lock(&daemon->rules_lock);
    loaded = loaded && tenants_apply(&daemon->tenants, &config.tenants, &cause);
    if (loaded)
        relay_swap_rules(&daemon->relay, &config.rules);
    pthread_mutex_unlock(&daemon->rules_lock);
    if (!loaded)
        error_set(error, SLEET_ERROR_INVALID, "%s: %s",
                  daemon->config_path ? daemon->config_path : "--key-file", cause.reason);
    rules_tick(&config.rules, stderr);
    node_config_free(&config);
    return loaded;
}

bool node_allows(const struct node *node, sleet_tenant tenant, const struct host *host)
{
    struct daemon *daemon = CONTAINER_OF(node, struct daemon, node);
    bool on_loopback = host_is_loopback(&node->listen.host);
    if (!daemon_has_keys(daemon))
        return policy_allows(&(struct policy){0}, host, on_loopback);
    pthread_mutex_lock(&daemon->rules_lock);
    const struct listed_tenant *listed = tenants_find(&daemon->tenants, tenant);
    const struct relay_tenant *found =
        listed || !tenant
            ? rules_find_tenant(&daemon->relay.rules, listed ? listed->key_id : daemon->own_key_id)
            : NULL;
    bool allowed = found && policy_allows(&found->policy, host, on_loopback);
    pthread_mutex_unlock(&daemon->rules_lock);
    return allowed;
}
