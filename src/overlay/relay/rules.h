/* What a relay was told: its tenants, bindings and functions. Workers only read the rules. What
 * changes with traffic hangs from them, and passes to the next rules at a reload. */
#pragma once

#include "overlay/relay/function.h"
#include "overlay/relay/policer.h"
#include "overlay/relay/policy.h"
#include "overlay/relay/registry.h"
#include "wire/key.h"
#include "wire/route_list.h"

#include <stdio.h>

enum { MAX_NAMES = 1024, RULE_NAME_BYTES = MAX_SEGMENT_NAME_LENGTH + 1 };

struct tenant_state {
    struct registry registry;
    struct policer directions[2];
    struct policer refusals;
    _Atomic uint64_t packets, bytes; /* forwarded */
};

struct relay_tenant {
    char name[RULE_NAME_BYTES]; /* empty for that of --key-file, unless a section has its key */
    uint64_t key_id;
    struct hmac_key seal;
    struct policy policy;
    uint64_t bits_per_second; /* in each direction; 0 for no limit */
    struct tenant_state *state;
};

struct function {
    const struct function_kind *kind;
    pthread_mutex_t lock; /* over `process` and the counters */
    uint64_t counters[MAX_FUNCTION_COUNTERS];
    uint8_t settings[HASH_BYTES]; /* their digest: the same settings keep the same function */
    bool started;
    void *state;
};

/* A binding or a function. */
struct relay_name {
    char text[RULE_NAME_BYTES];
    struct address segment;
    int line;
    char *tenants;             /* who may use it, as ",blue,green,"; NULL for all */
    struct route route;        /* a binding's. Names at its start are functions of this relay */
    struct function *function; /* NULL for a binding */
};

/* All zeros has no tenants. */
struct relay_rules {
    struct relay_tenant *tenants; /* by key ID */
    size_t tenant_count;
    struct relay_name *names; /* by segment */
    size_t name_count;
};

/* False without memory. `seed` is secret. */
MUST_CHECK bool relay_tenant_set_key(struct relay_tenant *tenant, const struct derived_keys *keys,
                                     uint64_t seed);

/* NULL without memory. */
struct function *function_new(const struct function_kind *kind);

/* Lookups need these first. */
void rules_sort_tenants(struct relay_rules *rules);
void rules_sort_names(struct relay_rules *rules);
struct relay_tenant *rules_find_tenant(const struct relay_rules *rules, uint64_t key_id);
struct relay_name *rules_find_name(const struct relay_rules *rules, const struct address *segment);
bool relay_name_is_for(const struct relay_name *name, const struct relay_tenant *tenant);

/* Starts the functions that `old` has no equal of. A failure names the line. */
bool rules_start(struct relay_rules *rules, const struct relay_rules *old, const char *folder,
                 struct sleet_error *error);

/* Takes over the state of the tenants and the functions that stay. No worker may be using `old`. */
void rules_inherit(struct relay_rules *rules, struct relay_rules *old);

/* Lets the functions do their slow work, and tells `log` of their faults. */
void rules_tick(const struct relay_rules *rules, FILE *log);

void rules_free(struct relay_rules *rules);
