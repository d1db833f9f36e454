/* What remote operations cost in round trips, and a peer whose release lacks them. */
#include "bench.h"

static uint64_t word;

static int post(struct bench *bench, enum sleet_operation operation, sleet_peer peer, uint64_t key,
                struct outcome *outcome)
{
    static uint64_t own = 1;
    struct engine *engine = sim_engine(bench->network, 0);
    struct sleet_write_request write = {
        .peer = peer, .key = key, .buffer = &own, .length = 8, .context = outcome};
    struct sleet_read_request read = {
        .peer = peer, .key = key, .buffer = &own, .length = 8, .context = outcome};
    struct sleet_atomic_request add = {.peer = peer,
                                       .key = key,
                                       .operands = &own,
                                       .result = &own,
                                       .count = 1,
                                       .context = outcome,
                                       .function = SLEET_ADD,
                                       .type = SLEET_UINT64};
    struct sleet_send_request send = {.peer = peer, .context = outcome, .flags = SLEET_MATCHED};
    struct send_run run;
    if (operation == SLEET_SEND)
        return engine_post_send(engine, &send, &run);
    if (operation == SLEET_ATOMIC)
        return engine_post_atomic(engine, &add, &run);
    return operation == SLEET_WRITE ? engine_post_write(engine, &write, &run)
                                    : engine_post_read(engine, &read, &run);
}

static int perform(struct bench *bench, enum sleet_operation operation, sleet_peer peer,
                   uint64_t key, uint64_t limit_ns)
{
    struct outcome outcome = {0};
    assert_int_equal(post(bench, operation, peer, key, &outcome), SLEET_OK);
    return bench_await(bench, &outcome, limit_ns);
}

static uint64_t build_with_region(struct bench *bench)
{
    struct sleet_region region = {
        .buffer = &word, .length = sizeof word, .flags = SLEET_REGION_READ | SLEET_REGION_WRITE};
    uint64_t key = 0;
    bench_build(bench);
    assert_int_equal(engine_region_register(sim_engine(bench->network, 1), &region, &key),
                     SLEET_OK);
    return key;
}

static void small_access__takes_one_round_trip(void **state)
{
    struct bench *bench = *state;
    uint64_t key = build_with_region(bench);
    sleet_peer peer = bench_peer(bench, 0, 1);
    bench_transfer(bench, 0, peer, 1, 8);
    bench_run(bench, MILLISECOND);
    uint64_t round_trip_ns = 2 * bench_transfer(bench, 0, peer, 1, 8);
    for (unsigned count = 0; count < 300; count++)
        assert_int_equal(
            perform(bench, SLEET_WRITE + count % 3, peer, key, round_trip_ns * 11 / 10), SLEET_OK);
}

/* The first release names no features in its greeting. */
static void older_peer__is_sent_nothing_that_it_lacks(void **state)
{
    static const enum sleet_operation LACKED[] = {SLEET_WRITE, SLEET_READ, SLEET_ATOMIC,
                                                  SLEET_SEND};
    struct bench *bench = *state;
    uint64_t key = build_with_region(bench);
    sleet_peer peer = bench_peer(bench, 0, 1);
    bench_transfer(bench, 0, peer, 1, 8);
    bench_run(bench, SECOND);
    struct identity name = sim_name(bench->network, 1);
    contact_find(&sim_engine(bench->network, 0)->transport, 0, &name)->features = 0;
    uint64_t packets = bench_counters(bench, 0)->packets_sent;
    for (size_t index = 0; index < ARRAY_LENGTH(LACKED); index++)
        assert_int_equal(perform(bench, LACKED[index], peer, key, MILLISECOND),
                         SLEET_ERROR_UNSUPPORTED);
    assert_int_equal(bench_counters(bench, 0)->packets_sent, packets);
    bench_transfer(bench, 0, peer, 1, MEBIBYTE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(small_access__takes_one_round_trip),
        BENCH_TEST(older_peer__is_sent_nothing_that_it_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
