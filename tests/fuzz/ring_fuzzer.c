/* A live endpoint with a shortcut, whose neighbour writes what it likes in the shared memory. */
#include "world.h"

#include "transport/shortcut.h"

#include <stdlib.h>

enum { STEP_SERVE = STEP_FIRST_OWN, STEP_RECORD, STEP_SCRIBBLE, STEP_HANG_UP };

/* Each is a block of its own, so that the sanitizer guards both ends. The index is the reader. */
static struct ring *rings[2];
static struct board *boards[2];
static struct shortcut_set sets[2];
static struct shortcut shortcuts[2];

static void ignore_offer(struct shortcut_set *set, uint64_t endpoint_id, uint64_t local_id,
                         uint64_t remote_id)
{
    (void)set, (void)endpoint_id, (void)local_id, (void)remote_id;
}

static void ignore_wake(struct shortcut *shortcut)
{
    (void)shortcut;
}

static void release(struct shortcut_set *set, struct shortcut *shortcut)
{
    (void)set;
    *shortcut = (struct shortcut){0};
}

static void attach(struct world *world, enum side side)
{
    static const struct shortcut_driver DRIVER = {ignore_offer, ignore_wake, release};
    struct transport *transport = &world->engines[side].transport;
    sets[side] = (struct shortcut_set){.driver = &DRIVER, .board = boards[side]};
    list_init(&sets[side].watched);
    transport->shortcuts = &sets[side];
    shortcuts[side] = (struct shortcut){.outbound = rings[!side],
                                        .inbound = rings[side],
                                        .peer_board = boards[!side],
                                        .stamp_origin = scramble(1)};
    const struct connection *connection = world_connection(world, side);
    CHECK(shortcut_attach(transport, &shortcuts[side], connection->contact->identity.endpoint_id,
                          connection->local_id));
}

static void serve(struct world *world, struct reader *step)
{
    uint8_t choices = read_u8(step);
    for (size_t turn = 0; turn <= choices % 16; turn++) {
        struct transport *transport = &world->engines[turn % 2].transport;
        if (transport->shortcuts && (choices < 128 || !shortcuts_arm(transport->shortcuts)))
            shortcuts_serve(transport);
        world_work(world);
    }
}

/* Where the guest would write next, and with the right stamp. */
static void forge_record(struct world *world, struct reader *step)
{
    struct shortcut *writer = &shortcuts[GUEST];
    struct record *record = ring_record_at(rings[HOST], writer->written);
    record->head.flags = read_u8(step);
    record->head.consumed = (uint32_t)writer->read + RING_LINE_BYTES * read_u8(step);
    struct piece_frame piece = forge_piece(step, record->header);
    record->head.offset = piece.offset;
    record->head.length = (uint16_t)piece.length;
    record->head.header_bytes = (uint8_t)piece.header_bytes;
    record->stamp = writer->stamp_origin + writer->written;
    writer->written += record_bytes(&record->head, writer->written);
    if (read_u8(step) % 2 == 0)
        shortcuts_serve(&world->engines[HOST].transport);
}

static void scribble(struct world *world, struct reader *step)
{
    (void)world;
    const struct shortcut *host = &shortcuts[HOST];
    const struct {
        void *start;
        size_t bytes;
    } targets[] = {
        {ring_record_at(rings[HOST], host->read), sizeof(struct record)},
        {ring_record_at(rings[GUEST], host->consumed_by_peer), sizeof(struct record)},
        {(void *)&rings[GUEST]->consumed, sizeof(uint64_t)},
        {(void *)&rings[HOST]->consumed, sizeof(uint64_t)},
        {(void *)&rings[GUEST]->reader_state, sizeof(uint32_t)},
        {(void *)&rings[HOST]->reader_state, sizeof(uint32_t)},
        {boards[HOST], sizeof(struct board)},
        {boards[GUEST], sizeof(struct board)},
    };
    size_t target = read_u8(step) % ARRAY_LENGTH(targets);
    for (size_t place = read_u8(step); reader_left(step); place++)
        ((uint8_t *)targets[target].start)[place % targets[target].bytes] ^= read_u8(step);
}

static void hang_up(struct world *world, struct reader *step)
{
    (void)world;
    struct shortcut *shortcut = &shortcuts[read_u8(step) % 2];
    if (shortcut->connection)
        shortcut_hang_up(shortcut);
}

void fuzz_one(struct reader input)
{
    static step_function *const OWN[] = {serve, forge_record, scribble, hang_up};
    for (enum side side = HOST; side <= GUEST; side++) {
        if (!rings[side]) {
            rings[side] = aligned_alloc(_Alignof(struct ring), sizeof(struct ring));
            boards[side] = malloc(sizeof(struct board));
            CHECK(rings[side] && boards[side]);
        }
        memset(rings[side], 0, sizeof(struct ring));
        memset(boards[side], 0, sizeof(struct board));
    }
    /* Keys play no part in a ring, and would only slow the search. */
    struct world *world = world_open(read_u8(&input) & ~(SETTING_KEYED | SETTING_BYSTANDER));
    steps_connect(world);
    attach(world, HOST);
    attach(world, GUEST);
    steps_run(world, &input, OWN, ARRAY_LENGTH(OWN));
    world_close(world);
}

/* clang-format off */
#define RECORD(...) STEP(STEP_RECORD, RECORD_AWAITED, 0, FORGED_PIECE(__VA_ARGS__))

void fuzz_seeds(seed_taker *take)
{
    static const uint8_t HONEST[] = {
        STEP(STEP_RECEIVE, HOST, 255), STEP(STEP_SEND, GUEST, 255), STEP(STEP_SEND, GUEST, 254),
        STEP(STEP_SERVE, 7), STEP(STEP_RECEIVE, HOST, 255), STEP(STEP_SERVE, 7),
        STEP(STEP_ACCESS, GUEST, 180, 1, REGION_OPEN), STEP(STEP_SERVE, 0),
        STEP(STEP_MANAGE, HOST, 0, REGION_OPEN), STEP(STEP_WAIT, 8), STEP(STEP_SERVE, 131),
        STEP(STEP_SEND, HOST, 8), STEP(STEP_MANAGE, HOST, 7), STEP(STEP_SERVE, 3), STEP(STEP_WAIT, 4, 2),
    };
    static const uint8_t FORGERIES[] = {
        RECORD(MESSAGE_WRITE, MESSAGE_HAS_DATA, 0, REGION_OPEN, 100, 100, 0, 8),
        STEP(STEP_RECORD, RECORD_SKIP),
        RECORD(MESSAGE_ATOMIC, MESSAGE_FETCHING, 1, REGION_WATCHED, 16, 16, 0, 8),
        RECORD(MESSAGE_TAGGED, 0, 0, 0, 8, 0, 0, 0),
        STEP(STEP_SCRIBBLE, 2, 0, 64), STEP(STEP_SCRIBBLE, 6, 8, 255), STEP(STEP_SERVE, 2),
        STEP(STEP_SEND, HOST, 200), STEP(STEP_HANG_UP, HOST),
    };
    steps_seed(take, HONEST, sizeof HONEST);
    steps_seed(take, FORGERIES, sizeof FORGERIES);
}
/* clang-format on */
