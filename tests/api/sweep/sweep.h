/* Fails each allocation of a whole process in turn: those of libc, libcrypto and helper threads
 * too, and mappings of shared memory. */
#pragma once

#include <stdbool.h>

/* `attempt` stops at its first error, frees all that it has, and returns whether it got to its end.
 * It must do so when nothing fails, and must leave no block or descriptor behind either way. */
void sweep(bool (*attempt)(void));
