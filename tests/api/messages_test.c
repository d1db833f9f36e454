/* Sending: sizes, flags and limits. */
#include "support.h"

/* Where a message stops being one piece, urgent, one packet, copyable, one burst, or eager. */
static const size_t BOUNDARIES[] = {2,
                                    256,
                                    2048,
                                    SLEET_MAX_COPY_BYTES,
                                    65487,
                                    SLEET_MAX_EAGER_BYTES,
                                    SLEET_MAX_EAGER_BYTES + 256,
                                    2 * SLEET_MAX_EAGER_BYTES,
                                    MEBIBYTE};

static void transfer_around(struct pair pair, size_t boundary, size_t below, size_t above)
{
    for (size_t length = boundary - below; length <= boundary + above; length++)
        transfer(pair, length);
}

CASE(sleet_send__sizes_around_every_boundary)
{
    struct pair pair = open_pair("");
    for (size_t index = 0; index < ARRAY_LENGTH(BOUNDARIES); index++)
        transfer_around(pair, BOUNDARIES[index], 2, 2);
    transfer_around(pair, 8972, 100, 1);
    transfer(pair, 32 * MEBIBYTE + 1);
    pair = open_pair("mtu=1500");
    transfer_around(pair, 1472, 100, 1);
    transfer_around(pair, 2 * 1472, 180, 1);
}

CASE(sleet_send__to_itself_without_a_packet)
{
    sleet_endpoint *endpoint = open_endpoint("");
    sleet_peer self = add_by_name(endpoint, endpoint);
    assert_int_equal(add_by_address(endpoint, address_of(endpoint)), self);
    for (size_t index = 0; index < 2 * ARRAY_LENGTH(BOUNDARIES); index++) {
        size_t length = BOUNDARIES[index / 2];
        uint8_t *sent = new_pattern(length, index);
        uint8_t *received = new_buffer(length);
        for (size_t step = 0; step < 2; step++)
            assert_ok(step == index % 2 ? SEND(endpoint, .peer = self, .buffer = sent,
                                               .length = length, .flags = SLEET_QUIET)
                                        : RECEIVE(endpoint, .buffer = received, .length = length));
        assert_int_equal(expect(endpoint, SLEET_RECEIVE, SLEET_OK).peer, self);
        assert_memory_equal(received, sent, length);
    }
    assert_int_equal(counter(endpoint, "messages_sent"), 2 * ARRAY_LENGTH(BOUNDARIES));
    assert_int_equal(counter(endpoint, "packets_sent"), 0);
}

CASE(sleet_send__only_a_long_message_waits_for_its_receive)
{
    struct pair pair = open_pair("");
    size_t length = SLEET_MAX_EAGER_BYTES + 1;
    uint8_t *sent = new_pattern(length, 1);
    assert_ok(sleet_send(pair.client, pair.peer, sent, length, 1, NULL));
    assert_ok(sleet_send(pair.client, pair.peer, sent, length - 1, 0, NULL));
    assert_int_equal(expect(pair.client, SLEET_SEND, SLEET_OK).tag, 0);
    await_counter(pair.server, "messages_unexpected", 2);
    expect_nothing(pair.client);
    for (uint64_t tag = 0; tag < 2; tag++) {
        uint8_t *received = new_buffer(length);
        assert_ok(sleet_receive(pair.server, SLEET_ANY_PEER, received, length, tag, NULL));
        assert_int_equal(expect(pair.server, SLEET_RECEIVE, SLEET_OK).length, length - 1 + tag);
        assert_memory_equal(received, sent, length - 1 + tag);
    }
    expect(pair.client, SLEET_SEND, SLEET_OK);
}

