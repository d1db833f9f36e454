/* The headers that the operations layer puts on transport messages. docs/wire.md has the layouts.
 */
#pragma once

#include "wire/atomic.h"
#include "wire/packet.h"

enum message_kind {
    MESSAGE_TAGGED = 1, /* a tagged message's envelope, with its first `eager_bytes` */
    MESSAGE_PULL = 2,   /* a receive has matched it, and wants `length` bytes in all */
    MESSAGE_BODY = 3,   /* the bytes after the eager ones */
    MESSAGE_CREDIT = 4, /* the total cost that may be sent is now `length` */
    MESSAGE_WANT = 5,   /* the sender is held up by a credit of `length` */
    /* Three requests, for `length` bytes at `offset` in the region whose key is `tag`. */
    MESSAGE_WRITE = 6,
    MESSAGE_READ = 7,
    MESSAGE_ATOMIC = 8,
    MESSAGE_RESULT = 9, /* a request's outcome, with the bytes that it fetched */
};

enum outcome {
    OUTCOME_DONE = 0,
    OUTCOME_NO_REGION = 1,
    OUTCOME_DENIED = 2,
    OUTCOME_OUT_OF_RANGE = 3,
    OUTCOME_MISALIGNED = 4,
};

enum {
    MESSAGE_ORDERED = 0x80,
    MESSAGE_HAS_DATA = 0x40,
    MESSAGE_HAS_LENGTHS = 0x20,  /* without it, the piece is the whole message */
    MESSAGE_SCARCE = 0x10,       /* credit: send no eager bytes that can be pulled instead */
    MESSAGE_AWAITS_MATCH = 0x10, /* tagged: answer the match with a pull, however short it is */
    MESSAGE_FOR_ATOMIC = 0x10,   /* want: it is for an atomic, which cannot be made smaller */
    MESSAGE_FETCHING = 0x20,     /* atomic: the result has the old elements */
    MESSAGE_CHANNEL_MASK = 0x0f,

    /* A tagged message or a request costs this much credit, plus its eager bytes. */
    MESSAGE_COST_BYTES = 384,
};

struct message_header {
    uint8_t kind;
    uint8_t flags;
    union {
        uint8_t function;
        uint8_t outcome;
    };
    uint8_t type;
    uint32_t eager_bytes; /* what the receiver may have to hold */
    uint64_t number;      /* 48 bits; ordered and unordered messages are numbered apart */
    uint64_t tag;
    uint64_t data;
    uint64_t length;
    uint64_t offset;
};

/* Tells one message of a connection from the others. */
static inline uint64_t message_key(uint64_t number, uint8_t flags)
{
    return number << 16 | (flags & MESSAGE_ORDERED);
}

/* The same for requests and their results, apart from tagged messages. */
static inline uint64_t request_key(uint64_t number, uint8_t flags)
{
    return message_key(number, flags) | 1;
}

/* Whether the sender of a tagged message waits for a pull. */
static inline bool message_is_pulled(const struct message_header *envelope)
{
    return envelope->eager_bytes < envelope->length || envelope->flags & MESSAGE_AWAITS_MATCH;
}

static inline bool message_fetches(const struct message_header *request)
{
    return request->kind == MESSAGE_READ || request->flags & MESSAGE_FETCHING;
}

static inline uint64_t request_payload_bytes(const struct message_header *request)
{
    if (request->kind == MESSAGE_ATOMIC)
        return request->length * function_arrays(request->function);
    return request->kind == MESSAGE_WRITE ? request->length : 0;
}

/* An atomic waits for its turn, and its results for their acknowledgement. */
static inline uint32_t request_staged_bytes(const struct message_header *request)
{
    return request->kind == MESSAGE_ATOMIC
               ? (uint32_t)max_u64(request_payload_bytes(request), request->length)
               : 0;
}

/* A later release may refuse for reasons that this one does not know. */
static inline int status_of(uint8_t outcome)
{
    static const int STATUSES[] = {SLEET_OK, SLEET_ERROR_NO_REGION, SLEET_ERROR_DENIED,
                                   SLEET_ERROR_OUT_OF_RANGE, SLEET_ERROR_MISALIGNED};
    return outcome < ARRAY_LENGTH(STATUSES) ? STATUSES[outcome] : SLEET_ERROR_DENIED;
}

/* Returns the header's length. */
uint8_t message_header_write(uint8_t bytes[MAX_MESSAGE_HEADER_BYTES],
                             const struct message_header *header);
MUST_CHECK bool message_header_read(const struct piece_frame *piece, struct message_header *header);
