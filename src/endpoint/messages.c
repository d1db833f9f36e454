/* Posting sends and receives. */
#include "endpoint/endpoint.h"

#include "endpoint/sized.h"

KEPT_APART static int post_in_line(sleet_endpoint *endpoint,
                                   const struct sleet_send_request *request)
{
    packing_choose_way(endpoint, request->peer);
    struct send_run run;
    int status = engine_post_send(&endpoint->engine, request, &run);
    return packing_leave(endpoint, status, request->flags, &run);
}

FLATTENED KEPT_APART int sleet_post_send(sleet_endpoint *endpoint,
                                         const struct sleet_send_request *request)
{
    int status =
        sized_is_readable(request, sizeof *request) ? endpoint_lock(endpoint) : SLEET_ERROR_INVALID;
    if (status != SLEET_OK)
        return status;
    if (!engine_send_at_once(&endpoint->engine, request))
        return post_in_line(endpoint, request);
    packing_leave_for_neighbour(endpoint);
    return SLEET_OK;
}

static const struct sleet_receive_request *
complete_request(const struct sleet_receive_request *request, struct sleet_receive_request *spare)
{
    return sized_complete(request, offsetof(struct sleet_receive_request, least_room), spare,
                          sizeof *spare);
}

FLATTENED KEPT_APART int sleet_post_receive(sleet_endpoint *endpoint,
                                            const struct sleet_receive_request *request)
{
    struct sleet_receive_request spare;
    request = complete_request(request, &spare);
    int status = request ? endpoint_lock(endpoint) : SLEET_ERROR_INVALID;
    if (status != SLEET_OK)
        return status;
    if (!endpoint->glances_left)
        progress_read_clock(endpoint);
    bool had_output = transport_has_output(&endpoint->engine.transport);
    status = engine_post_receive(&endpoint->engine, request);
    progress_settle(endpoint);
    /* A pull goes at once, so that the body can come while the program does something else. */
    if (!had_output && transport_has_output(&endpoint->engine.transport)) {
        progress_read_clock(endpoint);
        progress_flush(endpoint);
    }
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
