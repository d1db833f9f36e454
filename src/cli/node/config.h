/* A node's configuration file: tenants as in tenant_list.h, and what a node adds to them.
 *
 *     [blue]
 *     key-file = blue.key
 *     allow = 10.0.0.0/8, 2001:db8::/32
 *
 *     [service memory]
 *     memory = 4GiB
 *
 *     [function count]
 *     type = meter
 *
 *     [binding west]
 *     route = @count, 192.0.2.7:7534
 *     tenants = blue
 */
#pragma once

#include "cli/tenant_list.h"
#include "overlay/relay/rules.h"

enum { MAX_SERVICE_SETTINGS = 64 };

/* As it is in the file. settings.c knows what it means. */
struct service_setting {
    char service[INI_LINE_BYTES], name[INI_LINE_BYTES], value[INI_LINE_BYTES];
    int line;
    char *argument; /* what its flag was given, or NULL */
};

struct service_settings {
    struct service_setting *settings;
    size_t count;
};

/* All zeros is an empty one. */
struct node_config {
    struct service_settings services;
    struct tenant_list tenants;
    /* Its tenants are in the order of the file and have no keys yet, and no function has started.
     */
    struct relay_rules rules;
};

/* Opens no file, but may block to resolve a relay's name. A failure leaves `config` empty, and its
 * reason begins "line N: ". */
bool node_config_parse(const char *text, size_t length, struct node_config *config,
                       struct sleet_error *error);
void node_config_free(struct node_config *config);
void service_settings_free(struct service_settings *settings);
