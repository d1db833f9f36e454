#include "memory/protocol/step_rules.h"

#include "memory/kernel/kernel.h"

static bool is_arithmetic(const struct chain_step *step)
{
    return step->instruction == SLEET_STEP_REDUCE || step->instruction == SLEET_STEP_UPDATE;
}

static bool is_atomic(const struct chain_step *step)
{
    return step->instruction == SLEET_STEP_COMPARE_SWAP ||
           step->instruction == SLEET_STEP_FETCH_ADD;
}

static bool is_known(const struct chain_step *step)
{
    return step->instruction >= SLEET_STEP_READ && step->instruction <= SLEET_STEP_PLUGIN;
}

bool step_can_be_sliced(const struct chain_step *step)
{
    return step->instruction == SLEET_STEP_READ || step->instruction == SLEET_STEP_WRITE ||
           step->instruction == SLEET_STEP_FILL || is_arithmetic(step);
}

bool step_changes_memory(const struct chain_step *step)
{
    return step->instruction != SLEET_STEP_READ && step->instruction != SLEET_STEP_HASH &&
           step->instruction != SLEET_STEP_REDUCE;
}

static bool fits(uint64_t offset, uint64_t length, uint64_t room)
{
    return offset <= room && length <= room - offset;
}

/* A slice that began inside an element, or inside a fill's pattern, would garble it. */
static bool slice_is_sound(const struct chain_header *header, const struct chain_step *step)
{
    return step_can_be_sliced(step) && header->slice_offset % sizeof(uint64_t) == 0 &&
           fits(header->slice_offset, header->slice_length, step->length);
}

static int check_shape(const struct chain_step *step, uint64_t span, size_t payload_length)
{
    if (is_atomic(step)) {
        if (span != sizeof(uint32_t) && span != sizeof(uint64_t))
            return SLEET_ERROR_INVALID;
        return step->offset % span ? SLEET_ERROR_MISALIGNED : SLEET_OK;
    }
    if (is_arithmetic(step) &&
        (step->offset | step->length | span) % kernel_element_bytes(step->type))
        return SLEET_ERROR_MISALIGNED;
    bool takes_payload = is_arithmetic(step) || step->instruction == SLEET_STEP_WRITE;
    bool moves_payload = takes_payload || step->instruction == SLEET_STEP_READ;
    if (span > (moves_payload ? SLEET_MAX_PAYLOAD_BYTES : SLEET_MAX_STEP_BYTES))
        return SLEET_ERROR_LIMIT;
    bool is_wrong = takes_payload && payload_length != UNKNOWN_LENGTH && payload_length != span;
    return is_wrong ? SLEET_ERROR_INVALID : SLEET_OK;
}

int step_check(const struct chain_header *header, const struct chain_step *step,
               uint64_t region_length, size_t payload_length)
{
    if (!is_known(step) || (is_arithmetic(step) && !kernel_find(step->function, step->type)))
        return SLEET_ERROR_INSTRUCTION;
    if (!fits(step->offset, step->length, region_length))
        return SLEET_ERROR_OUT_OF_RANGE;
    if (header->flags & CHAIN_SLICED && !slice_is_sound(header, step))
        return SLEET_ERROR_INVALID;
    return check_shape(step, step_span(header, step), payload_length);
}

size_t step_payload_after(const struct chain_header *header, const struct chain_step *step,
                          size_t payload_length)
{
    if (step->instruction == SLEET_STEP_READ)
        return step_span(header, step);
    if (step->instruction == SLEET_STEP_HASH)
        return SLEET_HASH_BYTES;
    return is_known(step) && step->instruction != SLEET_STEP_PLUGIN ? payload_length
                                                                    : UNKNOWN_LENGTH;
}
