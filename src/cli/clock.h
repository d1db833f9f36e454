/* Time as the subcommands keep it: nanoseconds of the monotonic clock. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/basics.h"

static inline uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}
