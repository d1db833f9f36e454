/* A live endpoint that has no connection yet, and callers who are honest, forging or blind. */
#include "world.h"

enum { STEP_GREETING = STEP_FIRST_OWN, STEP_UNPROVEN, STEP_JUNK, STEP_ALTER, STEP_ROUTE };

void fuzz_one(struct reader input)
{
    static step_function *const OWN[] = {forge_greeting, forge_unproven_greeting, forge_junk,
                                         forge_alteration, forge_route};
    struct world *world = world_open(read_u8(&input));
    steps_run(world, &input, OWN, ARRAY_LENGTH(OWN));
    world_close(world);
}

/* clang-format off */
void fuzz_seeds(seed_taker *take)
{
    static const uint8_t BOTH_CALL[] = {
        STEP(STEP_UNPROVEN, 1, 1),
        STEP(STEP_JUNK, PACKET_FRAMES | URGENCY_NOW, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 0,
             23, FRAME_PADDING, 0, 0, 0, 0),
        STEP(STEP_SEND, GUEST, 8), STEP(STEP_SEND, HOST, 8),
        STEP(STEP_DELIVER, 1),
        STEP(STEP_ALTER, 0, 73, 1),
        STEP(STEP_UNPROVEN, 0, 5),
        STEP(STEP_WAIT, 8, 6),
    };
    static const uint8_t FORGED_CALL[] = {
        STEP(STEP_GREETING, 0, 1, 0), STEP(STEP_GREETING, 0, 1, 4), /* without and with a cookie */
        STEP(STEP_SEND, GUEST, 8), STEP(STEP_DELIVER, 1),
        STEP(STEP_GREETING, 0, 0, 1, 10, 1, 0xff),                  /* another flight credit */
        STEP(STEP_GREETING, 1, 3, 9),                               /* a welcome */
        STEP(STEP_WAIT, 8, 4),
    };
    static const uint8_t RESTART[] = {
        STEP(STEP_SEND, GUEST, 8), STEP(STEP_WAIT, 6, 3),
        STEP(STEP_GREETING, 0, 5, 8),                               /* a reset */
        STEP(STEP_GREETING, 0, 6, 9),                               /* an inquiry */
        STEP(STEP_GREETING, 0, 4, 9, 2, 0, REFUSAL_KEY),
        STEP(STEP_SEND, GUEST, 8), STEP(STEP_WAIT, 6, 3),
        STEP(STEP_MANAGE, GUEST, 6),
        STEP(STEP_SEND, HOST, 8), STEP(STEP_WAIT, 8, 8),
    };
    static const uint8_t ROUTED_CALL[] = {
        STEP(STEP_ROUTE, 1, GUEST, 2, 0, 1, 0), STEP(STEP_SEND, GUEST, 8), STEP(STEP_WAIT, 6, 1),
        STEP(STEP_ROUTE, 10, 1, 1, 0), STEP(STEP_ROUTE, 0, 1, 0), STEP(STEP_ROUTE, 0, 1, 0),
        STEP(STEP_WAIT, 8, 6),
    };
    steps_seed(take, ROUTED_CALL, sizeof ROUTED_CALL);
    steps_seed(take, BOTH_CALL, sizeof BOTH_CALL);
    steps_seed(take, FORGED_CALL, sizeof FORGED_CALL);
    steps_seed(take, RESTART, sizeof RESTART);
}
/* clang-format on */
