/* Telling a put that is under way from one whose writer has died. On the writer's own host the
 * kernel knows: the writer holds an abstract socket that is named after its generation. Other hosts
 * go by the lease in the home's label, which is the time that the writer last wrote there. */
#pragma once

#include "memory/pool/site.h"

enum {
    LEASE_RENEWAL_S = 1,
    LEASE_TERM_S = 300,
    LEASE_WATCH_S = 3, /* a lease that looks old may only come from a clock that is behind */
};

/* Makes up a new generation, and returns the descriptor that shows its writer to be alive. */
int presence_begin(struct generation *generation, struct sleet_error *error);

uint64_t presence_now_s(void);

/* False in any doubt. It may take LEASE_WATCH_S. */
bool presence_has_ended(struct site *site, const struct holding *label);
