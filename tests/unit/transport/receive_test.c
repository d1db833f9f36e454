/* Damaged, stale and senseless packets against a live engine. */
#include "testing.h"
#include "transport/exchange.h"

/* A packet of the connection that `model` belongs to, with a number that is still free. */
static struct packet craft(const struct packet *model, const char *frames_hex)
{
    struct packet packet = *model;
    bytes_from_hex(packet.bytes, "83 00 03e8 000003e8");
    packet.length =
        PACKET_OVERHEAD_BYTES + bytes_from_hex(packet.bytes + PACKET_HEADER_BYTES, frames_hex);
    packet_reseal(&packet);
    return packet;
}

static const struct packet *first_frames_to_server(void)
{
    const struct packet *packet = recorded;
    while (!has_frames(packet) || packet->to != SERVER)
        packet++;
    return packet;
}

CASE(transport_receive__every_cut_of_every_packet_is_counted_and_harmless)
{
    size_t count = record_exchange();
    for (size_t index = 0; index < count; index++) {
        struct pair *pair = run_up_to(index);
        uint64_t now_ns = pair->now_ns;
        for (struct packet cut = recorded[index]; cut.length--; pair->now_ns = now_ns)
            assert_dropped(pair, &cut,
                           cut.length <= CHECKSUM_BYTES ? COUNTER(dropped_malformed)
                                                        : COUNTER(dropped_corrupt));
        finish_intact(pair);
    }
}

/* A cut at the end of a frame leaves a valid packet, so only its effects can be checked. A hello
 * or a welcome without its extension is one of the first release. */
CASE(transport_receive__every_cut_with_a_right_checksum)
{
    enum { FEATURES_BYTES = 5 };
    size_t count = record_exchange();
    for (size_t index = 0; index < count; index++) {
        struct pair *pair = run_up_to(index);
        const struct counters *counters = &pair->engines[recorded[index].to].counters;
        uint64_t now_ns = pair->now_ns;
        for (size_t length = 0; length < recorded[index].length; length++, pair->now_ns = now_ns) {
            struct packet cut = recorded[index];
            cut.length = length;
            packet_reseal(&cut);
            if (!has_frames(&cut) && length == recorded[index].length - FEATURES_BYTES &&
                cut.bytes[0] != PACKET_CHALLENGE)
                continue;
            if (!has_frames(&cut) || length < PACKET_OVERHEAD_BYTES)
                assert_dropped(pair, &cut, COUNTER(dropped_malformed));
            else if (length > PACKET_OVERHEAD_BYTES)
                pair_inject(pair, &cut);
        }
        assert_int_equal(counters->dropped_corrupt, 0);
        assert_int_equal(counters->operations_failed, 0);
        pair_close(pair);
    }
}

static void mutate(struct packet *packet, uint64_t *seed)
{
    static const uint8_t EDGES[] = {0, 1, 2, 3, 4, 5, 0x20, 0x7f, 0x80, 0xff};
    for (uint64_t changes = 1 + draw_below(seed, 3); changes; changes--) {
        /* Most of what steers is near the front. */
        size_t reach = draw_below(seed, 8) ? min_u64(packet->length, 96) : packet->length;
        uint8_t *byte = &packet->bytes[draw_below(seed, reach)];
        uint64_t way = draw_below(seed, 3);
        if (way == 0)
            *byte ^= bit(draw_below(seed, 8));
        else
            *byte = way == 1 ? EDGES[draw_below(seed, sizeof EDGES)] : (uint8_t)draw(seed);
    }
    packet_reseal(packet);
}

/* A peer that lies can spoil its own messages. It cannot make an operation complete twice, or make
 * the engine crash, write outside a buffer or leak. */
CASE(transport_receive__mutations_with_a_right_checksum)
{
    size_t count = record_exchange();
    const char *wanted = getenv("SLEET_TEST_MUTATIONS");
    uint64_t runs = wanted ? strtoull(wanted, NULL, 10) : 3000;
    uint64_t malformed = 0;
    for (uint64_t run = 0; run < runs; run++) {
        uint64_t seed = run;
        struct pair *pair = run_up_to(run % count);
        for (uint64_t lies = 1 + draw_below(&seed, 12); lies && pair->delivered < pair->sent;
             lies--) {
            struct packet packet =
                draw_below(&seed, 2) ? intercept(pair) : pair->log[draw_below(&seed, pair->sent)];
            mutate(&packet, &seed);
            pair_inject(pair, &packet);
        }
        run_to_the_end(pair);
        for (enum side side = CLIENT; side <= SERVER; side++) {
            assert_in_range(pair_take_completions(pair, side, &(size_t){0}), 0, MESSAGES);
            malformed += pair->engines[side].counters.dropped_malformed;
        }
        pair_close(pair);
    }
    assert_true(malformed > runs / 4);
}

