/* Peers that are absent, late, stopped, killed, restarted or full. */
#include "process_support.h"

#include <signal.h>

CASE(peer__absent_fails_by_name_and_can_be_tried_again)
{
    sleet_endpoint *endpoint = open_endpoint("timeout=200ms");
    sleet_peer peer = add_by_address(endpoint, own_address());
    for (uint64_t attempt = 1; attempt <= 2; attempt++) {
        uint64_t started_ms = now_ms();
        ask(endpoint, peer);
        assert_explained(endpoint, expect_answer(endpoint, SLEET_ERROR_UNREACHABLE), own_address(),
                         "unreachable");
        assert_true(now_ms() - started_ms >= 200);
        assert_int_equal(counter(endpoint, "connections_failed"), attempt);
    }
}

CASE(peer__absent_holds_up_no_other)
{
    struct pair pair = open_pair("timeout=1h linger=0");
    ask(pair.client, add_by_address(pair.client, own_address()));
    transfer(pair, 4 * MEBIBYTE);
    expect_nothing(pair.client);
}

CASE(peer__late_is_reached)
{
    sleet_endpoint *endpoint = open_endpoint("");
    ask(endpoint, add_by_address(endpoint, own_address()));
    await_counter(endpoint, "packets_sent", 12);
    pid_t server = start_server();
    expect_answer(endpoint, SLEET_OK);
    signal_server(server, SIGKILL);
}

CASE(peer__stopped_for_a_while_is_not_dead)
{
    pid_t server = start_server();
    sleet_endpoint *endpoint = open_endpoint("");
    sleet_peer peer = reach_server(endpoint);
    signal_server(server, SIGSTOP);
    ask(endpoint, peer);
    assert_int_equal(sleet_wait(endpoint, &(struct sleet_completion){0}, 1, 1500), 0);
    assert_int_equal(kill(server, SIGCONT), 0);
    expect_answer(endpoint, SLEET_OK);
    assert_int_equal(counter(endpoint, "connections_opened"), 1);
    assert_ok(close_endpoint(endpoint));
    signal_server(server, SIGKILL);
}

/* Some probes reach its other sockets, and it must not answer them ahead of the backlog. */
CASE(peer__stopped_with_a_backlog_is_not_taken_for_loss)
{
    enum { MESSAGE_BYTES = 60000, WARMING_MESSAGES = 150, WAITING_MESSAGES = 30 };
    pid_t server = start_server();
    sleet_endpoint *endpoint = open_endpoint("mtu=1500");
    sleet_peer peer = reach_server(endpoint);
    const uint8_t *bytes = new_buffer(MESSAGE_BYTES);
    for (int count = 0; count < WARMING_MESSAGES; count++)
        assert_ok(SEND(endpoint, .peer = peer, .buffer = bytes, .length = MESSAGE_BYTES, .tag = 1));
    for (int count = 0; count < WARMING_MESSAGES; count++)
        expect(endpoint, SLEET_SEND, SLEET_OK);

    signal_server(server, SIGSTOP);
    uint64_t lost_before = counter(endpoint, "packets_lost");
    for (int count = 0; count < WAITING_MESSAGES; count++)
        assert_ok(SEND(endpoint, .peer = peer, .buffer = bytes, .length = MESSAGE_BYTES, .tag = 1));
    await_counter(endpoint, "tail_probes", counter(endpoint, "tail_probes") + 12);
    assert_int_equal(kill(server, SIGCONT), 0);
    for (int count = 0; count < WAITING_MESSAGES; count++)
        expect(endpoint, SLEET_SEND, SLEET_OK);
    if (counter(endpoint, "peer_socket_drops") == 0)
        assert_int_equal(counter(endpoint, "packets_lost"), lost_before);
    assert_ok(close_endpoint(endpoint));
    signal_server(server, SIGKILL);
}

CASE(peer__stopped_past_the_timeout_fails_and_is_reached_again)
{
    pid_t server = start_server();
    sleet_endpoint *endpoint = open_endpoint("timeout=2s");
    sleet_peer peer = reach_server(endpoint);
    signal_server(server, SIGSTOP);
    /* The server never answers this tag. */
    assert_ok(SEND(endpoint, .peer = peer, .tag = 1));
    assert_explained(endpoint, expect(endpoint, SLEET_SEND, SLEET_ERROR_PEER_SILENT), own_address(),
                     "SLEET_TIMEOUT");
    assert_int_equal(kill(server, SIGCONT), 0);
    ask(endpoint, peer);
    expect_answer(endpoint, SLEET_OK);
    assert_ok(close_endpoint(endpoint));
    signal_server(server, SIGKILL);
}

