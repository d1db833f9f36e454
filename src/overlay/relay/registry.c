#include "overlay/relay/registry.h"

#include "wire/srou.h"

struct lease {
    struct list link;
    struct address advertised;
    struct whereabouts whereabouts;
    uint64_t ends_ns;
};

uint64_t address_hash(const struct address *address, uint64_t seed)
{
    uint64_t halves[2];
    memcpy(halves, address->host.bytes, sizeof halves);
    return scramble(scramble(scramble(seed ^ halves[0]) ^ halves[1]) ^ address->port);
}

void registry_init(struct registry *registry, uint64_t seed)
{
    *registry = (struct registry){.lock = PTHREAD_MUTEX_INITIALIZER, .leases.seed = seed};
    list_init(&registry->by_age);
}

static uint64_t key_of(const struct registry *registry, const struct address *advertised)
{
    return address_hash(advertised, registry->leases.seed);
}

static void expire(struct registry *registry, uint64_t now_ns)
{
    LIST_FOR_EACH (link, &registry->by_age) {
        struct lease *lease = CONTAINER_OF(link, struct lease, link);
        if (lease->ends_ns > now_ns)
            return;
        list_remove(link);
        map_remove(&registry->leases, &registry->pool, key_of(registry, &lease->advertised), lease);
        pool_give(&registry->pool, lease, sizeof *lease);
        registry->count--;
    }
}

void registry_free(struct registry *registry)
{
    expire(registry, NEVER);
    pool_drain(&registry->pool);
    pthread_mutex_destroy(&registry->lock);
}

static struct lease *add(struct registry *registry, uint64_t key)
{
    struct lease *lease =
        registry->count < MAX_REGISTRATIONS ? pool_take(&registry->pool, sizeof *lease) : NULL;
    if (!lease || !map_put(&registry->leases, &registry->pool, key, lease)) {
        pool_give(&registry->pool, lease, sizeof *lease);
        return NULL;
    }
    list_init(&lease->link);
    registry->count++;
    return lease;
}

bool registry_put(struct registry *registry, const struct address *advertised,
                  const struct whereabouts *whereabouts, uint64_t now_ns)
{
    pthread_mutex_lock(&registry->lock);
    expire(registry, now_ns);
    uint64_t key = key_of(registry, advertised);
    struct lease *lease = map_get(&registry->leases, key);
    if (!lease)
        lease = add(registry, key);
    if (lease) {
        lease->advertised = *advertised;
        lease->whereabouts = *whereabouts;
        lease->ends_ns = now_ns + REGISTRATION_SECONDS * SECOND;
        list_move_to_end(&registry->by_age, &lease->link);
    }
    pthread_mutex_unlock(&registry->lock);
    return lease;
}

bool registry_find(struct registry *registry, const struct address *advertised,
                   struct whereabouts *whereabouts, uint64_t now_ns)
{
    if (!registry->count)
        return false;
    pthread_mutex_lock(&registry->lock);
    expire(registry, now_ns);
    const struct lease *lease = map_get(&registry->leases, key_of(registry, advertised));
    bool found = lease && address_equals(&lease->advertised, advertised);
    if (found)
        *whereabouts = lease->whereabouts;
    pthread_mutex_unlock(&registry->lock);
    return found;
}

size_t registry_count(struct registry *registry, uint64_t now_ns)
{
    pthread_mutex_lock(&registry->lock);
    expire(registry, now_ns);
    size_t count = registry->count;
    pthread_mutex_unlock(&registry->lock);
    return count;
}
