#include "cli/perf/protocol.h"

#include <stdio.h>
#include <string.h>

enum {
    /* Up to this, a read or a write is timed alone unless a depth is asked for. */
    SMALL_OPERATION_BYTES = 4096,
    /* The gap between two messages longer than this is too short to be worth a second buffer. */
    SINGLE_BUFFER_BYTES = 256 << 20,
};

static const char *const test_names[] = {
    [PERF_BANDWIDTH] = "bandwidth", [PERF_LATENCY] = "latency", [PERF_RATE] = "rate",
    [PERF_READ] = "read",           [PERF_WRITE] = "write",     [PERF_ATOMIC] = "atomic",
};

const char *perf_test_name(enum perf_test test)
{
    return test_names[test];
}

bool perf_test_parse(const char *name, enum perf_test *test)
{
    for (size_t i = 0; i < ARRAY_LENGTH(test_names); i++) {
        if (strcmp(name, test_names[i]) == 0) {
            *test = (enum perf_test)i;
            return true;
        }
    }
    return false;
}

uint64_t perf_test_default_bytes(enum perf_test test)
{
    return test == PERF_BANDWIDTH || test == PERF_READ || test == PERF_WRITE ? MEBIBYTE : 8;
}

const char *perf_plan_fault(const struct perf_plan *plan)
{
    uint64_t bytes = plan->message_bytes;
    if (plan->test == PERF_ATOMIC && (bytes == 0 || bytes % 8 || bytes > SLEET_MAX_ATOMIC_BYTES))
        return "an atomic's --size must be a multiple of 8, from 8 to 16KiB";
    if (plan->test == PERF_LATENCY && plan->depth)
        return "a latency test sends one message at a time, and takes no --depth";
    if (plan->depth > PERF_MAX_DEPTH ||
        (plan->depth > 1 && bytes > 2 * SINGLE_BUFFER_BYTES / plan->depth))
        return "--depth may be at most 1024, and times --size at most 512MiB";
    return NULL;
}

bool perf_plan_shows_each(const struct perf_plan *plan)
{
    return !perf_plan_is_remote(plan) || (plan->test == PERF_WRITE && plan->verify);
}

static bool is_small_operation(const struct perf_plan *plan)
{
    return plan->test == PERF_ATOMIC ||
           (perf_plan_is_remote(plan) && plan->message_bytes <= SMALL_OPERATION_BYTES);
}

bool perf_plan_polls(const struct perf_plan *plan)
{
    return plan->test == PERF_LATENCY || plan->test == PERF_RATE || is_small_operation(plan);
}

const char *perf_plan_unit(const struct perf_plan *plan)
{
    return perf_plan_is_remote(plan) ? "operations" : "messages";
}

size_t perf_plan_depth(const struct perf_plan *plan)
{
    if (plan->depth)
        return plan->depth;
    if (plan->message_bytes > SINGLE_BUFFER_BYTES || is_small_operation(plan))
        return 1;
    /* In a latency test, the second buffer takes the next message while an echo holds the first. */
    if (plan->test == PERF_LATENCY || plan->message_bytes > PERF_WINDOW_BYTES / 2)
        return 2;
    if (plan->message_bytes < PERF_WINDOW_BYTES / PERF_MAX_DEPTH)
        return PERF_MAX_DEPTH;
    return PERF_WINDOW_BYTES / plan->message_bytes;
}

uint64_t perf_plan_memory_bytes(const struct perf_plan *plan)
{
    return (plan->test == PERF_ATOMIC ? 1 : perf_plan_depth(plan)) * plan->message_bytes;
}

json_t *perf_plan_encode(const struct perf_plan *plan)
{
    return json_pack("{ss si ss sI sI sI sb}", "type", "request", "version", PERF_PROTOCOL_VERSION,
                     "test", perf_test_name(plan->test), "size", (json_int_t)plan->message_bytes,
                     "depth", (json_int_t)plan->depth, "nanoseconds", (json_int_t)plan->duration_ns,
                     "verify", plan->verify);
}

