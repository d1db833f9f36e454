/* Memory regions. One with remote access is registered with each enabled endpoint of its domain
 * that may be a target. Local buffers need none, but applications written for NICs register them
 * anyway. */
#pragma once

#include <rdma/fi_domain.h>
#include <sleet/sleet.h>

/* The two modes of API 1.4, whose names give warnings in later headers. */
enum { PROVIDER_MR_BASIC = 1, PROVIDER_MR_SCALABLE = 2 };

extern struct fi_ops_mr provider_mr_operations;

struct provider_domain;
struct provider_endpoint;

/* The caller of the rest holds the domain's lock. */

/* Opens the domain's regions through an endpoint. On failure none is open. */
int provider_mr_expose_all(struct provider_endpoint *endpoint);
void provider_mr_withdraw_all(struct provider_endpoint *endpoint);

/* Moves the counter of the region that a notice says was changed, if it has one. */
void provider_mr_count_change(struct provider_domain *domain,
                              const struct sleet_completion *notice);
