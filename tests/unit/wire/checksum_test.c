#include "wire/checksum.h"

#include "testing.h"

#include "wire/packet.h"
#include <pthread.h>
#include <stdatomic.h>

static void assert_crc(const void *bytes, size_t length, uint32_t expected)
{
    assert_int_equal(crc32c(bytes, length), expected);
    assert_int_equal(crc32c_portable(bytes, length), expected);
}

/* The usual check value, and the examples in RFC 3720, B.4. */
CASE(crc32c__known_values)
{
    assert_crc("", 0, 0);
    assert_crc("123456789", 9, 0xe3069283);
    uint8_t bytes[32] = {0};
    assert_crc(bytes, 32, 0x8a9136aa);
    assert_crc(memset(bytes, 0xff, 32), 32, 0x62a8ab43);
    for (uint8_t index = 0; index < 32; index++)
        bytes[index] = index;
    assert_crc(bytes, 32, 0x46dd794e);
}

CASE(crc32c__agrees_with_the_portable_form_at_every_length)
{
    static uint8_t bytes[MAX_PACKET_BYTES + 64];
    draw_bytes(&(uint64_t){1}, bytes, sizeof bytes);
    for (size_t length = 0; length <= MAX_PACKET_BYTES; length++) {
        const uint8_t *start = bytes + scramble(length) % 64;
        assert_int_equal(crc32c(start, length), crc32c_portable(start, length));
    }
}

CASE(checksum_seal__appends_a_big_endian_trailer)
{
    uint8_t packet[16] = "123456789";
    assert_bytes(packet, checksum_seal(packet, 9), "313233343536373839 e3069283");
}

CASE(checksum_seal_copying__equals_a_copy_and_then_a_seal)
{
    static uint8_t source[MAX_PACKET_BYTES];
    static uint8_t expected[MAX_PACKET_BYTES + 8];
    static uint8_t packet[MAX_PACKET_BYTES + 8];
    uint64_t seed = 3;
    draw_bytes(&seed, source, sizeof source);
    for (size_t copied = 0; copied <= MAX_PACKET_BYTES - 256; copied++) {
        size_t start = draw_below(&seed, 128);
        size_t length = start + copied + (copied % 2 ? draw_below(&seed, 128) : 0);
        const uint8_t *from = source + draw_below(&seed, 64);
        memset(packet, (int)copied, sizeof packet);
        memcpy(expected, packet, sizeof expected);
        memcpy(expected + start, from, copied);
        struct late_copy copy = {packet + start, from, copied};
        assert_int_equal(checksum_seal_copying(packet, length, &copy),
                         checksum_seal(expected, length));
        assert_int_equal(memcmp(packet, expected, sizeof packet), 0);
    }
}

static uint8_t changing[1400];
static atomic_uint changes;
static atomic_bool stop_changing;

static void *change(void *unused)
{
    while (!stop_changing)
        memset(changing, (uint8_t)++changes, sizeof changing);
    return unused;
}

CASE(checksum_seal_copying__is_right_while_the_source_changes)
{
    uint8_t packet[sizeof changing + CHECKSUM_BYTES];
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, change, NULL), 0);
    size_t wrong = 0;
    while (changes < 100000) {
        checksum_seal_copying(packet, sizeof changing,
                              &(struct late_copy){packet, changing, sizeof changing});
        wrong += !checksum_is_right(packet, sizeof packet);
    }
    stop_changing = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(wrong, 0);
}

CASE(checksum_is_right__notices_any_flipped_bit_or_cut)
{
    uint8_t packet[300];
    draw_bytes(&(uint64_t){2}, packet, sizeof packet);
    size_t length = checksum_seal(packet, sizeof packet - CHECKSUM_BYTES);
    assert_true(checksum_is_right(packet, length));
    for (size_t position = 0; position < 8 * length; position++) {
        packet[position / 8] ^= bit(position % 8);
        assert_false(checksum_is_right(packet, length));
        packet[position / 8] ^= bit(position % 8);
        assert_false(checksum_is_right(packet, position / 8));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crc32c__known_values),
        cmocka_unit_test(crc32c__agrees_with_the_portable_form_at_every_length),
        cmocka_unit_test(checksum_seal__appends_a_big_endian_trailer),
        cmocka_unit_test(checksum_seal_copying__equals_a_copy_and_then_a_seal),
        cmocka_unit_test(checksum_seal_copying__is_right_while_the_source_changes),
        cmocka_unit_test(checksum_is_right__notices_any_flipped_bit_or_cut),
    };
    int failures = 0;
    for (enum crc_method method = 0; method < CRC_METHODS && crc32c_choose(method); method++)
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    return failures;
}
