/* Giving routes, and what is said when they cannot work. tests/relay has those that do. */
#include "keys_support.h"

#include <sleet/route.h>

CASE(via__is_checked_when_the_endpoint_opens)
{
    sleet_endpoint *endpoint;
    struct sleet_error error;
    assert_int_equal(try_open("via=127.0.0.1:9", &endpoint, &error), SLEET_ERROR_WRONG_KEY);
    assert_contains(error.reason, "relays need the tenant's key");
    assert_int_equal(try_open(with_key("blue", "via=@meter"), &endpoint, &error),
                     SLEET_ERROR_INVALID);
    assert_contains(error.reason, "via: '@meter' must follow the relay");
    transfer(open_pair("via=direct"), 8);
}

CASE(sleet_peer_set_routes__a_refusal_changes_nothing)
{
    struct pair pair = connect_pair("");
    struct sleet_error error;
    assert_int_equal(sleet_peer_set_routes(pair.client, pair.peer, "127.0.0.1:9", &error),
                     SLEET_ERROR_WRONG_KEY);
    assert_int_equal(sleet_peer_set_routes(pair.client, pair.peer, "direct,", &error),
                     SLEET_ERROR_INVALID);
    assert_int_equal(sleet_peer_set_routes(pair.client, pair.peer + 99, "direct", &error),
                     SLEET_ERROR_UNKNOWN_PEER);
    assert_int_equal(sleet_peer_set_routes(NULL, pair.peer, "direct", NULL), SLEET_ERROR_INVALID);
    transfer(pair, 8);
}

CASE(sleet_explain__names_the_relay_that_is_silent)
{
    /* An endpoint relays nothing. */
    char relay[SLEET_ADDRESS_TEXT_BYTES];
    (void)snprintf(relay, sizeof relay, "%s", address_of(open_endpoint("")));
    struct pair pair = open_pair(with_key("blue", "timeout=200ms"));
    assert_ok(sleet_peer_set_routes(pair.client, pair.peer, relay, NULL));
    assert_ok(SEND(pair.client, .peer = pair.peer));
    struct sleet_completion failure = expect(pair.client, SLEET_SEND, SLEET_ERROR_UNREACHABLE);
    /* The next call does not wipe out what is known of this one. */
    assert_ok(RECEIVE(pair.client, .peer = pair.peer));
    assert_explained(pair.client, failure, relay, "the route ends at hop 1: no answer from relay");
    assert_int_equal(counter(pair.server, "packets_received"), 0);
}

CASE(sleet_peer_set_routes__null_goes_back_to_the_option)
{
    struct pair pair = open_pair(with_key("blue", ""));
    assert_ok(sleet_peer_set_routes(pair.client, pair.peer, own_address(), NULL));
    assert_ok(sleet_peer_set_routes(pair.client, pair.peer, NULL, NULL));
    transfer(pair, MEBIBYTE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(via__is_checked_when_the_endpoint_opens),
        API_TEST(sleet_peer_set_routes__a_refusal_changes_nothing),
        API_TEST(sleet_explain__names_the_relay_that_is_silent),
        API_TEST(sleet_peer_set_routes__null_goes_back_to_the_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
