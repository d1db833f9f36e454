/* Receives that take one message after another. */
#include "support.h"

static void send_bytes(struct pair pair, const void *bytes, size_t length, uint64_t tag)
{
    assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = bytes, .length = length, .tag = tag,
                   .flags = SLEET_ORDERED | SLEET_QUIET));
}

static void expect_part(struct pair pair, int status, uint64_t offset, uint64_t length, bool more)
{
    struct sleet_completion done = expect(pair.server, SLEET_RECEIVE, status);
    assert_int_equal(done.offset, offset);
    assert_int_equal(done.length, length);
    assert_int_equal(done.flags & SLEET_MORE, more ? SLEET_MORE : 0);
}

CASE(many__lays_messages_end_to_end_until_less_than_the_least_room_is_left)
{
    struct pair pair = connect_pair("");
    char *buffer = (char *)new_buffer(11);
    assert_ok(
        RECEIVE(pair.server, .buffer = buffer, .length = 10, .flags = SLEET_MANY, .least_room = 3));
    assert_ok(RECEIVE(pair.server, .buffer = new_buffer(1), .length = 1, .context = buffer));
    static const char *const PARTS[] = {"abc", "", "defg", "h"};
    for (size_t index = 0; index < ARRAY_LENGTH(PARTS); index++) {
        size_t offset = strlen(buffer);
        send_bytes(pair, PARTS[index], strlen(PARTS[index]), 0);
        expect_part(pair, SLEET_OK, offset, strlen(PARTS[index]), index < 3);
    }
    send_bytes(pair, "i", 1, 0);
    assert_ptr_equal(expect(pair.server, SLEET_RECEIVE, SLEET_OK).context, buffer);
    assert_string_equal(buffer, "abcdefgh");
}

CASE(many__a_full_buffer_ends_it_and_the_last_message_may_be_truncated)
{
    struct pair pair = connect_pair("");
    for (size_t last = 2; last <= 3; last++) {
        char *buffer = (char *)new_buffer(6);
        assert_ok(RECEIVE(pair.server, .buffer = buffer, .length = 5, .flags = SLEET_MANY));
        send_bytes(pair, "abc", 3, 0);
        expect_part(pair, SLEET_OK, 0, 3, true);
        send_bytes(pair, "def", last, 0);
        expect_part(pair, last == 2 ? SLEET_OK : SLEET_ERROR_TRUNCATED, 3, 2, false);
        assert_string_equal(buffer, "abcde");
    }
}

/* Or a peer could pile up completions without end while the program does not poll. */
CASE(many__takes_no_more_empty_messages_than_it_has_bytes)
{
    struct pair pair = connect_pair("");
    assert_ok(RECEIVE(pair.server, .buffer = new_buffer(5), .length = 5, .flags = SLEET_MANY));
    for (size_t index = 0; index < 5; index++) {
        send_bytes(pair, NULL, 0, 0);
        expect_part(pair, SLEET_OK, 0, 0, index < 4);
    }
}

CASE(many__takes_the_messages_that_wait_and_match_oldest_first)
{
    struct pair pair = connect_pair("");
    for (size_t index = 0; index < 8; index++)
        send_bytes(pair, &"abcdefgh"[index], 1, index % 2);
    await_counter(pair.server, "messages_unexpected", 8);
    char *buffer = (char *)new_buffer(4);
    assert_ok(RECEIVE(pair.server, .buffer = buffer, .length = 3, .tag = 1, .flags = SLEET_MANY));
    for (size_t index = 0; index < 3; index++)
        expect_part(pair, SLEET_OK, index, 1, index < 2);
    assert_string_equal(buffer, "bdf");
    assert_ok(sleet_peek(pair.server, RECEIVE_REQUEST(.tag = 1), &(struct sleet_completion){0}));
}

