/* The layouts in shared memory, which docs/shared-memory.md describes. A ring carries pieces one
 * way between two processes. Numbers are in the host's byte order. The other process can change any
 * of it at any time, so what is read is copied before it is checked. */
#pragma once

#include "wire/packet.h"

#include <stdatomic.h>

enum {
    RING_BYTES = 256 * 1024,
    RING_LINE_BYTES = 64,
    RING_PAIR_BYTES = 128, /* processors fetch cache lines in twos */
    MAX_RECORD_PAYLOAD_BYTES = 32 * 1024,
    BOARD_WORDS = 7,
    BOARD_SLOTS = BOARD_WORDS * 64,
};

enum reader_state {
    READER_ABSENT = 0,   /* it has not attached, and may never */
    READER_WATCHING = 1, /* it looks at both rings in every poll */
    READER_AWAY = 2,     /* it must be told, on its board */
    READER_CLOSED = 3,   /* its endpoint has closed */
};

/* A position counts all bytes since the ring was made. */
struct ring {
    _Alignas(RING_PAIR_BYTES) _Atomic uint64_t consumed;
    _Alignas(RING_PAIR_BYTES) _Atomic uint32_t reader_state;
    _Alignas(RING_PAIR_BYTES) uint8_t bytes[RING_BYTES];
};

/* One for each endpoint, so that it finds its work in one cache line however many peers it has. */
struct board {
    _Atomic uint64_t sleeping; /* whoever clears this must wake the endpoint */
    _Atomic uint64_t called[BOARD_WORDS];
};

enum {
    RECORD_SKIP = 0x01,    /* no piece: go on at the start of the ring */
    RECORD_AWAITED = 0x02, /* say at once that it was consumed */
};

struct record_head {
    uint64_t offset;
    uint32_t consumed; /* of the ring that goes the other way: the low bits of the position */
    uint16_t length;
    uint8_t header_bytes;
    uint8_t flags;
};

/* A record starts on a cache line, and never wraps. A short payload follows the message header in
 * that line, and a longer one starts on the next. */
struct record {
    /* Written last: the position plus a random number, which old bytes of payload cannot imitate.
     * So neither side has to clear a line, and a short message costs one cache miss. */
    _Atomic uint64_t stamp;
    struct record_head head;
    uint8_t header[MAX_MESSAGE_HEADER_BYTES];
};

_Static_assert(sizeof(struct record) == RING_LINE_BYTES, "a record's fields fill one line");

static inline struct record *ring_record_at(struct ring *ring, uint64_t position)
{
    return (struct record *)(void *)(ring->bytes + position % RING_BYTES);
}

static inline size_t ring_bytes_to_end(uint64_t position)
{
    return RING_BYTES - position % RING_BYTES;
}

static inline size_t record_payload_start(const struct record_head *head)
{
    size_t start = offsetof(struct record, header) + head->header_bytes;
    return start + head->length <= RING_LINE_BYTES ? start : RING_LINE_BYTES;
}

static inline size_t record_bytes(const struct record_head *head, uint64_t position)
{
    if (head->flags & RECORD_SKIP)
        return ring_bytes_to_end(position);
    size_t end = record_payload_start(head) + head->length;
    return (end + RING_LINE_BYTES - 1) / RING_LINE_BYTES * RING_LINE_BYTES;
}

static inline bool record_is_sound(const struct record_head *head, uint64_t position)
{
    return head->header_bytes <= MAX_MESSAGE_HEADER_BYTES && head->offset < UINT64_C(1) << 48 &&
           record_bytes(head, position) <= ring_bytes_to_end(position);
}
