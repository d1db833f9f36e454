#include "base/address.h"

#include "testing.h"

enum { IPV4 = 1, WILDCARD = 2, LOOPBACK = 4, LINK_LOCAL = 8, UNICAST = 16 };

CASE(host_is__each_kind_of_address)
{
    static const struct {
        const char *text;
        int kinds;
    } HOSTS[] = {
        {"0.0.0.0", IPV4 | WILDCARD},
        {"127.9.9.9", IPV4 | LOOPBACK | UNICAST},
        {"169.254.0.1", IPV4 | LINK_LOCAL | UNICAST},
        {"192.0.2.1", IPV4 | UNICAST},
        {"::ffff:192.0.2.1", IPV4 | UNICAST},
        {"223.255.255.255", IPV4 | UNICAST},
        {"224.0.0.0", IPV4},
        {"239.255.255.255", IPV4},
        {"255.255.255.255", IPV4},
        {"::", WILDCARD},
        {"::1", LOOPBACK | UNICAST},
        {"fe80::1", LINK_LOCAL | UNICAST},
        {"febf::1", LINK_LOCAL | UNICAST},
        {"fec0::1", UNICAST},
        {"2001:db8::7f00:1", UNICAST},
        {"ff02::1", 0},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(HOSTS); index++) {
        struct host host = host_from_text(HOSTS[index].text);
        int kinds = host_is_ipv4(&host) * IPV4 | host_is_wildcard(&host) * WILDCARD |
                    host_is_loopback(&host) * LOOPBACK | host_is_link_local(&host) * LINK_LOCAL |
                    host_is_unicast(&host) * UNICAST;
        if (kinds != HOSTS[index].kinds)
            fail_msg("%s has the kinds %d", HOSTS[index].text, kinds);
    }
}

CASE(host_common_prefix_bits__at_every_bit)
{
    const struct host host = host_from_text("2001:db8::a5");
    assert_int_equal(host_common_prefix_bits(&host, &host), 128);
    for (unsigned position = 0; position < 128; position++) {
        struct host other = host;
        other.bytes[position / 8] ^= 0x80 >> position % 8;
        assert_int_equal(host_common_prefix_bits(&host, &other), position);
    }
}

CASE(address_format__both_families)
{
    char text[ADDRESS_TEXT_BYTES];
    address_format(&(struct address){host_from_text("192.0.2.1"), 7}, text);
    assert_string_equal(text, "192.0.2.1:7");
    address_format(
        &(struct address){host_from_text("2001:db8:1111:2222:3333:4444:5555:6666"), 65535}, text);
    assert_string_equal(text, "[2001:db8:1111:2222:3333:4444:5555:6666]:65535");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_is__each_kind_of_address),
        cmocka_unit_test(host_common_prefix_bits__at_every_bit),
        cmocka_unit_test(address_format__both_families),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
