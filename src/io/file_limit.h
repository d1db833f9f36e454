#pragma once

#include "base/basics.h"

#include <sys/resource.h>

/* Whether `ulimit -f` lets a file, even one in memory, have this size. Going past it raises
 * SIGXFSZ, which would end the program. */
static inline bool file_limit_allows(uint64_t bytes)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}
