/* The bytes here are the protocol. Other releases depend on them. */
#include "wire/greeting.h"

#include "testing.h"

#define GOLDEN_HELLO                                                                       \
    "41 01 00 02 1b58 9c40 1112131415161718 2122232425262728 3132333435363738 "            \
    "4142434445464748 5152535455565758 6162636465666768 707172737475767778797a7b7c7d7e7f " \
    "00100000 00040000 05c0 00000000000000000000ffffc0000201 20010db8000000000000000000000001"

static struct greeting example(void)
{
    return (struct greeting){
        .type = PACKET_HELLO,
        .version = PROTOCOL_VERSION,
        .receiver_connection_id = 0x1112131415161718,
        .sender_connection_id = 0x2122232425262728,
        .wanted_endpoint_id = 0x4142434445464748,
        .echo_ns = 0x5152535455565758,
        .cookie = {0x6162636465666768, "pqrstuvwxyz{|}~\x7f"},
        .flight_credit_bytes = 0x100000,
        .memory_credit_bytes = 0x40000,
        .packet_limit_bytes = 1472,
        .source_port = 40000,
        .sender = {.endpoint_id = 0x3132333435363738,
                   .hosts = {host_from_text("192.0.2.1"), host_from_text("2001:db8::1")},
                   .port = 7000,
                   .host_count = 2},
    };
}

static bool reads(const uint8_t *packet, size_t length, struct greeting *greeting)
{
    struct reader reader = reader_over(packet, length);
    return greeting_read(&reader, greeting);
}

static void assert_golden(const struct greeting *greeting)
{
    uint8_t packet[MAX_GREETING_BYTES];
    size_t length = greeting_write(packet, greeting);
    assert_true(checksum_is_right(packet, length));
    assert_bytes(packet, length - CHECKSUM_BYTES, GOLDEN_HELLO);
}

CASE(greeting_write__golden_bytes)
{
    struct greeting greeting = example();
    assert_golden(&greeting);
    assert_bytes((uint8_t[]){PACKET_CHALLENGE, PACKET_WELCOME, PACKET_REFUSAL}, 3, "42 43 44");
    assert_bytes((uint8_t[]){REFUSAL_VERSION, REFUSAL_FULL, REFUSAL_OTHER_ENDPOINT}, 3, "01 02 03");
}

CASE(greeting_write__the_most_hosts_fit)
{
    struct greeting greeting = example();
    for (; greeting.sender.host_count < MAX_HOSTS; greeting.sender.host_count++)
        greeting.sender.hosts[greeting.sender.host_count] = host_from_text("2001:db8::9");
    uint8_t packet[MAX_GREETING_BYTES];
    assert_true(reads(packet, greeting_write(packet, &greeting) - CHECKSUM_BYTES, &greeting));
    assert_host(&greeting.sender.hosts[MAX_HOSTS - 1], "2001:db8::9");
}

CASE(greeting_read__skips_whole_extensions_and_refuses_every_other_cut)
{
    uint8_t packet[MAX_GREETING_BYTES];
    size_t plain = bytes_from_hex(packet, GOLDEN_HELLO);
    size_t extended = plain + bytes_from_hex(packet + plain, "7777 0003 aabbcc 0001 0000");
    for (size_t length = 0; length <= extended; length++) {
        struct greeting greeting;
        bool whole = length == plain || length == plain + 7 || length == extended;
        assert_int_equal(reads(packet, length, &greeting), whole);
        if (whole)
            assert_golden(&greeting);
    }
}

CASE(greeting_read__impossible_fields)
{
    static const struct {
        size_t offset;
        const char *hex;
    } CHANGES[] = {
        {3, "05"},                /* hosts */
        {4, "0000"},              /* port */
        {24, "0000000000000000"}, /* endpoint ID */
        {80, "04af"},             /* packet limit */
        {94, "e0"},               /* a multicast host */
        {94, "00000000"},         /* the wildcard */
    };
    for (size_t index = 0; index < ARRAY_LENGTH(CHANGES); index++) {
        uint8_t packet[MAX_GREETING_BYTES];
        size_t length = bytes_from_hex(packet, GOLDEN_HELLO);
        bytes_from_hex(packet + CHANGES[index].offset, CHANGES[index].hex);
        assert_false(reads(packet, length, &(struct greeting){0}));
    }
}

CASE(reset__golden_bytes_with_room_for_extensions)
{
    uint8_t packet[MAX_GREETING_BYTES];
    size_t sealed = reset_write(packet, 0x0102030405060708);
    assert_true(checksum_is_right(packet, sealed));
    assert_bytes(packet, sealed - CHECKSUM_BYTES, "45 0102030405060708");
    bytes_from_hex(packet + 9, "7777 0001 aa");
    for (size_t length = 0; length <= 14; length++) {
        struct reader reader = reader_over(packet, length);
        uint64_t connection_id;
        assert_int_equal(reset_read(&reader, &connection_id), length == 9 || length == 14);
        assert_int_equal(connection_id, length >= 9 ? 0x0102030405060708 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(greeting_write__golden_bytes),
        cmocka_unit_test(greeting_write__the_most_hosts_fit),
        cmocka_unit_test(greeting_read__skips_whole_extensions_and_refuses_every_other_cut),
        cmocka_unit_test(greeting_read__impossible_fields),
        cmocka_unit_test(reset__golden_bytes_with_room_for_extensions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
