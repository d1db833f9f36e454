/* The files that belong with this command, in a build folder or under any prefix. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define PROVIDER_FILE "libsleet-fi.so"
#define RANK_AGENT_FILE "sleet-rank"

/* Finds the folder that holds the provider. If there is none, gives where it should be. */
bool installation_find(char folder[PATH_MAX]);
