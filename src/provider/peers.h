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

/* Tells the endpoint of an entry. Under FI_SOURCE it must know a peer before that one calls. */
void provider_peer_introduce(struct provider_endpoint *endpoint, fi_addr_t address);

/* The way back, under FI_SOURCE. FI_ADDR_NOTAVAIL for a peer that is not in the vector. */
fi_addr_t provider_peer_address(const struct provider_endpoint *endpoint, sleet_peer peer);

void provider_peers_free(struct provider_endpoint *endpoint);

/* Operations under way go on: Open MPI empties its address vector before it closes. */
void provider_peer_forget(struct provider_endpoint *endpoint, fi_addr_t address);
