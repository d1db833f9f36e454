/* The public calls for remote memory. */
#include "endpoint/endpoint.h"

#include "endpoint/sized.h"

int sleet_region_register(sleet_endpoint *endpoint, const struct sleet_region *region,
                          uint64_t *key)
{
    int status = key && sized_is_readable(region, sizeof *region) ? endpoint_enter(endpoint)
                                                                  : SLEET_ERROR_INVALID;
    if (status != SLEET_OK)
        return status;
    status = engine_region_register(&endpoint->engine, region, key);
    endpoint_leave(endpoint);
    return status;
}

int sleet_region_deregister(sleet_endpoint *endpoint, uint64_t key)
{
    int status = endpoint_enter(endpoint);
    if (status != SLEET_OK)
        return status;
    status = engine_region_deregister(&endpoint->engine, key);
    endpoint_leave(endpoint);
    return status;
}

int sleet_post_write(sleet_endpoint *endpoint, const struct sleet_write_request *request)
{
    int status = sized_is_readable(request, sizeof *request)
                     ? packing_enter(endpoint, request->peer)
                     : SLEET_ERROR_INVALID;
    if (status != SLEET_OK)
        return status;
    struct send_run run;
    status = engine_post_write(&endpoint->engine, request, &run);
    return packing_leave(endpoint, status, request->flags, &run);
}

int sleet_post_read(sleet_endpoint *endpoint, const struct sleet_read_request *request)
{
    int status = sized_is_readable(request, sizeof *request)
                     ? packing_enter(endpoint, request->peer)
                     : SLEET_ERROR_INVALID;
    if (status != SLEET_OK)
        return status;
    struct send_run run;
    status = engine_post_read(&endpoint->engine, request, &run);
    return packing_leave(endpoint, status, request->flags, &run);
}

int sleet_post_atomic(sleet_endpoint *endpoint, const struct sleet_atomic_request *request)
{
    int status = sized_is_readable(request, sizeof *request)
                     ? packing_enter(endpoint, request->peer)
                     : SLEET_ERROR_INVALID;
    if (status != SLEET_OK)
        return status;
    struct send_run run;
    status = engine_post_atomic(&endpoint->engine, request, &run);
    return packing_leave(endpoint, status, request->flags, &run);
}

int sleet_write(sleet_endpoint *endpoint, sleet_peer peer, uint64_t key, uint64_t offset,
                const void *buffer, size_t length, void *context)
{
    struct sleet_write_request request = {.size = sizeof request,
                                          .peer = peer,
                                          .key = key,
                                          .offset = offset,
                                          .buffer = buffer,
                                          .length = length,
                                          .context = context};
    return sleet_post_write(endpoint, &request);
}

int sleet_read(sleet_endpoint *endpoint, sleet_peer peer, uint64_t key, uint64_t offset,
               void *buffer, size_t length, void *context)
{
    struct sleet_read_request request = {.size = sizeof request,
                                         .peer = peer,
                                         .key = key,
                                         .offset = offset,
                                         .buffer = buffer,
                                         .length = length,
                                         .context = context};
    return sleet_post_read(endpoint, &request);
}

int sleet_flush(sleet_endpoint *endpoint, sleet_peer peer, void *context)
{
    int status = endpoint_enter(endpoint);
    if (status != SLEET_OK)
        return status;
    status = engine_flush(&endpoint->engine, peer, context);
    progress_flush(endpoint);
    endpoint_leave(endpoint);
    return status;
}
