/* An endpoint's answers to `sleet top`, in the form of watch_format.h.
 *
 * The helper thread hears the doorbell and writes the file, without the lock. What needs the lock
 * is cut into slices. A program that spins hardly ever leaves the lock free, so each slice is
 * filled by whichever thread holds it next, and nobody waits for it. */
#pragma once

#include "endpoint/watch_format.h"
#include "ops/engine.h"

#include <stdatomic.h>

enum { WATCH_SLICE_BYTES = 65536 };

enum watch_task { WATCH_NOTHING, WATCH_REPORT_PEERS, WATCH_REPORT_PATHS, WATCH_STOP_COUNTING };

struct watch_slice {
    enum watch_task task;
    uint32_t cursor; /* among the peers */
    bool is_last;
    size_t length;
    uint8_t bytes[WATCH_SLICE_BYTES];
};

/* All but the first two are the helper's own. */
struct watch {
    atomic_bool slice_wanted;  /* while it is set, the slice is the lock holder's */
    struct watch_slice *slice; /* NULL while nobody watches */
    int file;                  /* these three are -1 if the endpoint cannot be watched */
    int doorbell[2];
    enum watch_task asked;
    uint64_t due_ns;
    uint64_t began_ns;
    uint64_t rests_until_ns;
    struct watch_head head;
};

/* ---- watch.c ---- */

/* If that fails, the endpoint merely cannot be watched. */
void watch_open(struct watch *watch, const struct identity *identity);
void watch_close_descriptors(struct watch *watch);

/* For the helper, without the lock, when the doorbell has rung or `due_ns` has come. */
void watch_attend(sleet_endpoint *endpoint);

/* ---- watch_slice.c ---- */

/* With the lock, when a slice is wanted. */
void watch_fill_slice(struct watch *watch, struct engine *engine);
