/* Registering regions, what they refuse, and taking them away. */
#include "remote_support.h"

#include <sys/mman.h>

enum { LENGTH = 300000, UNTOUCHED = 0x5a };

/* Tries a write, a read and two kinds of atomic. Each must fail so, and change no byte. */
static void assert_all_refused(struct target target, uint64_t offset, size_t length, int status)
{
    static uint8_t bytes[LENGTH + 1];
    static uint8_t before[LENGTH];
    sleet_endpoint *client = target.pair.client;
    memcpy(before, memory_of(target), target.length);
    memset(bytes, UNTOUCHED, sizeof bytes);
    uint64_t refusals = counter(target.pair.server, "region_refusals") + 2;
    assert_ok(WRITE(target, .offset = offset, .buffer = bytes, .length = length,
                    .flags = SLEET_DATA | SLEET_QUIET));
    assert_int_equal(expect(client, SLEET_WRITE, status).tag, target.key);
    assert_ok(READ(target, .offset = offset, .buffer = bytes, .length = length));
    assert_int_equal(expect(client, SLEET_READ, status).length, 0);
    for (int fetches = 0; fetches < 2 && length && length <= SLEET_MAX_ATOMIC_BYTES; fetches++) {
        assert_ok(ATOMIC(target, .offset = offset, .operands = bytes, .count = length,
                         .result = fetches ? bytes : NULL, .function = SLEET_SWAP,
                         .type = SLEET_UINT8));
        expect(client, SLEET_ATOMIC, status);
        refusals++;
    }
    assert_int_equal(counter(target.pair.server, "region_refusals"), refusals);
    assert_int_equal(memcmp(memory_of(target), before, target.length), 0);
    assert_true(bytes[0] == UNTOUCHED && memcmp(bytes, bytes + 1, LENGTH) == 0);
}

static void assert_usable(struct target target, uint64_t offset)
{
    uint8_t byte = 0;
    assert_ok(WRITE(target, .offset = offset, .buffer = "x", .length = 1));
    expect(target.pair.client, SLEET_WRITE, SLEET_OK);
    assert_ok(READ(target, .offset = offset, .buffer = &byte, .length = 1));
    expect(target.pair.client, SLEET_READ, SLEET_OK);
    assert_int_equal(byte, 'x');
}

CASE(region__a_key_with_any_bit_wrong_is_refused)
{
    struct target target = open_target(LENGTH);
    for (unsigned place = 0; place < 64; place++) {
        struct target wrong = target;
        wrong.key ^= UINT64_C(1) << place;
        assert_all_refused(wrong, 0, place % 8 ? 8 : LENGTH, SLEET_ERROR_NO_REGION);
    }
    assert_usable(target, 0);
    assert_int_equal(counter(target.pair.client, "connections_failed"), 0);
}

CASE(region__bytes_outside_it_are_refused_whatever_overflows)
{
    static const uint64_t ORIGINS[] = {0, 1, UINT64_C(1) << 63, UINT64_MAX - LENGTH};
    /* From the origin. */
    static const uint64_t SPANS[][2] = {{LENGTH, 1},
                                        {LENGTH - 7, 8},
                                        {LENGTH + 1, 0},
                                        {1, LENGTH},
                                        {0, LENGTH + 1},
                                        {UINT64_MAX, 1},
                                        {UINT64_MAX, 2},
                                        {UINT64_MAX - 7, 16},
                                        {UINT64_MAX - 99, LENGTH},
                                        {UINT64_C(1) << 32, 8},
                                        {UINT64_C(1) << 48, 8},
                                        {UINT64_C(1) << 63, 8}};
    struct pair pair = connect_pair("");
    for (size_t each = 0; each < ARRAY_LENGTH(ORIGINS); each++) {
        uint64_t origin = ORIGINS[each];
        struct target target =
            add_target(pair, REGION(.length = LENGTH, .origin = origin, .flags = READ_WRITE));
        for (size_t index = 0; index < ARRAY_LENGTH(SPANS); index++)
            assert_all_refused(target, origin + SPANS[index][0], SPANS[index][1],
                               SLEET_ERROR_OUT_OF_RANGE);
        assert_usable(target, origin);
        assert_usable(target, origin + LENGTH - 1);
        assert_true(memory_of(target)[0] == 'x' && target.memory[LENGTH - 1] == 'x');
    }
}