bool perf_plan_decode(json_t *request, struct perf_plan *plan, struct sleet_error *error)
{
    if (json_integer_value(json_object_get(request, "version")) != PERF_PROTOCOL_VERSION) {
        snprintf(error->reason, sizeof error->reason,
                 "it speaks version %d of the perf protocol; run the same release on both hosts",
                 PERF_PROTOCOL_VERSION);
        return false;
    }
    const char *test;
    json_int_t size, depth = 0, nanoseconds;
    int verify;
    if (json_unpack(request, "{ss sI s?I sI sb}", "test", &test, "size", &size, "depth", &depth,
                    "nanoseconds", &nanoseconds, "verify", &verify) != 0 ||
        !perf_test_parse(test, &plan->test) || size < 0 || nanoseconds <= 0) {
        snprintf(error->reason, sizeof error->reason, PERF_MALFORMED);
        return false;
    }
    plan->message_bytes = (uint64_t)size;
    plan->duration_ns = (uint64_t)nanoseconds;
    plan->depth = (uint64_t)depth;
    plan->verify = verify;
    const char *fault = perf_plan_fault(plan);
    if (fault)
        snprintf(error->reason, sizeof error->reason, "%s", fault);
    return !fault;
}

json_t *perf_accept_encode(const struct perf_plan *plan, uint64_t region_key)
{
    return json_pack("{ss so*}", "type", "accept", "key",
                     perf_plan_is_remote(plan) ? json_integer((json_int_t)region_key) : NULL);
}

bool perf_accept_decode(json_t *message, const struct perf_plan *plan, uint64_t *region_key)
{
    const json_t *key = json_object_get(message, "key");
    *region_key = (uint64_t)json_integer_value(key);
    return json_is_integer(key) || !perf_plan_is_remote(plan);
}

json_t *perf_result_encode(const struct perf_result *result)
{
    return json_pack("{ss sI sI sI sI}", "type", "result", "messages", (json_int_t)result->messages,
                     "wrong_messages", (json_int_t)result->wrong_messages, "number_digest",
                     (json_int_t)result->number_digest, "packets_resent",
                     (json_int_t)result->packets_resent);
}

bool perf_result_decode(json_t *message, struct perf_result *result)
{
    json_int_t messages, wrong, digest, resent;
    if (json_unpack(message, "{sI sI sI sI}", "messages", &messages, "wrong_messages", &wrong,
                    "number_digest", &digest, "packets_resent", &resent) != 0)
        return false;
    *result = (struct perf_result){.messages = (uint64_t)messages,
                                   .wrong_messages = (uint64_t)wrong,
                                   .number_digest = (uint64_t)digest,
                                   .packets_resent = (uint64_t)resent};
    return true;
}

int perf_control_send(sleet_endpoint *endpoint, sleet_peer peer, json_t *message)
{
    char text[PERF_CONTROL_BYTES];
    size_t length = json_dumpb(message, text, sizeof text, JSON_COMPACT);
    json_decref(message);
    if (length == 0)
        return SLEET_ERROR_NO_MEMORY;
    if (length > sizeof text)
        return SLEET_ERROR_LIMIT;
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = peer,
                                         .buffer = text,
                                         .length = length,
                                         .flags = SLEET_COPY | SLEET_QUIET | SLEET_ORDERED,
                                         .channel = PERF_CONTROL_CHANNEL};
    return sleet_post_send(endpoint, &request);
}

int perf_control_receive(sleet_endpoint *endpoint, sleet_peer peer, char buffer[PERF_CONTROL_BYTES])
{
    struct sleet_receive_request request = {.size = sizeof request,
                                            .peer = peer,
                                            .buffer = buffer,
                                            .length = PERF_CONTROL_BYTES,
                                            .ignore = UINT64_MAX,
                                            .context = buffer,
                                            .channel = PERF_CONTROL_CHANNEL};
    return sleet_post_receive(endpoint, &request);
}

json_t *perf_control_parse(const struct sleet_completion *completion)
{
    return json_loadb(completion->context, completion->length, 0, NULL);
}

bool perf_control_is(const json_t *message, const char *type)
{
    const char *found = json_string_value(json_object_get(message, "type"));
    return found && strcmp(found, type) == 0;
}
