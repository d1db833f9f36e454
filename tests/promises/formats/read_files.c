/* What users keep: key files, configuration, lists, and names. */
#include "formats.h"

#include "cli/node/config.h"
#include "overlay/directory/node_list.h"
#include "wire/name.h"

struct derived_keys tenant_keys;

static void require_parsed(bool parsed, const struct sleet_error *error)
{
    if (!parsed)
        mean("REFUSED: %s", error->reason);
    REQUIRE(parsed);
}

void read_key_file(struct sample sample)
{
    struct key key;
    REQUIRE(!key_parse((const char *)sample.bytes, sample.length, &key));
    key_derive(&key, &tenant_keys);
    mean("key with the ID %016" PRIx64, tenant_keys.id);
}

void read_name(struct sample sample)
{
    struct sleet_name name;
    struct identity identity;
    REQUIRE(sample.length == sizeof name);
    memcpy(&name, sample.bytes, sizeof name);
    REQUIRE(name_read(&name, &identity));
    mean_identity(&identity);
    name_write(&name, &identity);
    mean_rewritten(sample, name.bytes, sizeof name);
}

static void mean_tenants(const struct tenant_list *list)
{
    for (const struct listed_tenant *tenant = list->tenants; tenant < list->tenants + list->count;
         tenant++) {
        mean("tenant %s: key file '%s', weight %u, up to %" PRIu64 " bit/s", tenant->name,
             tenant->key_file, tenant->share.weight, tenant->share.bits_per_second);
        if (tenant->has_quota)
            mean("  with a quota of %" PRIu64 " bytes", tenant->quota_bytes);
    }
}

void read_tenant_list(struct sample sample)
{
    struct tenant_list list;
    struct sleet_error error;
    require_parsed(tenant_list_parse((const char *)sample.bytes, sample.length, &list, &error),
                   &error);
    mean_tenants(&list);
    tenant_list_free(&list);
}

static void mean_policy(const struct relay_tenant *tenant)
{
    static const char *const HOSTS[] = {"10.1.2.3",    "11.1.2.3",    "192.0.2.7",
                                        "2001:db8::1", "2001:db9::1", "127.0.0.1"};
    for (size_t index = 0; index < ARRAY_LENGTH(HOSTS); index++) {
        struct host host = host_from_text(HOSTS[index]);
        mean("%s %s go to %s", tenant->name,
             policy_allows(&tenant->policy, &host, false) ? "may" : "may not", HOSTS[index]);
    }
}

static void mean_name(const struct relay_rules *rules, const struct relay_name *name)
{
    mean("@%s is a %s", name->text, name->function ? name->function->kind->name : "binding");
    for (size_t index = 0; index < rules->tenant_count; index++)
        if (relay_name_is_for(name, &rules->tenants[index]))
            mean("  for %s", rules->tenants[index].name);
    for (size_t index = 0; index < name->route.count; index++) {
        const struct relay_name *step = rules_find_name(rules, &name->route.segments[index]);
        if (step)
            mean("  through @%s", step->text);
        else
            mean_address("  through", &name->route.segments[index]);
    }
}

void read_node_config(struct sample sample)
{
    struct node_config config;
    struct sleet_error error;
    require_parsed(node_config_parse((const char *)sample.bytes, sample.length, &config, &error),
                   &error);
    for (size_t index = 0; index < config.services.count; index++) {
        const struct service_setting *setting = &config.services.settings[index];
        mean("service %s: %s is '%s'", setting->service, setting->name, setting->value);
    }
    mean_tenants(&config.tenants);
    for (size_t index = 0; index < config.rules.tenant_count; index++)
        mean_policy(&config.rules.tenants[index]);
    for (size_t index = 0; index < config.rules.name_count; index++)
        mean_name(&config.rules, &config.rules.names[index]);
    node_config_free(&config);
}

void read_node_list(struct sample sample)
{
    struct node_list list = {0};
    struct sleet_error error;
    require_parsed(node_list_parse((const char *)sample.bytes, sample.length, &list, &error),
                   &error);
    for (size_t index = 0; index < list.count; index++)
        mean_address("node", &list.nodes[index]);
}
