/* A chain as it travels: a header, its nodes, its steps and its payload. The same message goes from
 * node to node and at last to the client, and only its header, values and payload change on the
 * way. docs/chains.md has the layout. */
#pragma once

#include "base/basics.h"
#include "sleet/memory.h"

#define CHAIN_TAG UINT64_C(0x4d01000000000000)

enum {
    CHAIN_SLOTS = 256, /* chains that one client may have under way */
    CHAIN_HEADER_BYTES = 32,
    CHAIN_NODE_BYTES = 64,
    CHAIN_STEP_BYTES = 48,
    CHAIN_MOST_BYTES = CHAIN_HEADER_BYTES +
                       SLEET_MAX_STEPS * (CHAIN_NODE_BYTES + CHAIN_STEP_BYTES) +
                       SLEET_MAX_PAYLOAD_BYTES,
};

_Static_assert((int)CHAIN_MOST_BYTES <= (int)SLEET_MAX_EAGER_BYTES, "no hop waits for a pull");

enum chain_state {
    CHAIN_GOING = 1,
    CHAIN_DONE = 2,
    CHAIN_FAILED = 3,   /* for good: no attempt will get past `next_step` */
    CHAIN_RETURNED = 4, /* the node of `next_step` had no room for it */
    CHAIN_BOUNCED = 5,  /* that node does not know the session */
    CHAIN_LOST = 6,     /* that node may or may not have got it */
};

enum chain_flag {
    CHAIN_WANTS_OUTPUT = 1 << 0,
    CHAIN_SLICED = 1 << 1,     /* each step is checked whole, and run on the slice alone */
    CHAIN_ON_THE_WAY = 1 << 2, /* it failed between two nodes */
};

struct chain_header {
    uint64_t sequence; /* rises with each use of the slot, and stays the same in a retry */
    uint64_t slice_offset;
    uint32_t slice_length;
    int status;
    uint16_t slot;
    uint8_t state;
    uint8_t flags;
    uint8_t node_count;
    uint8_t step_count;
    uint8_t next_step;
    uint8_t failed_step;
};

struct chain_node {
    uint64_t session;
    struct sleet_name name;
};

struct chain_step {
    uint64_t key;
    uint64_t offset;
    uint64_t length;
    uint64_t operand; /* gives way to the step's value once it has run */
    uint64_t comparand;
    uint32_t plugin;
    uint8_t node;
    uint8_t instruction;
    uint8_t function;
    uint8_t type;
};

struct chain_message {
    struct chain_header header;
    size_t payload_length;
    struct chain_node nodes[SLEET_MAX_STEPS];
    struct chain_step steps[SLEET_MAX_STEPS];
};

/* Where the payload starts, which is a multiple of 16. */
static inline size_t chain_payload_offset(const struct chain_header *header)
{
    return CHAIN_HEADER_BYTES + (size_t)header->node_count * CHAIN_NODE_BYTES +
           (size_t)header->step_count * CHAIN_STEP_BYTES;
}

/* Checks the message's shape and its indexes. What the steps ask for is not judged. */
MUST_CHECK bool chain_read(const uint8_t *bytes, size_t length, struct chain_message *message);

/* Writes all that comes before the payload. */
void chain_write(uint8_t *bytes, const struct chain_header *header, const struct chain_node *nodes,
                 const struct chain_step *steps);

/* These change a message in place. */
void chain_write_header(uint8_t *bytes, const struct chain_header *header);
void chain_write_value(uint8_t *bytes, const struct chain_header *header, size_t step,
                       uint64_t value);

/* What stands for a plug-in's name. */
uint32_t plugin_code(const char *name);

/* Whether a connection ended under a peer that may well answer a new one. */
bool failure_is_a_break(int status);

/* Whether a message that failed so certainly did not arrive. */
bool failure_is_certain(int status);
