#include "testing.h"

#include "wire/srou.h"

/* To 10.1.4.4:443 by 10.1.2.2:12345, which has stamped the source 192.168.1.2:5111. */
#define STAMPED                                                         \
    "00 2b 11 01  82 1112131415161718 2122232425262728  c0a80102 13f7 " \
    "01 10 01 00  0a010404 01bb  0a010202 3039"

static struct address at(const char *host, uint16_t port)
{
    return (struct address){host_from_text(host), port};
}

static struct address named(const char *name)
{
    struct address segment;
    assert_true(segment_from_name(name, strlen(name), &segment));
    return segment;
}

static struct hmac_key key_of(uint8_t number)
{
    struct hmac_key key;
    hmac_key_init(&key, (uint8_t[HASH_BYTES]){number});
    return key;
}

static struct srou stamped(void)
{
    return (struct srou){.key_id = 0x1112131415161718,
                         .token = {0x21, 0x22, 0x23, 0x24, 0x25, 0x26, 0x27, 0x28},
                         .retraced = true,
                         .report_after = 2,
                         .count = 2,
                         .next = 1,
                         .source = at("192.168.1.2", 5111),
                         .segments = {at("10.1.2.2", 12345), at("10.1.4.4", 443)}};
}

static enum srou_fault reread(const struct srou *header, struct srou *read)
{
    uint8_t bytes[MAX_SROU_BYTES];
    struct reader reader = reader_over(bytes, srou_write(header, bytes));
    return srou_read(&reader, read);
}

CASE(srou_write__ipv4_has_the_drafts_layout)
{
    struct srou header = stamped();
    uint8_t bytes[MAX_SROU_BYTES];
    assert_bytes(bytes, srou_write(&header, bytes), STAMPED);
    struct srou read;
    assert_int_equal(reread(&header, &read), SROU_SOUND);
    assert_bytes(bytes, srou_write(&read, bytes), STAMPED);
}

CASE(srou_write__one_ipv6_address_widens_all)
{
    struct srou header = stamped();
    header.source = at("2001:db8::1", 7);
    uint8_t bytes[MAX_SROU_BYTES];
    assert_bytes(bytes, srou_write(&header, bytes),
                 "00 4f 11 02  82 1112131415161718 2122232425262728 "
                 "20010db8000000000000000000000001 0007  02 28 01 00 "
                 "00000000000000000000ffff0a010404 01bb 00000000000000000000ffff0a010202 3039");
}

CASE(srou_read__every_cut_and_every_wrong_length_is_malformed)
{
    uint8_t bytes[MAX_SROU_BYTES];
    size_t length = bytes_from_hex(bytes, STAMPED);
    struct srou header;
    for (size_t cut = 0; cut < length; cut++)
        assert_int_equal(srou_read(&(struct reader){bytes, bytes + cut, false}, &header),
                         SROU_MALFORMED);
    static const size_t LENGTH_OFFSETS[] = {0, 1, 2, 3, 27, 28, 29};
    for (size_t index = 0; index < ARRAY_LENGTH(LENGTH_OFFSETS); index++) {
        bytes[LENGTH_OFFSETS[index]]++;
        assert_int_equal(srou_read(&(struct reader){bytes, bytes + length, false}, &header),
                         SROU_MALFORMED);
        bytes[LENGTH_OFFSETS[index]]--;
    }
}

CASE(srou_read__refuses_loops_long_lists_and_misplaced_names)
{
    struct srou header = stamped();
    struct srou read;
    header.segments[header.count++] = header.segments[0];
    assert_int_equal(reread(&header, &read), SROU_LOOP);
    header.segments[2] = named("meter");
    assert_int_equal(reread(&header, &read), SROU_MALFORMED);
    header.segments[2] = at("224.0.0.1", 7);
    assert_int_equal(reread(&header, &read), SROU_MALFORMED);

    uint8_t bytes[MAX_SROU_BYTES] = {0};
    bytes_from_hex(bytes,
                   "00 67 11 01  00 1112131415161718 2122232425262728  00000000 0000 01 4c 0b 0b");
    assert_int_equal(srou_read(&(struct reader){bytes, bytes + 0x67, false}, &read), SROU_TOO_LONG);
}

