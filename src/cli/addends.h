/* Vectors for measuring an allreduce. Their sums are exact in any order, so each can be checked. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void addends_fill(float *vector, size_t count, uint32_t rank);

/* The elements that are not the sum over all the members. */
uint64_t addends_count_wrong(const float *sums, size_t count, uint32_t members);
