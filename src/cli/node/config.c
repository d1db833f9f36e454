#include "cli/node/config.h"

#include "base/quantity.h"
#include "io/route_text.h"

#include <stdlib.h>
#include <strings.h>

#define SEPARATORS ", \t"

/* A binding's route may start with a function, which routes may do only after a relay. */
#define THIS_RELAY "[100::]:1,"

enum section { SECTION_TENANT, SECTION_BINDING, SECTION_FUNCTION, SECTION_SERVICE };

struct parser {
    struct node_config *config;
    enum section section;
    char service[INI_LINE_BYTES];
    bool incomplete; /* the last binding or function still lacks its route or its type */
};

static struct relay_name *last_name(const struct parser *parser)
{
    return &parser->config->rules.names[parser->config->rules.name_count - 1];
}

static bool end_section(struct ini_file *file)
{
    const struct parser *parser = file->context;
    return !parser->incomplete ||
           ini_reject(file, last_name(parser)->line,
                      parser->section == SECTION_BINDING ? "this binding has no route"
                                                         : "this function has no type");
}

/* What follows `word` and a space, or NULL. */
static const char *after_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    size_t spaces = strncasecmp(text, word, length) == 0 ? strspn(text + length, " \t") : 0;
    return spaces ? text + length + spaces : NULL;
}

static bool add_name(struct ini_file *file, enum section section, const char *text)
{
    struct parser *parser = file->context;
    struct relay_rules *rules = &parser->config->rules;
    struct relay_name name = {.line = file->line};
    if (!segment_from_name(text, strlen(text), &name.segment))
        return ini_reject(file, file->line, "a name must be 1 to %d letters, digits, '-' and '_'",
                          MAX_SEGMENT_NAME_LENGTH);
    if (rules->name_count == MAX_NAMES)
        return ini_reject(file, file->line, "there may be at most %d bindings and functions",
                          MAX_NAMES);
    if (!ini_grow(file, &rules->names, rules->name_count, sizeof name))
        return false;
    snprintf(name.text, sizeof name.text, "%s", text);
    rules->names[rules->name_count++] = name;
    parser->section = section;
    parser->incomplete = true;
    return true;
}

static bool take_section(struct ini_file *file, const char *title)
{
    struct parser *parser = file->context;
    struct relay_rules *rules = &parser->config->rules;
    const char *binding = after_word(title, "binding"), *function = after_word(title, "function");
    const char *service = after_word(title, "service");
    if (!end_section(file))
        return false;
    file->repeatable = service ? "plugin" : "allow";
    if (service) {
        parser->section = SECTION_SERVICE;
        snprintf(parser->service, sizeof parser->service, "%s", service);
        return true;
    }
    if (binding || function)
        return add_name(file, binding ? SECTION_BINDING : SECTION_FUNCTION,
                        binding ? binding : function);
    if (strpbrk(title, " \t"))
        return ini_reject(
            file, file->line,
            "a section is [TENANT], [service NAME], [binding NAME] or [function NAME]");
    if (!tenant_list_add(&parser->config->tenants, file, title) ||
        !ini_grow(file, &rules->tenants, rules->tenant_count, sizeof *rules->tenants))
        return false;
    struct relay_tenant *tenant = &rules->tenants[rules->tenant_count++];
    *tenant = (struct relay_tenant){0};
    snprintf(tenant->name, sizeof tenant->name, "%s", title);
    parser->section = SECTION_TENANT;
    return true;
}

/* An empty list would mean the default, which is the opposite of what it looks like. */
static bool take_allow(struct ini_file *file, struct policy *policy, const char *value)
{
    char list[INI_LINE_BYTES], *rest = NULL;
    snprintf(list, sizeof list, "%s", value);
    size_t before = policy->count;
    for (char *entry = strtok_r(list, SEPARATORS, &rest); entry;
         entry = strtok_r(NULL, SEPARATORS, &rest)) {
        if (policy->count == MAX_PREFIXES)
            return ini_reject(file, file->line, "a tenant has at most %d prefixes", MAX_PREFIXES);
        if (!ini_grow(file, &policy->prefixes, policy->count, sizeof *policy->prefixes))
            return false;
        const char *fault = prefix_parse(entry, &policy->prefixes[policy->count++]);
        if (fault)
            return ini_reject(file, file->line, "prefix %zu %s", policy->count - before, fault);
    }
    return policy->count > before || ini_reject(file, file->line, "allow needs a prefix");
}

