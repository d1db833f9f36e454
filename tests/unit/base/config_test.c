#include "base/config.h"

#include "testing.h"

#include <ctype.h>
#include <stdio.h>

static struct config config;
static struct sleet_error error;
static const char *variable_name;
static const char *variable_value;

static char *look_up(const char *variable)
{
    return strcmp(variable, variable_name) == 0 ? (char *)variable_value : NULL;
}

static int take_variable(const char *name, const char *value)
{
    variable_name = name;
    variable_value = value;
    return config_take_variables(&config, look_up, &error);
}

static int set_afresh(const char *name, const char *value)
{
    config_init(&config);
    return config_set(&config, name, value, &error);
}

static bool takes_text(const struct sleet_option_description *option)
{
    return strcmp(option->argument, "ADDR:PORT") == 0 || strcmp(option->argument, "LIST") == 0 ||
           strcmp(option->argument, "FILE") == 0 || strcmp(option->argument, "ROUTES") == 0;
}

/* A value that is allowed and is not the default. A number's is the limit that its message gives.
 */
static const char *unusual_value(const struct sleet_option_description *option)
{
    if (takes_text(option))
        return "text";
    if (strchr(option->argument, '|'))
        return strrchr(option->argument, '|') + 1;
    static char most[32];
    assert_int_equal(set_afresh(option->name, "nonsense"), SLEET_ERROR_INVALID);
    assert_int_equal(sscanf(error.reason, "%*s must be from %*s to %31[^,]", most), 1);
    return most;
}

CASE(config_describe__variables_follow_the_names)
{
    const struct sleet_option_description *option;
    for (size_t index = 0; (option = config_describe(index)); index++) {
        char expected[64];
        snprintf(expected, sizeof expected, "SLEET_%s", option->name);
        for (char *letter = expected; *letter; letter++)
            *letter = *letter == '-' ? '_' : (char)toupper(*letter);
        assert_string_equal(option->variable, expected);
        assert_true(*option->help && *option->argument);
    }
    assert_null(config_describe(SIZE_MAX));
}

CASE(config_init__every_default_is_a_valid_value)
{
    struct config defaults;
    config_init(&defaults);
    const struct sleet_option_description *option;
    for (size_t index = 0; (option = config_describe(index)); index++) {
        if (!*option->fallback)
            continue;
        assert_int_equal(set_afresh(option->name, option->fallback), SLEET_OK);
        assert_memory_equal(&config, &defaults, offsetof(struct config, given));
    }
    assert_int_equal(defaults.timeout_ns, 60 * SECOND);
}

CASE(config_set__every_option_has_a_member_of_its_own)
{
    struct config all;
    config_init(&all);
    const struct sleet_option_description *option;
    for (size_t index = 0; (option = config_describe(index)); index++) {
        struct config before = all;
        assert_int_equal(config_set(&all, option->name, unusual_value(option), NULL), SLEET_OK);
        assert_memory_not_equal(&all, &before, offsetof(struct config, given));
    }
    struct config first_pass = all;
    for (size_t index = 0; (option = config_describe(index)); index++) {
        assert_int_equal(config_set(&all, option->name, unusual_value(option), NULL), SLEET_OK);
        assert_memory_equal(&all, &first_pass, sizeof all);
    }
}

CASE(config_set__at_and_past_the_limits)
{
    static const char *const LIMITS[][5] = {
        {"paths", "0", "1", "60", "61"},
        {"timeout", "9999us", "10ms", "1000h", "3600001s"},
        {"mtu", "1279", "1280", "65536", "65537"},
        {"socket-buffer", "32767", "32k", "512M", "536870913"},
        {"unexpected-limit", "1MB", "1MiB", "1TiB", "1025GiB"},
        {"max-peers", "0", "1", "16777216", "16777217"},
        {"link-rate", "999kbit", "1mbit", "10tbit", "10001gbit"},
    };
    for (size_t row = 0; row < ARRAY_LENGTH(LIMITS); row++)
        for (size_t column = 1; column <= 4; column++)
            assert_int_equal(set_afresh(LIMITS[row][0], LIMITS[row][column]),
                             column == 2 || column == 3 ? SLEET_OK : SLEET_ERROR_INVALID);
    assert_int_equal(set_afresh("paths", "60"), SLEET_OK);
    assert_int_equal(config.paths, MAX_SOCKETS);
}

