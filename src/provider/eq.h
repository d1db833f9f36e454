/* An event queue that stays empty. Nothing that we offer raises an event, but fi_pingpong and
 * others open a queue regardless. */
#pragma once

#include <rdma/fi_eq.h>

int provider_eq_open(struct fid_fabric *parent, struct fi_eq_attr *attributes,
                     struct fid_eq **handle, void *context);
