/* Changes to this process's environment. Each call returns an enum exit_code. */
#pragma once

int variable_set(const char *name, const char *value);

/* Puts `first` before the variable's value, with `separator` between them if it has one. */
int variable_prepend(const char *name, const char *first, const char *separator);

/* Calls `visit` for each variable that starts with `prefix`, until one call fails. It may set
 * variables, which are not visited. */
int variables_visit(const char *prefix, int (*visit)(const char *name, const char *value));
