/* A plug-in for memory nodes: finds the stored vectors that best match a query, so that only the
 * query and k results cross the network. top_k_client.c uses it.
 *
 *     cc -O2 -shared -fPIC top_k.c -o top_k.so
 *     sleet node --memory 1GiB --plugin top_k.so --key-file team.key
 */
#include "top_k.h"

#include <math.h>
#include <sleet/plugin.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 8 };

static float load(const unsigned char *vector, size_t index)
{
    float element;
    memcpy(&element, vector + index * sizeof element, sizeof element);
    return element;
}

/* Separate sums let the compiler use vector instructions without changing the result. */
static float dot_product(const float *query, const unsigned char *vector, size_t dimensions)
{
    float sums[LANES] = {0}, total = 0;
    size_t index = 0;
    for (; index + LANES <= dimensions; index += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += query[index + lane] * load(vector, index + lane);
    for (; index < dimensions; index++)
        total += query[index] * load(vector, index);
    for (size_t lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

/* A score that is not a number is never better. */
static bool is_better(const struct top_k_match *a, const struct top_k_match *b)
{
    return a->score > b->score || (a->score == b->score && a->number < b->number);
}

static int compare(const void *a, const void *b)
{
    return is_better(a, b) - is_better(b, a);
}

/* The matches are a heap with the worst on top, as a sorted array already is. */
static void replace_worst(struct top_k_match *heap, size_t count, struct top_k_match match)
{
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && is_better(&heap[child], &heap[child + 1]);
        if (!is_better(&match, &heap[child]))
            break;
        heap[place] = heap[child];
    }
    heap[place] = match;
}

/* The payload comes from a tenant, and may hold anything. */
static bool is_sound(const struct sleet_plugin_call *call)
{
    const struct top_k_search *search = call->payload;
    if (call->payload_length < sizeof *search || !search->dimensions || !search->k)
        return false;
    uint64_t vector_bytes = (uint64_t)search->dimensions * sizeof(float);
    if (call->payload_length !=
            sizeof *search + (uint64_t)search->k * sizeof *search->matches + vector_bytes ||
        call->memory_length % vector_bytes)
        return false;
    for (size_t index = 0; index < search->k; index++)
        if (isnan(search->matches[index].score))
            return false;
    return true;
}

static int top_k(struct sleet_plugin_call *call)
{
    if (!is_sound(call))
        return SLEET_ERROR_INVALID;
    struct top_k_search *search = call->payload;
    const float *query = (const float *)(search->matches + search->k);
    const unsigned char *vector = call->memory;
    size_t vector_bytes = search->dimensions * sizeof(float);
    call->value = call->memory_length / vector_bytes;
    for (uint64_t index = 0; index < call->value; index++, vector += vector_bytes) {
        struct top_k_match match = {.number = call->operand + index,
                                    .score = dot_product(query, vector, search->dimensions)};
        if (is_better(&match, &search->matches[0]))
            replace_worst(search->matches, search->k, match);
    }
    qsort(search->matches, search->k, sizeof *search->matches, compare);
    return SLEET_OK;
}

const struct sleet_plugin_instruction sleet_plugin_instructions[] = {
    {"top_k", top_k},
    {0},
};
