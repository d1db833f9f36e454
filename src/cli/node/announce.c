/* What a node prints, as text or as JSON. */
#include "cli/failure.h"
#include "cli/json_line.h"
#include "cli/node/node.h"
#include "endpoint/endpoint.h"
#include "io/clock.h"

#include <inttypes.h>

void daemon_announce_listening(const struct daemon *daemon)
{
    char address[ADDRESS_TEXT_BYTES];
    address_format(&daemon->node.listen, address);
    if (daemon->node.json)
        json_line_print(json_pack("{ss ss si sb}", "type", "listening", "address", address, "port",
                                  daemon->node.listen.port, "relay", daemon->node.relays));
    else
        printf("%s on %s\n", daemon->node.relays ? "Relaying" : "Listening", address);
}

void daemon_announce_reload(const struct daemon *daemon, const struct sleet_error *error)
{
    const struct relay_rules *rules = &daemon->relay.rules;
    if (error)
        fail("%s; the old configuration stays", error->reason);
    if (daemon->node.json && error)
        json_line_print(
            json_pack("{ss so}", "type", "not_reloaded", "detail", json_any_text(error->reason)));
    else if (daemon->node.json)
        json_line_print(json_pack("{ss sI sI}", "type", "reloaded", "tenants",
                                  (json_int_t)rules->tenant_count, "names",
                                  (json_int_t)rules->name_count));
    else if (!error)
        printf("Reloaded. Tenants: %zu; bindings and functions: %zu\n", rules->tenant_count,
               rules->name_count);
}

static void add_count(json_t *table, const char *group, const char *name, uint64_t count)
{
    if (!json_object_get(table, group))
        json_object_set_new(table, group, json_object());
    json_object_set_new(json_object_get(table, group), name, json_integer((json_int_t)count));
}

static json_t *count_stages(struct daemon *daemon)
{
    struct relay_counters counters = relay_read_counters(&daemon->relay);
    json_t *table = json_object();
#define ADD_COUNT(stage, name, help) add_count(table, #stage, #name, counters.stage##_##name);
    RELAY_COUNTER_TABLE(ADD_COUNT)
#undef ADD_COUNT
    return table;
}

static json_t *count_tenants(const struct relay_rules *rules)
{
    json_t *table = json_object();
    for (size_t index = 0; index < rules->tenant_count; index++) {
        struct tenant_state *state = rules->tenants[index].state;
        const char *name = *rules->tenants[index].name ? rules->tenants[index].name : "(key-file)";
        add_count(table, name, "packets", state->packets);
        add_count(table, name, "bytes", state->bytes);
        add_count(table, name, "registered", registry_count(&state->registry, monotonic_ns()));
    }
    return table;
}

static json_t *count_functions(const struct relay_rules *rules)
{
    json_t *table = json_object();
    for (size_t index = 0; index < rules->name_count; index++) {
        const struct relay_name *name = &rules->names[index];
        struct function *function = name->function;
        if (!function)
            continue;
        pthread_mutex_lock(&function->lock);
        for (size_t at = 0; at < MAX_FUNCTION_COUNTERS && function->kind->counters[at]; at++)
            add_count(table, name->text, function->kind->counters[at], function->counters[at]);
        pthread_mutex_unlock(&function->lock);
    }
    return table;
}

static json_t *count_services(const struct daemon *daemon, json_t *table)
{
    for (size_t index = 0; index < daemon->hosted_count; index++) {
        const struct hosted *hosted = &daemon->hosted[index];
        if (hosted->service->counters)
            json_object_set_new(table, hosted->service->name,
                                hosted->service->counters(hosted->state));
    }
    return table;
}

/* With one turn of the lock, which a busy service seldom leaves free. */
static json_t *count_endpoint(const struct node *node)
{
    struct counters counters = {0};
    if (endpoint_enter(node->endpoint) == SLEET_OK) {
        counters = node->endpoint->engine.counters;
        endpoint_leave(node->endpoint);
    }
    json_t *table = json_object();
#define ADD_COUNT(name, help) add_count(table, "endpoint", #name, counters.name);
    COUNTER_TABLE(ADD_COUNT)
#undef ADD_COUNT
    return table;
}

/* Text leaves out what is 0, so that a drop stands out. */
static void print_table(const char *kind, json_t *table)
{
    const char *group, *name;
    json_t *counts, *count;
    json_object_foreach(table, group, counts)
    {
        json_object_foreach(counts, name, count)
        {
            if (json_number_value(count) > 0)
                printf("%-9s %-12s %-26s %15.0f\n", kind, group, name, json_number_value(count));
        }
    }
}

json_t *daemon_read_counters(struct daemon *daemon)
{
    const struct relay_rules *rules = &daemon->relay.rules;
    json_t *services = count_services(daemon, count_endpoint(&daemon->node));
    pthread_mutex_lock(&daemon->rules_lock);
    /* First, since it waits for each worker to count what it has sent, for the tenants too. */
    json_t *stages = count_stages(daemon);
    json_t *all =
        json_pack("{ss so so so so}", "type", "counters", "stages", stages, "tenants",
                  count_tenants(rules), "functions", count_functions(rules), "services", services);
    pthread_mutex_unlock(&daemon->rules_lock);
    return all;
}

void daemon_announce_counters(struct daemon *daemon)
{
    json_t *all = daemon_read_counters(daemon);
    if (daemon->node.json) {
        json_line_print(all);
        return;
    }
    puts("Counters that are not 0:");
    print_table("stage", json_object_get(all, "stages"));
    print_table("tenant", json_object_get(all, "tenants"));
    print_table("function", json_object_get(all, "functions"));
    print_table("service", json_object_get(all, "services"));
    json_decref(all);
}
