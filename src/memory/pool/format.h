/* What a pool stores on its nodes: the names of regions, manifests and stripes. docs/pool.md has
 * the layouts. Nothing here does I/O, and the decoders trust nothing. */
#pragma once

#include "sleet/memory.h"
#include "sleet/pool.h"
#include "wire/checksum.h"

enum {
    POOL_FORMAT_VERSION = 1,
    POOL_STRIPE_BYTES = 65536, /* of new values; a manifest may give another size */
    LEAST_STRIPE_BYTES = 16,
    MOST_STRIPE_BYTES = 1 << 20,
    STRIPE_HEADER_BYTES = 16,
    STRIPE_OVERHEAD_BYTES = STRIPE_HEADER_BYTES + CHECKSUM_BYTES,
    LEASE_BYTES = 8, /* at the start of a manifest, outside its checksum */
    MOST_MANIFEST_BYTES = 8192,
};

#define MOST_VALUE_BYTES (UINT64_C(1) << 60)

/* Stands for a value's name, which may be longer than a region's. */
struct name_digest {
    uint64_t words[2];
};

/* One attempt to put a value. It is in its regions' names, so that a writer that dies between
 * allocating and writing can be judged too. */
struct generation {
    uint64_t started_s; /* by its writer's calendar clock */
    uint64_t scope;     /* stands for its writer's kernel and network namespace */
    uint64_t nonce;
};

/* Each kind's name is that of the one before, and one more field. */
enum part_kind {
    PART_NAME,    /* no region: only the prefix of all the parts of a name */
    PART_HEAD,    /* the manifest of the committed generation, on the name's home */
    PART_LABEL,   /* a generation's manifest on each node; the home's becomes the head */
    PART_SEGMENT, /* a run of one node's stripes */
};

/* A region of the pool, as its name describes it. */
struct part {
    enum part_kind kind;
    struct name_digest digest;
    uint64_t fingerprint; /* of the set of nodes */
    struct generation generation;
    uint64_t first_row;
};

#define PART_PREFIX ".pool/"

struct part_name {
    char text[SLEET_MAX_REGION_NAME_BYTES + 1];
};

struct pool_node {
    uint64_t store_id;
    char address[SLEET_ADDRESS_TEXT_BYTES];
    uint64_t start_id; /* of a node that has answered; it is not stored */
};

/* In the order of their store IDs, none twice. */
struct pool_nodes {
    size_t count;
    struct pool_node at[SLEET_MAX_POOL_NODES];
};

struct manifest {
    char name[SLEET_MAX_VALUE_NAME_BYTES + 1];
    uint64_t length;
    uint32_t stripe_bytes;
    struct generation generation;
    struct pool_nodes nodes;
};

struct name_digest name_digest_of(const char *name);
bool name_digest_equals(const struct name_digest *a, const struct name_digest *b);
bool generation_equals(const struct generation *a, const struct generation *b);
uint64_t pool_nodes_fingerprint(const struct pool_nodes *nodes);

struct part_name part_name_write(const struct part *part);

/* False for a name that part_name_write() gives to no region. */
bool part_name_read(const char *name, struct part *part);

/* Returns its length, which depends only on the name and the nodes. */
size_t manifest_write(const struct manifest *manifest, uint8_t bytes[MOST_MANIFEST_BYTES]);

/* Fails with SLEET_ERROR_NOT_FOUND if nothing has been written yet, SLEET_ERROR_UNSUPPORTED for a
 * later version, and otherwise SLEET_ERROR_DAMAGED. */
int manifest_read(const uint8_t *bytes, size_t length, struct manifest *manifest);

/* `record` has `length` bytes of data after STRIPE_HEADER_BYTES, and room for the checksum. */
void stripe_seal(uint8_t *record, size_t length, uint64_t nonce, uint64_t stripe);
bool stripe_is_right(const uint8_t *record, size_t length, uint64_t nonce, uint64_t stripe);
