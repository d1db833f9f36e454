#include "support.h"

#include <stdio.h>

static int query(sleet_endpoint *endpoint, sleet_peer peer, struct sleet_peer_status *status)
{
    *status = (struct sleet_peer_status){.size = sizeof *status};
    return sleet_peer_query(endpoint, peer, status);
}

static void assert_unusable(sleet_endpoint *endpoint, const char *address, const char *cause)
{
    struct sleet_error error;
    assert_int_equal(sleet_peer_add(endpoint, address, &(sleet_peer){0}, &error),
                     SLEET_ERROR_ADDRESS);
    assert_contains(error.reason, address);
    assert_contains(error.reason, cause);
}

CASE(sleet_peer_add__sends_nothing_and_counts_additions)
{
    struct pair pair = open_pair("");
    assert_int_equal(add_by_name(pair.client, pair.server), pair.peer);
    assert_int_equal(add_by_address(pair.client, address_of(pair.server)), pair.peer);
    expect_nothing(pair.client);
    assert_int_equal(counter(pair.client, "packets_sent"), 0);
    for (int removal = 0; removal < 3; removal++)
        assert_ok(sleet_peer_remove(pair.client, pair.peer));
    assert_int_equal(sleet_peer_remove(pair.client, pair.peer), SLEET_ERROR_UNKNOWN_PEER);
    assert_int_equal(sleet_send(pair.client, pair.peer, "", 0, 0, NULL), SLEET_ERROR_UNKNOWN_PEER);
}

CASE(sleet_peer_add__an_unusable_address_is_named)
{
    sleet_endpoint *endpoint = open_endpoint("listen=127.0.0.1:0");
    assert_unusable(endpoint, "127.0.0.1", "no port");
    assert_unusable(endpoint, "127.0.0.1:0", "port 0");
    assert_unusable(endpoint, "0.0.0.0:7", "not the address of one host");
    assert_unusable(endpoint, "[::1]:7", "no IPv6");
}

CASE(sleet_peer_add__up_to_the_limit)
{
    sleet_endpoint *endpoint = open_endpoint("max-peers=2");
    sleet_peer first = add_by_address(endpoint, "127.0.0.1:1");
    add_by_address(endpoint, "127.0.0.1:2");
    struct sleet_error error;
    assert_int_equal(sleet_peer_add(endpoint, "127.0.0.1:3", &(sleet_peer){0}, &error),
                     SLEET_ERROR_LIMIT);
    assert_contains(error.reason, "max-peers");
    assert_ok(sleet_peer_remove(endpoint, first));
    add_by_address(endpoint, "127.0.0.1:3");
}

CASE(sleet_peer_add__two_addresses_of_one_server_share_a_connection)
{
    skip_without_ipv6();
    struct pair pair = {open_endpoint("interface=127.0.0.1,::1"),
                        open_endpoint("interface=127.0.0.1,::1"), 0};
    char second[SLEET_ADDRESS_TEXT_BYTES];
    snprintf(second, sizeof second, "[::1]%s", strrchr(address_of(pair.server), ':'));
    sleet_peer handles[] = {add_by_address(pair.client, address_of(pair.server)),
                            add_by_address(pair.client, second)};
    pair.peer = handles[0];
    sleet_peer caller = transfer(pair, 100);
    pair.peer = handles[1];
    assert_int_equal(transfer(pair, MEBIBYTE), caller);
    assert_int_equal(counter(pair.server, "connections_opened"), 1);

    assert_ok(sleet_receive(pair.client, handles[1], NULL, 0, 5, NULL));
    assert_ok(SEND(pair.server, .peer = caller, .tag = 5, .flags = SLEET_QUIET));
    assert_int_equal(expect(pair.client, SLEET_RECEIVE, SLEET_OK).peer, handles[1]);
    assert_ok(sleet_peer_remove(pair.client, handles[0]));
    transfer(pair, 100);
}

CASE(sleet_peer_add__both_sides_call_at_once)
{
    for (int round = 0; round < 20; round++) {
        struct pair pair = open_pair("paths=4");
        sleet_peer back = add_by_name(pair.server, pair.client);
        assert_ok(SEND(pair.client, .peer = pair.peer, .flags = SLEET_QUIET));
        assert_ok(SEND(pair.server, .peer = back, .flags = SLEET_QUIET));
        assert_ok(RECEIVE(pair.client));
        assert_ok(RECEIVE(pair.server));
        assert_int_equal(expect(pair.client, SLEET_RECEIVE, SLEET_OK).peer, pair.peer);
        assert_int_equal(expect(pair.server, SLEET_RECEIVE, SLEET_OK).peer, back);
        assert_int_equal(counter(pair.client, "connections_opened"), 1);
        assert_ok(close_endpoint(pair.client));
        assert_ok(close_endpoint(pair.server));
    }
}

