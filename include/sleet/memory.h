/* Memory nodes: named regions on `sleet node --memory`, and chains of instructions that go from
 * node to node. The rules at the top of sleet.h hold here too, except that only one thread at a
 * time may use a client. A call that has an `error` describes any failure there. */
#ifndef SLEET_MEMORY_H
#define SLEET_MEMORY_H

#include "remote.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Clients ---- */

typedef struct sleet_memory sleet_memory;

/* A client has an endpoint of its own, and belongs to the tenant of the `key-file` option. */
int sleet_memory_open(const sleet_options *options, sleet_memory **memory,
                      struct sleet_error *error);

/* Chains that have not completed may or may not take effect. NULL is allowed. */
void sleet_memory_close(sleet_memory *memory);

/* ---- Named regions ---- */

enum { SLEET_MAX_REGION_NAME_BYTES = 255 };

/* A region, as plain bytes that any client of its tenant may use. remote.h can reach it too. */
struct sleet_handle {
    struct sleet_name node;
    uint64_t key;
    uint64_t length;
};

/* `node` is "HOST:PORT", and other nodes must reach it at the same address. A name is any text that
 * is not empty. New memory reads as zeros. Fails with SLEET_ERROR_EXISTS or SLEET_ERROR_QUOTA. */
int sleet_memory_allocate(sleet_memory *memory, const char *node, const char *name, uint64_t length,
                          struct sleet_handle *handle, struct sleet_error *error);

/* Fails with SLEET_ERROR_NOT_FOUND if the tenant has no region of that name there. */
int sleet_memory_look_up(sleet_memory *memory, const char *node, const char *name,
                         struct sleet_handle *handle, struct sleet_error *error);

/* Visits the tenant's regions whose names begin with `prefix`, in the order of strcmp(). `visit`
 * may use the client. If it returns other than 0, the listing ends and returns that. */
int sleet_memory_list(sleet_memory *memory, const char *node, const char *prefix,
                      int (*visit)(void *context, const char *name,
                                   const struct sleet_handle *handle),
                      void *context, struct sleet_error *error);

/* In one step, gives a region a new name and frees `replaced`, which must be the region that has
 * that name, or NULL if none has. Otherwise it fails with SLEET_ERROR_EXISTS and changes nothing.
 */
int sleet_memory_rename(sleet_memory *memory, const struct sleet_handle *handle, const char *name,
                        const struct sleet_handle *replaced, struct sleet_error *error);

/* Its handles then fail with SLEET_ERROR_NO_REGION. */
int sleet_memory_free(sleet_memory *memory, const struct sleet_handle *handle,
                      struct sleet_error *error);

/* Returns once every completed change to the region is on the disk, if its node has a file. */
int sleet_memory_flush(sleet_memory *memory, const struct sleet_handle *handle,
                       struct sleet_error *error);

struct sleet_memory_status {
    size_t size;
    uint64_t store_id; /* random, and the same for as long as the node's regions last */
    uint64_t quota_bytes;
    uint64_t used_bytes; /* of the quota, by this tenant */
    uint64_t regions;
    uint64_t has_file; /* 1 or 0 */
    uint64_t start_id; /* random, and new at each start; a restart may lose what was not flushed */
};

int sleet_memory_query(sleet_memory *memory, const char *node, struct sleet_memory_status *status,
                       struct sleet_error *error);

/* ---- Chains ---- */

enum {
    SLEET_MAX_STEPS = 64,
    SLEET_MAX_PAYLOAD_BYTES = 49152,
    SLEET_MAX_STEP_BYTES = 1 << 26,
    SLEET_HASH_BYTES = 32,
};

/* A chain carries a payload through its steps. "Memory" is the step's range of its region. */
enum sleet_instruction {
    SLEET_STEP_READ = 1,         /* the payload becomes a copy of the memory */
    SLEET_STEP_WRITE = 2,        /* the memory becomes a copy of the payload */
    SLEET_STEP_FILL = 3,         /* the memory becomes the 8 bytes of `operand`, again and again */
    SLEET_STEP_COMPARE_SWAP = 4, /* on 4 or 8 bytes; `value` is what they were */
    SLEET_STEP_FETCH_ADD = 5,    /* the same */
    SLEET_STEP_HASH = 6,         /* the payload becomes the memory's SHA-256 */
    SLEET_STEP_REDUCE = 7,       /* payload = payload FUNCTION memory, element by element */
    SLEET_STEP_UPDATE = 8,       /* memory = memory FUNCTION payload */
    SLEET_STEP_PLUGIN = 9,       /* whatever `plugin` does; see plugin.h */
};

