/* Receiving: which receive gets which message. */
#include "support.h"

/* Returns once the server has it. */
static void send_tag(struct pair pair, uint64_t tag, uint32_t channel)
{
    assert_ok(SEND(pair.client, .peer = pair.peer, .tag = tag, .channel = channel));
    expect(pair.client, SLEET_SEND, SLEET_OK);
}

CASE(sleet_post_receive__by_tag_ignored_bits_and_channel)
{
    struct pair pair = open_pair("");
    assert_ok(RECEIVE(pair.server, .tag = 0x120, .ignore = 0xf, .channel = SLEET_CHANNELS - 1));
    send_tag(pair, 0x125, 0);
    send_tag(pair, 0x135, SLEET_CHANNELS - 1);
    send_tag(pair, UINT64_C(1) << 63 | 0x125, SLEET_CHANNELS - 1);
    expect_nothing(pair.server);
    send_tag(pair, 0x125, SLEET_CHANNELS - 1);
    struct sleet_completion done = expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    assert_true(done.tag == 0x125 && done.channel == SLEET_CHANNELS - 1);
}

CASE(sleet_post_receive__the_oldest_receive_and_the_oldest_message)
{
    struct pair pair = open_pair("");
    sleet_peer caller = transfer(pair, 0);
    char contexts[4];
    for (size_t index = 0; index < 4; index++)
        assert_ok(RECEIVE(pair.server, .peer = index % 2 ? caller : SLEET_ANY_PEER,
                          .ignore = UINT64_MAX, .context = &contexts[index]));
    for (uint64_t tag = 0; tag < 8; tag++)
        send_tag(pair, tag, 0);
    for (uint64_t tag = 0; tag < 8; tag++) {
        if (tag >= 4)
            assert_ok(RECEIVE(pair.server, .peer = tag % 2 ? caller : SLEET_ANY_PEER,
                              .ignore = UINT64_MAX));
        struct sleet_completion done = expect(pair.server, SLEET_RECEIVE, SLEET_OK);
        assert_int_equal(done.tag, tag);
        assert_ptr_equal(done.context, tag < 4 ? &contexts[tag] : NULL);
    }
}

CASE(sleet_post_receive__from_one_peer_leaves_the_others_messages)
{
    struct pair first = open_pair("");
    struct pair second = {open_endpoint(""), first.server, 0};
    second.peer = add_by_name(second.client, second.server);
    sleet_peer wanted = add_by_name(first.server, second.client);
    send_tag(first, 1, 0);
    assert_ok(RECEIVE(first.server, .peer = wanted, .ignore = UINT64_MAX));
    send_tag(first, 2, 0);
    send_tag(second, 3, 0);
    struct sleet_completion done = expect(first.server, SLEET_RECEIVE, SLEET_OK);
    assert_true(done.tag == 3 && done.peer == wanted);
}

static void assert_truncates(struct pair pair, size_t length, size_t room, bool unexpected)
{
    uint8_t *sent = new_pattern(length, room);
    uint8_t *received = new_buffer(length);
    uint64_t unexpected_before = counter(pair.server, "messages_unexpected");
    if (!unexpected)
        assert_ok(RECEIVE(pair.server, .buffer = received, .length = room));
    assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent, .length = length));
    if (unexpected) {
        await_counter(pair.server, "messages_unexpected", unexpected_before + 1);
        assert_ok(RECEIVE(pair.server, .buffer = received, .length = room));
    }
    struct sleet_completion done = expect(pair.server, SLEET_RECEIVE, SLEET_ERROR_TRUNCATED);
    expect(pair.client, SLEET_SEND, SLEET_OK);
    assert_true(done.length == room && done.message_length == length);
    assert_explained(pair.server, done, address_of(pair.client), "longer than the buffer");
    memset(sent + room, 0, length - room);
    assert_memory_equal(received, sent, length);
}

CASE(sleet_post_receive__a_short_buffer_is_filled_and_not_overrun)
{
    static const size_t CUTS[][2] = {{1, 0},          {100, 99},       {30000, 10000},
                                     {300000, 0},     {300000, 65535}, {300000, 65536},
                                     {300000, 65537}, {300000, 299999}};
    struct pair pair = open_pair("");
    for (size_t index = 0; index < 2 * ARRAY_LENGTH(CUTS); index++)
        assert_truncates(pair, CUTS[index / 2][0], CUTS[index / 2][1], index % 2);
}

