#include "cli/tenant_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/quantity.h"

bool tenant_list_add(struct tenant_list *list, struct ini_file *file, const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("._-", name[length])))
        length++;
    if (length == 0 || length > TENANT_NAME_LENGTH || name[length])
        return ini_reject(file, file->line,
                          "a tenant's name must be 1 to %d of A-Z, a-z, 0-9, '.', '_' and '-'",
                          TENANT_NAME_LENGTH);
    if (list->count == SLEET_MAX_TENANTS - 1)
        return ini_reject(file, file->line, "there may be at most %zu tenants", list->count);
    if (!ini_grow(file, &list->tenants, list->count, sizeof *list->tenants))
        return false;
    struct listed_tenant *tenant = &list->tenants[list->count];
    *tenant = (struct listed_tenant){
        .line = file->line, .place = list->count++, .share.size = sizeof(struct sleet_share)};
    memcpy(tenant->name, name, length);
    return true;
}

static bool take_key_file(struct ini_file *file, struct listed_tenant *tenant, const char *value)
{
    if (!*value || *value == '"' || *value == '\'')
        return ini_reject(file, file->line, "key-file must name a file, without quotes");
    tenant->key_line = file->line;
    tenant->key_file = strdup(value);
    return tenant->key_file || ini_reject(file, file->line, "out of memory");
}

static bool take_weight(struct ini_file *file, struct sleet_share *share, const char *value)
{
    uint64_t weight;
    if (!quantity_parse_count(value, &weight) || weight < 1 || weight > SLEET_MAX_WEIGHT)
        return ini_reject(file, file->line, "weight must be a whole number from 1 to %d",
                          SLEET_MAX_WEIGHT);
    share->weight = (uint32_t)weight;
    return true;
}

static bool take_rate_limit(struct ini_file *file, struct sleet_share *share, const char *value)
{
    if (!quantity_parse_rate(value, &share->bits_per_second) ||
        share->bits_per_second < SLEET_MIN_RATE_LIMIT)
        return ini_reject(file, file->line,
                          "rate-limit must be %dkbit or more, written like 200mbit or 2.5gbit",
                          SLEET_MIN_RATE_LIMIT / 1000);
    return true;
}

bool tenant_list_set(struct tenant_list *list, struct ini_file *file, const char *name,
                     const char *value, const char *other_names)
{
    if (list->count == 0)
        return ini_reject(file, file->line, "a tenant's name must come first, as in [blue]");
    struct listed_tenant *tenant = &list->tenants[list->count - 1];
    if (strcmp(name, "key-file") == 0)
        return take_key_file(file, tenant, value);
    if (strcmp(name, "weight") == 0)
        return take_weight(file, &tenant->share, value);
    if (strcmp(name, "rate-limit") == 0)
        return take_rate_limit(file, &tenant->share, value);
    return ini_reject(file, file->line, "the settings are %skey-file, weight and rate-limit",
                      other_names);
}

static int compare_names(const void *left, const void *right)
{
    const struct listed_tenant *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : a->line - b->line;
}

bool tenant_list_check(struct tenant_list *list, struct ini_file *file)
{
    struct listed_tenant *tenants = list->tenants;
    size_t count = list->count;
    for (size_t i = 0; i < count; i++)
        if (!tenants[i].key_file)
            return ini_reject(file, tenants[i].line, "this tenant has no key-file");
    if (count > 1)
        qsort(tenants, count, sizeof *tenants, compare_names);
    for (size_t i = 1; i < count; i++)
        if (strcmp(tenants[i - 1].name, tenants[i].name) == 0)
            return ini_reject(file, tenants[i].line, "line %d has a tenant of the same name",
                              tenants[i - 1].line);
    return true;
}

static bool take_section(struct ini_file *file, const char *name)
{
    return tenant_list_add(file->context, file, name);
}

static bool take_setting(struct ini_file *file, const char *name, const char *value)
{
    return tenant_list_set(file->context, file, name, value, "");
}

bool tenant_list_parse(const char *text, size_t length, struct tenant_list *list,
                       struct sleet_error *error)
{
    *list = (struct tenant_list){0};
    struct ini_file file = {.take_section = take_section,
                            .take_setting = take_setting,
                            .context = list,
                            .error = error};
    if (ini_file_parse(&file, text, length) && tenant_list_check(list, &file))
        return true;
    tenant_list_free(list);
    return false;
}

bool tenant_list_read(const char *path, struct tenant_list *list, struct sleet_error *error)
{
    *list = (struct tenant_list){0};
    size_t length;
    char *text = ini_file_load(path, &length, error);
    bool parsed = text && tenant_list_parse(text, length, list, error);
    free(text);
    return parsed;
}

void tenant_list_free(struct tenant_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->tenants[i].key_file);
    free(list->tenants);
    *list = (struct tenant_list){0};
}
