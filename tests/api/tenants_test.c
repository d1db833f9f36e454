/* One endpoint that serves several tenants. */
#include "keys_support.h"

static sleet_tenant add_tenant(sleet_endpoint *endpoint, const char *name)
{
    sleet_tenant tenant = 0;
    assert_ok(sleet_tenant_add(endpoint, key_file(name), NULL, &tenant, NULL));
    return tenant;
}

static int add_peer(sleet_endpoint *endpoint, sleet_tenant tenant, const sleet_endpoint *other,
                    sleet_peer *peer)
{
    struct sleet_name name;
    sleet_endpoint_name(other, &name);
    return sleet_tenant_add_peer(endpoint, tenant, &name, peer, NULL);
}

CASE(tenant__cannot_read_write_or_tell_of_anothers_region)
{
    sleet_endpoint *server = open_endpoint("");
    sleet_tenant owner = add_tenant(server, "a");
    add_tenant(server, "b");
    struct target own = add_target(connect_client(server, with_key("a", "")),
                                   REGION(.length = 8, .flags = READ_WRITE, .tenant = owner));
    assert_ok(ADD(own, 7));
    expect(own.pair.client, SLEET_ATOMIC, SLEET_OK);
    const char *const outsiders[] = {with_key("b", ""), ""};
    for (size_t index = 0; index < ARRAY_LENGTH(outsiders); index++) {
        struct target foreign = own;
        foreign.pair = connect_client(server, outsiders[index]);
        uint64_t word = 1;
        assert_ok(WRITE(foreign, .buffer = &word, .length = sizeof word));
        expect(foreign.pair.client, SLEET_WRITE, SLEET_ERROR_NO_REGION);
        assert_ok(READ(foreign, .buffer = &word, .length = sizeof word));
        expect(foreign.pair.client, SLEET_READ, SLEET_ERROR_NO_REGION);
        assert_ok(ADD(foreign, 1, .offset = 8));
        expect(foreign.pair.client, SLEET_ATOMIC, SLEET_ERROR_NO_REGION);
        assert_int_equal(word, 1);
    }
    assert_int_equal(word_at(own, 0), 7);
}

CASE(tenant__cannot_take_all_the_room_for_peers)
{
    sleet_endpoint *server = open_endpoint("max-peers=8");
    add_tenant(server, "a");
    for (int count = 0; count < 7; count++)
        connect_client(server, with_key("a", "paths=1"));
    sleet_endpoint *greedy = open_endpoint(with_key("a", ""));
    assert_ok(SEND(greedy, .peer = add_by_name(greedy, server)));
    expect(greedy, SLEET_SEND, SLEET_ERROR_PEER_REFUSED);
    connect_client(server, "");
}

CASE(sleet_tenant_revoke__ends_its_operations_at_once_and_no_others)
{
    sleet_endpoint *server = open_endpoint(with_key("a", ""));
    sleet_tenant tenant = add_tenant(server, "b");
    struct pair staying = connect_client(server, with_key("a", ""));
    struct pair leaving = connect_client(server, with_key("b", ""));
    sleet_peer caller = transfer(leaving, 8);
    assert_int_equal(peer_status(server, caller).tenant, tenant);
    sleet_peer added;
    assert_ok(add_peer(server, tenant, leaving.client, &added));
    assert_int_equal(added, caller);
    assert_ok(RECEIVE(server, .peer = caller, .tag = 9, .flags = SLEET_PATIENT));

    assert_ok(sleet_tenant_revoke(server, tenant));
    struct sleet_completion done;
    assert_int_equal(sleet_poll(server, &done, 1), 1);
    assert_int_equal(done.status, SLEET_ERROR_WRONG_KEY);
    assert_shut_out(server, caller);
    await_counter(leaving.client, "connections_failed", 1);
    assert_shut_out(leaving.client, leaving.peer);
    assert_int_equal(add_peer(server, tenant, leaving.client, &added), SLEET_ERROR_NOT_FOUND);
    assert_int_equal(peer_status(server, transfer(staying, MEBIBYTE)).tenant, 0);

    sleet_tenant again = add_tenant(server, "b");
    assert_int_not_equal(again, tenant);
    assert_int_equal(peer_status(server, transfer(leaving, 8)).tenant, again);
    assert_shut_out(server, caller);
}

