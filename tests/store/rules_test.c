/* A store without a file, and the containers under it. */
#include "bench.h"
#include "memory/store/space.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static struct sleet_memory_status query(const struct bench *bench, sleet_tenant tenant)
{
    struct sleet_memory_status status;
    store_query(bench->store, tenant, &status);
    return status;
}

struct number {
    struct tree_node node;
    size_t value;
    bool present;
};

static int order_numbers(const void *key, const struct tree_node *node)
{
    size_t a = *(const size_t *)key, b = CONTAINER_OF(node, struct number, node)->value;
    return (a > b) - (a < b);
}

static void assert_balanced(const struct tree_node *node)
{
    int before = node->children[0] ? node->children[0]->height : 0;
    int after = node->children[1] ? node->children[1]->height : 0;
    assert_true(abs(before - after) <= 1);
    assert_int_equal(node->height, 1 + (before > after ? before : after));
}

CASE(tree__stays_balanced_and_in_order)
{
    enum { COUNT = 200 };
    struct number numbers[COUNT] = {0};
    struct tree_node *root = NULL;
    for (uint64_t step = 0, seed = 1; step < 3000; step++) {
        size_t value = step < COUNT ? step : draw_below(&seed, COUNT);
        struct number *number = &numbers[value];
        number->value = value;
        root = number->present ? tree_remove(root, order_numbers, &value)
                               : tree_insert(root, order_numbers, &value, &number->node);
        number->present = !number->present;
        const struct tree_node *next = NULL;
        for (size_t key = COUNT; key--;) {
            assert_ptr_equal(tree_seek(root, order_numbers, &key, true), next);
            if (numbers[key].present)
                assert_balanced(next = &numbers[key].node);
            assert_ptr_equal(tree_seek(root, order_numbers, &key, false), next);
        }
    }
}

CASE(space__takes_the_smallest_gap_and_merges_gaps)
{
    struct space space;
    struct extent extents[5], other;
    static const uint64_t BYTES[] = {30, 10, 20, 10, 30};
    space_init(&space, (struct range){100, 200});
    for (size_t index = 0; index < ARRAY_LENGTH(extents); index++)
        assert_true(space_place(&space, &extents[index], BYTES[index]));
    assert_false(space_place(&space, &other, 1));
    space_remove(&space, &extents[0]);
    space_remove(&space, &extents[2]);
    assert_true(space_place(&space, &other, 15));
    assert_int_equal(other.range.start, 140);
    space_remove(&space, &other);
    assert_false(space_place(&space, &other, 31));
    assert_int_equal(space_remove(&space, &extents[1])->gap_bytes, 60);
    assert_true(space_place(&space, &other, 60));
    assert_int_equal(other.range.start, 100);
}

CASE(allocate__charges_whole_units_within_quota_and_capacity)
{
    struct bench bench;
    bench_open(&bench, NULL, 6 * (uint64_t)UNIT);
    assert_int_equal(store_attach(bench.store, BLUE, BLUE_KEY_ID, 4 * (uint64_t)UNIT), SLEET_OK);
    uint64_t empty = bench_allocate(&bench, BLUE, "empty", 0);
    bench_allocate(&bench, BLUE, "two", UNIT + 1);
    assert_int_equal(bench.last.length, UNIT + 1);
    assert_int_equal(bench.last.tenant, BLUE);
    assert_int_equal(bench_try_allocate(&bench, BLUE, "more", UNIT + 1), SLEET_ERROR_QUOTA);
    assert_int_equal(bench_try_allocate(&bench, BLUE, "more", UINT64_MAX), SLEET_ERROR_QUOTA);
    bench_allocate(&bench, BLUE, "one", UNIT);
    assert_int_equal(bench_try_allocate(&bench, BLUE, "more", 0), SLEET_ERROR_QUOTA);
    assert_int_equal(bench_try_allocate(&bench, BLUE, "one", 0), SLEET_ERROR_EXISTS);
    assert_int_equal(query(&bench, BLUE).used_bytes, 4 * UNIT);
    assert_int_equal(query(&bench, BLUE).regions, 3);
    assert_int_equal(bench_try_allocate(&bench, RED, "one", 2 * UNIT + 1), SLEET_ERROR_QUOTA);
    assert_int_equal(store_free(bench.store, BLUE, empty), SLEET_OK);
    bench_allocate(&bench, RED, "one", 2 * UNIT + 1);
    assert_int_equal(store_usage(bench.store).used_bytes, 6 * UNIT);
    assert_int_equal(bench.registered, 3);
    store_close(bench.store);
}

