/* What a perf client and server say to each other.
 *
 * Control messages are JSON objects on their own channel, each with a "type":
 *
 *     client                                              server
 *     request {version, test, size, depth, nanoseconds,   ->
 *              verify}                                    <-  accept {key}, or refuse {reason}
 *     alive, several times a second                       ->
 *     finish {messages}                                   ->
 *                                                         <-  result {...}, once all have arrived
 *
 * Either side may give up: the client by closing, the server with a refuse at any time. Test
 * messages travel on the data channel, tagged with their number from 0. `depth` is optional.
 *
 * For a test of remote memory, `key` opens a region until the test ends:
 *
 *     read     a place for each read under way, filled with the pattern of its index
 *     write    a place for each write under way. A verified write has its number as its data, and
 *              the server frees the place with an empty message that has that tag
 *     atomic   one row of 64-bit counters, to each of which every operation adds 1 */
#pragma once

#include <jansson.h>
#include <sleet/remote.h>
#include <stdbool.h>
#include <stdint.h>

#include "io/clock.h"

#define PERF_DEFAULT_PORT "7533"
#define PERF_ALIVE_INTERVAL_NS (250 * MILLISECOND)

enum {
    PERF_PROTOCOL_VERSION = 1,
    PERF_DATA_CHANNEL = 0,
    PERF_CONTROL_CHANNEL = 1,
    PERF_CONTROL_BYTES = 1024,
    /* Fills 100 Gbit/s at a round trip of 600 us, yet drains within a second at 100 Mbit/s. */
    PERF_WINDOW_BYTES = 8 << 20,
    PERF_MAX_DEPTH = 1024,
};

/* Also what a release without remote memory says of those tests. */
#define PERF_MALFORMED "the request is malformed"

enum perf_test { PERF_BANDWIDTH, PERF_LATENCY, PERF_RATE, PERF_READ, PERF_WRITE, PERF_ATOMIC };

/* What the client asks for. */
struct perf_plan {
    enum perf_test test;
    uint64_t message_bytes;
    uint64_t depth; /* 0 to leave it to perf_plan_depth() */
    uint64_t duration_ns;
    bool verify;
};

/* What the server saw. */
struct perf_result {
    uint64_t messages;
    uint64_t wrong_messages; /* of the wrong length or, if verified, with a wrong byte */
    uint64_t number_digest;  /* the sum of pattern_digest() over the messages' numbers */
    uint64_t packets_resent;
};

const char *perf_test_name(enum perf_test test);
bool perf_test_parse(const char *name, enum perf_test *test);
uint64_t perf_test_default_bytes(enum perf_test test);

/* NULL, or why there can be no such test. */
const char *perf_plan_fault(const struct perf_plan *plan);

static inline bool perf_plan_is_remote(const struct perf_plan *plan)
{
    return plan->test >= PERF_READ;
}

/* Whether the server's program sees each message or write, and so can count them. */
bool perf_plan_shows_each(const struct perf_plan *plan);
/* Whether both sides poll, because a sleep would be most of what is measured. */
bool perf_plan_polls(const struct perf_plan *plan);
/* "messages" or "operations". */
const char *perf_plan_unit(const struct perf_plan *plan);

/* How many messages of a test may be under way, and so how many buffers each side needs. */
size_t perf_plan_depth(const struct perf_plan *plan);
/* What the server needs. */
uint64_t perf_plan_memory_bytes(const struct perf_plan *plan);

json_t *perf_plan_encode(const struct perf_plan *plan);
/* Trusts nothing in the request. If it is unusable, says why in `error`. */
bool perf_plan_decode(json_t *request, struct perf_plan *plan, struct sleet_error *error);

json_t *perf_accept_encode(const struct perf_plan *plan, uint64_t region_key);
bool perf_accept_decode(json_t *message, const struct perf_plan *plan, uint64_t *region_key);

json_t *perf_result_encode(const struct perf_result *result);
bool perf_result_decode(json_t *message, struct perf_result *result);

/* Sends a copy and releases `message`. Only a failure completes, with a NULL context. */
int perf_control_send(sleet_endpoint *endpoint, sleet_peer peer, json_t *message);

/* Awaits one control message. The completion's context is `buffer`. */
int perf_control_receive(sleet_endpoint *endpoint, sleet_peer peer,
                         char buffer[PERF_CONTROL_BYTES]);

/* The message that such a completion brought, or NULL if it is not JSON. */
json_t *perf_control_parse(const struct sleet_completion *completion);
bool perf_control_is(const json_t *message, const char *type);
