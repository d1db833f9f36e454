/* The few calls that the directory makes of etcd, through its v3 JSON gateway. Each blocks, for two
 * seconds a member at most, and returns false with a reason if no member did as it was asked. */
#pragma once

#include "overlay/directory/node_list.h"

#include <stdatomic.h>

#define ETCD_PREFIX "/sleet/nodes/"

enum { ETCD_LEASE_SECONDS = 5, MAX_ETCD_MEMBERS = 9 };

struct etcd_settings {
    const char *urls; /* of its members, with ',' between them */
    /* Each may be NULL. */
    const char *ca_file, *certificate_file, *key_file;
};

struct etcd;

/* Sends nothing yet. A call gives up soon after `*cancelled` is set. Returns a status. */
int etcd_open(const struct etcd_settings *settings, const atomic_bool *cancelled,
              struct etcd **opened, struct sleet_error *error);
void etcd_close(struct etcd *etcd);

/* Makes or renews the node's entry. `is_missing` is for one that somebody has deleted. */
bool etcd_register(struct etcd *etcd, const struct address *node, bool is_missing,
                   struct sleet_error *error);

/* Removes the entry, even after a cancellation, but waits only briefly. */
void etcd_withdraw(struct etcd *etcd);

struct etcd_listing {
    struct node_list list;
    size_t ignored; /* entries that name no node that we may send to */
    bool has_more;  /* than MAX_NODES */
};

bool etcd_list(struct etcd *etcd, bool allows_loopback, struct etcd_listing *listing,
               struct sleet_error *error);

/* Reads the gateway's answer to a range. Hosts must be numbers, so it asks no resolver. */
bool etcd_listing_parse(const char *text, size_t length, bool allows_loopback,
                        struct etcd_listing *listing);
