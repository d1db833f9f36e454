#include "bench.h"

static void check(const char *prefix, bool on_loopback, bool allowed, const char *hosts)
{
    struct prefix parsed;
    assert_null(prefix ? prefix_parse(prefix, &parsed) : NULL);
    struct policy policy = {&parsed, prefix != NULL};
    char text[512], *rest = NULL;
    snprintf(text, sizeof text, "%s", hosts);
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        struct host host = host_from_text(word);
        if (policy_allows(&policy, &host, on_loopback) != allowed)
            fail_msg("%s is wrongly %s", word, allowed ? "refused" : "allowed");
    }
}

CASE(default__allows_ordinary_unicast)
{
    check(NULL, false, true,
          "10.0.0.1 192.0.2.1 169.253.255.255 169.255.0.0 126.0.0.1 240.0.0.1 2001:db8::1 fd00::1 "
          "64:ff9b::192.0.2.1 2002:c000:201::1");
}

CASE(default__refuses_the_rest_in_any_disguise)
{
    for (int on_loopback = 0; on_loopback < 2; on_loopback++)
        check(NULL, on_loopback, false,
              "169.254.0.1 169.254.255.255 fe80::1 febf::1 0.0.0.0 0.1.2.3 :: 224.0.0.1 ff02::1 "
              "255.255.255.255 255.0.1.2 ::ffff:169.254.7.7 ::169.254.7.7 ::127.0.0.1 ::2 "
              "::ffff:0:127.0.0.1 64:ff9b::169.254.7.7 64:ff9b::127.0.0.1 64:ff9b:1::169.254.7.7 "
              "64:ff9b::224.0.0.1 2002:7f00:1::1 2002:a9fe:707::1 2001:0:1:2:3:4:80ff:fffe");
}

CASE(default__allows_loopback_only_from_there)
{
    check(NULL, false, false, "127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1");
    check(NULL, true, true, "127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1");
}

CASE(prefixes__allow_only_what_they_cover)
{
    check("10.4.0.0/14", true, true, "10.4.0.0 10.7.255.255");
    check("10.4.0.0/14", true, false, "10.3.255.255 10.8.0.0 127.0.0.1 ::10.4.0.1 2001:db8::1");
    check("::/0", false, true, "2001:db8::1");
    check("::/0", false, false, "10.0.0.1 ::1 fe80::1 64:ff9b::169.254.7.7");
}

CASE(prefixes__open_a_guarded_range_only_from_within)
{
    check("0.0.0.0/0", false, false, "127.0.0.1 169.254.7.7 224.0.0.1 0.0.0.1");
    check("169.254.0.0/15", false, false, "169.254.7.7");
    check("169.254.7.0/24", false, true, "169.254.7.7");
    check("127.0.0.1", false, true, "127.0.0.1");
    check("0.0.0.0/0", true, true, "127.0.0.1");
}

CASE(prefix_parse__refuses_what_is_unclear)
{
    static const char *const WRONG[] = {"",          "10/8",      "10.0.0.0/33", "10.0.0.1/8",
                                        "10.0.0.0/", "::/129",    "localhost",   "10.0.0.0/-1",
                                        "[::1]",     "1.2.3.4:80"};
    struct prefix prefix;
    for (size_t index = 0; index < ARRAY_LENGTH(WRONG); index++)
        assert_non_null(prefix_parse(WRONG[index], &prefix));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default__allows_ordinary_unicast),
        cmocka_unit_test(default__refuses_the_rest_in_any_disguise),
        cmocka_unit_test(default__allows_loopback_only_from_there),
        cmocka_unit_test(prefixes__allow_only_what_they_cover),
        cmocka_unit_test(prefixes__open_a_guarded_range_only_from_within),
        cmocka_unit_test(prefix_parse__refuses_what_is_unclear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
