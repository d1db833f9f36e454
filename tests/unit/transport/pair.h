/* Two engines joined in memory, with every packet between them in the test's hands. */
#pragma once

#include "ops/engine.h"

enum side { CLIENT, SERVER };

enum { PAIR_MTU_BYTES = 1500, MOST_PACKETS = 512 };

struct packet {
    enum side to;
    uint8_t from_socket;
    uint8_t to_socket;
    bool size_unknown; /* as when a driver cannot tell where merged packets divide */
    size_t length;
    uint8_t bytes[PAIR_MTU_BYTES + 64];
};

struct pair {
    struct engine engines[2];
    sleet_peer server; /* the client's handle */
    uint64_t now_ns;
    size_t sent;      /* packets in the log */
    size_t delivered; /* of those, the ones that have been passed on or dropped */
    struct packet log[MOST_PACKETS];
};

/* Every pair starts the same, and does the same when treated the same. */
struct pair *pair_open(void);

/* Fails the test if either engine has lost track of any memory. */
void pair_close(struct pair *pair);

/* Adds what either engine has to send to the log. */
void pair_collect(struct pair *pair);

/* Hands over a packet, in a block of its exact size so that a sanitizer sees any overrun. */
void pair_inject(struct pair *pair, const struct packet *packet);

/* Delivers the next packet or, if there is none, waits for a timer within `patience_ns`. False if
 * there was nothing to do. */
bool pair_step(struct pair *pair, uint64_t patience_ns);
void pair_run(struct pair *pair);

void pair_send(struct pair *pair, const void *bytes, size_t length, uint64_t tag, uint32_t flags);
void pair_receive(struct pair *pair, void *buffer, size_t length, uint64_t tag);

/* Reads a side's completions, and returns how many there were. */
size_t pair_take_completions(struct pair *pair, enum side side, size_t *failures);

/* Makes the length in the header, and the trailer, right again. */
void packet_reseal(struct packet *packet);
