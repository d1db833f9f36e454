/* The client's half of a test: sends the messages, times them, and checks echoes. */
#pragma once

#include "cli/histogram.h"
#include "cli/perf/protocol.h"

/* The messages that finished in some span of time. */
struct load_tally {
    uint64_t message_bytes; /* echoes included */
    /* Latency test: half of each round trip. Others: from each send to its completion. */
    struct histogram times_ns;
};

struct load_slot {
    unsigned char *buffer;
    uint64_t number;
    uint64_t sent_ns;
    unsigned operations; /* its send, and in a latency test the receive of its echo */
};

struct load {
    sleet_endpoint *endpoint;
    sleet_peer server;
    struct perf_plan plan;
    unsigned char *memory;
    unsigned char *echo;
    struct load_slot *slots;
    struct load_slot **idle; /* a stack, so that warm buffers are used again first */
    size_t slot_count, idle_count;

    uint64_t messages_sent;
    uint64_t number_digest;
    uint64_t wrong_echoes;
    struct load_tally total, interval;
};

/* NULL without memory. */
struct load *load_new(sleet_endpoint *endpoint, sleet_peer server, const struct perf_plan *plan);
/* The endpoint must be closed first, or have none of the load's operations left. */
void load_free(struct load *load);

/* Sends as many messages as the plan allows to be under way. Returns a status. */
int load_send(struct load *load);
/* Takes the successful completion of an operation on the data channel. */
void load_complete(struct load *load, const struct sleet_completion *completion, uint64_t now_ns);
bool load_drained(const struct load *load);
