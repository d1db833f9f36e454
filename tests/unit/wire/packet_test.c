/* The bytes here are the protocol. Other releases depend on them. */
#include "wire/packet.h"

#include "testing.h"

#define GOLDEN_ACK                                                                                \
    "03 01 02 0102030405060708 00100000 0001 0002 0003 00000009 000003e8 00000001 0003 00000008 " \
    "0002"

static uint8_t bytes[2048];

static void assert_written(const struct writer *writer, const char *hex)
{
    assert_bytes(bytes, (size_t)(writer->at - bytes), hex);
}

CASE(packet__golden_constants)
{
    assert_bytes((uint8_t[]){FRAME_PADDING, FRAME_PROBE, FRAME_CLOSE, FRAME_FIRST_SKIPPABLE}, 4,
                 "00 04 05 80");
    assert_bytes((uint8_t[]){URGENCY_NONE, URGENCY_LAZY, URGENCY_SOON, URGENCY_NOW}, 4,
                 "00 01 02 03");
    assert_int_equal(BASE_PACKET_BYTES, 1200);
}

CASE(packet_header__golden_bytes)
{
    struct packet_header header = {.connection_id = 0x1112131415161718,
                                   .number = 0x01020304,
                                   .floor_distance = 0x0506,
                                   .length = 1472,
                                   .path = 9,
                                   .urgency = URGENCY_SOON,
                                   .backlog = true};
    struct writer writer = writer_over(bytes, PACKET_HEADER_BYTES);
    packet_header_write(&writer, &header);
    assert_written(&writer, "86 09 0506 01020304 1112131415161718 05c0");
    struct reader reader = reader_over(bytes, PACKET_HEADER_BYTES);
    header = packet_header_read(&reader);
    assert_true(header.connection_id == 0x1112131415161718 && header.number == 0x01020304);
    assert_true(header.floor_distance == 0x0506 && header.path == 9 && header.length == 1472);
    assert_true(header.urgency == URGENCY_SOON && header.backlog && !reader.failed);

    header.encrypted = true;
    writer = writer_over(bytes, PACKET_HEADER_BYTES);
    packet_header_write(&writer, &header);
    assert_written(&writer, "b6 09 05c0 01020304 1112131415161718 0506");
    reader = reader_over(bytes, PACKET_HEADER_BYTES);
    header = packet_header_read(&reader);
    assert_true(header.encrypted && header.length == 1472);
}

static void assert_piece(uint64_t offset, const char *hex)
{
    struct piece_frame piece = {.sequence = 0x010203040506,
                                .offset = offset,
                                .header = (const uint8_t *)"HH",
                                .payload = (const uint8_t *)"abc",
                                .header_bytes = 2,
                                .length = 3};
    struct writer writer = writer_over(bytes, sizeof bytes);
    piece_frame_write(&writer, &piece);
    assert_written(&writer, hex);
    size_t whole = piece_overhead_bytes(2, offset) + 3;
    assert_ptr_equal(writer.at, bytes + whole);
    for (size_t length = 1; length <= whole; length++) {
        struct reader reader = reader_over(bytes + 1, length - 1);
        piece = piece_frame_read(&reader, bytes[0]);
        assert_int_equal(reader.failed, length < whole);
    }
    assert_true(piece.sequence == 0x010203040506 && piece.offset == offset);
    assert_bytes(piece.header, piece.header_bytes, "4848");
    assert_bytes(piece.payload, piece.length, "616263");
}

CASE(piece_frame__golden_bytes_and_every_cut)
{
    assert_piece(0, "01 02 0003 010203040506 4848 616263");
    assert_piece(0x111213141516, "02 02 0003 010203040506 111213141516 4848 616263");
}

CASE(ack_frame_write__golden_bytes)
{
    struct ack_frame ack = {.sent_ns = 0x0102030405060708,
                            .flight_credit_bytes = 0x100000,
                            .totals = {.marked = 1, .duplicates = 2, .socket_drops = 3},
                            .sample_count = 1,
                            .range_count = 2,
                            .samples = {{9, 1000}}};
    struct writer writer =
        writer_over(bytes, ACK_FRAME_BYTES + ACK_SAMPLE_BYTES + 2 * ACK_RANGE_BYTES);
    ack_frame_write(&writer, &ack);
    ack_range_write(&writer, (struct ack_range){1, 3});
    ack_range_write(&writer, (struct ack_range){8, 2});
    assert_written(&writer, GOLDEN_ACK);
    assert_int_equal(writer_left(&writer), 0);
}

CASE(ack_frame_read__golden_bytes_and_every_cut)
{
    size_t whole = bytes_from_hex(bytes, GOLDEN_ACK);
    struct ack_frame ack = {0};
    for (size_t length = 1; length <= whole; length++) {
        struct reader reader = reader_over(bytes + 1, length - 1);
        assert_int_equal(ack_frame_read(&reader, &ack), length == whole);
    }
    assert_true(ack.sent_ns == 0x0102030405060708 && ack.flight_credit_bytes == 0x100000);
    assert_true(ack.totals.marked == 1 && ack.totals.duplicates == 2 &&
                ack.totals.socket_drops == 3);
    assert_true(ack.sample_count == 1 && ack.samples[0].number == 9 &&
                ack.samples[0].held_ns == 1000);
    assert_int_equal(ack_range_read(&ack.ranges).count, 3);
    assert_int_equal(ack_range_read(&ack.ranges).first, 8);
}

CASE(ack_frame_read__at_and_past_the_most_entries)
{
    static const uint8_t COUNTS[][3] = {{8, 176, true}, {9, 0, false}, {0, 177, false}};
    for (size_t index = 0; index < ARRAY_LENGTH(COUNTS); index++) {
        struct reader reader = reader_over(memcpy(bytes, COUNTS[index], 2), sizeof bytes);
        assert_int_equal(ack_frame_read(&reader, &(struct ack_frame){0}), COUNTS[index][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packet__golden_constants),
        cmocka_unit_test(packet_header__golden_bytes),
        cmocka_unit_test(piece_frame__golden_bytes_and_every_cut),
        cmocka_unit_test(ack_frame_write__golden_bytes),
        cmocka_unit_test(ack_frame_read__golden_bytes_and_every_cut),
        cmocka_unit_test(ack_frame_read__at_and_past_the_most_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
