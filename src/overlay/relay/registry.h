/* Where one tenant's endpoints can really be reached. Any thread may call these. */
#pragma once

#include "base/address.h"
#include "base/list.h"
#include "base/map.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_REGISTRATIONS = 16384 };

struct whereabouts {
    struct address observed;
    struct host local; /* the address of ours that it talks to */
};

struct registry {
    pthread_mutex_t lock;
    struct pool pool;
    struct map leases;
    struct list by_age;
    atomic_uint count; /* read without the lock, which most packets then never take */
};

/* `seed` is secret. */
void registry_init(struct registry *registry, uint64_t seed);
void registry_free(struct registry *registry);

/* Makes or renews a lease of REGISTRATION_SECONDS. False if there is no room. */
MUST_CHECK bool registry_put(struct registry *registry, const struct address *advertised,
                             const struct whereabouts *whereabouts, uint64_t now_ns);
MUST_CHECK bool registry_find(struct registry *registry, const struct address *advertised,
                              struct whereabouts *whereabouts, uint64_t now_ns);

/* The leases that have not run out. */
size_t registry_count(struct registry *registry, uint64_t now_ns);

/* Not for secrets, but hard to make collide without the seed. */
uint64_t address_hash(const struct address *address, uint64_t seed);
