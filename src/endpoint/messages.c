/* Posting sends and receives, and deciding which sends wait to share a packet. */
#include "endpoint/endpoint.h"

#include "endpoint/sized.h"

/* With this much queued, more company gains nothing. */
static const uint64_t MOST_HELD_BYTES = 48 * KIBIBYTE;

/* A program that only sends still needs its acknowledgements read. */
static const uint64_t LONGEST_UNATTENDED_NS = 50 * MICROSECOND;

/* A program that sends a few messages and then computes would have them wait for the helper. Each
 * time that happens more of a run goes at once, and with time fewer again. */
enum { MOST_SENDS_AT_ONCE = 64 };
static const uint64_t PACKING_MEMORY_NS = 20 * MILLISECOND;

void packing_note_stranded(sleet_endpoint *endpoint)
{
    endpoint->packing.sends_at_once =
        min_u64(endpoint->packing.sends_at_once * 4, MOST_SENDS_AT_ONCE);
    endpoint->packing.changed_ns = endpoint->engine.transport.now_ns;
}

static bool should_hold(sleet_endpoint *endpoint, uint32_t flags, const struct send_run *run)
{
    struct packing *packing = &endpoint->packing;
    uint64_t now_ns = endpoint->engine.transport.now_ns;
    if (packing->sends_at_once > 1 && now_ns - packing->changed_ns > PACKING_MEMORY_NS) {
        packing->sends_at_once /= 2;
        packing->changed_ns = now_ns;
    }
    return (flags & SLEET_MORE || run->sends > packing->sends_at_once) &&
           run->unsent_bytes < MOST_HELD_BYTES;
}

static void attend_if_neglected(sleet_endpoint *endpoint)
{
    uint64_t attended_ns = atomic_load_explicit(&endpoint->attended_ns, memory_order_relaxed);
    if (excess(endpoint->engine.transport.now_ns, attended_ns) > LONGEST_UNATTENDED_NS)
        progress_attend(endpoint);
}

int packing_leave(sleet_endpoint *endpoint, int status, uint32_t flags, const struct send_run *run)
{
    if (status == SLEET_OK && should_hold(endpoint, flags, run)) {
        endpoint->packing.holding = true;
    } else {
        progress_flush(endpoint);
        endpoint->just_delivered = false;
    }
    attend_if_neglected(endpoint);
    endpoint_leave(endpoint);
    return status;
}

int sleet_post_send(sleet_endpoint *endpoint, const struct sleet_send_request *request)
{
    int status = endpoint_enter_with(endpoint, request, sizeof *request);
    if (status != SLEET_OK)
        return status;
    struct send_run run;
    status = engine_post_send(&endpoint->engine, request, &run);
    return packing_leave(endpoint, status, request->flags, &run);
}

static const struct sleet_receive_request *
complete_request(const struct sleet_receive_request *request, struct sleet_receive_request *spare)
{
    return sized_complete(request, offsetof(struct sleet_receive_request, least_room), spare,
                          sizeof *spare);
}

int sleet_post_receive(sleet_endpoint *endpoint, const struct sleet_receive_request *request)
{
    struct sleet_receive_request spare;
    request = complete_request(request, &spare);
    int status = request ? endpoint_enter(endpoint) : SLEET_ERROR_INVALID;
    if (status != SLEET_OK)
        return status;
    bool had_output = transport_has_output(&endpoint->engine.transport);
    status = engine_post_receive(&endpoint->engine, request);
    /* A pull goes at once, so that the body can come while the program does something else. */
    if (!had_output)
        progress_flush(endpoint);
    endpoint_leave(endpoint);
    return status;
}

int sleet_send(sleet_endpoint *endpoint, sleet_peer peer, const void *buffer, size_t length,
               uint64_t tag, void *context)
{
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = peer,
                                         .buffer = buffer,
                                         .length = length,
                                         .tag = tag,
                                         .context = context};
    return sleet_post_send(endpoint, &request);
}

int sleet_receive(sleet_endpoint *endpoint, sleet_peer peer, void *buffer, size_t length,
                  uint64_t tag, void *context)
{
    struct sleet_receive_request request = {.size = sizeof request,
                                            .peer = peer,
                                            .buffer = buffer,
                                            .length = length,
                                            .tag = tag,
                                            .context = context};
    return sleet_post_receive(endpoint, &request);
}

int sleet_peek(sleet_endpoint *endpoint, const struct sleet_receive_request *request,
               struct sleet_completion *found)
{
    struct sleet_receive_request spare;
    request = complete_request(request, &spare);
    int status = found && request ? endpoint_enter(endpoint) : SLEET_ERROR_INVALID;
    if (status != SLEET_OK)
        return status;
    progress_attend(endpoint);
    status = engine_peek(&endpoint->engine, request, found);
    endpoint_leave(endpoint);
    return status;
}

int sleet_cancel(sleet_endpoint *endpoint, void *context)
{
    int status = endpoint_enter(endpoint);
    if (status != SLEET_OK)
        return status;
    status = engine_cancel(&endpoint->engine, context);
    endpoint_leave(endpoint);
    return status;
}
