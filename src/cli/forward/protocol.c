#include "cli/forward/protocol.h"

#include "wire/cursor.h"

#include <ctype.h>
#include <stdio.h>

bool target_host_is_valid(const char *host, size_t length)
{
    for (size_t index = 0; index < length; index++)
        if (!host[index] || (!isalnum((unsigned char)host[index]) && !strchr(".-_:", host[index])))
            return false;
    return length >= 1 && length <= LONGEST_HOST;
}

void target_format(const struct target *target, char text[TARGET_TEXT_BYTES])
{
    snprintf(text, TARGET_TEXT_BYTES, strchr(target->host, ':') ? "[%s]:%u" : "%s:%u", target->host,
             target->port);
}

static bool read_open(struct reader *reader, struct frame *frame)
{
    frame->window = read_u32(reader);
    frame->target.port = read_u16(reader);
    size_t length = reader_left(reader);
    if (reader->failed || !frame->target.port ||
        !target_host_is_valid((const char *)reader->at, length))
        return false;
    read_bytes(reader, frame->target.host, length);
    frame->target.host[length] = '\0';
    return true;
}

static bool read_reset(struct reader *reader, struct frame *frame)
{
    frame->cause = read_u8(reader);
    size_t length = reader_left(reader);
    if (reader->failed || length > LONGEST_REASON)
        return false;
    for (size_t index = 0; index < length; index++) {
        uint8_t letter = read_u8(reader);
        frame->reason[index] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
    }
    frame->reason[length] = '\0';
    return true;
}

bool frame_read(uint64_t tag, uint64_t number, const void *body, size_t length, struct frame *frame)
{
    frame->kind = frame_kind_of(tag);
    frame->stream = tag & STREAM_MASK;
    frame->number = number;
    struct reader reader = reader_over(body, length);
    switch (frame->kind) {
    case FRAME_OPEN:
        return number != FORWARD_VERSION || read_open(&reader, frame);
    case FRAME_RESET:
        return read_reset(&reader, frame);
    case FRAME_DATA:
        frame->bytes = body;
        frame->length = length;
        return length >= 1 && length <= LONGEST_DATA_BYTES;
    case FRAME_OPENED:
    case FRAME_CREDIT:
    case FRAME_END:
        return length == 0;
    default:
        return true;
    }
}

size_t frame_write(const struct frame *frame, uint8_t body[LONGEST_CONTROL_BYTES])
{
    struct writer writer = writer_over(body, LONGEST_CONTROL_BYTES);
    if (frame->kind == FRAME_OPEN) {
        write_u32(&writer, frame->window);
        write_u16(&writer, frame->target.port);
        write_bytes(&writer, frame->target.host, strlen(frame->target.host));
    } else if (frame->kind == FRAME_RESET) {
        write_u8(&writer, frame->cause);
        write_bytes(&writer, frame->reason, strlen(frame->reason));
    }
    return (size_t)(writer.at - body);
}
