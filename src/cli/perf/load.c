#include "cli/perf/load.h"

#include <stdlib.h>
#include <string.h>

#include "cli/perf/pattern.h"

struct load *load_new(sleet_endpoint *endpoint, sleet_peer server, const struct perf_plan *plan,
                      uint64_t region_key)
{
    struct load *load = calloc(1, sizeof *load);
    if (!load)
        return NULL;
    bool echoed = plan->test == PERF_LATENCY;
    load->endpoint = endpoint;
    load->server = server;
    load->plan = *plan;
    load->region_key = region_key;
    load->slot_count = echoed ? 1 : perf_plan_depth(plan);
    bool has_spare = echoed || plan->test == PERF_ATOMIC;
    size_t memory_bytes = (load->slot_count + has_spare) * plan->message_bytes + 1;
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
    if (plan->test == PERF_ATOMIC) {
        load->ones = (void *)load->echo;
        for (size_t i = 0; i < plan->message_bytes / sizeof *load->ones; i++)
            load->ones[i] = 1;
    }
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

static size_t index_of(const struct load *load, const struct load_slot *slot)
{
    return (size_t)(slot - load->slots);
}

static int post_message(const struct load *load, struct load_slot *slot, uint32_t flags)
{
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = load->server,
                                         .buffer = slot->buffer,
                                         .length = load->plan.message_bytes,
                                         .tag = slot->number,
                                         .context = slot,
                                         .flags = flags,
                                         .channel = PERF_DATA_CHANNEL};
    return sleet_post_send(load->endpoint, &request);
}

static int post_read(const struct load *load, struct load_slot *slot, uint32_t flags)
{
    struct sleet_read_request request = {.size = sizeof request,
                                         .peer = load->server,
                                         .key = load->region_key,
                                         .offset = index_of(load, slot) * load->plan.message_bytes,
                                         .buffer = slot->buffer,
                                         .length = load->plan.message_bytes,
                                         .context = slot,
                                         .flags = flags};
    return sleet_post_read(load->endpoint, &request);
}

static int post_write(const struct load *load, struct load_slot *slot, uint32_t flags)
{
    struct sleet_write_request request = {.size = sizeof request,
                                          .peer = load->server,
                                          .key = load->region_key,
                                          .offset = index_of(load, slot) * load->plan.message_bytes,
                                          .buffer = slot->buffer,
                                          .length = load->plan.message_bytes,
                                          .data = slot->number,
                                          .context = slot,
                                          .flags = flags | (load->plan.verify ? SLEET_DATA : 0)};
    return sleet_post_write(load->endpoint, &request);
}

static int post_atomic(const struct load *load, struct load_slot *slot, uint32_t flags)
{
    struct sleet_atomic_request request = {.size = sizeof request,
                                           .peer = load->server,
                                           .key = load->region_key,
                                           .operands = load->ones,
                                           .result = slot->buffer,
                                           .count = load->plan.message_bytes / sizeof *load->ones,
                                           .context = slot,
                                           .flags = flags,
                                           .function = SLEET_ADD,
                                           .type = SLEET_UINT64};
    return sleet_post_atomic(load->endpoint, &request);
}

static int send_one(struct load *load, struct load_slot *slot, bool more)
{
    static int (*const post[])(const struct load *, struct load_slot *, uint32_t) = {
        [PERF_BANDWIDTH] = post_message, [PERF_LATENCY] = post_message, [PERF_RATE] = post_message,
        [PERF_READ] = post_read,         [PERF_WRITE] = post_write,     [PERF_ATOMIC] = post_atomic,
    };
    const struct perf_plan *plan = &load->plan;
    slot->number = load->messages_sent++;
    slot->operations = 1;
    load->number_digest += pattern_digest(slot->number);
    /* For what fetches, this is a pattern that the server has nowhere, so a byte left out shows. */
    bool fetches = plan->test == PERF_READ || plan->test == PERF_ATOMIC;
    if (plan->verify)
        pattern_fill(slot->buffer, plan->message_bytes, slot->number + fetches * PERF_MAX_DEPTH);
    if (plan->test == PERF_LATENCY || (plan->test == PERF_WRITE && plan->verify)) {
        slot->operations++;
        int status =
            sleet_receive(load->endpoint, load->server, load->echo,
                          plan->test == PERF_LATENCY ? plan->message_bytes : 0, slot->number, slot);
        if (status < 0)
            return status;
    }
    slot->sent_ns = monotonic_ns();
    return post[plan->test](load, slot, more ? SLEET_MORE : 0);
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

static size_t counters_checked(const struct perf_plan *plan)
{
    return plan->verify ? plan->message_bytes / sizeof(uint64_t) : 1;
}

static void check_fetched(struct load *load, const struct load_slot *slot)
{
    const struct perf_plan *plan = &load->plan;
    if (plan->test == PERF_READ && plan->verify)
        load->wrong_echoes +=
            !pattern_matches(slot->buffer, plan->message_bytes, index_of(load, slot));
    const uint64_t *counts = (void *)slot->buffer;
    for (size_t i = 0; plan->test == PERF_ATOMIC && i < counters_checked(plan); i++)
        load->fetched_digest += pattern_digest(counts[i] - pattern_first_count(i));
}

void load_complete(struct load *load, const struct sleet_completion *completion, uint64_t now_ns)
{
    struct load_slot *slot = completion->context;
    uint64_t length = load->plan.message_bytes;
    bool echoed = load->plan.test == PERF_LATENCY,
         received = completion->operation == SLEET_RECEIVE;
    if (echoed && received) {
        record(load, 2 * length, (now_ns - slot->sent_ns) / 2);
        if (completion->length != length ||
            (load->plan.verify && !pattern_matches(load->echo, length, slot->number)))
            load->wrong_echoes++;
    } else if (!echoed && !received) {
        record(load, length, now_ns - slot->sent_ns);
        check_fetched(load, slot);
    }
    if (--slot->operations == 0)
        load->idle[load->idle_count++] = slot;
}

bool load_drained(const struct load *load)
{
    return load->idle_count == load->slot_count;
}

bool load_agrees(const struct load *load, const struct perf_result *result)
{
    if (result->messages != load->messages_sent)
        return false;
    if (load->plan.test == PERF_ATOMIC)
        return load->fetched_digest == counters_checked(&load->plan) * load->number_digest;
    return !perf_plan_shows_each(&load->plan) || result->number_digest == load->number_digest;
}
