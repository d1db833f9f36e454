#include "base/timer_heap.h"

#include "testing.h"

enum { TIMERS = 70 };

CASE(timer_heap__always_knows_the_earliest)
{
    struct pool pool = {0};
    struct timer_heap heap = {0};
    struct timer timers[TIMERS];
    bool present[TIMERS] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 50000; step++) {
        size_t index = draw_below(&seed, TIMERS);
        uint64_t choice = draw_below(&seed, 8);
        if (!present[index])
            assert_true(timer_heap_add(&heap, &pool, &timers[index]));
        else if (choice == 0)
            timer_heap_remove(&heap, &pool, &timers[index]);
        else
            timer_heap_set(&heap, &timers[index], choice == 1 ? NEVER : draw_below(&seed, 300));
        present[index] = !present[index] || choice != 0;
        uint64_t earliest_ns = NEVER;
        for (size_t each = 0; each < TIMERS; each++)
            earliest_ns = min_u64(earliest_ns, present[each] ? timers[each].due_ns : NEVER);
        assert_int_equal(timer_heap_next_ns(&heap), earliest_ns);
    }
    for (size_t index = 0; index < TIMERS; index++)
        if (present[index])
            timer_heap_remove(&heap, &pool, &timers[index]);
    assert_int_equal(pool.live_bytes, 0);
    pool_drain(&pool);
}

CASE(timer_heap_add__without_memory)
{
    struct pool pool = {.takes_until_failure = 1};
    struct timer_heap heap = {0};
    assert_false(timer_heap_add(&heap, &pool, &(struct timer){0}));
    assert_int_equal(timer_heap_next_ns(&heap), NEVER);
}

CASE(timer_heap_due__from_the_very_nanosecond)
{
    struct pool pool = {0};
    struct timer_heap heap = {0};
    struct timer timer;
    assert_true(timer_heap_add(&heap, &pool, &timer));
    assert_null(timer_heap_due(&heap, NEVER - 1));
    timer_heap_set(&heap, &timer, 100);
    assert_null(timer_heap_due(&heap, 99));
    assert_ptr_equal(timer_heap_due(&heap, 100), &timer);
    timer_heap_remove(&heap, &pool, &timer);
    pool_drain(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timer_heap__always_knows_the_earliest),
        cmocka_unit_test(timer_heap_add__without_memory),
        cmocka_unit_test(timer_heap_due__from_the_very_nanosecond),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
