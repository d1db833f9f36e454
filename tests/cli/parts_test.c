/* The parts of the command that compute something: percentiles, units, text, patterns and plans. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <string.h>

#include "cli/flags.h"
#include "cli/histogram.h"
#include "cli/perf/pattern.h"
#include "cli/perf/report.h"
#include "cli/text.h"
#include "cli/units.h"
#include "endpoint/endpoint.h"

static void histogram__small_samples_are_exact(void **state)
{
    (void)state;
    static struct histogram histogram;
    assert_int_equal(histogram_percentile(&histogram, 50), 0);
    for (uint64_t sample = 100; sample > 0; sample--)
        histogram_add(&histogram, sample);
    assert_int_equal(histogram_percentile(&histogram, 0), 1);
    assert_int_equal(histogram_percentile(&histogram, 50), 50);
    assert_int_equal(histogram_percentile(&histogram, 99), 99);
    assert_int_equal(histogram_percentile(&histogram, 99.9), 100);
}

static void histogram__any_sample_is_within_its_stated_error(void **state)
{
    (void)state;
    static struct histogram histogram;
    for (uint64_t sample = 1; sample < UINT64_MAX / 2; sample += sample / 3 + 1) {
        memset(&histogram, 0, sizeof histogram);
        histogram_add(&histogram, sample);
        histogram_add(&histogram, UINT64_MAX);
        assert_in_range(histogram_percentile(&histogram, 50), sample, sample + sample / 250);
        assert_int_equal(histogram_percentile(&histogram, 100), UINT64_MAX);
    }
}

static void units__keep_three_digits_across_rounding(void **state)
{
    (void)state;
    assert_string_equal(units_size(0).text, "0 B");
    assert_string_equal(units_size(1023).text, "1023 B");
    assert_string_equal(units_size(3 << 19).text, "1.50 MiB");
    assert_string_equal(units_size(UINT64_MAX).text, "16.0 EiB");
    assert_string_equal(units_rate(190.4e6).text, "190 Mbit/s");
    assert_string_equal(units_rate(999.7e6).text, "1.00 Gbit/s");
    assert_string_equal(units_duration(9996).text, "10.0 us");
    assert_string_equal(units_duration(3600 * SECOND).text, "3600 s");
}

static void text__keeps_just_what_jansson_takes_for_utf8(void **state)
{
    (void)state;
    static const char *const endings[] = {"", "a", "\x80", "\xbf\xbf", "\x80\xc0"};
    for (int pair = 0x100; pair <= 0xffff; pair++) {
        for (size_t i = 0; i < ARRAY_LENGTH(endings); i++) {
            char given[8], made[8];
            snprintf(given, sizeof given, "%c%c%s", pair >> 8, pair & 0xff, endings[i]);
            text_make_utf8(memcpy(made, given, strlen(given) + 1));
            json_t *before = json_string(given), *after = json_string(made);
            assert_non_null(after);
            assert_int_equal(strcmp(made, given) == 0, before != NULL);
            json_decref(before);
            json_decref(after);
        }
    }
}

static void text__printable_has_no_controls(void **state)
{
    (void)state;
    char text[] = "\t\x7f \xc2\x9b\x9b \xc2\xa0\xe2\x80\x9b \xe2\x80";
    text_make_printable(text);
    assert_string_equal(text, "?? ?? \xc2\xa0\xe2\x80\x9b ??");
}

static void pattern__shows_any_wrong_byte(void **state)
{
    (void)state;
    unsigned char message[41];
    for (size_t length = 0; length < sizeof message; length++) {
        message[length] = 0xee;
        pattern_fill(message, length, 7);
        assert_int_equal(message[length], 0xee);
        assert_true(pattern_matches(message, length, 7));
        for (size_t at = 0; at < length; at++) {
            message[at] ^= 0x10;
            assert_false(pattern_matches(message, length, 7));
            message[at] ^= 0x10;
        }
    }
}

static void pattern__shows_misplaced_and_stale_bytes(void **state)
{
    (void)state;
    unsigned char message[64];
    pattern_fill(message, sizeof message, 7);
    assert_false(pattern_matches(message, sizeof message, 8));
    assert_false(pattern_matches(message + 32, 32, 7));
}

static void network_loss__is_exact_only_without_socket_drops(void **state)
{
    (void)state;
    static const struct {
        uint64_t lost, drops, least, most;
    } cases[] = {{500, 0, 500, 500}, {500, 2, 244, 498}, {500, 10, 0, 490}, {5, 10, 0, 0}};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct loss_range range = report_network_loss(cases[i].lost, cases[i].drops);
        assert_int_equal(range.least, cases[i].least);
        assert_int_equal(range.most, cases[i].most);
    }
}

static void plan__needs_memory_near_one_message_or_the_window(void **state)
{
    (void)state;
    for (uint64_t size = 0; size < SLEET_MAX_MESSAGE_BYTES; size += size / 2 + 1) {
        size_t depth = perf_plan_depth(&(struct perf_plan){.message_bytes = size});
        assert_in_range(depth, 1, 1024);
        assert_true(depth * size <= max_u64(size, 512 * MEBIBYTE));
    }
}

static int resolve(const struct command_line *line, void *config)
{
    return options_resolve(line->options, config, NULL);
}

static void flags__routes_add_up_and_other_options_replace(void **state)
{
    (void)state;
    char *words[] = {"perf", "--via=127.0.0.1:1,127.0.0.1:2", "--paths=2", "--via=direct",
                     "--paths=3"};
    struct command_line line = {.flags = &(struct flag){0},
                                .defaults = &(struct option_default){0}};
    struct config config = {0};
    assert_int_equal(flags_run(&line, ARRAY_LENGTH(words), words, resolve, &config), 0);
    assert_string_equal(config.via, "127.0.0.1:1,127.0.0.1:2;direct");
    assert_int_equal(config.paths, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(histogram__small_samples_are_exact),
        cmocka_unit_test(histogram__any_sample_is_within_its_stated_error),
        cmocka_unit_test(units__keep_three_digits_across_rounding),
        cmocka_unit_test(text__keeps_just_what_jansson_takes_for_utf8),
        cmocka_unit_test(text__printable_has_no_controls),
        cmocka_unit_test(pattern__shows_any_wrong_byte),
        cmocka_unit_test(pattern__shows_misplaced_and_stale_bytes),
        cmocka_unit_test(network_loss__is_exact_only_without_socket_drops),
        cmocka_unit_test(plan__needs_memory_near_one_message_or_the_window),
        cmocka_unit_test(flags__routes_add_up_and_other_options_replace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
