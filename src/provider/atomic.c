/* FI_ATOMIC: fi_atomic(), fi_fetch_atomic(), fi_compare_atomic() and their variants. */
#include "provider/access.h"

struct elements {
    const struct fi_ioc *parts;
    size_t count;
};

/* What a call has beyond a struct fi_msg_atomic. */
struct family {
    uint64_t name;
    struct elements results;
    struct elements comparands;
};

/* ---- From elements to bytes ---- */

/* A length that overflows is past every limit, and stays so. */
static size_t bytes_of(size_t count, size_t element_bytes)
{
    size_t bytes;
    return __builtin_mul_overflow(count, element_bytes, &bytes) ? SIZE_MAX : bytes;
}

/* A list that is too long keeps its count, for which it is refused before it is read. */
static struct provider_list list_of(struct elements elements, size_t element_bytes,
                                    struct iovec parts[PROVIDER_LIST_LIMIT])
{
    for (size_t i = 0; i < elements.count && i < PROVIDER_LIST_LIMIT; i++)
        parts[i] = (struct iovec){elements.parts[i].addr,
                                  bytes_of(elements.parts[i].count, element_bytes)};
    return (struct provider_list){parts, elements.count};
}

static ssize_t post(struct fid_ep *handle, const struct fi_msg_atomic *message,
                    struct family family, uint64_t flags)
{
    struct provider_arithmetic arithmetic;
    int result = provider_arithmetic_find(family.name, message->datatype, message->op, &arithmetic);
    if (result != 0)
        return result;
    size_t element_bytes = arithmetic.element_bytes;
    struct fi_rma_iov segments[PROVIDER_LIST_LIMIT];
    for (size_t i = 0; i < message->rma_iov_count && i < PROVIDER_LIST_LIMIT; i++) {
        const struct fi_rma_ioc *segment = &message->rma_iov[i];
        segments[i] = (struct fi_rma_iov){segment->addr, bytes_of(segment->count, element_bytes),
                                          segment->key};
    }
    struct elements operands = {message->msg_iov,
                                message->op == FI_ATOMIC_READ ? 0 : message->iov_count};
    struct iovec parts[3][PROVIDER_LIST_LIMIT];
    struct provider_access access = {
        .kind = FI_ATOMIC | (family.name == PROVIDER_FAMILY_UPDATE ? FI_WRITE : FI_READ),
        .flags = flags,
        .peer = message->addr,
        .sources = list_of(operands, element_bytes, parts[0]),
        .comparands = list_of(family.comparands, element_bytes, parts[1]),
        .results = list_of(family.results, element_bytes, parts[2]),
        .segments = segments,
        .segment_count = message->rma_iov_count,
        .data = message->data,
        .context = message->context,
        .arithmetic = arithmetic,
    };
    return provider_access_post(handle, &access);
}

/* ---- The calls ---- */

/* Runs of parameters that they share. */
#define OPERAND_BUFFER const void *buffer, size_t count, void *region
#define OPERAND_LIST const struct fi_ioc *parts, void **regions, size_t count
#define RESULT_BUFFER void *result, void *result_region
#define RESULT_LIST struct fi_ioc *results, void **result_regions, size_t result_count
#define COMPARAND_LIST \
    const struct fi_ioc *comparands, void **comparand_regions, size_t comparand_count
#define TARGET \
    fi_addr_t peer, uint64_t address, uint64_t key, enum fi_datatype datatype, enum fi_op operation

/* The message that a call with OPERAND_LIST and TARGET stands for. */
#define MESSAGE(owner)                                                                             \
    (&(struct fi_msg_atomic){parts, regions, count, peer,                                          \
                             &(struct fi_rma_ioc){address, SIZE_MAX, key}, 1, datatype, operation, \
                             owner, 0})

static ssize_t update_message(struct fid_ep *handle, const struct fi_msg_atomic *message,
                              uint64_t flags)
{
    return post(handle, message, (struct family){.name = PROVIDER_FAMILY_UPDATE}, flags);
}

static ssize_t update_list(struct fid_ep *handle, OPERAND_LIST, TARGET, void *context)
{
    return update_message(handle, MESSAGE(context), provider_transmit_defaults(handle));
}

static ssize_t update_buffer(struct fid_ep *handle, OPERAND_BUFFER, TARGET, void *context)
{
    struct fi_ioc operands = {(void *)buffer, count};
    return update_list(handle, &operands, NULL, 1, peer, address, key, datatype, operation,
                       context);
}

