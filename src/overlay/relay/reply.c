/* The stages in which a relay speaks for itself: reports, registrations and answers. None is ever
 * larger than the packet that drew it, or goes where the tenant may not. */
#include "overlay/relay/stages.h"

/* A tenant's refusals: 1,000 a second, and 100 at once. */
static const uint64_t REFUSAL_COST_NS = MILLISECOND;
static const uint64_t REFUSAL_BURST_NS = 100 * MILLISECOND;

enum { FIRST_QUERY = PACKET_REGISTRATION + 1, LAST_QUERY = 0x7f };

/* Sends a payload along the way by which `cause` came. */
static bool reply(struct pipeline *pipeline, const struct run *run, const struct packet *cause,
                  const uint8_t *payload, size_t length)
{
    struct send_list *list = &pipeline->replies;
    struct srou back;
    srou_reverse(&run->route, &back);
    if (list->count == ARRAY_LENGTH(list->sends) ||
        pipeline->reply_bytes + MAX_SROU_BYTES + length > REPLY_SPACE_BYTES ||
        !run_may_go_to(pipeline, run, &back.segments[0])) {
        pipeline->counters.report_withheld++;
        return false;
    }
    srou_mint(&back, &run->tenant->seal);
    uint8_t *header = pipeline->reply_space + pipeline->reply_bytes;
    size_t header_bytes = srou_write(&back, header), bytes = header_bytes + length;
    if (bytes > cause->length) {
        pipeline->counters.report_withheld++;
        return false;
    }
    pipeline->reply_bytes += bytes;
    struct iovec *parts = &list->parts[2 * list->count];
    parts[0] = (struct iovec){header, header_bytes};
    parts[1] = (struct iovec){memcpy(header + header_bytes, payload, length), length};
    list->sends[list->count++] = (struct relay_send){
        .to = back.segments[0],
        .port = LISTENING_PORT,
        .local = run->local,
        .traffic_class = run->traffic_class & ~3, /* nobody would act on a mark */
        .parts = parts,
        .packets = 1,
        .packet_bytes = bytes,
        .bytes = bytes,
    };
    return true;
}

static bool may_report_on(const struct run *run, const struct packet *packet)
{
    struct reader payload = run_payload(run, packet);
    return reader_left(&payload) >= REPORT_BYTES && read_u8(&payload) != PACKET_REPORT;
}

static bool report(struct pipeline *pipeline, const struct run *run, const struct packet *packet,
                   enum report_reason reason, const struct address *subject)
{
    struct report fields = {
        .reason = reason,
        .hop = srou_relays_passed(&run->route) + 1,
        .reporter = run->route.segments[run->route.next],
        .subject = *subject,
    };
    struct reader payload = run_payload(run, packet);
    read_bytes(&payload, fields.quote, QUOTE_BYTES);
    uint8_t bytes[REPORT_BYTES];
    report_write(&fields, bytes);
    return reply(pipeline, run, packet, bytes, sizeof bytes);
}

void report_refusal(struct pipeline *pipeline, const struct run *run, enum report_reason reason,
                    const struct address *subject)
{
    const struct packet *packet = run->first;
    while (packet && !may_report_on(run, packet))
        packet = packet->next;
    if (!packet)
        return;
    if (policer_admit(&run->tenant->state->refusals, REFUSAL_COST_NS, REFUSAL_BURST_NS,
                      pipeline->now_ns))
        pipeline->counters.report_refusals += report(pipeline, run, packet, reason, subject);
    else
        pipeline->counters.report_withheld++;
}

void stage_seen(struct pipeline *pipeline, struct run *run)
{
    if (!run->route.report_after || --run->route.report_after)
        return;
    for (const struct packet *packet = run->first; packet; packet = packet->next)
        if (may_report_on(run, packet))
            pipeline->counters.report_seen +=
                report(pipeline, run, packet, REPORT_SEEN, &run->route.source);
}

static void take_registration(struct pipeline *pipeline, struct run *run, struct reader payload)
{
    struct registration stated;
    struct whereabouts place = {run->from, run->local};
    if (run->route.next || !registration_read(&payload, &run->tenant->seal, &stated) ||
        !address_equals(&stated.observed, &run->from)) {
        pipeline->counters.local_unproven++;
    } else if (registry_put(&run->tenant->state->registry, &stated.advertised, &place,
                            pipeline->now_ns)) {
        pipeline->counters.local_registrations++;
    } else {
        pipeline->counters.local_dropped_table_full++;
        report_refusal(pipeline, run, REPORT_NOT_ALLOWED, &stated.advertised);
    }
}

static bool answer(struct pipeline *pipeline, const struct run *run, const struct packet *packet)
{
    const struct pipeline_setup *setup = &pipeline->setup;
    struct reader query = run_payload(run, packet);
    if (!setup->answer || reader_left(&query) > MAX_QUERY_BYTES)
        return false;
    uint8_t bytes[MAX_QUERY_BYTES];
    size_t length = setup->answer(setup->answer_context, query.at, reader_left(&query), bytes);
    return length && reply(pipeline, run, packet, bytes, length);
}

void stage_local(struct pipeline *pipeline, struct run *run)
{
    if (run->route.next + 1 < run->route.count)
        return;
    for (const struct packet *packet = run->first; packet; packet = packet->next) {
        struct reader payload = run_payload(run, packet);
        uint8_t type = reader_left(&payload) ? *payload.at : 0;
        if (type == PACKET_REGISTRATION)
            take_registration(pipeline, run, payload);
        else if (type >= FIRST_QUERY && type <= LAST_QUERY && answer(pipeline, run, packet))
            pipeline->counters.local_answered++;
        else
            pipeline->counters.local_probes++;
    }
    run->packets = 0;
}