CASE(sleet_post_receive__a_patient_one_waits_for_a_call_and_outlasts_a_close)
{
    sleet_endpoint *server = open_endpoint("");
    sleet_peer peer = add_by_address(server, own_address());
    assert_ok(RECEIVE(server, .peer = peer, .tag = 1, .flags = SLEET_PATIENT));
    assert_ok(RECEIVE(server, .peer = peer, .tag = 2, .flags = SLEET_PATIENT));
    expect_nothing(server);
    assert_int_equal(counter(server, "packets_sent"), 0);
    for (uint64_t tag = 1; tag <= 2; tag++) {
        sleet_endpoint *client = open_endpoint(listen_on_own_address());
        send_tag((struct pair){client, server, add_by_name(client, server)}, tag, 0);
        assert_int_equal(expect(server, SLEET_RECEIVE, SLEET_OK).tag, tag);
        assert_ok(close_endpoint(client));
        expect_nothing(server);
    }
}

CASE(sleet_peek__describes_a_message_and_leaves_it)
{
    struct pair pair = open_pair("");
    struct sleet_completion found;
    assert_int_equal(sleet_peek(pair.server, RECEIVE_REQUEST(.tag = 7), &found),
                     SLEET_ERROR_NOT_FOUND);
    assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = "abc", .length = 3, .tag = 7,
                   .data = 9, .flags = SLEET_DATA));
    expect(pair.client, SLEET_SEND, SLEET_OK);
    for (int look = 0; look < 2; look++) {
        assert_ok(sleet_peek(pair.server, RECEIVE_REQUEST(.ignore = UINT64_MAX), &found));
        assert_true(found.tag == 7 && found.message_length == 3 && found.data == 9 && !found.claim);
    }
    assert_ok(sleet_receive(pair.server, found.peer, new_buffer(3), 3, 7, NULL));
    expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    assert_int_equal(sleet_peek(pair.server, RECEIVE_REQUEST(.tag = 7), &found),
                     SLEET_ERROR_NOT_FOUND);
}

CASE(sleet_peek__a_claim_keeps_a_message_for_one_receive)
{
    struct pair pair = open_pair("");
    uint8_t *sent = new_pattern(MEBIBYTE, 1);
    uint8_t *received = new_buffer(MEBIBYTE);
    assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent, .length = MEBIBYTE, .tag = 7,
                   .channel = 2));
    await_counter(pair.server, "messages_unexpected", 1);
    struct sleet_completion found;
    assert_ok(sleet_peek(pair.server, RECEIVE_REQUEST(.tag = 7, .channel = 2, .flags = SLEET_CLAIM),
                         &found));
    assert_ok(RECEIVE(pair.server, .tag = 7, .channel = 2));
    expect_nothing(pair.server);
    assert_ok(RECEIVE(pair.server, .buffer = received, .length = MEBIBYTE, .claim = found.claim));
    struct sleet_completion done = expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    assert_true(done.tag == 7 && done.channel == 2 && done.peer == found.peer);
    assert_memory_equal(received, sent, MEBIBYTE);
    assert_int_equal(RECEIVE(pair.server, .claim = found.claim), SLEET_ERROR_NOT_FOUND);
}

CASE(sleet_cancel__takes_back_the_oldest_unmatched_receive)
{
    struct pair pair = open_pair("");
    assert_ok(RECEIVE(pair.server, .tag = 1, .context = &pair));
    assert_ok(RECEIVE(pair.server, .tag = 2, .context = &pair));
    assert_int_equal(sleet_cancel(pair.server, NULL), SLEET_ERROR_NOT_FOUND);
    assert_ok(sleet_cancel(pair.server, &pair));
    struct sleet_completion done = expect(pair.server, SLEET_RECEIVE, SLEET_ERROR_CANCELED);
    assert_true(done.tag == 1 && done.context == &pair);
    assert_explained(pair.server, done, "any peer", "canceled");
    send_tag(pair, 1, 0);
    send_tag(pair, 2, 0);
    assert_int_equal(sleet_cancel(pair.server, &pair), SLEET_ERROR_NOT_FOUND);
    assert_int_equal(expect(pair.server, SLEET_RECEIVE, SLEET_OK).tag, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS(sleet_post_receive__by_tag_ignored_bits_and_channel),
        BOTH_DRIVERS(sleet_post_receive__the_oldest_receive_and_the_oldest_message),
        BOTH_DRIVERS(sleet_post_receive__from_one_peer_leaves_the_others_messages),
        BOTH_DRIVERS(sleet_post_receive__a_short_buffer_is_filled_and_not_overrun),
        BOTH_DRIVERS(sleet_post_receive__a_patient_one_waits_for_a_call_and_outlasts_a_close),
        BOTH_DRIVERS(sleet_peek__describes_a_message_and_leaves_it),
        BOTH_DRIVERS(sleet_peek__a_claim_keeps_a_message_for_one_receive),
        BOTH_DRIVERS(sleet_cancel__takes_back_the_oldest_unmatched_receive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
