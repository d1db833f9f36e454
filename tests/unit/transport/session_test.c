/* Handshakes with the right key, a wrong one and none, and with someone in between. */
#include "transport/session.h"

#include "testing.h"
#include "transport/exchange.h"

static const struct side_setup KEYED = {.key = 1};

enum { FIRST_HELLO, CHALLENGE, PROVEN_HELLO, WELCOME };

static struct pair *call(struct side_setup client, struct side_setup server)
{
    struct pair *pair = pair_open_with(client, server);
    pair_send(pair, "", 0, 0, 0);
    pair_collect(pair);
    return pair;
}

static void deliver_up_to(struct pair *pair, size_t index)
{
    while (pair->delivered < index)
        REQUIRE(pair_step(pair, 0));
}

/* The greeting may point into the packet. */
static void rewrite(struct packet *packet, const struct greeting *greeting)
{
    uint8_t bytes[MAX_GREETING_BYTES];
    packet->length = greeting_write(bytes, greeting);
    memcpy(packet->bytes, bytes, packet->length);
}

CASE(handshake__a_wrong_or_missing_key_fails_within_two_seconds_and_leaves_nothing)
{
    static const uint8_t KEYS[][2] = {{1, 2}, {1, 0}, {0, 1}};
    for (size_t index = 0; index < ARRAY_LENGTH(KEYS); index++) {
        struct pair *pair = call((struct side_setup){.key = KEYS[index][CLIENT]},
                                 (struct side_setup){.key = KEYS[index][SERVER]});
        const struct engine *server = &pair->engines[SERVER];
        size_t live_bytes = server->pool.live_bytes;
        assert_int_equal(pair_await(pair, NULL), SLEET_ERROR_WRONG_KEY);
        assert_in_range(pair->now_ns - SECOND, 0, 2 * SECOND);
        assert_int_equal(pair->engines[CLIENT].counters.handshakes_wrong_key, 1);
        assert_int_equal(server->counters.handshakes_wrong_key, server->counters.packets_received);
        assert_true(server->counters.wire_bytes_sent <= server->counters.wire_bytes_received);
        assert_int_equal(server->pool.live_bytes, live_bytes);
        pair_close(pair);
    }
}

/* Which is also how the first release reads a hello. */
static bool strip_keys(struct pair *pair, struct packet *packet)
{
    (void)pair;
    struct greeting greeting = packet_greeting(packet);
    greeting.seal.present = false;
    greeting.noise_message = NULL;
    rewrite(packet, &greeting);
    return true;
}

CASE(handshake__cannot_be_stripped_of_its_key)
{
    for (uint8_t server_key = 0; server_key <= 1; server_key++) {
        struct pair *pair = call(KEYED, (struct side_setup){.key = server_key});
        assert_int_equal(pair_await(pair, strip_keys), SLEET_ERROR_WRONG_KEY);
        assert_int_equal(pair->engines[CLIENT].counters.connections_opened, 0);
        assert_int_equal(pair->engines[SERVER].counters.connections_opened, 0);
        pair_close(pair);
    }
}

/* Even with a right seal, so this is Noise's own doing. */
CASE(handshake__the_terms_are_bound_into_noise)
{
    for (size_t step = PROVEN_HELLO; step <= WELCOME; step++) {
        for (size_t term = 0; term < 4; term++) {
            struct side_setup setups[] = {KEYED, KEYED};
            setups[step == WELCOME ? CLIENT : SERVER].only_admits = true;
            struct pair *pair = call(setups[CLIENT], setups[SERVER]);
            deliver_up_to(pair, step);
            struct packet packet = pair->log[step];
            struct greeting greeting = packet_greeting(&packet);
            greeting.seal.key = &tenant_find(&pair->engines[CLIENT].transport, 0)->keys.seal;
            greeting.only_admits ^= term == 0;
            greeting.features ^= term == 1;
            greeting.traffic_class ^= term == 2;
            greeting.seal.place ^= term == 3;
            rewrite(&packet, &greeting);
            assert_dropped(pair, &packet, COUNTER(dropped_forged));
            assert_int_equal(pair_await(pair, NULL), SLEET_OK);
            assert_true(pair_connection(pair, CLIENT)->encrypted);
            pair_close(pair);
        }
    }
}

