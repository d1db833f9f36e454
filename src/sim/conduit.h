/* A simulated host as a conduit, for chains and collectives. */
#pragma once

#include "memory/conduit.h"
#include "sim/network.h"

struct sim_conduit {
    struct sim_network *network;
    uint32_t host;
};

/* `place` must outlive it. While the host is stopped, every call fails. Its clock is true time. */
struct conduit conduit_of_sim(struct sim_conduit *place);
