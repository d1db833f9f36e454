/* Puts a node's files in force. */
#include "cli/node/node.h"
#include "io/key_file.h"

#include <stdlib.h>

bool daemon_load(struct daemon *daemon, struct sleet_error *error)
{
    struct relay_rules rules = {calloc(1, sizeof *rules.tenants), 1, NULL, 0};
    struct key key;
    bool loaded = !daemon->node.config.key_file[0] ||
                  (key_file_read(daemon->node.config.key_file, &key, error) == SLEET_OK &&
                   relay_tenant_set_key(rules.tenants, &key, daemon->seed));
    if (loaded && daemon->node.config.key_file[0])
        relay_swap_rules(&daemon->relay, &rules);
    rules_free(&rules);
    return loaded;
}

bool node_allows(const struct node *node, sleet_tenant tenant, const struct host *host)
{
    return !tenant &&
           policy_allows(&(struct policy){0}, host, host_is_loopback(&node->listen.host));
}
