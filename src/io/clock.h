#pragma once

#include "base/basics.h"

#include <time.h>

static inline uint64_t timespec_to_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec timespec_from_ns(uint64_t time_ns)
{
    return (struct timespec){(time_t)(time_ns / SECOND), (long)(time_ns % SECOND)};
}

static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return timespec_to_ns(now);
}

static inline uint64_t monotonic_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}
