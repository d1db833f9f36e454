/* An event queue. It carries what the application writes to it, and the outcomes of insertions and
 * registrations where it asked for those to be asynchronous. */
#pragma once

#include <rdma/fi_eq.h>

struct provider_eq;

int provider_eq_open(struct fid_fabric *parent, struct fi_eq_attr *attributes,
                     struct fid_eq **handle, void *context);

/* Stores the queue in an empty slot, and keeps it open until it is unbound. NULL may be unbound. */
int provider_eq_bind(struct fid *object, struct provider_eq **slot);
void provider_eq_unbind(struct provider_eq *eq);

/* Adds an event, or an error entry if `error` is a positive FI_ code. */
int provider_eq_report(struct provider_eq *eq, uint32_t kind, struct fi_eq_entry entry, int error);
