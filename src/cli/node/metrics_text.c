/* Counters in Prometheus's text format, version 0.0.4. The tables that define the counters give the
 * metrics their names and their help. */
#include "cli/node/metrics.h"

#include "overlay/relay/counters.h"

#include <ctype.h>
#include <stdio.h>

enum { TEXT_BYTES = 256 };

/* The metrics whose names begin with "sleet_" and `group`. */
struct section {
    struct evbuffer *page;
    const char *group;
    const struct service_counter *described; /* or NULL */
    const char *other_help;                  /* if set, all the others are counters */
};

/* Help escapes the first two, and a label's value all three. */
static void put_escaped(struct evbuffer *page, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            evbuffer_add(page, "\\", 1);
        evbuffer_add(page, *text == '\n' ? "n" : text, 1);
    }
}

/* The unit comes last, before "_total": wire_bytes_sent gives wire_sent_bytes_total. */
static void name_metric(const char *group, const char *counter, bool is_total,
                        char name[TEXT_BYTES])
{
    static const char UNIT[] = "bytes_";
    const char *unit = strstr(counter, UNIT);
    snprintf(name, TEXT_BYTES, "sleet_%s_%.*s%s%s%s", group, unit ? (int)(unit - counter) : 0,
             counter, unit ? unit + strlen(UNIT) : counter, unit ? "_bytes" : "",
             is_total ? "_total" : "");
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
}

static void put_heading(struct evbuffer *page, const char *name, const char *help, const char *type)
{
    evbuffer_add_printf(page, "# HELP %s ", name);
    put_escaped(page, help, "\\\n");
    evbuffer_add_printf(page, "\n# TYPE %s %s\n", name, type);
}

static void begin_metric(const struct section *section, const char *counter, char name[TEXT_BYTES])
{
    const struct service_counter *known = section->described;
    while (known && known->name && strcmp(known->name, counter) != 0)
        known++;
    const char *help = known && known->name ? known->help : section->other_help;
    bool is_gauge = known && known->name && known->is_gauge;
    name_metric(section->group, counter, help && !is_gauge, name);
    if (help)
        put_heading(section->page, name, help, is_gauge ? "gauge" : "counter");
    else
        put_heading(section->page, name, "A number that the service reports", "untyped");
}

/* `label` may be NULL. */
static void put_sample(struct evbuffer *page, const char *name, const char *label,
                       const char *label_value, const json_t *number)
{
    evbuffer_add_printf(page, "%s", name);
    if (label) {
        evbuffer_add_printf(page, "{%s=\"", label);
        put_escaped(page, label_value, "\\\n\"");
        evbuffer_add_printf(page, "\"}");
    }
    if (json_is_integer(number))
        evbuffer_add_printf(page, " %" JSON_INTEGER_FORMAT "\n", json_integer_value(number));
    else
        evbuffer_add_printf(page, " %.17g\n", json_number_value(number));
}

static void put_number(const struct section *section, const char *counter, const json_t *number)
{
    if (!json_is_number(number))
        return;
    char name[TEXT_BYTES];
    begin_metric(section, counter, name);
    put_sample(section->page, name, NULL, NULL, number);
}

/* Has the numbers of one counter, in each member of `table`, stand together as the format asks. */
static void put_labelled(const struct section *section, const char *label, json_t *table)
{
    const char *member, *counter;
    json_t *numbers, *number, *counters = json_object();
    json_object_foreach(table, member, numbers) json_object_update_missing(counters, numbers);
    json_object_foreach(counters, counter, number)
    {
        char name[TEXT_BYTES];
        begin_metric(section, counter, name);
        json_object_foreach(table, member, numbers)
        {
            if (json_is_number(json_object_get(numbers, counter)))
                put_sample(section->page, name, label, member, json_object_get(numbers, counter));
        }
    }
    json_decref(counters);
}

static void put_endpoint(struct evbuffer *page, json_t *numbers)
{
    const struct sleet_counter_description *counter;
    for (size_t index = 0; (counter = sleet_counter_describe(index)); index++)
        put_number(&(struct section){page, "endpoint", NULL, counter->help}, counter->name,
                   json_object_get(numbers, counter->name));
}

static void put_relay(struct evbuffer *page, json_t *counters)
{
    static const struct {
        const char *stage, *name, *group, *help;
    } STAGES[] = {
#define STAGE_ENTRY(stage, name, help) \
    {#stage, #name, "relay_" #stage, "Packets at the relay's " #stage " stage: " help},
        RELAY_COUNTER_TABLE(STAGE_ENTRY)
#undef STAGE_ENTRY
    };
    static const struct service_counter TENANTS[] = {
        {"packets", "A tenant's packets that the relay forwarded", false},
        {"bytes", "UDP payload of a tenant's packets that the relay forwarded", false},
        {"registered", "A tenant's endpoints that are registered with the relay", true},
        {0},
    };
    json_t *stages = json_object_get(counters, "stages");
    for (size_t index = 0; index < ARRAY_LENGTH(STAGES); index++)
        put_number(
            &(struct section){page, STAGES[index].group, NULL, STAGES[index].help},
            STAGES[index].name,
            json_object_get(json_object_get(stages, STAGES[index].stage), STAGES[index].name));
    put_labelled(&(struct section){page, "relay_tenant", TENANTS, NULL}, "tenant",
                 json_object_get(counters, "tenants"));
    put_labelled(&(struct section){page, "relay_function", NULL, "Counted by a relay's function"},
                 "function", json_object_get(counters, "functions"));
}

static void put_service(struct evbuffer *page, const struct node_service *service, json_t *numbers)
{
    struct section section = {page, service->name, service->described, NULL};
    const char *counter;
    json_t *number;
    json_object_foreach(numbers, counter, number) put_number(&section, counter, number);
    char group[TEXT_BYTES / 2];
    snprintf(group, sizeof group, "%s_tenant", service->name);
    section.group = group;
    put_labelled(&section, "tenant", json_object_get(numbers, "tenants"));
}

void metrics_write(struct evbuffer *page, json_t *counters,
                   const struct node_service *const *services)
{
    put_heading(page, "sleet_build_info", "The node's release, as a label", "gauge");
    evbuffer_add_printf(page, "sleet_build_info{version=\"%s\"} 1\n", sleet_version());
    json_t *by_service = json_object_get(counters, "services");
    put_endpoint(page, json_object_get(by_service, "endpoint"));
    put_relay(page, counters);
    for (; *services; services++)
        put_service(page, *services, json_object_get(by_service, (*services)->name));
}
