/* Reads and writes that succeed, and their notices. */
#include "remote_support.h"

enum { MARGIN_BYTES = 64 };

static void assert_describes(struct sleet_completion done, struct target target, size_t length,
                             const void *context)
{
    assert_int_equal(done.tag, target.key);
    assert_int_equal(done.peer, target.pair.peer);
    assert_int_equal(done.length, length);
    assert_ptr_equal(done.context, context);
    assert_int_equal(done.flags & SLEET_NOTICE, 0);
}

static void await_stop(sleet_endpoint *endpoint, const char *name)
{
    for (uint64_t before = UINT64_MAX; before != counter(endpoint, name); sleep_ms(50))
        before = counter(endpoint, name);
}

/* Covers the bytes at any of their offsets, and both margins. */
static size_t span_of(size_t length)
{
    return length + length % 7 + 2 * (size_t)MARGIN_BYTES;
}

static void write_and_read(struct target target, const uint8_t *bytes, uint8_t *back, size_t length)
{
    static const uint8_t ZEROS[MARGIN_BYTES];
    struct pair pair = target.pair;
    size_t offset = MARGIN_BYTES + length % 7;
    memset(back, 0, span_of(length));
    /* Not by memset(): until the last read is acknowledged, the server may resend its bytes. */
    assert_ok(WRITE(target, .buffer = back, .length = span_of(length)));
    expect(pair.client, SLEET_WRITE, SLEET_OK);

    assert_ok(sleet_write(client_of(target), pair.peer, target.key, offset, bytes, length, &pair));
    assert_describes(expect(pair.client, SLEET_WRITE, SLEET_OK), target, length, &pair);
    const uint8_t *written = memory_of(target) + offset;
    assert_int_equal(memcmp(written, bytes, length), 0);
    assert_memory_equal(written - MARGIN_BYTES, ZEROS, MARGIN_BYTES);
    assert_memory_equal(written + length, ZEROS, MARGIN_BYTES);

    assert_ok(sleet_read(pair.client, pair.peer, target.key, offset, back, length, back));
    assert_describes(expect(pair.client, SLEET_READ, SLEET_OK), target, length, back);
    assert_int_equal(memcmp(back, bytes, length), 0);
    assert_memory_equal(back + length, ZEROS, MARGIN_BYTES);
}

CASE(write_and_read__sizes_around_every_boundary)
{
    static const size_t SPANS[][2] = {
        {0, 300},       {1340, 1480},   {2046, 2050},     {16382, 16386},
        {65534, 65538}, {65790, 65794}, {131070, 131074}, {8 * MEBIBYTE + 1, 8 * MEBIBYTE + 1}};
    enum { ROOM_BYTES = 8 * MEBIBYTE + 4 * MARGIN_BYTES };
    struct target target =
        add_target(connect_pair("mtu=1500"), REGION(.length = ROOM_BYTES, .flags = READ_WRITE));
    const uint8_t *bytes = new_pattern(ROOM_BYTES, 1);
    uint8_t *back = new_buffer(ROOM_BYTES);
    uint64_t operations = 0;
    uint64_t total_bytes = 0;
    for (size_t index = 0; index < ARRAY_LENGTH(SPANS); index++) {
        for (size_t length = SPANS[index][0]; length <= SPANS[index][1]; length++) {
            write_and_read(target, bytes + length % 61, back, length);
            operations += 3;
            total_bytes += 2 * length + span_of(length);
        }
    }
    expect_nothing(target.pair.server);
    assert_int_equal(counter(target.pair.client, "remote_operations"), operations);
    assert_int_equal(counter(target.pair.client, "remote_bytes"), total_bytes);
    assert_int_equal(counter(target.pair.server, "region_accesses"), operations);
    assert_int_equal(counter(target.pair.server, "region_refusals"), 0);
}