CASE(transport_receive__each_packet_twice_takes_effect_once)
{
    size_t count = record_exchange();
    for (size_t index = 0; index < count; index++) {
        struct pair *pair = run_up_to(index);
        struct packet packet = intercept(pair);
        pair_inject(pair, &packet);
        /* A packet that asks for no acknowledgement may be forgotten at once. */
        if (has_frames(&packet) && packet.bytes[0] & PACKET_URGENCY_MASK)
            assert_dropped(pair, &packet, COUNTER(dropped_duplicate));
        else
            pair_inject(pair, &packet);
        finish_intact(pair);
    }
}

CASE(transport_receive__a_replay_of_everything_takes_no_effect)
{
    size_t count = record_exchange();
    struct pair *pair = run_up_to(count);
    for (size_t index = 0; index < count; index++)
        pair_inject(pair, &recorded[index]);
    assert_true(pair->engines[SERVER].counters.dropped_duplicate >=
                SLEET_MAX_EAGER_BYTES / PAIR_MTU_BYTES);
    assert_int_equal(pair->engines[SERVER].counters.messages_unexpected, 1);
    finish_intact(pair);
}

CASE(transport_receive__a_replay_after_the_close_is_stale)
{
    size_t count = record_exchange();
    struct pair *pair = run_up_to(count);
    engine_begin_close(&pair->engines[CLIENT]);
    pair_run(pair);
    assert_true(engine_is_closed(&pair->engines[CLIENT]));
    for (size_t index = 0; index < count; index++)
        if (recorded[index].bytes[0] != PACKET_HELLO)
            assert_dropped(pair, &recorded[index], COUNTER(dropped_stale));
    finish_intact(pair);
}

CASE(transport_receive__a_number_from_before_the_connection_is_stale)
{
    struct pair *pair = run_up_to(record_exchange());
    struct packet packet = craft(first_frames_to_server(), "");
    bytes_from_hex(packet.bytes + 4, "ffffff00");
    packet_reseal(&packet);
    assert_dropped(pair, &packet, COUNTER(dropped_stale));
    finish_intact(pair);
}

CASE(transport_receive__a_wrong_length_in_the_header)
{
    struct pair *pair = run_up_to(record_exchange());
    struct packet packet = craft(first_frames_to_server(), "00 0000000000000000000000000000");
    const struct counters *counters = &pair->engines[SERVER].counters;
    for (uint8_t claim = 0; claim < 100; claim++) {
        if (claim == packet.length)
            continue;
        packet.bytes[PACKET_HEADER_BYTES - 1] = claim;
        checksum_seal(packet.bytes, packet.length - CHECKSUM_BYTES);
        packet.size_unknown = false;
        assert_dropped(pair, &packet, COUNTER(dropped_malformed));
        uint64_t taken = counters->packets_received - drops(counters);
        packet.size_unknown = true;
        pair_inject(pair, &packet);
        assert_int_equal(counters->packets_received - drops(counters), taken);
    }
    finish_intact(pair);
}

CASE(transport_receive__a_merged_run_is_split_by_its_first_length)
{
    struct pair *pair = run_up_to(record_exchange());
    struct packet run = *first_frames_to_server();
    run.length = 0;
    run.size_unknown = true;
    for (uint8_t index = 0; index < 3; index++) {
        struct packet packet = craft(first_frames_to_server(), index < 2 ? "00 0000" : "");
        packet.bytes[7] += index;
        packet_reseal(&packet);
        memcpy(run.bytes + run.length, packet.bytes, packet.length);
        run.length += packet.length;
    }
    struct counters before = pair->engines[SERVER].counters;
    pair_inject(pair, &run);
    assert_int_equal(pair->engines[SERVER].counters.packets_received, before.packets_received + 3);
    assert_int_equal(drops(&pair->engines[SERVER].counters), drops(&before));
    finish_intact(pair);
}

CASE(transport_receive__senseless_frames_are_malformed)
{
    static const char *const FRAMES[] = {
        "7f",         /* unknown, and not skippable */
        "80 0005 aa", /* longer than the packet */
        "03 00 01 0000000000000000 00100000 000000000000 00100000 0001", /* never sent */
        "03 00 02 0000000000000000 00100000 000000000000 00000001 0001 00000000 0001", /* descending
                                                                                        */
        "01 08 0000 600000000000 0300000000000000",              /* a sequence number far ahead */
        "01 08 0000 000001000000 6300000000000000",              /* an unknown kind of message */
        "01 08 0001 000001000000 0300000000000063 aa",           /* a body that nobody pulled */
        "01 0e 0000 000001000000 0200000000000063 000000000001", /* a pull of nothing */
        "01 10 0000 000001000000 0104000000000063 0000000000000000", /* a fifth channel */
        "01 1a 0000 000001000000 0120000000000063 0000000000000000 000001000000 00010001", /* too
                                                                                              eager
                                                                                            */
    };
    struct pair *pair = run_up_to(record_exchange());
    for (size_t index = 0; index < ARRAY_LENGTH(FRAMES); index++) {
        struct packet packet = craft(first_frames_to_server(), FRAMES[index]);
        assert_dropped(pair, &packet, COUNTER(dropped_malformed));
    }
    finish_intact(pair);
}

