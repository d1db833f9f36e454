/* Where an endpoint's sockets go, from the `listen` and `interface` options. */
#pragma once

#include "transport/datagram.h"

struct placement {
    struct local_setup local; /* its identity, `bound` and the MTUs */
    uint64_t link_bits_per_second;
    bool ipv4_only; /* listening on 0.0.0.0 */
};

int placement_choose(const struct config *config, struct placement *placement,
                     struct sleet_error *error);
