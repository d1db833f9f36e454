#include "base/quantity.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct unit {
    const char *name;
    uint64_t scale;
};

#define KILO UINT64_C(1000)
#define MEGA (KILO * KILO)
#define GIGA (KILO * MEGA)
#define TERA (KILO * GIGA)
#define SIZE_UNITS(letter, shift, decimal)                                  \
    {letter, UINT64_C(1) << (shift)}, {letter "i", UINT64_C(1) << (shift)}, \
        {letter "ib", UINT64_C(1) << (shift)},                              \
    {                                                                       \
        letter "b", decimal                                                 \
    }
#define RATE_UNITS(letter, scale)                                    \
    {letter, scale}, {letter "bit", scale}, {letter "bit/s", scale}, \
    {                                                                \
        letter "bps", scale                                          \
    }

static const struct unit SIZES[] = {
    {"", 1},
    {"b", 1},
    SIZE_UNITS("k", 10, KILO),
    SIZE_UNITS("m", 20, MEGA),
    SIZE_UNITS("g", 30, GIGA),
    SIZE_UNITS("t", 40, TERA),
    {NULL, 0},
};
static const struct unit DURATIONS[] = {
    {"", GIGA},         {"ns", 1},          {"us", KILO},  {"\u00b5s", KILO},
    {"ms", MEGA},       {"s", GIGA},        {"sec", GIGA}, {"m", 60 * GIGA},
    {"min", 60 * GIGA}, {"h", 3600 * GIGA}, {NULL, 0},
};
static const struct unit RATES[] = {
    RATE_UNITS("", 1),     RATE_UNITS("k", KILO), RATE_UNITS("m", MEGA),
    RATE_UNITS("g", GIGA), RATE_UNITS("t", TERA), {NULL, 0},
};
static const struct unit COUNTS[] = {{"", 1}, {NULL, 0}};
static const struct unit FRACTIONS[] = {{"", TERA}, {"%", TERA / 100}, {NULL, 0}};

/* digits / divisor, exactly. strtod() would round large sizes, and obey the program's locale. */
struct decimal {
    uint64_t digits;
    uint64_t divisor;
};

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Returns what follows the number and its spaces, or NULL. */
static const char *read_decimal(const char *text, struct decimal *number)
{
    bool after_point = false;
    bool any_digit = false;
    *number = (struct decimal){0, 1};
    for (text = skip_spaces(text);; text++) {
        if (*text == '.' && !after_point) {
            after_point = true;
            continue;
        }
        if (!isdigit((unsigned char)*text))
            return any_digit ? skip_spaces(text) : NULL;
        any_digit = true;
        if (__builtin_mul_overflow(number->digits, 10, &number->digits) ||
            __builtin_add_overflow(number->digits, *text - '0', &number->digits) ||
            (after_point && __builtin_mul_overflow(number->divisor, 10, &number->divisor)))
            return NULL;
    }
}

static bool parse(const char *text, const struct unit *units, uint64_t *value)
{
    struct decimal number;
    const char *rest = read_decimal(text, &number);
    for (const struct unit *unit = units; rest && unit->name; unit++) {
        size_t length = strlen(unit->name);
        if (strncasecmp(rest, unit->name, length) != 0 || *skip_spaces(rest + length))
            continue;
        unsigned __int128 scaled = (unsigned __int128)number.digits * unit->scale;
        /* Half a byte is a mistake, where 1.3k is a rounding. */
        if (scaled / number.divisor > UINT64_MAX || (unit->scale == 1 && scaled % number.divisor))
            return false;
        *value = (uint64_t)(scaled / number.divisor);
        return true;
    }
    return false;
}

bool quantity_parse_size(const char *text, uint64_t *bytes)
{
    return parse(text, SIZES, bytes);
}

bool quantity_parse_duration(const char *text, uint64_t *nanoseconds)
{
    return parse(text, DURATIONS, nanoseconds);
}

bool quantity_parse_rate(const char *text, uint64_t *bits_per_second)
{
    return parse(text, RATES, bits_per_second);
}

bool quantity_parse_count(const char *text, uint64_t *count)
{
    return parse(text, COUNTS, count);
}

bool quantity_parse_switch(const char *text, uint64_t *is_on)
{
    static const char *const WORDS[] = {"off", "on", "no", "yes", "false", "true", "0", "1", NULL};
    for (size_t index = 0; WORDS[index]; index++) {
        if (strcasecmp(text, WORDS[index]) == 0) {
            *is_on = index % 2;
            return true;
        }
    }
    return false;
}

bool quantity_parse_fraction(const char *text, double *fraction)
{
    struct decimal top;
    const char *rest = read_decimal(text, &top);
    uint64_t number = 0;
    double value = 0;
    if (rest && *rest == '/' && parse(rest + 1, COUNTS, &number) && number)
        value = (double)top.digits / (double)top.divisor / (double)number;
    else if (parse(text, FRACTIONS, &number))
        value = (double)number / TERA;
    else
        return false;
    if (value > 1)
        return false;
    *fraction = value;
    return true;
}
