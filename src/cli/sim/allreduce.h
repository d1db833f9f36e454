/* `sleet sim allreduce`. */
#pragma once

#include "cli/sim/session.h"

/* Has the flags read as those of a permutation, which a ring is, and gives the defaults. Returns an
 * enum exit_code, as does the next. */
int sim_allreduce_prepare(struct sim_arguments *given);
int sim_allreduce_run(const struct sim_plan *plan, const struct sim_output *output);

/* What the members need beyond the memory of a permutation. */
double sim_allreduce_memory_bytes(const struct sim_plan *plan);