CASE(sleet_send__waits_while_the_receivers_memory_is_full)
{
    enum { COUNT = 5000, LENGTH = 200 };
    struct pair pair = open_pair("unexpected-limit=1MiB");
    uint8_t *sent = new_pattern(COUNT + LENGTH, 1);
    for (size_t index = 0; index < COUNT; index++)
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent + index, .length = LENGTH,
                       .flags = SLEET_ORDERED | SLEET_QUIET));
    await_counter(pair.client, "credit_waits", 1);
    sleep_ms(100);
    assert_in_range(counter(pair.server, "messages_unexpected"), 0, MEBIBYTE / (384 + LENGTH));
    uint8_t *received = new_buffer(LENGTH);
    for (size_t index = 0; index < COUNT; index++) {
        assert_ok(RECEIVE(pair.server, .buffer = received, .length = LENGTH));
        expect(pair.server, SLEET_RECEIVE, SLEET_OK);
        assert_memory_equal(received, sent + index, LENGTH);
    }
}

CASE(sleet_post_send__ordered_messages_of_mixed_sizes_match_in_order)
{
    enum { COUNT = 200 };
    struct pair pair = open_pair("mtu=1500");
    uint8_t *sent = new_pattern(MEBIBYTE + COUNT, 1);
    for (size_t index = 0; index < COUNT; index++)
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent + index,
                       .length = BOUNDARIES[index * 4 % ARRAY_LENGTH(BOUNDARIES)], .tag = index,
                       .flags = SLEET_ORDERED | SLEET_QUIET));
    receive_in_order(pair.server, sent, COUNT, MEBIBYTE);
}

CASE(sleet_post_send__a_copied_buffer_is_free_on_return)
{
    struct pair pair = open_pair("");
    uint8_t *bytes = new_pattern(SLEET_MAX_COPY_BYTES + 1, 1);
    assert_int_equal(SEND(pair.client, .peer = pair.peer, .buffer = bytes,
                          .length = SLEET_MAX_COPY_BYTES + 1, .flags = SLEET_COPY),
                     SLEET_ERROR_LIMIT);
    assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = bytes, .length = SLEET_MAX_COPY_BYTES,
                   .flags = SLEET_COPY));
    memset(bytes, 0, SLEET_MAX_COPY_BYTES);
    assert_ok(RECEIVE(pair.server, .buffer = bytes, .length = SLEET_MAX_COPY_BYTES));
    expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    assert_memory_equal(bytes, new_pattern(SLEET_MAX_COPY_BYTES, 1), SLEET_MAX_COPY_BYTES);
}

CASE(sleet_post_send__copies_for_an_absent_peer_are_bounded_and_hold_up_no_other)
{
    struct pair pair = open_pair("linger=0");
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = add_by_address(pair.client, own_address()),
                                         .buffer = new_buffer(SLEET_MAX_COPY_BYTES),
                                         .length = SLEET_MAX_COPY_BYTES,
                                         .flags = SLEET_COPY};
    for (int count = 0; count < 2000 && sleet_post_send(pair.client, &request) == SLEET_OK; count++)
        continue;
    assert_int_equal(sleet_post_send(pair.client, &request), SLEET_ERROR_AGAIN);
    request.peer = pair.peer;
    assert_ok(sleet_post_send(pair.client, &request));
    expect(pair.client, SLEET_SEND, SLEET_OK);
}

CASE(sleet_post_send__data_travels_only_with_its_flag)
{
    struct pair pair = open_pair("");
    uint8_t *sent = new_buffer(MEBIBYTE);
    uint8_t *received = new_buffer(MEBIBYTE);
    for (size_t step = 0; step < 4; step++) {
        uint32_t flags = step % 2 ? SLEET_DATA : 0;
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent,
                       .length = step / 2 * MEBIBYTE, .data = UINT64_MAX - 1, .flags = flags));
        assert_ok(RECEIVE(pair.server, .buffer = received, .length = MEBIBYTE));
        struct sleet_completion done = expect(pair.server, SLEET_RECEIVE, SLEET_OK);
        assert_int_equal(done.flags, flags);
        assert_int_equal(done.data, flags ? UINT64_MAX - 1 : 0);
        expect(pair.client, SLEET_SEND, SLEET_OK);
    }
}

