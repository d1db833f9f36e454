#include "memory/kernel/set.h"

#if defined(__aarch64__)

#include <arm_neon.h>

#define VECTOR_BYTES 16
#define KERNEL_TARGET
#include "memory/kernel/lanes.h"

static inline floats widen_float16(vector halves, bool upper)
{
    float16x8_t both = (float16x8_t)halves;
    return upper ? vcvt_high_f32_f16(both) : vcvt_f32_f16(vget_low_f16(both));
}

static inline vector narrow_to_float16(floats lower, floats upper)
{
    return (vector)vcvt_high_f16_f32(vcvt_f16_f32(lower), upper);
}

/* Arm's cores notice by themselves that whole lines are being written. */
static inline void stream(uint8_t *place, vector value)
{
    memcpy(place, &value, sizeof value);
}

/* Linux on AArch64 always has NEON. */
DEFINE_KERNEL_SET(neon, always_usable);

#endif