/* Answers each hello at once with every refusal that it can make, and loses most welcomes. */
static bool forge_refusals(struct pair *pair, struct packet *packet)
{
    static uint64_t welcomes;
    if (packet->bytes[0] != PACKET_HELLO)
        return packet->bytes[0] != PACKET_WELCOME || ++welcomes % 8 == 0;
    struct greeting greeting = packet_greeting(packet);
    greeting.type = PACKET_REFUSAL;
    greeting.receiver_connection_id = greeting.sender_connection_id;
    greeting.seal.present = false;
    for (greeting.refusal = 0; greeting.refusal <= REFUSAL_NO_CONNECTION; greeting.refusal++) {
        struct packet forged = {.to = CLIENT};
        rewrite(&forged, &greeting);
        pair_inject(pair, &forged);
    }
    return true;
}

CASE(handshake__forged_refusals_do_not_stop_it)
{
    struct pair *pair = call(KEYED, KEYED);
    assert_int_equal(pair_await(pair, forge_refusals), SLEET_OK);
    assert_true(pair->engines[CLIENT].counters.dropped_forged > 40);
    pair_close(pair);
}

static uint64_t losses;

static bool lose_some(struct pair *pair, struct packet *packet)
{
    (void)pair;
    (void)packet;
    bool lost = losses & 1;
    losses >>= 1;
    return !lost;
}

CASE(handshake__opens_once_whichever_packets_are_lost)
{
    for (uint64_t pattern = 0; pattern < 128; pattern++) {
        losses = pattern;
        struct pair *pair = call(KEYED, KEYED);
        assert_int_equal(pair_await(pair, lose_some), SLEET_OK);
        assert_int_equal(pair->engines[SERVER].counters.connections_opened, 1);
        assert_int_equal(pair->engines[SERVER].counters.dropped_forged, 0);
        pair_close(pair);
    }
}

CASE(handshake__both_sides_call_at_once_in_any_order)
{
    for (uint64_t run = 0; run < 128; run++) {
        uint64_t seed = run;
        struct pair *pair = call((struct side_setup){.key = 1, .life = (uint8_t)run}, KEYED);
        struct engine *server = &pair->engines[SERVER];
        deliver_up_to(pair, draw_below(&seed, 3));
        struct sleet_send_request request = {.size = sizeof request};
        struct identity client = pair_address(CLIENT);
        assert_int_equal(engine_peer_add(server, &client, &request.peer), SLEET_OK);
        assert_int_equal(engine_post_send(server, &request, &(struct send_run){0}), SLEET_OK);
        for (pair_collect(pair); pair->delivered < min_u64(pair->sent, 16);) {
            struct packet *other =
                &pair->log[pair->delivered + draw_below(&seed, pair->sent - pair->delivered)];
            struct packet packet = *other;
            *other = intercept(pair);
            pair_inject(pair, &packet);
        }
        pair_run(pair);
        for (enum side side = CLIENT; side <= SERVER; side++) {
            size_t failures;
            assert_int_equal(pair_take_completions(pair, side, &failures), 1);
            assert_int_equal(failures + pair->engines[side].counters.dropped_forged, 0);
            assert_int_equal(pair->engines[side].counters.connections_opened, 1);
        }
        pair_close(pair);
    }
}

static void assert_replay_opens_nothing(struct pair *pair, const struct packet *hello,
                                        size_t counter)
{
    const struct engine *server = &pair->engines[SERVER];
    uint64_t opened = server->counters.connections_opened;
    size_t live_bytes = server->pool.live_bytes;
    assert_dropped(pair, hello, counter);
    pair_run(pair);
    assert_int_equal(server->counters.connections_opened, opened);
    assert_int_equal(server->pool.live_bytes, live_bytes);
}

