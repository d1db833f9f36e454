#include "bench.h"

#include "io/resolve.h"

struct bench bench;

static struct key key_of(size_t tenant)
{
    return (struct key){{(uint8_t)tenant, 1}};
}

static void keep(void *context, struct relay_send *sends, size_t count)
{
    (void)context;
    for (struct relay_send *send = sends; send < sends + count; send++) {
        send->outcome = send->run ? bench.outcome : SEND_DONE;
        for (size_t index = 0; index < send->packets && send->outcome == SEND_DONE; index++) {
            REQUIRE(bench.count < MOST_SENT);
            const struct iovec *parts = &send->parts[2 * index];
            struct sent *sent = &bench.sent[bench.count++];
            *sent = (struct sent){*send, {0}, parts[1].iov_base, {0}, parts[1].iov_len};
            struct reader reader = reader_over(parts[0].iov_base, parts[0].iov_len);
            assert_int_equal(srou_read(&reader, &sent->header), SROU_SOUND);
            memcpy(sent->bytes, sent->payload, min_u64(sent->payload_bytes, CARGO_BYTES));
        }
    }
}

void bench_open(const char *config)
{
    memset(&bench, 0, sizeof bench);
    bench.now_ns = SECOND;
    bench.pipeline.setup = (struct pipeline_setup){
        .listen = address_of(RELAY), .side_ports = 8, .forwards = true, .transmit = keep};
    struct sleet_error error;
    if (!node_config_parse(config, strlen(config), &bench.config, &error))
        fail_msg("%s", error.reason);
    for (size_t index = 0; index < bench.config.rules.tenant_count; index++) {
        struct key key = key_of(index);
        struct derived_keys derived;
        key_derive(&key, &derived);
        REQUIRE(relay_tenant_set_key(&bench.config.rules.tenants[index], &derived, 1));
    }
    rules_sort_tenants(&bench.config.rules);
}

int bench_close(void **state)
{
    (void)state;
    node_config_free(&bench.config);
    return 0;
}

static const struct derived_keys *keys(void)
{
    static struct derived_keys derived;
    struct key key = key_of(bench.tenant);
    key_derive(&key, &derived);
    return &derived;
}

const struct hmac_key *seal(void)
{
    return &keys()->seal;
}

struct address address_of(const char *text)
{
    struct address segment;
    if (*text == '@') {
        REQUIRE(segment_from_name(text + 1, strlen(text + 1), &segment));
        return segment;
    }
    struct identity identity;
    assert_int_equal(resolve_address(text, &identity, NULL), SLEET_OK);
    return identity_address(&identity);
}

struct srou header_of(const char *segments)
{
    struct srou header = {.key_id = keys()->id};
    char text[512], *rest = NULL;
    snprintf(text, sizeof text, "%s", segments);
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        header.segments[header.count++] = address_of(word);
    srou_mint(&header, seal());
    return header;
}

void deliver_datagrams(const struct relay_datagram *datagrams, size_t count)
{
    bench.count = 0;
    pipeline_run(&bench.pipeline, &bench.config.rules, datagrams, count, bench.now_ns);
}

void deliver(const char *from, const struct srou *header, const void *payload, size_t length)
{
    uint8_t bytes[MAX_SROU_BYTES + CARGO_BYTES];
    memset(bytes, 0x80, sizeof bytes);
    size_t header_bytes = srou_write(header, bytes);
    if (payload)
        memcpy(bytes + header_bytes, payload, length);
    struct relay_datagram datagram = {.bytes = bytes,
                                      .length = header_bytes + (payload ? length : CARGO_BYTES),
                                      .from = address_of(from),
                                      .local = bench.pipeline.setup.listen.host,
                                      .traffic_class = 2,
                                      .waited_ns = bench.waited_ns};
    deliver_datagrams(&datagram, 1);
}

void deliver_along(const char *segments)
{
    struct srou header = header_of(segments);
    deliver(CLIENT, &header, NULL, 0);
}

void assert_address(const struct address *address, const char *text)
{
    char found[ADDRESS_TEXT_BYTES], wanted[ADDRESS_TEXT_BYTES];
    struct address right = address_of(text);
    address_format(address, found);
    address_format(&right, wanted);
    assert_string_equal(found, wanted);
}

void assert_sent(const char *to, const char *segments)
{
    REQUIRE(bench.count > 0);
    const struct srou *header = &bench.sent[0].header;
    struct srou right = header_of(segments);
    assert_address(&bench.sent[0].send.to, to);
    assert_true(srou_verify(header, seal()));
    assert_int_equal(header->count, right.count);
    assert_memory_equal(header->segments, right.segments, right.count * sizeof *right.segments);
}

void assert_refused(enum report_reason reason, const char *subject)
{
    assert_int_equal(bench.count, 1);
    assert_sent(CLIENT, CLIENT);
    struct report report;
    struct reader reader = reader_over(bench.sent[0].bytes, bench.sent[0].payload_bytes);
    REQUIRE(report_read(&reader, &report));
    assert_int_equal(report.reason, reason);
    assert_int_equal(report.hop, 1);
    assert_address(&report.reporter, RELAY);
    assert_address(&report.subject, subject);
}
