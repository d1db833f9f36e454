/* An endpoint's part in routes. */
#pragma once

#include "endpoint/endpoint.h"

/* Reads the `via` option. Call it once the endpoint has its key, and before the helper starts. */
int routes_start(sleet_endpoint *endpoint, struct sleet_error *error);

/* Says where the route to this peer ended, if its last call failed on one. Needs the lock. */
bool routes_explain(const sleet_endpoint *endpoint, sleet_peer peer, char text[SLEET_REASON_BYTES]);
