/* From a caller's chain to the steps that travel, refusing what no node would take. */
#include "memory/client/client.h"

#include "memory/protocol/step_rules.h"

/* For a chain that carries nothing, and whose blocks only bound how long a node is busy. */
static const uint64_t BARE_SLICE_BYTES = MEBIBYTE;

bool chain_is_one_sided(const struct sleet_chain *chain)
{
    const struct sleet_step *step = chain->steps;
    if (chain->step_count != 1)
        return false;
    if (step->instruction == SLEET_STEP_READ)
        return chain->output && chain->output_room >= step->length;
    return step->instruction == SLEET_STEP_WRITE && !chain->output &&
           chain->input_length == step->length;
}

static uint8_t place_of(struct job *job, struct link *link)
{
    uint8_t place = 0;
    while (place < job->header.node_count && job->links[place] != link)
        place++;
    job->links[place] = link;
    job->header.node_count += place == job->header.node_count;
    return place;
}

static int translate(sleet_memory *client, struct job *job, size_t index)
{
    const struct sleet_step *given = &job->chain->steps[index];
    bool is_plugin = given->instruction == SLEET_STEP_PLUGIN;
    if (!given->region || given->reserved || (is_plugin && !given->plugin))
        return SLEET_ERROR_INVALID;
    if ((given->instruction | given->function | given->type) > UINT8_MAX)
        return SLEET_ERROR_INSTRUCTION;
    struct link *link;
    int status = link_find(client, &given->region->node, &link);
    if (status != SLEET_OK)
        return status;
    job->steps[index] = (struct chain_step){.key = given->region->key,
                                            .offset = given->offset,
                                            .length = given->length,
                                            .operand = given->operand,
                                            .comparand = given->comparand,
                                            .plugin = is_plugin ? plugin_code(given->plugin) : 0,
                                            .node = place_of(job, link),
                                            .instruction = (uint8_t)given->instruction,
                                            .function = (uint8_t)given->function,
                                            .type = (uint8_t)given->type};
    return SLEET_OK;
}

/* 0 if the chain goes as one message, as it is. */
static uint64_t choose_slice_bytes(const struct job *job)
{
    uint64_t length = job->steps[0].length;
    uint64_t slice_bytes = job->chain->input_length ? SLEET_MAX_PAYLOAD_BYTES : BARE_SLICE_BYTES;
    if (job->chain->input_length && job->chain->input_length != length)
        return 0;
    for (size_t index = 0; index < job->header.step_count; index++) {
        const struct chain_step *step = &job->steps[index];
        if (!step_can_be_sliced(step) || step->length != length)
            return 0;
        if (step->instruction != SLEET_STEP_FILL)
            slice_bytes = SLEET_MAX_PAYLOAD_BYTES;
    }
    return length > slice_bytes ? slice_bytes : 0;
}

/* Blocks are in no order, so one must not change what another uses. */
static bool straddles_earlier(const struct job *job, size_t index)
{
    const struct chain_step *step = &job->steps[index];
    for (const struct chain_step *other = job->steps; other < step; other++) {
        uint64_t distance =
            excess(step->offset, other->offset) + excess(other->offset, step->offset);
        if (other->key == step->key && distance && distance < step->length &&
            (step_changes_memory(step) || step_changes_memory(other)))
            return true;
    }
    return false;
}

static struct ending refusal(int status, size_t step)
{
    return (struct ending){.status = status, .step = (uint8_t)step};
}

static struct ending check_steps(const struct job *job)
{
    const struct sleet_chain *chain = job->chain;
    const struct chain_header *header = &job->header;
    size_t payload_length =
        job->slice_bytes && chain->input_length ? job->slice_bytes : chain->input_length;
    if (payload_length > SLEET_MAX_PAYLOAD_BYTES)
        return refusal(SLEET_ERROR_LIMIT, 0);
    for (size_t index = 0; index < header->step_count; index++) {
        const struct chain_step *step = &job->steps[index];
        int status = step_check(header, step, chain->steps[index].region->length, payload_length);
        if (status == SLEET_OK && job->slice_bytes && straddles_earlier(job, index))
            status = SLEET_ERROR_INVALID;
        if (status != SLEET_OK)
            return refusal(status, index);
        payload_length = step_payload_after(header, step, payload_length);
    }
    if (job->slice_bytes && payload_length)
        payload_length = job->steps[0].length;
    bool overflows =
        chain->output && payload_length != UNKNOWN_LENGTH && payload_length > chain->output_room;
    return refusal(overflows ? SLEET_ERROR_TRUNCATED : SLEET_OK,
                   overflows ? header->step_count - 1U : 0);
}

struct ending job_plan(sleet_memory *client, struct job *job)
{
    const struct sleet_chain *chain = job->chain;
    for (size_t index = 0; index < chain->step_count; index++) {
        int status = translate(client, job, index);
        if (status != SLEET_OK)
            return refusal(status, index);
    }
    if (chain_is_one_sided(chain))
        return refusal(SLEET_OK, 0);
    job->slice_bytes = choose_slice_bytes(job);
    job->header.state = CHAIN_GOING;
    job->header.slice_length = (uint32_t)job->slice_bytes;
    job->header.flags =
        (chain->output ? CHAIN_WANTS_OUTPUT : 0) | (job->slice_bytes ? CHAIN_SLICED : 0);
    return check_steps(job);
}
