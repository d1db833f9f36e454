/* The reference: one element at a time. docs/arithmetic.md says what the results are. */
#include "memory/kernel/set.h"

#include <math.h>
#include <string.h>

#define KERNEL_TARGET

union float32 {
    uint32_t bits;
    float value;
};

union float64 {
    uint64_t bits;
    double value;
};

/* To nearest, ties to even. A carry out of the fraction rightly raises the exponent. */
static inline uint32_t shift_rounding(uint32_t bits, unsigned places)
{
    return (bits + (1U << (places - 1)) - 1 + (bits >> places & 1)) >> places;
}

/* Float16's exponent has a bias that is less by 112, so its bits in a float's places are a float
 * that is 2^112 times too small. */
static inline uint32_t widen_float16(uint32_t half)
{
    uint32_t sign = (half & 0x8000) << 16, magnitude = half & 0x7fff;
    if (magnitude >= 0x7c00)
        return sign | 0x7f800000 | magnitude << 13;
    if (magnitude >= 0x0400)
        return sign | ((magnitude << 13) + (112 << 23));
    return sign | (union float32){.value = (float)magnitude * 0x1p-24F}.bits;
}

static inline uint32_t narrow_to_float16(uint32_t bits)
{
    uint32_t sign = bits >> 16 & 0x8000;
    union float32 magnitude = {bits & 0x7fffffff};
    if (isnan(magnitude.value))
        return element_format_of(SLEET_FLOAT16).nan;
    if (magnitude.value >= 0x1p16F)
        return sign | 0x7c00;
    if (magnitude.value >= 0x1p-14F)
        return sign | shift_rounding(magnitude.bits - (112 << 23), 13);
    /* Floats just above a half are as far apart as float16's subnormals, so this sum rounds. */
    magnitude.value += 0.5F;
    return sign | (magnitude.bits & 0x7ff);
}

static inline uint32_t calculate_float32(unsigned function, uint32_t a, uint32_t b)
{
    union float32 left = {a}, right = {b};
    union float32 result = {.value = CALCULATE(function, left.value, right.value)};
    return isnan(result.value) ? element_format_of(SLEET_FLOAT32).nan : result.bits;
}

static inline uint64_t calculate_float64(unsigned function, uint64_t a, uint64_t b)
{
    union float64 left = {a}, right = {b};
    union float64 result = {.value = CALCULATE(function, left.value, right.value)};
    return isnan(result.value) ? element_format_of(SLEET_FLOAT64).nan : result.bits;
}

/* A float has more than twice the digits of either short type, so rounding first to a float never
 * changes the result. */
static inline uint64_t calculate(unsigned function, unsigned type, uint64_t a, uint64_t b)
{
    switch (type) {
    case SLEET_FLOAT64:
        return calculate_float64(function, a, b);
    case SLEET_FLOAT32:
        return calculate_float32(function, a, b);
    case SLEET_FLOAT16:
        return narrow_to_float16(calculate_float32(function, widen_float16(a), widen_float16(b)));
    case SLEET_BFLOAT16:
        return shift_rounding(calculate_float32(function, a << 16, b << 16), 16);
    default:
        return function == SLEET_XOR ? a ^ b : CALCULATE(function, a, b);
    }
}

static inline uint64_t extreme(unsigned function, struct element_format format, uint64_t a,
                               uint64_t b)
{
    uint64_t sign = bit(8 * format.bytes - 1);
    if (format.infinity && max_u64(a & ~sign, b & ~sign) > format.infinity)
        return format.nan;
    /* Floats are in the order of signed integers, but for two negative ones. */
    bool a_is_less = (a ^ sign) < (b ^ sign);
    if (format.infinity && (a & b & sign))
        a_is_less = !a_is_less;
    return a_is_less == (function == SLEET_MIN) ? a : b;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an element is the start of a word");

static inline void apply(unsigned function, unsigned type, uint8_t *target, const uint8_t *left,
                         const uint8_t *right, size_t count)
{
    struct element_format format = element_format_of(type);
    for (size_t at = 0; at < count * format.bytes; at += format.bytes) {
        uint64_t a = 0, b = 0;
        memcpy(&a, left + at, format.bytes);
        memcpy(&b, right + at, format.bytes);
        uint64_t result = is_extreme(function) ? extreme(function, format, a, b)
                                               : calculate(function, type, a, b);
        memcpy(target + at, &result, format.bytes);
    }
}

DEFINE_KERNEL_SET(scalar, always_usable);
