#include "wire/checksum.h"

#include "wire/cursor.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_acle.h>
#include <sys/auxv.h>
#endif

static const uint32_t POLYNOMIAL = 0x82f63b78; /* Castagnoli's, with its bits reversed */

static uint32_t byte_table[256];
static uint32_t (*implementation)(const uint8_t *bytes, size_t length) = crc32c_portable;

static uint32_t add_byte(uint32_t crc, uint8_t byte)
{
    return byte_table[(crc ^ byte) & 0xff] ^ (crc >> 8);
}

uint32_t crc32c_portable(const uint8_t *bytes, size_t length)
{
    uint32_t crc = UINT32_MAX;
    for (size_t index = 0; index < length; index++)
        crc = add_byte(crc, bytes[index]);
    return ~crc;
}

static inline uint64_t load_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

#if defined(__x86_64__)

#define ACCELERATED __attribute__((target("sse4.2,pclmul")))

enum { LEAST_STREAM_WORDS = 4, MOST_STREAM_WORDS = 128 };

/* skip_factors[n] carries a CRC over n words of zeros: x^(64n - 33) modulo the polynomial. */
static uint32_t skip_factors[2 * MOST_STREAM_WORDS + 1];

ACCELERATED static uint64_t skip_words(uint64_t crc, size_t words)
{
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi32_si128((int)crc),
                                           _mm_cvtsi32_si128((int)skip_factors[words]), 0);
    return _mm_crc32_u64(0, (uint64_t)_mm_cvtsi128_si64(product));
}

/* The instruction takes three cycles but can start in each, so three thirds run side by side. */
ACCELERATED static uint32_t crc32c_accelerated(const uint8_t *bytes, size_t length)
{
    uint64_t crc = UINT32_MAX;
    while (length / 24 >= LEAST_STREAM_WORDS) {
        size_t words = min_u64(length / 24, MOST_STREAM_WORDS);
        uint64_t second = 0;
        uint64_t third = 0;
#pragma GCC unroll 4
        for (size_t at = 0; at < words * 8; at += 8) {
            crc = _mm_crc32_u64(crc, load_word(bytes + at));
            second = _mm_crc32_u64(second, load_word(bytes + words * 8 + at));
            third = _mm_crc32_u64(third, load_word(bytes + words * 16 + at));
        }
        crc = skip_words(crc, 2 * words) ^ skip_words(second, words) ^ third;
        bytes += words * 24;
        length -= words * 24;
    }
    for (; length >= 8; bytes += 8, length -= 8)
        crc = _mm_crc32_u64(crc, load_word(bytes));
    for (; length; bytes++, length--)
        crc = _mm_crc32_u8((uint32_t)crc, *bytes);
    return ~(uint32_t)crc;
}

static bool prepare_acceleration(void)
{
    uint32_t factor = 1; /* x^31 */
    for (size_t words = 1; words < ARRAY_LENGTH(skip_factors); words++) {
        skip_factors[words] = factor;
        for (int byte = 0; byte < 8; byte++)
            factor = add_byte(factor, 0);
    }
    __builtin_cpu_init();
    return __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul");
}

#elif defined(__aarch64__)

__attribute__((target("+crc"))) static uint32_t crc32c_accelerated(const uint8_t *bytes, size_t length)
{
    uint32_t crc = UINT32_MAX;
    for (; length >= 8; bytes += 8, length -= 8)
        crc = __crc32cd(crc, load_word(bytes));
    for (; length; bytes++, length--)
        crc = __crc32cb(crc, *bytes);
    return ~crc;
}

static bool prepare_acceleration(void)
{
    return getauxval(AT_HWCAP) & HWCAP_CRC32;
}

#else
#error "Sleet runs on x86-64 and AArch64"
#endif

__attribute__((constructor)) static void prepare(void)
{
    for (uint32_t byte = 0; byte < ARRAY_LENGTH(byte_table); byte++) {
        uint32_t crc = byte;
        for (int step = 0; step < 8; step++)
            crc = (crc >> 1) ^ (crc & 1 ? POLYNOMIAL : 0);
        byte_table[byte] = crc;
    }
    if (prepare_acceleration())
        implementation = crc32c_accelerated;
}

uint32_t crc32c(const uint8_t *bytes, size_t length)
{
    return implementation(bytes, length);
}

size_t checksum_seal(uint8_t *packet, size_t length)
{
    struct writer trailer = writer_over(packet + length, CHECKSUM_BYTES);
    write_u32(&trailer, crc32c(packet, length));
    return length + CHECKSUM_BYTES;
}

bool checksum_is_right(const uint8_t *packet, size_t length)
{
    if (length < CHECKSUM_BYTES)
        return false;
    struct reader trailer = reader_over(packet + length - CHECKSUM_BYTES, CHECKSUM_BYTES);
    return read_u32(&trailer) == crc32c(packet, length - CHECKSUM_BYTES);
}
