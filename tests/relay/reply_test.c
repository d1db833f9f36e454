#include "bench.h"

#define HIDDEN "10.0.0.5:5000"

static const char CONFIG[] = "[blue]\nkey-file = a\n"
                             "[green]\nkey-file = b\nallow = 198.51.100.0/24, 10.0.0.0/8\n";

CASE(report_after__is_counted_down_and_the_packet_goes_on)
{
    bench_open(CONFIG);
    struct srou header = header_of(RELAY " 192.0.2.2:7534 " SERVER);
    header.report_after = 2;
    deliver(CLIENT, &header, NULL, 0);
    assert_int_equal(bench.count, 1);
    header = bench.sent[0].header;
    deliver("192.0.2.1:40000", &header, NULL, 0);
    assert_int_equal(bench.count, 2);
    assert_int_equal(bench.sent[0].header.report_after, 0);
    const struct sent *sent = &bench.sent[1];
    assert_address(&sent->send.to, RELAY);
    assert_true(sent->header.retraced && srou_verify(&sent->header, seal()));
    struct report report;
    struct reader reader = reader_over(sent->bytes, sent->payload_bytes);
    REQUIRE(report_read(&reader, &report));
    assert_true(report.reason == REPORT_SEEN && report.hop == 2 && report.quote[0] == 0x80);
    assert_address(&report.subject, CLIENT);
}

CASE(reports__never_amplify_or_break_the_policy)
{
    bench_open(CONFIG);
    struct srou header = header_of(RELAY " @unknown " SERVER);
    header.report_after = 1;
    uint8_t payload[REPORT_BYTES] = {0x80};
    deliver(CLIENT, &header, payload, REPORT_BYTES - 1);
    assert_int_equal(bench.count, 0);
    /* The header of a report to this source is longer than the packet's. */
    deliver("[2001:db8::1]:4000", &header, payload, REPORT_BYTES);
    assert_int_equal(bench.count, 0);
    deliver("169.254.7.7:4000", &header, payload, REPORT_BYTES);
    assert_int_equal(bench.count, 0);
    deliver(CLIENT, &header, payload, REPORT_BYTES);
    assert_int_equal(bench.count, 2);
    payload[0] = PACKET_REPORT;
    deliver(CLIENT, &header, payload, REPORT_BYTES);
    assert_int_equal(bench.count, 0);
}

CASE(refusals__are_limited_for_each_tenant)
{
    bench_open(CONFIG);
    struct srou header = header_of(RELAY " @unknown " SERVER);
    for (int count = 0; count < 500; count++)
        deliver(CLIENT, &header, NULL, 0);
    assert_in_range(bench.pipeline.counters.report_refusals, 100, 101);
    bench.tenant = 1;
    deliver_along(RELAY " @unknown " SERVER);
    assert_refused(REPORT_UNKNOWN_NAME, "@unknown");
}

static void enroll(const char *from, const char *advertised, const char *observed)
{
    struct srou header = header_of(RELAY);
    uint8_t payload[REGISTRATION_BYTES];
    registration_write(&(struct registration){address_of(advertised), address_of(observed)}, seal(),
                       payload);
    deliver(from, &header, payload, sizeof payload);
}

static void assert_hidden_is_at(const char *place)
{
    deliver_along(RELAY " " HIDDEN);
    assert_sent(place, RELAY " " HIDDEN);
}

CASE(registration__redirects_its_tenant_for_a_lease)
{
    bench_open(CONFIG);
    enroll("203.0.113.66:5000", HIDDEN, SERVER);
    assert_hidden_is_at(HIDDEN);
    enroll(SERVER, HIDDEN, SERVER);
    bench.pipeline.setup.listen = address_of("192.0.2.99:7534");
    bench.now_ns += REGISTRATION_SECONDS * SECOND - 1;
    assert_hidden_is_at(SERVER);
    assert_int_equal(bench.sent[0].send.port, LISTENING_PORT);
    assert_host(&bench.sent[0].send.local, "192.0.2.1");
    bench.tenant = 1;
    assert_hidden_is_at(HIDDEN);
    bench.tenant = 0;
    bench.now_ns++;
    assert_hidden_is_at(HIDDEN);
}

CASE(registration__is_no_way_round_the_policy)
{
    bench_open(CONFIG);
    bench.tenant = 1;
    enroll(SERVER, HIDDEN, SERVER);
    deliver_along(RELAY " " HIDDEN);
    assert_refused(REPORT_NOT_ALLOWED, HIDDEN);
}

CASE(registration__without_nat_gets_some_flows_from_the_listening_port)
{
    bench_open(CONFIG);
    enroll(SERVER, SERVER, SERVER);
    struct srou header = header_of(RELAY " " SERVER);
    size_t listening = 0;
    for (int port = 1; port <= 200; port++) {
        char from[ADDRESS_TEXT_BYTES];
        snprintf(from, sizeof from, "198.51.100.1:%d", port);
        deliver(from, &header, NULL, 0);
        listening += bench.sent[0].send.port == LISTENING_PORT;
    }
    assert_in_range(listening, 30, 70);
}

CASE(registry__is_bounded_and_renews_when_full)
{
    struct registry registry;
    registry_init(&registry, 7);
    struct address address = address_of(HIDDEN);
    struct whereabouts place = {address_of(SERVER), {{0}}};
    for (address.port = 1; address.port <= MAX_REGISTRATIONS; address.port++)
        assert_true(registry_put(&registry, &address, &place, 0));
    assert_false(registry_put(&registry, &address, &place, SECOND));
    address.port = 1;
    assert_true(registry_put(&registry, &address, &place, SECOND));
    assert_int_equal(registry_count(&registry, REGISTRATION_SECONDS * SECOND), 1);
    registry_free(&registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(report_after__is_counted_down_and_the_packet_goes_on),
        BENCH_TEST(reports__never_amplify_or_break_the_policy),
        BENCH_TEST(refusals__are_limited_for_each_tenant),
        BENCH_TEST(registration__redirects_its_tenant_for_a_lease),
        BENCH_TEST(registration__is_no_way_round_the_policy),
        BENCH_TEST(registration__without_nat_gets_some_flows_from_the_listening_port),
        cmocka_unit_test(registry__is_bounded_and_renews_when_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
