/* Freeing what no value needs. A generation lives while its label is on the home, where its writer
 * puts it first, or while it is the head. The commit turns the one into the other in a single step,
 * and the label is only ever freed on condition that it still is one. A generation that is neither
 * can never be again, so anyone may free it. */
#pragma once

#include "memory/pool/inventory.h"

/* Frees the dead generations among the parts of the site's name, and those whose writers are dead,
 * or with `force` all but the head's. */
int reclaim_parts(struct site *site, const struct inventory *parts, bool force,
                  struct sleet_error *error);

/* These list the parts themselves: the name's, or every name's. */
int reclaim_name(struct site *site);
int reclaim_pool(struct site *site);

/* Frees, unasked, those of the parts that belong to other sets of nodes. */
int reclaim_foreign(struct site *site, const struct inventory *parts, struct sleet_error *error);
