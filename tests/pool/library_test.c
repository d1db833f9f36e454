/* pool.h, on the empty nodes that SLEET_POOL lists. With the argument "used" it only prints how
 * many bytes of their quotas are taken. */
#include "io/clock.h"
#include "memory/pool/inventory.h"
#include "memory/pool/presence.h"
#include "memory/pool/state.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

/* More than a value's window, so that stripes leave it and are fetched again. */
enum { MODEL_BYTES = 80 * POOL_STRIPE_BYTES, SOME_BYTES = 4 * POOL_STRIPE_BYTES + 5 };

static sleet_pool *pool;
static struct site site; /* has a client of its own, to meddle with */
static struct sleet_error error;
static uint8_t noise[MODEL_BYTES], model[MODEL_BYTES], got[MODEL_BYTES];

#define EXPECT(status, call) assert_int_equal(call, status)
#define SUCCEED(call) assert_string_equal((call) == SLEET_OK ? "" : error.reason, "")

static uint64_t draw(uint64_t below)
{
    static uint64_t count;
    return scramble(++count) % below;
}

static uint64_t used_bytes(void)
{
    uint64_t total = 0;
    for (size_t node = 0; node < site.nodes.count; node++) {
        struct sleet_memory_status status = {.size = sizeof status};
        SUCCEED(sleet_memory_query(site.memory, site.nodes.at[node].address, &status, &error));
        total += status.used_bytes;
    }
    return total;
}

static sleet_value *create(const uint8_t *bytes, size_t length)
{
    sleet_value *value;
    SUCCEED(sleet_value_create(pool, "v", length, &value, &error));
    SUCCEED(sleet_value_write(value, 0, bytes, length, &error));
    return value;
}

static void commit(sleet_value *value)
{
    SUCCEED(sleet_value_commit(value, &error));
    sleet_value_close(value);
}

/* Reads all of the value into `got`. */
static int get(size_t length)
{
    sleet_value *value;
    int status = sleet_value_open(pool, "v", &value, &error);
    if (status == SLEET_OK) {
        assert_int_equal(sleet_value_length(value), length);
        status = sleet_value_read(value, 0, got, length, &error);
    }
    sleet_value_close(value);
    return status;
}

static void assert_holds(const uint8_t *bytes, size_t length)
{
    SUCCEED(get(length));
    assert_true(memcmp(got, bytes, length) == 0);
}

static void free_and_find_nothing_left(void)
{
    SUCCEED(sleet_pool_free(pool, "v", 0, &error));
    assert_int_equal(used_bytes(), 0);
}

static struct holding find_part(enum part_kind kind)
{
    struct inventory parts;
    struct holding found = {0};
    SUCCEED(inventory_take_name(&parts, &site, &error));
    for (size_t i = 0; i < parts.count; i++)
        if (parts.at[i].part.kind == kind)
            found = parts.at[i];
    inventory_clear(&parts);
    assert_int_equal(found.part.kind, kind);
    return found;
}

static int note_entry(void *context, const struct sleet_pool_entry *entry)
{
    assert_string_equal(entry->name, "v");
    *(int *)context = entry->status;
    return 0;
}

static int listed_status(void)
{
    int status = SLEET_ERROR_NOT_FOUND;
    SUCCEED(sleet_pool_list(pool, note_entry, &status, &error));
    return status;
}

static void read_somewhere(sleet_value *value)
{
    uint64_t offset = draw(sleet_value_length(value) + 1);
    size_t length = draw(min_u64(sleet_value_length(value) - offset, SOME_BYTES) + 1);
    SUCCEED(sleet_value_read(value, offset, got, length, &error));
    assert_true(memcmp(got, model + offset, length) == 0);
}

