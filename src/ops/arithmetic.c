/* Elements are handled as their bits, zero-extended to 64, and stored by compare-and-swap. That
 * makes each update atomic against other endpoints, and against the program's own atomics. */
#include "ops/arithmetic.h"

#include <string.h>

/* Each type gets its own copy of the loop, in which all tests of the type fold away. */
#define FOR_ONE_TYPE static inline __attribute__((always_inline))

enum relation { LESS = 1, EQUAL = 2, GREATER = 4, NOT_A_NUMBER = 8 };

union element {
    uint64_t bits;
    float single;
    double twice;
};

FOR_ONE_TYPE double value_of(unsigned type, uint64_t bits)
{
    union element element = {bits};
    return type == SLEET_FLOAT32 ? element.single : element.twice;
}

/* A sum or product of two floats, made as a double and rounded again, is the one rounded once. */
FOR_ONE_TYPE uint64_t bits_of(unsigned type, double value)
{
    union element element = {0};
    if (type == SLEET_FLOAT32)
        element.single = (float)value;
    else
        element.twice = value;
    return element.bits;
}

FOR_ONE_TYPE enum relation relate(unsigned type, uint64_t left, uint64_t right)
{
    if (type_is_floating(type)) {
        double first = value_of(type, left);
        double second = value_of(type, right);
        if (__builtin_isunordered(first, second))
            return NOT_A_NUMBER;
        return first == second ? EQUAL : (first < second ? LESS : GREATER);
    }
    bool is_signed =
        type == SLEET_INT8 || type == SLEET_INT16 || type == SLEET_INT32 || type == SLEET_INT64;
    uint64_t sign = is_signed ? bit(8 * element_bytes(type) - 1) : 0;
    return left == right ? EQUAL : ((left ^ sign) < (right ^ sign) ? LESS : GREATER);
}

FOR_ONE_TYPE uint64_t combine_logically(unsigned function, unsigned type, uint64_t element,
                                        uint64_t operand)
{
    int truths = (relate(type, element, 0) != EQUAL) + (relate(type, operand, 0) != EQUAL);
    bool truth = function == SLEET_LOGICAL_OR ? truths > 0
                                              : truths == (function == SLEET_LOGICAL_AND ? 2 : 1);
    return type_is_floating(type) ? bits_of(type, truth) : truth;
}

FOR_ONE_TYPE uint64_t combine(unsigned function, unsigned type, uint64_t element, uint64_t operand,
                              uint64_t comparand)
{
    static const uint8_t SWAPS_WHEN[] = {
        [SLEET_SWAP_IF_EQUAL] = EQUAL,     [SLEET_SWAP_IF_UNEQUAL] = LESS | GREATER | NOT_A_NUMBER,
        [SLEET_SWAP_IF_LESS] = LESS,       [SLEET_SWAP_IF_LESS_OR_EQUAL] = LESS | EQUAL,
        [SLEET_SWAP_IF_GREATER] = GREATER, [SLEET_SWAP_IF_GREATER_OR_EQUAL] = GREATER | EQUAL};
    bool floating = type_is_floating(type);
    switch (function) {
    case SLEET_LOAD:
        return element;
    case SLEET_SWAP:
        return operand;
    case SLEET_ADD:
        return floating ? bits_of(type, value_of(type, element) + value_of(type, operand))
                        : element + operand;
    case SLEET_MULTIPLY:
        return floating ? bits_of(type, value_of(type, element) * value_of(type, operand))
                        : element * operand;
    case SLEET_MIN:
        return relate(type, operand, element) == LESS ? operand : element;
    case SLEET_MAX:
        return relate(type, operand, element) == GREATER ? operand : element;
    case SLEET_AND:
        return element & operand;
    case SLEET_OR:
        return element | operand;
    case SLEET_XOR:
        return element ^ operand;
    case SLEET_LOGICAL_AND:
    case SLEET_LOGICAL_OR:
    case SLEET_LOGICAL_XOR:
        return combine_logically(function, type, element, operand);
    case SLEET_SWAP_MASKED:
        return (operand & comparand) | (element & ~comparand);
    default:
        return relate(type, comparand, element) & SWAPS_WHEN[function] ? operand : element;
    }
}

FOR_ONE_TYPE uint64_t load(const void *place, size_t width)
{
    switch (width) {
    case 1:
        return __atomic_load_n((const uint8_t *)place, __ATOMIC_SEQ_CST);
    case 2:
        return __atomic_load_n((const uint16_t *)place, __ATOMIC_SEQ_CST);
    case 4:
        return __atomic_load_n((const uint32_t *)place, __ATOMIC_SEQ_CST);
    default:
        return __atomic_load_n((const uint64_t *)place, __ATOMIC_SEQ_CST);
    }
}

FOR_ONE_TYPE bool replace(void *place, size_t width, uint64_t old, uint64_t next)
{
    switch (width) {
    case 1:
        return __sync_bool_compare_and_swap((uint8_t *)place, (uint8_t)old, (uint8_t)next);
    case 2:
        return __sync_bool_compare_and_swap((uint16_t *)place, (uint16_t)old, (uint16_t)next);
    case 4:
        return __sync_bool_compare_and_swap((uint32_t *)place, (uint32_t)old, (uint32_t)next);
    default:
        return __sync_bool_compare_and_swap((uint64_t *)place, old, next);
    }
}

FOR_ONE_TYPE void apply(unsigned function, unsigned type, uint8_t *memory, size_t bytes,
                        const uint8_t *arrays, uint8_t *results)
{
    size_t width = element_bytes(type);
    for (size_t offset = 0; offset < bytes; offset += width) {
        uint64_t given[2] = {0};
        for (size_t array = 0; array < function_arrays(function); array++)
            memcpy(&given[array], arrays + array * bytes + offset, width);
        uint64_t old;
        uint64_t next;
        /* What stays as it is needs no store, so a load works on memory that is read-only. */
        do {
            old = load(memory + offset, width);
            next = combine(function, type, old, given[0], given[1]);
        } while (next != old && !replace(memory + offset, width, old, next));
        if (results)
            memcpy(results + offset, &old, width);
    }
}

void arithmetic_apply(unsigned function, unsigned type, uint8_t *memory, size_t bytes,
                      const uint8_t *arrays, uint8_t *results)
{
#define APPLY_IF(known)  \
    if (type == (known)) \
    apply(function, known, memory, bytes, arrays, results)
    APPLY_IF(SLEET_INT8);
    APPLY_IF(SLEET_UINT8);
    APPLY_IF(SLEET_INT16);
    APPLY_IF(SLEET_UINT16);
    APPLY_IF(SLEET_INT32);
    APPLY_IF(SLEET_UINT32);
    APPLY_IF(SLEET_INT64);
    APPLY_IF(SLEET_UINT64);
    APPLY_IF(SLEET_FLOAT32);
    APPLY_IF(SLEET_FLOAT64);
#undef APPLY_IF
}
