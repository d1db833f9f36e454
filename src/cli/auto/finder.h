/* Runs a scout over real sockets and a directory, on a thread of its own. */
#pragma once

#include "wire/key.h"
#include "wire/route_list.h"

struct finder;

/* Gets the routes as sleet_peer_set_routes() takes them, on the finder's thread. */
typedef void route_taker(void *context, const char *routes);

/* These two return an enum exit_code. */
int keys_load(const char *path, struct derived_keys *keys);

/* Returns once it has chosen, or after a few seconds in which nothing answered. It tells the user
 * of each choice. `take` may be NULL. */
int finder_start(const struct address *destination, const char *key_file, bool json,
                 route_taker *take, void *context, struct finder **started);

/* The direct route, until there is a choice. */
void finder_routes(struct finder *finder, struct route_list *routes);

/* Takes NULL too. */
void finder_stop(struct finder *finder);
