/* The kernels for vectors of any width. The file that includes this has defined VECTOR_BYTES and
 * KERNEL_TARGET, and goes on to define the functions that are only declared here. */
#pragma once

#include "memory/kernel/set.h"

#include <string.h>

#define LANES_OF(element) element __attribute__((vector_size(VECTOR_BYTES)))

typedef LANES_OF(uint64_t) vector; /* also for bits of no particular type */
typedef LANES_OF(uint32_t) words;
typedef LANES_OF(float) floats;
typedef LANES_OF(double) doubles;

KERNEL_TARGET static inline floats widen_float16(vector halves, bool upper);
KERNEL_TARGET static inline vector narrow_to_float16(floats lower, floats upper);

/* Stores at an aligned place without first reading its cache line. Other threads may see such
 * stores late, until a fence. */
KERNEL_TARGET static inline void stream(uint8_t *place, vector value);

enum { PARTS = 4, LINE_BYTES = 64, PREFETCH_LEAD_BYTES = 512 };

KERNEL_TARGET static inline vector choose(vector mask, vector if_set, vector if_clear)
{
    return (mask & if_set) | (~mask & if_clear);
}

/* Processors differ in which NaN they give, and only a NaN is unequal to itself. */
#define DEFINE_CALCULATE(lanes, bits)                                                        \
    KERNEL_TARGET static inline lanes calculate_##lanes(unsigned function, lanes a, lanes b) \
    {                                                                                        \
        lanes result = CALCULATE(function, a, b), same = result;                             \
        uint##bits##_t nan = element_format_of(SLEET_FLOAT##bits).nan;                       \
        vector nans = (vector)((LANES_OF(uint##bits##_t)){0} + nan);                         \
        return (lanes)choose((vector)(result != same), nans, (vector)result);                \
    }
DEFINE_CALCULATE(floats, 32)
DEFINE_CALCULATE(doubles, 64)

/* Floats are in the order of signed integers, but for two negative ones. */
#define DEFINE_EXTREME(bits)                                                                    \
    KERNEL_TARGET static inline vector extreme_##bits(                                          \
        unsigned function, struct element_format format, vector left, vector right)             \
    {                                                                                           \
        typedef LANES_OF(int##bits##_t) lanes;                                                  \
        lanes a = (lanes)left, b = (lanes)right;                                                \
        if (!format.infinity)                                                                   \
            return choose((vector)(function == SLEET_MIN ? a < b : a > b), left, right);        \
        lanes infinity = (lanes){0} + (int##bits##_t)format.infinity;                           \
        lanes nans = (lanes){0} + (int##bits##_t)format.nan;                                    \
        lanes is_nan = ((a & INT##bits##_MAX) > infinity) | ((b & INT##bits##_MAX) > infinity); \
        lanes a_wins = (function == SLEET_MIN ? a < b : a > b) ^ ((a & b) < 0);                 \
        return choose((vector)is_nan, (vector)nans, choose((vector)a_wins, left, right));       \
    }
DEFINE_EXTREME(16)
DEFINE_EXTREME(32)
DEFINE_EXTREME(64)

/* For the bfloat16 in the upper half of each word, which is a float as it stands. */
KERNEL_TARGET static inline words calculate_upper_bfloat16(unsigned function, words a, words b)
{
    words bits =
        (words)calculate_floats(function, (floats)(a & 0xffff0000), (floats)(b & 0xffff0000));
    return (bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000;
}

KERNEL_TARGET static inline vector calculate(unsigned function, unsigned type, vector a, vector b)
{
    switch (type) {
    case SLEET_FLOAT64:
        return (vector)calculate_doubles(function, (doubles)a, (doubles)b);
    case SLEET_FLOAT32:
        return (vector)calculate_floats(function, (floats)a, (floats)b);
    case SLEET_FLOAT16:
        return narrow_to_float16(
            calculate_floats(function, widen_float16(a, false), widen_float16(b, false)),
            calculate_floats(function, widen_float16(a, true), widen_float16(b, true)));
    case SLEET_BFLOAT16:
        return (vector)(calculate_upper_bfloat16(function, (words)a, (words)b) |
                        calculate_upper_bfloat16(function, (words)a << 16, (words)b << 16) >> 16);
    case SLEET_INT32:
        return (vector)CALCULATE(function, (words)a, (words)b);
    default:
        return CALCULATE(function, a, b);
    }
}

KERNEL_TARGET static inline vector combine(unsigned function, unsigned type, const uint8_t *left,
                                           const uint8_t *right)
{
    vector a, b;
    memcpy(&a, left, sizeof a);
    memcpy(&b, right, sizeof b);
    if (function == SLEET_XOR)
        return a ^ b;
    if (!is_extreme(function))
        return calculate(function, type, a, b);
    struct element_format format = element_format_of(type);
    if (format.bytes == 2)
        return extreme_16(function, format, a, b);
    return format.bytes == 4 ? extreme_32(function, format, a, b)
                             : extreme_64(function, format, a, b);
}

/* Parts of an odd number of kibibytes start at different places in their pages, and so do not
 * compete for one set of the cache. */
static inline size_t part_bytes_of(size_t bytes)
{
    size_t kibibytes = bytes / PARTS / KIBIBYTE;
    return kibibytes ? ((kibibytes - 1) | 1) * KIBIBYTE : 0;
}

/* Memory is quicker to serve several places at once than one, so parts take turns, a line each. */
KERNEL_TARGET static inline void apply_to_parts(unsigned function, unsigned type, uint8_t *target,
                                                const uint8_t *left, const uint8_t *right,
                                                size_t part_bytes, bool streaming)
{
    for (size_t start = 0; start < part_bytes; start += LINE_BYTES) {
        for (size_t line = start; line < PARTS * part_bytes; line += part_bytes) {
            __builtin_prefetch(left + line + PREFETCH_LEAD_BYTES);
            __builtin_prefetch(right + line + PREFETCH_LEAD_BYTES);
#pragma GCC unroll 4
            for (size_t at = 0; at < LINE_BYTES; at += VECTOR_BYTES) {
                vector result = combine(function, type, left + line + at, right + line + at);
                if (streaming)
                    stream(target + line + at, result);
                else
                    memcpy(target + line + at, &result, sizeof result);
            }
        }
    }
#if defined(__x86_64__)
    if (streaming)
        _mm_sfence();
#endif
}

/* The reference takes the ends. */
KERNEL_TARGET static inline void apply(unsigned function, unsigned type, uint8_t *target,
                                       const uint8_t *left, const uint8_t *right, size_t count)
{
    kernel *reference = scalar_kernels.kernels[type][function];
    size_t element_bytes = element_format_of(type).bytes, bytes = count * element_bytes;
    bool streaming = bytes >= LEAST_STREAMED_BYTES && target != left && target != right &&
                     (uintptr_t)target % element_bytes == 0;
    size_t at = streaming ? -(uintptr_t)target % LINE_BYTES : 0;
    if (at)
        reference(target, left, right, at / element_bytes);
    size_t part_bytes = part_bytes_of(bytes - at);
    if (part_bytes)
        apply_to_parts(function, type, target + at, left + at, right + at, part_bytes, streaming);
    for (at += PARTS * part_bytes; bytes - at >= VECTOR_BYTES; at += VECTOR_BYTES) {
        vector result = combine(function, type, left + at, right + at);
        memcpy(target + at, &result, sizeof result);
    }
    if (at < bytes)
        reference(target + at, left + at, right + at, (bytes - at) / element_bytes);
}
