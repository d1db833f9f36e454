#include "bench.h"

#define NEXT "192.0.2.2:7534"

static const char CONFIG[] = "[blue]\nkey-file = a\n"
                             "[green]\nkey-file = b\nallow = 198.51.100.0/24, 192.0.2.2\n"
                             "[function count]\ntype = meter\n"
                             "[function slow]\ntype = meter\nrate-limit = 1mbit\n"
                             "[binding west]\nroute = @count, " NEXT ", @theirs\ntenants = blue\n";

static const struct relay_counters *const counters = &bench.pipeline.counters;

CASE(first_relay__stamps_the_source_and_a_later_one_keeps_it)
{
    bench_open(CONFIG);
    deliver_along(RELAY " " NEXT " " SERVER);
    assert_sent(NEXT, RELAY " " NEXT " " SERVER);
    struct srou onward = bench.sent[0].header;
    deliver("192.0.2.1:40000", &onward, NULL, 0);
    assert_sent(SERVER, RELAY " " NEXT " " SERVER);
    assert_address(&bench.sent[0].header.source, CLIENT);
    assert_int_equal(bench.sent[0].header.next, 2);
    assert_int_equal(bench.sent[0].payload_bytes, CARGO_BYTES);
}

CASE(bad_packets__are_counted_and_never_answered)
{
    bench_open(CONFIG);
    struct srou header = header_of(RELAY " " SERVER);
    header.report_after = 1;
    header.segments[1].port++;
    deliver(CLIENT, &header, NULL, 0);
    header.key_id++;
    deliver(CLIENT, &header, NULL, 0);
    deliver_along(RELAY " " NEXT " " RELAY " " SERVER);
    header = header_of(RELAY " " SERVER);
    uint8_t bytes[MAX_SROU_BYTES];
    size_t length = srou_write(&header, bytes);
    for (size_t cut = 1; cut < length; cut++)
        deliver_datagrams(&(struct relay_datagram){bytes, cut, .from = address_of(CLIENT)}, 1);
    assert_int_equal(counters->token_dropped_bad_token, 1);
    assert_int_equal(counters->token_dropped_unknown_key, 1);
    assert_int_equal(counters->parse_dropped_loop, 1);
    assert_int_equal(counters->parse_dropped_malformed, length - 1);
    assert_int_equal(counters->output_packets + counters->report_seen + counters->report_refusals,
                     0);
}

/* Two senders take turns, with more packets than a vector holds and the odd short one. */
CASE(runs__are_gathered_in_order_and_not_copied)
{
    enum { COUNT = 700, BYTES = 200 };
    static uint8_t packets[COUNT][BYTES];
    static struct relay_datagram datagrams[COUNT];
    bench_open(CONFIG);
    struct srou header = header_of(RELAY " " SERVER);
    size_t header_bytes = 0;
    for (size_t index = 0; index < COUNT; index++) {
        header_bytes = srou_write(&header, packets[index]);
        datagrams[index] = (struct relay_datagram){packets[index], index == 10 ? 90 : BYTES,
                                                   .from = address_of(CLIENT)};
        datagrams[index].from.port += index % 2;
    }
    deliver_datagrams(datagrams, COUNT);
    assert_int_equal(bench.count, COUNT);
    assert_int_equal(counters->input_runs, 4);
    assert_int_equal(counters->output_bursts, 13);
    size_t next[2] = {0, 1};
    for (const struct sent *sent = bench.sent; sent < bench.sent + COUNT; sent++) {
        size_t *index = &next[sent->header.source.port % 2];
        assert_ptr_equal(sent->payload, packets[*index] + header_bytes);
        *index += 2;
    }
    deliver_datagrams(
        &(struct relay_datagram){packets[0], 5 * BYTES - 7, BYTES, .from = address_of(CLIENT)}, 1);
    assert_int_equal(bench.count, 5);
    assert_int_equal(bench.sent[4].send.bytes, 5 * BYTES - 7);
}

CASE(ports__follow_the_source_but_for_the_last_hop_of_a_reply)
{
    bench_open(CONFIG);
    struct srou header = header_of(RELAY " " SERVER);
    uint64_t used = 0;
    for (int port = 4000; port < 4064; port++) {
        char from[ADDRESS_TEXT_BYTES];
        snprintf(from, sizeof from, "198.51.100.1:%d", port);
        deliver(from, &header, NULL, 0);
        used |= bit(bench.sent[0].send.port);
    }
    assert_int_equal(used, 0x1fe);
    header.retraced = true;
    deliver(CLIENT, &header, NULL, 0);
    assert_int_equal(bench.sent[0].send.port, LISTENING_PORT);
}

