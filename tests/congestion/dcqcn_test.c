/* DCQCN's rules, against figures worked out from the paper's. */
#include "subject.h"

static const double G = 1.0 / 256;
static const uint64_t INTERVAL_NS = 55 * MICROSECOND;
static const uint64_t GAP_NS = 50 * MICROSECOND;

static void mark(struct subject *subject, uint64_t after_ns)
{
    feed(subject, after_ns, (struct congestion_feedback){.acked_bytes = 1000, .marked_packets = 1});
}

static void pass(struct subject *subject, uint64_t after_ns)
{
    feed(subject, after_ns, (struct congestion_feedback){.acked_bytes = 1000});
}

static void send_bytes(struct subject *subject, uint64_t bytes)
{
    subject->congestion.algorithm->on_sent(&subject->congestion, bytes, subject->now_ns);
}

static double target_gigabits(const struct subject *subject)
{
    return subject->congestion.dcqcn.target_bytes_per_second * 8e-9;
}

/* Leaves the rate at 10 Gbit/s and the target at 20. */
static void start_cut_twice(struct subject *subject)
{
    start(subject, "dcqcn", "40gbit");
    mark(subject, 0);
    mark(subject, GAP_NS);
}

static void stays_at_line_rate_without_marks(void **state)
{
    struct subject subject;
    start(&subject, "dcqcn", "40gbit");
    assert_near(gigabits(&subject), 40);
    pass(&subject, SECOND);
    send_bytes(&subject, 1000 * MEBIBYTE);
    assert_near(gigabits(&subject), 40);
    mark(&subject, 0);
    assert_near(gigabits(&subject), 20);
    assert_near(target_gigabits(&subject), 40);
}

static void alpha_decays_and_sets_the_cut(void **state)
{
    struct subject subject;
    start_cut_twice(&subject);
    pass(&subject, 100 * INTERVAL_NS);
    double alpha = pow(1 - G, 100);
    double before = gigabits(&subject);
    assert_near(subject.congestion.dcqcn.alpha, alpha);
    mark(&subject, 0);
    assert_near(gigabits(&subject), before * (1 - alpha / 2));
    assert_near(target_gigabits(&subject), before);
    assert_near(subject.congestion.dcqcn.alpha, (1 - G) * alpha + G);
}

static void marks_within_the_gap_make_one_notification_at_its_end(void **state)
{
    struct subject subject;
    start(&subject, "dcqcn", "40gbit");
    for (int count = 0; count < 50; count++)
        mark(&subject, MICROSECOND);
    assert_near(gigabits(&subject), 20);
    pass(&subject, MICROSECOND);
    assert_near(gigabits(&subject), 10);
    pass(&subject, INTERVAL_NS - 1);
    assert_near(gigabits(&subject), 10);
}

static void five_fast_recoveries_precede_additive_increase(void **state)
{
    struct subject subject;
    start_cut_twice(&subject);
    const double expected[] = {15, 17.5, 18.75, 19.375, 19.6875, 19.86375, 19.971875};
    for (size_t index = 0; index < ARRAY_LENGTH(expected); index++) {
        pass(&subject, INTERVAL_NS);
        assert_near(gigabits(&subject), expected[index]);
    }
}

static void the_byte_counter_increases_too(void **state)
{
    struct subject subject;
    start_cut_twice(&subject);
    send_bytes(&subject, 9999999);
    assert_near(gigabits(&subject), 10);
    send_bytes(&subject, 1);
    assert_near(gigabits(&subject), 15);
}

static void hyper_increase_needs_both_counters_and_ends_with_a_mark(void **state)
{
    struct subject subject;
    start_cut_twice(&subject);
    pass(&subject, 6 * INTERVAL_NS);
    send_bytes(&subject, 50000000);
    assert_near(target_gigabits(&subject), 20 + 6 * 0.04);
    send_bytes(&subject, 10000000);
    assert_near(target_gigabits(&subject), 20 + 6 * 0.04 + 0.2);
    mark(&subject, 0);
    double target = target_gigabits(&subject);
    pass(&subject, 5 * INTERVAL_NS);
    assert_near(target_gigabits(&subject), target);
}

static void a_pause_is_replayed_as_if_timers_had_run(void **state)
{
    struct subject stepped, paused;
    start_cut_twice(&stepped);
    start_cut_twice(&paused);
    for (int count = 0; count < 3000; count++)
        pass(&stepped, INTERVAL_NS / 10);
    pass(&paused, 300 * INTERVAL_NS);
    assert_near(gigabits(&paused), gigabits(&stepped));
    assert_near(paused.congestion.dcqcn.alpha, stepped.congestion.dcqcn.alpha);
    pass(&paused, 1000000 * SECOND);
    assert_near(gigabits(&paused), 40);
}

static void loss_counts_as_a_mark_down_to_the_floor(void **state)
{
    struct subject subject;
    start(&subject, "dcqcn", "40gbit");
    feed(&subject, 0, (struct congestion_feedback){.lost_bytes = 1000});
    assert_near(gigabits(&subject), 20);
    for (int count = 0; count < 100; count++)
        feed(&subject, GAP_NS, (struct congestion_feedback){.lost_bytes = 1000});
    assert_near(gigabits(&subject), 0.004);
}

static void a_slower_link_does_the_same_more_slowly(void **state)
{
    struct subject fast, slow;
    start(&fast, "dcqcn", "40gbit");
    start(&slow, "dcqcn", "400mbit");
    for (uint64_t step = 0; step < 500; step++) {
        struct congestion_feedback feedback = {.marked_packets = step % 97 < 4};
        feed(&fast, 20 * MICROSECOND, feedback);
        feed(&slow, 2 * MILLISECOND, feedback);
        assert_near(100 * gigabits(&slow), gigabits(&fast));
    }
    assert_true(gigabits(&fast) < 20);
}

static void options_replace_the_parameters(void **state)
{
    struct subject subject;
    start(&subject, "dcqcn", "40gbit");
    set_option(&subject, "dcqcn-gain", "1/2");
    set_option(&subject, "dcqcn-interval", "1.1ms");
    set_option(&subject, "dcqcn-step", "1gbit");
    set_option(&subject, "dcqcn-byte-counter", "4KB");
    mark(&subject, 0);
    mark(&subject, MILLISECOND - 1);
    assert_near(gigabits(&subject), 20);
    pass(&subject, 1 + 6600 * MICROSECOND);
    assert_near(subject.congestion.dcqcn.alpha, 1.0 / 64);
    assert_near(target_gigabits(&subject), 21);
    send_bytes(&subject, 8000);
    assert_near(target_gigabits(&subject), 23);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stays_at_line_rate_without_marks),
        cmocka_unit_test(alpha_decays_and_sets_the_cut),
        cmocka_unit_test(marks_within_the_gap_make_one_notification_at_its_end),
        cmocka_unit_test(five_fast_recoveries_precede_additive_increase),
        cmocka_unit_test(the_byte_counter_increases_too),
        cmocka_unit_test(hyper_increase_needs_both_counters_and_ends_with_a_mark),
        cmocka_unit_test(a_pause_is_replayed_as_if_timers_had_run),
        cmocka_unit_test(loss_counts_as_a_mark_down_to_the_floor),
        cmocka_unit_test(a_slower_link_does_the_same_more_slowly),
        cmocka_unit_test(options_replace_the_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
