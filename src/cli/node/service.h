/* What `sleet node` and the services that it hosts know of each other. A service is one constant
 * `struct node_service`, listed in services.c. */
#pragma once

#include "base/address.h"
#include "base/config.h"
#include "cli/flags.h"
#include "cli/tenant_list.h"

#include <jansson.h>

/* Lets a service see completions that another reads. `take` is NULL if there is none. */
struct node_guest {
    bool (*take)(void *state, const struct sleet_completion *completion);
    void *state;
};

struct node {
    const sleet_options *options;
    struct config config;  /* the same, with their variables taken */
    struct address listen; /* as bound: the port is never 0, and the host may be a wildcard */
    /* On `listen`, with the tenants of --key-file and --config. */
    sleet_endpoint *endpoint;
    size_t endpoint_users; /* with two, the later one reads the completions and the other is its
                              guest */
    struct node_guest guest;
    int stop_descriptor; /* becomes readable, and stays so, when the services are to end */
    bool relays;
    bool json;
};

struct node_tenant {
    char name[TENANT_NAME_LENGTH + 1];
    bool has_quota;
    sleet_tenant number;
    uint64_t key_id; /* 0 for no key */
    uint64_t quota_bytes;
};

/* The endpoint's tenants in order of number, for the caller to free; NULL without memory. Only
 * `start` and `reload` may ask. */
struct node_tenant *node_list_tenants(const struct node *node, size_t *count);

/* Whether a tenant of the endpoint may have traffic sent to a host. Any thread may ask. */
bool node_allows(const struct node *node, sleet_tenant tenant, const struct host *host);

/* What `--metrics` says of one of a service's counters. A size's name ends with "_bytes". */
struct service_counter {
    const char *name;
    const char *help;
    bool is_gauge; /* it may fall, too */
};

struct node_service {
    const char *name;         /* the key of its counters */
    const struct flag *flags; /* ends with an entry without a name; `text` points to statics */
    bool needs_endpoint;      /* it takes the endpoint's completions */

    /* After the flags are parsed: whether they ask for this service. */
    bool (*wanted)(void);

    /* May be NULL. Judges the flags before anything is opened. Returns an enum exit_code. */
    int (*check)(void);

    /* Returns an enum exit_code, having printed why if that is not EXIT_OK. If it has set `*state`,
     * `stop` is called even after a failure. The endpoint takes no callers yet. */
    int (*start)(const struct node *node, void **state);

    /* On a thread of its own, with signals blocked, until `stop_descriptor` is readable. To return
     * sooner ends the node. Returns an enum exit_code. */
    int (*run)(void *state);

    /* May be NULL. For a service that can be a guest: handles a completion if it is its own. */
    bool (*complete)(void *state, const struct sleet_completion *completion);

    /* May be NULL. Called from another thread after a reload. Returns an enum exit_code. */
    int (*reload)(void *state);

    /* May be NULL. Called from any worker, between `start` and `stop`, with a packet that is for
     * the node itself, has a good token, and starts with a byte from 0x52 to 0x7f. `reply` has room
     * for `length` bytes. Returns the length of the reply, which retraces the route, or 0. */
    size_t (*answer)(void *state, const uint8_t *query, size_t length, uint8_t *reply);

    /* May be NULL. An object of numbers, asked for from another thread while `run` runs. */
    json_t *(*counters)(void *state);
    const struct service_counter *described; /* ends with an entry without a name */

    /* After `run` has returned, if it was called, and after the endpoint has closed. */
    void (*stop)(void *state);
};

/* Ends with NULL. */
extern const struct node_service *const NODE_SERVICES[];
