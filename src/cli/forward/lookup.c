#include "cli/forward/lookup.h"

#include "io/resolve.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct lookup {
    struct list member, waiters;
    struct lookups *lookups;
    struct event *finished;
    int descriptor;
    atomic_int holders; /* the thread and the loop */
    char address[TARGET_TEXT_BYTES];

    /* The thread's, until it sets `status`. */
    struct identity found;
    struct sleet_error error;
    atomic_int status;
};

static void release(struct lookup *lookup)
{
    if (atomic_fetch_sub(&lookup->holders, 1) > 1)
        return;
    if (lookup->descriptor >= 0)
        close(lookup->descriptor);
    free(lookup);
}

static void *look_up(void *argument)
{
    struct lookup *lookup = argument;
    lookup->status = resolve_address(lookup->address, &lookup->found, &lookup->error);
    eventfd_write(lookup->descriptor, 1);
    release(lookup);
    return NULL;
}

static void forget(struct lookup *lookup)
{
    list_remove(&lookup->member);
    budget_give(lookup->lookups->budget, RESOURCE_LOOKUPS, 1);
    if (lookup->finished)
        event_free(lookup->finished);
    release(lookup);
}

static void on_finished(evutil_socket_t unused, short what, void *argument)
{
    (void)unused, (void)what;
    struct lookup *lookup = argument;
    bool found = lookup->status == SLEET_OK;
    for (struct list *member; (member = list_pop(&lookup->waiters));) {
        struct lookup_waiter *waiter = CONTAINER_OF(member, struct lookup_waiter, member);
        waiter->done(waiter, found ? &lookup->found : NULL, found ? NULL : lookup->error.reason);
    }
    forget(lookup);
}

static struct lookup *begin(struct lookups *lookups, const char address[TARGET_TEXT_BYTES])
{
    struct lookup *lookup =
        budget_room(lookups->budget, RESOURCE_LOOKUPS) ? calloc(1, sizeof *lookup) : NULL;
    if (!lookup)
        return NULL;
    budget_take(lookups->budget, RESOURCE_LOOKUPS, 1);
    list_append(&lookups->running, &lookup->member);
    list_init(&lookup->waiters);
    lookup->lookups = lookups;
    memcpy(lookup->address, address, sizeof lookup->address);
    lookup->descriptor = eventfd(0, EFD_CLOEXEC);
    if (lookup->descriptor >= 0)
        lookup->finished =
            event_new(lookups->events, lookup->descriptor, EV_READ, on_finished, lookup);
    lookup->holders = 2;
    pthread_t thread;
    if (lookup->finished && event_add(lookup->finished, NULL) == 0 &&
        pthread_create(&thread, NULL, look_up, lookup) == 0) {
        pthread_detach(thread);
        return lookup;
    }
    lookup->holders = 1;
    forget(lookup);
    return NULL;
}

bool lookups_start(struct lookups *lookups, const char *host, struct lookup_waiter *waiter)
{
    char address[TARGET_TEXT_BYTES] = {0};
    snprintf(address, sizeof address, "[%s]:0", host);
    struct lookup *lookup = NULL;
    LIST_FOR_EACH (member, &lookups->running)
        if (strcmp(CONTAINER_OF(member, struct lookup, member)->address, address) == 0)
            lookup = CONTAINER_OF(member, struct lookup, member);
    if (!lookup)
        lookup = begin(lookups, address);
    if (lookup)
        list_append(&lookup->waiters, &waiter->member);
    return lookup;
}

void lookups_abandon(struct lookups *lookups)
{
    LIST_FOR_EACH (member, &lookups->running)
        forget(CONTAINER_OF(member, struct lookup, member));
}
