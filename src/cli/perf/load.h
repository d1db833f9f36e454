/* The client's half of a test: posts messages or operations, times them, and checks what comes
 * back. */
#pragma once

#include "cli/histogram.h"
#include "cli/perf/protocol.h"

/* The messages that finished in some span of time. */
struct load_tally {
    uint64_t message_bytes; /* echoes included */
    /* Latency test: half of each round trip. Others: from each post to its completion. */
    struct histogram times_ns;
};

struct load_slot {
    unsigned char *buffer;
    uint64_t number;
    uint64_t sent_ns;
    unsigned operations; /* its own, and the receive of an echo or of a verified write's receipt */
};

struct load {
    sleet_endpoint *endpoint;
    sleet_peer server;
    struct perf_plan plan;
    uint64_t region_key;
    unsigned char *memory;
    unsigned char *echo;
    uint64_t *ones; /* the operands of an atomic */
    struct load_slot *slots;
    struct load_slot **idle; /* a stack, so that warm buffers are used again first */
    size_t slot_count, idle_count;

    uint64_t messages_sent;
    uint64_t number_digest;
    uint64_t wrong_echoes;   /* or reads */
    uint64_t fetched_digest; /* of what atomics fetched, which must be each number once */
    struct load_tally total, interval;
};

/* NULL without memory. */
struct load *load_new(sleet_endpoint *endpoint, sleet_peer server, const struct perf_plan *plan,
                      uint64_t region_key);
/* The endpoint must be closed first, or have none of the load's operations left. */
void load_free(struct load *load);

/* Sends as many messages as the plan allows to be under way. Returns a status. */
int load_send(struct load *load);
/* Takes the successful completion of an operation on the data channel. */
void load_complete(struct load *load, const struct sleet_completion *completion, uint64_t now_ns);
bool load_drained(const struct load *load);
/* Whether, by the server's result and our own, each message or operation took effect once. */
bool load_agrees(const struct load *load, const struct perf_result *result);
