/* Reads and writes that go on between calls. All the values of a pool share one client, so whoever
 * waits takes in the others' completions too. */
#include "memory/pool/state.h"

void transfer_post(struct transfer *transfer, sleet_memory *memory, uint16_t instruction,
                   void *bytes, size_t length)
{
    transfer->step = (struct sleet_step){.region = &transfer->place.handle,
                                         .offset = transfer->place.offset,
                                         .length = length,
                                         .instruction = instruction};
    struct sleet_chain *chain = &transfer->chain;
    *chain = (struct sleet_chain){
        .size = sizeof *chain, .steps = &transfer->step, .step_count = 1, .context = transfer};
    if (instruction == SLEET_STEP_READ) {
        chain->output = bytes;
        chain->output_room = length;
    } else {
        chain->input = bytes;
        chain->input_length = length;
    }
    int status = sleet_chain_post(memory, chain, &transfer->reason);
    transfer->posted = status == SLEET_OK;
    if (status < 0)
        chain->status = status;
}

bool transfer_collect(sleet_memory *memory, int timeout_ms)
{
    struct sleet_chain *chain = NULL;
    struct sleet_error reason;
    int status = sleet_chain_wait(memory, &chain, timeout_ms, &reason);
    if (!chain)
        return false;
    struct transfer *transfer = chain->context;
    transfer->posted = false;
    if (status < 0)
        transfer->reason = reason;
    return true;
}

int transfer_finish(struct transfer *transfer, sleet_memory *memory)
{
    while (transfer->posted)
        transfer_collect(memory, -1);
    return transfer->chain.status;
}
