#include "provider/arithmetic.h"

#include <stdbool.h>

#include "provider/provider.h"

static const struct {
    enum sleet_type type;
    size_t bytes;
} DATATYPES[] = {
    [FI_INT8] = {SLEET_INT8, 1},     [FI_UINT8] = {SLEET_UINT8, 1},
    [FI_INT16] = {SLEET_INT16, 2},   [FI_UINT16] = {SLEET_UINT16, 2},
    [FI_INT32] = {SLEET_INT32, 4},   [FI_UINT32] = {SLEET_UINT32, 4},
    [FI_INT64] = {SLEET_INT64, 8},   [FI_UINT64] = {SLEET_UINT64, 8},
    [FI_FLOAT] = {SLEET_FLOAT32, 4}, [FI_DOUBLE] = {SLEET_FLOAT64, 8},
};

static const enum sleet_function FUNCTIONS[] = {
    [FI_MIN] = SLEET_MIN,
    [FI_MAX] = SLEET_MAX,
    [FI_SUM] = SLEET_ADD,
    [FI_PROD] = SLEET_MULTIPLY,
    [FI_LOR] = SLEET_LOGICAL_OR,
    [FI_LAND] = SLEET_LOGICAL_AND,
    [FI_BOR] = SLEET_OR,
    [FI_BAND] = SLEET_AND,
    [FI_LXOR] = SLEET_LOGICAL_XOR,
    [FI_BXOR] = SLEET_XOR,
    [FI_ATOMIC_READ] = SLEET_LOAD,
    [FI_ATOMIC_WRITE] = SLEET_SWAP,
    [FI_CSWAP] = SLEET_SWAP_IF_EQUAL,
    [FI_CSWAP_NE] = SLEET_SWAP_IF_UNEQUAL,
    [FI_CSWAP_LE] = SLEET_SWAP_IF_LESS_OR_EQUAL,
    [FI_CSWAP_LT] = SLEET_SWAP_IF_LESS,
    [FI_CSWAP_GE] = SLEET_SWAP_IF_GREATER_OR_EQUAL,
    [FI_CSWAP_GT] = SLEET_SWAP_IF_GREATER,
    [FI_MSWAP] = SLEET_SWAP_MASKED,
};

static bool is_in_family(uint64_t family, enum fi_op operation)
{
    if (operation >= FI_CSWAP)
        return family == PROVIDER_FAMILY_COMPARE;
    return family == PROVIDER_FAMILY_FETCH ||
           (family == PROVIDER_FAMILY_UPDATE && operation != FI_ATOMIC_READ);
}

static bool is_bitwise(enum fi_op operation)
{
    return operation == FI_BOR || operation == FI_BAND || operation == FI_BXOR ||
           operation == FI_MSWAP;
}

int provider_arithmetic_find(uint64_t family, enum fi_datatype datatype, enum fi_op operation,
                             struct provider_arithmetic *arithmetic)
{
    if ((unsigned)datatype > FI_DOUBLE || (unsigned)operation > FI_MSWAP ||
        !is_in_family(family, operation) || (datatype >= FI_FLOAT && is_bitwise(operation)))
        return -FI_EOPNOTSUPP;
    *arithmetic = (struct provider_arithmetic){FUNCTIONS[operation], DATATYPES[datatype].type,
                                               DATATYPES[datatype].bytes};
    return 0;
}

int provider_arithmetic_query(struct fid_domain *domain, enum fi_datatype datatype,
                              enum fi_op operation, struct fi_atomic_attr *attributes,
                              uint64_t family)
{
    struct provider_arithmetic arithmetic;
    int result = provider_arithmetic_find(family, datatype, operation, &arithmetic);
    if (result == 0 && attributes)
        *attributes = (struct fi_atomic_attr){
            .count = SLEET_MAX_ATOMIC_BYTES / arithmetic.element_bytes,
            .size = arithmetic.element_bytes,
        };
    return result;
}
