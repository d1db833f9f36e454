/* Lists of the pool's regions. */
#pragma once

#include "memory/pool/site.h"

struct inventory {
    struct holding *at;
    size_t count;
    size_t room;
};

/* Lists the parts whose names begin as that of `prefix` does, or all if it is NULL. They are in
 * the order of their names, and no snapshot. Clear the inventory whatever this returns. */
int inventory_take(struct inventory *inventory, struct site *site, const struct part *prefix,
                   struct sleet_error *error);
int inventory_take_name(struct inventory *inventory, struct site *site, struct sleet_error *error);
int inventory_add(struct inventory *inventory, const struct holding *holding,
                  struct sleet_error *error);
void inventory_clear(struct inventory *inventory);

/* Steps `group`, which starts as zeros, to the next run of holdings whose names agree as far as
 * that of a `kind` goes. It points into `whole`, and is not to be cleared. */
bool inventory_next_group(const struct inventory *whole, enum part_kind kind,
                          struct inventory *group);
