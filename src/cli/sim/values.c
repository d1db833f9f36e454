#include "cli/sim/values.h"

#include <string.h>

#include "base/quantity.h"
#include "cli/failure.h"

int value_read_count(const char *flag, const char *text, uint32_t least, uint32_t most,
                     uint32_t *count)
{
    uint64_t value = 0;
    if (!text)
        return EXIT_OK;
    if (!quantity_parse_count(text, &value) || value < least || value > most)
        return fail_usage("--%s must be a whole number from %u to %u, not '%s'", flag, least, most,
                          text);
    *count = (uint32_t)value;
    return EXIT_OK;
}

static int read_within(bool (*parse)(const char *, uint64_t *), const char *flag, const char *text,
                       const char *least, const char *most, uint64_t *value)
{
    uint64_t low = 0, high = 0;
    if (text && !(parse(text, value) && parse(least, &low) && parse(most, &high) && *value >= low &&
                  *value <= high))
        return fail_usage("--%s must be from %s to %s, not '%s'", flag, least, most, text);
    return EXIT_OK;
}

int value_read_size(const char *flag, const char *text, const char *least, const char *most,
                    uint64_t *bytes)
{
    return read_within(quantity_parse_size, flag, text, least, most, bytes);
}

int value_read_time(const char *flag, const char *text, const char *least, const char *most,
                    uint64_t *nanoseconds)
{
    return read_within(quantity_parse_duration, flag, text, least, most, nanoseconds);
}

int value_read_rate(const char *flag, const char *text, uint64_t *bits_per_second)
{
    return read_within(quantity_parse_rate, flag, text, "1mbit", "1tbit", bits_per_second);
}

int value_read_fraction(const char *flag, const char *text, double *fraction)
{
    if (text && !(quantity_parse_fraction(text, fraction) && *fraction > 0))
        return fail_usage("--%s must be above 0 and at most 1, as in 0.5 or 50%%, not '%s'", flag,
                          text);
    return EXIT_OK;
}

int value_split(const char *flag, const char *text, const char *separator, size_t most_items,
                struct text_list *list)
{
    *list = (struct text_list){0};
    size_t length = strlen(text);
    if (length >= sizeof list->text)
        return fail_usage("--%s is longer than %zu characters", flag, sizeof list->text - 1);
    for (char *rest = memcpy(list->text, text, length + 1); rest;) {
        if (list->count == most_items)
            return fail_usage("--%s: at most %zu parts may be joined by '%s', but '%s' has more",
                              flag, most_items, separator, text);
        char *item = strsep(&rest, separator);
        list->items[list->count++] = item + strspn(item, " ");
    }
    return EXIT_OK;
}
