#include "overlay/measure/probe.h"

#include "wire/checksum.h"
#include "wire/greeting.h"

/* Where a hello has its sender's connection ID, which a relay's report therefore quotes. */
enum { QUOTED_ID_OFFSET = 16 };

_Static_assert(MAX_SROU_BYTES + LINK_PAGE_BYTES <= MAX_PROBE_BYTES, "a query fits on every path");

/* With no cookie it gets a challenge and opens nothing, so it needs no Noise message. */
static size_t write_hello(uint64_t id, const struct derived_keys *keys, uint16_t source_port,
                          uint8_t *payload)
{
    struct greeting hello = {.type = PACKET_HELLO,
                             .version = PROTOCOL_VERSION,
                             .sender_connection_id = id,
                             .packet_limit_bytes = BASE_PACKET_BYTES,
                             .source_port = source_port,
                             .sender = {.endpoint_id = id | 1, .port = source_port}};
    if (keys)
        hello.seal = (struct seal){.present = true, .key_id = keys->id, .key = &keys->seal};
    return greeting_write(payload, &hello);
}

static size_t write_for_node(const struct probe *probe, uint8_t *payload)
{
    bool is_query = probe->kind == PROBE_LINKS;
    size_t length = is_query ? LINK_PAGE_BYTES : REPORT_BYTES;
    memset(payload, 0, length);
    struct writer writer = writer_over(payload, length);
    write_u8(&writer, is_query ? PACKET_LINK_QUERY : PACKET_RELAY_PROBE);
    write_u16(&writer, probe->page);
    writer = writer_over(payload + QUOTED_ID_OFFSET, sizeof probe->id);
    write_u64(&writer, probe->id);
    return length;
}

size_t probe_write(const struct probe *probe, const struct derived_keys *keys, uint16_t source_port,
                   uint8_t packet[MAX_PROBE_BYTES])
{
    size_t length = 0;
    if (probe->route.count || probe->kind != PROBE_HELLO) {
        struct srou header = route_header(&probe->route, &probe->destination, keys->id);
        header.report_after = probe->kind == PROBE_RELAY ? header.count : probe->report_after;
        srou_mint(&header, &keys->seal);
        length = srou_write(&header, packet);
    }
    if (probe->kind == PROBE_HELLO)
        return length + write_hello(probe->id, keys, source_port, packet + length);
    return length + write_for_node(probe, packet + length);
}

bool link_query_read(struct reader *reader, uint64_t *id, uint16_t *page)
{
    bool is_query = reader_left(reader) >= LINK_PAGE_BYTES && read_u8(reader) == PACKET_LINK_QUERY;
    *page = read_u16(reader);
    read_span(reader, QUOTED_ID_OFFSET - 3);
    *id = read_u64(reader);
    return is_query;
}

size_t link_page_write(const struct link_page *page, uint64_t id, uint8_t bytes[LINK_PAGE_BYTES])
{
    struct writer writer = writer_over(bytes, LINK_PAGE_BYTES);
    write_u8(&writer, PACKET_LINK_STATE);
    write_u8(&writer, page->count);
    write_u16(&writer, page->next_page);
    write_u64(&writer, id);
    for (const struct link *link = page->links; link < page->links + page->count; link++) {
        write_bytes(&writer, link->far_end.host.bytes, HOST_BYTES);
        write_u16(&writer, link->far_end.port);
        write_u32(&writer, saturate_u32(link->quality.delay_ns / MICROSECOND));
        write_u32(&writer, saturate_u32(link->quality.jitter_ns / MICROSECOND));
        write_u16(&writer, (uint64_t)(link->quality.loss * UINT16_MAX));
    }
    return (size_t)(writer.at - bytes);
}

static bool read_links(struct reader *reader, struct answer *answer)
{
    struct link_page *page = &answer->page;
    answer->kind = ANSWER_LINKS;
    read_u8(reader);
    page->count = read_u8(reader);
    page->next_page = read_u16(reader);
    answer->id = read_u64(reader);
    if (page->count > LINKS_PER_PAGE)
        return false;
    for (struct link *link = page->links; link < page->links + page->count; link++) {
        read_bytes(reader, link->far_end.host.bytes, HOST_BYTES);
        link->far_end.port = read_u16(reader);
        link->quality.delay_ns = read_u32(reader) * MICROSECOND;
        link->quality.jitter_ns = read_u32(reader) * MICROSECOND;
        link->quality.loss = (double)read_u16(reader) / UINT16_MAX;
    }
    return !reader->failed;
}

static bool read_report(struct reader *reader, struct answer *answer)
{
    answer->kind = ANSWER_REPORT;
    if (!report_read(reader, &answer->report))
        return false;
    struct reader quote = reader_over(answer->report.quote + QUOTED_ID_OFFSET, sizeof answer->id);
    answer->id = read_u64(&quote);
    return true;
}

static bool read_greeting(const uint8_t *payload, size_t length, const struct derived_keys *keys,
                          struct answer *answer)
{
    struct greeting greeting;
    struct reader reader = reader_over(payload, excess(length, CHECKSUM_BYTES));
    if (length <= CHECKSUM_BYTES || !checksum_is_right(payload, length) ||
        !greeting_read(&reader, &greeting))
        return false;
    answer->id = greeting.receiver_connection_id;
    answer->kind = ANSWER_GREETING;
    if (greeting.seal.present)
        return keys && greeting_seal_is_right(&greeting, &keys->seal);
    if (keys)
        answer->kind = ANSWER_WRONG_KEY;
    else if (greeting.refusal == REFUSAL_KEY)
        answer->kind = ANSWER_NEEDS_KEY;
    return true;
}

/* A header's token is for relays to check. Here it is the probe's ID that vouches for an answer. */
bool answer_read(const uint8_t *packet, size_t length, const struct derived_keys *keys,
                 struct answer *answer)
{
    struct reader reader = reader_over(packet, length);
    struct srou header;
    if (length && *packet == SROU_MAGIC && srou_read(&reader, &header) != SROU_SOUND)
        return false;
    switch (reader_left(&reader) ? *reader.at : 0) {
    case PACKET_REPORT:
        return read_report(&reader, answer);
    case PACKET_LINK_STATE:
        return read_links(&reader, answer);
    case PACKET_CHALLENGE:
    case PACKET_REFUSAL:
        return read_greeting(reader.at, reader_left(&reader), keys, answer);
    default:
        return false;
    }
}
