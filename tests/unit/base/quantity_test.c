#include "base/quantity.h"

#include "testing.h"

typedef bool parser(const char *text, uint64_t *value);

struct reading {
    const char *text;
    uint64_t value;
};

static void assert_reads(parser *parse, const struct reading *readings)
{
    for (; readings->text; readings++) {
        uint64_t value = 0;
        if (!parse(readings->text, &value) || value != readings->value)
            fail_msg("'%s' gave %llu", readings->text, (unsigned long long)value);
    }
}

static void assert_refuses(parser *parse, const char *const *texts)
{
    for (; *texts; texts++) {
        uint64_t value = 42;
        if (parse(*texts, &value) || value != 42)
            fail_msg("'%s' was taken", *texts);
    }
}

CASE(quantity_parse_size__binary_and_decimal_units)
{
    assert_reads(quantity_parse_size, (struct reading[]){{"0", 0},
                                                         {"7B", 7},
                                                         {"64k", 65536},
                                                         {"64Ki", 65536},
                                                         {"1.5MiB", 1572864},
                                                         {" 2 mb\t", 2000000},
                                                         {".5K", 512},
                                                         {"1.3k", 1331},
                                                         {"4G", UINT64_C(1) << 32},
                                                         {"1TB", 1000 * SECOND},
                                                         {"18446744073709551615", UINT64_MAX},
                                                         {0}});
    assert_refuses(quantity_parse_size,
                   (const char *[]){"1.5", "1kk", "1 k b", "1mbit", "16777216T", NULL});
}

CASE(quantity_parse_duration__seconds_unless_told)
{
    assert_reads(quantity_parse_duration, (struct reading[]){{"3", 3 * SECOND},
                                                             {"0.25", 250 * MILLISECOND},
                                                             {"9ns", 9},
                                                             {"250US", 250000},
                                                             {"2\u00b5s", 2000},
                                                             {"1.5 ms", 1500000},
                                                             {"2sec", 2 * SECOND},
                                                             {"2m", 120 * SECOND},
                                                             {"2min", 120 * SECOND},
                                                             {"1H", 3600 * SECOND},
                                                             {0}});
    assert_refuses(quantity_parse_duration,
                   (const char *[]){"1d", "1m30s", "0.5ns", "9999999h", NULL});
}

CASE(quantity_parse_rate__always_bits)
{
    assert_reads(quantity_parse_rate, (struct reading[]){{"9600", 9600},
                                                         {"200mbit", 200000000},
                                                         {"10G", 10000000000},
                                                         {"100 Gbit/s", 100000000000},
                                                         {"2.5gbps", 2500000000},
                                                         {0}});
    assert_refuses(quantity_parse_rate, (const char *[]){"1MB/s", "1GiB", NULL});
}

CASE(quantity_parse_count__whole_numbers_only)
{
    assert_reads(quantity_parse_count, (struct reading[]){{"0", 0}, {" 010 ", 10}, {0}});
    assert_refuses(quantity_parse_count, (const char *[]){"1k", "1.5", NULL});
}

CASE(quantity_parse__nonsense_in_every_kind)
{
    parser *const parsers[] = {quantity_parse_size, quantity_parse_duration, quantity_parse_rate,
                               quantity_parse_count};
    for (size_t index = 0; index < ARRAY_LENGTH(parsers); index++)
        assert_refuses(parsers[index], (const char *[]){"", " ", ".", "k", "-1", "+1", "1e3",
                                                        "0x10", "1,5", "1 2", "1.2.3", "inf", "nan",
                                                        "\xff", "18446744073709551616", NULL});
}

CASE(quantity_parse_fraction__from_zero_to_one)
{
    static const struct {
        const char *text;
        double value;
    } GOOD[] = {{"0", 0},        {"1", 1}, {"0.8", 0.8}, {"25 %", 0.25}, {"1/256", 1.0 / 256},
                {" 1 / 2 ", 0.5}};
    static const char *const BAD[] = {"",   "1.01", "101%", "3/2",  "1/0",
                                      "1/", "/2",   "-0.1", "1/2/3"};
    double value;
    for (size_t index = 0; index < ARRAY_LENGTH(GOOD); index++)
        assert_true(quantity_parse_fraction(GOOD[index].text, &value) &&
                    value == GOOD[index].value);
    for (size_t index = 0; index < ARRAY_LENGTH(BAD); index++)
        assert_false(quantity_parse_fraction(BAD[index], &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantity_parse_size__binary_and_decimal_units),
        cmocka_unit_test(quantity_parse_duration__seconds_unless_told),
        cmocka_unit_test(quantity_parse_rate__always_bits),
        cmocka_unit_test(quantity_parse_count__whole_numbers_only),
        cmocka_unit_test(quantity_parse__nonsense_in_every_kind),
        cmocka_unit_test(quantity_parse_fraction__from_zero_to_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
