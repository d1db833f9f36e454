#include "memory/group/call.h"

#include "base/error.h"
#include "memory/kernel/kernel.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const KINDS[] = {[CALL_ALLREDUCE] = "allreduce",
                                    [CALL_REDUCE_SCATTER] = "reduce-scatter",
                                    [CALL_ALLGATHER] = "allgather",
                                    [CALL_BROADCAST] = "broadcast",
                                    [CALL_BARRIER] = "barrier"};
static const char *const TYPES[] = {
    [SLEET_INT8] = "i8",     [SLEET_UINT8] = "u8",    [SLEET_INT16] = "i16",
    [SLEET_UINT16] = "u16",  [SLEET_INT32] = "i32",   [SLEET_UINT32] = "u32",
    [SLEET_INT64] = "i64",   [SLEET_UINT64] = "u64",  [SLEET_FLOAT32] = "f32",
    [SLEET_FLOAT64] = "f64", [SLEET_FLOAT16] = "f16", [SLEET_BFLOAT16] = "bf16"};
static const char *const FUNCTIONS[] = {[SLEET_ADD] = "add",
                                        [SLEET_MULTIPLY] = "multiply",
                                        [SLEET_MIN] = "min",
                                        [SLEET_MAX] = "max",
                                        [SLEET_XOR] = "xor"};

#define WORD(words, index) \
    ((index) < ARRAY_LENGTH(words) && (words)[index] ? (words)[index] : "unknown")

void terms_format(const struct terms *terms, char text[TERMS_TEXT_BYTES])
{
    char detail[24] = "";
    if (terms_reduce(terms))
        snprintf(detail, sizeof detail, " (%s)", WORD(FUNCTIONS, terms->function));
    else if (terms->kind == CALL_BROADCAST)
        snprintf(detail, sizeof detail, " (root %" PRIu32 ")", terms->root);
    if (terms->kind == CALL_BARRIER)
        snprintf(text, TERMS_TEXT_BYTES, "%s", KINDS[CALL_BARRIER]);
    else
        snprintf(text, TERMS_TEXT_BYTES, "%s%s of %" PRIu64 " %s", WORD(KINDS, terms->kind), detail,
                 terms->count, WORD(TYPES, terms->type));
}

uint64_t terms_bytes(const struct terms *terms)
{
    return terms->count * kernel_element_bytes(terms->type);
}

static uint64_t share(uint64_t count, uint64_t index, uint64_t pieces)
{
    return (uint64_t)((unsigned __int128)count * index / pieces);
}

size_t sleet_group_part(size_t count, uint32_t rank, uint32_t members)
{
    return rank < members ? share(count, rank, members) : count;
}

struct span terms_cut(const struct terms *terms, struct span whole, uint64_t index, uint64_t pieces)
{
    uint64_t element_bytes = max_u64(kernel_element_bytes(terms->type), 1);
    uint64_t count = whole.length / element_bytes;
    uint64_t first = share(count, index, pieces), end = share(count, index + 1, pieces);
    return (struct span){whole.offset + first * element_bytes, (end - first) * element_bytes};
}

struct span terms_part(const struct terms *terms, uint32_t rank, uint32_t size)
{
    return terms_cut(terms, (struct span){0, terms_bytes(terms)}, rank, size);
}

struct span call_input_span(const struct call *call, uint32_t rank, uint32_t size)
{
    if (call->terms.kind == CALL_ALLGATHER)
        return terms_part(&call->terms, rank, size);
    bool unused = call->terms.kind == CALL_BROADCAST && rank != call->terms.root;
    return (struct span){0, unused ? 0 : terms_bytes(&call->terms)};
}

struct span call_output_span(const struct call *call, uint32_t rank, uint32_t size)
{
    if (call->terms.kind == CALL_REDUCE_SCATTER)
        return terms_part(&call->terms, rank, size);
    return (struct span){0, terms_bytes(&call->terms)};
}

static int check_buffers(const struct call *call, uint32_t rank, uint32_t size,
                         struct sleet_error *error)
{
    const char *kind = KINDS[call->terms.kind];
    struct span in = call_input_span(call, rank, size), out = call_output_span(call, rank, size);
    if ((in.length && !call->input) || (out.length && !call->output))
        return error_set(error, SLEET_ERROR_INVALID, "%s: the %s is NULL", kind,
                         in.length && !call->input ? "input" : "output");
    uintptr_t input = (uintptr_t)call->input, output = (uintptr_t)call->output;
    bool overlap = max_u64(input, output) < min_u64(input + in.length, output + out.length);
    if (overlap && input - in.offset != output - out.offset)
        return error_set(error, SLEET_ERROR_INVALID,
                         "%s: the input and the output overlap, but elements are not in the same "
                         "place in both",
                         kind);
    return SLEET_OK;
}

int call_check(const struct call *call, uint32_t rank, uint32_t size, struct sleet_error *error)
{
    const struct terms *terms = &call->terms;
    const char *kind = KINDS[terms->kind];
    if (terms->kind == CALL_BARRIER)
        return SLEET_OK;
    size_t element_bytes = kernel_element_bytes(terms->type);
    if (!element_bytes)
        return error_set(error, SLEET_ERROR_INVALID, "%s: %u is not an enum sleet_type", kind,
                         terms->type);
    if (terms_reduce(terms) &&
        (terms->function == SLEET_SUBTRACT || !kernel_find(terms->function, terms->type)))
        return error_set(error, SLEET_ERROR_INVALID, "%s: function %u does not reduce %s", kind,
                         terms->function, WORD(TYPES, terms->type));
    if (terms->root >= size)
        return error_set(error, SLEET_ERROR_INVALID,
                         "%s: the root is %" PRIu32 ", but the last rank is %" PRIu32, kind,
                         terms->root, size - 1);
    if (terms->count > SLEET_MAX_MESSAGE_BYTES / element_bytes)
        return error_set(error, SLEET_ERROR_INVALID,
                         "%s: %" PRIu64 " elements are more than memory can hold", kind,
                         terms->count);
    return check_buffers(call, rank, size, error);
}
