#include "cli/perf/session.h"

#include <stdlib.h>
#include <string.h>

#include "cli/perf/pattern.h"

/* Up to this much is touched before the test, to keep page faults out of it. More is left to the
 * first message, so that a request alone cannot make the server take much memory or time. */
enum { PREFAULT_BYTES = 64 << 20 };

struct session *session_new(sleet_endpoint *endpoint, sleet_peer client)
{
    struct session *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (struct session){.endpoint = endpoint,
                                .client = client,
                                .address = "a client",
                                .heard_ns = monotonic_ns(),
                                .messages_announced = UINT64_MAX};
    list_init(&session->link);
    struct sleet_peer_status status = {.size = sizeof status};
    if (sleet_peer_query(endpoint, client, &status) >= 0)
        sleet_name_format(&status.name, session->address);
    session->tenant = status.tenant;
    return session;
}

void session_free(struct session *session)
{
    list_remove(&session->link);
    free(session->memory);
    free(session->slots);
    free(session);
}

/* Every byte that a client can fetch is written first, or it would see what earlier tests left. */
static void prepare_memory(const struct session *session)
{
    const struct perf_plan *plan = &session->plan;
    uint64_t memory_bytes = perf_plan_memory_bytes(plan);
    if (plan->test == PERF_READ) {
        for (size_t i = 0; i < perf_plan_depth(plan); i++)
            pattern_fill(session->memory + i * plan->message_bytes, plan->message_bytes, i);
    } else if (plan->test == PERF_ATOMIC) {
        uint64_t *counters = (void *)session->memory;
        for (size_t i = 0; i < memory_bytes / sizeof *counters; i++)
            counters[i] = pattern_first_count(i);
    } else if (memory_bytes <= PREFAULT_BYTES) {
        memset(session->memory, 1, memory_bytes);
    }
}

bool session_allocate(struct session *session)
{
    const struct perf_plan *plan = &session->plan;
    /* A client of remote memory sends no message. One receive still waits, since its failure is
     * how the session learns that the client has died or lost its key. */
    size_t slot_count = perf_plan_is_remote(plan) ? 1 : perf_plan_depth(plan);
    session->memory = malloc(perf_plan_memory_bytes(plan) + 1);
    session->slots = calloc(slot_count, sizeof *session->slots);
    if (!session->memory || !session->slots)
        return false;
    session->slot_count = slot_count;
    for (size_t i = 0; i < slot_count; i++)
        session->slots[i] =
            (struct session_slot){session, session->memory + i * plan->message_bytes};
    prepare_memory(session);
    return true;
}

static int count_posted(struct session *session, int status)
{
    session->operations += status >= 0;
    return status;
}

static int post_receive(struct session_slot *slot)
{
    struct session *session = slot->session;
    const struct perf_plan *plan = &session->plan;
    struct sleet_receive_request request = {.size = sizeof request,
                                            .peer = session->client,
                                            .buffer = slot->buffer,
                                            .length =
                                                perf_plan_is_remote(plan) ? 0 : plan->message_bytes,
                                            .ignore = UINT64_MAX,
                                            .context = slot,
                                            .channel = PERF_DATA_CHANNEL};
    return count_posted(session, sleet_post_receive(session->endpoint, &request));
}

static int register_region(struct session *session)
{
    enum perf_test test = session->plan.test;
    struct sleet_region region = {.size = sizeof region,
                                  .buffer = session->memory,
                                  .length = perf_plan_memory_bytes(&session->plan),
                                  .flags = (test == PERF_WRITE ? 0 : SLEET_REGION_READ) |
                                           (test == PERF_READ ? 0 : SLEET_REGION_WRITE),
                                  .tenant = session->tenant};
    int status = sleet_region_register(session->endpoint, &region, &session->region_key);
    session->has_region = status >= 0;
    return status;
}

int session_start(struct session *session)
{
    session->state = SESSION_RUNNING;
    session->start_ns = session->heard_ns = monotonic_ns();
    int status = perf_plan_is_remote(&session->plan) ? register_region(session) : SLEET_OK;
    for (size_t i = 0; i < session->slot_count && status >= 0; i++)
        status = post_receive(&session->slots[i]);
    return status;
}

static void check_message(struct session *session, const unsigned char *bytes, uint64_t length,
                          uint64_t number)
{
    session->result.messages++;
    session->result.number_digest += pattern_digest(number);
    if (length != session->plan.message_bytes ||
        (session->plan.verify && !pattern_matches(bytes, length, number)))
        session->result.wrong_messages++;
}

int session_complete(const struct sleet_completion *completion)
{
    struct session_slot *slot = completion->context;
    struct session *session = slot->session;
    session->operations--;
    if (session->state == SESSION_STOPPED || completion->status < 0)
        return completion->status;
    if (completion->operation == SLEET_SEND || perf_plan_is_remote(&session->plan))
        return post_receive(slot);
    check_message(session, slot->buffer, completion->length, completion->tag);
    if (session->plan.test != PERF_LATENCY)
        return post_receive(slot);
    return count_posted(session, sleet_send(session->endpoint, session->client, slot->buffer,
                                            completion->length, completion->tag, slot));
}

int session_take_notice(struct session *session, const struct sleet_completion *notice)
{
    if (session->plan.test != PERF_WRITE || notice->tag != session->region_key)
        return SLEET_OK;
    check_message(session, session->memory + notice->offset, notice->length, notice->data);
    struct sleet_send_request receipt = {.size = sizeof receipt,
                                         .peer = session->client,
                                         .tag = notice->data,
                                         .flags = SLEET_COPY | SLEET_QUIET,
                                         .channel = PERF_DATA_CHANNEL};
    return sleet_post_send(session->endpoint, &receipt);
}

struct session *session_of(const struct sleet_completion *completion)
{
    const struct session_slot *slot = completion->context;
    return slot->session;
}

bool session_has_all(const struct session *session)
{
    if (perf_plan_is_remote(&session->plan))
        return session->messages_announced != UINT64_MAX;
    return session->result.messages >= session->messages_announced;
}

static void withdraw_region(struct session *session)
{
    if (session->has_region)
        sleet_region_deregister(session->endpoint, session->region_key);
    session->has_region = false;
}

void session_conclude(struct session *session)
{
    const struct perf_plan *plan = &session->plan;
    struct perf_result *result = &session->result;
    withdraw_region(session);
    if (plan->test == PERF_ATOMIC) {
        const uint64_t *counters = (void *)session->memory;
        result->messages = counters[0] - pattern_first_count(0);
        for (size_t i = 1; i < plan->message_bytes / sizeof *counters; i++)
            result->wrong_messages += counters[i] - pattern_first_count(i) != result->messages;
    } else if (!perf_plan_shows_each(plan)) {
        result->messages = session->messages_announced;
    }
}

void session_stop(struct session *session)
{
    session->state = SESSION_STOPPED;
    withdraw_region(session);
    for (size_t i = 0; i < session->slot_count; i++)
        sleet_cancel(session->endpoint, &session->slots[i]);
}
