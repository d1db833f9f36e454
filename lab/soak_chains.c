/* The memory nodes' client of lab/soak. It runs random chains over a region on each node, does the
 * same to copies of its own, and compares every byte that comes back. A step that was lost, or ran
 * twice, leaves the two apart. It ends once STOP_FILE exists.
 *
 *     soak_chains SEED STOP_FILE NODE...
 */
#include "soak_random.h"

#include <sleet/memory.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BITS = 15, REGION_WORDS = 2 << MOST_BITS, MOST_NODES = 8, MOST_STEPS = 8 };
enum { PAUSE_MICROSECONDS = 20000, CHAINS_BETWEEN_AUDITS = 100 };

static sleet_memory *memory;
static struct sleet_error error;
static struct sleet_handle regions[MOST_NODES];
static uint64_t copies[MOST_NODES][REGION_WORDS];
static uint64_t input[REGION_WORDS], payload[REGION_WORDS], output[REGION_WORDS];
static size_t node_count, checked_bytes;

static void require(bool holds, const char *reason)
{
    if (!holds) {
        fprintf(stderr, "soak_chains: %s\n", reason);
        exit(1);
    }
}

static void compare(const uint64_t *expected, size_t words, const char *reason)
{
    require(memcmp(output, expected, words * sizeof *output) == 0, reason);
    checked_bytes += words * sizeof *output;
}

static void apply(enum sleet_instruction instruction, uint64_t *words, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (instruction == SLEET_STEP_READ)
            payload[index] = words[index];
        else if (instruction == SLEET_STEP_WRITE)
            words[index] = payload[index];
        else if (instruction == SLEET_STEP_REDUCE)
            payload[index] += words[index];
        else
            words[index] += payload[index];
    }
}

/* A long chain goes in blocks that are in no order, so all its steps cover the same range. */
static void run_chain(uint64_t *state)
{
    static const enum sleet_instruction INSTRUCTIONS[] = {SLEET_STEP_READ,   SLEET_STEP_WRITE,
                                                          SLEET_STEP_REDUCE, SLEET_STEP_REDUCE,
                                                          SLEET_STEP_UPDATE, SLEET_STEP_UPDATE};
    size_t count = draw_count(state, MOST_BITS), first = draw(state) % (REGION_WORDS - count);
    for (size_t index = 0; index < count; index++)
        input[index] = payload[index] = draw(state);
    struct sleet_step steps[MOST_STEPS];
    struct sleet_chain chain = {.size = sizeof chain,
                                .steps = steps,
                                .step_count = 1 + draw(state) % MOST_STEPS,
                                .input = input,
                                .input_length = count * sizeof *input,
                                .output = output,
                                .output_room = sizeof output};
    for (size_t index = 0; index < chain.step_count; index++) {
        size_t node = draw(state) % node_count;
        enum sleet_instruction instruction = INSTRUCTIONS[draw(state) % ARRAY_LENGTH(INSTRUCTIONS)];
        steps[index] = (struct sleet_step){.region = &regions[node],
                                           .offset = first * sizeof *input,
                                           .length = chain.input_length,
                                           .instruction = instruction,
                                           .function = SLEET_ADD,
                                           .type = SLEET_INT64};
        apply(instruction, &copies[node][first], count);
    }
    require(sleet_chain_run(memory, &chain, &error) == SLEET_OK, error.reason);
    require(chain.output_length == chain.input_length, "a chain's output has the wrong length");
    compare(payload, count, "a chain's output is wrong");
}

static void audit(void)
{
    for (size_t node = 0; node < node_count; node++) {
        require(sleet_memory_read(memory, &regions[node], 0, output, sizeof output, &error) ==
                    SLEET_OK,
                error.reason);
        compare(copies[node], REGION_WORDS, "a region is not what its chains should have left");
    }
}

int main(int argc, char **argv)
{
    require(argc > 3 && argc - 3 <= MOST_NODES, "usage: soak_chains SEED STOP_FILE NODE...");
    require(sleet_memory_open(NULL, &memory, &error) == SLEET_OK, error.reason);
    for (; node_count < (size_t)argc - 3; node_count++)
        require(sleet_memory_allocate(memory, argv[3 + node_count], "chains", sizeof *copies,
                                      &regions[node_count], &error) == SLEET_OK,
                error.reason);
    puts("ready");
    fflush(stdout);
    uint64_t state = scramble(strtoull(argv[1], NULL, 10));
    size_t chains = 0;
    while (access(argv[2], F_OK) != 0) {
        run_chain(&state);
        if (++chains % CHAINS_BETWEEN_AUDITS == 0)
            audit();
        usleep(PAUSE_MICROSECONDS);
    }
    audit();
    sleet_memory_close(memory);
    printf("checked %.1f MB, in %zu chains\n", (double)checked_bytes / 1e6, chains);
    return 0;
}