CASE(region__each_operation_needs_just_the_rights_for_what_it_does)
{
    struct pair pair = connect_pair("");
    for (uint32_t rights = SLEET_REGION_READ; rights <= READ_WRITE; rights++) {
        struct target target = add_target(pair, REGION(.length = 8, .flags = rights));
        int reads = rights & SLEET_REGION_READ ? SLEET_OK : SLEET_ERROR_DENIED;
        int writes = rights & SLEET_REGION_WRITE ? SLEET_OK : SLEET_ERROR_DENIED;
        uint64_t got[3] = {UNTOUCHED, UNTOUCHED, UNTOUCHED};
        assert_ok(WRITE(target, .buffer = &(uint64_t){1}, .length = 8, .flags = SLEET_COPY));
        expect(pair.client, SLEET_WRITE, writes);
        assert_ok(ADD(target, 10, .result = NULL));
        expect(pair.client, SLEET_ATOMIC, writes);
        assert_ok(ADD(target, 100, .result = &got[0]));
        expect(pair.client, SLEET_ATOMIC, reads ? reads : writes);
        assert_ok(ATOMIC(target, .result = &got[1], .count = 1, .function = SLEET_LOAD,
                         .type = SLEET_UINT64));
        expect(pair.client, SLEET_ATOMIC, reads);
        assert_ok(READ(target, .buffer = &got[2], .length = 8));
        expect(pair.client, SLEET_READ, reads);
        uint64_t value = (writes ? 0 : 11) + (rights == READ_WRITE ? 100 : 0);
        assert_int_equal(word_at(target, 0), value);
        assert_int_equal(got[0], rights == READ_WRITE ? 11 : UNTOUCHED);
        assert_int_equal(got[1], reads ? UNTOUCHED : value);
        assert_int_equal(got[2], got[1]);
    }
}

/* An atomic load that was really a compare-and-swap would crash here. */
CASE(region__may_be_read_only_memory)
{
    static const _Alignas(8) uint8_t CONSTANT[8] = "constant";
    struct target target =
        add_target(connect_pair(""),
                   REGION(.buffer = (void *)CONSTANT, .length = 8, .flags = SLEET_REGION_READ));
    for (unsigned type = SLEET_INT8; type <= SLEET_FLOAT64; type++) {
        uint8_t got[8] = {0};
        assert_ok(ATOMIC(target, .result = got, .count = 1, .function = SLEET_LOAD, .type = type));
        size_t length = expect(target.pair.client, SLEET_ATOMIC, SLEET_OK).length;
        assert_in_range(length, 1, 8);
        assert_memory_equal(got, CONSTANT, length);
    }
}

CASE(region__a_refusal_is_explained_and_fails_no_neighbour)
{
    enum { COUNT = 300 };
    struct target target = open_target(8);
    for (size_t index = 0; index < COUNT; index++)
        assert_ok(ADD(target, 1, .offset = index % 3 ? 0 : 8,
                      .flags = SLEET_ORDERED | SLEET_MORE | SLEET_QUIET));
    for (size_t index = 0; index < COUNT / 3; index++)
        assert_explained(target.pair.client,
                         expect(target.pair.client, SLEET_ATOMIC, SLEET_ERROR_OUT_OF_RANGE),
                         address_of(target.pair.server), "region");
    await_counter(target.pair.client, "remote_operations", 2 * COUNT / 3);
    assert_int_equal(word_at(target, 0), 2 * COUNT / 3);
}

CASE(sleet_region_register__no_key_tells_the_next)
{
    enum { COUNT = 4000 };
    sleet_endpoint *endpoints[] = {open_endpoint(""), open_endpoint("")};
    uint8_t *memory = new_buffer(1);
    unsigned flips[2][64] = {0};
    uint64_t last = 0;
    for (size_t count = 0; count < COUNT; count++) {
        uint64_t keys[2];
        for (size_t each = 0; each < 2; each++)
            assert_ok(sleet_region_register(
                endpoints[each], REGION(.buffer = memory, .length = 1, .flags = READ_WRITE),
                &keys[each]));
        for (unsigned place = 0; place < 64; place++) {
            flips[0][place] += (keys[0] ^ last) >> place & 1;
            flips[1][place] += (keys[0] ^ keys[1]) >> place & 1;
        }
        last = keys[0];
    }
    /* Twelve standard deviations. */
    for (unsigned index = 0; index < 2 * 64; index++)
        assert_in_range(flips[index / 64][index % 64], COUNT * 4 / 10, COUNT * 6 / 10);
}

