#pragma once

#include "endpoint/endpoint.h"

/* ---- tenants.c ---- */

/* Gives tenant 0 the key of the `key-file` option, if there is one. Call it before the helper
 * starts. */
int tenants_start(sleet_endpoint *endpoint, struct sleet_error *error);

/* Returns the status of a call about this tenant, with a reason if it is a failure. */
int tenants_explain(int status, sleet_tenant tenant, struct sleet_error *error);

/* ---- teardown.c ---- */

/* Makes the program's exit, and its forks, wait for calls into libcrypto's global state. */
void teardown_watch(void);
