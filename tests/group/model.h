/* What each collective must give, worked out in one place in the order that the manual states. */
#pragma once

#include "memory/group/call.h"

/* It ends the test without memory, and is never NULL. */
void *allocate(size_t bytes);

/* A rank's whole vector, from a seed. Floats are finite, and their sums depend on the order. */
uint8_t *model_vector(uint64_t seed, uint32_t rank, const struct terms *terms);

/* The whole result. The caller frees both. */
uint8_t *model_result(uint64_t seed, uint32_t size, const struct terms *terms);

/* The buffers of one member's call, each of exactly its length. */
struct model_call {
    struct call call;
    uint8_t *blocks[2];
    struct span output;
};

struct model_call model_prepare(uint64_t seed, uint32_t rank, uint32_t size,
                                const struct terms *terms, bool in_place);
bool model_output_is(const struct model_call *call, const uint8_t *whole);
void model_release(struct model_call *call);
