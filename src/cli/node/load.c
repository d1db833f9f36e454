/* Puts a node's configuration in force, for its relay and its endpoint alike. */
#include "base/error.h"
#include "cli/failure.h"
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
    struct derived_keys keys;
    for (size_t index = 0; sound && index < config->tenants.count; index++) {
        struct listed_tenant *listed = &config->tenants.tenants[index];
        struct relay_tenant *tenant = &config->rules.tenants[listed->place];
        sound = tenants_read_key(&daemon->tenants, listed, &key, error);
        if (!sound)
            break;
        key_derive(&key, &keys);
        sound = relay_tenant_set_key(tenant, &keys, daemon->seed) || out_of_memory(error);
        tenant->bits_per_second = listed->share.bits_per_second;
        listed->key_id = tenant->key_id;
    }
    wipe(&key, sizeof key);
    wipe(&keys, sizeof keys);
    rules_sort_tenants(&config->rules);
    return sound;
}

/* A section with the same key speaks for it. */
static bool add_own_tenant(struct daemon *daemon, struct relay_rules *rules,
                           struct sleet_error *error)
{
    if (!daemon->node.config.key_file[0] || rules_find_tenant(rules, daemon->own_keys.id))
        return true;
    struct relay_tenant *tenants =
        reallocarray(rules->tenants, rules->tenant_count + 1, sizeof *tenants);
    if (!tenants)
        return out_of_memory(error);
    rules->tenants = tenants;
    struct relay_tenant *own = memset(&tenants[rules->tenant_count++], 0, sizeof *own);
    if (!relay_tenant_set_key(own, &daemon->own_keys, daemon->seed))
        return out_of_memory(error);
    rules_sort_tenants(rules);
    return true;
}

/* With its '/', or empty. */
static void find_folder(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    snprintf(folder, PATH_MAX, "%.*s", slash ? (int)(slash + 1 - path) : 0, path);
}

static bool give_up(struct daemon *daemon, const struct sleet_error *cause,
                    struct sleet_error *error)
{
    error_set(error, SLEET_ERROR_INVALID, "%s: %s",
              daemon->config_path ? daemon->config_path : "--key-file", cause->reason);
    node_config_free(&daemon->next_config);
    return false;
}

static bool read_file(struct daemon *daemon, struct sleet_error *error)
{
    size_t length;
    char *text = ini_file_load(daemon->config_path, &length, error);
    bool parsed = text && node_config_parse(text, length, &daemon->next_config, error);
    free(text);
    return parsed && settings_check(&daemon->next_config.services, error);
}

bool daemon_read_config(struct daemon *daemon, struct sleet_error *error)
{
    if (!daemon->config_path)
        return true;
    char folder[PATH_MAX];
    struct sleet_error cause;
    find_folder(daemon->config_path, folder);
    if (!read_file(daemon, &cause) || !settings_take(&daemon->next_config.services, folder, &cause))
        return give_up(daemon, &cause, error);
    daemon->settings = daemon->next_config.services;
    daemon->next_config.services = (struct service_settings){0};
    return true;
}

static bool start_rules(struct daemon *daemon, struct sleet_error *error)
{
    char folder[PATH_MAX];
    find_folder(daemon->config_path, folder);
    return read_keys(daemon, &daemon->next_config, error) &&
           rules_start(&daemon->next_config.rules, &daemon->relay.rules, folder, error);
}

bool daemon_load(struct daemon *daemon, struct sleet_error *error)
{
    struct node_config *config = &daemon->next_config;
    struct sleet_error cause;
    bool loaded = (!daemon->config_path || start_rules(daemon, &cause)) &&
                  add_own_tenant(daemon, &config->rules, &cause);
    pthread_mutex_lock(&daemon->rules_lock);
    pthread_mutex_lock(&daemon->policy_lock);
    loaded = loaded && tenants_apply(&daemon->tenants, &config->tenants, &cause);
    if (loaded)
        relay_swap_rules(&daemon->relay, &config->rules);
    pthread_mutex_unlock(&daemon->policy_lock);
    pthread_mutex_unlock(&daemon->rules_lock);
    rules_tick(&config->rules, stderr);
    if (!loaded)
        return give_up(daemon, &cause, error);
    node_config_free(config);
    return true;
}

bool daemon_reload(struct daemon *daemon, struct sleet_error *error)
{
    struct sleet_error cause;
    if (daemon->config_path && !read_file(daemon, &cause))
        return give_up(daemon, &cause, error);
    bool same_services = settings_equal(&daemon->settings, &daemon->next_config.services);
    if (!daemon_load(daemon, error))
        return false;
    if (!same_services)
        fail("%s: the changes to its [service] sections take effect when the node restarts",
             daemon->config_path);
    for (size_t index = 0; index < daemon->hosted_count; index++)
        if (daemon->hosted[index].service->reload)
            daemon->hosted[index].service->reload(daemon->hosted[index].state);
    return true;
}

struct node_tenant *node_list_tenants(const struct node *node, size_t *count)
{
    const struct daemon *daemon = CONTAINER_OF(node, struct daemon, node);
    const struct tenant_list *list = &daemon->tenants.list;
    struct node_tenant *tenants = calloc(list->count + 1, sizeof *tenants);
    *count = 0;
    if (!tenants)
        return NULL;
    if (!daemon_has_keys(daemon))
        tenants[(*count)++] = (struct node_tenant){.name = "(no key)"};
    else if (node->config.key_file[0] && !tenants_find(&daemon->tenants, 0))
        tenants[(*count)++] =
            (struct node_tenant){.name = "(key-file)", .key_id = daemon->own_keys.id};
    for (size_t index = 0; index < list->count; index++) {
        const struct listed_tenant *listed = &list->tenants[index];
        struct node_tenant *tenant = &tenants[(*count)++];
        *tenant = (struct node_tenant){.number = listed->number,
                                       .key_id = listed->key_id,
                                       .quota_bytes = listed->quota_bytes,
                                       .has_quota = listed->has_quota};
        memcpy(tenant->name, listed->name, sizeof tenant->name);
    }
    return tenants;
}

bool node_allows(const struct node *node, sleet_tenant tenant, const struct host *host)
{
    struct daemon *daemon = CONTAINER_OF(node, struct daemon, node);
    bool on_loopback = host_is_loopback(&node->listen.host);
    if (!daemon_has_keys(daemon))
        return policy_allows(&(struct policy){0}, host, on_loopback);
    pthread_mutex_lock(&daemon->policy_lock);
    const struct listed_tenant *listed = tenants_find(&daemon->tenants, tenant);
    const struct relay_tenant *found =
        listed || !tenant
            ? rules_find_tenant(&daemon->relay.rules, listed ? listed->key_id : daemon->own_keys.id)
            : NULL;
    bool allowed = found && policy_allows(&found->policy, host, on_loopback);
    pthread_mutex_unlock(&daemon->policy_lock);
    return allowed;
}