CASE(sleet_peer_add__a_caller_has_a_handle_until_it_has_left_and_been_read)
{
    struct pair pair = open_pair("");
    sleet_peer caller = transfer(pair, 1);
    transfer((struct pair){pair.server, pair.client, caller}, 1);
    assert_ok(sleet_send(pair.client, pair.peer, "", 0, 5, NULL));
    assert_ok(close_endpoint(pair.client));
    assert_ok(sleet_receive(pair.server, caller, NULL, 0, 5, NULL));
    expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    struct sleet_peer_status status;
    for (uint64_t started_ms = now_ms();
         query(pair.server, caller, &status) != SLEET_ERROR_UNKNOWN_PEER;)
        keep_waiting(started_ms);
}

CASE(sleet_peer_remove__operations_under_way_go_on)
{
    struct pair pair = open_pair("");
    uint8_t *sent = new_pattern(MEBIBYTE, 1);
    uint8_t *received = new_buffer(MEBIBYTE);
    assert_ok(sleet_send(pair.client, pair.peer, sent, MEBIBYTE, 0, NULL));
    assert_ok(sleet_peer_remove(pair.client, pair.peer));
    assert_ok(sleet_receive(pair.server, SLEET_ANY_PEER, received, MEBIBYTE, 0, NULL));
    expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    expect(pair.client, SLEET_SEND, SLEET_OK);
    assert_memory_equal(received, sent, MEBIBYTE);
}

CASE(sleet_peer_remove__an_old_handle_never_reaches_a_new_peer)
{
    sleet_endpoint *endpoint = open_endpoint("");
    sleet_peer old = add_by_address(endpoint, own_address());
    assert_ok(sleet_peer_remove(endpoint, old));
    struct sleet_peer_status status;
    for (int round = 0; round < 300; round++) {
        sleet_peer fresh = add_by_address(endpoint, own_address());
        assert_int_equal(query(endpoint, old, &status), SLEET_ERROR_UNKNOWN_PEER);
        assert_ok(sleet_peer_remove(endpoint, fresh));
    }
    assert_int_equal(query(endpoint, SLEET_ANY_PEER, &status), SLEET_ERROR_UNKNOWN_PEER);
    assert_int_equal(query(endpoint, UINT64_MAX, &status), SLEET_ERROR_UNKNOWN_PEER);
}

CASE(sleet_peer_query__before_and_after_connecting)
{
    struct pair pair = open_pair("paths=8 mtu=1500");
    struct sleet_peer_status status;
    struct sleet_name name;
    sleet_endpoint_name(pair.server, &name);
    assert_ok(query(pair.client, pair.peer, &status));
    assert_int_equal(status.connected, 0);
    assert_memory_equal(&status.name, &name, sizeof name);
    transfer(pair, 4 * MEBIBYTE);
    assert_ok(query(pair.client, pair.peer, &status));
    assert_true(status.connected == 1 && status.round_trip_ns && status.window_bytes);
    assert_in_range(status.packet_bytes, 1200, 1472);
    assert_in_range(status.paths_working, 1, 9);
    assert_in_range(status.paths_in_use, 0, 9);
    status.size = offsetof(struct sleet_peer_status, connected);
    assert_int_equal(sleet_peer_query(pair.client, pair.peer, &status), SLEET_ERROR_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(sleet_peer_add__sends_nothing_and_counts_additions),
        API_TEST(sleet_peer_add__an_unusable_address_is_named),
        API_TEST(sleet_peer_add__up_to_the_limit),
        BOTH_DRIVERS(sleet_peer_add__two_addresses_of_one_server_share_a_connection),
        BOTH_DRIVERS(sleet_peer_add__both_sides_call_at_once),
        BOTH_DRIVERS(sleet_peer_add__a_caller_has_a_handle_until_it_has_left_and_been_read),
        BOTH_DRIVERS(sleet_peer_remove__operations_under_way_go_on),
        API_TEST(sleet_peer_remove__an_old_handle_never_reaches_a_new_peer),
        API_TEST(sleet_peer_query__before_and_after_connecting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