CASE(handshake__a_replayed_hello_changes_nothing_during_after_or_across_a_restart)
{
    static char nothing;
    struct pair *pair = call(KEYED, KEYED);
    pair_receive(pair, &nothing, 0, 0);
    pair_run(pair);
    struct packet hello = pair->log[PROVEN_HELLO];
    assert_replay_opens_nothing(pair, &hello, COUNTER(dropped_duplicate));

    engine_begin_close(&pair->engines[CLIENT]);
    pair_run(pair);
    assert_int_equal(pair->engines[SERVER].transport.contacts_by_endpoint.count, 1);
    assert_replay_opens_nothing(pair, &hello, COUNTER(dropped_stale));

    pair_restart(pair, SERVER, (struct side_setup){.key = 1, .life = 1});
    assert_replay_opens_nothing(pair, &hello, COUNTER(dropped_stale));
    pair_close(pair);
}

CASE(handshake__no_secret_that_is_kept_gives_a_past_ephemeral_key)
{
    struct pair *pair = pair_open();
    struct transport *transport = &pair->engines[CLIENT].transport;
    struct key key = pair_key(1);
    assert_int_equal(tenant_set_own_key(transport, &key), SLEET_OK);
    uint8_t used[CURVE_BYTES];
    uint8_t again[CURVE_BYTES];
    keyring_draw(transport->keyring, used);
    keyring_draw(transport->keyring, again);
    assert_memory_not_equal(used, again, CURVE_BYTES);
    secret_split(transport, transport->keyring->seed);
    keyring_draw(transport->keyring, again);
    assert_memory_not_equal(used, again, CURVE_BYTES);
    pair_close(pair);

    pair = call(KEYED, KEYED);
    assert_int_equal(pair_await(pair, NULL), SLEET_OK);
    for (enum side side = CLIENT; side <= SERVER; side++)
        assert_memory_equal(&pair_connection(pair, side)->session->noise, &(struct noise){0},
                            offsetof(struct noise, has_first_message));
    pair_close(pair);
}

CASE(handshake__a_lack_of_memory_at_any_step_leaks_nothing_and_passes)
{
    for (enum side side = CLIENT; side <= SERVER; side++) {
        for (uint64_t takes = 1; takes < 16; takes++) {
            struct pair *pair = pair_open_with(KEYED, KEYED);
            struct sleet_send_request request = {.size = sizeof request, .peer = pair->server};
            pair->engines[side].pool.takes_until_failure = takes;
            int status = engine_post_send(&pair->engines[CLIENT], &request, &(struct send_run){0});
            if (status == SLEET_OK)
                status = pair_await(pair, NULL);
            assert_true(status == SLEET_OK ||
                        status ==
                            (side == CLIENT ? SLEET_ERROR_NO_MEMORY : SLEET_ERROR_PEER_REFUSED));
            pair->engines[side].pool.takes_until_failure = 0;
            pair_send(pair, "", 0, 0, 0);
            assert_int_equal(pair_await(pair, NULL), SLEET_OK);
            pair_close(pair);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            handshake__a_wrong_or_missing_key_fails_within_two_seconds_and_leaves_nothing),
        cmocka_unit_test(handshake__cannot_be_stripped_of_its_key),
        cmocka_unit_test(handshake__the_terms_are_bound_into_noise),
        cmocka_unit_test(handshake__forged_refusals_do_not_stop_it),
        cmocka_unit_test(handshake__opens_once_whichever_packets_are_lost),
        cmocka_unit_test(handshake__both_sides_call_at_once_in_any_order),
        cmocka_unit_test(
            handshake__a_replayed_hello_changes_nothing_during_after_or_across_a_restart),
        cmocka_unit_test(handshake__no_secret_that_is_kept_gives_a_past_ephemeral_key),
        cmocka_unit_test(handshake__a_lack_of_memory_at_any_step_leaks_nothing_and_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
