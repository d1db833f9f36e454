/* What `sleet run` and its agent, sleet-rank, both know of Open MPI. */
#pragma once

#include <stdbool.h>

/* Open MPI takes any OMPI_ variable to every rank in its launch message. Only those that start with
 * OMPI_MCA_ also go on its daemons' command lines. So NAME travels as this prefix and NAME. */
#define CARRIED_PREFIX "OMPI_SLEET_RUN_"

/* Sets the variables that choose Open MPI's transports, so that none but Sleet remains. A choice
 * that rules Sleet out is replaced if `insist` is set, and otherwise refused. Returns an enum
 * exit_code. */
int open_mpi_steer(bool insist);
