/* Polling endpoints, and taking each completion to its counter and its queue. */
#pragma once

#include "provider/cq.h"

/* Polls once. Completions go straight to `reading` where they can, if it is not NULL. The caller
 * holds the domain's lock. */
int provider_progress_endpoint(struct provider_endpoint *endpoint,
                               struct provider_reading *reading);

/* The same, for each endpoint that may bring news to `waitable`. */
int provider_progress(struct provider_waitable *waitable, struct provider_reading *reading);
