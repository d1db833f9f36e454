/* Public structs that carry their size, so that programs and the library may differ in age. */
#pragma once

#include "base/basics.h"

/* Whether the library can read this struct as its own: it has every member of the first release,
 * and whatever a newer header has added is zero. */
static inline bool sized_is_readable(const void *given, size_t known_size)
{
    if (!given || *(const size_t *)given < known_size || *(const size_t *)given > 4096)
        return false;
    for (size_t index = known_size; index < *(const size_t *)given; index++)
        if (((const uint8_t *)given)[index])
            return false;
    return true;
}
