/* Two engines joined in memory, with every packet between them in the test's hands. */
#pragma once

#include "ops/tenants.h"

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

/* A zeroed one is an endpoint with no key, and the default options. */
struct side_setup {
    uint8_t key; /* for pair_key(); 0 for none */
    uint8_t epoch_bits;
    uint8_t life; /* another gives another endpoint ID */
    bool only_admits;
    bool elsewhere; /* it believes that it has another address than its packets come from */
};

static inline struct key pair_key(uint8_t number)
{
    return (struct key){{number}};
}

/* Every pair starts the same, and does the same when treated the same. */
struct pair *pair_open_with(struct side_setup client, struct side_setup server);

static inline struct pair *pair_open(void)
{
    return pair_open_with((struct side_setup){0}, (struct side_setup){0});
}

/* As if the process were killed, and another started at its address. */
void pair_restart(struct pair *pair, enum side side, struct side_setup setup);

/* Where a side listens. */
struct identity pair_address(enum side side);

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

/* Runs until the client has a completion, and returns its status. `meddle`, unless NULL, sees each
 * packet first, and drops it by returning false. The log is reused, so any time may pass. */
int pair_await(struct pair *pair, bool (*meddle)(struct pair *pair, struct packet *packet));

/* The connection behind the client's handle, or the server's end of it. */
struct connection *pair_connection(struct pair *pair, enum side side);

void pair_send(struct pair *pair, const void *bytes, size_t length, uint64_t tag, uint32_t flags);
void pair_receive(struct pair *pair, void *buffer, size_t length, uint64_t tag);

/* Reads a side's completions, and returns how many there were. */
size_t pair_take_completions(struct pair *pair, enum side side, size_t *failures);

/* A greeting's fields, which point into the packet. */
struct greeting packet_greeting(const struct packet *packet);

/* Makes the length in the header, and the trailer, right again. */
void packet_reseal(struct packet *packet);
