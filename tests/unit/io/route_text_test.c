#include "testing.h"

#include "io/route_text.h"

#include <stdio.h>

static void assert_reads_as(const char *text, const char *expected)
{
    struct route_list list;
    struct sleet_error error = {{0}};
    if (route_list_parse(text, &list, &error) != SLEET_OK)
        fail_msg("%s: %s", text, error.reason);
    char all[SLEET_MAX_ROUTES * ROUTE_TEXT_BYTES] = "";
    for (size_t index = 0; index < list.count; index++) {
        route_format(&list.routes[index], all + strlen(all));
        snprintf(all + strlen(all), 2, ";");
    }
    assert_string_equal(all, expected);
}

CASE(route_list_parse__reads_routes_as_people_type_them)
{
    assert_reads_as("", "");
    assert_reads_as(" ; \r\n", "");
    assert_reads_as("10.0.0.1", "10.0.0.1:7534;");
    assert_reads_as(" 10.0.0.1:1 , [::2] ;Direct;\t[::3]:3;\r\n",
                    "10.0.0.1:1,[::2]:7534;direct;[::3]:3;");
    assert_reads_as("10.0.0.1;10.0.0.1:7534", "10.0.0.1:7534;");
    assert_reads_as("10.0.0.1,@METER", "10.0.0.1:7534,@611f27;");
}

CASE(route_list_parse__names_what_is_wrong)
{
    static const char *const CASES[][2] = {
        {"10.0.0.1,,10.0.0.2", "one ','"},
        {"direct,10.0.0.1", "'direct' alone"},
        {"auto", "--via auto"},
        {"@meter,10.0.0.1", "must follow the relay"},
        {"10.0.0.1,@two words", "is not a name"},
        {"10.0.0.1,10.0.0.2,10.0.0.1", "twice"},
        {"10.0.0.1:0", "not one host and a port"},
        {"224.0.0.1", "not one host and a port"},
        {"255.0.1.1", "not one host and a port"},
        {"::1", "needs brackets"},
        {"10.0.0.1,@a,@b,@c,@d,@e,@f,@g,@h,@i,@j", "at most 10"},
        {"[::1];[::2];[::3];[::4];[::5];[::6];[::7];[::8];[::9]", "at most 8"},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(CASES); index++) {
        struct route_list list;
        struct sleet_error error;
        assert_true(route_list_parse(CASES[index][0], &list, &error) < 0);
        assert_contains(error.reason, CASES[index][1]);
    }
}

CASE(segment_find_spelling__finds_a_name_in_the_text_that_gave_it)
{
    struct address segment;
    assert_true(segment_from_name("tap", 3, &segment));
    char spelling[ADDRESS_TEXT_BYTES];
    assert_true(segment_find_spelling("a,@meter;b,@Tap ,c", &segment, spelling));
    assert_string_equal(spelling, "@Tap");
    assert_false(segment_find_spelling("a,@taps", &segment, spelling));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(route_list_parse__reads_routes_as_people_type_them),
        cmocka_unit_test(route_list_parse__names_what_is_wrong),
        cmocka_unit_test(segment_find_spelling__finds_a_name_in_the_text_that_gave_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