static void write_at_random(uint64_t expected_length, uint64_t most_bytes)
{
    sleet_value *value;
    uint64_t end = 0;
    memset(model, 0, sizeof model);
    SUCCEED(sleet_value_create(pool, "v", expected_length, &value, &error));
    for (uint64_t step = 1, steps = 60; step <= steps; step++) {
        uint64_t offset = draw(most_bytes * step / steps);
        if (draw(3) == 0)
            offset -= offset % POOL_STRIPE_BYTES;
        size_t length = 1 + draw(min_u64(most_bytes - offset, draw(2) ? 100 : SOME_BYTES));
        SUCCEED(sleet_value_write(value, offset, noise + step, length, &error));
        memcpy(model + offset, noise + step, length);
        end = max_u64(end, offset + length);
        assert_int_equal(sleet_value_length(value), end);
        read_somewhere(value);
    }
    commit(value);
    assert_holds(model, end);
    SUCCEED(sleet_value_open(pool, "v", &value, &error));
    for (int step = 0; step < 20; step++)
        read_somewhere(value);
    sleet_value_close(value);
}

static void random_writes_and_reads_match_a_model(void **state __attribute__((unused)))
{
    write_at_random(0, MODEL_BYTES);
    write_at_random(MODEL_BYTES, SOME_BYTES);
    write_at_random(SOME_BYTES, MODEL_BYTES);
    write_at_random(10, SOME_BYTES);
    free_and_find_nothing_left();
}

static void a_short_last_stripe_grows_after_it_was_stored(void **state __attribute__((unused)))
{
    sleet_value *value = create(noise, 64 * POOL_STRIPE_BYTES + 9);
    SUCCEED(sleet_value_read(value, 0, got, 1, &error)); /* which takes that stripe's slot */
    size_t end = sleet_value_length(value);
    SUCCEED(sleet_value_write(value, end, noise + end, MODEL_BYTES - end, &error));
    commit(value);
    assert_holds(noise, MODEL_BYTES);
    free_and_find_nothing_left();
}

static void drafts_are_unseen_and_the_last_commit_wins(void **state __attribute__((unused)))
{
    sleet_value *first = create(noise, SOME_BYTES), *second = create(noise + 1, 7), *reader;
    EXPECT(SLEET_ERROR_NOT_FOUND, get(0));
    EXPECT(SLEET_ERROR_NOT_FOUND, listed_status());
    EXPECT(SLEET_ERROR_NOT_FOUND, sleet_pool_free(pool, "v", 0, &error));
    commit(second);
    assert_holds(noise + 1, 7);
    SUCCEED(sleet_value_open(pool, "v", &reader, &error));
    commit(first);
    assert_holds(noise, SOME_BYTES);
    EXPECT(SLEET_ERROR_NO_REGION, sleet_value_read(reader, 0, got, 7, &error));
    assert_non_null(strstr(error.reason, "replaced"));
    sleet_value_close(reader);
    sleet_value_close(create(noise + 2, SOME_BYTES));
    assert_holds(noise, SOME_BYTES);
    free_and_find_nothing_left();
}

static void wrong_calls_change_nothing(void **state __attribute__((unused)))
{
    sleet_value *value = create(noise, 10), *other;
    EXPECT(SLEET_ERROR_INVALID, sleet_value_create(pool, "", 0, &other, NULL));
    EXPECT(SLEET_ERROR_QUOTA, sleet_value_create(pool, "v", MOST_VALUE_BYTES, &other, NULL));
    EXPECT(SLEET_ERROR_LIMIT, sleet_value_write(value, UINT64_MAX, noise, 2, NULL));
    EXPECT(SLEET_ERROR_OUT_OF_RANGE, sleet_value_read(value, 1, got, 10, NULL));
    EXPECT(SLEET_ERROR_OUT_OF_RANGE, sleet_value_read(value, UINT64_MAX, got, 2, NULL));
    SUCCEED(sleet_value_commit(value, &error));
    EXPECT(SLEET_ERROR_DENIED, sleet_value_write(value, 0, noise + 1, 1, NULL));
    EXPECT(SLEET_ERROR_DENIED, sleet_value_commit(value, NULL));
    EXPECT(SLEET_ERROR_INVALID, sleet_pool_free(pool, "v", 2, NULL));
    sleet_value_close(value);
    assert_holds(noise, 10);
    free_and_find_nothing_left();
}

