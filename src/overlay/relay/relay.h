/* A running relay: its sockets, and a thread with a pipeline for each worker. These calls are for
 * one thread at a time. */
#pragma once

#include "overlay/relay/sockets.h"

struct relay {
    struct relay_sockets sockets;
    struct relay_rules rules;
    struct worker *workers[MAX_WORKERS];
    size_t worker_count;
    int stop_descriptor;
    atomic_bool stopping;
};

/* Starts a worker for each listening socket, which must be open. Of `setup`, it takes `forwards`,
 * `seed` and `answer`. False, with errno set, if it cannot; then call relay_stop(). */
bool relay_start(struct relay *relay, const struct pipeline_setup *setup);

/* Between one vector and the next, puts `rules` in force, and leaves the old ones there to free. */
void relay_swap_rules(struct relay *relay, struct relay_rules *rules);

/* Waits for each worker's vector, so whatever has been sent is counted. */
struct relay_counters relay_read_counters(struct relay *relay);

/* Ends the workers. Their counters can still be read, until relay_free(). */
void relay_stop(struct relay *relay);
void relay_free(struct relay *relay);
