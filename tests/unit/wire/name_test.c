#include "wire/name.h"

#include "testing.h"

static bool reads(const char *hex, struct identity *identity)
{
    struct sleet_name name = {{0}};
    bytes_from_hex(name.bytes, hex);
    return name_read(&name, identity);
}

CASE(name__golden_bytes)
{
    struct identity identity = {
        .endpoint_id = 0x0102030405060708,
        .hosts = {host_from_text("192.0.2.1"), host_from_text("2001:db8::1")},
        .port = 7000,
        .host_count = 2};
    struct sleet_name name;
    memset(&name, 0xff, sizeof name);
    name_write(&name, &identity);
    assert_bytes(name.bytes, sizeof name.bytes,
                 "53 01 1b58 0102030405060708 04 c0000201 10 20010db8000000000000000000000001 "
                 "00000000000000000000000000000000000000000000");
    assert_true(name_read(&name, &identity));
    assert_int_equal(identity.endpoint_id, 0x0102030405060708);
    assert_int_equal(identity.port, 7000);
    assert_int_equal(identity.host_count, 2);
    assert_host(&identity.hosts[0], "192.0.2.1");
    assert_host(&identity.hosts[1], "2001:db8::1");
}

static size_t hosts_kept(const char *first, const char *second, const char *third,
                         const char *fourth)
{
    struct identity identity = {.hosts = {host_from_text(first), host_from_text(second),
                                          host_from_text(third), host_from_text(fourth)},
                                .host_count = 4};
    struct sleet_name name;
    name_write(&name, &identity);
    assert_true(name_read(&name, &identity));
    return identity.host_count;
}

CASE(name_write__keeps_as_many_hosts_as_fit)
{
    assert_int_equal(hosts_kept("192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4"), 4);
    assert_int_equal(hosts_kept("2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8::4"), 2);
    assert_int_equal(hosts_kept("2001:db8::1", "2001:db8::2", "192.0.2.3", "192.0.2.4"), 4);
    assert_int_equal(hosts_kept("2001:db8::1", "2001:db8::2", "2001:db8::3", "192.0.2.4"), 3);
}

CASE(name_read__skips_entries_of_other_lengths)
{
    struct identity identity;
    assert_true(reads("53 01 1b58 0000000000000000 03 aabbcc 04 c0000201", &identity));
    assert_int_equal(identity.host_count, 1);
    assert_host(&identity.hosts[0], "192.0.2.1");
}

CASE(name_read__what_is_not_a_name)
{
    struct identity identity;
    assert_false(reads("", &identity));
    assert_false(reads("54 01 1b58 0000000000000000 04 c0000201", &identity));
    assert_false(reads("53 02 1b58 0000000000000000 04 c0000201", &identity));
    assert_false(reads("53 01 1b58 0000000000000000", &identity));
    assert_false(reads("53 01 1b58 0000000000000000 04 c0000201 27", &identity));
}

CASE(name_read__random_entries_stay_in_bounds)
{
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        struct sleet_name name = {{0x53, 0x01}};
        for (size_t index = 2; index < sizeof name.bytes; index++)
            name.bytes[index] = (uint8_t)(4 * draw_below(&seed, 5));
        struct identity identity;
        if (name_read(&name, &identity))
            assert_in_range(identity.host_count, 1, MAX_HOSTS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(name__golden_bytes),
        cmocka_unit_test(name_write__keeps_as_many_hosts_as_fit),
        cmocka_unit_test(name_read__skips_entries_of_other_lengths),
        cmocka_unit_test(name_read__what_is_not_a_name),
        cmocka_unit_test(name_read__random_entries_stay_in_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