static void a_draft_freed_by_force_cannot_commit(void **state __attribute__((unused)))
{
    sleet_value *value = create(noise, SOME_BYTES);
    SUCCEED(sleet_pool_free(pool, "v", SLEET_POOL_FORCE, &error));
    assert_int_equal(used_bytes(), 0);
    EXPECT(SLEET_ERROR_NO_REGION, sleet_value_commit(value, &error));
    sleet_value_close(value);
    EXPECT(SLEET_ERROR_NOT_FOUND, get(0));
}

static void assert_damaged_on(const struct holding *part, int listed)
{
    EXPECT(SLEET_ERROR_DAMAGED, get(SOME_BYTES));
    assert_non_null(strstr(error.reason, site.nodes.at[part->node].address));
    EXPECT(listed, listed_status());
    free_and_find_nothing_left();
}

static void damage_is_found_and_can_be_freed(void **state __attribute__((unused)))
{
    for (int round = 0; round < 8; round++) {
        commit(create(noise, SOME_BYTES));
        struct holding part = find_part(round % 2 ? PART_HEAD : PART_SEGMENT);
        uint64_t offset = LEASE_BYTES + draw(part.handle.length - LEASE_BYTES);
        SUCCEED(sleet_memory_read(site.memory, &part.handle, offset, got, 1, &error));
        got[0] ^= (uint8_t)bit(draw(8));
        SUCCEED(sleet_memory_write(site.memory, &part.handle, offset, got, 1, &error));
        assert_damaged_on(&part, round % 2 ? SLEET_ERROR_DAMAGED : SLEET_OK);
    }
    commit(create(noise, SOME_BYTES));
    struct holding part = find_part(PART_SEGMENT);
    memset(got, 0, part.handle.length);
    SUCCEED(sleet_memory_write(site.memory, &part.handle, 0, got, part.handle.length, &error));
    EXPECT(SLEET_ERROR_DAMAGED, get(SOME_BYTES));
    SUCCEED(site_free(&site, &part, &error));
    assert_damaged_on(&part, SLEET_ERROR_DAMAGED);
}

static void a_later_format_is_refused_and_kept(void **state __attribute__((unused)))
{
    commit(create(noise, SOME_BYTES));
    struct sleet_handle head = find_part(PART_HEAD).handle;
    uint64_t used = used_bytes();
    SUCCEED(sleet_memory_read(site.memory, &head, 0, got, head.length, &error));
    got[19]++; /* the version's last byte */
    checksum_seal(got + LEASE_BYTES, head.length - LEASE_BYTES - CHECKSUM_BYTES);
    SUCCEED(sleet_memory_write(site.memory, &head, 0, got, head.length, &error));
    EXPECT(SLEET_ERROR_UNSUPPORTED, get(SOME_BYTES));
    EXPECT(SLEET_ERROR_UNSUPPORTED, listed_status());
    assert_int_equal(used_bytes(), used);
    free_and_find_nothing_left();
}

/* As a put on another host leaves it, that began long ago and last renewed at that time. */
static struct part plant_label(uint64_t renewed_s)
{
    struct part part = site_part(&site, PART_LABEL, &(struct generation){1, 1, renewed_s});
    struct sleet_handle handle;
    SUCCEED(sleet_memory_allocate(site.memory, site.nodes.at[site.home].address,
                                  part_name_write(&part).text, 100, &handle, &error));
    SUCCEED(sleet_memory_write(site.memory, &handle, 0, &(uint64_t){htobe64(renewed_s)},
                               LEASE_BYTES, &error));
    return part;
}

