#include "provider/peers.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "provider/av.h"

struct source {
    sleet_peer peer;
    fi_addr_t address;
    size_t entries; /* of the vector that lead to this peer */
};

static int compare_sources(const void *left, const void *right)
{
    sleet_peer first = ((const struct source *)left)->peer;
    sleet_peer second = ((const struct source *)right)->peer;
    return first < second ? -1 : first > second;
}

static struct source *find_source(const struct provider_endpoint *endpoint, sleet_peer peer)
{
    struct source **node =
        tfind(&(struct source){.peer = peer}, &endpoint->sources, compare_sources);
    return node ? *node : NULL;
}

static bool remember_source(struct provider_endpoint *endpoint, sleet_peer peer, fi_addr_t address)
{
    struct source *source = find_source(endpoint, peer);
    if (source) {
        source->entries++;
        return true;
    }
    source = malloc(sizeof *source);
    if (!source)
        return false;
    *source = (struct source){peer, address, 1};
    if (tsearch(source, &endpoint->sources, compare_sources))
        return true;
    free(source);
    return false;
}

static void forget_source(struct provider_endpoint *endpoint, sleet_peer peer)
{
    struct source *source = find_source(endpoint, peer);
    if (!source)
        return;
    if (--source->entries == 0) {
        tdelete(source, &endpoint->sources, compare_sources);
        free(source);
        return;
    }
    for (fi_addr_t other = 0; endpoint->peers[source->address] != peer; other++)
        source->address = other;
}

fi_addr_t provider_peer_address(const struct provider_endpoint *endpoint, sleet_peer peer)
{
    const struct source *source = find_source(endpoint, peer);
    return source ? source->address : FI_ADDR_NOTAVAIL;
}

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
    if ((endpoint->caps & FI_SOURCE) && !remember_source(endpoint, *peer, address)) {
        sleet_peer_remove(endpoint->sleet, *peer);
        return -FI_ENOMEM;
    }
    endpoint->peers[address] = *peer;
    return 0;
}

/* An entry that cannot be added fails again, and says so, when it is used. */
void provider_peer_introduce(struct provider_endpoint *endpoint, fi_addr_t address)
{
    sleet_peer peer;
    if ((endpoint->caps & FI_SOURCE) && provider_av_name(endpoint->av, address))
        provider_peer_find(endpoint, address, &peer);
}

void provider_peer_forget(struct provider_endpoint *endpoint, fi_addr_t address)
{
    if (address >= endpoint->peer_capacity || endpoint->peers[address] == SLEET_ANY_PEER)
        return;
    sleet_peer peer = endpoint->peers[address];
    endpoint->peers[address] = SLEET_ANY_PEER;
    forget_source(endpoint, peer);
    sleet_peer_remove(endpoint->sleet, peer);
}

void provider_peers_free(struct provider_endpoint *endpoint)
{
    tdestroy(endpoint->sources, free);
    free(endpoint->peers);
}