CASE(allocate__refuses_what_is_past_a_limit_and_changes_nothing)
{
    struct bench bench;
    char name[SLEET_MAX_REGION_NAME_BYTES + 2] = {0};
    assert_int_equal(bench_try_open(&bench, NULL, STORE_MAX_CAPACITY_BYTES + 1), SLEET_ERROR_LIMIT);
    bench_open(&bench, NULL, 2048 * MEBIBYTE);
    assert_int_equal(bench_try_allocate(&bench, BLUE, name, 1), SLEET_ERROR_INVALID);
    memset(name, 'n', sizeof name - 1);
    assert_int_equal(bench_try_allocate(&bench, BLUE, name, 1), SLEET_ERROR_LIMIT);
    assert_int_equal(bench_try_allocate(&bench, RED + 1, "a", 1), SLEET_ERROR_QUOTA);
    bench.refusal = SLEET_ERROR_NO_MEMORY;
    assert_int_equal(bench_try_allocate(&bench, BLUE, "a", 1), SLEET_ERROR_NO_MEMORY);
    bench.refusal = SLEET_OK;
    assert_int_equal(store_usage(bench.store).used_bytes, 0);
    bench_allocate(&bench, RED, name + 1, 1);
    for (int index = 0; index < STORE_MAX_TENANT_REGIONS; index++) {
        snprintf(name, sizeof name, "%06d", index);
        assert_int_equal(bench_try_allocate(&bench, BLUE, name, 0), SLEET_OK);
    }
    assert_int_equal(bench_try_allocate(&bench, BLUE, "a", 0), SLEET_ERROR_LIMIT);
    assert_int_equal(bench_try_allocate(&bench, RED, "a", 0), SLEET_OK);
    store_close(bench.store);
}

/* Each round leaves holes that are too small for the next. */
CASE(allocate__gives_all_the_quota_however_it_is_fragmented)
{
    enum { CAPACITY = 16 << 20 };
    static uint64_t keys[CAPACITY / UNIT];
    struct bench bench;
    bench_open(&bench, NULL, CAPACITY);
    for (uint64_t bytes = UNIT; bytes < CAPACITY / 2; bytes *= 8) {
        size_t count = (CAPACITY - query(&bench, BLUE).used_bytes) / bytes;
        for (size_t index = 0; index < count; index++) {
            char name[64];
            snprintf(name, sizeof name, "%d-%zu", (int)bytes, index);
            keys[index] = bench_allocate(&bench, BLUE, name, bytes);
        }
        for (size_t index = 0; index < count; index++)
            if (index % 8)
                assert_int_equal(store_free(bench.store, BLUE, keys[index]), SLEET_OK);
    }
    bench_allocate(&bench, BLUE, "rest", CAPACITY - query(&bench, BLUE).used_bytes);
    store_close(bench.store);
}

CASE(free__gives_the_memory_back_and_leaves_the_neighbours)
{
    struct bench bench;
    bench_open(&bench, NULL, 4 * MEBIBYTE);
    uint64_t first = bench_allocate(&bench, BLUE, "first", MEBIBYTE);
    uint64_t secret = bench_allocate(&bench, BLUE, "secret", MEBIBYTE);
    uint64_t last = bench_allocate(&bench, BLUE, "last", 1);
    uint8_t *bytes = store_find(bench.store, BLUE, secret)->bytes;
    assert_int_equal(store_free(bench.store, BLUE, secret), SLEET_OK);
    assert_int_equal(store_free(bench.store, BLUE, secret), SLEET_ERROR_NO_REGION);
    unsigned char resident;
    assert_int_equal(mincore(bytes, 1, &resident), 0);
    assert_int_equal(resident & 1, 0);
    uint64_t heir = bench_allocate(&bench, RED, "heir", MEBIBYTE);
    assert_ptr_equal(store_find(bench.store, RED, heir)->bytes, bytes);
    assert_filled(store_find(bench.store, BLUE, first), 'f');
    assert_filled(store_find(bench.store, BLUE, last), 'l');
    store_close(bench.store);
}

