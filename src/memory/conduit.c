/* The conduit of a real endpoint. */
#include "memory/conduit.h"

#include "io/clock.h"
#include "sleet/tenant.h"
#include "wire/name.h"

static uint64_t now_ns(void *owner)
{
    (void)owner;
    return monotonic_ns();
}

static int peer_add(void *owner, sleet_tenant tenant, const struct identity *identity,
                    sleet_peer *peer)
{
    struct sleet_name name;
    name_write(&name, identity);
    return sleet_tenant_add_peer(owner, tenant, &name, peer, NULL);
}

static int peer_remove(void *owner, sleet_peer peer)
{
    return sleet_peer_remove(owner, peer);
}

static int peer_query(void *owner, sleet_peer peer, struct sleet_peer_status *status)
{
    return sleet_peer_query(owner, peer, status);
}

static int post_send(void *owner, const struct sleet_send_request *request)
{
    return sleet_post_send(owner, request);
}

static int post_receive(void *owner, const struct sleet_receive_request *request)
{
    return sleet_post_receive(owner, request);
}

static int post_read(void *owner, const struct sleet_read_request *request)
{
    return sleet_post_read(owner, request);
}

static int post_write(void *owner, const struct sleet_write_request *request)
{
    return sleet_post_write(owner, request);
}

static int cancel(void *owner, void *context)
{
    return sleet_cancel(owner, context);
}

static int region_register(void *owner, const struct sleet_region *region, uint64_t *key)
{
    return sleet_region_register(owner, region, key);
}

static int region_deregister(void *owner, uint64_t key)
{
    return sleet_region_deregister(owner, key);
}

struct conduit conduit_of_endpoint(sleet_endpoint *endpoint)
{
    static const struct conduit_calls CALLS = {
        now_ns,    peer_add,   peer_remove, peer_query,      post_send,        post_receive,
        post_read, post_write, cancel,      region_register, region_deregister};
    return (struct conduit){&CALLS, endpoint};
}
