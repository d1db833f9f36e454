/* How an encrypted connection learns that its peer has gone, and what it does not take for that. */
#include "testing.h"
#include "transport/exchange.h"
#include "transport/handshake.h"

static const struct side_setup KEYED = {.key = 1};

static struct pair *connect_pair(void)
{
    struct pair *pair = pair_open_with(KEYED, KEYED);
    pair_send(pair, "", 0, 0, 0);
    assert_int_equal(pair_await(pair, NULL), SLEET_OK);
    pair_run(pair);
    return pair;
}

/* Sends a message, which must end this way. Returns how long that took. */
static uint64_t time_to_end(struct pair *pair, int status,
                            bool (*meddle)(struct pair *pair, struct packet *packet))
{
    uint64_t start_ns = pair->now_ns;
    pair_send(pair, "", 0, 0, 0);
    assert_int_equal(pair_await(pair, meddle), status);
    return pair->now_ns - start_ns;
}

CASE(reset__a_restart_is_noticed_in_two_round_trips)
{
    struct pair *pair = connect_pair();
    pair_restart(pair, SERVER, (struct side_setup){.key = 1, .life = 1});
    /* A packet takes a microsecond. */
    assert_int_equal(time_to_end(pair, SLEET_ERROR_PEER_RESET, NULL), 4 * MICROSECOND);
    time_to_end(pair, SLEET_OK, NULL);
    pair_close(pair);
}

CASE(reset__a_restarted_caller_replaces_its_connection)
{
    struct pair *pair = connect_pair();
    pair_restart(pair, CLIENT, (struct side_setup){.key = 1, .life = 1});
    time_to_end(pair, SLEET_OK, NULL);
    assert_int_equal(pair->engines[SERVER].counters.connections_opened, 2);
    pair_close(pair);
}

CASE(reset__a_successor_with_another_key_or_none_fails_within_seconds)
{
    for (uint8_t key = 0; key <= 2; key += 2) {
        struct pair *pair = connect_pair();
        pair_restart(pair, SERVER, (struct side_setup){.key = key, .life = 1});
        assert_in_range(time_to_end(pair, SLEET_ERROR_WRONG_KEY, NULL), 3 * SECOND, 4 * SECOND);
        pair_close(pair);
    }
}

CASE(reset__an_endpoint_in_another_place_is_believed_only_after_silence)
{
    struct pair *pair = connect_pair();
    pair_restart(pair, SERVER, (struct side_setup){.key = 1, .life = 1, .elsewhere = true});
    assert_in_range(time_to_end(pair, SLEET_ERROR_PEER_RESET, NULL), 3 * SECOND, 4 * SECOND);
    pair_close(pair);
}

static void inject_reset(struct pair *pair)
{
    struct packet reset = {.to = CLIENT};
    reset.length = reset_write(reset.bytes, pair_connection(pair, CLIENT)->remote_id);
    assert_dropped(pair, &reset, COUNTER(dropped_forged));
}

static uint64_t outage_ends_ns;

/* Answers each of the client's packets with all that an onlooker can make. */
static bool forge_during_an_outage(struct pair *pair, struct packet *packet)
{
    if (!has_frames(packet) || packet->to != SERVER)
        return true;
    inject_reset(pair);
    struct hmac_key wrong_key;
    hmac_key_init(&wrong_key, (uint8_t[HASH_BYTES]){9});
    struct connection *peer = pair_connection(pair, SERVER);
    struct greeting refusal =
        greet_briefly(peer->transport, connection_tenant(peer), PACKET_REFUSAL);
    refusal.receiver_connection_id = peer->remote_id;
    refusal.packet_limit_bytes = BASE_PACKET_BYTES;
    refusal.seal.key = &wrong_key;
    for (int kind = 0; kind < 2 * (REFUSAL_NO_CONNECTION + 1); kind++) {
        struct packet forged = {.to = CLIENT};
        refusal.refusal = (uint8_t)(kind / 2);
        refusal.seal.present = kind % 2;
        forged.length = greeting_write(forged.bytes, &refusal);
        pair_inject(pair, &forged);
    }
    return pair->now_ns >= outage_ends_ns;
}

