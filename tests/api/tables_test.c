/* What the library says about itself, and that the manual says the same. */
#include "support.h"

#include <limits.h>
#include <stdio.h>

static const char *read_manual(void)
{
    char *text = (char *)new_buffer(MEBIBYTE);
    FILE *file = fopen(MANUAL, "re");
    REQUIRE(file);
    assert_true(fread(text, 1, MEBIBYTE - 1, file) > 0);
    fclose(file);
    return text;
}

static void assert_has_row(const char *manual, const char *row)
{
    if (!strstr(manual, row))
        fail_msg("docs/api.md needs a row that starts: %s", row);
}

CASE(sleet_version__is_the_projects)
{
    assert_string_equal(sleet_version(), VERSION);
}

CASE(sleet_status_text__each_status_has_words_of_its_own)
{
    const char *unknown = sleet_status_text(1);
    assert_string_equal(sleet_status_text(INT_MIN), unknown);
    assert_string_equal(sleet_status_text(-1000), unknown);
    for (int status = SLEET_ERROR_DAMAGED; status <= SLEET_OK; status++)
        for (int other = status + 1; other <= 1; other++)
            assert_string_not_equal(sleet_status_text(status), sleet_status_text(other));
}

CASE(sleet_option_describe__every_option_is_in_the_manual_with_its_default)
{
    const char *manual = read_manual();
    const struct sleet_option_description *option;
    size_t index = 0;
    for (; (option = sleet_option_describe(index)); index++) {
        char row[128];
        snprintf(row, sizeof row, "\n| `%s` | %s%s", option->name, option->fallback,
                 *option->fallback ? " |" : "|");
        assert_has_row(manual, row);
    }
    assert_true(index > 0);
}

CASE(sleet_counter_describe__every_counter_starts_at_zero_and_is_in_the_manual)
{
    const char *manual = read_manual();
    sleet_endpoint *endpoint = open_endpoint("");
    const struct sleet_counter_description *description;
    size_t index = 0;
    for (; (description = sleet_counter_describe(index)); index++) {
        char row[128];
        snprintf(row, sizeof row, "\n| `%s` |", description->name);
        assert_has_row(manual, row);
        assert_true(*description->help);
        assert_int_equal(counter(endpoint, description->name), 0);
    }
    assert_true(index > 0);
    assert_int_equal(sleet_counter_read(endpoint, "nonsense", &(uint64_t){0}),
                     SLEET_ERROR_NOT_FOUND);
}

CASE(sleet_counter_read__counts_what_happened)
{
    struct pair pair = open_pair("");
    transfer(pair, 10);
    transfer(pair, MEBIBYTE);
    assert_int_equal(counter(pair.client, "messages_sent"), 2);
    assert_int_equal(counter(pair.client, "message_bytes_sent"), MEBIBYTE + 10);
    assert_int_equal(counter(pair.server, "messages_received"), 2);
    assert_int_equal(counter(pair.server, "message_bytes_received"), MEBIBYTE + 10);
    assert_int_equal(counter(pair.server, "connections_opened"), 1);
    assert_int_equal(counter(pair.server, "dropped_malformed"), 0);
    uint64_t received = counter(pair.server, "wire_bytes_received");
    assert_in_range(received, MEBIBYTE, counter(pair.client, "wire_bytes_sent"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(sleet_version__is_the_projects),
        API_TEST(sleet_status_text__each_status_has_words_of_its_own),
        API_TEST(sleet_option_describe__every_option_is_in_the_manual_with_its_default),
        API_TEST(sleet_counter_describe__every_counter_starts_at_zero_and_is_in_the_manual),
        API_TEST(sleet_counter_read__counts_what_happened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
