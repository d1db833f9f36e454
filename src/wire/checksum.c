#include "wire/checksum.h"

#include "wire/checksum_fold.h"
#include "wire/cursor.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_acle.h>
#include <sys/auxv.h>
#endif

static uint32_t byte_table[256];
static enum crc_method chosen_method;

static uint32_t add_byte(uint32_t crc, uint8_t byte)
{
    return byte_table[(crc ^ byte) & 0xff] ^ (crc >> 8);
}

static uint32_t add_portably(uint32_t crc, const uint8_t *bytes, size_t length)
{
    for (size_t index = 0; index < length; index++)
        crc = add_byte(crc, bytes[index]);
    return crc;
}

static inline uint64_t load_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/* Returns the copy. A checksum never comes from a second read of the original, which may be a
 * region that its program is changing. */
static inline const uint8_t *copy_out(uint8_t *to, const uint8_t *from, size_t length)
{
    return memcpy(to, from, length);
}

#if defined(__x86_64__)

#define ACCELERATED __attribute__((target("sse4.2,pclmul")))

enum { LEAST_FOLDED_BYTES = 2 * FOLD_BLOCK_BYTES };
enum { STEP_BYTES = 32, MOST_STREAM_WORDS = 128, PREFETCH_LEAD_BYTES = 4096 };

/* A little more than half of three steps, to cover the bytes after the last whole third. */
enum { PREFETCH_STEP_BYTES = 52 };

/* skip_factors[n] carries a CRC over n words of zeros: x^(64n - 33) modulo the polynomial. */
static uint32_t skip_factors[2 * MOST_STREAM_WORDS + 1];

ACCELERATED static uint64_t skip_words(uint64_t crc, size_t words)
{
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi32_si128((int)crc),
                                           _mm_cvtsi32_si128((int)skip_factors[words]), 0);
    return _mm_crc32_u64(0, (uint64_t)_mm_cvtsi128_si64(product));
}

/* Reads the bytes once, for both the copy and the CRC. Reading them back from the copy would stall.
 */
ACCELERATED static inline __attribute__((always_inline)) uint64_t
add_copied_step(uint64_t crc, const uint8_t *bytes, uint8_t *copy)
{
#pragma GCC unroll 4
    for (size_t at = 0; at < STEP_BYTES; at += sizeof(uint64_t)) {
        uint64_t word = load_word(bytes + at);
        __asm__("" : "+r"(word));
        memcpy(copy + at, &word, sizeof word);
        crc = _mm_crc32_u64(crc, word);
    }
    return crc;
}

/* The instruction takes three cycles but can start in each, so three thirds run side by side.
 * Copying takes none of the same units. */
ACCELERATED static inline __attribute__((always_inline)) uint64_t
add_thirds(uint64_t crc, const uint8_t *restrict bytes, size_t third_bytes, bool copying,
           uint8_t *restrict copy)
{
    uint64_t crcs[3] = {crc, 0, 0};
    const uint8_t *ahead = bytes + PREFETCH_LEAD_BYTES;
    for (const uint8_t *end = bytes + third_bytes; bytes < end; bytes += STEP_BYTES) {
#pragma GCC unroll 3
        for (size_t third = 0; third < 3; third++) {
            const uint8_t *step = bytes + third * third_bytes;
            if (copying) {
                crcs[third] = add_copied_step(crcs[third], step, copy + third * third_bytes);
                continue;
            }
#pragma GCC unroll 4
            for (size_t word = 0; word < STEP_BYTES; word += 8)
                crcs[third] = _mm_crc32_u64(crcs[third], load_word(step + word));
        }
        if (!copying)
            continue;
        copy += STEP_BYTES;
        /* Reading ahead is harmless past the end, and later packets' bytes mostly lie there. */
        __builtin_prefetch(ahead, 0, 2);
        __builtin_prefetch(ahead + PREFETCH_STEP_BYTES, 0, 2);
        ahead += 2 * PREFETCH_STEP_BYTES;
    }
    return skip_words(crcs[0], third_bytes / 4) ^ skip_words(crcs[1], third_bytes / 8) ^ crcs[2];
}

ACCELERATED static uint32_t add_accelerated(uint32_t start, const uint8_t *bytes, size_t length,
                                            uint8_t *copy)
{
    uint64_t crc = start;
    size_t at = 0;
    if (chosen_method == CRC_FOLDED && length >= LEAST_FOLDED_BYTES) {
        at = length - length % FOLD_BLOCK_BYTES;
        crc = fold_add(start, bytes, at, copy);
    }
    while (length - at >= 3 * STEP_BYTES) {
        size_t third_bytes =
            min_u64((length - at) / (3 * STEP_BYTES) * STEP_BYTES, MOST_STREAM_WORDS * 8);
        crc = copy ? add_thirds(crc, bytes + at, third_bytes, true, copy + at)
                   : add_thirds(crc, bytes + at, third_bytes, false, NULL);
        at += 3 * third_bytes;
    }
    if (copy)
        bytes = copy_out(copy + at, bytes + at, length - at) - at;
    for (; length - at >= 8; at += 8)
        crc = _mm_crc32_u64(crc, load_word(bytes + at));
    for (; at < length; at++)
        crc = _mm_crc32_u8((uint32_t)crc, bytes[at]);
    return (uint32_t)crc;
}

