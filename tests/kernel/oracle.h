/* What a kernel must give, worked out exactly in integers and rounded once. It shares neither code
 * nor method with the kernels, and no floating-point mode affects it. */
#pragma once

#include "base/basics.h"

struct layout {
    int bits;
    int fraction_bits; /* 0 for integers */
};

struct layout oracle_layout(unsigned type);
uint64_t oracle_result(unsigned function, unsigned type, uint64_t left, uint64_t right);
