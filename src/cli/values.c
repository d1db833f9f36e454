#include "cli/values.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "cli/failure.h"

struct kind {
    bool (*parse)(const char *text, uint64_t *value);
    const char *name, *examples;
};

static const struct kind SIZE = {quantity_parse_size, "size", "4096, 64k or 1.5MiB"};
static const struct kind TIME = {quantity_parse_duration, "time", "10, 0.5, 200ms or 2m"};
static const struct kind RATE = {quantity_parse_rate, "rate", "200mbit or 2.5gbit"};

int value_read_count(const char *name, const char *text, uint64_t least, uint64_t most,
                     uint64_t *count)
{
    if (text && !(quantity_parse_count(text, count) && *count >= least && *count <= most))
        return fail_usage("%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                          name, least, most, text);
    return EXIT_OK;
}

int value_read_count32(const char *name, const char *text, uint32_t least, uint32_t most,
                       uint32_t *count)
{
    uint64_t wide = *count;
    int code = value_read_count(name, text, least, most, &wide);
    if (code == EXIT_OK)
        *count = (uint32_t)wide;
    return code;
}

static int read_within(const struct kind *kind, const char *name, const char *text,
                       const char *least, const char *most, uint64_t *value)
{
    if (!text)
        return EXIT_OK;
    if (!kind->parse(text, value))
        return fail_usage("%s must be a %s, such as %s, not '%s'", name, kind->name, kind->examples,
                          text);
    uint64_t low, high;
    if (!kind->parse(least, &low) || !kind->parse(most, &high) || *value < low || *value > high)
        return fail_usage("%s must be from %s to %s, not '%s'", name, least, most, text);
    return EXIT_OK;
}

int value_read_size(const char *name, const char *text, const char *least, const char *most,
                    uint64_t *bytes)
{
    return read_within(&SIZE, name, text, least, most, bytes);
}

int value_read_time(const char *name, const char *text, const char *least, const char *most,
                    uint64_t *nanoseconds)
{
    return read_within(&TIME, name, text, least, most, nanoseconds);
}

int value_read_rate(const char *name, const char *text, const char *least, const char *most,
                    uint64_t *bits_per_second)
{
    return read_within(&RATE, name, text, least, most, bits_per_second);
}

int value_read_fraction(const char *name, const char *text, double *fraction)
{
    if (text && !(quantity_parse_fraction(text, fraction) && *fraction > 0))
        return fail_usage("%s must be above 0 and at most 1, as in 0.5 or 50%%, not '%s'", name,
                          text);
    return EXIT_OK;
}
