/* The instruction set. */
#include "memory/node/state.h"

#include "memory/kernel/kernel.h"
#include "memory/protocol/step_rules.h"
#include "wire/hash.h"

_Static_assert((int)SLEET_HASH_BYTES == (int)HASH_BYTES, "the hash is SHA-256");

static void fill(uint8_t *memory, size_t length, uint64_t pattern)
{
    size_t whole = length - length % sizeof pattern;
    for (size_t offset = 0; offset < whole; offset += sizeof pattern)
        memcpy(memory + offset, &pattern, sizeof pattern);
    memcpy(memory + whole, &pattern, length - whole);
}

/* These two are atomic against peers' one-sided atomics, which another thread may be serving. */
static uint64_t compare_swap(const struct sleet_plugin_call *call)
{
    uint64_t wide = call->comparand;
    uint32_t narrow = (uint32_t)call->comparand;
    if (call->memory_length == sizeof wide) {
        __atomic_compare_exchange_n((uint64_t *)call->memory, &wide, call->operand, false,
                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
        return wide;
    }
    __atomic_compare_exchange_n((uint32_t *)call->memory, &narrow, (uint32_t)call->operand, false,
                                __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return narrow;
}

static uint64_t fetch_add(const struct sleet_plugin_call *call)
{
    if (call->memory_length == sizeof(uint64_t))
        return __atomic_fetch_add((uint64_t *)call->memory, call->operand, __ATOMIC_SEQ_CST);
    return __atomic_fetch_add((uint32_t *)call->memory, (uint32_t)call->operand, __ATOMIC_SEQ_CST);
}

static void combine(const struct sleet_plugin_call *call, void *target, const void *source)
{
    kernel_find(call->function, call->type)(target, target, source,
                                            call->memory_length / kernel_element_bytes(call->type));
}

static void run_built_in(unsigned instruction, struct sleet_plugin_call *call)
{
    switch (instruction) {
    case SLEET_STEP_READ:
        memcpy(call->payload, call->memory, call->memory_length);
        call->payload_length = call->memory_length;
        break;
    case SLEET_STEP_WRITE:
        memcpy(call->memory, call->payload, call->memory_length);
        break;
    case SLEET_STEP_FILL:
        fill(call->memory, call->memory_length, call->operand);
        break;
    case SLEET_STEP_COMPARE_SWAP:
        call->value = compare_swap(call);
        break;
    case SLEET_STEP_FETCH_ADD:
        call->value = fetch_add(call);
        break;
    case SLEET_STEP_HASH:
        hash_pair(call->memory, call->memory_length, "", 0, call->payload);
        call->payload_length = SLEET_HASH_BYTES;
        break;
    case SLEET_STEP_REDUCE:
        combine(call, call->payload, call->memory);
        break;
    default:
        combine(call, call->memory, call->payload);
    }
}

static int run_plugin(const struct sleet_plugin_instruction *plugin, struct sleet_plugin_call *call)
{
    /* The room has held other tenants' messages, which a gap in the output must not show. */
    memset((uint8_t *)call->payload + call->payload_length, 0,
           SLEET_MAX_PAYLOAD_BYTES - call->payload_length);
    int status = plugin->run(call);
    /* From sleet_chain_wait(), SLEET_ERROR_AGAIN means that no chain has completed. */
    if (status > SLEET_OK || status < -UINT16_MAX || status == SLEET_ERROR_AGAIN)
        return SLEET_ERROR_INVALID;
    return status == SLEET_OK && call->payload_length > SLEET_MAX_PAYLOAD_BYTES ? SLEET_ERROR_LIMIT
                                                                                : status;
}

struct execution {
    struct memory_node *node;
    sleet_tenant tenant;
    struct chain_message *message;
    uint8_t own_node; /* our place in the message's list */
};

static int check(const struct execution *execution, const struct chain_step *step,
                 size_t payload_length, const struct stored_region **region)
{
    if (step->instruction == SLEET_STEP_PLUGIN &&
        !map_get(&execution->node->instructions, step->plugin))
        return SLEET_ERROR_INSTRUCTION;
    *region = store_find(execution->node->setup.store, execution->tenant, step->key);
    return *region
               ? step_check(&execution->message->header, step, (*region)->length, payload_length)
               : SLEET_ERROR_NO_REGION;
}

/* Judges this node's steps of later visits too, so that a wrong chain changes nothing here. */
static int check_remaining(const struct execution *execution)
{
    struct chain_header *header = &execution->message->header;
    size_t payload_length = execution->message->payload_length;
    uint64_t covered_bytes = 0;
    for (uint8_t index = header->next_step; index < header->step_count; index++) {
        const struct chain_step *step = &execution->message->steps[index];
        if (step->node == execution->own_node) {
            const struct stored_region *region;
            int status = check(execution, step, payload_length, &region);
            covered_bytes += step_span(header, step);
            if (status != SLEET_OK || covered_bytes > SLEET_MAX_STEP_BYTES) {
                header->failed_step = index;
                return status != SLEET_OK ? status : SLEET_ERROR_LIMIT;
            }
        }
        payload_length = step_payload_after(header, step, payload_length);
    }
    return SLEET_OK;
}

/* It checks again, since only now is the length of a plug-in's output known. */
static int run_next(const struct execution *execution, uint8_t *bytes)
{
    struct chain_message *message = execution->message;
    const struct chain_header *header = &message->header;
    const struct chain_step *step = &message->steps[header->next_step];
    const struct stored_region *region;
    int status = check(execution, step, message->payload_length, &region);
    if (status != SLEET_OK)
        return status;
    uint64_t slice_offset = header->flags & CHAIN_SLICED ? header->slice_offset : 0;
    struct sleet_plugin_call call = {.size = sizeof call,
                                     .memory = region->bytes + step->offset + slice_offset,
                                     .memory_length = step_span(header, step),
                                     .payload = bytes + chain_payload_offset(header),
                                     .payload_length = message->payload_length,
                                     .operand = step->operand,
                                     .comparand = step->comparand,
                                     .function = step->function,
                                     .type = step->type};
    if (step->instruction == SLEET_STEP_PLUGIN)
        status = run_plugin(map_get(&execution->node->instructions, step->plugin), &call);
    else
        run_built_in(step->instruction, &call);
    if (status != SLEET_OK)
        return status;
    message->payload_length = call.payload_length;
    chain_write_value(bytes, header, header->next_step, call.value);
    execution->node->counters.steps_run++;
    execution->node->counters.step_bytes += step_span(header, step);
    return SLEET_OK;
}

void execute_visit(struct memory_node *node, sleet_tenant tenant, struct chain_message *message,
                   uint8_t *bytes)
{
    struct chain_header *header = &message->header;
    struct execution execution = {node, tenant, message, message->steps[header->next_step].node};
    header->status = check_remaining(&execution);
    while (header->status == SLEET_OK && header->next_step < header->step_count &&
           message->steps[header->next_step].node == execution.own_node) {
        header->status = run_next(&execution, bytes);
        if (header->status == SLEET_OK)
            header->next_step++;
        else
            header->failed_step = header->next_step;
    }
    if (header->status != SLEET_OK)
        header->state = CHAIN_FAILED;
    else if (header->next_step == header->step_count)
        header->state = CHAIN_DONE;
}
