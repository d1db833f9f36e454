/* Gathers packets into runs, and takes each vector through the stages. */
#include "overlay/relay/stages.h"

#include <netinet/ip.h>

/* A queue is standing once every packet for this long has waited more than MARK_AFTER_NS. A burst,
 * or a moment without the processor, clears sooner and costs nothing. */
static const uint64_t STANDING_AFTER_NS = 20 * MILLISECOND;
static const uint64_t MARK_AFTER_NS = 2 * MILLISECOND;
static const uint64_t DROP_AFTER_NS = 10 * MILLISECOND;

static void (*const STAGES[])(struct pipeline *, struct run *) = {
    stage_parse, stage_token, stage_seen,      stage_local,
    stage_names, stage_route, stage_functions, stage_output,
};

static void run_vector(struct pipeline *pipeline)
{
    if (!pipeline->run_count)
        return;
    for (size_t stage = 0; stage < ARRAY_LENGTH(STAGES); stage++)
        for (struct run *run = pipeline->runs; run < pipeline->runs + pipeline->run_count; run++)
            if (run->packets)
                STAGES[stage](pipeline, run);
    output_flush(pipeline);
    pipeline->counters.input_vectors++;
    pipeline->counters.input_runs += pipeline->run_count;
    pipeline->run_count = 0;
    pipeline->packet_count = 0;
}

/* The latest run is the likeliest. */
static struct run *find_run(struct pipeline *pipeline, const struct relay_datagram *datagram,
                            const uint8_t *header)
{
    for (size_t index = pipeline->run_count; index--;) {
        struct run *run = &pipeline->runs[index];
        if (address_equals(&run->from, &datagram->from) && run->arrived_header_bytes == header[1] &&
            run->traffic_class == datagram->traffic_class &&
            host_equals(&run->local, &datagram->local) &&
            memcmp(run->first->bytes, header, header[1]) == 0)
            return run;
    }
    return NULL;
}

static struct run *begin_run(struct pipeline *pipeline, const struct relay_datagram *datagram,
                             size_t header_bytes)
{
    if (pipeline->run_count == VECTOR_RUNS)
        run_vector(pipeline);
    struct run *run = &pipeline->runs[pipeline->run_count++];
    run->end = &run->first;
    run->packets = 0;
    run->arrived_header_bytes = header_bytes;
    run->from = datagram->from;
    run->local = datagram->local;
    run->traffic_class = datagram->traffic_class;
    return run;
}

static void gather(struct pipeline *pipeline, const struct relay_datagram *datagram,
                   const uint8_t *bytes, size_t length)
{
    if (!length || bytes[0] != SROU_MAGIC) {
        pipeline->counters.parse_dropped_not_routed++;
        return;
    }
    if (length < 2 || bytes[1] > length) {
        pipeline->counters.parse_dropped_malformed++;
        return;
    }
    if (pipeline->packet_count == VECTOR_PACKETS)
        run_vector(pipeline);
    struct run *run = find_run(pipeline, datagram, bytes);
    if (!run)
        run = begin_run(pipeline, datagram, bytes[1]);
    struct packet *packet = &pipeline->packets[pipeline->packet_count++];
    *packet = (struct packet){bytes, length, NULL};
    *run->end = packet;
    run->end = &packet->next;
    run->packets++;
}

/* A relay that is short of processor first tells senders so, and then sheds what is stale, which
 * costs far less than to forward it. Returns whether the datagram goes on. */
static bool manage_queue(struct pipeline *pipeline, struct relay_datagram *datagram, size_t packets)
{
    if (datagram->waited_ns <= MARK_AFTER_NS)
        pipeline->queue_since_ns = 0;
    else if (!pipeline->queue_since_ns)
        pipeline->queue_since_ns = pipeline->now_ns;
    if (!pipeline->queue_since_ns ||
        pipeline->now_ns < pipeline->queue_since_ns + STANDING_AFTER_NS)
        return true;
    if (datagram->waited_ns > DROP_AFTER_NS) {
        pipeline->counters.queue_dropped_late += packets;
        return false;
    }
    if (IPTOS_ECN(datagram->traffic_class) != IPTOS_ECN_NOT_ECT) {
        datagram->traffic_class |= IPTOS_ECN_CE;
        pipeline->counters.queue_marked += packets;
    }
    return true;
}

void pipeline_run(struct pipeline *pipeline, const struct relay_rules *rules,
                  const struct relay_datagram *datagrams, size_t count, uint64_t now_ns)
{
    pipeline->rules = rules;
    pipeline->now_ns = now_ns;
    for (size_t index = 0; index < count; index++) {
        struct relay_datagram datagram = datagrams[index];
        size_t step = datagram.packet_bytes;
        size_t packets = step && datagram.length > step ? (datagram.length + step - 1) / step : 1;
        pipeline->counters.input_packets += packets;
        pipeline->counters.input_bytes += datagram.length;
        if (!manage_queue(pipeline, &datagram, packets))
            continue;
        for (size_t offset = 0; packets--; offset += step)
            gather(pipeline, &datagram, datagram.bytes + offset,
                   packets ? step : datagram.length - offset);
    }
    run_vector(pipeline);
}
