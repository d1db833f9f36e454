/* Forged, altered, cut and replayed packets against an encrypted connection. */
#include "transport/encryption.h"

#include "testing.h"
#include "transport/exchange.h"

static size_t record_with(uint8_t epoch_bits)
{
    exchange_setup = (struct side_setup){.key = 1, .epoch_bits = epoch_bits};
    return record_exchange();
}

/* Injects a packet that must be counted as dropped, and move nothing. */
static void assert_harmless(struct pair *pair, const struct packet *packet)
{
    const struct engine *engine = &pair->engines[packet->to];
    struct counters before = engine->counters;
    size_t live_bytes = engine->pool.live_bytes;
    uint64_t now_ns = pair->now_ns;
    size_t sent = pair->sent;
    pair->now_ns -= MICROSECOND;
    pair_inject(pair, packet);
    assert_int_equal(pair->now_ns, now_ns);
    assert_int_equal(drops(&engine->counters) + engine->counters.handshakes_wrong_key,
                     drops(&before) + before.handshakes_wrong_key + 1);
    assert_int_equal(engine->pool.live_bytes, live_bytes);
    assert_in_range(engine->counters.wire_bytes_sent - before.wire_bytes_sent, 0, packet->length);
    pair->sent = sent;
}

/* An authentic packet from the client with nothing in it, and any number not below the last one. */
static struct packet numbered(struct pair *pair, uint64_t number)
{
    struct connection *connection = pair_connection(pair, CLIENT);
    struct packet packet = {.to = SERVER, .length = PACKET_HEADER_BYTES + TAG_BYTES};
    struct writer writer = writer_over(packet.bytes, PACKET_HEADER_BYTES);
    packet_header_write(&writer, &(struct packet_header){.connection_id = connection->remote_id,
                                                         .number = (uint32_t)number,
                                                         .length = (uint16_t)packet.length,
                                                         .encrypted = true});
    connection_seal(connection, number, packet.bytes, PACKET_HEADER_BYTES, &(struct late_copy){0});
    return packet;
}

static void assert_taken(struct pair *pair, const struct packet *packet)
{
    uint64_t before = drops(&pair->engines[SERVER].counters);
    pair_inject(pair, packet);
    assert_int_equal(drops(&pair->engines[SERVER].counters), before);
}

static bool shows(const void *secret, size_t length, const struct pair *pair)
{
    for (size_t index = 0; index < pair->sent; index++)
        if (memmem(pair->log[index].bytes, pair->log[index].length, secret, length))
            return true;
    return false;
}

CASE(encryption__hides_payloads_and_tags_unless_both_sides_only_admit)
{
    static const char TEXT[] = "nobody on the way may read this";
    static const uint8_t TAG[] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (unsigned choices = 0; choices < 4; choices++) {
        struct pair *pair =
            pair_open_with((struct side_setup){.key = 1, .only_admits = choices & 1},
                           (struct side_setup){.key = 1, .only_admits = choices & 2});
        char received[sizeof TEXT] = "";
        pair_receive(pair, received, sizeof received, 0x0102030405060708);
        pair_send(pair, TEXT, sizeof TEXT, 0x0102030405060708, 0);
        pair_run(pair);
        assert_string_equal(received, TEXT);
        bool plain = choices == 3;
        assert_int_equal(shows(TEXT, sizeof TEXT, pair), plain);
        assert_int_equal(shows(TAG, sizeof TAG, pair), plain);
        assert_int_equal(pair_connection(pair, CLIENT)->encrypted, !plain);
        assert_int_equal(pair_connection(pair, SERVER)->encrypted, !plain);
        pair_close(pair);
    }
}

/* Greetings get a right checksum again, as anyone can give them. */
CASE(encryption__a_change_to_any_byte_of_any_packet_is_counted_and_harmless)
{
    size_t count = record_with(4);
    for (size_t index = 0; index < count; index++) {
        struct pair *pair = run_up_to(index);
        bool greets = !has_frames(&recorded[index]);
        /* The upper bytes of a number would only try thousands of these short epochs. */
        for (size_t at = 0; at < recorded[index].length - (greets ? CHECKSUM_BYTES : 0); at++) {
            struct packet packet = recorded[index];
            packet.bytes[at] ^= at == 5 && !greets ? 0x80 : bit((index + at) % 8);
            if (greets)
                checksum_seal(packet.bytes, packet.length - CHECKSUM_BYTES);
            assert_harmless(pair, &packet);
        }
        finish_intact(pair);
    }
}

CASE(encryption__every_cut_is_counted_and_harmless)
{
    size_t count = record_with(0);
    for (size_t index = 0; index < count; index += index < 8 ? 1 : 7) {
        struct pair *pair = run_up_to(index);
        for (struct packet cut = recorded[index]; cut.length--;) {
            struct packet mended = cut;
            packet_reseal(&mended);
            assert_harmless(pair, &cut);
            assert_harmless(pair, &mended);
        }
        finish_intact(pair);
    }
}

CASE(encryption__every_replay_is_counted_and_harmless)
{
    size_t count = record_with(0);
    struct pair *pair = run_up_to(count);
    for (size_t index = 0; index < count; index++)
        if (has_frames(&recorded[index]))
            assert_dropped(pair, &recorded[index], COUNTER(dropped_duplicate));
    finish_intact(pair);
}

