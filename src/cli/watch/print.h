/* Printing a look on standard output. Each returns an enum exit_code. */
#pragma once

#include "cli/watch/rows.h"

int print_look_as_text(const struct survey *survey, const struct layout *layout);

/* A line for each endpoint, and one for each of its peers. */
int print_look_as_json(const struct survey *survey, const struct layout *layout);
