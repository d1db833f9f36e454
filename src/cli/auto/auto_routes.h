/* `--via auto` for a command that has an endpoint and one peer. List NODES_FLAGS among its flags.
 */
#pragma once

#include "cli/auto/nodes.h"

struct auto_routes;

/* Whether the text of --via or SLEET_VIA asks for it. */
bool via_is_auto(const char *text);

/* Call it before sleet_open(), which would refuse the word. It gives NULL unless `via` is "auto",
 * and the other calls take that. Otherwise it finds routes, which may take a few seconds, and goes
 * on following them. Returns an enum exit_code. */
int auto_routes_start(sleet_options *options, const struct sleet_name *destination, bool json,
                      struct auto_routes **started);

/* From now on, this peer has the routes. Call it again for a handle that replaces it. */
void auto_routes_steer(struct auto_routes *routes, sleet_endpoint *endpoint, sleet_peer peer);

/* Call it before sleet_close(). */
void auto_routes_stop(struct auto_routes *routes);
