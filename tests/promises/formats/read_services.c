/* What relays, probes, forwarders and sleet perf send. */
#include "formats.h"

#include "cli/forward/protocol.h"
#include "cli/perf/protocol.h"
#include "overlay/measure/probe.h"

static void read_header(struct sample sample, struct reader *reader)
{
    struct srou header;
    REQUIRE(srou_read(reader, &header) == SROU_SOUND);
    mean("route of key %016" PRIx64 ", token %s, next segment %u, report after %u%s", header.key_id,
         srou_verify(&header, &tenant_keys.seal) ? "right" : "WRONG", header.next,
         header.report_after, header.retraced ? ", retraced" : "");
    mean_address("source", &header.source);
    struct address west;
    REQUIRE(segment_from_name("west", 4, &west));
    for (size_t index = 0; index < header.count; index++) {
        if (address_equals(&header.segments[index], &west))
            mean("segment @west");
        else
            mean_address("segment", &header.segments[index]);
    }
    uint8_t again[MAX_SROU_BYTES];
    sample.length -= reader_left(reader);
    mean_rewritten(sample, again, srou_write(&header, again));
}

static void read_answer(struct sample sample)
{
    struct answer answer;
    REQUIRE(answer_read(sample.bytes, sample.length, &tenant_keys, &answer));
    if (answer.kind == ANSWER_REPORT) {
        mean("report of hop %u: %s, quoting '%.*s'", answer.report.hop,
             answer.report.reason == REPORT_NOT_ALLOWED ? "not allowed" : "UNKNOWN", QUOTE_BYTES,
             answer.report.quote);
        mean_address("reporter", &answer.report.reporter);
        mean_address("subject", &answer.report.subject);
        return;
    }
    mean("links for query %" PRIx64 ", next page %u", answer.id, answer.page.next_page);
    for (const struct link *link = answer.page.links; link < answer.page.links + answer.page.count;
         link++) {
        mean_address("link to", &link->far_end);
        mean("  delay %" PRIu64 " ns, jitter %" PRIu64 " ns, loss %.2f", link->quality.delay_ns,
             link->quality.jitter_ns, link->quality.loss);
    }
}

void read_routed_packet(struct sample sample)
{
    struct reader reader = reader_over(sample.bytes, sample.length);
    read_header(sample, &reader);
    struct registration registration;
    uint64_t id;
    uint16_t page;
    switch (*reader.at) {
    case PACKET_REPORT:
    case PACKET_LINK_STATE:
        read_answer(sample);
        break;
    case PACKET_REGISTRATION:
        REQUIRE(registration_read(&reader, &tenant_keys.seal, &registration));
        mean_address("registration of", &registration.advertised);
        mean_address("seen as", &registration.observed);
        break;
    case PACKET_LINK_QUERY:
        REQUIRE(link_query_read(&reader, &id, &page));
        mean("query %" PRIx64 " for page %u", id, page);
        break;
    case PACKET_RELAY_PROBE:
        mean("probe of a relay");
        break;
    default:
        read_callers_packet((struct sample){reader.at, reader_left(&reader)});
    }
}

void read_forward_message(struct sample sample)
{
    static const char *const KINDS[] = {
        [FRAME_KNOCK] = "knock", [FRAME_OPEN] = "open", [FRAME_OPENED] = "opened",
        [FRAME_DATA] = "data",   [FRAME_END] = "end",   [FRAME_CREDIT] = "credit",
        [FRAME_RESET] = "reset"};
    struct reader reader = reader_over(sample.bytes, sample.length);
    uint8_t channel = read_u8(&reader), again[LONGEST_CONTROL_BYTES];
    uint64_t tag = read_u64(&reader), number = read_u64(&reader);
    struct sample body = {reader.at, reader_left(&reader)};
    struct frame frame = {0};
    REQUIRE(frame_read(tag, number, body.bytes, body.length, &frame));
    REQUIRE(channel == FORWARD_CHANNEL && tag == frame_tag(frame.kind, frame.stream));
    mean("%s of stream %" PRIu64 ", number %" PRIu64, NAME_OF(KINDS, frame.kind), frame.stream,
         frame.number);
    if (frame.kind == FRAME_OPEN)
        mean("to %s port %u, window %u", frame.target.host, frame.target.port, frame.window);
    if (frame.kind == FRAME_RESET)
        mean("%s: %s", frame.cause == CAUSE_CONNECT ? "cannot connect" : "UNKNOWN", frame.reason);
    if (frame.kind == FRAME_DATA)
        mean("'%.*s', up to position %" PRIu64, (int)frame.length, frame.bytes,
             number + frame.length + DATA_OVERHEAD);
    else
        mean_rewritten(body, again, frame_write(&frame, again));
}

void read_perf_message(struct sample sample)
{
    json_t *message = json_loadb((const char *)sample.bytes, sample.length, 0, NULL);
    if (perf_control_is(message, "request")) {
        struct perf_plan plan;
        struct sleet_error error;
        REQUIRE(perf_plan_decode(message, &plan, &error));
        mean("request for %s of %" PRIu64 " bytes, for %" PRIu64 " ns%s", perf_test_name(plan.test),
             plan.message_bytes, plan.duration_ns, plan.verify ? ", verified" : "");
    } else {
        struct perf_result result;
        REQUIRE(perf_result_decode(message, &result));
        mean("result: %" PRIu64 " messages, %" PRIu64 " wrong, digest %" PRIu64 ", %" PRIu64
             " packets resent",
             result.messages, result.wrong_messages, result.number_digest, result.packets_resent);
    }
    json_decref(message);
}
