/* Two engines and a few relays in virtual time. The relays are a model of docs/routes.md, written
 * apart from the real ones. */
#pragma once

#include "ops/state.h"
#include "testing.h"
#include "transport/routing.h"
#include "wire/key.h"

enum { CALLER, LISTENER, RELAYS = 3, MOST_DATAGRAMS = 8192, RELAYED_MTU_BYTES = 1500 };

/* Relay n is "10.0.1.n:7534", from 1. */
#define RELAY(number) "10.0.1." #number

struct model_relay {
    bool dead;
    uint8_t refusal; /* what it says to every packet, if not REPORT_SEEN */
    uint64_t delay_ns;
    uint64_t bytes_to[2];
    struct registration registered[2];
};

struct datagram {
    uint64_t due_ns;
    struct address source;
    struct address destination;
    size_t length;
    uint8_t bytes[RELAYED_MTU_BYTES];
};

struct relayed {
    struct engine engines[2];
    sleet_peer peers[2]; /* each side's handle for the other */
    struct model_relay relays[1 + RELAYS];
    struct derived_keys keys;
    bool behind_nat[2]; /* it then hears only from relays, at its outer address */
    uint64_t direct_bytes_to[2];
    uint64_t loss_percent;
    uint64_t seed;
    uint64_t now_ns;
    size_t count;
    struct datagram datagrams[MOST_DATAGRAMS];
};

/* With each side's `via` option. */
struct relayed *relayed_open(const char *caller_via, const char *listener_via);
void relayed_close(struct relayed *world);
void relayed_set_routes(struct relayed *world, int side, const char *text);
void relayed_run(struct relayed *world, uint64_t duration_ns);

/* One message at a time, in two halves so that something can happen in between. The second returns
 * the send's status, and checks the bytes if that is success. */
void relayed_start(struct relayed *world, int from, size_t length);
int relayed_finish(struct relayed *world, int from);

static inline void relayed_transfer(struct relayed *world, int from, size_t length)
{
    relayed_start(world, from, length);
    assert_int_equal(relayed_finish(world, from), SLEET_OK);
}
