/* The packets of an open connection, and the frames in them. docs/wire.md has the layouts. */
#pragma once

#include "wire/checksum.h"
#include "wire/cursor.h"

/* A packet's first byte. wire/srou.h has those of relays, and 0xfe is reserved. */
enum packet_type {
    PACKET_HELLO = 0x41,
    PACKET_CHALLENGE = 0x42,
    PACKET_WELCOME = 0x43,
    PACKET_REFUSAL = 0x44,
    PACKET_RESET = 0x45,
    PACKET_INQUIRY = 0x46,
    PACKET_FRAMES = 0x80, /* these two with flags in the low bits */
    PACKET_ENCRYPTED = 0xb0,
};

enum {
    PACKET_URGENCY_MASK = 0x03,
    PACKET_FLAG_BACKLOG = 0x04,
    PACKET_FLAGS_MASK = 0x07,

    PACKET_HEADER_BYTES = 18,
    CLEAR_HEADER_BYTES = 16, /* of an encrypted packet */
    PACKET_OVERHEAD_BYTES = PACKET_HEADER_BYTES + CHECKSUM_BYTES,
    BASE_PACKET_BYTES = 1200, /* what every path must carry */
    MAX_PACKET_BYTES = 8972,
    MAX_PACKETS_OUTSTANDING = 32768,
};

/* When the sender wants its acknowledgement. */
enum urgency {
    URGENCY_NONE, /* never */
    URGENCY_LAZY, /* a later packet will ask */
    URGENCY_SOON, /* it may wait a moment to ride on a reply */
    URGENCY_NOW,
};

struct packet_header {
    uint64_t connection_id;  /* the one that the receiver chose */
    uint32_t number;         /* each transmission has a new one */
    uint16_t floor_distance; /* the sender is done with all below number - floor_distance */
    uint16_t length;         /* of the whole packet, so that a merged run of them can be split */
    uint8_t path;
    uint8_t urgency;
    bool backlog; /* the sender has more to send */
    bool encrypted;
};

enum frame_type {
    FRAME_PADDING = 0x00, /* the rest of the packet */
    FRAME_PIECE = 0x01,   /* at offset 0 */
    FRAME_PIECE_AT_OFFSET = 0x02,
    FRAME_ACK = 0x03,
    FRAME_PROBE = 0x04,
    FRAME_CLOSE = 0x05,
    FRAME_FIRST_SKIPPABLE = 0x80, /* these carry their length, and may be unknown */
    FRAME_PACE = 0x80,
};

enum {
    PIECE_FRAME_BYTES = 10,
    PIECE_OFFSET_BYTES = 6,
    MAX_MESSAGE_HEADER_BYTES = 40,
    MAX_UNSPLIT_BYTES = 256, /* a message this short always travels as one piece */

    ACK_FRAME_BYTES = 21,
    ACK_SAMPLE_BYTES = 8,
    ACK_RANGE_BYTES = 6,
    MAX_ACK_SAMPLES = 8,
    MAX_ACK_RANGES = 176,

    PACE_FRAME_BYTES = 9,
};

/* Some bytes of one message, with the header that tells the layer above where they go. */
struct piece_frame {
    uint64_t sequence; /* one number a byte, or one for an empty piece; kept by a resend */
    uint64_t offset;
    const uint8_t *header;
    const uint8_t *payload;
    size_t header_bytes;
    size_t length;
};

struct ack_sample {
    uint32_t number;
    uint32_t held_ns; /* from its arrival to this acknowledgement */
};

/* Running totals that wrap, so that a lost acknowledgement loses no event. */
struct ack_totals {
    uint16_t marked;
    uint16_t duplicates;
    uint16_t socket_drops;
};

struct ack_frame {
    uint64_t sent_ns; /* on a clock with any origin */
    uint32_t flight_credit_bytes;
    struct ack_totals totals;
    uint8_t sample_count;
    uint8_t range_count;
    struct ack_sample samples[MAX_ACK_SAMPLES];
    struct reader ranges; /* when read: for ack_range_read(), in ascending order */
};

struct ack_range {
    uint32_t first;
    uint16_t count;
};

