/* Fences, flushes, and sends that wait for their match. A send that nobody receives stands for any
 * slow operation. */
#include "remote_support.h"

static int flush(struct target target, void *context)
{
    return sleet_flush(target.pair.client, target.pair.peer, context);
}

static int post_each_kind(struct target target, unsigned kind, uint32_t flags)
{
    static const uint64_t ONE = 1;
    static uint64_t fetched;
    if (kind == SLEET_SEND)
        return SEND(target.pair.client, .peer = target.pair.peer, .flags = flags);
    if (kind == SLEET_WRITE)
        return WRITE(target, .buffer = &ONE, .length = sizeof ONE, .flags = flags);
    if (kind == SLEET_READ)
        return READ(target, .buffer = &fetched, .length = sizeof fetched, .flags = flags);
    return ADD(target, 1, .flags = flags);
}

static const uint8_t KINDS[] = {SLEET_SEND, SLEET_WRITE, SLEET_READ, SLEET_ATOMIC};

CASE(fence__of_every_kind_waits_and_holds_back_later_ones)
{
    struct target target = open_target(8);
    struct pair pair = target.pair;
    for (size_t index = 0; index < ARRAY_LENGTH(KINDS); index++) {
        hold_send(pair);
        await_counter(pair.server, "messages_unexpected", 2 * index + 1);
        uint64_t unexpected = counter(pair.server, "messages_unexpected");
        uint64_t accesses = counter(pair.server, "region_accesses");
        assert_ok(post_each_kind(target, KINDS[index], SLEET_FENCE | SLEET_QUIET));
        for (size_t later = 1; later < ARRAY_LENGTH(KINDS); later++)
            assert_ok(post_each_kind(target, KINDS[(index + later) % 4], SLEET_QUIET));
        assert_ok(flush(target, NULL));
        expect_nothing(pair.client);
        assert_int_equal(counter(pair.server, "messages_unexpected"), unexpected);
        assert_int_equal(counter(pair.server, "region_accesses"), accesses);
        release_send(pair);
        expect(pair.client, SLEET_SEND, SLEET_OK);
        expect(pair.client, SLEET_FLUSH, SLEET_OK);
        assert_int_equal(counter(pair.server, "messages_unexpected"), unexpected + 1);
        assert_int_equal(counter(pair.server, "region_accesses"), accesses + 3);
    }
}

CASE(fence__holds_up_no_other_peer)
{
    struct target held = open_target(8);
    struct pair other = {held.pair.client, open_endpoint(""), 0};
    other.peer = add_by_name(other.client, other.server);
    hold_send(held.pair);
    assert_ok(ADD(held, 1, .flags = SLEET_FENCE));
    struct target unheld = add_target(other, REGION(.length = 8, .flags = READ_WRITE));
    assert_ok(ADD(unheld, 1, .flags = SLEET_FENCE));
    assert_int_equal(expect(other.client, SLEET_ATOMIC, SLEET_OK).peer, other.peer);
    release_send(held.pair);
}

CASE(fence__a_chain_of_writes_and_reads_sees_each_step_whole)
{
    enum { STEPS = 12, LENGTH = 500000 };
    struct target target = open_target(LENGTH);
    const uint8_t *bytes = new_pattern(LENGTH + STEPS, 1);
    uint8_t *back = new_buffer(STEPS * LENGTH);
    for (size_t step = 0; step < STEPS; step++) {
        assert_ok(WRITE(target, .buffer = bytes + step, .length = LENGTH, .flags = SLEET_FENCE));
        assert_ok(
            READ(target, .buffer = back + step * LENGTH, .length = LENGTH, .flags = SLEET_FENCE));
    }
    for (size_t step = 0; step < STEPS; step++) {
        expect(target.pair.client, SLEET_WRITE, SLEET_OK);
        expect(target.pair.client, SLEET_READ, SLEET_OK);
        assert_int_equal(memcmp(back + step * LENGTH, bytes + step, LENGTH), 0);
    }
}

