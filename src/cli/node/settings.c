/* The [service NAME] sections of a node's configuration, which stand in for a service's flags. */
#include "base/error.h"
#include "base/quantity.h"
#include "cli/node/node.h"
#include "io/resolve.h"
#include "overlay/directory/directory.h"

#include <stdlib.h>
#include <strings.h>

static const struct node_service *find_service(const char *name)
{
    const struct node_service *const *service = NODE_SERVICES;
    while (*service && strcasecmp((*service)->name, name) != 0)
        service++;
    return *service;
}

static const struct flag *find_flag(const struct service_setting *setting)
{
    const struct node_service *service = find_service(setting->service);
    for (const struct flag *flag = service ? service->flags : NULL; flag && flag->name; flag++)
        if (strcmp(flag->name, setting->name) == 0)
            return flag;
    return NULL;
}

static void add_word(char list[SLEET_REASON_BYTES], const char *word)
{
    size_t used = strlen(list);
    snprintf(list + used, SLEET_REASON_BYTES - used, "%s%s", used ? ", " : "", word);
}

static bool reject(const struct service_setting *setting, struct sleet_error *error,
                   const char *reason, const char *more)
{
    error_set(error, SLEET_ERROR_INVALID, "line %d: %s%s", setting->line, reason, more);
    return false;
}

static bool reject_unknown(const struct service_setting *setting, struct sleet_error *error)
{
    char known[SLEET_REASON_BYTES] = "";
    const struct node_service *service = find_service(setting->service);
    if (service && service->flags->name) {
        for (const struct flag *flag = service->flags; flag->name; flag++)
            add_word(known, flag->name);
        return reject(setting, error, "this service's settings are ", known);
    }
    for (const struct node_service *const *each = NODE_SERVICES; *each; each++)
        if ((*each)->flags->name)
            add_word(known, (*each)->name);
    return reject(setting, error, "this setting's service must be one of ", known);
}

static bool is_yes(const char *value)
{
    uint64_t is_on = 0;
    return quantity_parse_switch(value, &is_on) && is_on;
}

static bool check_setting(const struct service_setting *setting, struct sleet_error *error)
{
    const struct flag *flag = find_flag(setting);
    const char *value = setting->value;
    if (!flag)
        return reject_unknown(setting, error);
    if (!flag->argument)
        return quantity_parse_switch(value, &(uint64_t){0}) ||
               reject(setting, error, flag->name, " must be yes or no");
    if (!*value || *value == '"' || *value == '\'')
        return reject(setting, error, flag->name, " needs a value, without quotes");
    struct sleet_error cause;
    if (strcmp(flag->argument, "ADDR:PORT") == 0)
        return resolve_address(value, &(struct identity){0}, &cause) == SLEET_OK ||
               reject(setting, error, cause.reason, "");
    return strcmp(flag->argument, "SIZE") != 0 || quantity_parse_size(value, &(uint64_t){0}) ||
           reject(setting, error, flag->name, " must be a size, like 512MiB");
}

bool settings_check(const struct service_settings *settings, struct sleet_error *error)
{
    for (size_t index = 0; index < settings->count; index++)
        if (!check_setting(&settings->settings[index], error))
            return false;
    return true;
}

static bool take_setting(struct service_setting *setting, const char *folder,
                         struct sleet_error *error)
{
    const struct flag *flag = find_flag(setting);
    if (!flag || (!flag->argument && !is_yes(setting->value)))
        return true;
    bool is_relative = flag->argument && strncmp(flag->argument, "FILE", strlen("FILE")) == 0 &&
                       *setting->value != '/' && !directory_is_etcd(setting->value);
    if (asprintf(&setting->argument, "%s%s", is_relative ? folder : "", setting->value) < 0) {
        setting->argument = NULL;
        return reject(setting, error, "out of memory", "");
    }
    return (*flag->text && !flag_repeats(flag)) || flag_take(flag, setting->argument) ||
           reject(setting, error, flag->name, " is given too many times");
}

bool settings_take(struct service_settings *settings, const char *folder, struct sleet_error *error)
{
    for (size_t index = 0; index < settings->count; index++)
        if (!take_setting(&settings->settings[index], folder, error))
            return false;
    return true;
}

bool settings_equal(const struct service_settings *a, const struct service_settings *b)
{
    bool equal = a->count == b->count;
    for (size_t index = 0; equal && index < a->count; index++)
        equal = strcmp(a->settings[index].name, b->settings[index].name) == 0 &&
                strcmp(a->settings[index].value, b->settings[index].value) == 0;
    return equal;
}
