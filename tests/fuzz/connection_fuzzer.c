/* A live endpoint with an open connection, whose peer holds the key and sends what it likes. */
#include "world.h"

enum { STEP_FRAMES = STEP_FIRST_OWN, STEP_ALTER, STEP_ROUTE };

void fuzz_one(struct reader input)
{
    static step_function *const OWN[] = {forge_frames, forge_alteration, forge_route};
    struct world *world = world_open(read_u8(&input));
    steps_connect(world);
    steps_run(world, &input, OWN, ARRAY_LENGTH(OWN));
    world_close(world);
}

/* clang-format off */
#define FORGED(...) STEP(STEP_FRAMES, URGENCY_NOW, 0, 0, 0, __VA_ARGS__)
#define PIECE(...) FORGED(FRAME_PIECE, 0, FORGED_PIECE(__VA_ARGS__))

static const uint8_t FORGERIES[] = {
    PIECE(MESSAGE_WRITE, MESSAGE_HAS_DATA, 0, REGION_OPEN, 16, 32, 0, 8),
    PIECE(MESSAGE_WRITE, MESSAGE_HAS_DATA, 0, REGION_OPEN, 16, 32, 16, 8),
    PIECE(MESSAGE_READ, 0, 1, REGION_READ_ONLY, 0, 200, 0, 0),
    PIECE(MESSAGE_ATOMIC, MESSAGE_FETCHING, 2, REGION_WATCHED, 16, 16, 0, 8),
    PIECE(MESSAGE_WRITE, 0, 3, REGION_FOREIGN, 8, 8, 0, 0),
    PIECE(MESSAGE_TAGGED, MESSAGE_ORDERED | MESSAGE_HAS_LENGTHS, 0, 0, 8, 100, 0, 8),
    STEP(STEP_RECEIVE, HOST, 90),
    PIECE(MESSAGE_BODY, MESSAGE_ORDERED, 0, 0, 92, 0, 0, 0),
    STEP(STEP_ACCESS, HOST, 16, 1),
    PIECE(MESSAGE_RESULT, 0, 0, 0, 16, 0, 0, 0),
    FORGED(FRAME_ACK, 1, 1, 0, 144, 1, 1, 0, 0, 0, 2, FRAME_PACE, 150, FRAME_PROBE, 0),
    STEP(STEP_SEND, HOST, 240), STEP(STEP_WAIT, 6, 2),
    PIECE(MESSAGE_PULL, 0, 0, 0, 0, 10, 0, 0),
    PIECE(MESSAGE_CREDIT, MESSAGE_SCARCE, 0, 0, 0, 255, 0, 0),
    FORGED(FRAME_CLOSE, 0),
};

/* The search is worth little unless forgeries are believed, with any protection. */
static void check_that_forgeries_land(void)
{
    for (unsigned settings = 0; settings <= (SETTING_KEYED | SETTING_ADMIT); settings++) {
        struct world *world = world_open((uint8_t)settings);
        struct reader script = reader_over(FORGERIES, sizeof FORGERIES);
        steps_connect(world);
        steps_run(world, &script, (step_function *[]){forge_frames}, 1);
        const struct counters *counters = &world->engines[HOST].counters;
        CHECK(counters->region_accesses == 3 && counters->region_refusals == 1);
        CHECK(counters->messages_received == 1 && !counters->dropped_forged);
        world_close(world);
    }
}

void fuzz_seeds(seed_taker *take)
{
    static const uint8_t HONEST_OVER_BAD_NETWORK[] = {
        STEP(STEP_MANAGE, HOST, 3, 14),                       /* a rate limit */
        STEP(STEP_RECEIVE, HOST, 250), STEP(STEP_SEND, GUEST, 241, 0, 0, SLEET_ORDERED),
        STEP(STEP_DISTURB, 0, 2), STEP(STEP_DISTURB, 2, 3), STEP(STEP_ALTER, 0, 40, 1),
        STEP(STEP_WAIT, 7, 6),
        STEP(STEP_ACCESS, GUEST, 170, 0, REGION_WATCHED),
        STEP(STEP_ACCESS, GUEST, 180, 1, REGION_OPEN),
        STEP(STEP_ACCESS, GUEST, 64, 2, REGION_OPEN, 0, 8, SLEET_ORDERED, SLEET_ADD, SLEET_UINT64, 1),
        STEP(STEP_ACCESS, GUEST, 0, 3),
        STEP(STEP_DELIVER, 8), STEP(STEP_MANAGE, HOST, 0, REGION_OPEN), STEP(STEP_DISTURB, 0, 4),
        STEP(STEP_RECEIVE, HOST, 100, 0, SLEET_MANY >> 8, 0), STEP(STEP_SEND, GUEST, 20),
        STEP(STEP_WAIT, 8, 8), STEP(STEP_MANAGE, GUEST, 7), STEP(STEP_WAIT, 8, 2),
    };
    static const uint8_t ROUTED[] = {
        STEP(STEP_SEND, GUEST, 8), STEP(STEP_ROUTE, 0, 2, 0, 1), STEP(STEP_WAIT, 6, 4),
        STEP(STEP_ROUTE, 1, GUEST, 2, 0, 2, 0, 2), STEP(STEP_SEND, GUEST, 150), STEP(STEP_WAIT, 7, 6),
    };
    check_that_forgeries_land();
    steps_seed(take, ROUTED, sizeof ROUTED);
    steps_seed(take, FORGERIES, sizeof FORGERIES);
    steps_seed(take, HONEST_OVER_BAD_NETWORK, sizeof HONEST_OVER_BAD_NETWORK);
}
/* clang-format on */
