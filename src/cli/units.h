/* Quantities as people read them: three significant digits and a unit. */
#pragma once

#include <stdint.h>

/* Returned by value, so that `units_size(bytes).text` can be an argument of printf(). */
struct unit_text {
    char text[32];
};

struct unit_text units_size(uint64_t bytes);           /* "8 B", "1.50 MiB" */
struct unit_text units_rate(double bits_per_second);   /* "190 Mbit/s", "19.2 Gbit/s" */
struct unit_text units_duration(uint64_t nanoseconds); /* "9.10 us", "3.00 s" */