static enum crc_method prepare_acceleration(void)
{
    uint32_t factor = 1; /* x^31 */
    for (size_t words = 1; words < ARRAY_LENGTH(skip_factors); words++) {
        skip_factors[words] = factor;
        for (int byte = 0; byte < 8; byte++)
            factor = add_byte(factor, 0);
    }
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("pclmul"))
        return CRC_PORTABLE;
    return fold_prepare() ? CRC_FOLDED : CRC_BY_INSTRUCTION;
}

#elif defined(__aarch64__)

/* Clang 14's header has the instructions only if the whole file may use them. */
#ifdef __clang__
#define ACCELERATED __attribute__((target("crc")))
#define CRC_INSTRUCTION(name) __builtin_arm_##name
#else
#define ACCELERATED __attribute__((target("+crc")))
#define CRC_INSTRUCTION(name) __##name
#endif

ACCELERATED static uint32_t add_accelerated(uint32_t crc, const uint8_t *bytes, size_t length,
                                            uint8_t *copy)
{
    if (copy)
        bytes = copy_out(copy, bytes, length);
    for (; length >= 8; bytes += 8, length -= 8)
        crc = CRC_INSTRUCTION(crc32cd)(crc, load_word(bytes));
    for (; length; bytes++, length--)
        crc = CRC_INSTRUCTION(crc32cb)(crc, *bytes);
    return crc;
}

static enum crc_method prepare_acceleration(void)
{
    return getauxval(AT_HWCAP) & HWCAP_CRC32 ? CRC_BY_INSTRUCTION : CRC_PORTABLE;
}

#else
#error "Sleet runs on x86-64 and AArch64"
#endif

__attribute__((constructor)) static void prepare(void)
{
    for (uint32_t byte = 0; byte < ARRAY_LENGTH(byte_table); byte++) {
        uint32_t crc = byte;
        for (int step = 0; step < 8; step++)
            crc = (crc >> 1) ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
        byte_table[byte] = crc;
    }
    chosen_method = prepare_acceleration();
}

bool crc32c_choose(enum crc_method method)
{
    chosen_method = (enum crc_method)min_u64(method, prepare_acceleration());
    return chosen_method == method;
}

/* Also copies the bytes to `copy`, unless that is NULL. */
static uint32_t add(uint32_t crc, const uint8_t *bytes, size_t length, uint8_t *copy)
{
    if (chosen_method != CRC_PORTABLE)
        return add_accelerated(crc, bytes, length, copy);
    if (copy)
        bytes = copy_out(copy, bytes, length);
    return add_portably(crc, bytes, length);
}

uint32_t crc32c(const uint8_t *bytes, size_t length)
{
    return ~add(UINT32_MAX, bytes, length, NULL);
}

uint32_t crc32c_portable(const uint8_t *bytes, size_t length)
{
    return ~add_portably(UINT32_MAX, bytes, length);
}

static size_t append_trailer(uint8_t *packet, size_t length, uint32_t checksum)
{
    struct writer trailer = writer_over(packet + length, CHECKSUM_BYTES);
    write_u32(&trailer, checksum);
    return length + CHECKSUM_BYTES;
}

size_t checksum_seal(uint8_t *packet, size_t length)
{
    return append_trailer(packet, length, crc32c(packet, length));
}

size_t checksum_seal_copying(uint8_t *packet, size_t length, const struct late_copy *copy)
{
    if (!copy->length)
        return checksum_seal(packet, length);
    size_t before = (size_t)(copy->destination - packet);
    uint32_t crc = add(UINT32_MAX, packet, before, NULL);
    crc = add(crc, copy->source, copy->length, copy->destination);
    if (before + copy->length < length)
        crc = add(crc, copy->destination + copy->length, length - before - copy->length, NULL);
    return append_trailer(packet, length, ~crc);
}

bool checksum_is_right(const uint8_t *packet, size_t length)
{
    if (length < CHECKSUM_BYTES)
        return false;
    struct reader trailer = reader_over(packet + length - CHECKSUM_BYTES, CHECKSUM_BYTES);
    return read_u32(&trailer) == crc32c(packet, length - CHECKSUM_BYTES);
}