CASE(sleet_region_register__a_given_key_is_taken_until_it_is_deregistered)
{
    static const uint64_t KEYS[] = {0, 1, UINT64_MAX};
    struct pair pair = connect_pair("");
    for (size_t index = 0; index < 2 * ARRAY_LENGTH(KEYS); index++) {
        const struct sleet_region *region =
            REGION(.buffer = new_buffer(1), .length = 1, .key = KEYS[index / 2],
                   .flags = READ_WRITE | SLEET_REGION_GIVEN_KEY);
        struct target target = add_target(pair, region);
        assert_int_equal(target.key, region->key);
        assert_int_equal(sleet_region_register(pair.server, region, &(uint64_t){0}),
                         SLEET_ERROR_EXISTS);
        assert_usable(target, 0);
        assert_int_equal(memory_of(target)[0], 'x');
        assert_ok(sleet_region_deregister(pair.server, target.key));
        assert_int_not_equal(sleet_region_deregister(pair.server, target.key), SLEET_OK);
        assert_all_refused(target, 0, 1, SLEET_ERROR_NO_REGION);
    }
}

CASE(sleet_region_register__regions_overlap_and_end_apart)
{
    struct target whole = open_target(16);
    struct target part = add_target(
        whole.pair, REGION(.buffer = whole.memory + 8, .length = 4, .flags = READ_WRITE));
    assert_usable(part, 3);
    assert_int_equal(memory_of(whole)[11], 'x');
    assert_all_refused(part, 4, 1, SLEET_ERROR_OUT_OF_RANGE);
    assert_ok(sleet_region_deregister(whole.pair.server, whole.key));
    assert_usable(part, 0);
}

/* Returns how many operations the deregistration cut off. */
static size_t deregister_under_traffic(struct pair pair, uint8_t *bytes, unsigned round)
{
    enum { COUNT = 12, REGION_BYTES = 2 * MEBIBYTE };
    void *memory =
        mmap(NULL, REGION_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    const struct sleet_region *region = REGION(.buffer = memory, .length = REGION_BYTES,
                                               .flags = READ_WRITE | SLEET_REGION_GIVEN_KEY);
    struct target target = add_target(pair, region);
    for (size_t count = 0; count < COUNT; count++)
        assert_ok(round % 2 ? WRITE(target, .buffer = bytes, .length = REGION_BYTES)
                            : READ(target, .buffer = bytes, .length = REGION_BYTES));
    assert_ok(next_completion(target).status);
    assert_ok(sleet_region_deregister(pair.server, target.key));
    assert_ok(mprotect(memory, REGION_BYTES, PROT_NONE));
    size_t cut = 0;
    for (size_t count = 1; count < COUNT; count++) {
        int status = next_completion(target).status;
        assert_true(status == SLEET_OK || status == SLEET_ERROR_NO_REGION);
        cut += status != SLEET_OK;
    }
    assert_ok(munmap(memory, REGION_BYTES));
    return cut;
}

CASE(sleet_region_deregister__in_mid_transfer_leaves_the_memory_alone)
{
    struct pair pair = connect_pair("");
    uint8_t *bytes = new_buffer(2 * MEBIBYTE);
    uint64_t started_ms = now_ms();
    for (unsigned round = 0; round < 10; keep_waiting(started_ms))
        round += deregister_under_traffic(pair, bytes, round) > 0;
    transfer(pair, MEBIBYTE);
    assert_int_equal(counter(pair.client, "connections_opened"), 1);
}

CASE(sleet_region_deregister__leaves_the_notices_that_were_queued)
{
    struct target target = add_target(
        connect_pair(""), REGION(.length = 1, .context = &target, .flags = SLEET_REGION_WRITE));
    assert_ok(WRITE(target, .data = 5, .flags = SLEET_DATA | SLEET_QUIET));
    await_counter(target.pair.client, "remote_operations", 1);
    assert_ok(sleet_region_deregister(target.pair.server, target.key));
    struct sleet_completion notice = expect(target.pair.server, SLEET_WRITE, SLEET_OK);
    assert_true(notice.data == 5 && notice.context == &target && notice.tag == target.key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EVERY_ROUTE(region__a_key_with_any_bit_wrong_is_refused),
        EVERY_ROUTE(region__bytes_outside_it_are_refused_whatever_overflows),
        EVERY_ROUTE(region__each_operation_needs_just_the_rights_for_what_it_does),
        EVERY_ROUTE(region__may_be_read_only_memory),
        EVERY_ROUTE(region__a_refusal_is_explained_and_fails_no_neighbour),
        API_TEST(sleet_region_register__no_key_tells_the_next),
        EVERY_ROUTE(sleet_region_register__a_given_key_is_taken_until_it_is_deregistered),
        EVERY_ROUTE(sleet_region_register__regions_overlap_and_end_apart),
        BOTH_DRIVERS(sleet_region_deregister__in_mid_transfer_leaves_the_memory_alone),
        EVERY_ROUTE(sleet_region_deregister__leaves_the_notices_that_were_queued),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
