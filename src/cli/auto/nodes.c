#include "cli/auto/nodes.h"

#include <stdlib.h>

#include "cli/failure.h"

struct nodes_arguments nodes_arguments;

const char *flag_or_variable(const char *text, const char *variable)
{
    if (!text)
        text = secure_getenv(variable);
    return text && *text ? text : NULL;
}

static void warn(const char *message)
{
    fail("%s", message);
}

struct directory_settings nodes_settings(void)
{
    const struct nodes_arguments *given = &nodes_arguments;
    const char *place = flag_or_variable(given->nodes, "SLEET_NODES");
    return (struct directory_settings){
        .place = place ? place : DEFAULT_NODE_FILE,
        .etcd = {.ca_file = flag_or_variable(given->etcd_ca, "SLEET_ETCD_CA"),
                 .certificate_file = flag_or_variable(given->etcd_cert, "SLEET_ETCD_CERT"),
                 .key_file = flag_or_variable(given->etcd_key, "SLEET_ETCD_KEY")},
        .may_be_missing = !place,
        .warn = warn,
    };
}