static ssize_t inject_list(struct fid_ep *handle, OPERAND_LIST, TARGET)
{
    return update_message(handle, MESSAGE(NULL), PROVIDER_INJECT_CALL);
}

static ssize_t inject(struct fid_ep *handle, const void *buffer, size_t count, TARGET)
{
    struct fi_ioc operands = {(void *)buffer, count};
    return inject_list(handle, &operands, NULL, 1, peer, address, key, datatype, operation);
}

static ssize_t fetch_message(struct fid_ep *handle, const struct fi_msg_atomic *message,
                             RESULT_LIST, uint64_t flags)
{
    struct family family = {.name = PROVIDER_FAMILY_FETCH, .results = {results, result_count}};
    return post(handle, message, family, flags);
}

static ssize_t fetch_list(struct fid_ep *handle, OPERAND_LIST, RESULT_LIST, TARGET, void *context)
{
    return fetch_message(handle, MESSAGE(context), results, result_regions, result_count,
                         provider_transmit_defaults(handle));
}

static ssize_t fetch_buffer(struct fid_ep *handle, OPERAND_BUFFER, RESULT_BUFFER, TARGET,
                            void *context)
{
    struct fi_ioc operands = {(void *)buffer, count};
    struct fi_ioc results = {result, count};
    return fetch_list(handle, &operands, NULL, 1, &results, NULL, 1, peer, address, key, datatype,
                      operation, context);
}

static ssize_t compare_message(struct fid_ep *handle, const struct fi_msg_atomic *message,
                               COMPARAND_LIST, RESULT_LIST, uint64_t flags)
{
    struct family family = {
        PROVIDER_FAMILY_COMPARE, {results, result_count}, {comparands, comparand_count}};
    return post(handle, message, family, flags);
}

static ssize_t compare_list(struct fid_ep *handle, OPERAND_LIST, COMPARAND_LIST, RESULT_LIST,
                            TARGET, void *context)
{
    return compare_message(handle, MESSAGE(context), comparands, comparand_regions, comparand_count,
                           results, result_regions, result_count,
                           provider_transmit_defaults(handle));
}

static ssize_t compare_buffer(struct fid_ep *handle, OPERAND_BUFFER, const void *comparand,
                              void *comparand_region, RESULT_BUFFER, TARGET, void *context)
{
    struct fi_ioc operands = {(void *)buffer, count};
    struct fi_ioc comparands = {(void *)comparand, count};
    struct fi_ioc results = {result, count};
    return compare_list(handle, &operands, NULL, 1, &comparands, NULL, 1, &results, NULL, 1, peer,
                        address, key, datatype, operation, context);
}

/* ---- Queries ---- */

static int most_elements(uint64_t family, enum fi_datatype datatype, enum fi_op operation,
                         size_t *count)
{
    struct fi_atomic_attr attributes;
    int result = provider_arithmetic_query(NULL, datatype, operation, &attributes, family);
    if (result == 0 && count)
        *count = attributes.count;
    return result;
}

static int can_update(struct fid_ep *handle, enum fi_datatype datatype, enum fi_op operation,
                      size_t *count)
{
    return most_elements(PROVIDER_FAMILY_UPDATE, datatype, operation, count);
}

static int can_fetch(struct fid_ep *handle, enum fi_datatype datatype, enum fi_op operation,
                     size_t *count)
{
    return most_elements(PROVIDER_FAMILY_FETCH, datatype, operation, count);
}

static int can_compare(struct fid_ep *handle, enum fi_datatype datatype, enum fi_op operation,
                       size_t *count)
{
    return most_elements(PROVIDER_FAMILY_COMPARE, datatype, operation, count);
}

struct fi_ops_atomic provider_atomic_operations = {
    .size = sizeof(struct fi_ops_atomic),
    .write = update_buffer,
    .writev = update_list,
    .writemsg = update_message,
    .inject = inject,
    .readwrite = fetch_buffer,
    .readwritev = fetch_list,
    .readwritemsg = fetch_message,
    .compwrite = compare_buffer,
    .compwritev = compare_list,
    .compwritemsg = compare_message,
    .writevalid = can_update,
    .readwritevalid = can_fetch,
    .compwritevalid = can_compare,
};
