#include "bench.h"

#include <stdlib.h>

enum { TRANSFER_TAG = 1000, STREAM_TAG };

static const uint64_t TRANSFER_LIMIT_NS = 5 * SECOND;

static uint8_t source[BENCH_BUFFER_BYTES];
static uint8_t sink[BENCH_BUFFER_BYTES];

static void on_completion(void *context, uint32_t host, const struct sleet_completion *completion)
{
    struct bench *bench = context;
    struct outcome *outcome = completion->context;
    if (!outcome || outcome->stream) {
        assert_int_equal(completion->status, SLEET_OK);
        if (outcome && completion->operation == SLEET_RECEIVE)
            bench_receive(bench, host, SLEET_ANY_PEER, STREAM_TAG, outcome);
        else if (outcome && !outcome->stream->stopped)
            bench_send(bench, host, outcome->stream->peer, STREAM_MESSAGE_BYTES, STREAM_TAG,
                       outcome);
        return;
    }
    assert_false(outcome->done);
    *outcome = (struct outcome){true, completion->status, sim_now_ns(bench->network),
                                completion->peer, NULL};
    if (outcome == bench->awaited)
        sim_interrupt(bench->network);
}

int bench_set_up(void **state)
{
    struct bench *bench = calloc(1, sizeof *bench);
    if (!bench)
        return -1;
    sim_setup_init(&bench->setup);
    bench->setup.uplink_bits_per_second = 10 * GIGABIT;
    bench->setup.link_delay_ns = 2 * MICROSECOND;
    bench->setup.on_completion = on_completion;
    bench->setup.context = bench;
    sim_host_setup_init(&bench->host);
    *state = bench;
    return 0;
}

int bench_tear_down(void **state)
{
    struct bench *bench = *state;
    size_t leaked_bytes = 0;
    for (uint32_t host = 0; bench->network && host < bench->setup.hosts; host++)
        leaked_bytes += sim_stop_host(bench->network, host);
    sim_destroy(bench->network);
    free(bench);
    return leaked_bytes ? -1 : 0;
}

void bench_build(struct bench *bench)
{
    sim_destroy(bench->network);
    bench->network = sim_create(&bench->setup);
    assert_non_null(bench->network);
    for (uint32_t host = 0; host < bench->setup.hosts; host++)
        bench_start_host(bench, host);
}

void bench_start_host(struct bench *bench, uint32_t host)
{
    assert_true(sim_start_host(bench->network, host, &bench->host));
}

sleet_peer bench_peer(struct bench *bench, uint32_t host, uint32_t other)
{
    struct identity address = sim_address(other, 0);
    sleet_peer peer;
    assert_int_equal(engine_peer_add(sim_engine(bench->network, host), &address, &peer), SLEET_OK);
    return peer;
}

struct sleet_peer_status bench_status(struct bench *bench, uint32_t host, sleet_peer peer)
{
    struct sleet_peer_status status;
    assert_int_equal(engine_peer_query(sim_engine(bench->network, host), peer, &status), SLEET_OK);
    return status;
}

size_t bench_live_bytes(const struct bench *bench, uint32_t host)
{
    return sim_inspect(bench->network, host)->pool.live_bytes;
}

const struct counters *bench_counters(const struct bench *bench, uint32_t host)
{
    return &sim_inspect(bench->network, host)->counters;
}

void bench_send(struct bench *bench, uint32_t host, sleet_peer peer, size_t length, uint64_t tag,
                struct outcome *outcome)
{
    struct sleet_send_request request = {
        .peer = peer, .buffer = source, .length = length, .tag = tag, .context = outcome};
    struct send_run run;
    assert_true(length <= sizeof source);
    assert_int_equal(engine_post_send(sim_engine(bench->network, host), &request, &run), SLEET_OK);
}

void bench_receive(struct bench *bench, uint32_t host, sleet_peer peer, uint64_t tag,
                   struct outcome *outcome)
{
    struct sleet_receive_request request = {
        .peer = peer, .buffer = sink, .length = sizeof sink, .tag = tag, .context = outcome};
    assert_int_equal(engine_post_receive(sim_engine(bench->network, host), &request), SLEET_OK);
}

void bench_run(struct bench *bench, uint64_t duration_ns)
{
    assert_int_not_equal(sim_run(bench->network, sim_now_ns(bench->network) + duration_ns),
                         SIM_NO_MEMORY);
}

int bench_await(struct bench *bench, const struct outcome *outcome, uint64_t limit_ns)
{
    bench->awaited = outcome;
    if (!outcome->done)
        bench_run(bench, limit_ns);
    bench->awaited = NULL;
    assert_true(outcome->done);
    return outcome->status;
}

uint64_t bench_transfer(struct bench *bench, uint32_t from, sleet_peer peer, uint32_t to,
                        size_t length)
{
    uint64_t start_ns = sim_now_ns(bench->network);
    struct outcome sent = {0};
    struct outcome received = {0};
    bench_receive(bench, to, SLEET_ANY_PEER, TRANSFER_TAG, &received);
    bench_send(bench, from, peer, length, TRANSFER_TAG, &sent);
    assert_int_equal(bench_await(bench, &sent, TRANSFER_LIMIT_NS), SLEET_OK);
    assert_int_equal(bench_await(bench, &received, TRANSFER_LIMIT_NS), SLEET_OK);
    return received.done_ns - start_ns;
}

void bench_start_stream(struct bench *bench, struct stream *stream, uint32_t from, sleet_peer peer,
                        uint32_t to)
{
    *stream = (struct stream){.peer = peer, .sends.stream = stream, .receives.stream = stream};
    for (size_t count = 0; count < STREAM_DEPTH; count++) {
        bench_receive(bench, to, SLEET_ANY_PEER, STREAM_TAG, &stream->receives);
        bench_send(bench, from, peer, STREAM_MESSAGE_BYTES, STREAM_TAG, &stream->sends);
    }
}

uint64_t bench_goodput(struct bench *bench, uint32_t host, uint64_t duration_ns)
{
    uint64_t before_bytes = bench_counters(bench, host)->message_bytes_received;
    sim_reset_statistics(bench->network);
    bench_run(bench, duration_ns);
    return (bench_counters(bench, host)->message_bytes_received - before_bytes) * 8000 /
           duration_ns;
}

uint64_t bench_spine_percent(const struct bench *bench, uint32_t spine)
{
    uint64_t all_bytes = sim_statistics(bench->network, sim_uplink(0, SIM_ALL, SIM_UP)).bytes;
    return 100 * sim_statistics(bench->network, sim_uplink(0, spine, SIM_UP)).bytes /
           max_u64(all_bytes, 1);
}
