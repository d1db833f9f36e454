/* The flags that say where nodes are found, which every command that looks for them shares. */
#pragma once

#include "cli/flags.h"
#include "overlay/directory/directory.h"

/* Each is NULL unless its flag was given. */
struct nodes_arguments {
    const char *nodes, *etcd_ca, *etcd_cert, *etcd_key;
};

extern struct nodes_arguments nodes_arguments;

/* For a table of flags. */
/* clang-format off */
#define NODES_FLAGS                                                                               \
    {"nodes", "FILE|URLS", "Where relays are listed: a file, or etcd's URLs with ',' between "    \
     "them (SLEET_NODES; default " DEFAULT_NODE_FILE ")", &nodes_arguments.nodes},                \
    {"etcd-ca", "FILE", "The CA that etcd's certificate must come from (SLEET_ETCD_CA; default "  \
     "the system's)", &nodes_arguments.etcd_ca},                                                  \
    {"etcd-cert", "FILE", "The certificate to show etcd (SLEET_ETCD_CERT)",                       \
     &nodes_arguments.etcd_cert},                                                                 \
    {"etcd-key", "FILE", "That certificate's private key (SLEET_ETCD_KEY)",                       \
     &nodes_arguments.etcd_key}
/* clang-format on */

/* From the flags and their variables. Only the default file may be missing. */
struct directory_settings nodes_settings(void);

/* A flag's text, or else its variable's, or else NULL. */
const char *flag_or_variable(const char *text, const char *variable);
