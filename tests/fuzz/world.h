/* Live engines joined in memory, for an input to play with.
 *
 * The host is under test. The guest is a real engine of its tenant 0, whose keys and connection the
 * input may use to forge what it likes, so that forgeries get past the checksum and the cipher. The
 * bystander is of another tenant, and must be served whatever the guest has done.
 *
 * An input is a byte of settings and then steps: each a kind, a length, and that many bytes. */
#pragma once

#include "fuzz.h"
#include "ops/tenants.h"
#include "transport/connection.h"
#include "wire/message.h"

enum side { HOST, GUEST, BYSTANDER, SIDE_COUNT };

enum setting {
    SETTING_KEYED = 1 << 0,
    SETTING_ADMIT = 1 << 1,
    SETTING_BYSTANDER = 1 << 2,
    SETTING_HURRIED = 1 << 3,
    SETTING_DCQCN = 1 << 4,
    SETTING_TIMELY = 1 << 5,
    SETTING_LATENCY_CLASS = 1 << 6,
    SETTING_FEW_PEERS = 1 << 7,
};

/* The host's regions, which are also their keys. */
enum region_key {
    REGION_OPEN,
    REGION_WATCHED,
    REGION_READ_ONLY,
    REGION_WRITE_ONLY,
    REGION_FOREIGN, /* the bystander's */
    REGION_COUNT,
};

enum {
    WORLD_PORT = 7000,
    WORLD_SOCKETS = 4,
    WORLD_MTU_BYTES = 1500,
    REGION_BYTES = 20000,
    MOST_IN_TRANSIT = 256,
    MOST_TASKS = 64,
};

struct datagram {
    enum side to;
    struct address source;
    uint8_t socket;
    bool marked;
    size_t length;
    uint8_t bytes[WORLD_MTU_BYTES];
};

/* The context of an operation that a program has posted. */
struct task {
    uint8_t *buffer; /* NULL while the task is free */
    size_t length;
    enum side side;
    bool must_complete;
};

struct world {
    uint8_t settings;
    uint64_t now_ns;
    struct engine engines[SIDE_COUNT];
    sleet_peer peers[SIDE_COUNT]; /* the host's for the guest, and the others' for the host */
    uint8_t births;
    uint16_t strangers;
    sleet_tenant bystander_tenant;
    bool host_is_closing;
    bool deregistered[REGION_COUNT];
    struct task tasks[MOST_TASKS];

    size_t first_in_transit;
    size_t in_transit_count;
    struct datagram in_transit[MOST_IN_TRANSIT];
    struct datagram last_greetings[SIDE_COUNT]; /* that each side has sent */
    struct datagram last_delivered;
    struct host watched_host;
    uint64_t bytes_to_watched;
};

/* ---- world.c ---- */

/* One world exists at a time, and the same settings always give the same one. */
struct world *world_open(uint8_t settings);

/* Checks that the bystander is served, that every operation ends, and that no memory was lost or
 * wrongly written. */
void world_close(struct world *world);

struct address world_address(enum side side, uint8_t socket);
const struct key *world_key(enum side side);
void world_restart_guest(struct world *world);
void world_deregister(struct world *world, enum region_key key);

/* Between the host and the guest, at this side's end; NULL if there is none. */
struct connection *world_connection(struct world *world, enum side side);

/* Lets every engine do what is due, and puts what they send in transit. */
void world_work(struct world *world);

/* The one with `later` others before it, or NULL. */
struct datagram *world_in_transit(struct world *world, size_t later);
void world_drop(struct world *world);
void world_inject(struct world *world, const struct datagram *datagram);
void world_deliver(struct world *world, size_t count);

/* ---- program.c: what the programs at the host and the guest do ---- */

void program_send(struct world *world, struct reader *step);
void program_receive(struct world *world, struct reader *step);
void program_access(struct world *world, struct reader *step);
void program_manage(struct world *world, struct reader *step);
void program_take_completions(struct world *world, enum side side);

/* After the side's engine has been destroyed. */
void program_forget(struct world *world, enum side side);

/* Every size up to 63, and then coarser ones up to 240 KiB. */
size_t size_from(uint8_t code);

/* ---- forge.c ---- */

/* A header that is nearly right, and the piece of it that comes. Its sequence is left 0. */
struct piece_frame forge_piece(struct reader *step, uint8_t header[MAX_MESSAGE_HEADER_BYTES]);

/* A packet of frames, properly sealed. */
void forge_frames(struct world *world, struct reader *step);

/* Alters the next packet in transit, and mends its checksum. */
void forge_alteration(struct world *world, struct reader *step);

/* ---- forge_greeting.c ---- */

/* A real greeting with some fields changed, from one who sees the traffic and may hold a key. */
void forge_greeting(struct world *world, struct reader *step);

/* The same from a new address, which must get no more than it sent and have nothing kept for it. */
void forge_unproven_greeting(struct world *world, struct reader *step);

/* Any bytes, with the right checksum, likewise. */
void forge_junk(struct world *world, struct reader *step);

/* ---- forge_route.c ---- */

/* Gives a side routes, or has the next packet, or a report on it, arrive as if by one. */
void forge_route(struct world *world, struct reader *step);

/* ---- steps.c ---- */

enum step_kind {
    STEP_DELIVER,
    STEP_DISTURB,
    STEP_WAIT,
    STEP_SEND,
    STEP_RECEIVE,
    STEP_ACCESS,
    STEP_MANAGE,
    STEP_FIRST_OWN, /* a fuzzer's own kinds follow */
};

typedef void step_function(struct world *world, struct reader *step);

void steps_run(struct world *world, struct reader *input, step_function *const *own,
               size_t own_count);

/* The guest calls the host, and nothing gets in the way. */
void steps_connect(struct world *world);

/* For seeds. */
#define STEP(kind, ...) kind, sizeof((uint8_t[]){__VA_ARGS__}), __VA_ARGS__

/* Takes the script with each kind of protection, and then some scripts of random steps. */
void steps_seed(seed_taker *take, const uint8_t *script, size_t length);

/* What forge_piece() reads, for a seed whose numbers are all below 256. An atomic adds. */
#define FORGED_PIECE(kind, flags, number, key, piece_bytes, length, piece_offset, offset)     \
    kind, flags, number, key, 0, piece_bytes, 0, length, 0, 0, piece_offset, 0, 0, offset, 0, \
        (kind) == MESSAGE_ATOMIC ? SLEET_ADD : 0, SLEET_UINT64, 0