/* A short message that matches later may finish first, and must not give the buffer back. */
CASE(many__only_its_last_completion_frees_the_buffer)
{
    enum { COUNT = 40, LONG_BYTES = 300000, TOTAL_BYTES = COUNT / 2 * (LONG_BYTES + 1) };
    struct pair pair = connect_pair("");
    struct pair pairs[] = {pair, connect_client(pair.server, "")};
    const uint8_t *sent = new_pattern(LONG_BYTES + COUNT, 1);
    uint8_t *buffer = new_buffer(TOTAL_BYTES);
    assert_ok(RECEIVE(pair.server, .buffer = buffer, .length = TOTAL_BYTES, .ignore = UINT64_MAX,
                      .context = buffer, .flags = SLEET_MANY));
    for (size_t tag = 0; tag < COUNT; tag++)
        send_bytes(pairs[tag / 2 % 2], sent + tag, tag % 2 ? 1 : LONG_BYTES, tag);
    struct sleet_completion done[COUNT];
    for (size_t index = 0; index < COUNT; index++) {
        done[index] = expect(pair.server, SLEET_RECEIVE, SLEET_OK);
        assert_int_equal(done[index].flags, index < COUNT - 1 ? SLEET_MORE : 0);
        assert_ptr_equal(done[index].context, buffer);
        assert_int_equal(done[index].length, done[index].tag % 2 ? 1 : LONG_BYTES);
    }
    for (size_t index = 0; index < COUNT; index++)
        assert_int_equal(
            memcmp(buffer + done[index].offset, sent + done[index].tag, done[index].length), 0);
}

/* Each short message is whole long before the one ahead of it, whose body has to be pulled. */
CASE(many__ordered_messages_complete_in_order_from_buffer_to_buffer)
{
    enum { BUFFERS = 4, COUNT = 3 * BUFFERS, LONG_BYTES = 300000 };
    struct pair pair = connect_pair("");
    const uint8_t *sent = new_pattern(LONG_BYTES, 1);
    for (size_t index = 0; index < BUFFERS; index++)
        assert_ok(RECEIVE(pair.server, .buffer = new_buffer(LONG_BYTES + 2),
                          .length = LONG_BYTES + 2, .ignore = UINT64_MAX, .flags = SLEET_MANY));
    for (size_t tag = 0; tag < COUNT; tag++)
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent, .tag = tag,
                       .length = tag % 3 == 1 ? LONG_BYTES : 1, .flags = SLEET_ORDERED));
    for (size_t tag = 0; tag < COUNT; tag++) {
        struct sleet_completion done = expect(pair.server, SLEET_RECEIVE, SLEET_OK);
        assert_int_equal(done.tag, tag);
        assert_int_equal(done.flags, tag % 3 == 2 ? 0 : SLEET_MORE);
    }
}

CASE(many__can_be_canceled_after_it_has_taken_messages)
{
    struct pair pair = connect_pair("");
    uint8_t *buffer = new_buffer(2 * MEBIBYTE);
    const uint8_t *sent = new_pattern(MEBIBYTE, 1);
    send_bytes(pair, sent, MEBIBYTE, 0);
    await_counter(pair.server, "messages_unexpected", 1);
    assert_ok(RECEIVE(pair.server, .buffer = buffer, .length = 2 * MEBIBYTE, .flags = SLEET_MANY));
    assert_ok(sleet_cancel(pair.server, NULL));
    struct sleet_completion done[2];
    for (size_t index = 0; index < 2; index++) {
        assert_int_equal(sleet_wait(pair.server, &done[index], 1, DEADLINE_MS), 1);
        assert_int_equal(done[index].flags, index ? 0 : SLEET_MORE);
    }
    assert_int_equal(done[0].status + done[1].status, SLEET_ERROR_CANCELED);
    assert_int_equal(memcmp(buffer, sent, MEBIBYTE), 0);
    assert_int_equal(sleet_cancel(pair.server, NULL), SLEET_ERROR_NOT_FOUND);
}

CASE(many__for_one_peer_fails_when_that_peer_closes)
{
    struct pair pair = connect_pair("");
    assert_ok(RECEIVE(pair.server, .peer = add_by_name(pair.server, pair.client),
                      .buffer = new_buffer(9), .length = 9, .flags = SLEET_MANY));
    send_bytes(pair, "abc", 3, 0);
    assert_ok(close_endpoint(pair.client));
    expect_part(pair, SLEET_OK, 0, 3, true);
    assert_int_equal(expect(pair.server, SLEET_RECEIVE, SLEET_ERROR_PEER_CLOSED).flags, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EVERY_ROUTE(many__lays_messages_end_to_end_until_less_than_the_least_room_is_left),
        EVERY_ROUTE(many__a_full_buffer_ends_it_and_the_last_message_may_be_truncated),
        EVERY_ROUTE(many__takes_no_more_empty_messages_than_it_has_bytes),
        EVERY_ROUTE(many__takes_the_messages_that_wait_and_match_oldest_first),
        BOTH_DRIVERS(many__only_its_last_completion_frees_the_buffer),
        BOTH_DRIVERS(many__ordered_messages_complete_in_order_from_buffer_to_buffer),
        EVERY_ROUTE(many__can_be_canceled_after_it_has_taken_messages),
        BOTH_DRIVERS(many__for_one_peer_fails_when_that_peer_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
