#include "provider/peers.h"

#include <inttypes.h>
#include <stdlib.h>

#include "provider/av.h"

static bool grow(struct provider_endpoint *endpoint, size_t capacity)
{
    sleet_peer *peers = reallocarray(endpoint->peers, capacity, sizeof *peers);
    if (!peers)
        return false;
    for (size_t i = endpoint->peer_capacity; i < capacity; i++)
        peers[i] = SLEET_ANY_PEER;
    endpoint->peers = peers;
    endpoint->peer_capacity = capacity;
    return true;
}

int provider_peer_add(struct provider_endpoint *endpoint, fi_addr_t address, sleet_peer *peer)
{
    const struct sleet_name *name = provider_av_name(endpoint->av, address);
    if (!name) {
        PROVIDER_WARN(FI_LOG_EP_DATA, "address %" PRIu64 " is not in the address vector\n",
                      address);
        return -FI_EINVAL;
    }
    if (address >= endpoint->peer_capacity && !grow(endpoint, endpoint->av->capacity))
        return -FI_ENOMEM;
    struct sleet_error why;
    int status = sleet_peer_add_name(endpoint->sleet, name, peer, &why);
    if (status != SLEET_OK) {
        PROVIDER_WARN(FI_LOG_EP_DATA, "%s\n", why.reason);
        return -provider_errno(status);
    }
    endpoint->peers[address] = *peer;
    return 0;
}

void provider_peer_forget(struct provider_endpoint *endpoint, fi_addr_t address)
{
    if (address >= endpoint->peer_capacity || endpoint->peers[address] == SLEET_ANY_PEER)
        return;
    sleet_peer_remove(endpoint->sleet, endpoint->peers[address]);
    endpoint->peers[address] = SLEET_ANY_PEER;
}
