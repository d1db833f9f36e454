/* Routes: a peer's traffic through relays. The rules at the top of sleet.h hold here too. */
#ifndef SLEET_ROUTE_H
#define SLEET_ROUTE_H

#include "sleet.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

enum { SLEET_MAX_ROUTES = 8, SLEET_MAX_ROUTE_SEGMENTS = 10 };

/* Sprays this peer's traffic over these routes, in both directions, in place of the `via` option's.
 * `routes` is written as that option is: routes with ';' between them, each the word "direct" or
 * relays with ',' between them. A relay is HOST:PORT, and "@NAME" after it is one of its bindings
 * or functions. NULL goes back to the option. Relays need the tenant to have a key.
 *
 * An open connection moves without a pause. It may block to resolve a HOST. */
int sleet_peer_set_routes(sleet_endpoint *endpoint, sleet_peer peer, const char *routes,
                          struct sleet_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
