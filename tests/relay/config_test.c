#include "bench.h"

CASE(parse__reads_a_file_as_windows_saves_it)
{
    bench_open("\xef\xbb\xbf[blue]\r\n Key-File = a\r\nALLOW=10.0.0.0/8 , ::/0 # why\r\n"
               "allow = 192.0.2.1\r\n\r\n[ Function\tCount ]\r\nType = METER\r\n"
               "[binding west]\r\nroute = @count , 192.0.2.7, @theirs\r\ntenants = blue");
    const struct relay_rules *rules = &bench.config.rules;
    assert_int_equal(rules->tenants[0].policy.count, 3);
    struct address name = address_of("@WEST");
    const struct relay_name *west = rules_find_name(rules, &name);
    REQUIRE(west && west->route.count == 3);
    assert_address(&west->route.segments[0], "@count");
    assert_address(&west->route.segments[1], "192.0.2.7:7534");
    assert_true(relay_name_is_for(west, &rules->tenants[0]));
    assert_false(relay_name_is_for(west, &(struct relay_tenant){.name = "blu"}));
}

static void assert_rejected(const char *text, const char *reason)
{
    struct node_config config;
    struct sleet_error error;
    assert_false(node_config_parse(text, strlen(text), &config, &error));
    assert_contains(error.reason, reason);
}

CASE(parse__names_the_line_of_a_mistake)
{
    static const char *const WRONG[][2] = {
        {"allow = ::/0", "line 1: a tenant's name must come first"},
        {"[a]\nallow = ::/0", "line 1: this tenant has no key-file"},
        {"[a]\nallow = ,", "line 2: allow needs a prefix"},
        {"[a]\nallow = ::/0, 10.0.0.1/8", "line 2: prefix 2 has bits set"},
        {"[a]\nalow = ::/0", "line 2: the settings are allow, quota, key-file"},
        {"[bindng a]", "line 1: a section is"},
        {"[binding a.b]", "line 1: a name must be"},
        {"[binding a]\n[b]", "line 1: this binding has no route"},
        {"\n[function a]", "line 2: this function has no type"},
        {"[binding a]\nroute =", "line 2: route must be"},
        {"[binding a]\nroute = 10.0.0.1;10.0.0.2", "line 2: route must be"},
        {"[binding a]\nroute = 10.0.0.1,10.0.0.1", "line 2: route must be"},
        {"[binding a]\nroute = 10.0.0.1:99999", "line 2: a relay of this route"},
        {"[binding a]\nroute = @a,@a,@a,@a,@a,@a,@a,@a,@a,@a", "line 2: a binding's route has"},
        {"[binding a]\nroute = @a", "line 1: a name before this route's first relay"},
        {"[binding a]\nroute = direct\nroute = direct", "line 3: route is given twice"},
        {"[binding a]\nroute = direct\ntenants = b", "line 1: one of its tenants is not"},
        {"[binding a]\nroute = direct\ntenants =", "line 3: tenants needs"},
        {"[binding a]\nroute = direct\n[function A]\ntype = meter", "line 3: line 1 has the same"},
        {"[function a]\ntype = tap", "line 2: type must be one of: meter, mirror"},
        {"[function a]\nfile = b", "line 2: a function's type must come before"},
        {"[function a]\ntype = meter\nfile = b", "line 3: a meter's settings"},
        {"[function a]\ntype = mirror\nfile = b\nmax-size = big", "line 4: max-size must"},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(WRONG); index++)
        assert_rejected(WRONG[index][0], WRONG[index][1]);
}

CASE(parse__refuses_two_names_with_one_hash)
{
    static uint16_t holders[1 << 24];
    for (unsigned number = 1; number <= UINT16_MAX; number++) {
        char text[128];
        snprintf(text, sizeof text, "@n%u", number);
        struct address segment = address_of(text);
        uint16_t *holder = &holders[segment.host.bytes[HOST_BYTES - 1] << 16 | segment.port];
        if (*holder) {
            snprintf(text, sizeof text, "[binding n%u]\nroute=direct\n[binding n%u]\nroute=direct",
                     *holder, number);
            assert_rejected(text, "line 3: the name on line 1 has the same hash");
            return;
        }
        *holder = (uint16_t)number;
    }
    fail_msg("no two names collided");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(parse__reads_a_file_as_windows_saves_it),
        cmocka_unit_test(parse__names_the_line_of_a_mistake),
        cmocka_unit_test(parse__refuses_two_names_with_one_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
