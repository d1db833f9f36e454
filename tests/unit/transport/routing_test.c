/* Connections through relays. */
#include "transport/relayed.h"

static const size_t LONG_BYTES = 2 * MEBIBYTE;

static void forget_counts(struct relayed *world)
{
    for (size_t relay = 1; relay <= RELAYS; relay++)
        memset(world->relays[relay].bytes_to, 0, sizeof world->relays[relay].bytes_to);
    memset(world->direct_bytes_to, 0, sizeof world->direct_bytes_to);
}

static void assert_shared(uint64_t first_bytes, uint64_t second_bytes)
{
    assert_in_range(first_bytes, LONG_BYTES / 5, LONG_BYTES);
    assert_in_range(second_bytes, LONG_BYTES / 5, LONG_BYTES);
}

static struct finding failure_of(struct relayed *world)
{
    relayed_start(world, CALLER, 8);
    assert_int_equal(relayed_finish(world, CALLER), SLEET_ERROR_UNREACHABLE);
    const struct contact *contact = engine_contact(&world->engines[CALLER], world->peers[CALLER]);
    REQUIRE(contact->itinerary && contact->itinerary->has_failure);
    return contact->itinerary->failure;
}

CASE(routing__replies_retrace_a_chain_and_nothing_goes_direct)
{
    struct relayed *world = relayed_open(RELAY(1) "," RELAY(2) "," RELAY(3), "");
    relayed_transfer(world, CALLER, LONG_BYTES);
    relayed_transfer(world, LISTENER, LONG_BYTES);
    assert_true(world->relays[3].bytes_to[LISTENER] > LONG_BYTES);
    assert_true(world->relays[1].bytes_to[CALLER] > LONG_BYTES);
    assert_int_equal(world->direct_bytes_to[CALLER] + world->direct_bytes_to[LISTENER], 0);
    assert_int_equal(world->engines[CALLER].counters.packets_lost, 0);
    assert_int_equal(world->engines[LISTENER].counters.packets_lost, 0);
    relayed_close(world);
}

CASE(routing__sprays_both_ways_though_the_caller_only_asked_once)
{
    struct relayed *world = relayed_open(RELAY(1) ";" RELAY(2), "");
    relayed_transfer(world, CALLER, 8);
    relayed_transfer(world, LISTENER, LONG_BYTES);
    assert_shared(world->relays[1].bytes_to[CALLER], world->relays[2].bytes_to[CALLER]);
    relayed_transfer(world, CALLER, LONG_BYTES);
    assert_shared(world->relays[1].bytes_to[LISTENER], world->relays[2].bytes_to[LISTENER]);
    relayed_close(world);
}

CASE(routing__the_direct_route_is_one_among_others)
{
    struct relayed *world = relayed_open("direct;" RELAY(1), "");
    world->relays[1].delay_ns = -50 * MICROSECOND;
    for (int from = CALLER; from <= LISTENER; from++) {
        relayed_transfer(world, from, LONG_BYTES);
        assert_shared(world->direct_bytes_to[!from], world->relays[1].bytes_to[!from]);
    }
    relayed_close(world);
}

CASE(routing__either_relay_may_die_in_either_direction)
{
    for (int trial = 0; trial < 4; trial++) {
        struct relayed *world = relayed_open(RELAY(1) ";" RELAY(2), "");
        relayed_transfer(world, CALLER, 8);
        relayed_start(world, trial / 2, LONG_BYTES);
        relayed_run(world, MILLISECOND);
        world->relays[1 + trial % 2].dead = true;
        uint64_t died_ns = world->now_ns;
        assert_int_equal(relayed_finish(world, trial / 2), SLEET_OK);
        assert_in_range(world->now_ns - died_ns, 1, 50 * MILLISECOND);
        relayed_close(world);
    }
}

CASE(routing__opens_when_only_the_last_route_works)
{
    struct relayed *world = relayed_open(RELAY(1) ";" RELAY(2) ";" RELAY(3), "");
    world->relays[1].dead = true;
    world->relays[2].refusal = REPORT_NOT_ALLOWED;
    relayed_transfer(world, CALLER, LONG_BYTES);
    relayed_transfer(world, LISTENER, LONG_BYTES);
    assert_in_range(world->now_ns - SECOND, 1, 100 * MILLISECOND);
    relayed_close(world);
}

CASE(routing__an_open_connection_moves_in_both_directions_and_back)
{
    struct relayed *world = relayed_open("", "");
    relayed_transfer(world, CALLER, LONG_BYTES);
    world->relays[1].delay_ns = MILLISECOND;
    static const char *const ROUTES[] = {RELAY(1), RELAY(2), "direct"};
    for (size_t index = 0; index < ARRAY_LENGTH(ROUTES); index++) {
        relayed_set_routes(world, CALLER, ROUTES[index]);
        relayed_run(world, 10 * MILLISECOND);
        forget_counts(world);
        uint64_t moved_ns = world->now_ns;
        for (int from = CALLER; from <= LISTENER; from++) {
            relayed_transfer(world, from, LONG_BYTES);
            uint64_t bytes[] = {world->relays[1].bytes_to[!from], world->relays[2].bytes_to[!from],
                                world->direct_bytes_to[!from]};
            assert_true(bytes[index] > LONG_BYTES);
            assert_int_equal(bytes[0] + bytes[1] + bytes[2], bytes[index]);
        }
        /* The longer way is not taken for a queue. */
        assert_in_range(world->now_ns - moved_ns, 1, 250 * MILLISECOND);
    }
    relayed_close(world);
}