static void other_hosts_go_by_the_lease(void **state __attribute__((unused)))
{
    struct part fresh = plant_label(presence_now_s()), stale = plant_label(2);
    struct holding label;
    sleet_value *idle = create(noise, 1);
    EXPECT(SLEET_ERROR_NOT_FOUND, site_look_up(&site, site.home, &stale, &label, &error));
    SUCCEED(site_look_up(&site, site.home, &fresh, &label, &error));
    SUCCEED(site_free(&site, &label, &error));

    struct part own = find_part(PART_LABEL).part;
    uint64_t lease = 0;
    SUCCEED(site_look_up(&site, site.home, &own, &label, &error));
    SUCCEED(sleet_memory_write(site.memory, &label.handle, 0, &lease, LEASE_BYTES, &error));
    for (uint64_t end_ns = monotonic_ns() + 20 * SECOND; !lease && monotonic_ns() < end_ns;) {
        usleep(20000);
        SUCCEED(sleet_memory_read(site.memory, &label.handle, 0, &lease, LEASE_BYTES, &error));
    }
    assert_in_range(be64toh(lease), own.generation.started_s, presence_now_s());
    commit(idle);
    free_and_find_nothing_left();
}

static void a_node_has_the_usual_port_unless_one_is_given(void **state)
{
    (void)state;
    static struct address_list list;
    SUCCEED(address_list_parse("127.0.0.1, [::1] 127.0.0.1:7534,127.0.0.1:9", &list, &error));
    assert_int_equal(list.count, 3);
    assert_string_equal(list.at[0], "127.0.0.1:7534");
    assert_string_equal(list.at[1], "[::1]:7534");
    assert_string_equal(list.at[2], "127.0.0.1:9");
    assert_int_equal(address_list_parse("127.0.0.1 7534", &list, &error), SLEET_ERROR_ADDRESS);
}

static bool child_is_refused(sleet_value *draft)
{
    sleet_value *other;
    int listed;
    bool refused = sleet_value_commit(draft, NULL) == SLEET_ERROR_FORKED &&
                   sleet_value_open(pool, "v", &other, NULL) == SLEET_ERROR_FORKED &&
                   sleet_pool_list(pool, note_entry, &listed, NULL) == SLEET_ERROR_FORKED &&
                   sleet_pool_free(pool, "v", 0, NULL) == SLEET_ERROR_FORKED;
    sleet_value_close(draft);
    sleet_pool_close(pool);
    return refused;
}

static void a_forked_child_is_refused_and_harms_nothing(void **state)
{
    (void)state;
    sleet_value *draft = create(noise, SOME_BYTES);
    /* As when the fork catches the keeper at its work. */
    pthread_mutex_lock(&pool->lock);
    pid_t child = fork();
    if (!child) {
        alarm(100);
        _exit(!child_is_refused(draft));
    }
    pthread_mutex_unlock(&pool->lock);
    int outcome;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
    commit(draft);
    assert_holds(noise, SOME_BYTES);
    free_and_find_nothing_left();
}

static int test_all(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_writes_and_reads_match_a_model),
        cmocka_unit_test(a_short_last_stripe_grows_after_it_was_stored),
        cmocka_unit_test(drafts_are_unseen_and_the_last_commit_wins),
        cmocka_unit_test(wrong_calls_change_nothing),
        cmocka_unit_test(a_draft_freed_by_force_cannot_commit),
        cmocka_unit_test(damage_is_found_and_can_be_freed),
        cmocka_unit_test(a_later_format_is_refused_and_kept),
        cmocka_unit_test(other_hosts_go_by_the_lease),
        cmocka_unit_test(a_forked_child_is_refused_and_harms_nothing),
        cmocka_unit_test(a_node_has_the_usual_port_unless_one_is_given),
    };
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)scramble(i);
    site_choose_name(&site, name_digest_of("v"));
    SUCCEED(sleet_pool_open(NULL, getenv("SLEET_POOL"), &pool, &error));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sleet_pool_close(pool);
    return failures;
}

int main(int argc, char **argv)
{
    static struct address_list addresses;
    sleet_memory *memory;
    const char *nodes = getenv("SLEET_POOL");
    SUCCEED(address_list_parse(nodes ? nodes : "", &addresses, &error));
    SUCCEED(sleet_memory_open(NULL, &memory, &error));
    SUCCEED(site_call(&site, memory, &addresses, &error));
    int failures = 0;
    if (argc == 2 && strcmp(argv[1], "used") == 0)
        printf("%" PRIu64 "\n", used_bytes());
    else
        failures = test_all();
    sleet_memory_close(memory);
    return failures;
}