CASE(transport_receive__unknown_packet_types_are_malformed)
{
    struct pair *pair = run_up_to(record_exchange());
    struct packet packet = recorded[0];
    for (unsigned type = 0; type <= UINT8_MAX; type++) {
        if ((type >= PACKET_HELLO && type <= PACKET_RESET) || packet_has_frames((uint8_t)type))
            continue;
        packet.bytes[0] = (uint8_t)type;
        packet_reseal(&packet);
        assert_dropped(pair, &packet, COUNTER(dropped_malformed));
    }
    finish_intact(pair);
}

CASE(transport_receive__unknown_extensions_in_every_packet_are_skipped)
{
    struct pair *pair = run_up_to(0);
    do {
        while (pair->delivered < pair->sent) {
            struct packet packet = intercept(pair);
            size_t at = has_frames(&packet) ? PACKET_HEADER_BYTES : packet.length - CHECKSUM_BYTES;
            memmove(packet.bytes + at + 6, packet.bytes + at, packet.length - at);
            packet.length += bytes_from_hex(
                packet.bytes + at, has_frames(&packet) ? "c7 0003 aabbcc" : "7777 0002 aabb");
            packet_reseal(&packet);
            pair_inject(pair, &packet);
        }
    } while (pair_step(pair, 20 * MILLISECOND));
    assert_int_equal(pair->engines[CLIENT].counters.dropped_malformed, 0);
    assert_int_equal(pair->engines[SERVER].counters.dropped_malformed, 0);
    finish_intact(pair);
}

CASE(transport_receive__a_stranger_gets_no_memory_and_no_more_bytes_than_it_sent)
{
    size_t count = record_exchange();
    struct pair *pair = pair_open();
    struct engine *server = &pair->engines[SERVER];
    size_t live_bytes = server->pool.live_bytes;
    uint64_t seed = 1;
    /* The recorded cookie has expired by then. */
    pair->now_ns += 60 * SECOND;
    for (size_t step = 0; step < 20000; step++) {
        struct packet packet = recorded[draw_below(&seed, step % 2 ? count : 4)];
        packet.to = SERVER;
        /* The shortest that each kind can be. */
        if (step % 3 == 0) {
            packet.length = has_frames(&packet) ? PACKET_OVERHEAD_BYTES : 82 + CHECKSUM_BYTES;
            packet.bytes[3] = 0;
        }
        mutate(&packet, &seed);
        uint64_t before = server->counters.wire_bytes_sent;
        pair_inject(pair, &packet);
        assert_in_range(server->counters.wire_bytes_sent - before, 0, packet.length);
    }
    assert_true(server->counters.packets_sent > 1000 && server->counters.connections_refused > 0);
    assert_int_equal(server->pool.live_bytes, live_bytes);
    pair_close(pair);
}

CASE(transport_receive__another_version_in_the_hello)
{
    struct pair *pair = run_up_to(0);
    struct packet hello = intercept(pair);
    hello.bytes[1] = PROTOCOL_VERSION + 1;
    packet_reseal(&hello);
    pair_inject(pair, &hello);
    assert_bytes(pair->log[1].bytes, 2, "42 01");
    finish_intact(pair);

    pair = run_up_to(0);
    hello = intercept(pair);
    hello.bytes[1] = PROTOCOL_VERSION - 1;
    packet_reseal(&hello);
    pair_inject(pair, &hello);
    pair_run(pair);
    struct sleet_completion done;
    assert_int_equal(engine_read_completions(&pair->engines[CLIENT], &done, 1), 1);
    assert_int_equal(done.status, SLEET_ERROR_PEER_REFUSED);
    assert_int_equal(pair->engines[SERVER].counters.connections_refused, 1);
    pair_close(pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transport_receive__every_cut_of_every_packet_is_counted_and_harmless),
        cmocka_unit_test(transport_receive__every_cut_with_a_right_checksum),
        cmocka_unit_test(transport_receive__mutations_with_a_right_checksum),
        cmocka_unit_test(transport_receive__each_packet_twice_takes_effect_once),
        cmocka_unit_test(transport_receive__a_replay_of_everything_takes_no_effect),
        cmocka_unit_test(transport_receive__a_replay_after_the_close_is_stale),
        cmocka_unit_test(transport_receive__a_number_from_before_the_connection_is_stale),
        cmocka_unit_test(transport_receive__a_wrong_length_in_the_header),
        cmocka_unit_test(transport_receive__a_merged_run_is_split_by_its_first_length),
        cmocka_unit_test(transport_receive__senseless_frames_are_malformed),
        cmocka_unit_test(transport_receive__unknown_packet_types_are_malformed),
        cmocka_unit_test(transport_receive__unknown_extensions_in_every_packet_are_skipped),
        cmocka_unit_test(
            transport_receive__a_stranger_gets_no_memory_and_no_more_bytes_than_it_sent),
        cmocka_unit_test(transport_receive__another_version_in_the_hello),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