/* Each completes as it starts, which must not nest one call within another. */
CASE(fence__a_long_queue_behind_one_drains)
{
    enum { COUNT = 200000 };
    struct target target = open_target(8);
    hold_send(target.pair);
    for (size_t count = 0; count < COUNT; count++)
        assert_ok(post_each_kind(target, SLEET_READ, SLEET_FENCE | SLEET_QUIET));
    assert_ok(flush(target, NULL));
    release_send(target.pair);
    expect(target.pair.client, SLEET_SEND, SLEET_OK);
    expect(target.pair.client, SLEET_FLUSH, SLEET_OK);
    assert_int_equal(counter(target.pair.server, "region_accesses"), COUNT);
}

CASE(fence__what_waits_behind_it_fails_with_its_peer)
{
    struct target target = open_target(8);
    hold_send(target.pair);
    for (size_t index = 0; index < ARRAY_LENGTH(KINDS); index++)
        assert_ok(post_each_kind(target, KINDS[index], SLEET_FENCE | SLEET_QUIET));
    assert_ok(flush(target, NULL));
    await_counter(target.pair.server, "messages_unexpected", 1);
    assert_ok(close_endpoint(target.pair.server));
    for (size_t count = 0; count <= ARRAY_LENGTH(KINDS); count++)
        assert_int_equal(next_completion(target).status, SLEET_ERROR_PEER_CLOSED);
    expect(target.pair.client, SLEET_FLUSH, SLEET_ERROR_PEER_CLOSED);
    assert_int_equal(*target.memory, 0);
}

CASE(sleet_flush__with_nothing_under_way_sends_nothing)
{
    sleet_endpoint *endpoint = open_endpoint("");
    sleet_peer absent = add_by_address(endpoint, own_address());
    assert_ok(sleet_flush(endpoint, absent, &absent));
    struct sleet_completion done = expect(endpoint, SLEET_FLUSH, SLEET_OK);
    assert_true(done.context == &absent && done.peer == absent);
    expect_nothing(endpoint);
    assert_int_equal(counter(endpoint, "packets_sent"), 0);
}

CASE(sleet_flush__waits_for_earlier_operations_and_for_no_later_one)
{
    struct target target = open_target(8);
    char contexts[3];
    hold_send(target.pair);
    assert_ok(flush(target, &contexts[0]));
    assert_ok(flush(target, &contexts[1]));
    assert_ok(ADD(target, 1, .flags = 0));
    expect(target.pair.client, SLEET_ATOMIC, SLEET_OK);
    assert_ok(SEND(target.pair.client, .peer = target.pair.peer, .flags = SLEET_MATCHED));
    assert_ok(flush(target, &contexts[2]));
    expect_nothing(target.pair.client);

    release_send(target.pair);
    expect(target.pair.client, SLEET_SEND, SLEET_OK);
    for (size_t index = 0; index < 2; index++)
        assert_ptr_equal(expect(target.pair.client, SLEET_FLUSH, SLEET_OK).context,
                         &contexts[index]);
    expect_nothing(target.pair.client);
    assert_ok(RECEIVE(target.pair.server, .flags = SLEET_QUIET));
    expect(target.pair.client, SLEET_SEND, SLEET_OK);
    assert_ptr_equal(expect(target.pair.client, SLEET_FLUSH, SLEET_OK).context, &contexts[2]);
}

CASE(sleet_flush__reports_once_what_failed_since_the_flush_before)
{
    struct target target = open_target(16);
    sleet_endpoint *client = target.pair.client;
    assert_ok(ADD(target, 1, .offset = 16));
    expect(client, SLEET_ATOMIC, SLEET_ERROR_OUT_OF_RANGE);
    assert_ok(flush(target, NULL));
    expect(client, SLEET_FLUSH, SLEET_ERROR_OUT_OF_RANGE);

    hold_send(target.pair);
    assert_ok(flush(target, NULL));
    assert_ok(ADD(target, 1, .offset = 1, .flags = SLEET_FENCE));
    assert_ok(ADD(target, 1, .offset = 16, .flags = SLEET_FENCE));
    assert_ok(ADD(target, 1, .flags = SLEET_FENCE));
    assert_ok(flush(target, NULL));
    assert_ok(flush(target, NULL));
    release_send(target.pair);
    expect(client, SLEET_SEND, SLEET_OK);
    expect(client, SLEET_FLUSH, SLEET_OK);
    expect(client, SLEET_ATOMIC, SLEET_ERROR_MISALIGNED);
    expect(client, SLEET_ATOMIC, SLEET_ERROR_OUT_OF_RANGE);
    expect(client, SLEET_ATOMIC, SLEET_OK);
    expect(client, SLEET_FLUSH, SLEET_ERROR_MISALIGNED);
    expect(client, SLEET_FLUSH, SLEET_OK);
}

