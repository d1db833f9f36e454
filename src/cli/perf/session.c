#include "cli/perf/session.h"

#include <stdlib.h>
#include <string.h>

#include "cli/perf/pattern.h"

/* Up to this much is touched before the test, to keep page faults out of it. More is left to the
 * first message, so that a request alone cannot make the server take much memory or time. */
enum { PREFAULT_BYTES = 64 << 20 };

uint64_t session_memory_bytes(const struct perf_plan *plan)
{
    return perf_plan_depth(plan) * plan->message_bytes;
}

struct session *session_new(sleet_endpoint *endpoint, sleet_peer client,
                            const struct perf_plan *plan)
{
    size_t slot_count = perf_plan_depth(plan), memory_bytes = session_memory_bytes(plan);
    struct session *session = malloc(sizeof *session + slot_count * sizeof session->slots[0]);
    unsigned char *memory = malloc(memory_bytes + 1);
    if (!session || !memory) {
        free(session);
        free(memory);
        return NULL;
    }
    if (memory_bytes <= PREFAULT_BYTES)
        memset(memory, 1, memory_bytes);
    *session = (struct session){.endpoint = endpoint,
                                .client = client,
                                .plan = *plan,
                                .memory = memory,
                                .slot_count = slot_count};
    for (size_t i = 0; i < slot_count; i++)
        session->slots[i] = (struct session_slot){session, memory + i * plan->message_bytes};
    return session;
}

void session_free(struct session *session)
{
    if (session)
        free(session->memory);
    free(session);
}

static int count_posted(struct session *session, int status)
{
    session->operations += status >= 0;
    return status;
}

static int post_receive(struct session_slot *slot)
{
    struct session *session = slot->session;
    struct sleet_receive_request request = {.size = sizeof request,
                                            .peer = session->client,
                                            .buffer = slot->buffer,
                                            .length = session->plan.message_bytes,
                                            .ignore = UINT64_MAX,
                                            .context = slot,
                                            .channel = PERF_DATA_CHANNEL};
    return count_posted(session, sleet_post_receive(session->endpoint, &request));
}

int session_start(struct session *session)
{
    int status = SLEET_OK;
    for (size_t i = 0; i < session->slot_count && status >= 0; i++)
        status = post_receive(&session->slots[i]);
    return status;
}

static void check_message(struct session_slot *slot, const struct sleet_completion *message)
{
    struct session *session = slot->session;
    session->result.messages++;
    session->result.number_digest += pattern_digest(message->tag);
    if (message->length != session->plan.message_bytes ||
        (session->plan.verify && !pattern_matches(slot->buffer, message->length, message->tag)))
        session->result.wrong_messages++;
}

int session_complete(const struct sleet_completion *completion)
{
    struct session_slot *slot = completion->context;
    struct session *session = slot->session;
    session->operations--;
    if (session->stopped || completion->status < 0)
        return completion->status;
    if (completion->operation == SLEET_SEND)
        return post_receive(slot);
    check_message(slot, completion);
    if (session->plan.test != PERF_LATENCY)
        return post_receive(slot);
    return count_posted(session, sleet_send(session->endpoint, session->client, slot->buffer,
                                            completion->length, completion->tag, slot));
}

struct session *session_of(const struct sleet_completion *completion)
{
    const struct session_slot *slot = completion->context;
    return slot->session;
}

void session_stop(struct session *session)
{
    session->stopped = true;
    for (size_t i = 0; i < session->slot_count; i++)
        sleet_cancel(session->endpoint, &session->slots[i]);
}
