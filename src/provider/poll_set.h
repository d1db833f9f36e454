/* A poll set: says which of a domain's completion queues and counters have news. */
#pragma once

#include <rdma/fi_domain.h>

int provider_poll_set_open(struct fid_domain *parent, struct fi_poll_attr *attributes,
                           struct fid_poll **handle);