struct sleet_step {
    const struct sleet_handle *region;
    uint64_t offset;
    uint64_t length;
    uint64_t operand;
    uint64_t comparand;
    const char *plugin;
    uint64_t value; /* set when the chain succeeds */
    uint16_t instruction;
    uint16_t function; /* SLEET_ADD, _SUBTRACT, _MULTIPLY, _MIN, _MAX or _XOR */
    uint16_t type;     /* SLEET_FLOAT64, _FLOAT32, _FLOAT16, _BFLOAT16, _INT32 or _INT64 */
    uint16_t reserved;
};

/* Each step takes effect exactly once, in order. If they are all reads, writes, fills, reductions
 * and updates of one length, that may be any length: it goes in blocks, which are in no order. */
struct sleet_chain {
    size_t size;
    struct sleet_step *steps;
    size_t step_count;
    const void *input; /* the payload at the start */
    size_t input_length;
    void *output; /* for the payload at the end; NULL leaves it on the last node */
    size_t output_room;
    void *context;
    /* The rest are set when it completes. */
    size_t output_length;
    int32_t status;
    uint16_t failed_step;
    uint16_t steps_done; /* that are known to have taken effect in whole */
};

/* Starts a chain. It, and all that it points to, is the client's until sleet_chain_wait() gives it
 * back. Chains are in no order among themselves, and make headway during any call on the client. */
int sleet_chain_post(sleet_memory *memory, struct sleet_chain *chain, struct sleet_error *error);

/* Gives a completed chain and returns its status. Returns SLEET_ERROR_AGAIN and gives NULL after
 * `timeout_ms`, or at once if none is posted. A negative timeout never ends. */
int sleet_chain_wait(sleet_memory *memory, struct sleet_chain **chain, int timeout_ms,
                     struct sleet_error *error);

/* Posts a chain and waits for that one. */
int sleet_chain_run(sleet_memory *memory, struct sleet_chain *chain, struct sleet_error *error);

/* The commonest chains, of any length. A copy goes straight from the one node to the other; its
 * ranges may overlap only if it has SLEET_MAX_PAYLOAD_BYTES or less. */
int sleet_memory_read(sleet_memory *memory, const struct sleet_handle *handle, uint64_t offset,
                      void *buffer, size_t length, struct sleet_error *error);
int sleet_memory_write(sleet_memory *memory, const struct sleet_handle *handle, uint64_t offset,
                       const void *buffer, size_t length, struct sleet_error *error);
int sleet_memory_copy(sleet_memory *memory, const struct sleet_handle *target,
                      uint64_t target_offset, const struct sleet_handle *source,
                      uint64_t source_offset, uint64_t length, struct sleet_error *error);

/* ---- Collectives among memory nodes ---- */

enum { SLEET_MAX_MEMORY_MEMBERS = SLEET_MAX_STEPS / 2 };

enum sleet_memory_collective_kind {
    SLEET_MEMORY_ALLREDUCE = 1,
    SLEET_MEMORY_REDUCE_SCATTER = 2, /* member i gets part i of the result, in its place */
    SLEET_MEMORY_ALLGATHER = 3,      /* every member gets member i's part i */
    SLEET_MEMORY_BROADCAST = 4,      /* every member gets the root's vector */
    SLEET_MEMORY_BARRIER = 5, /* waits for the posted chains, and for each member to answer */
};

/* Works in place, on the vector at `offset` of each member. Of n parts, part i begins at element
 * count * i / n. Sums have the same bits on every member and in every run. */
struct sleet_memory_collective {
    size_t size;
    const struct sleet_handle *members;
    size_t member_count;
    uint64_t offset;
    uint64_t count; /* of elements */
    uint16_t kind;
    uint16_t function; /* as in a step, but not SLEET_SUBTRACT */
    uint16_t type;
    uint16_t root;
};

int sleet_memory_collect(sleet_memory *memory, const struct sleet_memory_collective *collective,
                         struct sleet_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
