/* A peer that sends one part of a message twice, and another never. */
#include "base/range_set.h"
#include "ops/coverage.h"
#include "testing.h"
#include "transport/pair.h"
#include "wire/message.h"

enum { MOST_PIECES = 12, MOST_PIECE_BYTES = 4 };

/* Cuts a message at random, shuffles the pieces, and returns its length. */
static uint64_t draw_pieces(uint64_t *seed, struct range *pieces, size_t count)
{
    uint64_t length = 0;
    for (size_t index = 0; index < count; index++) {
        size_t other = draw_below(seed, index + 1);
        uint64_t start = length;
        length += 1 + draw_below(seed, MOST_PIECE_BYTES);
        pieces[index] = pieces[other];
        pieces[other] = (struct range){start, length};
    }
    return length;
}

static bool leaves_no_gap(const struct range *pieces, size_t count, uint64_t length)
{
    uint64_t covered = 0;
    for (size_t index = 0; index < count; index++)
        covered |= bit(pieces[index].end) - bit(pieces[index].start);
    return covered == bit(length) - 1;
}

CASE(coverage_add__refuses_the_last_piece_just_if_a_bitmap_shows_a_gap)
{
    enum { RUNS = 100000 };
    size_t refusals = 0;
    for (uint64_t run = 0; run < RUNS; run++) {
        uint64_t seed = run;
        struct range pieces[MOST_PIECES] = {0};
        size_t count = 1 + draw_below(&seed, MOST_PIECES);
        uint64_t length = draw_pieces(&seed, pieces, count);
        for (uint64_t moves = draw_below(&seed, 3); moves; moves--) {
            struct range *moved = &pieces[draw_below(&seed, count)];
            uint64_t bytes = moved->end - moved->start;
            moved->start = draw_below(&seed, length - bytes + 1);
            moved->end = moved->start + bytes;
        }
        struct coverage coverage = NOTHING_COVERED;
        uint64_t secret = draw(&seed);
        uint64_t missing = length;
        for (size_t index = 0; index < count; index++) {
            uint64_t bytes = pieces[index].end - pieces[index].start;
            bool taken =
                coverage_add(&coverage, secret, pieces[index].start, bytes, missing, length);
            assert_int_equal(taken, index < count - 1 || leaves_no_gap(pieces, count, length));
            missing -= bytes;
            refusals += !taken;
        }
    }
    assert_in_range(refusals, RUNS / 4, RUNS * 3 / 4);
}

CASE(coverage_add__holds_at_the_largest_offsets)
{
    const uint64_t secret = ~bit(50);
    const uint64_t length = bit(48) + SLEET_MAX_EAGER_BYTES;
    struct coverage coverage = NOTHING_COVERED;
    assert_false(coverage_add(&coverage, secret, length - 1, 2, length, length));
    assert_true(coverage_add(&coverage, secret, length - 1, 1, length, length));
    assert_true(coverage_add(&coverage, secret, 0, length - 2, length - 1, length));
    assert_false(coverage_add(&coverage, secret, 0, 2, 1, length));
    assert_false(coverage_add(&coverage, secret, length - 1, 1, 1, length));
    assert_true(coverage_add(&coverage, secret, length - 2, 1, 1, length));
}

static _Alignas(uint64_t) uint8_t client_bytes[SLEET_MAX_EAGER_BYTES + 5000];
static _Alignas(uint64_t) uint8_t server_bytes[sizeof client_bytes];

/* Moves a piece of that kind one byte down, unless it is its message's first. */
static void shift(struct packet *packet, enum message_kind kind)
{
    if (!packet_has_frames(packet->bytes[0]))
        return;
    struct reader frames =
        reader_over(packet->bytes + PACKET_HEADER_BYTES, packet->length - PACKET_OVERHEAD_BYTES);
    if (read_u8(&frames) != FRAME_PIECE_AT_OFFSET)
        return;
    struct piece_frame piece = piece_frame_read(&frames, FRAME_PIECE_AT_OFFSET);
    if (piece.header[0] != kind)
        return;
    uint8_t *offset = packet->bytes + (piece.header - packet->bytes) - PIECE_OFFSET_BYTES;
    struct writer writer = writer_over(offset, PIECE_OFFSET_BYTES);
    write_u48(&writer, piece.offset - 1);
    packet_reseal(packet);
}

