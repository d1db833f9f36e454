/* Collectives among memory nodes. Each part of the vector is one chain round the ring, so that
 * every link carries the same load. A small vector is gathered by the client instead, as the root
 * of a tree one level deep, which takes four hops however many members there are. Both add in one
 * order. */
#include "memory/client/client.h"

#include "base/error.h"
#include "endpoint/sized.h"
#include "memory/kernel/kernel.h"

#include <inttypes.h>
#include <stdlib.h>

/* Of all the members' vectors together. */
static const uint64_t SMALL_BYTES = 64 * KIBIBYTE;

struct part {
    struct sleet_chain chain;
    struct sleet_step steps[SLEET_MAX_STEPS];
    struct job *job;
};

struct collection {
    sleet_memory *client;
    const struct sleet_memory_collective *asked;
    size_t element_bytes;
    size_t vector_bytes;
    size_t part_count;
    struct part parts[];
};

struct range {
    uint64_t offset; /* in the vector */
    uint64_t length;
};

static bool reduces(const struct sleet_memory_collective *asked)
{
    return asked->kind == SLEET_MEMORY_ALLREDUCE || asked->kind == SLEET_MEMORY_REDUCE_SCATTER;
}

static struct range range_of_part(const struct collection *collection, size_t index)
{
    const struct sleet_memory_collective *asked = collection->asked;
    uint64_t first = asked->count * index / asked->member_count;
    uint64_t end = asked->count * (index + 1) / asked->member_count;
    return (struct range){first * collection->element_bytes,
                          (end - first) * collection->element_bytes};
}

static struct sleet_chain *add_chain(struct collection *collection)
{
    struct part *part = &collection->parts[collection->part_count++];
    part->chain = (struct sleet_chain){.size = sizeof part->chain, .steps = part->steps};
    return &part->chain;
}

static void add_step(const struct collection *collection, struct sleet_chain *chain,
                     enum sleet_instruction instruction, size_t member, struct range range)
{
    const struct sleet_memory_collective *asked = collection->asked;
    chain->steps[chain->step_count++] =
        (struct sleet_step){.region = &asked->members[member % asked->member_count],
                            .offset = asked->offset + range.offset,
                            .length = range.length,
                            .instruction = (uint16_t)instruction,
                            .function = asked->function,
                            .type = asked->type};
}

/* Posts them all before any is sent, so that their blocks take turns from the start. */
static int run_chains(struct collection *collection, struct sleet_error *error)
{
    int status = SLEET_OK;
    size_t posted = 0;
    for (struct part *part = collection->parts; posted < collection->part_count; part++, posted++)
        if ((status = job_post(collection->client, &part->chain, &part->job, error)) != SLEET_OK)
            break;
    for (size_t index = 0; index < posted; index++) {
        struct job *job = collection->parts[index].job;
        if (status != SLEET_OK)
            job_cancel(collection->client, job);
        int result = job_await(collection->client, job, status == SLEET_OK ? error : NULL);
        status = status == SLEET_OK ? result : status;
    }
    collection->part_count = 0;
    return status;
}

static void plan_part(struct collection *collection, size_t owner, struct range range)
{
    const struct sleet_memory_collective *asked = collection->asked;
    size_t members = asked->member_count;
    struct sleet_chain *chain = add_chain(collection);
    add_step(collection, chain, SLEET_STEP_READ, owner + reduces(asked), range);
    for (size_t hop = 2; reduces(asked) && hop <= members; hop++)
        add_step(collection, chain, SLEET_STEP_REDUCE, owner + hop, range);
    size_t last_hop = asked->kind == SLEET_MEMORY_REDUCE_SCATTER ? 0 : members - 1;
    for (size_t hop = reduces(asked) ? 0 : 1; hop <= last_hop; hop++)
        add_step(collection, chain, SLEET_STEP_WRITE, owner + hop, range);
}

static int go_round_the_ring(struct collection *collection, struct sleet_error *error)
{
    const struct sleet_memory_collective *asked = collection->asked;
    if (asked->kind == SLEET_MEMORY_BROADCAST)
        plan_part(collection, asked->root, (struct range){0, collection->vector_bytes});
    else
        for (size_t owner = 0; owner < asked->member_count; owner++)
            plan_part(collection, owner, range_of_part(collection, owner));
    return run_chains(collection, error);
}

/* `vectors` holds each member's, and then room for the result. */
static void combine_vectors(const struct collection *collection, uint8_t *vectors)
{
    const struct sleet_memory_collective *asked = collection->asked;
    size_t members = asked->member_count;
    size_t stride = collection->vector_bytes;
    for (size_t owner = 0; owner < members; owner++) {
        struct range range = range_of_part(collection, owner);
        uint8_t *column = vectors + range.offset;
        uint8_t *result = column + members * stride;
        size_t first = asked->kind == SLEET_MEMORY_BROADCAST ? asked->root : owner + reduces(asked);
        memcpy(result, column + first % members * stride, range.length);
        for (size_t hop = 2; reduces(asked) && hop <= members; hop++)
            kernel_find(asked->function, asked->type)(result, result,
                                                      column + (owner + hop) % members * stride,
                                                      range.length / collection->element_bytes);
    }
}

