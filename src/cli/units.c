#include "cli/units.h"

#include <stdio.h>

/* `names` ends with NULL, and each is `step` times the one before. */
static struct unit_text scale(double value, double step, const char *const *names)
{
    const char *const *name = names;
    /* The halves are where printf() rounds up to one more digit. */
    for (; value >= step - 0.5 && name[1]; name++)
        value /= step;
    int decimals = name == names ? 0 : (value < 9.995) + (value < 99.95);
    struct unit_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, *name);
    return result;
}

struct unit_text units_size(uint64_t bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL};
    return scale((double)bytes, 1024, names);
}

struct unit_text units_rate(double bits_per_second)
{
    static const char *const names[] = {"bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s", NULL};
    return scale(bits_per_second, 1000, names);
}

struct unit_text units_duration(uint64_t nanoseconds)
{
    static const char *const names[] = {"ns", "us", "ms", "s", NULL};
    return scale((double)nanoseconds, 1000, names);
}
