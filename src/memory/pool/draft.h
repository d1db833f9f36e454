/* The life of a value that is being written: from its labels to its commit, or to its end. */
#pragma once

#include "memory/pool/state.h"

/* The value has its site and its name. Discard it if this fails. */
int draft_begin(sleet_value *value, uint64_t expected_length, struct sleet_error *error);
int draft_commit(sleet_value *value, struct sleet_error *error);

/* Frees all that it can. No transfer may be under way. */
void draft_discard(sleet_value *value);
