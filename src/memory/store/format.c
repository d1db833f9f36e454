#include "memory/store/format.h"

/* Every version keeps the magic, the version and the checksum where they are. */
static const char MAGIC[12] = "sleet-memory";

void file_header_write(const struct file_header *header, uint8_t bytes[HEADER_BYTES])
{
    struct writer writer = writer_over(bytes, HEADER_BYTES - CHECKSUM_BYTES);
    write_bytes(&writer, MAGIC, sizeof MAGIC);
    write_u32(&writer, header->version);
    write_u64(&writer, header->store_id);
    write_u64(&writer, header->sequence);
    write_u64(&writer, header->log.start);
    write_u64(&writer, header->log.end);
    write_u64(&writer, header->log_bytes);
    write_zeros_to_end(&writer);
    checksum_seal(bytes, HEADER_BYTES - CHECKSUM_BYTES);
}

enum header_verdict file_header_read(const uint8_t bytes[HEADER_BYTES], struct file_header *header)
{
    *header = (struct file_header){0};
    if (memcmp(bytes, MAGIC, sizeof MAGIC) != 0)
        return HEADER_FOREIGN;
    if (!checksum_is_right(bytes, HEADER_BYTES))
        return HEADER_DAMAGED;
    struct reader reader = reader_over(bytes + sizeof MAGIC, HEADER_BYTES - sizeof MAGIC);
    header->version = read_u32(&reader);
    if (header->version != MEMORY_FILE_VERSION)
        return HEADER_SOUND;
    header->store_id = read_u64(&reader);
    header->sequence = read_u64(&reader);
    header->log.start = read_u64(&reader);
    header->log.end = read_u64(&reader);
    header->log_bytes = read_u64(&reader);
    bool sound = header->log.start <= header->log.end &&
                 header->log_bytes <= range_bytes(header->log) &&
                 (header->log.start | header->log.end) % STORE_UNIT_BYTES == 0;
    return sound ? HEADER_SOUND : HEADER_DAMAGED;
}

size_t log_record_write(const struct log_record *record, uint8_t *bytes)
{
    struct writer writer = writer_over(bytes, MAX_RECORD_BYTES);
    write_u8(&writer, record->kind);
    write_u64(&writer, record->key);
    if (record->kind == RECORD_ALLOCATE) {
        write_u64(&writer, record->key_id);
        write_u64(&writer, record->offset);
        write_u64(&writer, record->length);
    }
    if (record->kind != RECORD_FREE) {
        write_u8(&writer, strlen(record->name));
        write_bytes(&writer, record->name, strlen(record->name));
    }
    return checksum_seal(bytes, (size_t)(writer.at - bytes));
}

bool log_record_read(struct reader *reader, struct log_record *record,
                     char name[SLEET_MAX_REGION_NAME_BYTES + 1])
{
    const uint8_t *start = reader->at;
    *record = (struct log_record){.kind = read_u8(reader), .name = name};
    record->key = read_u64(reader);
    if (record->kind == RECORD_ALLOCATE) {
        record->key_id = read_u64(reader);
        record->offset = read_u64(reader);
        record->length = read_u64(reader);
    }
    size_t name_bytes = record->kind == RECORD_FREE ? 0 : read_u8(reader);
    read_bytes(reader, name, name_bytes);
    name[name_bytes] = '\0';
    read_span(reader, CHECKSUM_BYTES);
    return !reader->failed && checksum_is_right(start, (size_t)(reader->at - start)) &&
           record->kind >= RECORD_ALLOCATE && record->kind <= RECORD_FREE &&
           strlen(name) == name_bytes && (name_bytes || record->kind == RECORD_FREE);
}
