/* Reading an input's steps, and those steps that are the network's or the clock's. */
#include "world.h"

enum { RANDOM_SEEDS = 8, RANDOM_STEPS = 24, RANDOM_STEP_BYTES = 12 };

static void deliver(struct world *world, struct reader *step)
{
    world_deliver(world, 1U + read_u8(step));
}

static void disturb(struct world *world, struct reader *step)
{
    uint8_t kind = read_u8(step) % 4;
    uint8_t value = read_u8(step);
    struct datagram *next = world_in_transit(world, 0);
    struct datagram *later = world_in_transit(world, value);
    if (kind == 0) {
        for (size_t count = 0; count <= value; count++)
            world_drop(world);
    } else if (kind == 1 && world->last_delivered.length) {
        world_inject(world, &world->last_delivered);
    } else if (kind == 2 && later) {
        struct datagram overtaken = *next;
        *next = *later;
        *later = overtaken;
    } else if (later) {
        later->marked = true;
    }
}

/* From a microsecond to a minute, in one stride or with the network running. */
static void pass_time(struct world *world, struct reader *step)
{
    uint64_t stride_ns = MICROSECOND << read_u8(step) % 27;
    size_t strides = read_u8(step) % 16;
    world->now_ns += stride_ns;
    for (; strides; strides--) {
        world_work(world);
        world_deliver(world, MOST_IN_TRANSIT / 8);
        world->now_ns += stride_ns;
    }
}

void steps_run(struct world *world, struct reader *input, step_function *const *own,
               size_t own_count)
{
    static step_function *const COMMON[STEP_FIRST_OWN] = {
        deliver, disturb, pass_time, program_send, program_receive, program_access, program_manage};
    while (reader_left(input)) {
        size_t kind = read_u8(input) % (STEP_FIRST_OWN + own_count);
        size_t length = read_u8(input);
        length = min_u64(length, reader_left(input));
        struct reader step = reader_over(read_span(input, length), length);
        (kind < STEP_FIRST_OWN ? COMMON[kind] : own[kind - STEP_FIRST_OWN])(world, &step);
        world_work(world);
    }
}

void steps_seed(seed_taker *take, const uint8_t *script, size_t length)
{
    static const uint8_t SETTINGS[] = {0, SETTING_HURRIED | SETTING_BYSTANDER, SETTING_KEYED,
                                       SETTING_KEYED | SETTING_ADMIT | SETTING_DCQCN};
    for (size_t index = 0; index < ARRAY_LENGTH(SETTINGS); index++)
        fuzz_take_tagged(take, SETTINGS[index], script, length);
    static uint64_t draws;
    for (size_t seed = 0; seed < RANDOM_SEEDS; seed++) {
        uint8_t steps[RANDOM_STEPS][2 + RANDOM_STEP_BYTES];
        for (size_t step = 0; step < RANDOM_STEPS; step++) {
            /* Small values are the meaningful ones. */
            for (size_t place = 0; place < sizeof *steps; place++) {
                uint64_t draw = scramble(++draws);
                steps[step][place] = (uint8_t)(draw >> 8) >> (place ? draw % 9 : 0);
            }
            steps[step][1] = RANDOM_STEP_BYTES;
        }
        fuzz_take_tagged(take, (uint8_t)scramble(++draws), steps, sizeof steps);
    }
}

void steps_connect(struct world *world)
{
    struct transport *transport = &world->engines[GUEST].transport;
    struct identity host = world->engines[HOST].transport.local.identity;
    host.endpoint_id = 0;
    CHECK(contact_connect(transport, contact_find(transport, 0, &host)));
    world_work(world);
    world_deliver(world, MOST_IN_TRANSIT);
    CHECK(world_connection(world, GUEST)->state == CONNECTION_OPEN);
}
