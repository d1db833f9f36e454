/* Compares every set that this processor can run with the oracle. It needs no operating system, so
 * that it also runs on a bare emulated processor. */
#pragma once

#include "memory/kernel/set.h"

typedef void check(unsigned function, unsigned type);

check check_special_values, check_random_values, check_all_short_patterns;
check check_alignments_and_tails, check_long_vectors;

/* Returns how many there are. */
unsigned check_each_kernel(check *run);

struct mismatch {
    const char *set;
    unsigned function, type;
    uint64_t index; /* past the count for a write outside the target */
    uint64_t left, right, expected, given;
};

/* The program that runs the checks defines this. */
void check_failed(const struct mismatch *mismatch);
