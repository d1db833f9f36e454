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

static struct greeting extended_example(void)
{
    static const uint8_t MESSAGE[NOISE_MESSAGE_BYTES] = {0xee};
    static struct hmac_key key;
    hmac_key_init(&key, (uint8_t[HASH_BYTES]){7});
    struct greeting greeting = example();
    greeting.features = FEATURE_REMOTE_MEMORY | FEATURE_MATCHED_SEND;
    greeting.traffic_class = 2;
    greeting.only_admits = true;
    greeting.noise_message = MESSAGE;
    greeting.seal = (struct seal){
        .present = true, .key_id = 0x8182838485868788, .place = 0x9192939495969798, .key = &key};
    return greeting;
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
    assert_bytes((uint8_t[]){PACKET_CHALLENGE, PACKET_WELCOME, PACKET_REFUSAL, PACKET_INQUIRY}, 4,
                 "42 43 44 46");
    assert_bytes((uint8_t[]){REFUSAL_KEY, REFUSAL_NO_CONNECTION}, 2, "04 05");
    assert_bytes((uint8_t[]){REFUSAL_VERSION, REFUSAL_FULL, REFUSAL_OTHER_ENDPOINT}, 3, "01 02 03");
}

/* The proof and the terms were worked out with Python's hmac and hashlib. */
CASE(greeting_write__golden_bytes_of_every_extension)
{
    struct greeting greeting = extended_example();
    uint8_t packet[MAX_GREETING_BYTES];
    size_t length = greeting_write(packet, &greeting) - CHECKSUM_BYTES;
    assert_bytes(packet, length,
                 GOLDEN_HELLO
                 "0001 0001 03  0002 0001 02  0003 0041 01"
                 "ee00000000000000 0000000000000000 0000000000000000 0000000000000000"
                 "0000000000000000 0000000000000000 0000000000000000 0000000000000000"
                 "0004 0020 8182838485868788 9192939495969798 6d09254ffcdacbe6f48bdbc2ad62e277");
    assert_true(reads(packet, length, &greeting));
    uint8_t terms[TERMS_BYTES];
    greeting_terms(&greeting, terms);
    assert_bytes(terms, sizeof terms, "c852350c91f5101d4281f527457d86b7");
}

CASE(greeting_seal_is_right__not_after_any_change_or_addition)
{
    struct greeting greeting = extended_example();
    const struct hmac_key *key = greeting.seal.key;
    uint8_t packet[MAX_GREETING_BYTES];
    size_t length = greeting_write(packet, &greeting) - CHECKSUM_BYTES;
    assert_true(reads(packet, length, &greeting) && greeting_seal_is_right(&greeting, key));
    for (size_t index = 0; index < 8 * length; index++) {
        packet[index / 8] ^= bit(index % 8);
        assert_false(reads(packet, length, &greeting) && greeting.seal.present &&
                     greeting_seal_is_right(&greeting, key));
        packet[index / 8] ^= bit(index % 8);
    }
    assert_false(
        reads(packet, length + bytes_from_hex(packet + length, "0001 0001 00"), &greeting));
}

CASE(greeting_write__the_most_hosts_fit)
{
    struct greeting greeting = extended_example();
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
        cmocka_unit_test(greeting_write__golden_bytes_of_every_extension),
        cmocka_unit_test(greeting_seal_is_right__not_after_any_change_or_addition),
        cmocka_unit_test(greeting_write__the_most_hosts_fit),
        cmocka_unit_test(greeting_read__skips_whole_extensions_and_refuses_every_other_cut),
        cmocka_unit_test(greeting_read__impossible_fields),
        cmocka_unit_test(reset__golden_bytes_with_room_for_extensions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
