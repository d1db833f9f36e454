/* An endpoint's ties to its address vector, queues, counters and its domain's regions. */
#pragma once

#include "provider/endpoint.h"

/* fi_ep_bind() and fi_enable(). */
int provider_binding_add(struct fid *handle, struct fid *object, uint64_t flags);
int provider_binding_enable(struct provider_endpoint *endpoint);

/* Cuts every tie, and leaves the endpoint disabled. The caller holds the domain's lock. */
void provider_binding_undo(struct provider_endpoint *endpoint);
