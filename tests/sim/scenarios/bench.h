/* What the scenario tests share: a network with applications that make single transfers or keep up
 * streams. Every bound in those tests is in virtual time. */
#pragma once

#include "sim/network.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { BENCH_BUFFER_BYTES = 32 << 20, STREAM_MESSAGE_BYTES = 256 << 10, STREAM_DEPTH = 8 };

#define assert_below(value, limit) assert_in_range((uint64_t)(value), 0, (uint64_t)(limit)-1)
#define assert_at_least(value, least) \
    assert_in_range((uint64_t)(value), (uint64_t)(least), UINT64_MAX)

/* The context of one operation. */
struct outcome {
    bool done;
    int status;
    uint64_t done_ns;
    sleet_peer peer;
    struct stream *stream; /* if it is to be posted again */
};

/* Endless messages from one host to another. */
struct stream {
    sleet_peer peer;
    bool stopped;
    struct outcome sends;
    struct outcome receives;
};

struct bench {
    struct sim_setup setup;
    struct sim_host_setup host;
    struct sim_network *network;
    const struct outcome *awaited;
};

/* cmocka's fixtures. The setups start as two hosts with 100 Gbit/s links and four spines of 10
 * Gbit/s between them, 2 us a link; a test may change them before it builds the bench. */
int bench_set_up(void **state);
int bench_tear_down(void **state);
#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_set_up, bench_tear_down)

/* Makes the network, in place of any earlier one, and starts every host. */
void bench_build(struct bench *bench);
void bench_start_host(struct bench *bench, uint32_t host);

sleet_peer bench_peer(struct bench *bench, uint32_t host, uint32_t other);
struct sleet_peer_status bench_status(struct bench *bench, uint32_t host, sleet_peer peer);
size_t bench_live_bytes(const struct bench *bench, uint32_t host);
const struct counters *bench_counters(const struct bench *bench, uint32_t host);

/* The bytes are shared and unchecked. `outcome` may be NULL for an operation that must succeed. */
void bench_send(struct bench *bench, uint32_t host, sleet_peer peer, size_t length, uint64_t tag,
                struct outcome *outcome);
void bench_receive(struct bench *bench, uint32_t host, sleet_peer peer, uint64_t tag,
                   struct outcome *outcome);

void bench_run(struct bench *bench, uint64_t duration_ns);

/* Fails unless the operation completes within the limit. Returns its status. */
int bench_await(struct bench *bench, const struct outcome *outcome, uint64_t limit_ns);

/* Sends one message to a waiting receive, and returns the time until it was received. */
uint64_t bench_transfer(struct bench *bench, uint32_t from, sleet_peer peer, uint32_t to,
                        size_t length);

void bench_start_stream(struct bench *bench, struct stream *stream, uint32_t from, sleet_peer peer,
                        uint32_t to);

/* Runs for that long with fresh port statistics, and returns what the host received in Mbit/s. */
uint64_t bench_goodput(struct bench *bench, uint32_t host, uint64_t duration_ns);

/* What went up from leaf 0 through this spine since then, in percent of what all carried. */
uint64_t bench_spine_percent(const struct bench *bench, uint32_t spine);

static inline struct sim_ports whole_spine(uint32_t spine)
{
    return sim_uplink(SIM_ALL, spine, SIM_BOTH);
}
