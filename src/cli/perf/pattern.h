/* The contents of test messages. Every word depends on its message and its place, so that bytes
 * that are stale, misplaced or from another message all show. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void pattern_fill(unsigned char *message, size_t length, uint64_t number);
bool pattern_matches(const unsigned char *message, size_t length, uint64_t number);

/* Summed over the messages of a test in any order, this shows one that came twice in place of
 * another, with no record of each. */
uint64_t pattern_digest(uint64_t number);

/* Where each counter of an atomic test starts, so that no two ever hold the same value. */
static inline uint64_t pattern_first_count(size_t counter)
{
    return (uint64_t)counter << 48;
}
