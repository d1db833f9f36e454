/* From an address vector's entries to an endpoint's Sleet peers. A job inserts every rank and talks
 * to few, so a peer is added on first use. The caller holds the domain's lock. */
#pragma once

#include "provider/endpoint.h"

int provider_peer_add(struct provider_endpoint *endpoint, fi_addr_t address, sleet_peer *peer);

static inline int provider_peer_find(struct provider_endpoint *endpoint, fi_addr_t address,
                                     sleet_peer *peer)
{
    if (address >= endpoint->peer_capacity || endpoint->peers[address] == SLEET_ANY_PEER)
        return provider_peer_add(endpoint, address, peer);
    *peer = endpoint->peers[address];
    return 0;
}

/* Operations under way go on: Open MPI empties its address vector before it closes. */
void provider_peer_forget(struct provider_endpoint *endpoint, fi_addr_t address);
