#include "sim/conduit.h"

static struct engine *engine_of(void *owner)
{
    const struct sim_conduit *place = owner;
    return sim_engine(place->network, place->host);
}

#define ON_ENGINE(function, ...) \
    (engine_of(owner) ? function(engine_of(owner), __VA_ARGS__) : SLEET_ERROR_INVALID)

static uint64_t now_ns(void *owner)
{
    return sim_now_ns(((const struct sim_conduit *)owner)->network);
}

static int peer_add(void *owner, sleet_tenant tenant, const struct identity *identity,
                    sleet_peer *peer)
{
    return ON_ENGINE(engine_tenant_add_peer, tenant, identity, peer);
}

static int peer_remove(void *owner, sleet_peer peer)
{
    return ON_ENGINE(engine_peer_remove, peer);
}

static int peer_query(void *owner, sleet_peer peer, struct sleet_peer_status *status)
{
    return ON_ENGINE(engine_peer_query, peer, status);
}

static int post_send(void *owner, const struct sleet_send_request *request)
{
    return ON_ENGINE(engine_post_send, request, &(struct send_run){0});
}

static int post_receive(void *owner, const struct sleet_receive_request *request)
{
    return ON_ENGINE(engine_post_receive, request);
}

static int post_read(void *owner, const struct sleet_read_request *request)
{
    return ON_ENGINE(engine_post_read, request, &(struct send_run){0});
}

static int post_write(void *owner, const struct sleet_write_request *request)
{
    return ON_ENGINE(engine_post_write, request, &(struct send_run){0});
}

static int cancel(void *owner, void *context)
{
    return ON_ENGINE(engine_cancel, context);
}

static int region_register(void *owner, const struct sleet_region *region, uint64_t *key)
{
    return ON_ENGINE(engine_region_register, region, key);
}

static int region_deregister(void *owner, uint64_t key)
{
    return ON_ENGINE(engine_region_deregister, key);
}

struct conduit conduit_of_sim(struct sim_conduit *place)
{
    static const struct conduit_calls CALLS = {
        now_ns,    peer_add,   peer_remove, peer_query,      post_send,        post_receive,
        post_read, post_write, cancel,      region_register, region_deregister};
    return (struct conduit){&CALLS, place};
}
