/* The variables that put a job on Sleet, whichever MPI it has. */
#pragma once

/* Makes a key for this job alone. These return an enum exit_code. */
int environment_add_fresh_key(void);

/* Comes last, since it has Open MPI carry what is set by then. `folder` holds the provider. */
int environment_select_sleet(const char *folder);
