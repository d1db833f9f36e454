#include "model.h"

#include "memory/kernel/kernel.h"
#include "sim/random.h"

#include <stdlib.h>
#include <string.h>

static bool adds_as_tree(const struct terms *terms, uint32_t size)
{
    uint64_t most_bytes = 32 * KIBIBYTE;
    if (terms->kind == CALL_ALLREDUCE && size >= 8)
        most_bytes = (uint64_t)size * (size & (size - 1) ? 12 : 64) * KIBIBYTE;
    return terms_reduce(terms) && terms_bytes(terms) <= most_bytes;
}

void *allocate(size_t bytes)
{
    void *block = calloc(max_u64(bytes, 1), 1);
    if (!block)
        abort();
    return block;
}

/* Keeps the sign and the fraction, and gives an exponent within 4 of zero. */
static uint64_t tame(uint64_t bits, unsigned type)
{
    static const unsigned FRACTION_BITS[] = {
        [SLEET_FLOAT32] = 23, [SLEET_FLOAT64] = 52, [SLEET_FLOAT16] = 10, [SLEET_BFLOAT16] = 7};
    unsigned fraction = FRACTION_BITS[type];
    if (!fraction)
        return bits;
    uint64_t sign = bit(8 * kernel_element_bytes(type) - 1);
    uint64_t exponent = (sign >> (fraction + 1)) - 5 + (bits >> fraction) % 8;
    return (bits & (sign | (bit(fraction) - 1))) | exponent << fraction;
}

uint8_t *model_vector(uint64_t seed, uint32_t rank, const struct terms *terms)
{
    struct random random = {scramble(seed) + scramble(rank + 1)};
    size_t element_bytes = kernel_element_bytes(terms->type);
    uint8_t *vector = allocate(terms_bytes(terms));
    for (size_t index = 0; index < terms->count; index++)
        memcpy(vector + index * element_bytes, &(uint64_t){tame(random_next(&random), terms->type)},
               element_bytes);
    return vector;
}

static struct span part_of(const struct terms *terms, uint32_t rank, uint32_t size)
{
    size_t element_bytes = kernel_element_bytes(terms->type);
    uint64_t first = terms->count * rank / size, end = terms->count * (rank + 1) / size;
    return (struct span){first * element_bytes, (end - first) * element_bytes};
}

static void reduce_as_tree(uint8_t **vectors, uint32_t size, const struct terms *terms)
{
    kernel *reduce = kernel_find(terms->function, terms->type);
    uint32_t core = 1;
    while (2 * core <= size)
        core *= 2;
    for (uint32_t rank = core; rank < size; rank++)
        reduce(vectors[rank - core], vectors[rank - core], vectors[rank], terms->count);
    for (uint32_t distance = 1; distance < core; distance *= 2)
        for (uint32_t rank = 0; rank < core; rank += 2 * distance)
            reduce(vectors[rank], vectors[rank], vectors[rank + distance], terms->count);
}

static void reduce_part(uint8_t *result, uint8_t **vectors, uint32_t owner, uint32_t size,
                        const struct terms *terms)
{
    struct span part = part_of(terms, owner, size);
    uint8_t *target = result + part.offset;
    memcpy(target, vectors[(owner + 1) % size] + part.offset, part.length);
    for (uint32_t distance = 2; distance <= size; distance++)
        kernel_find(terms->function, terms->type)(target, target,
                                                  vectors[(owner + distance) % size] + part.offset,
                                                  part.length / kernel_element_bytes(terms->type));
}

uint8_t *model_result(uint64_t seed, uint32_t size, const struct terms *terms)
{
    if (terms->kind == CALL_BROADCAST || terms->kind == CALL_BARRIER)
        return model_vector(seed, terms->root, terms);
    uint8_t **vectors = allocate(size * sizeof *vectors), *result = allocate(terms_bytes(terms));
    for (uint32_t rank = 0; rank < size; rank++)
        vectors[rank] = model_vector(seed, rank, terms);
    bool is_tree = adds_as_tree(terms, size);
    if (is_tree)
        reduce_as_tree(vectors, size, terms);
    for (uint32_t rank = 0; rank < size; rank++) {
        struct span part = part_of(terms, rank, size);
        if (terms_reduce(terms) && !is_tree)
            reduce_part(result, vectors, rank, size, terms);
        else
            memcpy(result + part.offset, vectors[is_tree ? 0 : rank] + part.offset, part.length);
    }
    for (uint32_t rank = 0; rank < size; rank++)
        free(vectors[rank]);
    free(vectors);
    return result;
}

struct model_call model_prepare(uint64_t seed, uint32_t rank, uint32_t size,
                                const struct terms *terms, bool in_place)
{
    struct span whole = {0, terms_bytes(terms)}, part = part_of(terms, rank, size);
    struct span input = terms->kind == CALL_ALLGATHER ? part : whole;
    struct span output = terms->kind == CALL_REDUCE_SCATTER ? part : whole;
    uint8_t *vector = model_vector(seed, rank, terms);
    if (in_place)
        return (struct model_call){
            {*terms, vector + input.offset, vector + output.offset}, {vector, NULL}, output};
    uint8_t *in = memcpy(allocate(input.length), vector + input.offset, input.length);
    uint8_t *out = allocate(output.length);
    free(vector);
    bool has_input = terms->kind != CALL_BROADCAST || rank == terms->root;
    return (struct model_call){{*terms, has_input ? in : NULL, out}, {in, out}, output};
}

bool model_output_is(const struct model_call *call, const uint8_t *whole)
{
    return memcmp(call->call.output, whole + call->output.offset, call->output.length) == 0;
}

void model_release(struct model_call *call)
{
    free(call->blocks[0]);
    free(call->blocks[1]);
    *call = (struct model_call){0};
}
