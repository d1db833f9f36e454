/* Tenants of one server. The client holds several keys, so their calls have the same endpoint ID
 * and the same address, as an impostor's would. */
#include "sleet/tenant.h"
#include "testing.h"
#include "transport/exchange.h"
#include "transport/gate.h"

static sleet_tenant add(struct pair *pair, enum side side, uint8_t key_number)
{
    struct key key = pair_key(key_number);
    sleet_tenant tenant = 0;
    assert_int_equal(tenant_add(&pair->engines[side].transport, &key, &tenant), SLEET_OK);
    return tenant;
}

/* From now on the pair's client calls with this key. */
static sleet_peer call_with(struct pair *pair, uint8_t key_number)
{
    struct identity server = pair_address(SERVER);
    assert_int_equal(engine_tenant_add_peer(&pair->engines[CLIENT], add(pair, CLIENT, key_number),
                                            &server, &pair->server),
                     SLEET_OK);
    return pair->server;
}

/* Sends a message, and returns the tenant that the server takes it to come from. */
static sleet_tenant sender_of_message(struct pair *pair, sleet_peer peer)
{
    static char nothing;
    pair->server = peer;
    pair_receive(pair, &nothing, 0, 0);
    pair_send(pair, "", 0, 0, 0);
    assert_int_equal(pair_await(pair, NULL), SLEET_OK);
    struct sleet_completion done;
    struct sleet_peer_status status;
    REQUIRE(engine_read_completions(&pair->engines[SERVER], &done, 1));
    REQUIRE(engine_peer_query(&pair->engines[SERVER], done.peer, &status) == SLEET_OK);
    return status.tenant;
}

CASE(tenants__one_cannot_take_the_place_of_another_by_its_id_or_address)
{
    struct pair *pair = pair_open();
    sleet_peer peers[] = {pair->server, call_with(pair, 1), call_with(pair, 2)};
    sleet_tenant tenants[] = {0, add(pair, SERVER, 1), add(pair, SERVER, 2)};
    for (size_t turn = 0; turn < 2 * ARRAY_LENGTH(peers); turn++)
        assert_int_equal(sender_of_message(pair, peers[turn % 3]), tenants[turn % 3]);
    const struct counters *counters = &pair->engines[SERVER].counters;
    assert_int_equal(counters->connections_opened, 3);

    /* A new process at that address ends no connection of a tenant whose key it lacks. */
    pair_restart(pair, CLIENT, (struct side_setup){.key = 2, .life = 1});
    assert_int_equal(sender_of_message(pair, pair->server), tenants[2]);
    assert_in_range(counters->connections_failed, 0, 1);
    assert_true(pair->engines[SERVER].transport.connections_by_local_id.count >= 3);
    pair_close(pair);
}

CASE(tenants__a_peer_added_by_address_is_not_met_by_another_tenant)
{
    struct pair *pair =
        pair_open_with((struct side_setup){.key = 2}, (struct side_setup){.key = 1});
    struct engine *server = &pair->engines[SERVER];
    sleet_tenant other = add(pair, SERVER, 2);
    struct identity client = pair_address(CLIENT);
    struct sleet_receive_request request = {.size = sizeof request, .flags = SLEET_PATIENT};
    assert_int_equal(engine_peer_add(server, &client, &request.peer), SLEET_OK);
    assert_int_equal(engine_post_receive(server, &request), SLEET_OK);
    assert_int_equal(sender_of_message(pair, pair->server), other);
    struct sleet_peer_status status;
    assert_int_equal(engine_peer_query(server, request.peer, &status), SLEET_OK);
    assert_false(status.connected);
    pair_close(pair);
}

CASE(tenant_add__numbers_are_never_given_twice)
{
    struct pair *pair = pair_open_with((struct side_setup){0}, (struct side_setup){.key = 1});
    struct engine *server = &pair->engines[SERVER];
    for (sleet_tenant expected = 1; expected < 4; expected++) {
        assert_int_equal(add(pair, SERVER, 2), expected);
        for (uint8_t number = 1; number <= 2; number++) {
            struct key key = pair_key(number);
            sleet_tenant holder = UINT32_MAX;
            assert_int_equal(tenant_add(&server->transport, &key, &holder), SLEET_ERROR_EXISTS);
            assert_int_equal(holder, number == 1 ? 0 : expected);
        }
        assert_int_equal(engine_tenant_revoke(server, expected), SLEET_OK);
        assert_int_equal(engine_tenant_revoke(server, expected), SLEET_ERROR_NOT_FOUND);
    }
    pair_close(pair);
}

CASE(tenant_add__up_to_the_limit_and_the_last_is_found)
{
    struct pair *pair = pair_open();
    struct transport *server = &pair->engines[SERVER].transport;
    struct key key = pair_key(0);
    for (uint32_t count = 1; count < SLEET_MAX_TENANTS; count++) {
        memcpy(key.bytes + 1, &count, sizeof count);
        assert_int_equal(tenant_add(server, &key, &(sleet_tenant){0}), SLEET_OK);
    }
    sleet_tenant last = add(pair, SERVER, 1);
    key = pair_key(2);
    assert_int_equal(tenant_add(server, &key, &(sleet_tenant){0}), SLEET_ERROR_LIMIT);
    assert_int_equal(sender_of_message(pair, call_with(pair, 1)), last);
    pair_close(pair);
}

