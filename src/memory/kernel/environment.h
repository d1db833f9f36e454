/* Kernels run in their callers' threads, which may have chosen another rounding mode, to flush
 * subnormals or to trap. <fenv.h> knows nothing of flushing, and is far slower. */
#pragma once

#include "base/basics.h"

struct float_environment {
    uint64_t control;
    uint64_t status; /* the record of exceptions */
};

/* Each access is a barrier for memory, which keeps the arithmetic on its side as well: that lies
 * between a load and a store. */
#if defined(__x86_64__)

enum {
    DEFAULT_FLOAT_CONTROL = 0x1f80, /* all exceptions masked */
    FLOAT_STATUS_BITS = 0x3f,
};

static inline struct float_environment float_environment_get(void)
{
    uint32_t both;
    __asm__ volatile("stmxcsr %0" : "=m"(both) : : "memory");
    return (struct float_environment){both & ~FLOAT_STATUS_BITS, both & FLOAT_STATUS_BITS};
}

static inline void float_environment_set(struct float_environment environment)
{
    uint32_t both = environment.control | environment.status;
    __asm__ volatile("ldmxcsr %0" : : "m"(both) : "memory");
}

#elif defined(__aarch64__)

enum { DEFAULT_FLOAT_CONTROL = 0 };

static inline struct float_environment float_environment_get(void)
{
    struct float_environment now;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr"
                     : "=r"(now.control), "=r"(now.status)
                     :
                     : "memory");
    return now;
}

static inline void float_environment_set(struct float_environment environment)
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1"
                     :
                     : "r"(environment.control), "r"(environment.status)
                     : "memory");
}

#endif

/* Returns the caller's. Writing is slow, so both of these avoid it where they can. */
static inline struct float_environment float_environment_enter(void)
{
    struct float_environment callers = float_environment_get();
    if (callers.control != DEFAULT_FLOAT_CONTROL)
        float_environment_set((struct float_environment){DEFAULT_FLOAT_CONTROL, callers.status});
    return callers;
}

static inline void float_environment_leave(struct float_environment callers)
{
    struct float_environment now = float_environment_get();
    if (now.control != callers.control || now.status != callers.status)
        float_environment_set(callers);
}