static inline bool packet_is_encrypted(uint8_t type)
{
    return (type & ~PACKET_FLAGS_MASK) == PACKET_ENCRYPTED;
}

static inline bool packet_has_frames(uint8_t type)
{
    return (type & ~PACKET_FLAGS_MASK) == PACKET_FRAMES || packet_is_encrypted(type);
}

/* In an encrypted packet the floor distance changes places with the length, and is encrypted too.
 * What stays clear is then one block of the cipher, and at the usual MTU so is the rest a whole
 * number of blocks, which saves a seventh of its time. */
static inline void packet_header_write(struct writer *writer, const struct packet_header *header)
{
    write_u8(writer, (header->encrypted ? PACKET_ENCRYPTED : PACKET_FRAMES) | header->urgency |
                         (header->backlog ? PACKET_FLAG_BACKLOG : 0));
    write_u8(writer, header->path);
    write_u16(writer, header->encrypted ? header->length : header->floor_distance);
    write_u32(writer, header->number);
    write_u64(writer, header->connection_id);
    write_u16(writer, header->encrypted ? header->floor_distance : header->length);
}

/* An encrypted packet's floor distance is not known yet. */
static inline struct packet_header packet_header_read(struct reader *reader)
{
    struct packet_header header;
    uint8_t flags = read_u8(reader);
    header.urgency = flags & PACKET_URGENCY_MASK;
    header.backlog = flags & PACKET_FLAG_BACKLOG;
    header.encrypted = packet_is_encrypted(flags);
    header.path = read_u8(reader);
    header.floor_distance = read_u16(reader);
    header.number = read_u32(reader);
    header.connection_id = read_u64(reader);
    header.length = read_u16(reader);
    if (header.encrypted) {
        header.length = header.floor_distance;
        header.floor_distance = 0;
    }
    return header;
}

static inline size_t piece_overhead_bytes(size_t header_bytes, uint64_t offset)
{
    return PIECE_FRAME_BYTES + header_bytes + (offset ? PIECE_OFFSET_BYTES : 0);
}

/* All of the frame but its payload, which follows. */
static inline void piece_frame_write_head(struct writer *writer, const struct piece_frame *piece)
{
    /* A copy can stay in registers, where the original must be read again after each byte stored.
     */
    struct writer local = *writer;
    write_u8(&local, piece->offset ? FRAME_PIECE_AT_OFFSET : FRAME_PIECE);
    write_u8(&local, piece->header_bytes);
    write_u16(&local, piece->length);
    write_u48(&local, piece->sequence);
    if (piece->offset)
        write_u48(&local, piece->offset);
    write_bytes(&local, piece->header, piece->header_bytes);
    writer->at = local.at;
    writer->end = local.end;
    writer->failed = local.failed;
}

static inline void piece_frame_write(struct writer *writer, const struct piece_frame *piece)
{
    piece_frame_write_head(writer, piece);
    if (piece->length)
        write_bytes(writer, piece->payload, piece->length);
}

/* The readers of frames start after the type byte. */
static inline struct piece_frame piece_frame_read(struct reader *reader, uint8_t type)
{
    struct piece_frame piece;
    piece.header_bytes = read_u8(reader);
    piece.length = read_u16(reader);
    piece.sequence = read_u48(reader);
    piece.offset = type == FRAME_PIECE_AT_OFFSET ? read_u48(reader) : 0;
    piece.header = read_span(reader, piece.header_bytes);
    piece.payload = read_span(reader, piece.length);
    return piece;
}

/* The caller goes on to write `range_count` ranges. */
void ack_frame_write(struct writer *writer, const struct ack_frame *ack);
MUST_CHECK bool ack_frame_read(struct reader *reader, struct ack_frame *ack);
void ack_range_write(struct writer *writer, struct ack_range range);
struct ack_range ack_range_read(struct reader *reader);

/* The most that the frame's receiver may send, in bytes a second below 2^48; 0 for any rate. */
void pace_frame_write(struct writer *writer, uint64_t bytes_per_second);
uint64_t pace_frame_read(struct reader *reader);