CASE(sleet_post_send__more_lets_messages_share_packets)
{
    enum { COUNT = 2000 };
    struct pair pair = open_pair("");
    transfer(pair, 1);
    for (int index = 1; index <= COUNT; index++)
        assert_ok(SEND(pair.client, .peer = pair.peer,
                       .flags = SLEET_QUIET | (index < COUNT ? SLEET_MORE : 0)));
    await_counter(pair.client, "messages_sent", 1 + COUNT);
    assert_in_range(counter(pair.client, "packets_sent"), 1, COUNT - 1);
}

CASE(sleet_post_send__quiet_operations_report_only_failure)
{
    struct pair pair = open_pair("");
    for (size_t length = 0; length < 2; length++) {
        assert_ok(RECEIVE(pair.server, .tag = length, .flags = SLEET_QUIET));
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = "x", .length = length,
                       .tag = length, .flags = SLEET_QUIET));
    }
    assert_int_equal(expect(pair.server, SLEET_RECEIVE, SLEET_ERROR_TRUNCATED).flags, SLEET_QUIET);
    await_counter(pair.client, "messages_sent", 2);
    expect_nothing(pair.client);
    expect_nothing(pair.server);
}

CASE(sleet_post_send__a_wrong_request_is_refused_and_never_completes)
{
    struct pair pair = open_pair("");
    assert_int_equal(SEND(pair.client, .peer = SLEET_ANY_PEER), SLEET_ERROR_UNKNOWN_PEER);
    assert_int_equal(SEND(pair.client, .peer = pair.peer, .channel = SLEET_CHANNELS),
                     SLEET_ERROR_INVALID);
    assert_int_equal(SEND(pair.client, .peer = pair.peer, .flags = SLEET_CLAIM),
                     SLEET_ERROR_INVALID);
    assert_int_equal(SEND(pair.client, .peer = pair.peer, .flags = 1U << 31), SLEET_ERROR_INVALID);
    assert_int_equal(sleet_send(pair.client, pair.peer, "", SLEET_MAX_MESSAGE_BYTES + 1, 0, NULL),
                     SLEET_ERROR_LIMIT);
    assert_int_equal(RECEIVE(pair.client, .peer = pair.peer + 1), SLEET_ERROR_UNKNOWN_PEER);
    assert_int_equal(RECEIVE(pair.client, .channel = SLEET_CHANNELS), SLEET_ERROR_INVALID);
    assert_int_equal(RECEIVE(pair.client, .flags = SLEET_COPY), SLEET_ERROR_INVALID);
    expect_nothing(pair.client);
}

CASE(sleet_post_send__a_request_from_a_newer_header)
{
    struct pair pair = open_pair("");
    struct {
        struct sleet_send_request known;
        uint64_t added;
    } request = {{.size = sizeof request, .peer = pair.peer}, 1};
    assert_int_equal(sleet_post_send(pair.client, &request.known), SLEET_ERROR_INVALID);
    request.added = 0;
    assert_ok(sleet_post_send(pair.client, &request.known));
    expect(pair.client, SLEET_SEND, SLEET_OK);
    request.known.size = 0;
    assert_int_equal(sleet_post_send(pair.client, &request.known), SLEET_ERROR_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS(sleet_send__sizes_around_every_boundary),
        API_TEST(sleet_send__to_itself_without_a_packet),
        BOTH_DRIVERS(sleet_send__only_a_long_message_waits_for_its_receive),
        BOTH_DRIVERS(sleet_send__waits_while_the_receivers_memory_is_full),
        BOTH_DRIVERS(sleet_post_send__ordered_messages_of_mixed_sizes_match_in_order),
        BOTH_DRIVERS(sleet_post_send__a_copied_buffer_is_free_on_return),
        BOTH_DRIVERS(sleet_post_send__copies_for_an_absent_peer_are_bounded_and_hold_up_no_other),
        BOTH_DRIVERS(sleet_post_send__data_travels_only_with_its_flag),
        API_TEST(sleet_post_send__more_lets_messages_share_packets),
        BOTH_DRIVERS(sleet_post_send__quiet_operations_report_only_failure),
        API_TEST(sleet_post_send__a_wrong_request_is_refused_and_never_completes),
        API_TEST(sleet_post_send__a_request_from_a_newer_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
