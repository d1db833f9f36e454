/* The payload of the instruction "top_k": a query, and the best matches so far. Each step scores
 * the f32 vectors of its range by their dot product with the query. Its `operand` is the number of
 * the first of them. The nodes and the client must have the same byte order. */
#ifndef TOP_K_H
#define TOP_K_H

#include <stdint.h>

/* A place that nothing has taken yet has this number, and a score of -INFINITY. */
#define TOP_K_NOTHING UINT64_MAX

struct top_k_match {
    uint64_t number;
    float score;
    uint32_t unused;
};

/* The query's `dimensions` floats follow the `k` matches. */
struct top_k_search {
    uint32_t dimensions;
    uint32_t k;
    struct top_k_match matches[]; /* the worst first; of two that tie, the lower number wins */
};

#endif