static void run_shifting(struct pair *pair, enum message_kind kind)
{
    do
        while (pair->delivered < pair->sent) {
            struct packet packet = pair->log[pair->delivered++];
            shift(&packet, kind);
            pair_inject(pair, &packet);
        }
    while (pair->sent < MOST_PACKETS / 2 && pair_step(pair, MILLISECOND));
}

static void post_access(struct pair *pair, enum message_kind kind)
{
    enum { BYTES = 8000 };
    struct sleet_region region = {.size = sizeof region,
                                  .buffer = server_bytes,
                                  .length = BYTES,
                                  .flags = SLEET_REGION_READ | SLEET_REGION_WRITE};
    uint64_t key;
    assert_int_equal(engine_region_register(&pair->engines[SERVER], &region, &key), SLEET_OK);
    struct sleet_write_request write = {
        .peer = pair->server, .buffer = client_bytes, .length = BYTES, .key = key};
    struct sleet_read_request read = {
        .peer = pair->server, .buffer = client_bytes, .length = BYTES, .key = key};
    struct sleet_atomic_request atomic = {.peer = pair->server,
                                          .key = key,
                                          .operands = client_bytes,
                                          .count = BYTES / sizeof(uint64_t),
                                          .function = SLEET_SWAP,
                                          .type = SLEET_UINT64};
    struct engine *client = &pair->engines[CLIENT];
    struct send_run run = {0};
    if (kind == MESSAGE_WRITE)
        assert_int_equal(engine_post_write(client, &write, &run), SLEET_OK);
    else if (kind == MESSAGE_ATOMIC)
        assert_int_equal(engine_post_atomic(client, &atomic, &run), SLEET_OK);
    else
        assert_int_equal(engine_post_read(client, &read, &run), SLEET_OK);
}

/* Returns how many operations succeeded, on both sides together. */
static size_t count_successes(struct pair *pair, bool lied)
{
    size_t successes = 0;
    uint64_t malformed = 0;
    for (enum side side = CLIENT; side <= SERVER; side++) {
        size_t failures;
        successes += pair_take_completions(pair, side, &failures);
        successes -= failures;
        malformed += pair->engines[side].counters.dropped_malformed;
    }
    assert_int_equal(malformed > 0, lied);
    pair_close(pair);
    return successes;
}

CASE(receive__of_a_message_with_a_gap_never_succeeds)
{
    static const struct {
        enum message_kind kind;
        size_t length;
    } LIES[] = {{MESSAGE_TAGGED, 5000},
                {MESSAGE_TAGGED, sizeof client_bytes},
                {MESSAGE_BODY, sizeof client_bytes},
                {MESSAGE_RESULT, sizeof client_bytes}};
    for (size_t index = 0; index < 2 * ARRAY_LENGTH(LIES); index++) {
        enum message_kind kind = LIES[index / 2].kind;
        struct pair *pair = pair_open();
        pair_send(pair, client_bytes, LIES[index / 2].length, 0, 0);
        bool is_unexpected = index % 2;
        if (is_unexpected)
            run_shifting(pair, kind);
        pair_receive(pair, server_bytes, sizeof server_bytes, 0);
        run_shifting(pair, kind);
        /* A message has no result, so that case shows what becomes of an honest one. */
        bool lied = kind != MESSAGE_RESULT;
        assert_int_equal(count_successes(pair, lied), lied ? 0 : 2);
    }
}

CASE(access__with_a_gap_never_succeeds)
{
    static const enum message_kind KINDS[] = {MESSAGE_WRITE, MESSAGE_ATOMIC, MESSAGE_RESULT};
    for (size_t index = 0; index < 2 * ARRAY_LENGTH(KINDS); index++) {
        bool lied = index % 2;
        struct pair *pair = pair_open();
        post_access(pair, KINDS[index / 2]);
        run_shifting(pair, lied ? KINDS[index / 2] : MESSAGE_BODY);
        assert_int_equal(count_successes(pair, lied), !lied);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coverage_add__refuses_the_last_piece_just_if_a_bitmap_shows_a_gap),
        cmocka_unit_test(coverage_add__holds_at_the_largest_offsets),
        cmocka_unit_test(receive__of_a_message_with_a_gap_never_succeeds),
        cmocka_unit_test(access__with_a_gap_never_succeeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
