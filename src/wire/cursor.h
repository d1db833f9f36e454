/* The one way in and out of packet bytes. Numbers are big-endian. A cursor that runs off its end
 * stays failed, reads zeros and writes nothing, so callers check once, after a run of fields. */
#pragma once

#include "base/basics.h"

#include <endian.h>
#include <string.h>

struct reader {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

struct writer {
    uint8_t *at;
    uint8_t *end;
    bool failed;
};

static inline struct reader reader_over(const void *bytes, size_t length)
{
    return (struct reader){bytes, (const uint8_t *)bytes + length, false};
}

static inline size_t reader_left(const struct reader *reader)
{
    return (size_t)(reader->end - reader->at);
}

/* Steps over `length` bytes and returns where they start, or NULL. */
static inline const uint8_t *read_span(struct reader *reader, size_t length)
{
    if (length > reader_left(reader)) {
        reader->failed = true;
        reader->at = reader->end;
        return NULL;
    }
    reader->at += length;
    return reader->at - length;
}

static inline void read_bytes(struct reader *reader, void *into, size_t length)
{
    const uint8_t *bytes = read_span(reader, length);
    if (bytes)
        memcpy(into, bytes, length);
    else
        memset(into, 0, length);
}

static inline uint8_t read_u8(struct reader *reader)
{
    uint8_t value;
    read_bytes(reader, &value, sizeof value);
    return value;
}

static inline uint16_t read_u16(struct reader *reader)
{
    uint16_t value;
    read_bytes(reader, &value, sizeof value);
    return be16toh(value);
}

static inline uint32_t read_u32(struct reader *reader)
{
    uint32_t value;
    read_bytes(reader, &value, sizeof value);
    return be32toh(value);
}

static inline uint64_t read_u48(struct reader *reader)
{
    uint64_t high = read_u16(reader);
    return high << 32 | read_u32(reader);
}

static inline uint64_t read_u64(struct reader *reader)
{
    uint64_t value;
    read_bytes(reader, &value, sizeof value);
    return be64toh(value);
}

static inline struct writer writer_over(void *bytes, size_t length)
{
    return (struct writer){bytes, (uint8_t *)bytes + length, false};
}

static inline size_t writer_left(const struct writer *writer)
{
    return (size_t)(writer->end - writer->at);
}

/* Steps over `length` bytes for the caller to fill, and returns where they start, or NULL. */
static inline uint8_t *write_span(struct writer *writer, size_t length)
{
    if (length > writer_left(writer)) {
        writer->failed = true;
        writer->end = writer->at;
        return NULL;
    }
    writer->at += length;
    return writer->at - length;
}

static inline void write_bytes(struct writer *writer, const void *bytes, size_t length)
{
    /* Testing the span instead would suggest to the compiler that the buffer may be at NULL. */
    uint8_t *span = writer->at;
    bool fits = length <= writer_left(writer);
    write_span(writer, length);
    if (fits)
        memcpy(span, bytes, length);
}

static inline void write_zeros_to_end(struct writer *writer)
{
    memset(writer->at, 0, writer_left(writer));
    writer->at = writer->end;
}

static inline void write_u8(struct writer *writer, uint64_t value)
{
    write_bytes(writer, &(uint8_t){(uint8_t)value}, 1);
}

static inline void write_u16(struct writer *writer, uint64_t value)
{
    write_bytes(writer, &(uint16_t){htobe16((uint16_t)value)}, 2);
}

static inline void write_u32(struct writer *writer, uint64_t value)
{
    write_bytes(writer, &(uint32_t){htobe32((uint32_t)value)}, 4);
}

static inline void write_u48(struct writer *writer, uint64_t value)
{
    write_u16(writer, value >> 32);
    write_u32(writer, value);
}

static inline void write_u64(struct writer *writer, uint64_t value)
{
    write_bytes(writer, &(uint64_t){htobe64(value)}, 8);
}

/* The number nearest to `expected` that ends in these `width` bits. It wraps below zero, which
 * callers see as a number too large to be real. */
static inline uint64_t expand_number(uint64_t low_bits, unsigned width, uint64_t expected)
{
    int64_t distance = (int64_t)((low_bits - expected) << (64 - width)) >> (64 - width);
    return expected + (uint64_t)distance;
}
