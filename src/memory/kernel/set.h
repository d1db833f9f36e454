/* A set holds every kernel, written for one kind of processor. */
#pragma once

#include "memory/kernel/environment.h"
#include "memory/kernel/kernel.h"

struct kernel_set {
    const char *name;
    bool (*usable)(void);
    kernel *kernels[SLEET_BFLOAT16 + 1][SLEET_SUBTRACT + 1]; /* by type and function */
};

extern const struct kernel_set scalar_kernels, avx2_kernels, avx512_kernels, neon_kernels;

/* All of this architecture, the fastest first, and then NULL. */
extern const struct kernel_set *const kernel_sets[];

/* What kernel_find() takes from. */
const struct kernel_set *kernel_fastest_set(void);

/* ---- For those who define a set ---- */

/* A separate target this long would not stay in the cache, so it is written past it. */
enum { LEAST_STREAMED_BYTES = 8 * 1024 * 1024 };

struct element_format {
    unsigned bytes;
    uint64_t infinity; /* 0 for integers */
    uint64_t nan;      /* the only one that a kernel gives */
};

static inline struct element_format element_format_of(unsigned type)
{
    switch (type) {
    case SLEET_INT8:
    case SLEET_UINT8:
        return (struct element_format){.bytes = 1};
    case SLEET_INT16:
    case SLEET_UINT16:
        return (struct element_format){.bytes = 2};
    case SLEET_INT32:
    case SLEET_UINT32:
        return (struct element_format){.bytes = 4};
    case SLEET_INT64:
    case SLEET_UINT64:
        return (struct element_format){.bytes = 8};
    case SLEET_FLOAT16:
        return (struct element_format){2, 0x7c00, 0x7e00};
    case SLEET_BFLOAT16:
        return (struct element_format){2, 0x7f80, 0x7fc0};
    case SLEET_FLOAT32:
        return (struct element_format){4, 0x7f800000, 0x7fc00000};
    case SLEET_FLOAT64:
        return (struct element_format){8, 0x7ff0000000000000, 0x7ff8000000000000};
    default:
        return (struct element_format){0};
    }
}

static inline bool always_usable(void)
{
    return true;
}

static inline bool is_extreme(unsigned function)
{
    return function == SLEET_MIN || function == SLEET_MAX;
}

/* For any arithmetic type, and for vectors. */
#define CALCULATE(function, a, b) \
    ((function) == SLEET_ADD ? (a) + (b) : (function) == SLEET_SUBTRACT ? (a) - (b) : (a) * (b))

#define KERNELS_OF(X, type) \
    X(type, ADD) X(type, SUBTRACT) X(type, MULTIPLY) X(type, MIN) X(type, MAX)
#define EACH_KERNEL(X)      \
    KERNELS_OF(X, FLOAT64)  \
    KERNELS_OF(X, FLOAT32)  \
    KERNELS_OF(X, FLOAT16)  \
    KERNELS_OF(X, BFLOAT16) \
    KERNELS_OF(X, INT32)    \
    KERNELS_OF(X, INT64) X(INT32, XOR) X(INT64, XOR)

/* Each kernel is the file's apply() with constants, of which the compiler keeps only one branch.
 * Minimum and maximum work on bits, so only rounding needs the default environment. */
#define DEFINE_KERNEL(type, function)                                                            \
    KERNEL_TARGET FLATTENED static void function##_##type(void *target, const void *left,        \
                                                          const void *right, size_t count)       \
    {                                                                                            \
        bool rounds = element_format_of(SLEET_##type).infinity && !is_extreme(SLEET_##function); \
        struct float_environment callers = {0};                                                  \
        if (rounds)                                                                              \
            callers = float_environment_enter();                                                 \
        apply(SLEET_##function, SLEET_##type, target, left, right, count);                       \
        if (rounds)                                                                              \
            float_environment_leave(callers);                                                    \
    }
#define LIST_KERNEL(type, function) [SLEET_##type][SLEET_##function] = function##_##type,

#define DEFINE_KERNEL_SET(name, usable) \
    EACH_KERNEL(DEFINE_KERNEL)          \
    const struct kernel_set name##_kernels = {#name, usable, {EACH_KERNEL(LIST_KERNEL)}}
