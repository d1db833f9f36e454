/* Reading a running network into a result. */
#pragma once

#include "sim/experiment/experiment.h"

/* Adds a sample of the queues. When there is no room it drops every other one and doubles the
 * interval, so that a run of any length ends with between 512 and 1,024. */
void observe_queues(const struct sim_network *network, struct result *result);

/* Both cover the time since the network's statistics were reset. */
uint64_t observe_delivered_bytes(const struct sim_network *network);
void observe_ports(const struct sim_network *network, uint64_t span_ns, struct result *result);

/* The sums over these many hosts, less `earlier`. */
struct counters observe_counters(const struct sim_network *network, uint32_t hosts,
                                 const struct counters *earlier);
