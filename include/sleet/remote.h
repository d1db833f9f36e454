/* Remote memory: reading, writing and updating a peer's registered regions while its program does
 * something else. The rules at the top of sleet.h hold here too. */
#ifndef SLEET_REMOTE_H
#define SLEET_REMOTE_H

#include "sleet.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Regions ---- */

enum sleet_region_flag {
    /* An atomic needs the rights for what it does: to change memory, to fetch it, or both. */
    SLEET_REGION_READ = 1 << 0,
    SLEET_REGION_WRITE = 1 << 1,
    /* Use `key` rather than a random one. Whoever can guess it can use the region. */
    SLEET_REGION_GIVEN_KEY = 1 << 2,
    /* Every access that succeeds gives a notice, and not only those with SLEET_DATA. */
    SLEET_REGION_WATCHED = 1 << 3,
};

struct sleet_region {
    size_t size;
    void *buffer;
    size_t length;
    uint64_t origin; /* the offset by which peers name the first byte */
    uint64_t key;    /* with SLEET_REGION_GIVEN_KEY */
    void *context;   /* for its notices */
    uint32_t flags;
    sleet_tenant tenant; /* only its peers can use the region */
};

/* Opens memory to every peer that knows `*key`. Regions may overlap. */
int sleet_region_register(sleet_endpoint *endpoint, const struct sleet_region *region,
                          uint64_t *key);

/* Does not wait. Once it has returned nothing touches the memory, and peers' unfinished operations
 * on it fail with SLEET_ERROR_NO_REGION. Notices that were already queued stay. */
int sleet_region_deregister(sleet_endpoint *endpoint, uint64_t key);

/* ---- Reads and writes ----
 *
 * An accepted operation completes exactly once, and owns its buffers until then. Success means that
 * it has taken effect in the peer's memory. Operations take effect in any order, unless SLEET_FENCE
 * or SLEET_ORDERED says otherwise. In a completion, `tag` is the key.
 *
 * A notice is a completion at the region's endpoint, once all bytes are in place. It has the flag
 * SLEET_NOTICE, the region's context, and the peer's operation, offset, length and data. */

struct sleet_write_request {
    size_t size;
    sleet_peer peer;
    uint64_t key;
    uint64_t offset;
    const void *buffer;
    size_t length;
    uint64_t data;
    void *context;
    uint32_t flags; /* SLEET_COPY, SLEET_DATA for a notice, SLEET_FENCE, SLEET_MORE, SLEET_QUIET */
    uint32_t reserved;
};

struct sleet_read_request {
    size_t size;
    sleet_peer peer;
    uint64_t key;
    uint64_t offset;
    void *buffer;
    size_t length;
    void *context;
    uint32_t flags; /* SLEET_FENCE, SLEET_MORE, SLEET_QUIET */
    uint32_t reserved;
};

int sleet_write(sleet_endpoint *endpoint, sleet_peer peer, uint64_t key, uint64_t offset,
                const void *buffer, size_t length, void *context);
int sleet_read(sleet_endpoint *endpoint, sleet_peer peer, uint64_t key, uint64_t offset,
               void *buffer, size_t length, void *context);
int sleet_post_write(sleet_endpoint *endpoint, const struct sleet_write_request *request);
int sleet_post_read(sleet_endpoint *endpoint, const struct sleet_read_request *request);

/* Completes after every earlier send, write, read and atomic to this peer, and holds up no later
 * one. It fails if one has failed since the flush before, with that one's status. It sends nothing.
 */
int sleet_flush(sleet_endpoint *endpoint, sleet_peer peer, void *context);

/* ---- Atomics ---- */

enum { SLEET_MAX_ATOMIC_BYTES = 16384 };

enum sleet_type {
    SLEET_INT8 = 1,
    SLEET_UINT8 = 2,
    SLEET_INT16 = 3,
    SLEET_UINT16 = 4,
    SLEET_INT32 = 5,
    SLEET_UINT32 = 6,
    SLEET_INT64 = 7,
    SLEET_UINT64 = 8,
    SLEET_FLOAT32 = 9,
    SLEET_FLOAT64 = 10,
    SLEET_FLOAT16 = 11, /* these two are for chains and collectives, and not for atomics */
    SLEET_BFLOAT16 = 12,
};

/* What becomes of each element. Integers wrap round. */
enum sleet_function {
    SLEET_LOAD = 1, /* unchanged; it needs `result`, and no `operands` */
    SLEET_SWAP = 2, /* the operand */
    SLEET_ADD = 3,
    SLEET_MULTIPLY = 4,
    SLEET_MIN = 5,
    SLEET_MAX = 6,
    SLEET_AND = 7, /* these three are bitwise, for integers */
    SLEET_OR = 8,
    SLEET_XOR = 9,
    SLEET_LOGICAL_AND = 10, /* these three give 0 or 1 */
    SLEET_LOGICAL_OR = 11,
    SLEET_LOGICAL_XOR = 12,
    /* The rest need `comparands`. These give the operand if "comparand RELATION element" holds. */
    SLEET_SWAP_IF_EQUAL = 13,
    SLEET_SWAP_IF_UNEQUAL = 14,
    SLEET_SWAP_IF_LESS = 15,
    SLEET_SWAP_IF_LESS_OR_EQUAL = 16,
    SLEET_SWAP_IF_GREATER = 17,
    SLEET_SWAP_IF_GREATER_OR_EQUAL = 18,
    SLEET_SWAP_MASKED = 19, /* the operand's bits where the comparand has a 1; for integers */
    SLEET_SUBTRACT = 20,    /* only for chains */
};

/* Each element is updated by one of the processor's own atomic instructions, and must be aligned to
 * its size in the peer's memory. The arrays here may have any alignment. */
struct sleet_atomic_request {
    size_t size;
    sleet_peer peer;
    uint64_t key;
    uint64_t offset;
    const void *operands; /* these two are copied, and free on return */
    const void *comparands;
    void *result; /* for the elements as they were; NULL not to fetch them */
    size_t count; /* of elements, which may have SLEET_MAX_ATOMIC_BYTES in all */
    uint64_t data;
    void *context;
    uint32_t flags;    /* SLEET_DATA, SLEET_FENCE, SLEET_MORE, SLEET_ORDERED, SLEET_QUIET */
    uint16_t function; /* enum sleet_function */
    uint16_t type;     /* enum sleet_type */
};

/* Takes effect exactly once, whatever the network loses, repeats or reorders. With SLEET_QUIET it
 * counts as copied bytes, and so can be refused with SLEET_ERROR_AGAIN. */
int sleet_post_atomic(sleet_endpoint *endpoint, const struct sleet_atomic_request *request);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