CASE(routing__a_caller_behind_a_nat_gets_its_replies)
{
    struct relayed *world = relayed_open(RELAY(1) ";" RELAY(2), "");
    world->behind_nat[CALLER] = true;
    relayed_transfer(world, CALLER, 8);
    relayed_transfer(world, LISTENER, LONG_BYTES);
    assert_shared(world->relays[1].bytes_to[CALLER], world->relays[2].bytes_to[CALLER]);
    relayed_close(world);
}

CASE(meeting__two_hosts_behind_nats_meet_also_after_the_relay_restarts)
{
    struct relayed *world = relayed_open(RELAY(1), RELAY(1));
    world->behind_nat[CALLER] = world->behind_nat[LISTENER] = true;
    relayed_transfer(world, CALLER, LONG_BYTES);
    relayed_transfer(world, LISTENER, LONG_BYTES);
    relayed_run(world, SECOND);
    world->relays[1] = (struct model_relay){0};
    relayed_transfer(world, CALLER, LONG_BYTES);
    relayed_close(world);
}

CASE(reports__name_the_last_relay_that_a_call_reached)
{
    for (int dead = 1; dead <= RELAYS; dead++) {
        struct relayed *world = relayed_open(RELAY(1) "," RELAY(2) "," RELAY(3), "");
        world->relays[dead].dead = true;
        struct finding finding = failure_of(world);
        assert_int_equal(finding.report.reason, REPORT_SEEN);
        assert_int_equal(finding.report.hop, dead - 1);
        relayed_close(world);
    }
}

CASE(reports__a_refusal_of_every_route_ends_the_call_at_once)
{
    struct relayed *world = relayed_open(RELAY(1) "," RELAY(2), "");
    world->relays[2].refusal = REPORT_NOT_ALLOWED;
    struct finding finding = failure_of(world);
    assert_int_equal(finding.report.reason, REPORT_NOT_ALLOWED);
    assert_int_equal(finding.report.hop, 2);
    assert_host(&finding.report.reporter.host, RELAY(2));
    assert_in_range(world->now_ns - SECOND, 1, MILLISECOND);
    relayed_close(world);
}

CASE(routing__loses_no_byte_as_routes_change_under_loss)
{
    static const char *const ROUTES[] = {"direct", RELAY(1), RELAY(2) ";direct",
                                         RELAY(1) "," RELAY(2) ";" RELAY(3),
                                         RELAY(3) ";" RELAY(2) ";" RELAY(1)};
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct relayed *world = relayed_open(ROUTES[seed % ARRAY_LENGTH(ROUTES)], "");
        world->seed = seed;
        world->loss_percent = draw_below(&world->seed, 8);
        for (size_t relay = 1; relay <= RELAYS; relay++)
            world->relays[relay].delay_ns = draw_below(&world->seed, MILLISECOND);
        relayed_transfer(world, CALLER, 8);
        for (int round = 0; round < 6; round++) {
            int from = (int)draw_below(&world->seed, 2);
            relayed_start(world, from, draw_below(&world->seed, 200 * KIBIBYTE));
            relayed_run(world, draw_below(&world->seed, MILLISECOND));
            relayed_set_routes(world, draw_below(&world->seed, 4) ? CALLER : LISTENER,
                               ROUTES[draw_below(&world->seed, ARRAY_LENGTH(ROUTES))]);
            assert_int_equal(relayed_finish(world, from), SLEET_OK);
        }
        relayed_close(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routing__replies_retrace_a_chain_and_nothing_goes_direct),
        cmocka_unit_test(routing__sprays_both_ways_though_the_caller_only_asked_once),
        cmocka_unit_test(routing__the_direct_route_is_one_among_others),
        cmocka_unit_test(routing__either_relay_may_die_in_either_direction),
        cmocka_unit_test(routing__opens_when_only_the_last_route_works),
        cmocka_unit_test(routing__an_open_connection_moves_in_both_directions_and_back),
        cmocka_unit_test(routing__a_caller_behind_a_nat_gets_its_replies),
        cmocka_unit_test(meeting__two_hosts_behind_nats_meet_also_after_the_relay_restarts),
        cmocka_unit_test(reports__name_the_last_relay_that_a_call_reached),
        cmocka_unit_test(reports__a_refusal_of_every_route_ends_the_call_at_once),
        cmocka_unit_test(routing__loses_no_byte_as_routes_change_under_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
