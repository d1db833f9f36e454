/* libfabric's atomic operations and datatypes in Sleet's terms, and which pairs are offered. */
#pragma once

#include <rdma/fi_atomic.h>
#include <sleet/remote.h>

/* libfabric's three families of calls, under the flags by which fi_query_atomic() names them. */
#define PROVIDER_FAMILY_UPDATE UINT64_C(0)
#define PROVIDER_FAMILY_FETCH FI_FETCH_ATOMIC
#define PROVIDER_FAMILY_COMPARE FI_COMPARE_ATOMIC

struct provider_arithmetic {
    enum sleet_function function;
    enum sleet_type type;
    size_t element_bytes;
};

/* Returns -FI_EOPNOTSUPP if the family does not offer that operation on that datatype. */
int provider_arithmetic_find(uint64_t family, enum fi_datatype datatype, enum fi_op operation,
                             struct provider_arithmetic *arithmetic);

/* fi_query_atomic(). The answer is the same for every domain. */
int provider_arithmetic_query(struct fid_domain *domain, enum fi_datatype datatype,
                              enum fi_op operation, struct fi_atomic_attr *attributes,
                              uint64_t family);