CASE(encryption__a_packet_cannot_be_turned_back_on_its_sender)
{
    struct pair *pair = run_up_to(record_with(0));
    struct packet packet = numbered(pair, 1000);
    struct writer writer = writer_over(packet.bytes + 8, 8);
    write_u64(&writer, pair_connection(pair, CLIENT)->local_id);
    packet.to = CLIENT;
    assert_dropped(pair, &packet, COUNTER(dropped_forged));
    finish_intact(pair);
}

CASE(encryption__a_plain_close_is_forged)
{
    struct pair *pair = run_up_to(record_with(0));
    struct packet packet = numbered(pair, 1000);
    bytes_from_hex(packet.bytes, "80 00 0000");
    packet.length = PACKET_OVERHEAD_BYTES +
                    bytes_from_hex(packet.bytes + PACKET_HEADER_BYTES, "05 000000000001");
    packet_reseal(&packet);
    assert_dropped(pair, &packet, COUNTER(dropped_forged));
    finish_intact(pair);
}

CASE(encryption_open__takes_each_number_once_in_any_order_within_the_window)
{
    enum { PACKETS = 400, SPACING = 81, ROUNDS = 3 };
    static struct packet packets[PACKETS];
    struct pair *pair = run_up_to(record_with(0));
    uint64_t seed = 1;
    /* The rounds share the window's bits, and the second crosses into another epoch. */
    uint64_t first = bit(EPOCH_BITS) - 3 * MAX_PACKETS_OUTSTANDING / 2;
    for (uint64_t number = 100000; number < first; number += 100000) {
        packets[0] = numbered(pair, number);
        assert_taken(pair, &packets[0]);
    }
    for (size_t round = 0; round < ROUNDS; round++, first += MAX_PACKETS_OUTSTANDING) {
        for (size_t index = 0; index < PACKETS; index++) {
            size_t place = draw_below(&seed, index + 1);
            packets[index] = packets[place];
            packets[place] = numbered(pair, first + index * SPACING);
        }
        for (size_t index = 0; index < PACKETS; index++) {
            assert_taken(pair, &packets[index]);
            assert_dropped(pair, &packets[draw_below(&seed, index + 1)],
                           COUNTER(dropped_duplicate));
        }
    }
    assert_int_equal(pair->engines[CLIENT].counters.rekeys, 1);
    pair_close(pair);
}

CASE(encryption_open__what_is_outside_the_window_is_stale)
{
    struct pair *pair = run_up_to(record_with(0));
    struct packet old = numbered(pair, 1000);
    struct packet newest = numbered(pair, 1000 + MAX_PACKETS_OUTSTANDING);
    struct packet far = numbered(pair, 1000000);
    assert_taken(pair, &newest);
    assert_dropped(pair, &old, COUNTER(dropped_stale));
    assert_dropped(pair, &far, COUNTER(dropped_stale));
    pair_close(pair);
}

CASE(encryption__rekeying_costs_no_packet)
{
    size_t steady_count = record_with(0);
    assert_int_equal(record_with(2), steady_count);
    struct pair *pair = run_up_to(steady_count);
    assert_true(pair->engines[CLIENT].counters.rekeys > 10);
    assert_true(pair->engines[SERVER].counters.rekeys > 0);
    assert_int_equal(drops(&pair->engines[SERVER].counters), 0);
    finish_intact(pair);
}

CASE(encryption_open__keeps_one_old_key_and_moves_on_only_for_an_authentic_packet)
{
    struct pair *pair = run_up_to(record_with(10));
    struct packet oldest[] = {numbered(pair, 1000), numbered(pair, 1001)};
    struct packet older = numbered(pair, 4 << 10);
    struct packet newest = numbered(pair, 5 << 10);
    struct packet forged = newest;
    forged.bytes[forged.length - 1] ^= 1;
    assert_dropped(pair, &forged, COUNTER(dropped_forged));
    assert_taken(pair, &oldest[0]);
    assert_taken(pair, &newest);
    assert_taken(pair, &older);
    assert_dropped(pair, &oldest[1], COUNTER(dropped_stale));
    pair_close(pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encryption__hides_payloads_and_tags_unless_both_sides_only_admit),
        cmocka_unit_test(encryption__a_change_to_any_byte_of_any_packet_is_counted_and_harmless),
        cmocka_unit_test(encryption__every_cut_is_counted_and_harmless),
        cmocka_unit_test(encryption__every_replay_is_counted_and_harmless),
        cmocka_unit_test(encryption__a_packet_cannot_be_turned_back_on_its_sender),
        cmocka_unit_test(encryption__a_plain_close_is_forged),
        cmocka_unit_test(encryption_open__takes_each_number_once_in_any_order_within_the_window),
        cmocka_unit_test(encryption_open__what_is_outside_the_window_is_stale),
        cmocka_unit_test(encryption__rekeying_costs_no_packet),
        cmocka_unit_test(
            encryption_open__keeps_one_old_key_and_moves_on_only_for_an_authentic_packet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
