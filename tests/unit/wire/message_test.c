/* The bytes here are the protocol. Other releases depend on them. */
#include "wire/message.h"

#include "testing.h"

enum { PIECE_BYTES = 5 };

static const struct {
    struct message_header header;
    const char *hex;
} GOLDEN[] = {
    {{.kind = MESSAGE_TAGGED,
      .flags = 3,
      .number = 1,
      .tag = 7,
      .length = PIECE_BYTES,
      .eager_bytes = PIECE_BYTES},
     "01 03 000000000001 0000000000000007"},
    {{.kind = MESSAGE_TAGGED,
      .flags = MESSAGE_ORDERED | MESSAGE_HAS_DATA | MESSAGE_HAS_LENGTHS,
      .number = 0x010203040506,
      .tag = 0x1112131415161718,
      .data = 0x2122232425262728,
      .length = 0x313233343536,
      .eager_bytes = 65536},
     "01 e0 010203040506 1112131415161718 2122232425262728 313233343536 00010000"},
    {{.kind = MESSAGE_PULL, .flags = MESSAGE_ORDERED, .number = 2, .length = 0x100000000},
     "02 80 000000000002 000100000000"},
    {{.kind = MESSAGE_BODY, .number = 2}, "03 00 000000000002"},
    {{.kind = MESSAGE_CREDIT, .flags = MESSAGE_SCARCE, .length = 0x0102030405060708},
     "04 10 0102030405060708"},
    {{.kind = MESSAGE_WANT, .length = 4096}, "05 00 0000000000001000"},
};

static void assert_same(const struct message_header *a, const struct message_header *b)
{
    assert_true(a->kind == b->kind && a->flags == b->flags && a->number == b->number);
    assert_true(a->tag == b->tag && a->data == b->data);
    assert_true(a->length == b->length && a->eager_bytes == b->eager_bytes);
}

CASE(message_header_write__golden_bytes)
{
    for (size_t index = 0; index < ARRAY_LENGTH(GOLDEN); index++) {
        uint8_t bytes[MAX_MESSAGE_HEADER_BYTES];
        assert_bytes(bytes, message_header_write(bytes, &GOLDEN[index].header), GOLDEN[index].hex);
    }
    assert_int_equal(MESSAGE_COST_BYTES, 384);
}

CASE(message_header_read__refuses_fewer_bytes_and_ignores_more)
{
    for (size_t index = 0; index < ARRAY_LENGTH(GOLDEN); index++) {
        uint8_t bytes[UINT8_MAX];
        size_t whole = bytes_from_hex(memset(bytes, 0xee, sizeof bytes), GOLDEN[index].hex);
        for (size_t length = 0; length <= sizeof bytes; length++) {
            struct piece_frame piece = {
                .header = bytes, .header_bytes = length, .length = PIECE_BYTES};
            struct message_header header;
            assert_int_equal(message_header_read(&piece, &header), length >= whole);
            if (length >= whole)
                assert_same(&header, &GOLDEN[index].header);
        }
    }
}

static bool reads(const char *hex, uint64_t offset, size_t length)
{
    uint8_t bytes[MAX_MESSAGE_HEADER_BYTES];
    struct piece_frame piece = {.header = bytes, .offset = offset, .length = length};
    piece.header_bytes = bytes_from_hex(bytes, hex);
    return message_header_read(&piece, &(struct message_header){0});
}

CASE(message_header_read__a_piece_must_lie_in_the_eager_bytes)
{
    assert_true(reads("01 20 000000000000 0000000000000000 000000000020 00000010", 8, 8));
    assert_false(reads("01 20 000000000000 0000000000000000 000000000020 00000010", 9, 8));
    assert_false(reads("01 20 000000000000 0000000000000000 00000000000f 00000010", 0, 8));
    assert_false(reads("01 00 000000000000 0000000000000000", 1, 8));
}

CASE(message_key__depends_on_order_but_on_no_other_flag)
{
    assert_int_not_equal(message_key(5, MESSAGE_ORDERED), message_key(5, 0));
    assert_int_equal(message_key(5, (uint8_t)~MESSAGE_ORDERED), message_key(5, 0));
    assert_int_equal(message_key(bit(48) + 5, 0), message_key(5, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(message_header_write__golden_bytes),
        cmocka_unit_test(message_header_read__refuses_fewer_bytes_and_ignores_more),
        cmocka_unit_test(message_header_read__a_piece_must_lie_in_the_eager_bytes),
        cmocka_unit_test(message_key__depends_on_order_but_on_no_other_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
