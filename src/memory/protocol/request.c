#include "memory/protocol/request.h"

static bool read_name(struct reader *reader, region_name name)
{
    size_t length = read_u8(reader);
    read_bytes(reader, name, length);
    name[length] = '\0';
    return !reader->failed && strlen(name) == length;
}

static void write_name(struct writer *writer, const char *name)
{
    write_u8(writer, strlen(name));
    write_bytes(writer, name, strlen(name));
}

bool request_read(struct reader *reader, struct request *request)
{
    request->verb = read_u8(reader);
    request->key = read_u64(reader);
    request->argument = read_u64(reader);
    return read_name(reader, request->name) && read_name(reader, request->after);
}

void request_write(struct writer *writer, const struct request *request)
{
    write_u8(writer, request->verb);
    write_u64(writer, request->key);
    write_u64(writer, request->argument);
    write_name(writer, request->name);
    write_name(writer, request->after);
}

bool entry_read(struct reader *reader, struct entry *entry)
{
    entry->key = read_u64(reader);
    entry->length = read_u64(reader);
    return read_name(reader, entry->name) && *entry->name;
}

void entry_write(struct writer *writer, uint64_t key, uint64_t length, const char *name)
{
    write_u64(writer, key);
    write_u64(writer, length);
    write_name(writer, name);
}
