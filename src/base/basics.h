/* Small things that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define NEVER UINT64_MAX

#define KIBIBYTE UINT64_C(1024)
#define MEBIBYTE (KIBIBYTE * KIBIBYTE)

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define MUST_CHECK __attribute__((warn_unused_result))

/* A system call wipes the processor's record of return addresses, so each function that is returned
 * from after it costs a misprediction. The calls down to the socket are therefore made one
 * function, and the branches off that way are kept apart. */
#define FLATTENED __attribute__((flatten))
#define KEPT_APART __attribute__((noinline))

/* Visits the index of each set bit, lowest first, of the mask as it was at the start. */
#define FOR_EACH_BIT(index, mask)                                                   \
    for (uint64_t index##_rest = (mask), (index) = 0;                               \
         index##_rest && ((index) = (uint64_t)__builtin_ctzll(index##_rest), true); \
         index##_rest &= index##_rest - 1)

static inline uint64_t bit(uint64_t index)
{
    return UINT64_C(1) << index;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t clamp_u64(uint64_t value, uint64_t low, uint64_t high)
{
    return min_u64(max_u64(value, low), high);
}

static inline double min_double(double a, double b)
{
    return a < b ? a : b;
}

static inline double max_double(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp_double(double value, double low, double high)
{
    return min_double(max_double(value, low), high);
}

/* a - b, or 0 where that would be negative. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static inline uint32_t saturate_u32(uint64_t value)
{
    return (uint32_t)min_u64(value, UINT32_MAX);
}

/* The finalizer of SplitMix64: every input bit reaches every output bit. Not for secrets. */
static inline uint64_t scramble(uint64_t value)
{
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}
