#include "memory/group/messages.h"

#include "wire/cursor.h"
#include "wire/name.h"

void application_write(uint8_t bytes[APPLICATION_BYTES], const struct application *application)
{
    struct writer writer = writer_over(bytes, APPLICATION_BYTES);
    struct sleet_name name;
    name_write(&name, &application->identity);
    write_u16(&writer, application->version);
    write_u16(&writer, application->rank);
    write_u16(&writer, application->size);
    write_u8(&writer, application->gives_up);
    write_bytes(&writer, name.bytes, sizeof name.bytes);
}

bool application_read(const uint8_t *bytes, size_t length, struct application *application)
{
    struct reader reader = reader_over(bytes, length);
    *application = (struct application){.version = read_u16(&reader)};
    if (application->version != GROUP_VERSION)
        return !reader.failed;
    struct sleet_name name;
    application->rank = read_u16(&reader);
    application->size = read_u16(&reader);
    application->gives_up = read_u8(&reader);
    read_bytes(&reader, name.bytes, sizeof name.bytes);
    return !reader.failed && application->rank < application->size &&
           name_read(&name, &application->identity);
}

void notice_write(uint8_t bytes[NOTICE_BYTES], const struct notice *notice)
{
    struct writer writer = writer_over(bytes, NOTICE_BYTES);
    write_u64(&writer, notice->call_number);
    write_u16(&writer, notice->cause);
    write_u16(&writer, notice->detail);
    write_u16(&writer, notice->sender);
    write_u16(&writer, notice->rank);
    write_bytes(&writer, notice->address.host.bytes, HOST_BYTES);
    write_u16(&writer, notice->address.port);
}

bool notice_read(const uint8_t *bytes, size_t length, struct notice *notice)
{
    struct reader reader = reader_over(bytes, length);
    notice->call_number = read_u64(&reader);
    notice->cause = read_u16(&reader);
    notice->detail = read_u16(&reader);
    notice->sender = read_u16(&reader);
    notice->rank = read_u16(&reader);
    read_bytes(&reader, notice->address.host.bytes, HOST_BYTES);
    notice->address.port = read_u16(&reader);
    return !reader.failed && notice->cause >= CAUSE_LOST && notice->cause <= CAUSE_VERSION;
}

static void claim_write(struct writer *writer, const struct claim *claim)
{
    write_u64(writer, claim->terms.count);
    write_u16(writer, claim->terms.kind);
    write_u8(writer, claim->terms.type);
    write_u8(writer, claim->terms.function);
    write_u16(writer, claim->terms.root);
    write_u16(writer, claim->rank);
}

static void claim_read(struct reader *reader, struct claim *claim)
{
    claim->terms.count = read_u64(reader);
    claim->terms.kind = read_u16(reader);
    claim->terms.type = read_u8(reader);
    claim->terms.function = read_u8(reader);
    claim->terms.root = read_u16(reader);
    claim->rank = read_u16(reader);
}

void ballot_write(uint8_t bytes[BALLOT_BYTES], const struct ballot *ballot)
{
    struct writer writer = writer_over(bytes, BALLOT_BYTES);
    claim_write(&writer, &ballot->first);
    claim_write(&writer, &ballot->dissent);
}

bool ballot_read(const uint8_t *bytes, size_t length, uint32_t size, struct ballot *ballot)
{
    struct reader reader = reader_over(bytes, length);
    claim_read(&reader, &ballot->first);
    claim_read(&reader, &ballot->dissent);
    return !reader.failed && ballot->first.terms.kind && ballot->first.rank < size &&
           ballot->dissent.rank < size;
}
