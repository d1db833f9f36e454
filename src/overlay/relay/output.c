/* The last stage: one new header for a run, and its packets in as few sends as offload allows. */
#include "overlay/relay/stages.h"

/* The kernel cuts a burst into equal packets, so a shorter one ends it. */
static bool can_join(const struct relay_send *send, size_t bytes)
{
    return send && send->packets < MAX_SEND_PACKETS && bytes <= send->packet_bytes &&
           send->bytes == send->packets * send->packet_bytes &&
           send->bytes + bytes <= MAX_SEND_BYTES;
}

void stage_output(struct pipeline *pipeline, struct run *run)
{
    struct srou onward = run->route;
    onward.next = run->onward;
    if (run->rewritten)
        srou_mint(&onward, &run->tenant->seal);
    size_t header_bytes = srou_write(&onward, run->header);

    struct send_list *list = &pipeline->forwards;
    struct relay_send *send = NULL;
    for (const struct packet *packet = run->first; packet; packet = packet->next) {
        struct reader payload = run_payload(run, packet);
        size_t bytes = header_bytes + reader_left(&payload);
        if (!can_join(send, bytes)) {
            send = &list->sends[list->count++];
            *send = run->way;
            send->parts = &list->parts[list->part_count];
            send->packet_bytes = bytes;
        }
        list->parts[list->part_count++] = (struct iovec){run->header, header_bytes};
        list->parts[list->part_count++] = (struct iovec){(void *)payload.at, reader_left(&payload)};
        send->packets++;
        send->bytes += bytes;
    }
}

static void account(struct pipeline *pipeline, const struct relay_send *send)
{
    struct relay_counters *counters = &pipeline->counters;
    const struct run *run = send->run;
    if (send->outcome == SEND_DONE) {
        counters->output_packets += send->packets;
        counters->output_bytes += send->bytes;
        counters->output_bursts++;
        run->tenant->state->packets += send->packets;
        run->tenant->state->bytes += send->bytes;
    } else if (send->outcome == SEND_UNROUTABLE) {
        counters->output_dropped_unroutable += send->packets;
        report_refusal(pipeline, run, REPORT_UNROUTABLE, &run->route.segments[run->onward]);
    } else {
        counters->output_dropped_by_kernel += send->packets;
    }
}

void output_flush(struct pipeline *pipeline)
{
    const struct pipeline_setup *setup = &pipeline->setup;
    struct send_list *forwards = &pipeline->forwards, *replies = &pipeline->replies;
    if (forwards->count)
        setup->transmit(setup->transmit_context, forwards->sends, forwards->count);
    for (size_t index = 0; index < forwards->count; index++)
        account(pipeline, &forwards->sends[index]);
    if (replies->count)
        setup->transmit(setup->transmit_context, replies->sends, replies->count);
    forwards->count = forwards->part_count = replies->count = pipeline->reply_bytes = 0;
}
