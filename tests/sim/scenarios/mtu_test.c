/* Finding the packet size, with no ICMP, when every path carries less than the interface. */
#include "bench.h"

enum { NARROW_MTU_BYTES = 1400, WIDE_MTU_BYTES = 9000, SEARCH_ERROR_BYTES = 32 };

/* Of four spines of 10 Gbit/s, in Mbit/s. */
static const uint64_t GOOD_RATE = 29000;

static struct stream stream;

static void start_stream(struct bench *bench, uint32_t path_mtu_bytes)
{
    bench->host.mtu_bytes = WIDE_MTU_BYTES;
    bench_build(bench);
    sim_set_fault(bench->network, whole_spine(SIM_ALL),
                  (struct sim_fault){.mtu_bytes = path_mtu_bytes});
    bench_start_stream(bench, &stream, 0, bench_peer(bench, 0, 1), 1);
    bench_run(bench, 5 * MILLISECOND);
}

static void assert_settles_at(struct bench *bench, uint32_t mtu_bytes, uint64_t within_ns)
{
    bench_run(bench, within_ns);
    uint32_t payload_bytes = mtu_bytes - SIM_IP_OVERHEAD_BYTES;
    assert_in_range(bench_status(bench, 0, stream.peer).packet_bytes,
                    payload_bytes - SEARCH_ERROR_BYTES, payload_bytes);
    assert_at_least(bench_goodput(bench, 1, 10 * MILLISECOND), GOOD_RATE);
}

static void all_paths_narrow__their_mtu_is_found_and_filled(void **state)
{
    struct bench *bench = *state;
    start_stream(bench, NARROW_MTU_BYTES);
    assert_at_least(bench_counters(bench, 1)->messages_received, STREAM_DEPTH);
    assert_settles_at(bench, NARROW_MTU_BYTES, 20 * MILLISECOND);
}

static void all_paths_widen__the_larger_mtu_is_taken(void **state)
{
    struct bench *bench = *state;
    start_stream(bench, NARROW_MTU_BYTES);
    bench_run(bench, 20 * MILLISECOND);
    sim_heal(bench->network);
    assert_settles_at(bench, WIDE_MTU_BYTES, 50 * MILLISECOND);
}

static void all_paths_narrow_later__the_stream_goes_on(void **state)
{
    struct bench *bench = *state;
    start_stream(bench, WIDE_MTU_BYTES);
    sim_set_fault(bench->network, whole_spine(SIM_ALL),
                  (struct sim_fault){.mtu_bytes = NARROW_MTU_BYTES});
    assert_settles_at(bench, NARROW_MTU_BYTES, 25 * MILLISECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(all_paths_narrow__their_mtu_is_found_and_filled),
        BENCH_TEST(all_paths_widen__the_larger_mtu_is_taken),
        BENCH_TEST(all_paths_narrow_later__the_stream_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