CASE(sleet_tenant_revoke__of_tenant_0_shuts_out_callers_with_no_key)
{
    struct pair pair = connect_pair("");
    assert_ok(sleet_tenant_revoke(pair.server, 0));
    assert_ok(SEND(pair.client, .peer = pair.peer));
    expect(pair.client, SLEET_SEND, SLEET_ERROR_PEER_RESET);
    assert_shut_out(pair.client, pair.peer);
    add_tenant(pair.server, "a");
    connect_client(pair.server, with_key("a", ""));
}

CASE(sleet_tenant_add_peer__calls_with_that_tenants_key)
{
    struct pair pair = {open_endpoint(with_key("a", "")), open_endpoint(with_key("b", "")), 0};
    sleet_tenant tenant = add_tenant(pair.client, "b");
    assert_ok(add_peer(pair.client, tenant, pair.server, &pair.peer));
    assert_int_not_equal(pair.peer, add_by_name(pair.client, pair.server));
    transfer(pair, MEBIBYTE);
    assert_int_equal(peer_status(pair.client, pair.peer).tenant, tenant);

    sleet_peer self;
    assert_ok(add_peer(pair.client, tenant, pair.client, &self));
    assert_ok(SEND(pair.client, .peer = self));
    expect(pair.client, SLEET_SEND, SLEET_ERROR_PEER_REFUSED);
}

CASE(tenant_calls__refuse_bad_arguments_and_change_nothing)
{
    sleet_endpoint *endpoint = open_endpoint(with_key("a", ""));
    const struct sleet_share *const bad_shares[] = {
        &(struct sleet_share){0},
        SIZED(sleet_share, .reserved = 1),
        SIZED(sleet_share, .weight = SLEET_MAX_WEIGHT + 1),
        SIZED(sleet_share, .bits_per_second = SLEET_MIN_RATE_LIMIT - 1),
    };
    sleet_tenant tenant = UINT32_MAX;
    struct sleet_error error;
    for (size_t index = 0; index < ARRAY_LENGTH(bad_shares); index++) {
        assert_int_equal(
            sleet_tenant_add(endpoint, key_file("b"), bad_shares[index], &tenant, NULL),
            SLEET_ERROR_INVALID);
        assert_int_equal(sleet_tenant_set_share(endpoint, 0, bad_shares[index], NULL),
                         SLEET_ERROR_INVALID);
    }
    assert_int_equal(sleet_tenant_add(endpoint, NULL, NULL, &tenant, NULL), SLEET_ERROR_INVALID);
    assert_int_equal(sleet_tenant_add(endpoint, path_for("absent"), NULL, &tenant, NULL),
                     SLEET_ERROR_KEY_FILE);
    assert_int_equal(sleet_tenant_add(endpoint, key_file("a"), NULL, &tenant, &error),
                     SLEET_ERROR_EXISTS);
    assert_int_equal(tenant, 0);
    assert_contains(error.reason, "tenant 0 has that key");
    assert_int_equal(sleet_tenant_set_share(endpoint, 1, SIZED(sleet_share), &error),
                     SLEET_ERROR_NOT_FOUND);
    assert_contains(error.reason, "tenant 1 was never added");
    assert_int_equal(sleet_tenant_set_share(endpoint, 0, NULL, NULL), SLEET_ERROR_INVALID);
    assert_int_equal(sleet_tenant_revoke(endpoint, 1), SLEET_ERROR_NOT_FOUND);
    assert_int_equal(sleet_tenant_revoke(NULL, 0), SLEET_ERROR_INVALID);
    assert_int_equal(add_tenant(endpoint, "b"), 1);
    assert_ok(sleet_tenant_set_share(
        endpoint, 1,
        SIZED(sleet_share, .weight = SLEET_MAX_WEIGHT, .bits_per_second = SLEET_MIN_RATE_LIMIT),
        NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS(tenant__cannot_read_write_or_tell_of_anothers_region),
        API_TEST(tenant__cannot_take_all_the_room_for_peers),
        BOTH_DRIVERS(sleet_tenant_revoke__ends_its_operations_at_once_and_no_others),
        API_TEST(sleet_tenant_revoke__of_tenant_0_shuts_out_callers_with_no_key),
        API_TEST(sleet_tenant_add_peer__calls_with_that_tenants_key),
        API_TEST(tenant_calls__refuse_bad_arguments_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
