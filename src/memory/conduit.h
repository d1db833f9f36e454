/* What chains and collectives need of an endpoint. They are state machines that post through a
 * conduit and are handed its completions, so a real endpoint and a simulated host run the same
 * code. Each call is as its namesake in the public API. */
#pragma once

#include "base/address.h"
#include "sleet/remote.h"

struct conduit_calls {
    uint64_t (*now_ns)(void *owner);
    int (*peer_add)(void *owner, sleet_tenant tenant, const struct identity *identity,
                    sleet_peer *peer);
    int (*peer_remove)(void *owner, sleet_peer peer);
    int (*peer_query)(void *owner, sleet_peer peer, struct sleet_peer_status *status);
    int (*post_send)(void *owner, const struct sleet_send_request *request);
    int (*post_receive)(void *owner, const struct sleet_receive_request *request);
    int (*post_read)(void *owner, const struct sleet_read_request *request);
    int (*post_write)(void *owner, const struct sleet_write_request *request);
    int (*cancel)(void *owner, void *context);
    int (*region_register)(void *owner, const struct sleet_region *region, uint64_t *key);
    int (*region_deregister)(void *owner, uint64_t key);
};

struct conduit {
    const struct conduit_calls *calls;
    void *owner;
};

/* As in CONDUIT_CALL(&conduit, post_send, &request). */
#define CONDUIT_CALL(conduit, call, ...) (conduit)->calls->call((conduit)->owner, ##__VA_ARGS__)

struct conduit conduit_of_endpoint(sleet_endpoint *endpoint);
