/* Who sends how much to whom, when, and how soon it could arrive. */
#pragma once

#include "sim/experiment/experiment.h"

/* Fills `workload.flows` flows, in order of their starts. The seed decides them. */
void workload_make_flows(const struct experiment *experiment, struct flow *flows);

double workload_mean_bytes(const struct workload *workload);

/* What a message takes up on a link, in full packets with UDP's headers and none of Sleet's. */
uint64_t ideal_wire_bytes(const struct experiment *experiment, uint64_t bytes);

void ideal_set_times(const struct experiment *experiment, struct flow *flows);