CASE(peer__killed_fails_a_receive_that_waits_for_it_and_no_other)
{
    pid_t server = start_server();
    struct pair pair = open_pair("timeout=2s");
    sleet_peer peer = reach_server(pair.client);
    transfer(pair, 1);
    assert_ok(RECEIVE(pair.client, .peer = peer));
    assert_ok(RECEIVE(pair.client, .peer = pair.peer));
    assert_ok(RECEIVE(pair.client, .peer = SLEET_ANY_PEER));
    signal_server(server, SIGKILL);
    assert_explained(pair.client, expect(pair.client, SLEET_RECEIVE, SLEET_ERROR_PEER_SILENT),
                     own_address(), "stopped answering");
    transfer(pair, MEBIBYTE);
}

CASE(peer__restarted_fails_once_and_is_then_reached_by_its_address)
{
    pid_t server = start_server();
    sleet_endpoint *endpoint = open_endpoint("");
    sleet_peer peer = reach_server(endpoint);
    signal_server(server, SIGKILL);
    ask(endpoint, peer);
    server = start_server();
    assert_explained(endpoint, expect_answer(endpoint, SLEET_ERROR_PEER_RESET), own_address(),
                     "restarted");
    ask(endpoint, peer);
    expect_answer(endpoint, SLEET_OK);
    assert_ok(close_endpoint(endpoint));
    signal_server(server, SIGKILL);
}

CASE(peer__closed_and_reopened_is_reached_by_its_address_without_a_failure)
{
    struct pair pair = {.client = open_endpoint("")};
    pair.peer = add_by_address(pair.client, own_address());
    for (int life = 0; life < 3; life++) {
        pair.server = open_endpoint(listen_on_own_address());
        transfer(pair, 100000);
        assert_ok(close_endpoint(pair.server));
        expect_nothing(pair.client);
    }
}

CASE(peer__a_name_does_not_reach_a_successor_at_its_address)
{
    sleet_endpoint *endpoint = open_endpoint("");
    sleet_endpoint *first = open_endpoint(listen_on_own_address());
    sleet_peer peer = add_by_name(endpoint, first);
    assert_ok(close_endpoint(first));
    sleet_endpoint *second = open_endpoint(listen_on_own_address());
    assert_ok(SEND(endpoint, .peer = peer));
    expect(endpoint, SLEET_SEND, SLEET_ERROR_PEER_RESET);
    transfer((struct pair){endpoint, second, add_by_name(endpoint, second)}, 1);
    assert_int_equal(counter(second, "messages_unexpected"), 0);
}

CASE(peer__full_refuses_until_it_has_room)
{
    struct pair first = open_pair("max-peers=1");
    struct pair second = {open_endpoint(""), first.server, 0};
    second.peer = add_by_name(second.client, second.server);
    transfer(first, 1);
    assert_ok(SEND(second.client, .peer = second.peer));
    assert_explained(second.client, expect(second.client, SLEET_SEND, SLEET_ERROR_PEER_REFUSED),
                     address_of(second.server), "max-peers");
    assert_ok(close_endpoint(first.client));
    expect_nothing(second.server);
    transfer(second, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(peer__absent_fails_by_name_and_can_be_tried_again),
        API_TEST(peer__absent_holds_up_no_other),
        API_TEST(peer__late_is_reached),
        BOTH_DRIVERS(peer__stopped_for_a_while_is_not_dead),
        API_TEST(peer__stopped_with_a_backlog_is_not_taken_for_loss),
        BOTH_DRIVERS(peer__stopped_past_the_timeout_fails_and_is_reached_again),
        API_TEST(peer__killed_fails_a_receive_that_waits_for_it_and_no_other),
        API_TEST(peer__restarted_fails_once_and_is_then_reached_by_its_address),
        BOTH_DRIVERS(peer__closed_and_reopened_is_reached_by_its_address_without_a_failure),
        BOTH_DRIVERS(peer__a_name_does_not_reach_a_successor_at_its_address),
        BOTH_DRIVERS(peer__full_refuses_until_it_has_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
