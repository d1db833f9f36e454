#include "testing.h"
#include "world.h"

static const uint64_t NEAR_NS = 200 * MICROSECOND, FAR_NS = 40 * MILLISECOND;

#define assert_routes(world, text) assert_string_equal(world_routes(world), text)

static struct world *settled(size_t node_count, uint64_t delay_ns, uint64_t seed)
{
    struct world *world = world_new(node_count, delay_ns, seed);
    world_run(world, 5 * SECOND);
    return world;
}

CASE(equal_routes_share_the_traffic_and_much_longer_ones_do_not)
{
    struct world *near = settled(2, NEAR_NS, 1), *far = settled(2, FAR_NS, 1);
    assert_routes(near, "0;1;direct");
    assert_int_equal(near->scout->changes, 1);
    assert_routes(far, "direct");
    world_free(near);
    world_free(far);
}

CASE(a_fifth_lost_on_the_direct_route_moves_the_traffic_within_three_seconds)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        uint64_t delay_ns = seed % 2 ? FAR_NS : NEAR_NS;
        struct world *world = world_new(1, delay_ns * 3 / 4, seed);
        world_set_link(world, CLIENT, SERVER, delay_ns, 0);
        world_run(world, 20 * SECOND);
        assert_routes(world, seed % 2 ? "direct" : "0;direct");
        world_set_link(world, CLIENT, SERVER, delay_ns, seed % 2 ? 1 - 0.8 * 0.8 : 0.2);
        world_run(world, 3 * SECOND);
        assert_routes(world, "0");
        world_free(world);
    }
}

CASE(a_dead_route_is_left_within_a_second_and_rejoins_once_it_is_well)
{
    struct world *world = settled(1, NEAR_NS, 2);
    world_set_link(world, 0, SERVER, NEAR_NS, 1);
    assert_in_range(world_run_until_change(world, 10 * SECOND), 0, SECOND);
    assert_routes(world, "direct");
    world_set_link(world, 0, SERVER, NEAR_NS, 0);
    assert_in_range(world_run_until_change(world, 60 * SECOND), 10 * SECOND, 40 * SECOND);
    assert_routes(world, "0;direct");
    world_free(world);
}

CASE(a_route_that_grows_long_is_left)
{
    struct world *world = settled(1, FAR_NS, 3);
    world_set_link(world, CLIENT, SERVER, 5 * FAR_NS, 0);
    world_run(world, 8 * SECOND);
    assert_routes(world, "0");
    world_free(world);
}

/* Only client, first, last, server is a way. */
static struct world *chain(size_t node_count, size_t first, size_t last, uint64_t seed)
{
    struct world *world = world_new(node_count, FAR_NS, seed);
    world_set_link(world, CLIENT, SERVER, FAR_NS, 1);
    for (size_t node = 0; node < node_count; node++) {
        world_set_link(world, CLIENT, node, FAR_NS, node == last);
        world_set_link(world, node, SERVER, FAR_NS, node != last);
        world_set_link(world, node, last, FAR_NS, node != first);
    }
    return world;
}

CASE(two_relays_are_found_where_nothing_else_works)
{
    struct world *few = chain(2, 1, 0, 4), *many = chain(MAX_NODES / 4, 17, 50, 4);
    assert_in_range(world_run_until_change(few, 60 * SECOND), 0, 3 * SECOND);
    assert_routes(few, "1,0");
    world_run_until_change(many, 60 * SECOND);
    assert_routes(many, "17,50");
    world_free(few);
    world_free(many);
}

CASE(a_node_that_lies_about_its_links_is_not_chosen_and_hides_no_route)
{
    struct world *world = chain(3, 1, 2, 5);
    world->liar = 0;
    world_run_until_change(world, 60 * SECOND);
    world_run(world, 10 * SECOND);
    assert_routes(world, "1,2");
    assert_int_equal(world->scout->changes, 1);
    world_free(world);
}

CASE(chosen_routes_share_no_relay)
{
    struct world *world = chain(3, 0, 2, 6);
    world_set_link(world, 1, 2, FAR_NS, 0);
    world_run(world, 60 * SECOND);
    assert_int_equal(world->scout->routes.count, 1);
    assert_int_equal(world->scout->routes.routes[0].count, 2);
    world_free(world);
}

CASE(noise_changes_nothing)
{
    static const double LOSSES[] = {0, 0.005, 0.02, 0.1};
    for (size_t index = 0; index < 2 * ARRAY_LENGTH(LOSSES); index++) {
        uint64_t delay_ns = index % 2 ? FAR_NS : NEAR_NS;
        double loss = LOSSES[index / 2];
        struct world *world = world_new(2, delay_ns / 2, index);
        world_set_link(world, CLIENT, SERVER, delay_ns, loss);
        world_set_link(world, 0, SERVER, delay_ns / 2, loss);
        world_set_link(world, 1, SERVER, delay_ns / 2, loss);
        world_run(world, 5 * SECOND);
        uint64_t changes = world->scout->changes, count = world->scout->routes.count;
        world_run(world, 300 * SECOND);
        /* Each change was a route joining. */
        assert_in_range(world->scout->changes - changes, 0, world->scout->routes.count - count);
        world_free(world);
    }
}

