/* What the provider remembers of an operation until it completes.
 *
 * An operation whose success nobody hears of, such as a plain inject, has no record: it goes to
 * Sleet with SLEET_QUIET and the application's own context. Every other has its record as its
 * context. Records are used again, so the steady state allocates nothing. */
#pragma once

#include <stdlib.h>
#include <sys/queue.h>

#include "provider/staging.h"

struct provider_operation {
    TAILQ_ENTRY(provider_operation) link;
    void *context;
    uint64_t kind; /* the flags of its completion; 0 if it gives none, not even for a failure */
    bool silent;   /* its success goes to no queue */
    struct provider_staging *staging;
    char *shared_buffer; /* under FI_MULTI_RECV */

    /* A list of remote segments makes one operation of Sleet's for each. */
    size_t parts_left;
    size_t length_so_far;
    int status_so_far;
};

TAILQ_HEAD(provider_operation_list, provider_operation);

struct provider_operations {
    struct provider_operation_list under_way; /* oldest first */
    struct provider_operation_list spare;
    size_t count; /* of both */
};

void provider_operations_init(struct provider_operations *operations);

/* Only after Sleet has let go of the buffers. */
void provider_operations_free(struct provider_operations *operations);

/* Adds a spare record. Fails only without memory. */
bool provider_operations_grow(struct provider_operations *operations);

/* NULL without memory. The caller fills in all but the link. */
static inline struct provider_operation *
provider_operation_take(struct provider_operations *operations)
{
    if (TAILQ_EMPTY(&operations->spare) && !provider_operations_grow(operations))
        return NULL;
    struct provider_operation *operation = TAILQ_FIRST(&operations->spare);
    TAILQ_REMOVE(&operations->spare, operation, link);
    TAILQ_INSERT_TAIL(&operations->under_way, operation, link);
    return operation;
}

/* Frees its staging too. NULL is allowed. */
static inline void provider_operation_end(struct provider_operations *operations,
                                          struct provider_operation *operation)
{
    if (!operation)
        return;
    if (operation->staging) {
        free(operation->staging);
        operation->staging = NULL;
    }
    TAILQ_REMOVE(&operations->under_way, operation, link);
    TAILQ_INSERT_HEAD(&operations->spare, operation, link);
}
