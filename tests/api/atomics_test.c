/* Atomics, against a reference that works in wider types than the library does. */
#include "remote_support.h"

#include <math.h>
#include <pthread.h>

static size_t width_of(uint16_t type)
{
    static const size_t WIDTHS[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return WIDTHS[type];
}

static bool is_float(uint16_t type)
{
    return type >= SLEET_FLOAT32;
}

static bool is_bitwise(uint16_t function)
{
    return (function >= SLEET_AND && function <= SLEET_XOR) || function == SLEET_SWAP_MASKED;
}

/* Elements are held as the low bytes of a word. */
union element {
    uint64_t bits;
    float single;
    double twice;
};

/* A long double holds every value of every type exactly. */
static long double value_of(uint16_t type, uint64_t bits)
{
    union element element = {bits};
    if (is_float(type))
        return type == SLEET_FLOAT32 ? element.single : element.twice;
    uint64_t sign = type % 2 ? UINT64_C(1) << (8 * width_of(type) - 1) : 0;
    return (long double)(bits & ~sign) - (long double)(bits & sign);
}

static uint64_t bits_of(uint16_t type, double value)
{
    union element element = {0};
    if (type == SLEET_FLOAT32)
        element.single = (float)value;
    else if (type == SLEET_FLOAT64)
        element.twice = value;
    else
        element.bits = (uint64_t)(int64_t)value;
    return element.bits;
}

static uint64_t reference(uint16_t function, uint16_t type, uint64_t element, uint64_t operand,
                          uint64_t comparand)
{
    long double old = value_of(type, element);
    long double given = value_of(type, operand);
    long double test = value_of(type, comparand);
    const uint64_t outcomes[] = {
        [SLEET_LOAD] = element,
        [SLEET_SWAP] = operand,
        [SLEET_ADD] =
            is_float(type) ? bits_of(type, (double)old + (double)given) : element + operand,
        [SLEET_MULTIPLY] =
            is_float(type) ? bits_of(type, (double)old * (double)given) : element * operand,
        [SLEET_MIN] = given < old ? operand : element,
        [SLEET_MAX] = given > old ? operand : element,
        [SLEET_AND] = element & operand,
        [SLEET_OR] = element | operand,
        [SLEET_XOR] = element ^ operand,
        [SLEET_LOGICAL_AND] = bits_of(type, old != 0 && given != 0),
        [SLEET_LOGICAL_OR] = bits_of(type, old != 0 || given != 0),
        [SLEET_LOGICAL_XOR] = bits_of(type, (old != 0) != (given != 0)),
        [SLEET_SWAP_IF_EQUAL] = test == old ? operand : element,
        [SLEET_SWAP_IF_UNEQUAL] = test != old ? operand : element,
        [SLEET_SWAP_IF_LESS] = test < old ? operand : element,
        [SLEET_SWAP_IF_LESS_OR_EQUAL] = test <= old ? operand : element,
        [SLEET_SWAP_IF_GREATER] = test > old ? operand : element,
        [SLEET_SWAP_IF_GREATER_OR_EQUAL] = test >= old ? operand : element,
        [SLEET_SWAP_MASKED] = (operand & comparand) | (element & ~comparand),
    };
    return outcomes[function] & UINT64_MAX >> (64 - 8 * width_of(type));
}

enum { SAMPLES = 12 };

static uint64_t sample(uint16_t type, size_t index)
{
    static const double FLOATS[SAMPLES] = {0,    -0.0,  1,     -1,       0.1,       -2.5,
                                           3e38, 1e-40, 1e308, INFINITY, -INFINITY, NAN};
    uint64_t top = UINT64_C(1) << (8 * width_of(type) - 1);
    const uint64_t integers[SAMPLES] = {
        0,   1,       2,       3,       UINT64_MAX,         UINT64_MAX - 1,
        top, top - 1, top + 1, top / 2, 0x0123456789abcdef, 0xc3a5c3a5c3a5c3a5};
    return is_float(type) ? bits_of(type, FLOATS[index % SAMPLES]) : integers[index % SAMPLES];
}

static uint64_t load(const uint8_t *array, size_t index, size_t width)
{
    uint64_t bits = 0;
    memcpy(&bits, array + index * width, width);
    return bits;
}

/* Our arrays start at odd addresses. */
struct arrays {
    uint8_t *elements;
    uint8_t *operands;
    uint8_t *comparands;
    uint8_t *result;
};

/* From `first`, through every triple of samples. */
static void fill(struct arrays arrays, uint16_t type, size_t first, size_t count)
{
    size_t width = width_of(type);
    for (size_t index = 0; index < count; index++) {
        size_t triple = first + index;
        uint64_t bits[] = {sample(type, triple), sample(type, triple / SAMPLES),
                           sample(type, triple / SAMPLES / SAMPLES)};
        memcpy(arrays.elements + index * width, &bits[0], width);
        memcpy(arrays.operands + index * width, &bits[1], width);
        memcpy(arrays.comparands + index * width, &bits[2], width);
    }
}

static void assert_outcome(struct arrays arrays, const uint8_t *memory, uint16_t function,
                           uint16_t type, size_t index)
{
    size_t width = width_of(type);
    uint64_t element = load(arrays.elements, index, width);
    uint64_t operand = load(arrays.operands, index, width);
    uint64_t comparand = load(arrays.comparands, index, width);
    uint64_t wanted = reference(function, type, element, operand, comparand);
    uint64_t got = load(memory, index, width);
    /* Which NaN arithmetic gives is the processor's choice. */
    bool computes = function == SLEET_ADD || function == SLEET_MULTIPLY;
    if (got != wanted && !(computes && isnan(value_of(type, got)) && isnan(value_of(type, wanted))))
        fail_msg("function %u of type %u on %jx, with %jx and %jx, gives %jx and not %jx", function,
                 type, element, operand, comparand, got, wanted);
}

static void check(struct target target, struct arrays arrays, uint16_t function, uint16_t type,
                  size_t count, bool fetches)
{
    size_t length = count * width_of(type);
    memset(memory_of(target), 0x77, length + 16);
    memcpy(target.memory + 8, arrays.elements, length);
    memset(arrays.result, 0x33, length + 1);
    assert_ok(ATOMIC(target, .offset = 8, .count = count, .function = function, .type = type,
                     .operands = function == SLEET_LOAD ? NULL : arrays.operands,
                     .comparands = function >= SLEET_SWAP_IF_EQUAL ? arrays.comparands : NULL,
                     .result = fetches ? arrays.result : NULL, .context = &arrays));
    struct sleet_completion done = expect(target.pair.client, SLEET_ATOMIC, SLEET_OK);
    assert_true(done.tag == target.key && done.length == length && done.context == &arrays);
    const uint8_t *memory = memory_of(target) + 8;
    for (size_t index = 0; index < count; index++)
        assert_outcome(arrays, memory, function, type, index);
    assert_true(memory[-1] == 0x77 && memory[length] == 0x77 && arrays.result[length] == 0x33);
    if (fetches)
        assert_int_equal(memcmp(arrays.result, arrays.elements, length), 0);
}

static struct arrays new_arrays(void)
{
    enum { BYTES = SLEET_MAX_ATOMIC_BYTES + 2 };
    return (struct arrays){new_buffer(BYTES) + 1, new_buffer(BYTES) + 1, new_buffer(BYTES) + 1,
                           new_buffer(BYTES) + 1};
}

CASE(sleet_post_atomic__every_function_on_every_type)
{
    enum { TRIPLES = SAMPLES * SAMPLES * SAMPLES };
    struct target target =
        add_target(connect_pair("mtu=1500"),
                   REGION(.length = SLEET_MAX_ATOMIC_BYTES + 16, .flags = READ_WRITE));
    struct arrays arrays = new_arrays();
    for (unsigned type = SLEET_INT8; type <= SLEET_FLOAT64; type++) {
        for (unsigned function = SLEET_LOAD; function <= SLEET_SWAP_MASKED; function++) {
            if (is_float(type) && is_bitwise(function))
                continue;
            fill(arrays, type, 14 * function + type, TRIPLES);
            check(target, arrays, function, type, TRIPLES, true);
            check(target, arrays, function, type, 1, true);
            check(target, arrays, function, type, SAMPLES * SAMPLES, function == SLEET_LOAD);
        }
    }
}

CASE(sleet_post_atomic__vectors_of_every_length_up_to_the_limit)
{
    struct target target =
        add_target(connect_pair("mtu=1280"),
                   REGION(.length = SLEET_MAX_ATOMIC_BYTES + 16, .flags = READ_WRITE));
    struct arrays arrays = new_arrays();
    for (unsigned type = SLEET_UINT8; type <= SLEET_UINT64; type += SLEET_UINT64 - SLEET_UINT8) {
        size_t most = SLEET_MAX_ATOMIC_BYTES / width_of(type);
        fill(arrays, type, 0, most);
        for (size_t count = 1; count <= 300; count++)
            check(target, arrays, count % 2 ? SLEET_ADD : SLEET_SWAP_MASKED, type, count, true);
        check(target, arrays, SLEET_SWAP_IF_LESS, type, most, true);
        check(target, arrays, SLEET_ADD, type, most, false);
        assert_int_equal(ATOMIC(target, .operands = arrays.operands, .count = most + 1,
                                .function = SLEET_ADD, .type = type),
                         SLEET_ERROR_LIMIT);
    }
}

/* It is the address in the peer's memory that counts, and not the offset. */
CASE(sleet_post_atomic__a_misaligned_element_is_refused)
{
    struct pair pair = connect_pair("");
    uint8_t *memory = new_buffer(32);
    struct target target = add_target(
        pair, REGION(.buffer = memory + 3, .length = 29, .origin = 6, .flags = READ_WRITE));
    for (unsigned type = SLEET_INT8; type <= SLEET_FLOAT64; type++) {
        for (size_t place = 3; place <= 16; place++) {
            memset(memory_of(target), 0, target.length);
            bool aligned = place % width_of(type) == 0;
            assert_ok(ATOMIC(target, .offset = place + 3, .operands = "0123456789abcdef",
                             .count = 2, .function = SLEET_SWAP, .type = type));
            expect(pair.client, SLEET_ATOMIC, aligned ? SLEET_OK : SLEET_ERROR_MISALIGNED);
            uint8_t wanted[32] = {0};
            memcpy(wanted + place, "0123456789abcdef", aligned ? 2 * width_of(type) : 0);
            assert_memory_equal(memory_of(target) - 3, wanted, sizeof wanted);
        }
    }
}

/* The fence keeps the atomic from starting until its arrays have been wiped. */
CASE(sleet_post_atomic__operands_and_comparands_are_free_on_return)
{
    struct target target = open_target(8);
    uint64_t operand = 7;
    uint64_t comparand = 0;
    hold_send(target.pair);
    assert_ok(ATOMIC(target, .operands = &operand, .comparands = &comparand, .count = 1,
                     .flags = SLEET_FENCE, .function = SLEET_SWAP_IF_EQUAL, .type = SLEET_UINT64));
    memset(&operand, 1, sizeof operand);
    memset(&comparand, 1, sizeof comparand);
    release_send(target.pair);
    expect(target.pair.client, SLEET_SEND, SLEET_OK);
    expect(target.pair.client, SLEET_ATOMIC, SLEET_OK);
    assert_int_equal(word_at(target, 0), 7);
}

/* The long ones take many packets, which the short ones could overtake. */
CASE(sleet_post_atomic__ordered_ones_take_effect_in_order)
{
    enum { COUNT = 2000, LONG_COUNT = SLEET_MAX_ATOMIC_BYTES / 8 };
    struct target target = add_target(
        connect_pair("mtu=1500"), REGION(.length = SLEET_MAX_ATOMIC_BYTES, .flags = READ_WRITE));
    uint64_t *operands = (void *)new_buffer(SLEET_MAX_ATOMIC_BYTES);
    uint64_t *results[COUNT];
    uint64_t *room = (void *)new_buffer(8 * COUNT + COUNT / 10 * SLEET_MAX_ATOMIC_BYTES);
    for (size_t index = 0; index < COUNT; index++) {
        size_t count = index % 10 ? 1 : LONG_COUNT;
        operands[0] = index + 1;
        results[index] = room;
        room += count;
        assert_ok(ATOMIC(target, .operands = operands, .result = results[index], .count = count,
                         .flags = SLEET_ORDERED | SLEET_QUIET, .function = SLEET_SWAP,
                         .type = SLEET_UINT64));
    }
    assert_ok(sleet_flush(target.pair.client, target.pair.peer, NULL));
    expect(target.pair.client, SLEET_FLUSH, SLEET_OK);
    for (size_t index = 0; index < COUNT; index++)
        assert_int_equal(*results[index], index);
}

enum { CONTENDERS = 4, TICKETS_EACH = 4000, TICKETS_AT_ONCE = 50 };

struct tallies {
    uint64_t ticket;
    double sum;
    uint8_t neighbours[2]; /* the peers add to one, and the owner to the other */
};

struct contender {
    struct target target;
    uint64_t tickets[TICKETS_EACH];
    bool failed;
};

static bool post_round(struct target target, uint64_t *ticket)
{
    return ADD(target, 1, .result = ticket, .flags = SLEET_QUIET) == SLEET_OK &&
           ATOMIC(target, .offset = offsetof(struct tallies, sum), .operands = &(double){0.5},
                  .count = 1, .flags = SLEET_QUIET, .function = SLEET_ADD,
                  .type = SLEET_FLOAT64) == SLEET_OK &&
           ATOMIC(target, .offset = offsetof(struct tallies, neighbours), .operands = "\1",
                  .count = 1, .flags = SLEET_QUIET, .function = SLEET_ADD,
                  .type = SLEET_UINT8) == SLEET_OK;
}

static void *contend(void *argument)
{
    struct contender *contender = argument;
    struct pair pair = contender->target.pair;
    for (size_t index = 0; index < TICKETS_EACH && !contender->failed; index++) {
        contender->failed = !post_round(contender->target, &contender->tickets[index]);
        struct sleet_completion done;
        if ((index + 1) % TICKETS_AT_ONCE == 0)
            contender->failed |= sleet_flush(pair.client, pair.peer, NULL) != SLEET_OK ||
                                 sleet_wait(pair.client, &done, 1, DEADLINE_MS) != 1 || done.status;
    }
    return NULL;
}

static int compare_tickets(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

/* Two endpoints serve the same memory, so that no one lock can make it right. */
CASE(sleet_post_atomic__peers_and_the_owners_processor_lose_no_update)
{
    enum { REMOTE = CONTENDERS * TICKETS_EACH };
    static struct contender contenders[CONTENDERS];
    struct tallies *tallies = (void *)new_buffer(sizeof *tallies);
    sleet_endpoint *servers[] = {open_endpoint("paths=4"), open_endpoint("paths=4")};
    for (size_t index = 0; index < CONTENDERS; index++)
        contenders[index].target =
            add_target(connect_client(servers[index % 2], "paths=4"),
                       REGION(.buffer = tallies, .length = sizeof *tallies, .flags = READ_WRITE));
    pthread_t threads[CONTENDERS];
    for (size_t index = 0; index < CONTENDERS; index++)
        assert_ok(pthread_create(&threads[index], NULL, contend, &contenders[index]));
    uint64_t local = 0;
    for (size_t index = 0; index < CONTENDERS; index++) {
        for (; pthread_tryjoin_np(threads[index], NULL); local++) {
            __atomic_fetch_add(&tallies->ticket, 1, __ATOMIC_RELAXED);
            __atomic_fetch_add(&tallies->neighbours[1], 1, __ATOMIC_RELAXED);
        }
    }
    uint64_t *tickets = (void *)new_buffer(REMOTE * sizeof *tickets);
    for (size_t index = 0; index < CONTENDERS; index++) {
        assert_false(contenders[index].failed);
        memory_of(contenders[index].target);
        memcpy(tickets + index * TICKETS_EACH, contenders[index].tickets, 8 * TICKETS_EACH);
    }
    assert_int_equal(tallies->ticket, REMOTE + local);
    assert_true(tallies->sum == REMOTE * 0.5);
    assert_int_equal(tallies->neighbours[0], REMOTE % 256);
    assert_int_equal(tallies->neighbours[1], local % 256);
    qsort(tickets, REMOTE, sizeof *tickets, compare_tickets);
    for (size_t index = 1; index < REMOTE; index++)
        assert_true(tickets[index - 1] < tickets[index]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EVERY_ROUTE(sleet_post_atomic__every_function_on_every_type),
        EVERY_ROUTE(sleet_post_atomic__vectors_of_every_length_up_to_the_limit),
        EVERY_ROUTE(sleet_post_atomic__a_misaligned_element_is_refused),
        EVERY_ROUTE(sleet_post_atomic__operands_and_comparands_are_free_on_return),
        EVERY_ROUTE(sleet_post_atomic__ordered_ones_take_effect_in_order),
        BOTH_DRIVERS(sleet_post_atomic__peers_and_the_owners_processor_lose_no_update),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
