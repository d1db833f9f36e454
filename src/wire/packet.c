#include "wire/packet.h"

#include "wire/cipher.h"

_Static_assert(PACKET_HEADER_BYTES + ACK_FRAME_BYTES + MAX_ACK_SAMPLES * ACK_SAMPLE_BYTES +
                       MAX_ACK_RANGES * ACK_RANGE_BYTES + PACE_FRAME_BYTES + 16 + TAG_BYTES <=
                   BASE_PACKET_BYTES,
               "the largest acknowledgement fits any path, beside a probe or a close");

void ack_frame_write(struct writer *writer, const struct ack_frame *ack)
{
    write_u8(writer, FRAME_ACK);
    write_u8(writer, ack->sample_count);
    write_u8(writer, ack->range_count);
    write_u64(writer, ack->sent_ns);
    write_u32(writer, ack->flight_credit_bytes);
    write_u16(writer, ack->totals.marked);
    write_u16(writer, ack->totals.duplicates);
    write_u16(writer, ack->totals.socket_drops);
    for (size_t index = 0; index < ack->sample_count; index++) {
        write_u32(writer, ack->samples[index].number);
        write_u32(writer, ack->samples[index].held_ns);
    }
}

bool ack_frame_read(struct reader *reader, struct ack_frame *ack)
{
    ack->sample_count = read_u8(reader);
    ack->range_count = read_u8(reader);
    if (ack->sample_count > MAX_ACK_SAMPLES || ack->range_count > MAX_ACK_RANGES)
        return false;
    ack->sent_ns = read_u64(reader);
    ack->flight_credit_bytes = read_u32(reader);
    ack->totals.marked = read_u16(reader);
    ack->totals.duplicates = read_u16(reader);
    ack->totals.socket_drops = read_u16(reader);
    for (size_t index = 0; index < ack->sample_count; index++) {
        ack->samples[index].number = read_u32(reader);
        ack->samples[index].held_ns = read_u32(reader);
    }
    size_t range_bytes = (size_t)ack->range_count * ACK_RANGE_BYTES;
    const uint8_t *ranges = read_span(reader, range_bytes);
    if (reader->failed)
        return false;
    ack->ranges = reader_over(ranges, range_bytes);
    return true;
}

void ack_range_write(struct writer *writer, struct ack_range range)
{
    write_u32(writer, range.first);
    write_u16(writer, range.count);
}

struct ack_range ack_range_read(struct reader *reader)
{
    struct ack_range range;
    range.first = read_u32(reader);
    range.count = read_u16(reader);
    return range;
}

enum { PACE_BYTES = 6 };

void pace_frame_write(struct writer *writer, uint64_t bytes_per_second)
{
    write_u8(writer, FRAME_PACE);
    write_u16(writer, PACE_BYTES);
    write_u48(writer, bytes_per_second);
}

/* A longer frame has later fields, and a shorter one sets no pace. */
uint64_t pace_frame_read(struct reader *reader)
{
    size_t length = read_u16(reader);
    uint64_t bytes_per_second = length >= PACE_BYTES ? read_u48(reader) : 0;
    read_span(reader, length >= PACE_BYTES ? length - PACE_BYTES : length);
    return bytes_per_second;
}
