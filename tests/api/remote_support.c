#include "remote_support.h"

enum { HELD_TAG = 0x4e1d, HELD_BYTES = SLEET_MAX_EAGER_BYTES + 1 };

struct target add_target(struct pair pair, const struct sleet_region *region)
{
    struct sleet_region filled = *region;
    if (!filled.buffer)
        filled.buffer = new_buffer(filled.length);
    struct target target = {pair, filled.buffer, filled.length, 0};
    assert_ok(sleet_region_register(pair.server, &filled, &target.key));
    return target;
}

struct target open_target(size_t length)
{
    return add_target(connect_pair(""), REGION(.length = length, .flags = READ_WRITE));
}

uint8_t *memory_of(struct target target)
{
#ifdef __SANITIZE_THREAD__
    sleet_counter_read(target.pair.server, "region_accesses", &(uint64_t){0});
#endif
    return target.memory;
}

sleet_endpoint *client_of(struct target target)
{
    if (target.pair.server)
        memory_of(target);
    return target.pair.client;
}

uint64_t word_at(struct target target, size_t offset)
{
    return __atomic_load_n((uint64_t *)(void *)(memory_of(target) + offset), __ATOMIC_SEQ_CST);
}

struct sleet_completion next_completion(struct target target)
{
    struct sleet_completion done;
    assert_int_equal(sleet_wait(target.pair.client, &done, 1, DEADLINE_MS), 1);
    return done;
}

void hold_send(struct pair pair)
{
    assert_ok(
        sleet_send(pair.client, pair.peer, new_buffer(HELD_BYTES), HELD_BYTES, HELD_TAG, NULL));
}

void release_send(struct pair pair)
{
    assert_ok(RECEIVE(pair.server, .buffer = new_buffer(HELD_BYTES), .length = HELD_BYTES,
                      .tag = HELD_TAG, .flags = SLEET_QUIET));
}