CASE(tenant_add__without_memory_changes_nothing)
{
    for (uint64_t takes = 1; takes <= 4; takes++) {
        struct pair *pair = pair_open();
        struct key key = pair_key(1);
        pair->engines[SERVER].pool.takes_until_failure = takes;
        assert_int_equal(tenant_add(&pair->engines[SERVER].transport, &key, &(sleet_tenant){0}),
                         SLEET_ERROR_NO_MEMORY);
        assert_int_equal(add(pair, SERVER, 1), 1);
        pair_close(pair);
    }
}

/* Tries every 100 us for that long, and returns how many each tenant was allowed. */
static void compete(struct transport *server, const bool calling[2], uint64_t allowed[2])
{
    allowed[0] = allowed[1] = 0;
    for (int step = 0; step < 100000; step++, server->now_ns += 100 * MICROSECOND)
        for (sleet_tenant index = 0; index < 2; index++)
            allowed[index] +=
                calling[index] && gate_allows_handshake(server, tenant_find(server, index));
}

CASE(gate_allows_handshake__a_tenant_may_have_all_the_rate_but_cannot_take_anothers_part)
{
    struct pair *pair = pair_open_with((struct side_setup){0}, (struct side_setup){.key = 1});
    add(pair, SERVER, 2);
    pair->engines[SERVER].config.handshakes_per_second = 100;
    uint64_t allowed[2];
    compete(&pair->engines[SERVER].transport, (bool[]){true, false}, allowed);
    assert_in_range(allowed[0], 1000, 1020);
    compete(&pair->engines[SERVER].transport, (bool[]){true, true}, allowed);
    assert_in_range(allowed[0], 490, 510);
    assert_in_range(allowed[1], 490, 510);
    pair_close(pair);
}

CASE(handshake__over_the_rate_waits_its_turn)
{
    struct pair *pair =
        pair_open_with((struct side_setup){.key = 1}, (struct side_setup){.key = 1});
    pair->engines[SERVER].config.handshakes_per_second = 1;
    sender_of_message(pair, pair->server);
    pair_restart(pair, CLIENT, (struct side_setup){.key = 1, .life = 1});
    uint64_t start_ns = pair->now_ns;
    sender_of_message(pair, pair->server);
    assert_in_range(pair->now_ns - start_ns, SECOND / 2, 2 * SECOND);
    assert_true(pair->engines[SERVER].counters.handshakes_over_rate > 0);
    pair_close(pair);
}

static struct packet flood[4];

/* More than the queue of replies holds arrives ahead of each packet, with no sending in between. */
static bool flood_ahead(struct pair *pair, struct packet *packet)
{
    for (size_t count = 0; packet->to == SERVER && count < 1000; count++) {
        const struct packet *junk = &flood[count % ARRAY_LENGTH(flood)];
        transport_receive(&pair->engines[SERVER].transport,
                          &(struct arrival){.bytes = junk->bytes,
                                            .length = junk->length,
                                            .source = {host_from_text("198.51.100.1"), 9}});
    }
    return true;
}

CASE(handshake__a_flood_without_the_key_costs_no_memory_and_delays_no_caller)
{
    for (uint8_t key = 0; key <= 2; key += 2) {
        exchange_setup = (struct side_setup){.key = key};
        size_t count = record_exchange();
        flood[key] = recorded[0];
        flood[key + 1] = recorded[count - 1];
    }
    struct pair *pair =
        pair_open_with((struct side_setup){.key = 1}, (struct side_setup){.key = 1});
    const struct engine *server = &pair->engines[SERVER];
    pair->engines[SERVER].config.handshakes_per_second = 1;
    size_t live_bytes = server->pool.live_bytes;
    flood_ahead(pair, &flood[0]);
    assert_int_equal(server->pool.live_bytes, live_bytes);
    pair_send(pair, "", 0, 0, 0);
    assert_int_equal(pair_await(pair, flood_ahead), SLEET_OK);
    assert_int_equal(pair->engines[CLIENT].counters.packets_sent, 3);
    assert_int_equal(server->counters.handshakes_wrong_key, 2000);
    pair_close(pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tenants__one_cannot_take_the_place_of_another_by_its_id_or_address),
        cmocka_unit_test(tenants__a_peer_added_by_address_is_not_met_by_another_tenant),
        cmocka_unit_test(tenant_add__numbers_are_never_given_twice),
        cmocka_unit_test(tenant_add__up_to_the_limit_and_the_last_is_found),
        cmocka_unit_test(tenant_add__without_memory_changes_nothing),
        cmocka_unit_test(
            gate_allows_handshake__a_tenant_may_have_all_the_rate_but_cannot_take_anothers_part),
        cmocka_unit_test(handshake__over_the_rate_waits_its_turn),
        cmocka_unit_test(handshake__a_flood_without_the_key_costs_no_memory_and_delays_no_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
