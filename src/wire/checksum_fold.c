/* A lane of 128 bits has the same remainder as its product with x^n, placed n bits further on. So
 * each lane is multiplied and added to a later one, until one is left for the CRC instruction. */
#include "wire/checksum_fold.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define FOLDING __attribute__((target("avx2,vpclmulqdq,pclmul,sse4.2")))
#define INLINED inline __attribute__((always_inline))

enum {
    LANE_BYTES = sizeof(__m128i),
    VECTOR_BYTES = sizeof(__m256i),
    VECTORS = FOLD_BLOCK_BYTES / VECTOR_BYTES,
    CACHE_LINE_BYTES = 64,
    PREFETCH_LEAD_BYTES = 4096,
};

/* factors[n] carries the two halves of a lane over n lanes. */
static __m128i factors[FOLD_BLOCK_BYTES / LANE_BYTES + 1];

static uint32_t power_of_x(size_t exponent)
{
    uint32_t power = UINT32_C(1) << 31;
    for (; exponent; exponent--)
        power = (power >> 1) ^ (power & 1 ? CRC_POLYNOMIAL : 0);
    return power;
}

bool fold_prepare(void)
{
    /* A product of reversed numbers comes out 33 bits too high, and the first half is 64 ahead. */
    for (size_t lanes = 1; lanes < ARRAY_LENGTH(factors); lanes++)
        factors[lanes] = _mm_set_epi64x(power_of_x(128 * lanes - 33), power_of_x(128 * lanes + 31));
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("vpclmulqdq");
}

FOLDING static INLINED __m256i fold(__m256i earlier, size_t distance_bytes, __m256i later)
{
    __m256i factor = _mm256_broadcastsi128_si256(factors[distance_bytes / LANE_BYTES]);
    return _mm256_clmulepi64_epi128(earlier, factor, 0x00) ^ later ^
           _mm256_clmulepi64_epi128(earlier, factor, 0x11);
}

/* Reading ahead is harmless past the end, and later packets' bytes mostly lie there. */
static INLINED void prefetch_block(const uint8_t *bytes)
{
    __builtin_prefetch(bytes + PREFETCH_LEAD_BYTES);
    __builtin_prefetch(bytes + PREFETCH_LEAD_BYTES + CACHE_LINE_BYTES);
}

/* The source may be changing, so it is read once for both the copy and the CRC. */
FOLDING static INLINED __m256i take(const uint8_t *bytes, size_t at, bool copying, uint8_t *copy)
{
    __m256i vector = _mm256_loadu_si256((const void *)(bytes + at));
    if (copying) {
        __asm__("" : "+x"(vector));
        _mm256_storeu_si256((void *)(copy + at), vector);
    }
    return vector;
}

FOLDING static INLINED uint32_t reduce(const __m256i sums[VECTORS])
{
    const size_t half_bytes = FOLD_BLOCK_BYTES / 2;
    __m256i sum =
        fold(fold(sums[0], half_bytes, sums[2]), VECTOR_BYTES, fold(sums[1], half_bytes, sums[3]));
    __m128i first = _mm256_castsi256_si128(sum);
    __m128i lane = _mm_clmulepi64_si128(first, factors[1], 0x00) ^
                   _mm_clmulepi64_si128(first, factors[1], 0x11) ^ _mm256_extracti128_si256(sum, 1);
    return (uint32_t)_mm_crc32_u64(_mm_crc32_u64(0, (uint64_t)lane[0]), (uint64_t)lane[1]);
}

FOLDING static INLINED uint32_t add_blocks(uint32_t crc, const uint8_t *restrict bytes,
                                           size_t length, bool copying, uint8_t *restrict copy)
{
    __m256i sums[VECTORS];
#pragma GCC unroll 4
    for (size_t index = 0; index < VECTORS; index++)
        sums[index] = take(bytes, index * VECTOR_BYTES, copying, copy);
    sums[0] ^= _mm256_zextsi128_si256(_mm_cvtsi32_si128((int)crc));
    for (size_t at = FOLD_BLOCK_BYTES; at < length; at += FOLD_BLOCK_BYTES) {
#pragma GCC unroll 4
        for (size_t index = 0; index < VECTORS; index++)
            sums[index] = fold(sums[index], FOLD_BLOCK_BYTES,
                               take(bytes, at + index * VECTOR_BYTES, copying, copy));
        if (copying)
            prefetch_block(bytes + at);
    }
    /* This is for the bytes that fill no block, and for the next packet's first. */
    if (copying) {
        prefetch_block(bytes + length);
        prefetch_block(bytes + length + CACHE_LINE_BYTES);
    }
    return reduce(sums);
}

FOLDING uint32_t fold_add(uint32_t crc, const uint8_t *bytes, size_t length, uint8_t *copy)
{
    return copy ? add_blocks(crc, bytes, length, true, copy)
                : add_blocks(crc, bytes, length, false, NULL);
}

#endif