/* More than any window or table holds, before there is a connection, in both directions. */
CASE(write_and_read__thousands_at_once_each_complete_once)
{
    enum { COUNT = 10000, LENGTH = 300 };
    struct pair pair = open_pair("unexpected-limit=1MiB");
    struct target source = add_target(pair, REGION(.buffer = new_pattern(COUNT * LENGTH, 1),
                                                   .length = COUNT * LENGTH, .flags = READ_WRITE));
    struct target sink = add_target(pair, REGION(.length = COUNT * LENGTH, .flags = READ_WRITE));
    const uint8_t *bytes = new_pattern(COUNT * LENGTH, 1);
    uint8_t *back = new_buffer(COUNT * LENGTH);
    uint8_t *completions = new_buffer(2 * COUNT);
    for (size_t index = 0; index < COUNT; index++) {
        size_t offset = index * LENGTH;
        assert_ok(READ(source, .offset = offset, .buffer = back + offset, .length = LENGTH,
                       .context = &completions[index], .flags = SLEET_MORE));
        assert_ok(WRITE(sink, .offset = offset, .buffer = bytes + offset, .length = LENGTH,
                        .context = &completions[COUNT + index], .flags = SLEET_MORE));
    }
    for (size_t count = 0; count < 2 * COUNT; count++) {
        struct sleet_completion done = next_completion(sink);
        assert_ok(done.status);
        assert_int_equal(++*(uint8_t *)done.context, 1);
    }
    assert_int_equal(memcmp(back, bytes, COUNT * LENGTH), 0);
    assert_int_equal(memcmp(memory_of(sink), bytes, COUNT * LENGTH), 0);
}

CASE(remote__goes_on_while_others_messages_have_filled_the_targets_memory)
{
    sleet_endpoint *server = open_endpoint("unexpected-limit=1MiB");
    const uint8_t *bytes = new_pattern(MEBIBYTE, 1);
    for (int flood = 0; flood < 3; flood++) {
        struct pair pair = connect_client(server, "paths=4 linger=0");
        for (int count = 0; count < 2000; count++)
            assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = bytes, .length = 200));
        await_stop(server, "messages_unexpected");
    }
    struct target target =
        add_target(connect_client(server, "linger=0"),
                   REGION(.length = MEBIBYTE + 4 * MARGIN_BYTES, .flags = READ_WRITE));
    write_and_read(target, bytes, new_buffer(target.length), MEBIBYTE);
    assert_ok(ATOMIC(target, .operands = bytes, .comparands = bytes,
                     .count = SLEET_MAX_ATOMIC_BYTES, .function = SLEET_SWAP_MASKED,
                     .type = SLEET_UINT8));
    expect(target.pair.client, SLEET_ATOMIC, SLEET_OK);
}

/* The owner races with the read on purpose. Were a packet's checksum or tag made from other bytes
 * than it carries, it would be dropped. */
__attribute__((no_sanitize("thread"))) static void scribble(struct target target, uint8_t value)
{
    for (size_t offset = 0; offset < target.length; offset += 64)
        ((volatile uint8_t *)target.memory)[offset] = value;
}

CASE(sleet_read__of_memory_that_its_owner_is_changing_damages_no_packet)
{
    struct target target = open_target(100000);
    uint8_t *back = new_buffer(target.length);
    uint8_t value = 0;
    for (int round = 0; round < 30; round++) {
        assert_ok(READ(target, .buffer = back, .length = target.length));
        struct sleet_completion done;
        for (uint64_t started_ms = now_ms(); !sleet_poll(target.pair.client, &done, 1);) {
            assert_true(now_ms() - started_ms < DEADLINE_MS);
            scribble(target, ++value);
        }
        assert_ok(done.status);
    }
    assert_int_equal(counter(target.pair.client, "dropped_corrupt"), 0);
}

CASE(write_and_read__are_finished_by_the_helpers_alone)
{
    struct target target = open_target(4 * MEBIBYTE);
    const uint8_t *bytes = new_pattern(4 * MEBIBYTE, 1);
    uint8_t *back = new_buffer(4 * MEBIBYTE);
    assert_ok(WRITE(target, .buffer = bytes, .length = 4 * MEBIBYTE, .flags = SLEET_QUIET));
    assert_ok(READ(target, .buffer = back, .length = 4 * MEBIBYTE,
                   .flags = SLEET_FENCE | SLEET_QUIET | SLEET_MORE));
    await_counter(target.pair.client, "remote_operations", 2);
    assert_int_equal(memcmp(back, bytes, 4 * MEBIBYTE), 0);
    expect_nothing(target.pair.client);
}

CASE(write_and_read__a_server_reaches_the_regions_of_its_caller)
{
    struct pair pair = connect_pair("");
    struct pair back = {pair.server, pair.client, transfer(pair, 1)};
    struct target target =
        add_target(back, REGION(.length = MEBIBYTE + 4 * MARGIN_BYTES, .flags = READ_WRITE));
    write_and_read(target, new_pattern(MEBIBYTE, 1), new_buffer(target.length), MEBIBYTE);
}

