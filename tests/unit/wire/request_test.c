/* The headers of remote-memory requests and their results. */
#include "testing.h"

#include "wire/message.h"

#define COMMON .number = 0x010203040506, .tag = 0x1112131415161718, .offset = 0x3132333435363738

static const struct {
    struct message_header header;
    const char *hex;
} GOLDEN[] = {
    {{.kind = MESSAGE_WRITE,
      .flags = MESSAGE_HAS_DATA,
      COMMON,
      .data = 0x2122232425262728,
      .length = 0x414243444546},
     "06 40 010203040506 1112131415161718 2122232425262728 3132333435363738 414243444546"},
    {{.kind = MESSAGE_READ, COMMON, .length = 8},
     "07 00 010203040506 1112131415161718 3132333435363738 000000000008"},
    {{.kind = MESSAGE_ATOMIC,
      .flags = MESSAGE_ORDERED | MESSAGE_FETCHING,
      COMMON,
      .length = 8,
      .function = SLEET_SWAP_IF_EQUAL,
      .type = SLEET_UINT64,
      .eager_bytes = 16},
     "08 a0 010203040506 1112131415161718 3132333435363738 000000000008 0d 08"},
    {{.kind = MESSAGE_RESULT, .number = 0x010203040506, .outcome = OUTCOME_OUT_OF_RANGE},
     "09 00 010203040506 03"},
};

static bool read_hex(const char *hex, size_t cut_bytes, struct message_header *header)
{
    uint8_t bytes[MAX_MESSAGE_HEADER_BYTES];
    struct piece_frame piece = {.header = bytes,
                                .header_bytes = bytes_from_hex(bytes, hex) - cut_bytes};
    return message_header_read(&piece, header);
}

CASE(message_header__requests_and_results_have_fixed_layouts)
{
    for (size_t index = 0; index < ARRAY_LENGTH(GOLDEN); index++) {
        uint8_t bytes[MAX_MESSAGE_HEADER_BYTES];
        assert_bytes(bytes, message_header_write(bytes, &GOLDEN[index].header), GOLDEN[index].hex);
        struct message_header read;
        assert_true(read_hex(GOLDEN[index].hex, 0, &read));
        assert_memory_equal(&read, &GOLDEN[index].header, sizeof read);
        assert_false(read_hex(GOLDEN[index].hex, 1, &read));
    }
}

CASE(message_header_read__refuses_requests_that_make_no_sense)
{
#define HEAD " 010203040506 1112131415161718 3132333435363738 "
    static const char *const NONSENSE[] = {
        "06 80" HEAD "000000000008",       /* an ordered write */
        "08 00" HEAD "000000000008 14 08", /* no such function */
        "08 00" HEAD "000000000008 03 0b", /* no such type */
        "08 00" HEAD "000000000008 09 0a", /* the bits of a float */
        "08 00" HEAD "000000000007 03 08", /* part of an element */
        "08 00" HEAD "000000004008 03 08", /* too many */
    };
    for (size_t index = 0; index < ARRAY_LENGTH(NONSENSE); index++)
        assert_false(read_hex(NONSENSE[index], 0, &(struct message_header){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(message_header__requests_and_results_have_fixed_layouts),
        cmocka_unit_test(message_header_read__refuses_requests_that_make_no_sense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
