/* A completion queue. Reading it polls the endpoints that are bound to it. An endpoint has one
 * stream of completions but may have two queues, so what a read finds for the other queue, or has
 * no room for, goes to a backlog. */
#pragma once

#include <string.h>

#include "provider/backlog.h"
#include "provider/waitable.h"

struct provider_cq {
    struct provider_waitable waitable;
    struct provider_backlog backlog;
    size_t entry_bytes;
    atomic_bool signaled;
    char last_detail[SLEET_REASON_BYTES];
};

/* The application's arrays, as one read fills them. */
struct provider_reading {
    struct provider_cq *cq;
    char *entries;
    fi_addr_t *sources; /* may be NULL */
    size_t capacity;
    size_t count;
};

int provider_cq_open(struct fid_domain *parent, struct fi_cq_attr *attributes,
                     struct fid_cq **handle, void *context);

/* The caller holds the domain's lock, and has reserved room in the backlog. */
void provider_cq_push(struct provider_cq *cq, const struct provider_completion *completion);

static inline void provider_reading_add(struct provider_reading *reading,
                                        const struct fi_cq_tagged_entry *entry, fi_addr_t source)
{
    size_t entry_bytes = reading->cq->entry_bytes;
    char *place = reading->entries + reading->count * entry_bytes;
    /* MPI's format is the whole entry. By member, it goes there straight from the registers. */
    if (entry_bytes == sizeof *entry)
        *(struct fi_cq_tagged_entry *)(void *)place = (struct fi_cq_tagged_entry){
            entry->op_context, entry->flags, entry->len, entry->buf, entry->data, entry->tag};
    else
        memcpy(place, entry, entry_bytes);
    if (reading->sources)
        reading->sources[reading->count] = source;
    reading->count++;
}