CASE(config_set__ignores_letter_case_and_spaces)
{
    assert_int_equal(set_afresh("Congestion", " TIMELY\n"), SLEET_OK);
    assert_int_equal(config.congestion, CONGESTION_TIMELY);
    assert_int_equal(set_afresh("LISTEN", "\tHost:7 "), SLEET_OK);
    assert_string_equal(config.listen, "Host:7");
    static const char *const WORDS[] = {"OFF", "On", "no", "YES", "False", "true", "0", " 1 "};
    for (size_t index = 0; index < ARRAY_LENGTH(WORDS); index++) {
        assert_int_equal(set_afresh("offload", WORDS[index]), SLEET_OK);
        assert_int_equal(config.offload, index % 2);
    }
}

CASE(config_set__a_mistake_changes_nothing_and_is_named)
{
    static const char *const MISTAKES[][3] = {
        {"pahts", "4", "there is no option 'pahts'"},
        {"paths", "", "paths must be from 1 to 60, not ''"},
        {"paths", "4\n5", "paths must be from 1 to 60, not '4?5'"},
        {"offload", "o", "offload must be one of on|off, not 'o'"},
        {"offload", "off|on", "offload must be one of on|off, not 'off|on'"},
        {"dcqcn-gain", "2", "dcqcn-gain must be from 0 to 1, not '2'"},
    };
    struct config defaults;
    config_init(&defaults);
    for (size_t index = 0; index < ARRAY_LENGTH(MISTAKES); index++) {
        assert_int_equal(set_afresh(MISTAKES[index][0], MISTAKES[index][1]), SLEET_ERROR_INVALID);
        assert_string_equal(error.reason, MISTAKES[index][2]);
        assert_memory_equal(&config, &defaults, sizeof config);
    }
}

CASE(config_set__the_longest_text)
{
    char text[CONFIG_TEXT_BYTES + 1] = {0};
    memset(text, 'a', CONFIG_TEXT_BYTES);
    assert_int_equal(set_afresh("interface", text), SLEET_ERROR_INVALID);
    assert_contains(error.reason, "interface is longer than");
    assert_int_equal(set_afresh("interface", text + 1), SLEET_OK);
    assert_string_equal(config.interface, text + 1);
}

CASE(config_take_variables__every_variable_acts_as_its_option)
{
    const struct sleet_option_description *option;
    for (size_t index = 0; (option = config_describe(index)); index++) {
        const char *value = unusual_value(option);
        assert_int_equal(set_afresh(option->name, value), SLEET_OK);
        struct config expected = config;
        config_init(&config);
        assert_int_equal(take_variable(option->variable, value), SLEET_OK);
        assert_memory_equal(&config, &expected, offsetof(struct config, given));
        if (takes_text(option))
            continue;
        assert_int_equal(take_variable(option->variable, "nonsense"), SLEET_ERROR_INVALID);
        assert_contains(error.reason, option->variable);
    }
}

CASE(config_take_variables__an_option_that_was_set_wins)
{
    assert_int_equal(set_afresh("paths", "3"), SLEET_OK);
    assert_int_equal(take_variable("SLEET_PATHS", "nonsense"), SLEET_OK);
    assert_int_equal(config.paths, 3);
}

CASE(config_take_variables__an_empty_one_is_unset)
{
    config_init(&config);
    assert_int_equal(take_variable("SLEET_TIMEOUT", ""), SLEET_OK);
    assert_int_equal(config.timeout_ns, 60 * SECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(config_describe__variables_follow_the_names),
        cmocka_unit_test(config_init__every_default_is_a_valid_value),
        cmocka_unit_test(config_set__every_option_has_a_member_of_its_own),
        cmocka_unit_test(config_set__at_and_past_the_limits),
        cmocka_unit_test(config_set__ignores_letter_case_and_spaces),
        cmocka_unit_test(config_set__a_mistake_changes_nothing_and_is_named),
        cmocka_unit_test(config_set__the_longest_text),
        cmocka_unit_test(config_take_variables__every_variable_acts_as_its_option),
        cmocka_unit_test(config_take_variables__an_option_that_was_set_wins),
        cmocka_unit_test(config_take_variables__an_empty_one_is_unset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
