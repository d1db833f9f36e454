/* Spreads vectors over memory nodes that have the plug-in top_k.c, and searches them all with one
 * chain. The query is a copy of one stored vector, so that one should come first.
 *
 *     cc top_k_client.c -lsleet -o top_k_client
 *     SLEET_KEY_FILE=team.key ./top_k_client A:7534 B:7534 C:7534
 */
#include "top_k.h"

#include <inttypes.h>
#include <math.h>
#include <sleet/memory.h>
#include <stdio.h>
#include <stdlib.h>

enum { DIMENSIONS = 128, VECTORS_A_NODE = 1000, K = 5, SOUGHT = 42 };

static const char NAME[] = "top_k example";
static struct sleet_error error;
static sleet_memory *memory;

static void check(int status)
{
    if (status < 0) {
        fprintf(stderr, "top_k_client: %s\n", error.reason);
        exit(1);
    }
}

/* Stands in for real embeddings. */
static void make_vector(uint64_t number, float vector[DIMENSIONS])
{
    uint64_t state = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t index = 0; index < DIMENSIONS; index++) {
        state = (state ^ state >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
        vector[index] = (float)(state >> 56) / 128 - 1;
    }
}

static void store_vectors(const char *node, uint64_t first, struct sleet_handle *handle)
{
    static float vectors[VECTORS_A_NODE][DIMENSIONS];
    for (size_t index = 0; index < VECTORS_A_NODE; index++)
        make_vector(first + index, vectors[index]);
    /* A run that failed may have left it behind. */
    if (sleet_memory_look_up(memory, node, NAME, handle, &error) == SLEET_OK)
        check(sleet_memory_free(memory, handle, &error));
    check(sleet_memory_allocate(memory, node, NAME, sizeof vectors, handle, &error));
    check(sleet_memory_write(memory, handle, 0, vectors, sizeof vectors, &error));
}

static void search(struct sleet_step *steps, size_t step_count, uint64_t sought)
{
    struct {
        uint32_t dimensions, k;
        struct top_k_match matches[K];
        float query[DIMENSIONS];
    } question = {.dimensions = DIMENSIONS, .k = K}, answer;
    for (size_t index = 0; index < K; index++)
        question.matches[index] = (struct top_k_match){.number = TOP_K_NOTHING, .score = -INFINITY};
    make_vector(sought, question.query);
    struct sleet_chain chain = {.size = sizeof chain,
                                .steps = steps,
                                .step_count = step_count,
                                .input = &question,
                                .input_length = sizeof question,
                                .output = &answer,
                                .output_room = sizeof answer};
    check(sleet_chain_run(memory, &chain, &error));
    printf("the best matches for vector %" PRIu64 ":\n", sought);
    for (size_t index = K; index--;)
        printf("vector %" PRIu64 " scores %.3f\n", answer.matches[index].number,
               (double)answer.matches[index].score);
}

int main(int argc, char **argv)
{
    static struct sleet_handle handles[SLEET_MAX_STEPS];
    static struct sleet_step steps[SLEET_MAX_STEPS];
    size_t count = (size_t)argc - 1;
    if (count < 1 || count > SLEET_MAX_STEPS) {
        fprintf(stderr, "usage: top_k_client NODE...\n");
        return 2;
    }
    check(sleet_memory_open(NULL, &memory, &error));
    for (size_t index = 0; index < count; index++) {
        store_vectors(argv[1 + index], index * VECTORS_A_NODE, &handles[index]);
        steps[index] = (struct sleet_step){.region = &handles[index],
                                           .length = handles[index].length,
                                           .operand = index * VECTORS_A_NODE,
                                           .plugin = "top_k",
                                           .instruction = SLEET_STEP_PLUGIN};
    }
    search(steps, count, steps[count / 2].operand + SOUGHT);
    for (size_t index = 0; index < count; index++)
        check(sleet_memory_free(memory, &handles[index], &error));
    sleet_memory_close(memory);
    return 0;
}
