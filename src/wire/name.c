#include "wire/name.h"

#include "wire/cursor.h"

enum { NAME_MAGIC = 0x53, NAME_VERSION = 1 };

void name_write(struct sleet_name *name, const struct identity *identity)
{
    struct writer writer = writer_over(name->bytes, sizeof name->bytes);
    write_u8(&writer, NAME_MAGIC);
    write_u8(&writer, NAME_VERSION);
    write_u16(&writer, identity->port);
    write_u64(&writer, identity->endpoint_id);
    for (size_t index = 0; index < identity->host_count; index++) {
        const struct host *host = &identity->hosts[index];
        size_t length = host_is_ipv4(host) ? IPV4_BYTES : HOST_BYTES;
        if (1 + length > writer_left(&writer))
            continue;
        write_u8(&writer, length);
        write_bytes(&writer, &host->bytes[HOST_BYTES - length], length);
    }
    write_zeros_to_end(&writer);
}

bool name_read(const struct sleet_name *name, struct identity *identity)
{
    struct reader reader = reader_over(name->bytes, sizeof name->bytes);
    *identity = (struct identity){0};
    uint8_t magic = read_u8(&reader);
    uint8_t version = read_u8(&reader);
    if (magic != NAME_MAGIC || version != NAME_VERSION)
        return false;
    identity->port = read_u16(&reader);
    identity->endpoint_id = read_u64(&reader);
    while (reader_left(&reader) && identity->host_count < MAX_HOSTS) {
        size_t length = read_u8(&reader);
        if (length == 0)
            break;
        const uint8_t *bytes = read_span(&reader, length);
        if (!bytes)
            return false;
        /* Entries of other lengths are extensions. */
        if (length == IPV4_BYTES)
            identity->hosts[identity->host_count++] = host_from_ipv4(bytes);
        else if (length == HOST_BYTES)
            memcpy(identity->hosts[identity->host_count++].bytes, bytes, HOST_BYTES);
    }
    return identity->host_count > 0;
}