CASE(write_and_read__go_on_after_their_peer_is_removed)
{
    struct target target = open_target(MEBIBYTE);
    const uint8_t *bytes = new_pattern(MEBIBYTE, 1);
    uint8_t *back = new_buffer(MEBIBYTE);
    assert_ok(WRITE(target, .buffer = bytes, .length = MEBIBYTE));
    assert_ok(READ(target, .buffer = back, .length = MEBIBYTE, .flags = SLEET_FENCE));
    assert_ok(sleet_flush(target.pair.client, target.pair.peer, NULL));
    assert_ok(sleet_peer_remove(target.pair.client, target.pair.peer));
    expect(target.pair.client, SLEET_WRITE, SLEET_OK);
    expect(target.pair.client, SLEET_READ, SLEET_OK);
    expect(target.pair.client, SLEET_FLUSH, SLEET_OK);
    assert_int_equal(memcmp(back, bytes, MEBIBYTE), 0);
}

/* The fence keeps the write from starting until its buffer has been wiped. */
CASE(sleet_post_write__a_copied_buffer_is_free_on_return)
{
    struct target target = open_target(SLEET_MAX_COPY_BYTES + 1);
    uint8_t *bytes = new_pattern(SLEET_MAX_COPY_BYTES + 1, 1);
    assert_int_equal(
        WRITE(target, .buffer = bytes, .length = SLEET_MAX_COPY_BYTES + 1, .flags = SLEET_COPY),
        SLEET_ERROR_LIMIT);
    hold_send(target.pair);
    assert_ok(WRITE(target, .buffer = bytes, .length = SLEET_MAX_COPY_BYTES,
                    .flags = SLEET_COPY | SLEET_FENCE));
    memset(bytes, 0, SLEET_MAX_COPY_BYTES);
    release_send(target.pair);
    expect(target.pair.client, SLEET_SEND, SLEET_OK);
    expect(target.pair.client, SLEET_WRITE, SLEET_OK);
    assert_memory_equal(memory_of(target), new_pattern(SLEET_MAX_COPY_BYTES, 1),
                        SLEET_MAX_COPY_BYTES);
}

CASE(notice__comes_once_all_bytes_are_in_place_and_describes_the_write)
{
    static const size_t LENGTHS[] = {0, 1, 1500, 70000, 4 * MEBIBYTE};
    struct pair pair = connect_pair("mtu=1500");
    struct target target = add_target(pair, REGION(.length = 4 * MEBIBYTE + 5, .origin = 1000,
                                                   .context = &pair, .flags = SLEET_REGION_WRITE));
    for (size_t index = 0; index < ARRAY_LENGTH(LENGTHS); index++) {
        size_t length = LENGTHS[index];
        const uint8_t *bytes = new_pattern(length, index);
        assert_ok(WRITE(target, .offset = 1005, .buffer = bytes, .length = length,
                        .data = UINT64_MAX - index, .flags = SLEET_DATA | SLEET_QUIET));
        struct sleet_completion notice = expect(pair.server, SLEET_WRITE, SLEET_OK);
        assert_int_equal(memcmp(target.memory + 5, bytes, length), 0);
        assert_int_equal(notice.flags, SLEET_NOTICE | SLEET_DATA);
        assert_ptr_equal(notice.context, &pair);
        assert_int_equal(notice.tag, target.key);
        assert_int_equal(notice.offset, 1005);
        assert_int_equal(notice.length, length);
        assert_int_equal(notice.data, UINT64_MAX - index);
        assert_int_equal(notice.peer, add_by_name(pair.server, pair.client));
    }
    await_counter(pair.client, "remote_operations", ARRAY_LENGTH(LENGTHS));
    expect_nothing(pair.server);
}

CASE(notice__takes_no_receive_and_needs_data_or_a_watched_region)
{
    struct target target = open_target(8);
    assert_ok(RECEIVE(target.pair.server, .ignore = UINT64_MAX));
    assert_ok(WRITE(target, .buffer = "abc", .length = 3, .data = 1));
    expect(target.pair.client, SLEET_WRITE, SLEET_OK);
    assert_ok(ADD(target, 1, .data = 2));
    expect(target.pair.client, SLEET_ATOMIC, SLEET_OK);
    assert_ok(ADD(target, 1, .data = 3, .flags = SLEET_DATA));
    struct sleet_completion notice = expect_both(target.pair, SLEET_ATOMIC, SLEET_ATOMIC);
    assert_int_equal(notice.flags, SLEET_NOTICE | SLEET_DATA);
    assert_true(notice.data == 3 && notice.length == 8);
    assert_ok(sleet_cancel(target.pair.server, NULL));
}

