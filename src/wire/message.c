#include "wire/message.h"

static bool is_about_credit(const struct message_header *header)
{
    return header->kind == MESSAGE_CREDIT || header->kind == MESSAGE_WANT;
}

static bool is_request(const struct message_header *header)
{
    return header->kind >= MESSAGE_WRITE && header->kind <= MESSAGE_ATOMIC;
}

static void write_request(struct writer *writer, const struct message_header *header)
{
    write_u64(writer, header->offset);
    write_u48(writer, header->length);
    if (header->kind == MESSAGE_ATOMIC) {
        write_u8(writer, header->function);
        write_u8(writer, header->type);
    }
}

uint8_t message_header_write(uint8_t bytes[MAX_MESSAGE_HEADER_BYTES],
                             const struct message_header *header)
{
    struct writer writer = writer_over(bytes, MAX_MESSAGE_HEADER_BYTES);
    write_u8(&writer, header->kind);
    write_u8(&writer, header->flags);
    if (is_about_credit(header))
        write_u64(&writer, header->length);
    else
        write_u48(&writer, header->number);
    if (header->kind == MESSAGE_TAGGED || is_request(header)) {
        write_u64(&writer, header->tag);
        if (header->flags & MESSAGE_HAS_DATA)
            write_u64(&writer, header->data);
    }
    if (header->kind == MESSAGE_TAGGED && header->flags & MESSAGE_HAS_LENGTHS) {
        write_u48(&writer, header->length);
        write_u32(&writer, header->eager_bytes);
    } else if (is_request(header)) {
        write_request(&writer, header);
    } else if (header->kind == MESSAGE_PULL) {
        write_u48(&writer, header->length);
    } else if (header->kind == MESSAGE_RESULT) {
        write_u8(&writer, header->outcome);
    }
    return (uint8_t)(writer.at - bytes);
}

static bool read_lengths(struct reader *reader, const struct piece_frame *piece,
                         struct message_header *header)
{
    bool has_lengths = header->flags & MESSAGE_HAS_LENGTHS;
    header->length = has_lengths ? read_u48(reader) : piece->length;
    header->eager_bytes = has_lengths ? read_u32(reader) : (uint32_t)piece->length;
    return header->eager_bytes <= header->length &&
           piece->offset + piece->length <= header->eager_bytes;
}

static bool read_request(struct reader *reader, struct message_header *header)
{
    header->offset = read_u64(reader);
    header->length = read_u48(reader);
    if (header->kind != MESSAGE_ATOMIC)
        return !(header->flags & (MESSAGE_ORDERED | MESSAGE_FETCHING));
    header->function = read_u8(reader);
    header->type = read_u8(reader);
    header->eager_bytes = request_staged_bytes(header);
    return function_applies(header->function, header->type) &&
           header->length <= SLEET_MAX_ATOMIC_BYTES &&
           !(header->length & (element_bytes(header->type) - 1));
}

/* Bytes after the fields that this version knows are left for later ones. */
bool message_header_read(const struct piece_frame *piece, struct message_header *header)
{
    struct reader reader = reader_over(piece->header, piece->header_bytes);
    *header = (struct message_header){0};
    header->kind = read_u8(&reader);
    header->flags = read_u8(&reader);
    if (is_about_credit(header))
        header->length = read_u64(&reader);
    else
        header->number = read_u48(&reader);
    if (header->kind == MESSAGE_TAGGED || is_request(header)) {
        header->tag = read_u64(&reader);
        header->data = header->flags & MESSAGE_HAS_DATA ? read_u64(&reader) : 0;
    }
    bool sound = true;
    if (header->kind == MESSAGE_TAGGED)
        sound = read_lengths(&reader, piece, header);
    else if (is_request(header))
        sound = read_request(&reader, header);
    else if (header->kind == MESSAGE_PULL)
        header->length = read_u48(&reader);
    else if (header->kind == MESSAGE_RESULT)
        header->outcome = read_u8(&reader);
    return sound && !reader.failed;
}
