/* The headers that the operations layer puts on transport messages. docs/wire.md has the layouts.
 */
#pragma once

#include "wire/packet.h"

enum message_kind {
    MESSAGE_TAGGED = 1, /* a tagged message's envelope, with its first `eager_bytes` */
    MESSAGE_PULL = 2,   /* a receive has matched it, and wants `length` bytes in all */
    MESSAGE_BODY = 3,   /* the bytes after the eager ones */
    MESSAGE_CREDIT = 4, /* the total cost that may be sent is now `length` */
    MESSAGE_WANT = 5,   /* the sender is held up by a credit of `length` */
};

enum {
    MESSAGE_ORDERED = 0x80,
    MESSAGE_HAS_DATA = 0x40,
    MESSAGE_HAS_LENGTHS = 0x20, /* without it, the piece is the whole message */
    MESSAGE_SCARCE = 0x10,      /* credit: send no eager bytes that can be pulled instead */
    MESSAGE_CHANNEL_MASK = 0x0f,

    /* A tagged message costs this much credit, plus its eager bytes. */
    MESSAGE_COST_BYTES = 384,
};

struct message_header {
    uint8_t kind;
    uint8_t flags;
    uint32_t eager_bytes;
    uint64_t number; /* 48 bits; ordered and unordered messages are numbered apart */
    uint64_t tag;
    uint64_t data;
    uint64_t length;
};

/* Tells one message of a connection from the others. */
static inline uint64_t message_key(uint64_t number, uint8_t flags)
{
    return number << 16 | (flags & MESSAGE_ORDERED);
}

/* Returns the header's length. */
uint8_t message_header_write(uint8_t bytes[MAX_MESSAGE_HEADER_BYTES],
                             const struct message_header *header);
MUST_CHECK bool message_header_read(const struct piece_frame *piece, struct message_header *header);
