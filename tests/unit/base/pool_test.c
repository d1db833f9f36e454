#include "base/pool.h"

#include "testing.h"

CASE(pool_take__wastes_at_most_a_fifth)
{
    struct pool pool = {0};
    for (size_t bytes = 1; bytes < 140 * KIBIBYTE; bytes += 1 + bytes / 200) {
        uint8_t *block = pool_take(&pool, bytes);
        REQUIRE(block);
        block[bytes - 1] = 1;
        assert_in_range(pool.live_bytes, bytes, max_u64(64, bytes * 5 / 4));
        pool_give(&pool, block, bytes);
        assert_int_equal(pool.live_bytes, 0);
    }
    pool_drain(&pool);
    assert_int_equal(pool.spare_bytes, 0);
}

CASE(pool_take__steady_state_does_not_allocate)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* the pool keeps nothing under this sanitizer */
#endif
    struct pool pool = {0};
    for (int round = 0; round < 100; round++)
        pool_give(&pool, pool_take(&pool, 1000 + round % 24), 1000 + round % 24);
    assert_int_equal(pool.system_allocations, 1);
    pool_drain(&pool);
}

CASE(pool_take__blocks_never_overlap)
{
    struct pool pool = {0};
    uint8_t *blocks[64] = {0};
    size_t sizes[64] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 5000; step++) {
        size_t slot = draw_below(&seed, 64);
        if (blocks[slot])
            assert_true(blocks[slot][0] == slot && blocks[slot][sizes[slot] - 1] == slot);
        pool_give(&pool, blocks[slot], sizes[slot]);
        sizes[slot] = 1 + draw_below(&seed, bit(draw_below(&seed, 19)));
        blocks[slot] = pool_take(&pool, sizes[slot]);
        REQUIRE(blocks[slot]);
        memset(blocks[slot], (int)slot, sizes[slot]);
    }
    for (size_t slot = 0; slot < 64; slot++)
        pool_give(&pool, blocks[slot], sizes[slot]);
    assert_int_equal(pool.live_bytes, 0);
    pool_drain(&pool);
}

CASE(pool_take__fails_once_when_told_to)
{
    struct pool pool = {.takes_until_failure = 2};
    for (int take = 1; take <= 3; take++) {
        void *block = pool_take(&pool, 8);
        assert_int_equal(block == NULL, take == 2);
        pool_give(&pool, block, 8);
    }
    pool_drain(&pool);
}

CASE(pool_take_zeroed__clears_a_reused_block)
{
    struct pool pool = {0};
    void *dirty = pool_take(&pool, 100);
    REQUIRE(dirty);
    pool_give(&pool, memset(dirty, 0xff, 100), 100);
    void *clean = pool_take_zeroed(&pool, 100);
    assert_memory_equal(clean, (uint8_t[100]){0}, 100);
    pool_give(&pool, clean, 100);
    pool_drain(&pool);
}

CASE(pool_give__keeps_a_bounded_amount)
{
    struct pool pool = {0};
    void *blocks[512];
    for (size_t index = 0; index < ARRAY_LENGTH(blocks); index++)
        blocks[index] = pool_take(&pool, 64 * KIBIBYTE);
    for (size_t index = 0; index < ARRAY_LENGTH(blocks); index++)
        pool_give(&pool, blocks[index], 64 * KIBIBYTE);
    assert_in_range(pool.spare_bytes, 0, 16 * MEBIBYTE);
    pool_drain(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pool_take__wastes_at_most_a_fifth),
        cmocka_unit_test(pool_take__steady_state_does_not_allocate),
        cmocka_unit_test(pool_take__blocks_never_overlap),
        cmocka_unit_test(pool_take__fails_once_when_told_to),
        cmocka_unit_test(pool_take_zeroed__clears_a_reused_block),
        cmocka_unit_test(pool_give__keeps_a_bounded_amount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
