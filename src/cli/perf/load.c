#include "cli/perf/load.h"

#include <stdlib.h>
#include <string.h>

#include "cli/perf/pattern.h"

struct load *load_new(sleet_endpoint *endpoint, sleet_peer server, const struct perf_plan *plan)
{
    struct load *load = calloc(1, sizeof *load);
    if (!load)
        return NULL;
    bool echoed = plan->test == PERF_LATENCY;
    load->endpoint = endpoint;
    load->server = server;
    load->plan = *plan;
    load->slot_count = echoed ? 1 : perf_plan_depth(plan);
    size_t memory_bytes = (load->slot_count + echoed) * plan->message_bytes + 1;
    load->memory = malloc(memory_bytes);
    load->slots = calloc(load->slot_count, sizeof(struct load_slot));
    load->idle = calloc(load->slot_count, sizeof(struct load_slot *));
    if (!load->memory || !load->slots || !load->idle) {
        load_free(load);
        return NULL;
    }
    /* Takes the page faults before the clock starts. */
    memset(load->memory, 1, memory_bytes);
    for (size_t i = 0; i < load->slot_count; i++) {
        load->slots[i].buffer = load->memory + i * plan->message_bytes;
        load->idle[load->idle_count++] = &load->slots[i];
    }
    load->echo = load->memory + load->slot_count * plan->message_bytes;
    return load;
}

void load_free(struct load *load)
{
    if (!load)
        return;
    free(load->memory);
    free(load->slots);
    free(load->idle);
    free(load);
}

static int send_one(struct load *load, struct load_slot *slot, bool more)
{
    size_t length = load->plan.message_bytes;
    slot->number = load->messages_sent++;
    slot->operations = 1;
    load->number_digest += pattern_digest(slot->number);
    if (load->plan.verify)
        pattern_fill(slot->buffer, length, slot->number);
    if (load->plan.test == PERF_LATENCY) {
        slot->operations++;
        int status =
            sleet_receive(load->endpoint, load->server, load->echo, length, slot->number, slot);
        if (status < 0)
            return status;
    }
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = load->server,
                                         .buffer = slot->buffer,
                                         .length = length,
                                         .tag = slot->number,
                                         .context = slot,
                                         .flags = more ? SLEET_MORE : 0,
                                         .channel = PERF_DATA_CHANNEL};
    slot->sent_ns = monotonic_ns();
    return sleet_post_send(load->endpoint, &request);
}

int load_send(struct load *load)
{
    /* A long message fills its own packets, and gains nothing by waiting for the next. */
    bool packable = load->plan.message_bytes <= SLEET_MAX_EAGER_BYTES;
    int status = SLEET_OK;
    while (load->idle_count > 0 && status >= 0) {
        struct load_slot *slot = load->idle[--load->idle_count];
        status = send_one(load, slot, packable && load->idle_count > 0);
    }
    return status;
}

static void record(struct load *load, uint64_t bytes, uint64_t time_ns)
{
    load->total.message_bytes += bytes;
    load->interval.message_bytes += bytes;
    histogram_add(&load->total.times_ns, time_ns);
    histogram_add(&load->interval.times_ns, time_ns);
}

void load_complete(struct load *load, const struct sleet_completion *completion, uint64_t now_ns)
{
    struct load_slot *slot = completion->context;
    uint64_t length = load->plan.message_bytes;
    if (completion->operation == SLEET_RECEIVE) {
        record(load, 2 * length, (now_ns - slot->sent_ns) / 2);
        if (completion->length != length ||
            (load->plan.verify && !pattern_matches(load->echo, length, slot->number)))
            load->wrong_echoes++;
    } else if (load->plan.test != PERF_LATENCY) {
        record(load, length, now_ns - slot->sent_ns);
    }
    if (--slot->operations == 0)
        load->idle[load->idle_count++] = slot;
}

bool load_drained(const struct load *load)
{
    return load->idle_count == load->slot_count;
}