CASE(binding__is_replaced_and_its_function_sees_both_directions)
{
    bench_open(CONFIG);
    deliver_along(RELAY " @west " SERVER);
    assert_sent(NEXT, RELAY " @count " NEXT " @theirs " SERVER);
    struct srou back;
    srou_reverse(&bench.sent[0].header, &back);
    srou_mint(&back, seal());
    deliver(NEXT, &back, NULL, 0);
    assert_sent(CLIENT, RELAY " @count " CLIENT);
    struct address name = address_of("@count");
    const uint64_t *counts = rules_find_name(&bench.config.rules, &name)->function->counters;
    assert_true(counts[0] == 1 && counts[2] == 1);
}

CASE(refusals__name_their_subject)
{
    bench_open(CONFIG);
    deliver_along(RELAY " @east " SERVER);
    assert_refused(REPORT_UNKNOWN_NAME, "@east");
    deliver_along(RELAY " @west " NEXT " " SERVER);
    assert_refused(REPORT_LOOP, "@west");
    deliver_along(RELAY " @west @a @a @a @a @a @a @a " SERVER);
    assert_refused(REPORT_TOO_LONG, "@west");
    deliver_along(RELAY " 169.254.7.7:80");
    assert_refused(REPORT_NOT_ALLOWED, "169.254.7.7:80");
    bench.outcome = SEND_UNROUTABLE;
    deliver_along(RELAY " " SERVER);
    assert_refused(REPORT_UNROUTABLE, SERVER);
    bench.pipeline.setup.forwards = false;
    deliver_along(RELAY " " SERVER);
    assert_refused(REPORT_NOT_ALLOWED, SERVER);
}

CASE(tenant__has_only_its_own_prefixes_and_names)
{
    bench_open(CONFIG);
    bench.tenant = 1;
    deliver_along(RELAY " " SERVER);
    assert_refused(REPORT_NOT_ALLOWED, SERVER);
    deliver_along(RELAY " @west " SERVER);
    assert_refused(REPORT_UNKNOWN_NAME, "@west");
    deliver_along(RELAY " " NEXT " " SERVER);
    assert_sent(NEXT, RELAY " " NEXT " " SERVER);
}

static void offer_for_a_second(const char *segments)
{
    struct srou header = header_of(segments);
    for (int step = 0; step < 4000; step++, bench.now_ns += 250 * MICROSECOND)
        deliver(CLIENT, &header, NULL, 0);
}

CASE(rate_limits__hold_for_a_meter_and_for_a_tenant)
{
    bench_open(CONFIG);
    offer_for_a_second(RELAY " @slow " SERVER);
    assert_in_range(counters->output_bytes, 125000, 128000);
    for (size_t index = 0; index < bench.config.rules.tenant_count; index++)
        bench.config.rules.tenants[index].bits_per_second = 2000000;
    offer_for_a_second(RELAY " " SERVER);
    assert_in_range(counters->output_bytes, 3 * 125000, 3 * 128000);
}

CASE(queue__is_marked_and_shed_only_once_it_stands)
{
    bench_open(CONFIG);
    bench.waited_ns = 50 * MILLISECOND;
    deliver_along(RELAY " " SERVER);
    assert_true(bench.count == 1 && bench.sent[0].send.traffic_class == 2);
    bench.now_ns += 25 * MILLISECOND;
    deliver_along(RELAY " " SERVER);
    assert_int_equal(counters->queue_dropped_late, 1);
    bench.waited_ns = 5 * MILLISECOND;
    deliver_along(RELAY " " SERVER);
    assert_true(bench.count == 1 && bench.sent[0].send.traffic_class == 3);
    bench.waited_ns = 0;
    deliver_along(RELAY " " SERVER);
    assert_true(bench.count == 1 && bench.sent[0].send.traffic_class == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(first_relay__stamps_the_source_and_a_later_one_keeps_it),
        BENCH_TEST(bad_packets__are_counted_and_never_answered),
        BENCH_TEST(runs__are_gathered_in_order_and_not_copied),
        BENCH_TEST(ports__follow_the_source_but_for_the_last_hop_of_a_reply),
        BENCH_TEST(binding__is_replaced_and_its_function_sees_both_directions),
        BENCH_TEST(refusals__name_their_subject),
        BENCH_TEST(tenant__has_only_its_own_prefixes_and_names),
        BENCH_TEST(rate_limits__hold_for_a_meter_and_for_a_tenant),
        BENCH_TEST(queue__is_marked_and_shed_only_once_it_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
