/* A survey's rows, as a table or as JSON. */
#pragma once

#include <stdio.h>

#include "cli/ping/survey.h"

/* Until it is final, a probe that may yet be answered does not count as lost. Returns the number of
 * lines, and only counts them if `stream` is NULL. */
size_t table_print(const struct survey *survey, bool is_final, FILE *stream);

/* A line for each path, and then the summary. */
void table_print_json(const struct survey *survey);