static bool take_tenants(struct ini_file *file, struct relay_name *name, const char *value)
{
    if (!value[strspn(value, SEPARATORS)])
        return ini_reject(file, file->line, "tenants needs a tenant's name");
    name->tenants = malloc(strlen(value) + sizeof ",,");
    if (!name->tenants)
        return ini_reject(file, file->line, "out of memory");
    char *end = name->tenants;
    while (*(value += strspn(value, SEPARATORS))) {
        size_t length = strcspn(value, SEPARATORS);
        *end++ = ',';
        end = mempcpy(end, value, length);
        value += length;
    }
    memcpy(end, ",", sizeof ",");
    return true;
}

static bool take_route(struct ini_file *file, struct route *route, const char *value)
{
    if (strcasecmp(value, "direct") == 0)
        return true;
    char text[sizeof THIS_RELAY + INI_LINE_BYTES];
    snprintf(text, sizeof text, THIS_RELAY "%s", value);
    struct route_list list;
    int status = strchr(value, ';') ? SLEET_ERROR_INVALID : route_list_parse(text, &list, NULL);
    if (status == SLEET_ERROR_LIMIT)
        return ini_reject(file, file->line, "a binding's route has at most %d relays and names",
                          SLEET_MAX_ROUTE_SEGMENTS - 1);
    if (status == SLEET_ERROR_INVALID)
        return ini_reject(file, file->line,
                          "route must be 'direct', or relays and @names with ',' between them and "
                          "no relay twice");
    if (status != SLEET_OK)
        return ini_reject(file, file->line,
                          "a relay of this route is not HOST:PORT, or cannot be resolved");
    route->count = list.routes[0].count - 1;
    memcpy(route->segments, list.routes[0].segments + 1, route->count * sizeof *route->segments);
    return true;
}