CASE(sleet_flush__leaves_a_later_failure_to_the_next)
{
    struct target target = open_target(8);
    hold_send(target.pair);
    assert_ok(flush(target, NULL));
    assert_ok(ADD(target, 1, .offset = 8));
    expect(target.pair.client, SLEET_ATOMIC, SLEET_ERROR_OUT_OF_RANGE);
    release_send(target.pair);
    expect(target.pair.client, SLEET_SEND, SLEET_OK);
    expect(target.pair.client, SLEET_FLUSH, SLEET_OK);
    assert_ok(flush(target, NULL));
    expect(target.pair.client, SLEET_FLUSH, SLEET_ERROR_OUT_OF_RANGE);
}

/* The close is often all that acknowledges the send. */
CASE(sleet_flush__succeeds_if_all_before_it_did_though_the_peer_has_closed)
{
    for (int round = 0; round < 20; round++) {
        struct pair pair = connect_pair("paths=4");
        assert_ok(RECEIVE(pair.server, .tag = 0));
        assert_ok(SEND(pair.client, .peer = pair.peer, .flags = SLEET_QUIET));
        assert_ok(sleet_flush(pair.client, pair.peer, NULL));
        expect(pair.server, SLEET_RECEIVE, SLEET_OK);
        assert_ok(close_endpoint(pair.server));
        expect(pair.client, SLEET_FLUSH, SLEET_OK);
        assert_ok(close_endpoint(pair.client));
    }
}

CASE(matched__a_send_of_any_length_waits_for_a_receive_and_not_for_a_peek)
{
    static const size_t LENGTHS[] = {0, 1, 256, 257, SLEET_MAX_COPY_BYTES, MEBIBYTE};
    struct pair pair = connect_pair("");
    for (size_t index = 0; index < ARRAY_LENGTH(LENGTHS); index++) {
        size_t length = LENGTHS[index];
        uint8_t *sent = new_pattern(length, index);
        uint8_t *received = new_buffer(length);
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent, .length = length, .data = 9,
                       .flags = SLEET_MATCHED | SLEET_DATA | (index % 2 ? 0 : SLEET_COPY)));
        await_counter(pair.server, "messages_unexpected", index + 1);
        struct sleet_completion found;
        assert_ok(sleet_peek(pair.server, RECEIVE_REQUEST(.tag = 0), &found));
        assert_int_equal(found.message_length, length);
        expect_nothing(pair.client);
        assert_ok(RECEIVE(pair.server, .buffer = received, .length = length));
        assert_int_equal(expect_both(pair, SLEET_SEND, SLEET_RECEIVE).data, 9);
        assert_int_equal(memcmp(received, sent, length), 0);
    }
}

CASE(matched__a_send_succeeds_though_it_is_truncated_and_fails_if_nobody_takes_it)
{
    struct pair pair = connect_pair("");
    assert_ok(RECEIVE(pair.server, .length = 0));
    for (int count = 0; count < 2; count++)
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = "abc", .length = 3,
                       .flags = SLEET_MATCHED));
    expect(pair.server, SLEET_RECEIVE, SLEET_ERROR_TRUNCATED);
    expect(pair.client, SLEET_SEND, SLEET_OK);
    await_counter(pair.server, "messages_unexpected", 1);
    assert_ok(close_endpoint(pair.server));
    expect(pair.client, SLEET_SEND, SLEET_ERROR_PEER_CLOSED);
}

