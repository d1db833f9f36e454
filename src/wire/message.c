#include "wire/message.h"

uint8_t message_header_write(uint8_t bytes[MAX_MESSAGE_HEADER_BYTES],
                             const struct message_header *header)
{
    struct writer writer = writer_over(bytes, MAX_MESSAGE_HEADER_BYTES);
    write_u8(&writer, header->kind);
    write_u8(&writer, header->flags);
    if (header->kind == MESSAGE_CREDIT || header->kind == MESSAGE_WANT)
        write_u64(&writer, header->length);
    else
        write_u48(&writer, header->number);
    if (header->kind == MESSAGE_PULL)
        write_u48(&writer, header->length);
    if (header->kind == MESSAGE_TAGGED) {
        write_u64(&writer, header->tag);
        if (header->flags & MESSAGE_HAS_DATA)
            write_u64(&writer, header->data);
        if (header->flags & MESSAGE_HAS_LENGTHS) {
            write_u48(&writer, header->length);
            write_u32(&writer, header->eager_bytes);
        }
    }
    return (uint8_t)(writer.at - bytes);
}

static bool read_tagged(struct reader *reader, const struct piece_frame *piece,
                        struct message_header *header)
{
    header->tag = read_u64(reader);
    header->data = header->flags & MESSAGE_HAS_DATA ? read_u64(reader) : 0;
    bool has_lengths = header->flags & MESSAGE_HAS_LENGTHS;
    header->length = has_lengths ? read_u48(reader) : piece->length;
    header->eager_bytes = has_lengths ? read_u32(reader) : (uint32_t)piece->length;
    return header->eager_bytes <= header->length &&
           piece->offset + piece->length <= header->eager_bytes;
}

/* Bytes after the fields that this version knows are left for later ones. */
bool message_header_read(const struct piece_frame *piece, struct message_header *header)
{
    struct reader reader = reader_over(piece->header, piece->header_bytes);
    *header = (struct message_header){0};
    header->kind = read_u8(&reader);
    header->flags = read_u8(&reader);
    if (header->kind == MESSAGE_CREDIT || header->kind == MESSAGE_WANT)
        header->length = read_u64(&reader);
    else
        header->number = read_u48(&reader);
    if (header->kind == MESSAGE_PULL)
        header->length = read_u48(&reader);
    if (header->kind == MESSAGE_TAGGED && !read_tagged(&reader, piece, header))
        return false;
    return !reader.failed;
}