static bool take_type(struct ini_file *file, struct relay_name *name, const char *value)
{
    char known[INI_LINE_BYTES] = "";
    for (const struct function_kind *const *kind = FUNCTION_KINDS; *kind; kind++) {
        if (strcasecmp((*kind)->name, value) == 0) {
            name->function = function_new(*kind);
            return name->function || ini_reject(file, file->line, "out of memory");
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", (*kind)->name);
    }
    return ini_reject(file, file->line, "type must be one of: %s", known);
}

static bool configure_function(struct ini_file *file, struct function *function,
                               const char *setting, const char *value)
{
    if (!function)
        return ini_reject(file, file->line, "a function's type must come before its settings");
    uint8_t digest[HASH_BYTES];
    hash_pair(setting, strlen(setting) + 1, value, strlen(value), digest);
    for (size_t index = 0; index < HASH_BYTES; index++)
        function->settings[index] ^= digest[index];
    const char *fault = function->kind->configure(function->state, setting, value);
    return !fault || ini_reject(file, file->line, "%s", fault);
}

static bool take_tenant_setting(struct ini_file *file, struct node_config *config,
                                const char *setting, const char *value)
{
    size_t count = config->tenants.count;
    if (count && strcmp(setting, "allow") == 0)
        return take_allow(file, &config->rules.tenants[count - 1].policy, value);
    if (!count || strcmp(setting, "quota") != 0)
        return tenant_list_set(&config->tenants, file, setting, value, "allow, quota, ");
    struct listed_tenant *tenant = &config->tenants.tenants[count - 1];
    tenant->has_quota = true;
    return quantity_parse_size(value, &tenant->quota_bytes) ||
           ini_reject(file, file->line, "quota must be a size, like 512MiB");
}

static bool take_service_setting(struct ini_file *file, const char *name, const char *value)
{
    const struct parser *parser = file->context;
    struct service_settings *list = &parser->config->services;
    if (list->count == MAX_SERVICE_SETTINGS)
        return ini_reject(file, file->line, "the services have at most %d settings",
                          MAX_SERVICE_SETTINGS);
    for (size_t index = 0; strcmp(name, file->repeatable) != 0 && index < list->count; index++)
        if (strcmp(list->settings[index].name, name) == 0)
            return ini_reject(file, file->line, "line %d has this setting too",
                              list->settings[index].line);
    if (!ini_grow(file, &list->settings, list->count, sizeof *list->settings))
        return false;
    struct service_setting *setting = &list->settings[list->count++];
    *setting = (struct service_setting){.line = file->line};
    memcpy(setting->service, parser->service, sizeof setting->service);
    snprintf(setting->name, sizeof setting->name, "%s", name);
    snprintf(setting->value, sizeof setting->value, "%s", value);
    return true;
}

static bool take_setting(struct ini_file *file, const char *setting, const char *value)
{
    struct parser *parser = file->context;
    if (parser->section == SECTION_TENANT)
        return take_tenant_setting(file, parser->config, setting, value);
    if (parser->section == SECTION_SERVICE)
        return take_service_setting(file, setting, value);
    struct relay_name *name = last_name(parser);
    bool is_binding = parser->section == SECTION_BINDING;
    if (strcmp(setting, "tenants") == 0)
        return take_tenants(file, name, value);
    if (strcmp(setting, is_binding ? "route" : "type") == 0) {
        parser->incomplete = false;
        return is_binding ? take_route(file, &name->route, value) : take_type(file, name, value);
    }
    return is_binding ? ini_reject(file, file->line, "a binding's settings are route and tenants")
                      : configure_function(file, name->function, setting, value);
}

static int compare_with_tenant(const void *name, const void *tenant)
{
    return strcmp(name, ((const struct listed_tenant *)tenant)->name);
}

static bool check_tenants(struct ini_file *file, const struct tenant_list *list,
                          const struct relay_name *name)
{
    char names[INI_LINE_BYTES + sizeof ",,"], *rest = NULL;
    snprintf(names, sizeof names, "%s", name->tenants ? name->tenants : "");
    for (char *entry = strtok_r(names, ",", &rest); entry; entry = strtok_r(NULL, ",", &rest))
        if (!list->count ||
            !bsearch(entry, list->tenants, list->count, sizeof *list->tenants, compare_with_tenant))
            return ini_reject(file, name->line, "one of its tenants is not in this file");
    return true;
}

static bool check_name(struct ini_file *file, const struct node_config *config,
                       const struct relay_name *name)
{
    if (name > config->rules.names && address_equals(&name[-1].segment, &name->segment))
        return ini_reject(file, name->line,
                          strcasecmp(name[-1].text, name->text) == 0
                              ? "line %d has the same name"
                              : "the name on line %d has the same hash; change either",
                          name[-1].line);
    for (size_t index = 0;
         index < name->route.count && segment_is_name(&name->route.segments[index]); index++) {
        const struct relay_name *own =
            rules_find_name(&config->rules, &name->route.segments[index]);
        if (!own || !own->function)
            return ini_reject(file, name->line,
                              "a name before this route's first relay must be a function here");
    }
    return check_tenants(file, &config->tenants, name);
}

bool node_config_parse(const char *text, size_t length, struct node_config *config,
                       struct sleet_error *error)
{
    *config = (struct node_config){0};
    struct ini_file file = {.take_section = take_section,
                            .take_setting = take_setting,
                            .context = &(struct parser){.config = config},
                            .repeatable = "allow",
                            .error = error};
    bool sound = ini_file_parse(&file, text, length) && end_section(&file) &&
                 tenant_list_check(&config->tenants, &file);
    rules_sort_names(&config->rules);
    for (size_t index = 0; sound && index < config->rules.name_count; index++)
        sound = check_name(&file, config, &config->rules.names[index]);
    if (!sound)
        node_config_free(config);
    return sound;
}

void service_settings_free(struct service_settings *settings)
{
    for (size_t index = 0; index < settings->count; index++)
        free(settings->settings[index].argument);
    free(settings->settings);
    *settings = (struct service_settings){0};
}

void node_config_free(struct node_config *config)
{
    service_settings_free(&config->services);
    tenant_list_free(&config->tenants);
    rules_free(&config->rules);
}
