#include "provider/registry.h"

#include <pthread.h>

#include "provider/endpoint.h"
#include "provider/set.h"

static struct provider_set endpoints;
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_registry(void)
{
    pthread_mutex_lock(&registry_lock);
}

static void unlock_registry(void)
{
    pthread_mutex_unlock(&registry_lock);
}

/* A forked child comes here too when it exits, and must not find the lock taken. */
static void hold_lock_across_forks(void)
{
    pthread_atfork(lock_registry, unlock_registry, unlock_registry);
}

int provider_registry_add(struct provider_endpoint *endpoint)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hold_lock_across_forks);
    lock_registry();
    int result = provider_set_add(&endpoints, endpoint);
    unlock_registry();
    return result;
}

void provider_registry_remove(struct provider_endpoint *endpoint)
{
    lock_registry();
    provider_set_remove(&endpoints, endpoint);
    unlock_registry();
}

void provider_registry_stop_all(void)
{
    lock_registry();
    for (size_t i = 0; i < endpoints.count; i++)
        provider_endpoint_stop_at_exit(endpoints.members[i]);
    unlock_registry();
}
