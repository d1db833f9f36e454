#include "wire/cursor.h"

#include "testing.h"

CASE(cursor__numbers_are_big_endian)
{
    uint8_t bytes[21];
    struct writer writer = writer_over(bytes, sizeof bytes);
    write_u8(&writer, 0xff81);
    write_u16(&writer, 0x8203);
    write_u32(&writer, 0x84050607);
    write_u48(&writer, 0xffff88098a0b0c0d);
    write_u64(&writer, 0x8e0f101112131415);
    assert_false(writer.failed);
    assert_bytes(bytes, sizeof bytes, "81 8203 84050607 88098a0b0c0d 8e0f101112131415");
    struct reader reader = reader_over(bytes, sizeof bytes);
    assert_int_equal(read_u8(&reader), 0x81);
    assert_int_equal(read_u16(&reader), 0x8203);
    assert_int_equal(read_u32(&reader), 0x84050607);
    assert_int_equal(read_u48(&reader), 0x88098a0b0c0d);
    assert_int_equal(read_u64(&reader), 0x8e0f101112131415);
    assert_false(reader.failed || reader_left(&reader));
}

CASE(read__past_the_end_stays_failed_and_gives_zeros)
{
    struct reader reader = reader_over("\xff\xff\xff", 3);
    assert_int_equal(read_u32(&reader), 0);
    assert_int_equal(read_u8(&reader), 0);
    assert_true(reader.failed);
    reader = reader_over("\xff\xff\xff", 3);
    assert_null(read_span(&reader, SIZE_MAX));
    assert_true(reader.failed);
}

CASE(write__past_the_end_stays_failed_and_writes_nothing)
{
    uint8_t bytes[4] = {0};
    struct writer writer = writer_over(bytes, 3);
    write_u32(&writer, UINT32_MAX);
    write_u8(&writer, 1);
    assert_true(writer.failed);
    assert_bytes(bytes, sizeof bytes, "00000000");
}

CASE(expand_number__finds_any_number_within_half_the_range)
{
    uint64_t seed = 1;
    for (int step = 0; step < 10000; step++) {
        unsigned width = step % 2 ? 32 : 48;
        uint64_t expected = bit(width) + (draw(&seed) >> 2);
        uint64_t offset = step < 4 ? (step / 2) * (bit(width) - 1) : draw_below(&seed, bit(width));
        uint64_t number = expected - bit(width - 1) + offset;
        assert_int_equal(expand_number(number & (bit(width) - 1), width, expected), number);
    }
}

CASE(expand_number__below_zero_is_huge)
{
    assert_int_equal(expand_number(UINT32_MAX, 32, 0), UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cursor__numbers_are_big_endian),
        cmocka_unit_test(read__past_the_end_stays_failed_and_gives_zeros),
        cmocka_unit_test(write__past_the_end_stays_failed_and_writes_nothing),
        cmocka_unit_test(expand_number__finds_any_number_within_half_the_range),
        cmocka_unit_test(expand_number__below_zero_is_huge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