CASE(rename__replaces_only_the_region_that_was_expected)
{
    struct bench bench;
    bench_open(&bench, NULL, MEBIBYTE);
    struct store *store = bench.store;
    uint64_t a = bench_allocate(&bench, BLUE, "a", 1), b = bench_allocate(&bench, BLUE, "b", 2);
    uint64_t c = bench_allocate(&bench, BLUE, "\xc3\xa7", 3);
    assert_int_equal(store_rename(store, BLUE, a, "b", NULL), SLEET_ERROR_EXISTS);
    assert_int_equal(store_rename(store, BLUE, a, "b", &c), SLEET_ERROR_EXISTS);
    assert_int_equal(store_rename(store, BLUE, a, "d", &b), SLEET_ERROR_EXISTS);
    assert_int_equal(store_rename(store, BLUE, a, "a", &a), SLEET_ERROR_INVALID);
    assert_int_equal(store_rename(store, BLUE, a, "", NULL), SLEET_ERROR_INVALID);
    assert_string_equal(bench_list(&bench, BLUE).text, "a:1 b:2 \xc3\xa7:3 ");
    assert_int_equal(store_rename(store, BLUE, a, "b", &b), SLEET_OK);
    assert_int_equal(store_rename(store, BLUE, c, "a", NULL), SLEET_OK);
    assert_string_equal(bench_list(&bench, BLUE).text, "a:3 b:1 ");
    assert_null(store_find(store, BLUE, b));
    assert_filled(store_find(store, BLUE, a), 'a');
    assert_int_equal(bench.registered, 2);
    store_close(store);
}

CASE(tenants__have_only_the_regions_of_their_key)
{
    struct bench bench;
    bench_open(&bench, NULL, MEBIBYTE);
    struct store *store = bench.store;
    uint64_t key = bench_allocate(&bench, BLUE, "blue", 9);
    assert_null(store_find(store, RED, key));
    assert_null(store_seek(store, RED, "", false));
    assert_int_equal(store_free(store, RED, key), SLEET_ERROR_NO_REGION);
    assert_int_equal(store_flush(store, RED, key), SLEET_ERROR_NO_REGION);
    assert_int_equal(store_rename(store, RED, key, "red", NULL), SLEET_ERROR_NO_REGION);
    store_detach(store, BLUE);
    assert_null(store_find(store, BLUE, key));
    assert_int_equal(bench.registered, 0);
    assert_int_equal(query(&bench, BLUE).quota_bytes, 0);
    bench.refusal = SLEET_ERROR_NO_MEMORY;
    assert_int_equal(store_attach(store, 9, BLUE_KEY_ID, 0), SLEET_ERROR_NO_MEMORY);
    assert_null(store_find(store, 9, key));
    bench.refusal = SLEET_OK;
    assert_int_equal(store_attach(store, 9, BLUE_KEY_ID, 0), SLEET_OK);
    assert_filled(store_find(store, 9, key), 'b');
    assert_true(bench.registered == 1 && bench.last.key == key && bench.last.tenant == 9);
    store_close(store);
}

int test_rules(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tree__stays_balanced_and_in_order),
        cmocka_unit_test(space__takes_the_smallest_gap_and_merges_gaps),
        cmocka_unit_test(allocate__charges_whole_units_within_quota_and_capacity),
        cmocka_unit_test(allocate__refuses_what_is_past_a_limit_and_changes_nothing),
        cmocka_unit_test(allocate__gives_all_the_quota_however_it_is_fragmented),
        cmocka_unit_test(free__gives_the_memory_back_and_leaves_the_neighbours),
        cmocka_unit_test(rename__replaces_only_the_region_that_was_expected),
        cmocka_unit_test(tenants__have_only_the_regions_of_their_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
