#include "base/map.h"

#include "testing.h"

enum { KEYS = 200 };

static int values[KEYS];

CASE(map__agrees_with_an_array)
{
    struct pool pool = {0};
    for (uint64_t run = 1; run <= 20; run++) {
        uint64_t seed = run;
        struct map map = {.seed = draw(&seed)};
        void *model[KEYS] = {0};
        size_t keys = 1 + draw_below(&seed, KEYS);
        for (int step = 0; step < 1000; step++) {
            uint64_t key = draw_below(&seed, keys);
            void *value = draw(&seed) & 1 ? &values[draw_below(&seed, KEYS)] : NULL;
            if (value)
                assert_true(map_put(&map, &pool, key, value));
            else
                map_remove(&map, &pool, key, model[key]);
            model[key] = value;
            for (size_t each = 0; each < keys; each++)
                assert_ptr_equal(map_get(&map, each), model[each]);
        }
        for (size_t key = 0; key < keys; key++)
            map_remove(&map, &pool, key, model[key]);
        assert_int_equal(pool.live_bytes, 0);
    }
    pool_drain(&pool);
}

CASE(map_put__without_memory_replaces_but_does_not_add)
{
    struct pool pool = {0};
    struct map map = {0};
    uint64_t count = 1;
    assert_true(map_put(&map, &pool, 0, values));
    pool.takes_until_failure = 1;
    while (map_put(&map, &pool, count, values))
        count++;
    assert_int_equal(map.count, count);
    assert_null(map_get(&map, count));
    pool.takes_until_failure = 1;
    assert_true(map_put(&map, &pool, 0, &values[1]));
    assert_ptr_equal(map_get(&map, 0), &values[1]);
    map_drain(&map, &pool, NULL, NULL);
    pool_drain(&pool);
}

CASE(map_remove__leaves_a_key_that_leads_elsewhere)
{
    struct pool pool = {0};
    struct map map = {0};
    assert_true(map_put(&map, &pool, UINT64_MAX, values));
    map_remove(&map, &pool, UINT64_MAX, &values[1]);
    map_remove(&map, &pool, 5, NULL);
    assert_ptr_equal(map_get(&map, UINT64_MAX), values);
    map_drain(&map, &pool, NULL, NULL);
    pool_drain(&pool);
}

static void count_visit(void *value, void *map)
{
    assert_int_equal(((struct map *)map)->count, 0);
    ++*(int *)value;
}

CASE(map_drain__empties_first_then_visits_each_once)
{
    struct pool pool = {0};
    struct map map = {.seed = 9};
    for (size_t key = 0; key < KEYS; key++)
        assert_true(map_put(&map, &pool, key << 40, &values[key]));
    map_drain(&map, &pool, count_visit, &map);
    for (size_t key = 0; key < KEYS; key++)
        assert_int_equal(values[key], 1);
    assert_int_equal(map.seed, 9);
    assert_int_equal(pool.live_bytes, 0);
    pool_drain(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map__agrees_with_an_array),
        cmocka_unit_test(map_put__without_memory_replaces_but_does_not_add),
        cmocka_unit_test(map_remove__leaves_a_key_that_leads_elsewhere),
        cmocka_unit_test(map_drain__empties_first_then_visits_each_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
