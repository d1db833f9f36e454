/* The default congestion control on a model of one drop-tail link, a round trip at a time. The
 * model has what the packet simulator lacks: a TCP flow to compete with. */
#include "congestion/congestion.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MOST_FLOWS = 16, PACKET_BYTES = 1472, BASE_NS = 30000 };

static const double BYTES_PER_NS = 0.025; /* 200 Mbit/s */

struct link {
    struct config config;
    struct congestion flows[MOST_FLOWS];
    size_t flow_count;
    double buffer_bytes;
    double random_loss;
    double marking_bytes_per_ns; /* what arrives faster is marked; 0 for no marks */
    double tcp_window_bytes;     /* 0 for no TCP flow */
    double stall_ns;             /* a hop stands still for up to this long, */
    double stall_share;          /* in this share of the rounds */
    uint64_t spell_rounds;       /* the flows run out of data once in so many; 0 for never */
    uint64_t rounds;
    uint64_t now_ns;
    double loss_owed_bytes;

    /* Totals of the last run. */
    double delivered_bytes[MOST_FLOWS];
    double tcp_delivered_bytes;
    double mean_queue_ns;
};

static void add_flow(struct link *link)
{
    congestion_start(&link->flows[link->flow_count++], &link->config, PACKET_BYTES, link->now_ns);
}

static void build(struct link *link, size_t flows)
{
    *link = (struct link){.buffer_bytes = 128 * KIBIBYTE, .now_ns = SECOND};
    config_init(&link->config);
    while (link->flow_count < flows)
        add_flow(link);
}

static uint64_t random_loss_bytes(struct link *link, double sent_bytes)
{
    link->loss_owed_bytes += sent_bytes * link->random_loss;
    uint64_t lost_bytes = (uint64_t)(link->loss_owed_bytes / PACKET_BYTES) * PACKET_BYTES;
    link->loss_owed_bytes -= (double)lost_bytes;
    return lost_bytes;
}

static double stall_in_round_ns(const struct link *link, uint64_t round)
{
    double chance = (double)scramble(round) / 0x1p64;
    return chance < link->stall_share ? link->stall_ns * chance / link->stall_share : 0;
}

/* Returns how long the round took. An overflow costs every flow its share, and at least a packet.
 */
static double run_round(struct link *link)
{
    double offered = link->tcp_window_bytes;
    for (size_t index = 0; index < link->flow_count; index++)
        offered += link->flows[index].window_bytes;
    double carried = min_double(offered, BASE_NS * BYTES_PER_NS + link->buffer_bytes);
    double stall_ns = stall_in_round_ns(link, ++link->rounds);
    double round_ns = max_double(carried / BYTES_PER_NS, BASE_NS + stall_ns);
    /* While the hop stood still, the queue behind it ran empty. */
    bool has_drained = stall_ns == 0 && stall_in_round_ns(link, link->rounds - 1) > 0;
    double marked_share = link->marking_bytes_per_ns > 0
                              ? max_double(1 - link->marking_bytes_per_ns * round_ns / carried, 0)
                              : 0;
    link->now_ns += (uint64_t)round_ns;
    for (size_t index = 0; index < link->flow_count; index++) {
        struct congestion *flow = &link->flows[index];
        double acked = flow->window_bytes * carried / offered;
        uint64_t lost_bytes =
            carried < offered ? max_u64((uint64_t)(flow->window_bytes - acked), PACKET_BYTES) : 0;
        link->delivered_bytes[index] += acked;
        flow->algorithm->on_feedback(
            flow, &(struct congestion_feedback){
                      .now_ns = link->now_ns,
                      .acked_bytes = (uint64_t)acked,
                      .lost_bytes = lost_bytes + random_loss_bytes(link, acked),
                      .marked_packets = (uint64_t)(acked * marked_share / PACKET_BYTES),
                      .round_trip_ns = (uint64_t)round_ns,
                      .smoothed_round_trip_ns = (uint64_t)round_ns,
                      .base_round_trip_ns = BASE_NS,
                      .queue_delay_ns = has_drained ? 0 : (uint64_t)round_ns - BASE_NS,
                      .limited = !link->spell_rounds || link->rounds % link->spell_rounds,
                  });
    }
    /* CUBIC where round trips are short. */
    link->tcp_delivered_bytes += link->tcp_window_bytes * carried / offered;
    if (link->tcp_window_bytes > 0)
        link->tcp_window_bytes = carried < offered ? link->tcp_window_bytes * 0.7
                                                   : link->tcp_window_bytes + 0.53 * PACKET_BYTES;
    return round_ns;
}

static void run(struct link *link, uint64_t duration_ns)
{
    for (size_t index = 0; index < MOST_FLOWS; index++)
        link->delivered_bytes[index] = 0;
    link->tcp_delivered_bytes = 0;
    link->mean_queue_ns = 0;
    for (uint64_t end_ns = link->now_ns + duration_ns; link->now_ns < end_ns;) {
        double round_ns = run_round(link);
        link->mean_queue_ns += (round_ns - BASE_NS) * round_ns / (double)duration_ns;
    }
}

static uint64_t percent_of_link(double bytes, uint64_t duration_ns)
{
    return (uint64_t)(100 * bytes / (BYTES_PER_NS * (double)duration_ns));
}

static void one_flow_fills_the_link_with_a_short_queue(void **state)
{
    struct link link;
    build(&link, 1);
    run(&link, 50 * MILLISECOND);
    run(&link, SECOND);
    assert_in_range(percent_of_link(link.delivered_bytes[0], SECOND), 99, 100);
    assert_in_range(link.mean_queue_ns, 0, 600 * MICROSECOND);
}