static int go_through_the_client(struct collection *collection, uint8_t *vectors,
                                 struct sleet_error *error)
{
    const struct sleet_memory_collective *asked = collection->asked;
    struct range whole = {0, collection->vector_bytes};
    for (size_t member = 0; member < asked->member_count; member++) {
        struct sleet_chain *chain = add_chain(collection);
        add_step(collection, chain, SLEET_STEP_READ, member, whole);
        chain->output = vectors + member * whole.length;
        chain->output_room = whole.length;
    }
    int status = run_chains(collection, error);
    if (status != SLEET_OK || !whole.length)
        return status;
    combine_vectors(collection, vectors);
    for (size_t member = 0; member < asked->member_count; member++) {
        struct range range =
            asked->kind == SLEET_MEMORY_REDUCE_SCATTER ? range_of_part(collection, member) : whole;
        struct sleet_chain *chain = add_chain(collection);
        add_step(collection, chain, SLEET_STEP_WRITE, member, range);
        chain->input = vectors + asked->member_count * whole.length + range.offset;
        chain->input_length = range.length;
    }
    return run_chains(collection, error);
}

static int check_members(const struct sleet_memory_collective *asked, size_t element_bytes,
                         struct sleet_error *error)
{
    for (size_t index = 0; index < asked->member_count; index++) {
        const struct sleet_handle *member = &asked->members[index];
        if (asked->offset > member->length ||
            (element_bytes && asked->count > (member->length - asked->offset) / element_bytes))
            return error_set(error, SLEET_ERROR_OUT_OF_RANGE,
                             "the vector ends outside member %zu, which has %" PRIu64
                             " bytes; check the offset and the count",
                             index, member->length);
        for (size_t other = 0; other < index; other++)
            if (asked->members[other].key == member->key)
                return error_set(error, SLEET_ERROR_INVALID, "members %zu and %zu are one region",
                                 other, index);
    }
    return SLEET_OK;
}

static int check(const sleet_memory *memory, const struct sleet_memory_collective *asked,
                 struct sleet_error *error)
{
    if (!memory || !sized_is_readable(asked, sizeof *asked) || !asked->members ||
        asked->root >= asked->member_count || asked->kind < SLEET_MEMORY_ALLREDUCE ||
        asked->kind > SLEET_MEMORY_BARRIER)
        return error_set(
            error, SLEET_ERROR_INVALID,
            "a collective needs a client, its size, a kind, and members with the root");
    if (asked->member_count > SLEET_MAX_MEMORY_MEMBERS || asked->count > SLEET_MAX_MESSAGE_BYTES)
        return error_set(error, SLEET_ERROR_LIMIT,
                         "a collective may have %d members and 2^47 elements",
                         SLEET_MAX_MEMORY_MEMBERS);
    if (asked->kind == SLEET_MEMORY_BARRIER)
        return check_members(asked, 0, error);
    size_t element_bytes = kernel_element_bytes(asked->type);
    if (!element_bytes || (reduces(asked) && (asked->function == SLEET_SUBTRACT ||
                                              !kernel_find(asked->function, asked->type))))
        return error_set(error, SLEET_ERROR_INSTRUCTION,
                         "a collective cannot have function %u on type %u", asked->function,
                         asked->type);
    if (asked->offset % element_bytes)
        return error_set(error, SLEET_ERROR_MISALIGNED,
                         "a collective's offset must be a multiple of its element's size");
    return check_members(asked, element_bytes, error);
}

int sleet_memory_collect(sleet_memory *memory, const struct sleet_memory_collective *collective,
                         struct sleet_error *error)
{
    int status = check(memory, collective, error);
    if (status != SLEET_OK)
        return status;
    size_t members = collective->member_count;
    bool is_barrier = collective->kind == SLEET_MEMORY_BARRIER;
    size_t element_bytes = is_barrier ? 0 : kernel_element_bytes(collective->type);
    size_t vector_bytes = collective->count * element_bytes;
    bool is_small = vector_bytes * members <= SMALL_BYTES;
    size_t scratch_bytes = is_small ? (members + 1) * vector_bytes : 0;
    struct collection *collection =
        malloc(sizeof *collection + members * sizeof(struct part) + scratch_bytes);
    if (!collection)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    *collection = (struct collection){memory, collective, element_bytes, vector_bytes, 0};
    while (is_barrier && memory->unfinished_jobs)
        client_work(memory, NEVER);
    status = is_small
                 ? go_through_the_client(collection, (uint8_t *)&collection->parts[members], error)
                 : go_round_the_ring(collection, error);
    free(collection);
    return status;
}
