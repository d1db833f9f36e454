#include "memory/kernel/set.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define VECTOR_BYTES 64
#define KERNEL_TARGET __attribute__((target("avx512f,avx512bw,avx512dq")))
#include "memory/kernel/lanes.h"

KERNEL_TARGET static inline floats widen_float16(vector halves, bool upper)
{
    __m512i both = (__m512i)halves;
    return _mm512_cvtph_ps(upper ? _mm512_extracti64x4_epi64(both, 1)
                                 : _mm512_castsi512_si256(both));
}

KERNEL_TARGET static inline vector narrow_to_float16(floats lower, floats upper)
{
    __m512i both = _mm512_castsi256_si512(_mm512_cvtps_ph(lower, _MM_FROUND_TO_NEAREST_INT));
    return (vector)_mm512_inserti64x4(both, _mm512_cvtps_ph(upper, _MM_FROUND_TO_NEAREST_INT), 1);
}

KERNEL_TARGET static inline void stream(uint8_t *place, vector value)
{
    _mm512_stream_si512((void *)place, (__m512i)value);
}

static bool has_avx512(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq");
}

DEFINE_KERNEL_SET(avx512, has_avx512);

#endif