CASE(reset__forgeries_do_not_end_a_connection_even_through_outages)
{
    struct pair *pair = connect_pair();
    for (int outage = 0; outage < 3; outage++) {
        pair->now_ns += 10 * SECOND;
        outage_ends_ns = pair->now_ns + 5 * SECOND / 2;
        assert_true(time_to_end(pair, SLEET_OK, forge_during_an_outage) > 2 * SECOND);
        pair_run(pair);
    }
    assert_int_equal(pair->engines[CLIENT].counters.connections_opened, 1);
    pair_close(pair);
}

CASE(reset__a_flood_of_them_gets_one_inquiry)
{
    struct pair *pair = connect_pair();
    uint64_t sent = pair->engines[CLIENT].counters.packets_sent;
    for (int count = 0; count < 1000; count++)
        inject_reset(pair);
    assert_int_equal(pair->engines[CLIENT].counters.packets_sent, sent + 1);
    pair_run(pair);
    time_to_end(pair, SLEET_OK, NULL);
    pair_close(pair);
}

CASE(inquiry__turned_back_on_its_sender_gets_no_answer)
{
    struct pair *pair = connect_pair();
    inject_reset(pair);
    struct packet inquiry = intercept(pair);
    assert_int_equal(inquiry.bytes[0], PACKET_INQUIRY);
    inquiry.to = CLIENT;
    assert_dropped(pair, &inquiry, COUNTER(dropped_stale));
    assert_int_equal(pair->sent, pair->delivered);
    pair_close(pair);
}

CASE(close__is_confirmed_at_once_and_also_if_that_is_lost)
{
    for (size_t lost = 0; lost <= 1; lost++) {
        struct pair *pair = connect_pair();
        size_t sent = pair->sent;
        engine_begin_close(&pair->engines[CLIENT]);
        REQUIRE(pair_step(pair, 0));
        pair->delivered += lost;
        pair_run(pair);
        assert_true(engine_is_closed(&pair->engines[CLIENT]));
        assert_int_equal(pair->sent - sent, lost ? 6 : 2);
        assert_int_equal(pair->engines[CLIENT].counters.connections_failed, 0);
        pair_close(pair);
    }
}

static bool lose_sealed_refusals(struct pair *pair, struct packet *packet)
{
    (void)pair;
    return packet->bytes[0] != PACKET_REFUSAL || !packet_greeting(packet).seal.present;
}

CASE(revoke__the_peer_learns_at_once_or_within_seconds)
{
    for (int lost = 0; lost <= 1; lost++) {
        struct pair *pair = connect_pair();
        assert_int_equal(engine_tenant_revoke(&pair->engines[SERVER], 0), SLEET_OK);
        assert_int_equal(pair->engines[SERVER].transport.connections_by_local_id.count, 0);
        assert_in_range(
            time_to_end(pair, SLEET_ERROR_WRONG_KEY, lost ? lose_sealed_refusals : NULL), 0,
            lost ? 4 * SECOND : 4 * MICROSECOND);
        pair_close(pair);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reset__a_restart_is_noticed_in_two_round_trips),
        cmocka_unit_test(reset__a_restarted_caller_replaces_its_connection),
        cmocka_unit_test(reset__a_successor_with_another_key_or_none_fails_within_seconds),
        cmocka_unit_test(reset__an_endpoint_in_another_place_is_believed_only_after_silence),
        cmocka_unit_test(reset__forgeries_do_not_end_a_connection_even_through_outages),
        cmocka_unit_test(reset__a_flood_of_them_gets_one_inquiry),
        cmocka_unit_test(inquiry__turned_back_on_its_sender_gets_no_answer),
        cmocka_unit_test(close__is_confirmed_at_once_and_also_if_that_is_lost),
        cmocka_unit_test(revoke__the_peer_learns_at_once_or_within_seconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
