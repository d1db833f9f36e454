/* Functions: stages that a route asks for by name. A kind of function is one constant
 * `struct function_kind`, listed in function.c. docs/node.md shows how to add one. */
#pragma once

#include "sleet/sleet.h"
#include "wire/srou.h"

enum { MAX_FUNCTION_COUNTERS = 8 };

/* One packet, as it arrived. Its payload is usually encrypted. */
struct function_packet {
    const struct srou *route;
    const uint8_t *bytes; /* the UDP payload: the route's header, and what follows */
    size_t length;
    struct address from, to;
    uint8_t traffic_class; /* DSCP and ECN */
    uint64_t now_ns;       /* monotonic */
};

struct function_kind {
    const char *name;
    size_t state_bytes;                          /* zeroed at first */
    const char *counters[MAX_FUNCTION_COUNTERS]; /* their names */

    /* Takes one setting. Returns NULL, or what is wrong with it. It must not touch a file. */
    const char *(*configure)(void *state, const char *setting, const char *value);

    /* Returns whether the packet goes on. It must not block. Workers take turns to call it. */
    bool (*process)(void *state, const struct function_packet *packet, uint64_t *counters);

    /* The rest may be NULL, and may block: they run on the node's main thread. Relative paths start
     * from `folder`, which is empty or ends with '/'. */
    bool (*start)(void *state, const char *folder, struct sleet_error *error);

    /* Ten times a second, and before `stop`. `process` may be running. False with news of a fault.
     */
    bool (*tick)(void *state, struct sleet_error *error);

    /* Also called if `start` failed, or never ran. */
    void (*stop)(void *state);
};

extern const struct function_kind METER_FUNCTION, MIRROR_FUNCTION;

/* Ends with NULL. */
extern const struct function_kind *const FUNCTION_KINDS[];