CASE(a_route_that_keeps_failing_is_tried_ever_more_seldom)
{
    struct world *world = settled(1, NEAR_NS, 7);
    for (int failure = 0; failure < 30; failure++) {
        world_set_link(world, CLIENT, SERVER, NEAR_NS, 1);
        world_run(world, 2 * SECOND);
        world_set_link(world, CLIENT, SERVER, NEAR_NS, 0);
        world_run(world, 38 * SECOND);
    }
    assert_in_range(world->scout->changes, 3, 16); /* 61 with no bars */
    world_free(world);
}

CASE(a_queue_that_follows_the_traffic_does_not_chase_it_about)
{
    struct world *world = settled(4, NEAR_NS, 8);
    for (int second = 0; second < 300; second++) {
        for (size_t node = 0; node < 4; node++) {
            bool carries = strchr(world_routes(world), '0' + (int)node);
            world->links[node][SERVER].jitter_ns = carries ? 5 * MILLISECOND : 0;
        }
        world_run(world, SECOND);
    }
    assert_int_equal(world->scout->changes, 1);
    world_free(world);
}

CASE(routes_stay_through_a_total_outage)
{
    struct world *world = settled(1, NEAR_NS, 9);
    for (int is_down = 1; is_down >= 0; is_down--) {
        world_set_link(world, CLIENT, SERVER, NEAR_NS, is_down);
        world_set_link(world, CLIENT, 0, NEAR_NS, is_down);
        world_run(world, 20 * SECOND);
        assert_routes(world, "0;direct");
    }
    assert_int_equal(world->scout->changes, 1);
    world_free(world);
}

CASE(a_barred_route_is_taken_if_it_is_the_last)
{
    struct world *world = settled(1, NEAR_NS, 10);
    world_set_link(world, CLIENT, SERVER, NEAR_NS, 1);
    world_run(world, SECOND);
    world_set_link(world, CLIENT, SERVER, NEAR_NS, 0);
    world_set_link(world, CLIENT, 0, NEAR_NS, 1);
    world_run(world, 2 * SECOND);
    assert_routes(world, "direct");
    world_free(world);
}

CASE(nodes_come_and_go_with_the_list)
{
    struct world *world = settled(2, NEAR_NS, 11);
    world_list_nodes(world, 1);
    world_run(world, SECOND);
    assert_routes(world, "0;direct");
    world_list_nodes(world, 2);
    world_run(world, 6 * SECOND);
    assert_routes(world, "0;1;direct");
    world_free(world);
}

CASE(the_best_of_many_is_found_at_a_bounded_cost)
{
    struct world *world = world_new(MAX_NODES, FAR_NS, 12);
    world_set_link(world, CLIENT, SERVER, FAR_NS, 0.3);
    world_set_link(world, CLIENT, 200, FAR_NS / 4, 0);
    world_set_link(world, 200, SERVER, FAR_NS / 4, 0);
    uint64_t seconds = world_run(world, 30 * SECOND) / SECOND + 1;
    assert_routes(world, "200");
    assert_in_range(world->probes / seconds, 1,
                    SCOUT_PROBES_PER_SECOND + MESH_PROBES_PER_SECOND + ATLAS_QUERIES_PER_SECOND);
    world_free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_routes_share_the_traffic_and_much_longer_ones_do_not),
        cmocka_unit_test(a_fifth_lost_on_the_direct_route_moves_the_traffic_within_three_seconds),
        cmocka_unit_test(a_dead_route_is_left_within_a_second_and_rejoins_once_it_is_well),
        cmocka_unit_test(a_route_that_grows_long_is_left),
        cmocka_unit_test(two_relays_are_found_where_nothing_else_works),
        cmocka_unit_test(a_node_that_lies_about_its_links_is_not_chosen_and_hides_no_route),
        cmocka_unit_test(chosen_routes_share_no_relay),
        cmocka_unit_test(noise_changes_nothing),
        cmocka_unit_test(a_route_that_keeps_failing_is_tried_ever_more_seldom),
        cmocka_unit_test(a_queue_that_follows_the_traffic_does_not_chase_it_about),
        cmocka_unit_test(routes_stay_through_a_total_outage),
        cmocka_unit_test(a_barred_route_is_taken_if_it_is_the_last),
        cmocka_unit_test(nodes_come_and_go_with_the_list),
        cmocka_unit_test(the_best_of_many_is_found_at_a_bounded_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
