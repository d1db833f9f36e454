/* Where nodes are found: a file, or etcd. A thread of its own follows it, so that neither a
 * resolver nor an outage holds up probes. While it cannot be read, the last list stands. */
#pragma once

#include "overlay/directory/etcd.h"

#define DEFAULT_NODE_FILE "/etc/sleet/nodes"

struct directory_settings {
    const char *place;         /* a file, or etcd's URLs. It must outlive the directory */
    struct etcd_settings etcd; /* but for its `urls` */
    struct address advertised; /* to register with etcd, unless its port is 0 */
    bool allows_loopback;      /* in etcd's entries */
    bool may_be_missing;       /* of a file */
    /* Told, on the directory's thread, when trouble begins and when it ends. */
    void (*warn)(const char *message);
};

struct directory;

bool directory_is_etcd(const char *place);

/* A file that is wrong fails here. An etcd that is down does not. Returns a status. */
int directory_open(const struct directory_settings *settings, struct directory **opened,
                   struct sleet_error *error);
void directory_close(struct directory *directory);

/* True, with the list, if that has been read or has changed since the last call. */
bool directory_take_change(struct directory *directory, struct node_list *list);