CASE(srou_verify__covers_the_source_and_every_segment)
{
    struct hmac_key key = key_of(1);
    struct hmac_key other_key = key_of(2);
    struct srou header = stamped();
    srou_mint(&header, &key);
    assert_bytes(header.token, TOKEN_BYTES, "bc2150473be347b8");
    assert_true(srou_verify(&header, &key));
    assert_false(srou_verify(&header, &other_key));
    struct address *covered[] = {&header.source, &header.segments[0], &header.segments[1]};
    for (size_t index = 0; index < ARRAY_LENGTH(covered); index++) {
        covered[index]->port++;
        assert_false(srou_verify(&header, &key));
        covered[index]->port--;
    }
}

CASE(srou_reverse__keeps_names_behind_their_relay)
{
    struct address first = at("10.0.0.1", 1);
    struct address second = at("10.0.0.2", 1);
    struct srou header = {
        .count = 6,
        .next = 5,
        .source = at("10.0.0.9", 9),
        .segments = {first, named("a"), named("b"), second, named("c"), at("10.0.0.3", 1)}};
    struct address expected[] = {second, named("c"), first, named("a"), named("b"), header.source};
    struct srou back;
    srou_reverse(&header, &back);
    assert_int_equal(back.count, ARRAY_LENGTH(expected));
    assert_memory_equal(back.segments, expected, sizeof expected);
    assert_true(back.retraced);
    assert_int_equal(srou_relays_passed(&header), 2);
}

CASE(segment_from_name__is_fixed_and_ignores_case)
{
    struct address segment = named("Meter");
    assert_host(&segment.host, "255.0.1.97");
    assert_int_equal(segment.port, 0x1f27);
    assert_false(segment_from_name("a b", 3, &segment));
    assert_false(segment_from_name("", 0, &segment));
}

CASE(report_write__has_a_fixed_layout)
{
    struct report report = {REPORT_NOT_ALLOWED, 2, at("10.0.0.1", 1), at("::2", 2), {0x41}};
    uint8_t bytes[REPORT_BYTES];
    report_write(&report, bytes);
    assert_bytes(
        bytes, sizeof bytes,
        "50 01 02 00000000000000000000ffff0a000001 0001 00000000000000000000000000000002 0002"
        "41 0000000000000000000000000000000000000000000000");
    struct report read;
    assert_true(report_read(&(struct reader){bytes, bytes + sizeof bytes, false}, &read));
    assert_memory_equal(&read, &report, sizeof read);
}

CASE(registration_read__refuses_any_changed_byte)
{
    struct hmac_key key = key_of(1);
    struct registration registration = {at("192.168.0.2", 7), at("10.0.0.1", 9)};
    uint8_t bytes[REGISTRATION_BYTES];
    registration_write(&registration, &key, bytes);
    struct registration read;
    assert_true(
        registration_read(&(struct reader){bytes, bytes + sizeof bytes, false}, &key, &read));
    assert_memory_equal(&read, &registration, sizeof read);
    for (size_t index = 0; index < 1 + sizeof registration + TOKEN_BYTES; index++) {
        bytes[index] ^= 1;
        assert_false(
            registration_read(&(struct reader){bytes, bytes + sizeof bytes, false}, &key, &read));
        bytes[index] ^= 1;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(srou_write__ipv4_has_the_drafts_layout),
        cmocka_unit_test(srou_write__one_ipv6_address_widens_all),
        cmocka_unit_test(srou_read__every_cut_and_every_wrong_length_is_malformed),
        cmocka_unit_test(srou_read__refuses_loops_long_lists_and_misplaced_names),
        cmocka_unit_test(srou_verify__covers_the_source_and_every_segment),
        cmocka_unit_test(srou_reverse__keeps_names_behind_their_relay),
        cmocka_unit_test(segment_from_name__is_fixed_and_ignores_case),
        cmocka_unit_test(report_write__has_a_fixed_layout),
        cmocka_unit_test(registration_read__refuses_any_changed_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
