#include "oracle.h"

#include "sleet/remote.h"

typedef unsigned __int128 wide;

/* Its magnitude is digits * 2^exponent. */
struct number {
    enum { FINITE, INFINITE, UNDEFINED } kind;
    bool negative;
    int exponent;
    wide digits;
};

struct layout oracle_layout(unsigned type)
{
    static const struct layout LAYOUTS[] = {
        [SLEET_FLOAT64] = {64, 52}, [SLEET_FLOAT32] = {32, 23}, [SLEET_FLOAT16] = {16, 10},
        [SLEET_BFLOAT16] = {16, 7}, [SLEET_INT32] = {32, 0},    [SLEET_INT64] = {64, 0}};
    return LAYOUTS[type];
}

static uint64_t top_field(struct layout layout)
{
    return bit(layout.bits - 1 - layout.fraction_bits) - 1;
}

static int least_exponent(struct layout layout)
{
    return 1 - (int)(top_field(layout) / 2) - layout.fraction_bits;
}

static struct number decode(struct layout layout, uint64_t bits)
{
    uint64_t field = bits >> layout.fraction_bits & top_field(layout);
    struct number number = {FINITE, bits >> (layout.bits - 1), least_exponent(layout),
                            bits % bit(layout.fraction_bits)};
    if (field == top_field(layout))
        number.kind = number.digits ? UNDEFINED : INFINITE;
    if (field) {
        number.digits += bit(layout.fraction_bits);
        number.exponent += (int)field - 1;
    }
    return number;
}

static uint64_t rounded_magnitude(struct layout layout, struct number number)
{
    uint64_t high = number.digits >> 64;
    int length = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)number.digits);
    int exponent = number.exponent + length - 1 - layout.fraction_bits;
    if (exponent < least_exponent(layout))
        exponent = least_exponent(layout);
    int dropped = exponent - number.exponent;
    if (dropped > length)
        return 0;
    wide kept = dropped > 0 ? number.digits >> dropped : number.digits << -dropped;
    if (dropped > 0) {
        wide twice_the_rest = 2 * (number.digits - (kept << dropped)), unit = (wide)1 << dropped;
        kept += twice_the_rest > unit || (twice_the_rest == unit && kept % 2);
    }
    return ((uint64_t)(exponent - least_exponent(layout)) << layout.fraction_bits) + (uint64_t)kept;
}

static uint64_t encode(struct layout layout, struct number number)
{
    uint64_t infinity = top_field(layout) << layout.fraction_bits;
    uint64_t sign = number.negative ? bit(layout.bits - 1) : 0;
    if (number.kind == UNDEFINED)
        return infinity | bit(layout.fraction_bits - 1);
    if (number.kind == INFINITE)
        return sign | infinity;
    return number.digits ? sign | min_u64(rounded_magnitude(layout, number), infinity) : sign;
}

static struct number negated(struct number number)
{
    number.negative = !number.negative;
    return number;
}

static struct number sum(struct number a, struct number b)
{
    if (a.kind == INFINITE && b.kind == INFINITE && a.negative != b.negative)
        return (struct number){.kind = UNDEFINED};
    struct number large = a.exponent > b.exponent ? a : b, small = a.exponent > b.exponent ? b : a;
    int gap = large.exponent - small.exponent;
    /* No type has digits enough for the small one to count from so far. */
    if (large.kind == INFINITE || gap > 64)
        return large;
    __int128 upper = large.digits << gap, lower = small.digits;
    __int128 total = (large.negative ? -upper : upper) + (small.negative ? -lower : lower);
    return (struct number){FINITE, total ? total < 0 : a.negative && b.negative, small.exponent,
                           total < 0 ? -total : total};
}

static struct number product(struct number a, struct number b)
{
    struct number result = {FINITE, a.negative != b.negative, a.exponent + b.exponent,
                            a.digits * b.digits};
    if (a.kind == INFINITE || b.kind == INFINITE)
        result.kind = result.digits ? INFINITE : UNDEFINED;
    return result;
}

static uint64_t integer_result(unsigned function, int bits, uint64_t a, uint64_t b)
{
    int64_t left = bits == 32 ? (int32_t)a : (int64_t)a;
    __int128 right = bits == 32 ? (int32_t)b : (int64_t)b;
    const __int128 exact[] = {[SLEET_ADD] = left + right,
                              [SLEET_SUBTRACT] = left - right,
                              [SLEET_MULTIPLY] = left * right,
                              [SLEET_MIN] = left < right ? left : right,
                              [SLEET_MAX] = left > right ? left : right,
                              [SLEET_XOR] = left ^ right};
    return bits == 32 ? (uint32_t)exact[function] : (uint64_t)exact[function];
}

uint64_t oracle_result(unsigned function, unsigned type, uint64_t left, uint64_t right)
{
    struct layout layout = oracle_layout(type);
    if (!layout.fraction_bits)
        return integer_result(function, layout.bits, left, right);
    struct number a = decode(layout, left), b = decode(layout, right);
    if (a.kind == UNDEFINED || b.kind == UNDEFINED)
        return encode(layout, (struct number){.kind = UNDEFINED});
    if (function == SLEET_MULTIPLY)
        return encode(layout, product(a, b));
    struct number total = sum(a, function == SLEET_ADD ? b : negated(b));
    if (function == SLEET_ADD || function == SLEET_SUBTRACT)
        return encode(layout, total);
    /* The difference is negative also for -0 less +0. */
    return total.negative == (function == SLEET_MIN) ? left : right;
}
