/* TIMELY's rules, against figures worked out from the paper's. */
#include "subject.h"

static struct congestion_feedback chunk(uint64_t round_trip_us)
{
    return (struct congestion_feedback){
        .acked_bytes = 16000,
        .round_trip_ns = round_trip_us * MICROSECOND,
        .base_round_trip_ns = 20 * MICROSECOND,
    };
}

static void sample(struct subject *subject, uint64_t round_trip_us)
{
    feed(subject, 2 * MILLISECOND, chunk(round_trip_us));
}

static void lose(struct subject *subject, uint64_t after_ns)
{
    feed(subject, after_ns,
         (struct congestion_feedback){.lost_bytes = 1000,
                                      .smoothed_round_trip_ns = 100 * MICROSECOND});
}

/* Leaves room to rise. */
static void start_at_half(struct subject *subject, const char *link_rate)
{
    start(subject, "timely", link_rate);
    lose(subject, 0);
}

static void starts_at_line_rate_and_never_passes_it(void **state)
{
    struct subject subject;
    start(&subject, "timely", "10gbit");
    assert_near(gigabits(&subject), 10);
    sample(&subject, 20);
    assert_near(gigabits(&subject), 10);
}

static void below_low_it_adds_whatever_the_gradient(void **state)
{
    struct subject subject;
    start_at_half(&subject, "10gbit");
    sample(&subject, 20);
    sample(&subject, 49);
    assert_near(gigabits(&subject), 5.02);
    sample(&subject, 50);
    assert_true(gigabits(&subject) < 5);
}

/* A packet of the subject's takes under 1.2 us on its link, and 16 times that is allowed for. */
static void low_allows_for_storing_full_packets_but_not_for_a_standing_queue(void **state)
{
    struct subject subject;
    start_at_half(&subject, "10gbit");
    sample(&subject, 20);
    struct congestion_feedback full = chunk(55);
    full.size_delay_ns = 10 * MICROSECOND;
    feed(&subject, 2 * MILLISECOND, full);
    assert_near(gigabits(&subject), 5.02);
    full = chunk(90);
    full.size_delay_ns = 70 * MICROSECOND;
    feed(&subject, 2 * MILLISECOND, full);
    assert_true(gigabits(&subject) < 5);
}

static void above_high_it_cuts_whatever_the_gradient(void **state)
{
    struct subject subject;
    start(&subject, "timely", "10gbit");
    sample(&subject, 1000);
    assert_near(gigabits(&subject), 6);
    sample(&subject, 625);
    assert_near(gigabits(&subject), 6 * 0.84);
}

static void a_rising_delay_cuts_by_the_smoothed_gradient(void **state)
{
    struct subject subject;
    start(&subject, "timely", "10gbit");
    sample(&subject, 100);
    sample(&subject, 104);
    double rate = 10 * (1 - 0.8 * 3.5 / 20);
    assert_near(gigabits(&subject), rate);
    sample(&subject, 104);
    rate *= 1 - 0.8 * 0.4375 / 20;
    assert_near(gigabits(&subject), rate);
    sample(&subject, 400);
    assert_near(gigabits(&subject), rate / 2);
}

static void five_falling_samples_hurry_the_increase(void **state)
{
    struct subject subject;
    start_at_half(&subject, "10gbit");
    for (uint64_t round_trip_us = 200; round_trip_us >= 160; round_trip_us -= 10)
        sample(&subject, round_trip_us);
    assert_near(gigabits(&subject), 5.05);
    sample(&subject, 150);
    assert_near(gigabits(&subject), 5.10);
    sample(&subject, 150);
    assert_near(gigabits(&subject), 5.11);
}

static void one_sample_counts_in_each_16_kilobytes(void **state)
{
    struct subject subject;
    start_at_half(&subject, "10gbit");
    struct congestion_feedback small = chunk(30);
    small.acked_bytes = 1000;
    for (int count = 0; count < 47; count++)
        feed(&subject, 10 * MICROSECOND, small);
    assert_near(gigabits(&subject), 5.02);
    sample(&subject, 0);
    assert_near(gigabits(&subject), 5.02);
}

static void one_sample_counts_in_each_least_round_trip(void **state)
{
    struct subject subject;
    start_at_half(&subject, "10gbit");
    for (int count = 0; count < 60; count++)
        feed(&subject, MICROSECOND, chunk(30));
    assert_near(gigabits(&subject), 5.03);
}

static void loss_halves_once_in_a_round_trip_down_to_one_step(void **state)
{
    struct subject subject;
    start_at_half(&subject, "10gbit");
    lose(&subject, 99 * MICROSECOND);
    assert_near(gigabits(&subject), 5);
    lose(&subject, MICROSECOND);
    assert_near(gigabits(&subject), 2.5);
    for (int count = 0; count < 100; count++)
        lose(&subject, SECOND);
    assert_near(gigabits(&subject), 0.01);
}

static void a_slower_link_does_the_same_at_longer_delays(void **state)
{
    struct subject fast, slow;
    start_at_half(&fast, "10gbit");
    start_at_half(&slow, "100mbit");
    const uint64_t round_trips_us[] = {30, 45, 52, 55, 54, 53, 600, 510, 490, 40};
    for (size_t index = 0; index < ARRAY_LENGTH(round_trips_us); index++) {
        sample(&fast, round_trips_us[index]);
        sample(&slow, 100 * round_trips_us[index]);
        assert_near(100 * gigabits(&slow), gigabits(&fast));
    }
}

static void low_allows_for_propagation_and_jitter(void **state)
{
    struct subject subject;
    start_at_half(&subject, "100gbit");
    sample(&subject, 20);
    sample(&subject, 22);
    assert_near(gigabits(&subject), 50.2);
    set_option(&subject, "jitter", "100us");
    sample(&subject, 119);
    assert_near(gigabits(&subject), 50.3);
}

static void options_replace_the_parameters(void **state)
{
    struct subject subject;
    start_at_half(&subject, "10gbit");
    set_option(&subject, "timely-alpha", "0.5");
    set_option(&subject, "timely-beta", "0.2");
    set_option(&subject, "timely-low", "200us");
    set_option(&subject, "timely-high", "300us");
    set_option(&subject, "timely-step", "1gbit");
    sample(&subject, 190);
    assert_near(gigabits(&subject), 6);
    sample(&subject, 210);
    assert_near(gigabits(&subject), 6 * 0.9);
    sample(&subject, 400);
    assert_near(gigabits(&subject), 6 * 0.9 * 0.95);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starts_at_line_rate_and_never_passes_it),
        cmocka_unit_test(below_low_it_adds_whatever_the_gradient),
        cmocka_unit_test(low_allows_for_storing_full_packets_but_not_for_a_standing_queue),
        cmocka_unit_test(above_high_it_cuts_whatever_the_gradient),
        cmocka_unit_test(a_rising_delay_cuts_by_the_smoothed_gradient),
        cmocka_unit_test(five_falling_samples_hurry_the_increase),
        cmocka_unit_test(one_sample_counts_in_each_16_kilobytes),
        cmocka_unit_test(one_sample_counts_in_each_least_round_trip),
        cmocka_unit_test(loss_halves_once_in_a_round_trip_down_to_one_step),
        cmocka_unit_test(a_slower_link_does_the_same_at_longer_delays),
        cmocka_unit_test(low_allows_for_propagation_and_jitter),
        cmocka_unit_test(options_replace_the_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
