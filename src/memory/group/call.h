/* One member's call of a collective. */
#pragma once

#include "base/basics.h"
#include "sleet/group.h"

enum call_kind {
    CALL_ALLREDUCE = 1,
    CALL_REDUCE_SCATTER = 2,
    CALL_ALLGATHER = 3,
    CALL_BROADCAST = 4,
    CALL_BARRIER = 5,
};

/* What the members must agree on. Whatever the kind does not use is zero. */
struct terms {
    uint64_t count;
    unsigned kind;
    unsigned type;
    unsigned function;
    uint32_t root;
};

struct call {
    struct terms terms;
    const uint8_t *input;
    uint8_t *output;
};

/* Some bytes of the whole vector. */
struct span {
    uint64_t offset;
    uint64_t length;
};

static inline bool terms_equal(const struct terms *a, const struct terms *b)
{
    return a->count == b->count && a->kind == b->kind && a->type == b->type &&
           a->function == b->function && a->root == b->root;
}

static inline bool terms_reduce(const struct terms *terms)
{
    return terms->kind == CALL_ALLREDUCE || terms->kind == CALL_REDUCE_SCATTER;
}

/* For each byte of its vector, a member of an allreduce sends this many round the ring. */
static inline double group_bus_factor(uint32_t size)
{
    return 2.0 * (size - 1) / size;
}

enum { TERMS_TEXT_BYTES = 96 };

/* As in "allreduce (add) of 1024 f32". The terms may be a peer's, with any values. */
void terms_format(const struct terms *terms, char text[TERMS_TEXT_BYTES]);

uint64_t terms_bytes(const struct terms *terms);

/* Piece `index` of a span that is cut into `pieces`, between elements and as evenly as can be. */
struct span terms_cut(const struct terms *terms, struct span whole, uint64_t index,
                      uint64_t pieces);
struct span terms_part(const struct terms *terms, uint32_t rank, uint32_t size);

/* What this member's input and output hold of the whole vector. */
struct span call_input_span(const struct call *call, uint32_t rank, uint32_t size);
struct span call_output_span(const struct call *call, uint32_t rank, uint32_t size);

int call_check(const struct call *call, uint32_t rank, uint32_t size, struct sleet_error *error);
