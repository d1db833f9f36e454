/* Registration of local buffers. Sleet needs none, but applications written for NICs register
 * their buffers anyway. */
#pragma once

#include <rdma/fi_domain.h>

extern struct fi_ops_mr provider_mr_operations;