CASE(sleet_close__finishes_the_writes_reads_and_atomics_that_were_accepted)
{
    enum { ADDITIONS = 500 };
    struct target target = open_target(8 + 4 * MEBIBYTE);
    const uint8_t *bytes = new_pattern(4 * MEBIBYTE, 1);
    uint8_t *back = new_buffer(4 * MEBIBYTE);
    assert_ok(WRITE(target, .offset = 8, .buffer = bytes, .length = 4 * MEBIBYTE));
    assert_ok(
        READ(target, .offset = 8, .buffer = back, .length = 4 * MEBIBYTE, .flags = SLEET_FENCE));
    for (int count = 0; count < ADDITIONS; count++)
        assert_ok(ADD(target, 1, .flags = count % 100 ? SLEET_MORE : SLEET_FENCE));
    assert_ok(flush(target, NULL));
    assert_ok(close_endpoint(target.pair.client));
    assert_int_equal(word_at(target, 0), ADDITIONS);
    assert_int_equal(memcmp(back, bytes, 4 * MEBIBYTE), 0);
}

CASE(sleet_close__reports_a_write_that_it_could_not_deliver)
{
    sleet_endpoint *endpoint = open_endpoint("linger=20ms");
    sleet_peer absent = add_by_address(endpoint, own_address());
    assert_ok(sleet_write(endpoint, absent, 1, 0, "abc", 3, NULL));
    assert_ok(sleet_flush(endpoint, absent, NULL));
    assert_int_equal(close_endpoint(endpoint), SLEET_ERROR_UNDELIVERED);
}

CASE(sleet_close__of_a_target_ends_each_operation_on_it_truthfully)
{
    enum { COUNT = 60 };
    uint8_t *bytes = new_buffer(MEBIBYTE);
    for (unsigned round = 0; round < 6; round++) {
        struct target target = add_target(connect_pair("paths=4 linger=1h"),
                                          REGION(.length = 8 + MEBIBYTE, .flags = READ_WRITE));
        for (size_t count = 0; count < COUNT; count += 2) {
            assert_ok(ADD(target, 1, .flags = 0));
            assert_ok(round % 2 ? WRITE(target, .offset = 8, .buffer = bytes, .length = MEBIBYTE)
                                : READ(target, .offset = 8, .buffer = bytes, .length = MEBIBYTE));
        }
        assert_ok(close_endpoint(target.pair.server));
        uint64_t added = 0;
        for (size_t count = 0; count < COUNT; count++) {
            struct sleet_completion done = next_completion(target);
            assert_true(done.status == SLEET_OK || done.status == SLEET_ERROR_PEER_CLOSED);
            added += done.status == SLEET_OK && done.operation == SLEET_ATOMIC;
        }
        assert_in_range(*target.memory, added, COUNT / 2);
        assert_ok(close_endpoint(target.pair.client));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EVERY_ROUTE(fence__of_every_kind_waits_and_holds_back_later_ones),
        EVERY_ROUTE(fence__holds_up_no_other_peer),
        EVERY_ROUTE(fence__a_chain_of_writes_and_reads_sees_each_step_whole),
        TEST_BY(BY_SELF, fence__a_long_queue_behind_one_drains, ""),
        BOTH_DRIVERS(fence__what_waits_behind_it_fails_with_its_peer),
        API_TEST(sleet_flush__with_nothing_under_way_sends_nothing),
        EVERY_ROUTE(sleet_flush__waits_for_earlier_operations_and_for_no_later_one),
        EVERY_ROUTE(sleet_flush__reports_once_what_failed_since_the_flush_before),
        EVERY_ROUTE(sleet_flush__leaves_a_later_failure_to_the_next),
        BOTH_DRIVERS(sleet_flush__succeeds_if_all_before_it_did_though_the_peer_has_closed),
        EVERY_ROUTE(matched__a_send_of_any_length_waits_for_a_receive_and_not_for_a_peek),
        BOTH_DRIVERS(matched__a_send_succeeds_though_it_is_truncated_and_fails_if_nobody_takes_it),
        BOTH_DRIVERS(sleet_close__finishes_the_writes_reads_and_atomics_that_were_accepted),
        API_TEST(sleet_close__reports_a_write_that_it_could_not_deliver),
        BOTH_DRIVERS(sleet_close__of_a_target_ends_each_operation_on_it_truthfully),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
