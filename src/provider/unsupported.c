/* The one table of which we offer nothing: collectives. */
#include "provider/unsupported.h"

/* Runs of parameters that these calls share. */
#define ENDPOINT struct fid_ep *endpoint
#define SOURCE const void *source, size_t count, void *source_region
#define RESULT void *result, void *result_region
#define ARITHMETIC enum fi_datatype type, enum fi_op operation
#define RESULTS struct fi_ioc *results, void **result_regions, size_t result_count
#define ENDING uint64_t flags, void *context

UNSUPPORTED(ssize_t, no_barrier, ENDPOINT, fi_addr_t group, void *context)
UNSUPPORTED(ssize_t, no_barrier_with_flags, ENDPOINT, fi_addr_t group, ENDING)
UNSUPPORTED(ssize_t, no_broadcast, ENDPOINT, void *buffer, size_t count, void *region,
            fi_addr_t group, fi_addr_t root, enum fi_datatype type, ENDING)
UNSUPPORTED(ssize_t, no_exchange, ENDPOINT, SOURCE, RESULT, fi_addr_t group, enum fi_datatype type,
            ENDING)
UNSUPPORTED(ssize_t, no_rooted_exchange, ENDPOINT, SOURCE, RESULT, fi_addr_t group, fi_addr_t root,
            enum fi_datatype type, ENDING)
UNSUPPORTED(ssize_t, no_reduction, ENDPOINT, SOURCE, RESULT, fi_addr_t group, ARITHMETIC, ENDING)
UNSUPPORTED(ssize_t, no_rooted_reduction, ENDPOINT, SOURCE, RESULT, fi_addr_t group, fi_addr_t root,
            ARITHMETIC, ENDING)
UNSUPPORTED(ssize_t, no_collective_message, ENDPOINT, const struct fi_msg_collective *message,
            RESULTS, uint64_t flags)

struct fi_ops_collective provider_no_collective = {
    .size = sizeof(struct fi_ops_collective),
    .barrier = no_barrier,
    .broadcast = no_broadcast,
    .alltoall = no_exchange,
    .allreduce = no_reduction,
    .allgather = no_exchange,
    .reduce_scatter = no_reduction,
    .reduce = no_rooted_reduction,
    .scatter = no_rooted_exchange,
    .gather = no_rooted_exchange,
    .msg = no_collective_message,
    .barrier2 = no_barrier_with_flags,
};
