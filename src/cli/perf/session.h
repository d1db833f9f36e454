/* The server's half of one test: receives the messages, checks them, and echoes them if asked.
 *
 * A session outlives its test. The endpoint owns a buffer until its operation completes, which
 * for a message from a killed client is when the endpoint gives that client up. */
#pragma once

#include "cli/perf/protocol.h"

struct session_slot {
    struct session *session;
    unsigned char *buffer;
};

struct session {
    sleet_endpoint *endpoint;
    sleet_peer client;
    struct perf_plan plan;
    struct perf_result result;
    bool stopped;
    size_t operations; /* posted and not yet completed */
    unsigned char *memory;
    size_t slot_count;
    struct session_slot slots[];
};

uint64_t session_memory_bytes(const struct perf_plan *plan);

/* NULL without memory. */
struct session *session_new(sleet_endpoint *endpoint, sleet_peer client,
                            const struct perf_plan *plan);
/* The endpoint must be closed first, or the session have no operations left. */
void session_free(struct session *session);

/* These return a status. */
int session_start(struct session *session);
int session_complete(const struct sleet_completion *completion);

/* The session that an operation on the data channel belongs to. */
struct session *session_of(const struct sleet_completion *completion);

/* Takes back the receives that it can, and posts no more. */
void session_stop(struct session *session);