static void a_late_flow_gets_an_equal_share(void **state)
{
    struct link link;
    build(&link, 3);
    run(&link, SECOND);
    add_flow(&link);
    run(&link, 200 * MILLISECOND);
    run(&link, SECOND);
    for (size_t index = 0; index < 4; index++)
        assert_in_range(percent_of_link(link.delivered_bytes[index], SECOND), 23, 27);
}

static void many_flows_keep_the_queue_short_with_windows_below_a_packet(void **state)
{
    struct link link;
    build(&link, MOST_FLOWS);
    assert_int_equal(config_set(&link.config, "jitter", "20us", NULL), SLEET_OK);
    run(&link, 3 * SECOND);
    run(&link, SECOND);
    assert_true(link.flows[0].window_bytes < PACKET_BYTES);
    assert_in_range(link.mean_queue_ns, 0, 700 * MICROSECOND);
}

static void random_loss_does_not_shrink_the_window(void **state)
{
    struct link clean;
    struct link lossy;
    build(&clean, 1);
    build(&lossy, 1);
    lossy.random_loss = 0.02;
    run(&clean, SECOND);
    run(&lossy, SECOND);
    assert_true(lossy.mean_queue_ns > 0.95 * clean.mean_queue_ns);
}

static void a_buffer_smaller_than_the_target_is_not_flooded(void **state)
{
    struct link link;
    build(&link, 1);
    link.buffer_bytes = 3 * PACKET_BYTES;
    run(&link, SECOND);
    assert_in_range(link.flows[0].window_bytes, PACKET_BYTES, 5 * PACKET_BYTES);
}

static void marks_shorten_the_queue(void **state)
{
    struct link plain;
    struct link marking;
    build(&plain, 1);
    build(&marking, 1);
    marking.marking_bytes_per_ns = BYTES_PER_NS / 2;
    run(&plain, SECOND);
    run(&marking, SECOND);
    assert_true(marking.mean_queue_ns < plain.mean_queue_ns / 2);
}

static void it_and_tcp_each_keep_a_third(void **state)
{
    struct link link;
    build(&link, 1);
    run(&link, SECOND);
    link.tcp_window_bytes = 64 * KIBIBYTE;
    run(&link, SECOND);
    run(&link, 5 * SECOND);
    assert_in_range(percent_of_link(link.delivered_bytes[0], 5 * SECOND), 33, 67);
    assert_in_range(percent_of_link(link.tcp_delivered_bytes, 5 * SECOND), 33, 67);
}

static void the_queue_is_short_again_once_tcp_has_left(void **state)
{
    for (size_t flows = 1; flows <= MOST_FLOWS; flows *= 2) {
        struct link link;
        build(&link, 0);
        link.tcp_window_bytes = 64 * KIBIBYTE;
        while (link.flow_count < flows) {
            add_flow(&link);
            run(&link, 170 * MILLISECOND);
        }
        run(&link, SECOND);
        assert_true(link.mean_queue_ns > 3 * MILLISECOND);
        link.tcp_window_bytes = 0;
        run(&link, 3 * SECOND);
        run(&link, SECOND);
        assert_in_range(link.mean_queue_ns, 0, 1500 * MICROSECOND);
    }
}

static void build_stalling(struct link *link)
{
    build(link, 1);
    link->stall_ns = 8 * MILLISECOND;
    link->stall_share = 0.7;
}

static void a_hop_that_often_stands_still_does_not_close_the_window(void **state)
{
    struct link link;
    build_stalling(&link);
    run(&link, SECOND);
    run(&link, 5 * SECOND);
    assert_in_range(percent_of_link(link.delivered_bytes[0], 5 * SECOND), 10, 100);

    link.stall_share = 0;
    run(&link, 5 * SECOND);
    run(&link, SECOND);
    assert_in_range(link.mean_queue_ns, 0, 600 * MICROSECOND);
}

static void assert_queue_stays_short(double stall_ns, double stall_share)
{
    struct link link;
    build(&link, 1);
    run(&link, SECOND);
    link.stall_ns = stall_ns;
    link.stall_share = stall_share;
    for (int step = 0; step < 3000; step++) {
        run(&link, 10 * MILLISECOND);
        assert_in_range(link.flows[0].window_bytes, 0, 900 * MICROSECOND * BYTES_PER_NS);
    }
}

static void delays_that_leave_the_window_open_do_not_lengthen_the_queue(void **state)
{
    assert_queue_stays_short(100 * MILLISECOND, 0.0002);
    assert_queue_stays_short(3 * MILLISECOND, 0.05);
}

static void delays_that_end_with_each_spell_of_sending_are_not_put_down_to_stalls(void **state)
{
    struct link link;
    build_stalling(&link);
    link.spell_rounds = 6;
    run(&link, 5 * SECOND);
    assert_in_range(link.flows[0].window_bytes, 0, 4 * PACKET_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_flow_fills_the_link_with_a_short_queue),
        cmocka_unit_test(a_late_flow_gets_an_equal_share),
        cmocka_unit_test(many_flows_keep_the_queue_short_with_windows_below_a_packet),
        cmocka_unit_test(random_loss_does_not_shrink_the_window),
        cmocka_unit_test(a_buffer_smaller_than_the_target_is_not_flooded),
        cmocka_unit_test(marks_shorten_the_queue),
        cmocka_unit_test(it_and_tcp_each_keep_a_third),
        cmocka_unit_test(the_queue_is_short_again_once_tcp_has_left),
        cmocka_unit_test(a_hop_that_often_stands_still_does_not_close_the_window),
        cmocka_unit_test(delays_that_leave_the_window_open_do_not_lengthen_the_queue),
        cmocka_unit_test(delays_that_end_with_each_spell_of_sending_are_not_put_down_to_stalls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
