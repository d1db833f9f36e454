#include "overlay/relay/rules.h"

#include "base/error.h"

#include <stdlib.h>

bool relay_tenant_set_key(struct relay_tenant *tenant, const struct derived_keys *keys,
                          uint64_t seed)
{
    tenant->key_id = keys->id;
    tenant->seal = keys->seal;
    tenant->state = calloc(1, sizeof *tenant->state);
    if (tenant->state)
        registry_init(&tenant->state->registry, seed);
    return tenant->state;
}

struct function *function_new(const struct function_kind *kind)
{
    struct function *function = malloc(sizeof *function);
    void *state = calloc(1, kind->state_bytes + 1);
    if (!function || !state) {
        free(function);
        free(state);
        return NULL;
    }
    *function = (struct function){.kind = kind, .lock = PTHREAD_MUTEX_INITIALIZER, .state = state};
    return function;
}

static int compare_tenants(const void *left, const void *right)
{
    const struct relay_tenant *a = left, *b = right;
    return (a->key_id > b->key_id) - (a->key_id < b->key_id);
}

static int compare_key_with_tenant(const void *key_id, const void *tenant)
{
    uint64_t a = *(const uint64_t *)key_id, b = ((const struct relay_tenant *)tenant)->key_id;
    return (a > b) - (a < b);
}

static int compare_segment_with_name(const void *segment, const void *name)
{
    const struct address *a = segment, *b = &((const struct relay_name *)name)->segment;
    return a->port != b->port ? a->port - b->port : memcmp(&a->host, &b->host, sizeof a->host);
}

static int compare_names(const void *left, const void *right)
{
    const struct relay_name *a = left, *b = right;
    int order = compare_segment_with_name(&a->segment, b);
    return order ? order : a->line - b->line;
}

void rules_sort_tenants(struct relay_rules *rules)
{
    if (rules->tenant_count)
        qsort(rules->tenants, rules->tenant_count, sizeof *rules->tenants, compare_tenants);
}

void rules_sort_names(struct relay_rules *rules)
{
    if (rules->name_count)
        qsort(rules->names, rules->name_count, sizeof *rules->names, compare_names);
}

struct relay_tenant *rules_find_tenant(const struct relay_rules *rules, uint64_t key_id)
{
    return rules->tenant_count ? bsearch(&key_id, rules->tenants, rules->tenant_count,
                                         sizeof *rules->tenants, compare_key_with_tenant)
                               : NULL;
}

struct relay_name *rules_find_name(const struct relay_rules *rules, const struct address *segment)
{
    return rules->name_count ? bsearch(segment, rules->names, rules->name_count,
                                       sizeof *rules->names, compare_segment_with_name)
                             : NULL;
}

bool relay_name_is_for(const struct relay_name *name, const struct relay_tenant *tenant)
{
    if (!name->tenants)
        return true;
    char entry[RULE_NAME_BYTES + 2];
    snprintf(entry, sizeof entry, ",%s,", tenant->name);
    return strstr(name->tenants, entry);
}

static struct relay_name *equal_function(const struct relay_rules *old,
                                         const struct relay_name *name)
{
    struct relay_name *found = name->function ? rules_find_name(old, &name->segment) : NULL;
    bool equal = found && found->function && found->function->kind == name->function->kind &&
                 memcmp(found->function->settings, name->function->settings, HASH_BYTES) == 0;
    return equal ? found : NULL;
}

bool rules_start(struct relay_rules *rules, const struct relay_rules *old, const char *folder,
                 struct sleet_error *error)
{
    for (size_t index = 0; index < rules->name_count; index++) {
        const struct relay_name *name = &rules->names[index];
        struct function *function = name->function;
        struct sleet_error cause;
        if (!function || equal_function(old, name))
            continue;
        if (function->kind->start && !function->kind->start(function->state, folder, &cause)) {
            error_set(error, SLEET_ERROR_INVALID, "line %d: %s", name->line, cause.reason);
            return false;
        }
        function->started = true;
    }
    return true;
}

void rules_inherit(struct relay_rules *rules, struct relay_rules *old)
{
    for (size_t index = 0; index < rules->tenant_count; index++) {
        struct relay_tenant *tenant = &rules->tenants[index];
        struct relay_tenant *before = rules_find_tenant(old, tenant->key_id);
        if (before) {
            struct tenant_state *unused = tenant->state;
            tenant->state = before->state;
            before->state = unused;
        }
    }
    for (size_t index = 0; index < rules->name_count; index++) {
        struct relay_name *name = &rules->names[index], *before = equal_function(old, name);
        if (before) {
            struct function *unused = name->function;
            name->function = before->function;
            before->function = unused;
        }
    }
}

void rules_tick(const struct relay_rules *rules, FILE *log)
{
    for (size_t index = 0; index < rules->name_count; index++) {
        const struct function *function = rules->names[index].function;
        struct sleet_error error;
        if (function && function->started && function->kind->tick &&
            !function->kind->tick(function->state, &error))
            fprintf(log, "sleet: function %s: %s\n", rules->names[index].text, error.reason);
    }
}

static void function_free(struct function *function)
{
    if (!function)
        return;
    if (function->kind->stop)
        function->kind->stop(function->state);
    pthread_mutex_destroy(&function->lock);
    free(function->state);
    free(function);
}

void rules_free(struct relay_rules *rules)
{
    for (size_t index = 0; index < rules->tenant_count; index++) {
        struct relay_tenant *tenant = &rules->tenants[index];
        if (tenant->state)
            registry_free(&tenant->state->registry);
        free(tenant->state);
        free(tenant->policy.prefixes);
        wipe(&tenant->seal, sizeof tenant->seal);
    }
    for (size_t index = 0; index < rules->name_count; index++) {
        free(rules->names[index].tenants);
        function_free(rules->names[index].function);
    }
    free(rules->tenants);
    free(rules->names);
    *rules = (struct relay_rules){0};
}
