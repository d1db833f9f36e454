#include "wire/greeting.h"

#include <openssl/crypto.h>

enum extension {
    EXTENSION_FEATURES = 1,
    EXTENSION_CLASS = 2,
    EXTENSION_NOISE = 3,
    EXTENSION_SEAL = 4,
};

enum {
    NOISE_EXTENSION_BYTES = 1 + NOISE_MESSAGE_BYTES,
    SEAL_EXTENSION_BYTES = 16 + SEAL_PROOF_BYTES
};

static void write_extension_head(struct writer *writer, enum extension type, size_t length)
{
    write_u16(writer, type);
    write_u16(writer, length);
}

static void write_unless_zero(struct writer *writer, enum extension type, uint8_t value)
{
    if (!value)
        return;
    write_extension_head(writer, type, sizeof value);
    write_u8(writer, value);
}

static void write_seal(struct writer *writer, const uint8_t *packet, const struct seal *seal)
{
    uint8_t proof[HASH_BYTES];
    write_extension_head(writer, EXTENSION_SEAL, SEAL_EXTENSION_BYTES);
    write_u64(writer, seal->key_id);
    write_u64(writer, seal->place);
    hmac(seal->key, packet, (size_t)(writer->at - packet), proof);
    write_bytes(writer, proof, SEAL_PROOF_BYTES);
}

static void write_hosts(struct writer *writer, const struct identity *identity)
{
    for (size_t index = 0; index < identity->host_count; index++)
        write_bytes(writer, identity->hosts[index].bytes, HOST_BYTES);
}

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
    write_hosts(&writer, &greeting->sender);
    write_unless_zero(&writer, EXTENSION_FEATURES, greeting->features);
    write_unless_zero(&writer, EXTENSION_CLASS, greeting->traffic_class);
    if (greeting->noise_message) {
        write_extension_head(&writer, EXTENSION_NOISE, NOISE_EXTENSION_BYTES);
        write_u8(&writer, greeting->only_admits);
        write_bytes(&writer, greeting->noise_message, NOISE_MESSAGE_BYTES);
    }
    if (greeting->seal.present)
        write_seal(&writer, packet, &greeting->seal);
    return checksum_seal(packet, (size_t)(writer.at - packet));
}

/* Each is a type, a length and that many bytes. Returns the type. */
static uint16_t read_extension(struct reader *reader, struct reader *value)
{
    uint16_t type = read_u16(reader);
    size_t length = read_u16(reader);
    const uint8_t *start = reader->at;
    *value = reader_over(start, read_span(reader, length) ? length : 0);
    return type;
}

/* Unknown ones are skipped. A seal covers only what is before it, so nothing may follow it. */
static bool read_extensions(struct reader *reader, const uint8_t *packet, struct greeting *greeting)
{
    while (reader_left(reader)) {
        struct reader value;
        uint16_t type = read_extension(reader, &value);
        if (type == EXTENSION_FEATURES) {
            greeting->features = read_u8(&value);
        } else if (type == EXTENSION_CLASS) {
            greeting->traffic_class = read_u8(&value);
        } else if (type == EXTENSION_NOISE) {
            greeting->only_admits = read_u8(&value) == 1;
            greeting->noise_message = read_span(&value, NOISE_MESSAGE_BYTES);
        } else if (type == EXTENSION_SEAL) {
            greeting->seal.present = true;
            greeting->seal.key_id = read_u64(&value);
            greeting->seal.place = read_u64(&value);
            greeting->seal.covered = (struct associated){packet, (size_t)(value.at - packet)};
            return reader_left(&value) == SEAL_PROOF_BYTES && !reader_left(reader);
        }
    }
    return true;
}

bool greeting_read(struct reader *reader, struct greeting *greeting)
{
    const uint8_t *packet = reader->at;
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
    return read_extensions(reader, packet, greeting) && !reader->failed &&
           greeting->sender.endpoint_id && greeting->sender.port &&
           greeting->packet_limit_bytes >= BASE_PACKET_BYTES;
}

bool greeting_seal_is_right(const struct greeting *greeting, const struct hmac_key *key)
{
    const struct associated *covered = &greeting->seal.covered;
    uint8_t proof[HASH_BYTES];
    hmac(key, covered->bytes, covered->length, proof);
    return CRYPTO_memcmp(proof, covered->bytes + covered->length, SEAL_PROOF_BYTES) == 0;
}

void greeting_terms(const struct greeting *greeting, uint8_t terms[TERMS_BYTES])
{
    uint8_t bytes[MAX_GREETING_BYTES];
    struct writer writer = writer_over(bytes, sizeof bytes);
    write_u8(&writer, greeting->type);
    write_u8(&writer, greeting->version);
    write_u8(&writer, greeting->features);
    write_u8(&writer, greeting->traffic_class);
    write_u8(&writer, greeting->only_admits);
    write_u16(&writer, greeting->sender.port);
    write_u64(&writer, greeting->sender_connection_id);
    write_u64(&writer, greeting->sender.endpoint_id);
    write_u64(&writer, greeting->seal.key_id);
    write_u64(&writer, greeting->seal.place);
    write_hosts(&writer, &greeting->sender);
    uint8_t digest[HASH_BYTES];
    hash_pair(bytes, (size_t)(writer.at - bytes), "", 0, digest);
    memcpy(terms, digest, TERMS_BYTES);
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
    while (reader_left(reader))
        read_extension(reader, &(struct reader){0});
    return !reader->failed;
}
