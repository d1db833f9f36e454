/* The tables of which we offer nothing: remote memory, atomics and collectives. */
#include "provider/unsupported.h"

/* Runs of parameters that these calls share. */
#define ENDPOINT struct fid_ep *endpoint
#define SOURCE const void *source, size_t count, void *source_region
#define RESULT void *result, void *result_region
#define REMOTE fi_addr_t peer, uint64_t address, uint64_t key
#define ARITHMETIC enum fi_datatype type, enum fi_op operation
#define SOURCES const struct fi_ioc *sources, void **source_regions, size_t source_count
#define COMPARES const struct fi_ioc *compares, void **compare_regions, size_t compare_count
#define RESULTS struct fi_ioc *results, void **result_regions, size_t result_count
#define ENDING uint64_t flags, void *context

UNSUPPORTED(ssize_t, no_read, ENDPOINT, void *buffer, size_t bytes, void *region, REMOTE,
            void *context)
UNSUPPORTED(ssize_t, no_write, ENDPOINT, SOURCE, REMOTE, void *context)
UNSUPPORTED(ssize_t, no_write_data, ENDPOINT, SOURCE, uint64_t data, REMOTE, void *context)
UNSUPPORTED(ssize_t, no_rma_vector, ENDPOINT, const struct iovec *vector, void **regions,
            size_t count, REMOTE, void *context)
UNSUPPORTED(ssize_t, no_rma_message, ENDPOINT, const struct fi_msg_rma *message, uint64_t flags)
UNSUPPORTED(ssize_t, no_inject_write, ENDPOINT, const void *buffer, size_t bytes, REMOTE)
UNSUPPORTED(ssize_t, no_inject_write_data, ENDPOINT, const void *buffer, size_t bytes,
            uint64_t data, REMOTE)

struct fi_ops_rma provider_no_rma = {
    .size = sizeof(struct fi_ops_rma),
    .read = no_read,
    .readv = no_rma_vector,
    .readmsg = no_rma_message,
    .write = no_write,
    .writev = no_rma_vector,
    .writemsg = no_rma_message,
    .inject = no_inject_write,
    .writedata = no_write_data,
    .injectdata = no_inject_write_data,
};

UNSUPPORTED(ssize_t, no_update, ENDPOINT, SOURCE, REMOTE, ARITHMETIC, void *context)
UNSUPPORTED(ssize_t, no_update_vector, ENDPOINT, SOURCES, REMOTE, ARITHMETIC, void *context)
UNSUPPORTED(ssize_t, no_update_message, ENDPOINT, const struct fi_msg_atomic *message,
            uint64_t flags)
UNSUPPORTED(ssize_t, no_inject_update, ENDPOINT, const void *source, size_t count, REMOTE,
            ARITHMETIC)
UNSUPPORTED(ssize_t, no_fetch, ENDPOINT, SOURCE, RESULT, REMOTE, ARITHMETIC, void *context)
UNSUPPORTED(ssize_t, no_fetch_vector, ENDPOINT, SOURCES, RESULTS, REMOTE, ARITHMETIC, void *context)
UNSUPPORTED(ssize_t, no_fetch_message, ENDPOINT, const struct fi_msg_atomic *message, RESULTS,
            uint64_t flags)
UNSUPPORTED(ssize_t, no_compare, ENDPOINT, SOURCE, const void *compare, void *compare_region,
            RESULT, REMOTE, ARITHMETIC, void *context)
UNSUPPORTED(ssize_t, no_compare_vector, ENDPOINT, SOURCES, COMPARES, RESULTS, REMOTE, ARITHMETIC,
            void *context)
UNSUPPORTED(ssize_t, no_compare_message, ENDPOINT, const struct fi_msg_atomic *message, COMPARES,
            RESULTS, uint64_t flags)
UNSUPPORTED(int, no_valid_atomic, ENDPOINT, ARITHMETIC, size_t *count)

struct fi_ops_atomic provider_no_atomic = {
    .size = sizeof(struct fi_ops_atomic),
    .write = no_update,
    .writev = no_update_vector,
    .writemsg = no_update_message,
    .inject = no_inject_update,
    .readwrite = no_fetch,
    .readwritev = no_fetch_vector,
    .readwritemsg = no_fetch_message,
    .compwrite = no_compare,
    .compwritev = no_compare_vector,
    .compwritemsg = no_compare_message,
    .writevalid = no_valid_atomic,
    .readwritevalid = no_valid_atomic,
    .compwritevalid = no_valid_atomic,
};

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
