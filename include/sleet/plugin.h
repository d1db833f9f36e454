/* Instructions of your own for a memory node. A plug-in is a shared object that defines
 * sleet_plugin_instructions, and that the node's operator loads with --plugin. It needs no library.
 * It runs inside the node, one call at a time, and must trust nothing that a call holds. */
#ifndef SLEET_PLUGIN_H
#define SLEET_PLUGIN_H

#include "memory.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One step. Later releases may add members at the end. */
struct sleet_plugin_call {
    size_t size;
    void *memory; /* the step's range, which the node has checked; it may have any alignment */
    size_t memory_length;
    void *payload;         /* aligned to 8 bytes, with room for SLEET_MAX_PAYLOAD_BYTES */
    size_t payload_length; /* may be changed */
    uint64_t operand;
    uint64_t comparand;
    uint64_t value; /* may be set, for the client to find in the step */
    uint16_t function;
    uint16_t type;
};

struct sleet_plugin_instruction {
    const char *name; /* what a step gives as its `plugin` */

    /* Returns SLEET_OK, or a status that ends the chain. It should then have changed no memory. */
    int (*run)(struct sleet_plugin_call *call);
};

/* Ends with an entry without a name. */
__attribute__((visibility(
    "default"))) extern const struct sleet_plugin_instruction sleet_plugin_instructions[];

#ifdef __cplusplus
}
#endif

#endif
