/* A message of over 4 GiB in a few MiB of memory: most of each buffer is one tile, mapped again and
 * again. A tile's size does not divide 2^32, so an offset that wraps reads or writes wrong bytes.
 */
#include "bench.h"

#include <sys/mman.h>
#include <unistd.h>

enum { TILE_BYTES = 3 << 20, TILES = 1368, TILES_OF_ITS_OWN = 3 };

static const size_t MESSAGE_BYTES = (size_t)TILES * TILE_BYTES;

_Static_assert((uint64_t)(TILES - TILES_OF_ITS_OWN) * TILE_BYTES < UINT32_MAX &&
                   (uint64_t)(TILES - 1) * TILE_BYTES > UINT32_MAX,
               "the last tiles lie across 2^32");

/* The tiles from `first` up to `end` share their memory. */
static uint8_t *map_buffer(size_t first, size_t end)
{
    uint8_t *buffer = mmap(NULL, MESSAGE_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(buffer, MAP_FAILED);
    int tile = memfd_create("tile", MFD_CLOEXEC);
    assert_return_code(ftruncate(tile, TILE_BYTES), 0);
    for (size_t index = first; index < end; index++)
        assert_ptr_not_equal(mmap(buffer + index * TILE_BYTES, TILE_BYTES, PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_FIXED | MAP_POPULATE, tile, 0),
                             MAP_FAILED);
    close(tile);
    return buffer;
}

static void message_over_4_gib__arrives_in_place(void **state)
{
    struct bench *bench = *state;
    bench->setup.hosts_per_leaf = 2;
    bench->host.mtu_bytes = 9000;
    bench_build(bench);
    sim_set_fault(bench->network, sim_edge(SIM_ALL, SIM_ALL, SIM_UP),
                  (struct sim_fault){.loss = 0.005});
    uint8_t *source = map_buffer(0, TILES);
    uint8_t *sink = map_buffer(1, TILES - TILES_OF_ITS_OWN);
    for (size_t offset = 0; offset < TILE_BYTES; offset++)
        source[offset] = (uint8_t)scramble(offset);

    struct outcome received = {0};
    struct sleet_receive_request receive = {
        .buffer = sink, .length = MESSAGE_BYTES, .context = &received};
    struct sleet_send_request send = {
        .peer = bench_peer(bench, 0, 1), .buffer = source, .length = MESSAGE_BYTES};
    struct send_run run;
    assert_int_equal(engine_post_receive(sim_engine(bench->network, 1), &receive), SLEET_OK);
    assert_int_equal(engine_post_send(sim_engine(bench->network, 0), &send, &run), SLEET_OK);
    /* The link alone takes 350 ms. */
    assert_int_equal(bench_await(bench, &received, 450 * MILLISECOND), SLEET_OK);

    assert_int_equal(bench_counters(bench, 1)->message_bytes_received, MESSAGE_BYTES);
    assert_true(memcmp(sink, source, 2 * (size_t)TILE_BYTES) == 0);
    for (size_t index = TILES - TILES_OF_ITS_OWN; index < TILES; index++)
        assert_true(memcmp(sink + index * TILE_BYTES, source, TILE_BYTES) == 0);
    munmap(source, MESSAGE_BYTES);
    munmap(sink, MESSAGE_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {BENCH_TEST(message_over_4_gib__arrives_in_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
