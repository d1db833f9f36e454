/* What a pool needs of its client beyond memory.h. */
#pragma once

#include "base/basics.h"
#include "sleet/memory.h"

/* Whether this is a forked child of the process that opened it. It reads nothing that changes, so
 * it is safe even if the fork caught another thread in mid-call. */
bool client_is_inherited(const sleet_memory *client);

/* Frees the region only if it still has this name, and otherwise gives SLEET_ERROR_NOT_FOUND. */
int client_free_named(sleet_memory *client, const struct sleet_handle *handle, const char *name,
                      struct sleet_error *error);
