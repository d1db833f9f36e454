#include "cli/tenant_list.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/basics.h"
#include "base/error.h"
#include "base/quantity.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

struct parser {
    const char *next, *end;
    int line;
    int failed_line; /* 0 while all is well */
    struct tenant_list *list;
    size_t capacity;
    struct sleet_error *error;
};

__attribute__((format(printf, 3, 4))) static bool reject(struct parser *parser, int line,
                                                         const char *format, ...)
{
    char reason[SLEET_REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    error_set(parser->error, SLEET_ERROR_INVALID, "line %d: %s", line, reason);
    parser->failed_line = line;
    return false;
}

static bool begin_tenant(struct parser *parser)
{
    struct tenant_list *list = parser->list;
    if (list->count == SLEET_MAX_TENANTS - 1)
        return reject(parser, parser->line, "there may be at most %zu tenants", list->count);
    if (list->count == parser->capacity) {
        parser->capacity = 2 * parser->capacity + 8;
        void *grown = reallocarray(list->tenants, parser->capacity, sizeof *list->tenants);
        if (!grown)
            return reject(parser, parser->line, "out of memory");
        list->tenants = grown;
    }
    list->tenants[list->count++] =
        (struct listed_tenant){.line = parser->line, .share.size = sizeof(struct sleet_share)};
    return true;
}

/* Moves `*start` past leading space, and returns where trailing space begins. */
static const char *trim(const char **start, const char *end)
{
    while (*start < end && isspace((unsigned char)end[-1]))
        end--;
    while (*start < end && isspace((unsigned char)**start))
        ++*start;
    return end;
}

static const char *find_comment(const char *start, const char *end)
{
    for (const char *at = start; at < end; at++)
        if ((*at == '#' || *at == ';') && (at == start || isspace((unsigned char)at[-1])))
            return at;
    return end;
}

/* Hands inih one line. Left to itself it would not say which line a setting is on, would pass over
 * a section with no settings, take an indented line for more of the last, and split a long one. */
static char *next_line(char *buffer, int capacity, void *stream)
{
    struct parser *parser = stream;
    if (parser->next == parser->end || parser->failed_line)
        return NULL;
    const char *start = parser->next, *end = memchr(start, '\n', (size_t)(parser->end - start));
    parser->next = end ? end + 1 : parser->end;
    parser->line++;
    end = trim(&start, parser->next);
    size_t whole_length = (size_t)(end - start);
    end = trim(&start, find_comment(start, end));
    size_t length = (size_t)(end - start);
    if (memchr(start, '\0', whole_length))
        reject(parser, parser->line, "this is not UTF-8 text; save the file as UTF-8");
    else if (memchr(start, '\r', whole_length))
        reject(parser, parser->line, "lines end with CR alone; save the file with LF or CRLF");
    else if (memmem(start, length, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
        reject(parser, parser->line, "it has a no-break space; type a plain one");
    else if (length >= (size_t)capacity - 1)
        reject(parser, parser->line, "it is longer than %d characters", capacity - 2);
    else if (length == 0 || *start != '[' || begin_tenant(parser))
        snprintf(buffer, (size_t)capacity, "%.*s", (int)length, start);
    return parser->failed_line ? NULL : buffer;
}

static bool take_name(struct parser *parser, struct listed_tenant *tenant, const char *section)
{
    const char *name = section + strspn(section, " \t");
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("._-", name[length])))
        length++;
    if (length == 0 || length > TENANT_NAME_LENGTH || name[length + strspn(name + length, " \t")])
        return reject(parser, tenant->line,
                      "a tenant's name must be 1 to %d of A-Z, a-z, 0-9, '.', '_' and '-'",
                      TENANT_NAME_LENGTH);
    memcpy(tenant->name, name, length);
    return true;
}

static bool take_key_file(struct parser *parser, struct listed_tenant *tenant, const char *value)
{
    if (tenant->key_file)
        return reject(parser, parser->line, "key-file is given twice");
    if (!*value || *value == '"' || *value == '\'')
        return reject(parser, parser->line, "key-file must name a file, without quotes");
    tenant->key_line = parser->line;
    tenant->key_file = strdup(value);
    return tenant->key_file || reject(parser, parser->line, "out of memory");
}

static bool take_weight(struct parser *parser, struct sleet_share *share, const char *value)
{
    uint64_t weight;
    if (share->weight)
        return reject(parser, parser->line, "weight is given twice");
    if (!quantity_parse_count(value, &weight) || weight < 1 || weight > SLEET_MAX_WEIGHT)
        return reject(parser, parser->line, "weight must be a whole number from 1 to %d",
                      SLEET_MAX_WEIGHT);
    share->weight = (uint32_t)weight;
    return true;
}

static bool take_rate_limit(struct parser *parser, struct sleet_share *share, const char *value)
{
    if (share->bits_per_second)
        return reject(parser, parser->line, "rate-limit is given twice");
    if (!quantity_parse_rate(value, &share->bits_per_second) ||
        share->bits_per_second < SLEET_MIN_RATE_LIMIT)
        return reject(parser, parser->line,
                      "rate-limit must be %dkbit or more, written like 200mbit or 2.5gbit",
                      SLEET_MIN_RATE_LIMIT / 1000);
    return true;
}

static int take_setting(void *user, const char *section, const char *name, const char *value)
{
    struct parser *parser = user;
    if (parser->list->count == 0)
        return reject(parser, parser->line, "a tenant's name must come first, as in [blue]");
    struct listed_tenant *tenant = &parser->list->tenants[parser->list->count - 1];
    if (!tenant->name[0] && !take_name(parser, tenant, section))
        return false;
    if (strcasecmp(name, "key-file") == 0)
        return take_key_file(parser, tenant, value);
    if (strcasecmp(name, "weight") == 0)
        return take_weight(parser, &tenant->share, value);
    if (strcasecmp(name, "rate-limit") == 0)
        return take_rate_limit(parser, &tenant->share, value);
    return reject(parser, parser->line, "the settings are key-file, weight and rate-limit");
}

static int compare_names(const void *left, const void *right)
{
    const struct listed_tenant *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : a->line - b->line;
}

static bool check_whole(struct parser *parser)
{
    struct listed_tenant *tenants = parser->list->tenants;
    size_t count = parser->list->count;
    for (size_t i = 0; i < count; i++)
        if (!tenants[i].key_file)
            return reject(parser, tenants[i].line, "this tenant has no key-file");
    if (count > 1)
        qsort(tenants, count, sizeof *tenants, compare_names);
    for (size_t i = 1; i < count; i++)
        if (strcmp(tenants[i - 1].name, tenants[i].name) == 0)
            return reject(parser, tenants[i].line, "line %d has a tenant of the same name",
                          tenants[i - 1].line);
    return true;
}

bool tenant_list_parse(const char *text, size_t length, struct tenant_list *list,
                       struct sleet_error *error)
{
    *list = (struct tenant_list){0};
    struct parser parser = {.next = text, .end = text + length, .list = list, .error = error};
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    if (length >= mark_bytes && memcmp(text, BYTE_ORDER_MARK, mark_bytes) == 0)
        parser.next += mark_bytes;
    /* inih reads on past a line that it cannot parse, so a later one may have failed since. */
    int line = ini_parse_stream(next_line, &parser, take_setting, &parser);
    if (line != 0 && (line < parser.line || !parser.failed_line))
        reject(&parser, line, "it is not [NAME], SETTING = VALUE or a comment");
    if (!parser.failed_line && check_whole(&parser))
        return true;
    tenant_list_free(list);
    return false;
}

bool tenant_list_read(const char *path, struct tenant_list *list, struct sleet_error *error)
{
    *list = (struct tenant_list){0};
    char *text = malloc(TENANT_LIST_BYTES + 1);
    FILE *file = text ? fopen(path, "re") : NULL;
    size_t length = file ? fread(text, 1, TENANT_LIST_BYTES + 1, file) : 0;
    bool parsed = false;
    if (!file || ferror(file))
        error_set(error, SLEET_ERROR_SYSTEM, "cannot read it: %s", strerror(errno));
    else if (length == 0) /* as a save that failed leaves it, and would revoke everyone */
        error_set(error, SLEET_ERROR_INVALID,
                  "it is empty; to list no tenants, leave a comment in it");
    else if (length > TENANT_LIST_BYTES)
        error_set(error, SLEET_ERROR_LIMIT, "it is longer than %d MiB", TENANT_LIST_BYTES >> 20);
    else
        parsed = tenant_list_parse(text, length, list, error);
    if (file)
        fclose(file);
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
