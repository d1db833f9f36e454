#include "cli/forward/rule.h"

#include "base/quantity.h"

#include <string.h>

enum { MOST_FIELDS = 4 };

static const char *const WRONG_FORM =
    "write [BIND:]PORT:HOST:HOSTPORT, with IPv6 addresses in brackets";

struct field {
    char text[LONGEST_HOST + 1];
};

/* Steps to the colon or the end after the field. */
static const char *read_field(const char **text, struct field *field)
{
    const char *start = *text + strspn(*text, " \t");
    bool bracketed = *start == '[';
    start += bracketed;
    size_t length = strcspn(start, bracketed ? "]" : ": \t\r\n");
    if (bracketed && start[length] != ']')
        return WRONG_FORM;
    if (length > LONGEST_HOST)
        return "a host name is at most 253 characters long";
    memcpy(field->text, start, length);
    field->text[length] = '\0';
    const char *end = start + length + bracketed;
    *text = end + strspn(end, " \t\r\n");
    return **text == ':' || !**text ? NULL : WRONG_FORM;
}

static bool read_port(const struct field *field, uint16_t *port)
{
    uint64_t number = 0;
    bool valid = strspn(field->text, "0123456789") == strlen(field->text) &&
                 quantity_parse_count(field->text, &number) && number <= UINT16_MAX;
    *port = (uint16_t)number;
    return valid;
}

static bool read_host(const struct field *field, struct target *target)
{
    memcpy(target->host, field->text, strlen(field->text) + 1);
    return target_host_is_valid(field->text, strlen(field->text));
}

const char *rule_parse(const char *text, struct rule *rule)
{
    struct field fields[MOST_FIELDS];
    size_t count = 0;
    do {
        const char *fault = count < MOST_FIELDS ? read_field(&text, &fields[count++]) : WRONG_FORM;
        if (fault)
            return fault;
    } while (*text++);
    if (count < MOST_FIELDS - 1)
        return WRONG_FORM;
    *rule = (struct rule){.bind.host = "localhost"};
    if (!read_port(&fields[count - 3], &rule->bind.port))
        return "PORT must be a number up to 65535";
    if (!read_port(&fields[count - 1], &rule->target.port) || !rule->target.port)
        return "HOSTPORT must be a number from 1 to 65535";
    if (!read_host(&fields[count - 2], &rule->target))
        return "HOST must be a name or an IP address";
    if (count == MOST_FIELDS && !read_host(&fields[0], &rule->bind) &&
        strcmp(rule->bind.host, "*") != 0)
        return "BIND must be a name, an IP address, or * for every address";
    return NULL;
}
