#include "cli/addends.h"

/* 12 bits with no short period, so that a block in the wrong place shows. With the ranks of 1,024
 * members, a sum still fits the 24 bits of a float. */
static uint32_t base_at(size_t index)
{
    return (uint32_t)((index * UINT64_C(0x9e3779b97f4a7c15)) >> 52);
}

void addends_fill(float *vector, size_t count, uint32_t rank)
{
    for (size_t index = 0; index < count; index++)
        vector[index] = (float)(base_at(index) + rank + 1);
}

uint64_t addends_count_wrong(const float *sums, size_t count, uint32_t members)
{
    uint32_t of_ranks = members * (members + 1) / 2;
    uint64_t wrong = 0;
    for (size_t index = 0; index < count; index++)
        wrong += sums[index] != (float)(base_at(index) * members + of_ranks);
    return wrong;
}
