/* What an atomic's function and type mean for the bytes that travel. */
#pragma once

#include "base/basics.h"
#include "sleet/remote.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements travel as they lie in memory");

/* 0 for an unknown type. */
static inline size_t element_bytes(unsigned type)
{
    static const uint8_t BYTES[] = {
        [SLEET_INT8] = 1,    [SLEET_UINT8] = 1,  [SLEET_INT16] = 2, [SLEET_UINT16] = 2,
        [SLEET_INT32] = 4,   [SLEET_UINT32] = 4, [SLEET_INT64] = 8, [SLEET_UINT64] = 8,
        [SLEET_FLOAT32] = 4, [SLEET_FLOAT64] = 8};
    return type < ARRAY_LENGTH(BYTES) ? BYTES[type] : 0;
}

static inline bool type_is_floating(unsigned type)
{
    return type == SLEET_FLOAT32 || type == SLEET_FLOAT64;
}

static inline bool function_applies(unsigned function, unsigned type)
{
    bool bitwise =
        (function >= SLEET_AND && function <= SLEET_XOR) || function == SLEET_SWAP_MASKED;
    return function >= SLEET_LOAD && function <= SLEET_SWAP_MASKED && element_bytes(type) &&
           !(bitwise && type_is_floating(type));
}

/* The arrays that a request carries: none, operands, or operands and then comparands. */
static inline size_t function_arrays(unsigned function)
{
    return (size_t)(function != SLEET_LOAD) + (function >= SLEET_SWAP_IF_EQUAL);
}
