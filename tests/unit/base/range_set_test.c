#include "base/range_set.h"

#include "testing.h"

enum { NUMBERS = 300 };

static struct range draw_range(uint64_t *seed, uint64_t longest)
{
    uint64_t start = draw_below(seed, NUMBERS);
    return (struct range){start, min_u64(start + 1 + draw_below(seed, longest), NUMBERS)};
}

static void assert_same_members(const struct range_set *set, const bool *model)
{
    bool members[NUMBERS] = {0};
    const struct range *ranges = range_set_ranges(set);
    for (size_t index = 0; index < set->count; index++) {
        assert_true(ranges[index].start < ranges[index].end);
        assert_true(index == 0 || ranges[index - 1].end < ranges[index].start);
        memset(&members[ranges[index].start], true, ranges[index].end - ranges[index].start);
    }
    assert_memory_equal(members, model, sizeof members);
}

static void assert_first_gap(const struct range_set *set, const bool *model, struct range range)
{
    struct range gap = range_set_first_gap(set, range);
    while (range.start < range.end && model[range.start])
        range.start++;
    uint64_t end = range.start;
    while (end < range.end && !model[end])
        end++;
    assert_int_equal(gap.start, range.start);
    assert_int_equal(gap.end, end);
}

CASE(range_set__agrees_with_a_bitmap)
{
    struct pool pool = {0};
    for (uint64_t run = 1; run <= 200; run++) {
        uint64_t seed = run;
        struct range_set set = {0};
        bool model[NUMBERS] = {0};
        for (int step = 0; step < 150; step++) {
            struct range range = draw_range(&seed, 1 + run % 20);
            if (draw_below(&seed, 30) == 0) {
                range_set_trim(&set, &pool, range.start);
                memset(model, false, range.start);
            } else {
                assert_true(range_set_reserve(&set, &pool));
                range_set_add(&set, range);
                memset(&model[range.start], true, range.end - range.start);
            }
            assert_same_members(&set, model);
            assert_first_gap(&set, model, draw_range(&seed, 40));
        }
        range_set_trim(&set, &pool, NEVER);
        assert_int_equal(pool.live_bytes, 0);
    }
    pool_drain(&pool);
}

CASE(range_set_reserve__without_memory_keeps_the_members)
{
    struct pool pool = {.takes_until_failure = 1};
    struct range_set set = {0};
    bool model[NUMBERS] = {0};
    for (uint64_t number = 0; range_set_reserve(&set, &pool); number += 2) {
        range_set_add(&set, (struct range){number, number + 1});
        model[number] = true;
    }
    assert_int_equal(set.count, RANGE_SET_INLINE);
    assert_same_members(&set, model);
}

CASE(range_set_trim__frees_memory_once_the_holes_are_filled)
{
    struct pool pool = {0};
    struct range_set set = {0};
    for (uint64_t step = 0; step < 100; step++) {
        uint64_t number = step < 50 ? 2 * step : 2 * (step - 50) + 1;
        assert_true(range_set_reserve(&set, &pool));
        range_set_add(&set, (struct range){number, number + 1});
    }
    range_set_trim(&set, &pool, 0);
    assert_int_equal(pool.live_bytes, 0);
    assert_int_equal(range_set_ranges(&set)[0].end, 100);
    pool_drain(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(range_set__agrees_with_a_bitmap),
        cmocka_unit_test(range_set_reserve__without_memory_keeps_the_members),
        cmocka_unit_test(range_set_trim__frees_memory_once_the_holes_are_filled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
