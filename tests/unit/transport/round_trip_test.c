#include "transport/round_trip.h"

#include "testing.h"

static const uint64_t ONE_WAY_NS = 500 * MICROSECOND;

/* A route whose far end has a clock of its own. */
struct route {
    struct round_trip round_trip;
    uint64_t now_ns;
    uint64_t clock_offset_ns;
    int64_t drift_per_million;
};

static struct route route_start(uint64_t clock_offset_ns, int64_t drift_per_million)
{
    struct route route = {.now_ns = SECOND,
                          .clock_offset_ns = clock_offset_ns,
                          .drift_per_million = drift_per_million};
    round_trip_start(&route.round_trip, 10 * ONE_WAY_NS);
    return route;
}

/* Returns the queueing that the estimator sees on the way out. */
static uint64_t travel(struct route *route, uint64_t queued_out_ns, uint64_t queued_back_ns)
{
    route->now_ns += 100 * MICROSECOND;
    uint64_t drift_ns = (uint64_t)((int64_t)route->now_ns * route->drift_per_million / 1000000);
    struct timing_sample sample = {
        .network_ns = 2 * ONE_WAY_NS + queued_out_ns + queued_back_ns,
        .held_ns = 30 * MICROSECOND,
        .outbound = ONE_WAY_NS + queued_out_ns + route->clock_offset_ns + drift_ns,
    };
    return round_trip_add(&route->round_trip, &sample, route->now_ns);
}

static void settle(struct route *route, int samples)
{
    while (samples--)
        assert_int_equal(travel(route, 0, 0), 0);
}

CASE(round_trip_add__the_first_sample_replaces_the_guess)
{
    struct route route = route_start(0, 0);
    settle(&route, 1);
    assert_int_equal(route.round_trip.network.smoothed_ns, 2 * ONE_WAY_NS);
    assert_int_equal(route.round_trip.least_ns, 2 * ONE_WAY_NS);
}

CASE(round_trip_add__time_in_the_peer_counts_only_as_response)
{
    struct route route = route_start(0, 0);
    settle(&route, 200);
    assert_int_equal(route.round_trip.network.smoothed_ns, 2 * ONE_WAY_NS);
    assert_in_range(route.round_trip.response.smoothed_ns - 2 * ONE_WAY_NS, 29900, 30000);
}

CASE(round_trip_add__one_stall_moves_the_average_little)
{
    struct route route = route_start(0, 0);
    settle(&route, 200);
    travel(&route, 100 * MILLISECOND, 0);
    assert_in_range(route.round_trip.network.smoothed_ns, 2 * ONE_WAY_NS, 4 * ONE_WAY_NS);
}

CASE(round_trip_add__tells_the_way_out_from_the_way_back_at_any_clock_offset)
{
    const uint64_t offsets_ns[] = {0, 3600 * SECOND, bit(63) - ONE_WAY_NS, -ONE_WAY_NS - 1,
                                   -SECOND};
    for (size_t index = 0; index < ARRAY_LENGTH(offsets_ns); index++) {
        struct route route = route_start(offsets_ns[index], 0);
        settle(&route, 10);
        assert_in_range(travel(&route, 0, MILLISECOND), 0, MICROSECOND);
        assert_in_range(travel(&route, 300000, MILLISECOND), 299000, 301000);
    }
}

CASE(round_trip_add__drift_neither_invents_nor_hides_a_queue)
{
    for (int64_t drift_per_million = -150; drift_per_million <= 150; drift_per_million += 100) {
        struct route route = route_start(12345, drift_per_million);
        settle(&route, 100000);
        for (int sample = 0; sample < 100000; sample++)
            assert_in_range(travel(&route, 300000, 0), 299000, 300000);
    }
}

CASE(round_trip_add__a_step_of_the_peers_clock_is_forgotten)
{
    for (int direction = -1; direction <= 1; direction += 2) {
        struct route route = route_start(0, 0);
        settle(&route, 10);
        route.clock_offset_ns += (uint64_t)direction * SECOND;
        settle(&route, 1);
        assert_in_range(travel(&route, 300000, MILLISECOND), 299000, 301000);
    }
}

CASE(round_trip_queue_delay_ns__follows_most_paths_and_not_one)
{
    struct route route = route_start(0, 0);
    settle(&route, 20);
    travel(&route, 300000, 0);
    assert_int_equal(round_trip_queue_delay_ns(&route.round_trip), 0);
    for (int sample = 0; sample < RECENT_DELAYS; sample++)
        travel(&route, 300000, 0);
    assert_int_equal(round_trip_queue_delay_ns(&route.round_trip), 300000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_trip_add__the_first_sample_replaces_the_guess),
        cmocka_unit_test(round_trip_add__time_in_the_peer_counts_only_as_response),
        cmocka_unit_test(round_trip_add__one_stall_moves_the_average_little),
        cmocka_unit_test(round_trip_add__tells_the_way_out_from_the_way_back_at_any_clock_offset),
        cmocka_unit_test(round_trip_add__drift_neither_invents_nor_hides_a_queue),
        cmocka_unit_test(round_trip_add__a_step_of_the_peers_clock_is_forgotten),
        cmocka_unit_test(round_trip_queue_delay_ns__follows_most_paths_and_not_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
