/* What relays, probes and forwarders send. */
#include "formats.h"

#include "cli/forward/protocol.h"
#include "overlay/measure/probe.h"

static struct address at(const char *host, uint16_t port)
{
    return (struct address){host_from_text(host), port};
}

static void record_probe(const char *title, const struct probe *probe)
{
    uint8_t packet[MAX_PROBE_BYTES];
    printf("\n# %s\n", title);
    print_sample("routed", packet, probe_write(probe, &tenant_keys, 40000, packet));
}

static void record_routed(const char *title, struct srou *header, const uint8_t *payload,
                          size_t length)
{
    uint8_t packet[MAX_SROU_BYTES + LINK_PAGE_BYTES];
    header->key_id = tenant_keys.id;
    srou_mint(header, &tenant_keys.seal);
    size_t header_bytes = srou_write(header, packet);
    memcpy(packet + header_bytes, payload, length);
    printf("\n# %s\n", title);
    print_sample("routed", packet, header_bytes + length);
}

static void record_probes(struct address relay)
{
    struct probe probe = {.kind = PROBE_HELLO,
                          .id = 0xabcdef,
                          .route = {.count = 2, .segments = {relay}},
                          .destination = at("192.0.2.2", 7533),
                          .report_after = 1};
    REQUIRE(segment_from_name("west", 4, &probe.route.segments[1]));
    record_probe("Probe abcdef goes by 192.0.2.7,@west to 192.0.2.2, and asks for a report",
                 &probe);
    record_probe("Probe 12 asks whether [2001:db8::7]:7534 relays",
                 &(struct probe){PROBE_RELAY, .id = 0x12, .destination = at("2001:db8::7", 7534)});
    record_probe("Query 13 asks 192.0.2.7 for page 2 of its links",
                 &(struct probe){PROBE_LINKS, .id = 0x13, .destination = relay, .page = 2});
}

void record_routed_packets(void)
{
    struct address relay = at("192.0.2.7", 7534), seen = at("198.51.100.1", 40000);
    struct srou back = {.retraced = true, .count = 1, .segments = {seen}};
    uint8_t payload[LINK_PAGE_BYTES];
    record_probes(relay);

    struct link_page page = {
        .next_page = 3,
        .count = 1,
        .links = {{at("192.0.2.8", 7534), {250 * MICROSECOND, 30 * MICROSECOND, 0.25}}}};
    record_routed("Its answer: 250 us to 192.0.2.8, with 30 us of jitter and 25% loss", &back,
                  payload, link_page_write(&page, 0x13, payload));

    report_write(&(struct report){REPORT_NOT_ALLOWED, 1, relay, at("10.0.0.1", 22), "quoted"},
                 payload);
    record_routed("The first relay reports that 10.0.0.1:22 is not allowed", &back, payload,
                  REPORT_BYTES);

    registration_write(&(struct registration){at("10.0.0.5", 7533), seen}, &tenant_keys.seal,
                       payload);
    record_routed("10.0.0.5:7533 registers from behind a NAT",
                  &(struct srou){.report_after = 1, .count = 1, .segments = {relay}}, payload,
                  REGISTRATION_BYTES);
}

void record_forward_messages(void)
{
    static const struct frame FRAMES[] = {
        {FRAME_KNOCK, .number = FORWARD_VERSION},
        {FRAME_OPEN, 5, FORWARD_VERSION, .window = 65536, .target = {"db.example", 5432}},
        {FRAME_OPENED, 5, .number = 65536},
        {FRAME_DATA, 5, .bytes = (const uint8_t *)"select 1", .length = 8},
        {FRAME_CREDIT, 5, .number = 131072},
        {FRAME_END, 5, .number = 8 + DATA_OVERHEAD},
        {FRAME_RESET, 5, .cause = CAUSE_CONNECT, .reason = "connection refused"},
    };
    puts("\n# Stream 5 of sleet forward. Each sample is a message's channel, tag, data and bytes");
    for (const struct frame *frame = FRAMES; frame < FRAMES + ARRAY_LENGTH(FRAMES); frame++) {
        uint8_t body[LONGEST_CONTROL_BYTES], message[2 * LONGEST_CONTROL_BYTES];
        struct writer writer = writer_over(message, sizeof message);
        write_u8(&writer, FORWARD_CHANNEL);
        write_u64(&writer, frame_tag(frame->kind, frame->stream));
        write_u64(&writer, frame->number);
        if (frame->bytes)
            write_bytes(&writer, frame->bytes, frame->length);
        else
            write_bytes(&writer, body, frame_write(frame, body));
        print_sample("forward", message, (size_t)(writer.at - message));
    }
}
