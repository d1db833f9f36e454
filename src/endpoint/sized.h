/* Public structs that carry their size, so that programs and the library may differ in age. */
#pragma once

#include "base/basics.h"

#include <string.h>

/* Whether the library can read this struct as its own: it has every member that we know,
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

/* For a struct that has grown since its first release, when it had `first_size`. Returns `given`,
 * or `spare` filled from an older and shorter one; NULL if it cannot be read. */
static inline const void *sized_complete(const void *given, size_t first_size, void *spare,
                                         size_t known_size)
{
    if (sized_is_readable(given, known_size))
        return given;
    if (!given || *(const size_t *)given < first_size || *(const size_t *)given >= known_size)
        return NULL;
    return memcpy(memset(spare, 0, known_size), given, *(const size_t *)given);
}
