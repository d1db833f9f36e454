#include "wire/greeting.h"

enum extension { EXTENSION_FEATURES = 1 };

size_t greeting_write(uint8_t *packet, const struct greeting *greeting)
{
    struct writer writer = writer_over(packet, MAX_GREETING_BYTES - CHECKSUM_BYTES);
    write_u8(&writer, greeting->type);
    write_u8(&writer, greeting->version);
    write_u8(&writer, greeting->refusal);
    write_u8(&writer, greeting->sender.host_count);
    write_u16(&writer, greeting->sender.port);
    write_u16(&writer, greeting->source_port);
    write_u64(&writer, greeting->receiver_connection_id);
    write_u64(&writer, greeting->sender_connection_id);
    write_u64(&writer, greeting->sender.endpoint_id);
    write_u64(&writer, greeting->wanted_endpoint_id);
    write_u64(&writer, greeting->echo_ns);
    write_u64(&writer, greeting->cookie.issued_ns);
    write_bytes(&writer, greeting->cookie.proof, COOKIE_PROOF_BYTES);
    write_u32(&writer, greeting->flight_credit_bytes);
    write_u32(&writer, greeting->memory_credit_bytes);
    write_u16(&writer, greeting->packet_limit_bytes);
    for (size_t index = 0; index < greeting->sender.host_count; index++)
        write_bytes(&writer, greeting->sender.hosts[index].bytes, HOST_BYTES);
    if (greeting->features) {
        write_u16(&writer, EXTENSION_FEATURES);
        write_u16(&writer, sizeof greeting->features);
        write_u8(&writer, greeting->features);
    }
    return checksum_seal(packet, (size_t)(writer.at - packet));
}

/* Each is a type, a length and that many bytes. Unknown ones are skipped. */
static void read_extensions(struct reader *reader, struct greeting *greeting)
{
    while (reader_left(reader)) {
        uint16_t type = read_u16(reader);
        uint16_t length = read_u16(reader);
        const uint8_t *value = read_span(reader, length);
        if (value && length && type == EXTENSION_FEATURES)
            greeting->features = value[0];
    }
}

bool greeting_read(struct reader *reader, struct greeting *greeting)
{
    *greeting = (struct greeting){0};
    greeting->type = read_u8(reader);
    greeting->version = read_u8(reader);
    greeting->refusal = read_u8(reader);
    greeting->sender.host_count = read_u8(reader);
    greeting->sender.port = read_u16(reader);
    greeting->source_port = read_u16(reader);
    greeting->receiver_connection_id = read_u64(reader);
    greeting->sender_connection_id = read_u64(reader);
    greeting->sender.endpoint_id = read_u64(reader);
    greeting->wanted_endpoint_id = read_u64(reader);
    greeting->echo_ns = read_u64(reader);
    greeting->cookie.issued_ns = read_u64(reader);
    read_bytes(reader, greeting->cookie.proof, COOKIE_PROOF_BYTES);
    greeting->flight_credit_bytes = read_u32(reader);
    greeting->memory_credit_bytes = read_u32(reader);
    greeting->packet_limit_bytes = read_u16(reader);
    if (greeting->sender.host_count > MAX_HOSTS)
        return false;
    for (size_t index = 0; index < greeting->sender.host_count; index++) {
        read_bytes(reader, greeting->sender.hosts[index].bytes, HOST_BYTES);
        if (!host_is_unicast(&greeting->sender.hosts[index]))
            return false;
    }
    read_extensions(reader, greeting);
    return !reader->failed && greeting->sender.endpoint_id && greeting->sender.port &&
           greeting->packet_limit_bytes >= BASE_PACKET_BYTES;
}

size_t reset_write(uint8_t *packet, uint64_t connection_id)
{
    struct writer writer = writer_over(packet, MAX_GREETING_BYTES - CHECKSUM_BYTES);
    write_u8(&writer, PACKET_RESET);
    write_u64(&writer, connection_id);
    return checksum_seal(packet, (size_t)(writer.at - packet));
}

bool reset_read(struct reader *reader, uint64_t *connection_id)
{
    read_u8(reader);
    *connection_id = read_u64(reader);
    read_extensions(reader, &(struct greeting){0});
    return !reader->failed;
}
