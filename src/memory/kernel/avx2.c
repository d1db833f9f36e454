#include "memory/kernel/set.h"

#if defined(__x86_64__)

#include <cpuid.h>
#include <immintrin.h>

#define VECTOR_BYTES 32
#define KERNEL_TARGET __attribute__((target("avx2,f16c")))
#include "memory/kernel/lanes.h"

KERNEL_TARGET static inline floats widen_float16(vector halves, bool upper)
{
    __m256i both = (__m256i)halves;
    return _mm256_cvtph_ps(upper ? _mm256_extracti128_si256(both, 1)
                                 : _mm256_castsi256_si128(both));
}

KERNEL_TARGET static inline vector narrow_to_float16(floats lower, floats upper)
{
    return (vector)_mm256_set_m128i(_mm256_cvtps_ph(upper, _MM_FROUND_TO_NEAREST_INT),
                                    _mm256_cvtps_ph(lower, _MM_FROUND_TO_NEAREST_INT));
}

KERNEL_TARGET static inline void stream(uint8_t *place, vector value)
{
    _mm256_stream_si256((void *)place, (__m256i)value);
}

/* Clang 14's __builtin_cpu_supports() does not know F16C. */
static bool has_avx2(void)
{
    unsigned eax, ebx, ecx, edx;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
           ecx & bit_F16C;
}

DEFINE_KERNEL_SET(avx2, has_avx2);

#endif