CASE(notice__a_watched_region_has_one_for_each_access_that_succeeds)
{
    struct target target = add_target(
        connect_pair(""), REGION(.length = MEBIBYTE, .flags = READ_WRITE | SLEET_REGION_WATCHED));
    uint8_t *bytes = new_buffer(MEBIBYTE);
    struct sleet_completion notices[3];
    assert_ok(WRITE(target, .offset = 1, .buffer = bytes, .length = 1, .data = 7));
    notices[0] = expect_both(target.pair, SLEET_WRITE, SLEET_WRITE);
    assert_ok(READ(target, .offset = 2, .buffer = bytes, .length = MEBIBYTE - 2));
    notices[1] = expect_both(target.pair, SLEET_READ, SLEET_READ);
    assert_ok(ADD(target, 1, .offset = 16));
    notices[2] = expect_both(target.pair, SLEET_ATOMIC, SLEET_ATOMIC);
    const uint64_t spans[][2] = {{1, 1}, {2, MEBIBYTE - 2}, {16, 8}};
    for (size_t index = 0; index < ARRAY_LENGTH(notices); index++) {
        assert_int_equal(notices[index].flags, SLEET_NOTICE);
        assert_int_equal(notices[index].data, 0);
        assert_int_equal(notices[index].offset, spans[index][0]);
        assert_int_equal(notices[index].length, spans[index][1]);
    }
    assert_ok(WRITE(target, .offset = MEBIBYTE, .buffer = bytes, .length = 1, .flags = SLEET_DATA));
    expect(target.pair.client, SLEET_WRITE, SLEET_ERROR_OUT_OF_RANGE);
    expect_nothing(target.pair.server);
}

/* A peer must not be able to fill the target's memory with them. */
CASE(notice__unread_ones_are_bounded_and_none_is_lost)
{
    enum { COUNT = 30000, LEAST_NOTICE_BYTES = sizeof(struct sleet_completion) };
    struct target target = add_target(connect_pair("unexpected-limit=1MiB"),
                                      REGION(.length = 1, .flags = SLEET_REGION_WRITE));
    for (uint64_t data = 0; data < COUNT; data++)
        assert_ok(WRITE(target, .data = data, .flags = SLEET_DATA | SLEET_QUIET | SLEET_MORE));
    await_counter(target.pair.server, "region_accesses", 1);
    await_stop(target.pair.server, "region_accesses");
    assert_in_range(counter(target.pair.server, "region_accesses"), 1,
                    MEBIBYTE / LEAST_NOTICE_BYTES);
    uint8_t *seen = new_buffer(COUNT);
    for (size_t count = 0; count < COUNT; count++) {
        uint64_t data = expect(target.pair.server, SLEET_WRITE, SLEET_OK).data;
        REQUIRE(data < COUNT);
        assert_int_equal(++seen[data], 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EVERY_ROUTE(write_and_read__sizes_around_every_boundary),
        BOTH_DRIVERS(write_and_read__thousands_at_once_each_complete_once),
        BOTH_DRIVERS(remote__goes_on_while_others_messages_have_filled_the_targets_memory),
        BOTH_DRIVERS(sleet_read__of_memory_that_its_owner_is_changing_damages_no_packet),
        EVERY_ROUTE(write_and_read__are_finished_by_the_helpers_alone),
        BOTH_DRIVERS(write_and_read__a_server_reaches_the_regions_of_its_caller),
        EVERY_ROUTE(write_and_read__go_on_after_their_peer_is_removed),
        EVERY_ROUTE(sleet_post_write__a_copied_buffer_is_free_on_return),
        EVERY_ROUTE(notice__comes_once_all_bytes_are_in_place_and_describes_the_write),
        EVERY_ROUTE(notice__takes_no_receive_and_needs_data_or_a_watched_region),
        EVERY_ROUTE(notice__a_watched_region_has_one_for_each_access_that_succeeds),
        BOTH_DRIVERS(notice__unread_ones_are_bounded_and_none_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
