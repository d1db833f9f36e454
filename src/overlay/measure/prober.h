/* Sockets for probes. Each lane has a source port of its own, and so a path of its own. */
#pragma once

#include "overlay/measure/probe.h"

#include <poll.h>

enum { MAX_LANES = 32 };

/* A lane opens a socket for each family as it is first needed. */
struct prober {
    const struct derived_keys *keys; /* or NULL */
    size_t count;
    struct pollfd sockets[2 * MAX_LANES];
    struct {
        size_t lane;
        int family;
        uint16_t port;
    } uses[2 * MAX_LANES];
};

typedef void answer_taker(void *context, const struct answer *answer, uint64_t arrival_ns);

/* Returns the source port, or a negative errno. */
int prober_send(struct prober *prober, size_t lane, const struct probe *probe);

/* Returns when it has passed on some answers, at the deadline, or at a signal. */
void prober_await(struct prober *prober, uint64_t deadline_ns, answer_taker *take, void *context);

void prober_close(struct prober *prober);

/* Sends each probe on one of a few lanes, so that a measurement covers several of ECMP's paths. */
struct probe_sink prober_sink(struct prober *prober);
