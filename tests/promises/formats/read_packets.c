/* Greetings, resets, and the packets of a connection, followed as their caller would. */
#include "formats.h"

#include "wire/key.h"

/* Kept apart from the transport's, which this checks. */
static const char PROLOGUE[] = "Sleet 1";

static struct noise noise;
static uint8_t first_message[NOISE_MESSAGE_BYTES];
static uint8_t sending_keys[2][CIPHER_KEY_BYTES];

void read_ephemeral_key(struct sample sample)
{
    REQUIRE(sample.length == CURVE_BYTES);
    noise_start(&noise, PROLOGUE, sizeof PROLOGUE - 1, tenant_keys.noise);
    memcpy(noise.private_key, sample.bytes, CURVE_BYTES);
}

static bool follow_handshake(const struct greeting *greeting, struct cipher *cipher)
{
    uint8_t terms[TERMS_BYTES], agreed[TERMS_BYTES];
    greeting_terms(greeting, terms);
    if (greeting->type == PACKET_HELLO)
        return (noise.has_first_message ||
                noise_write(&noise, cipher, terms, sizeof terms, first_message)) &&
               memcmp(first_message, greeting->noise_message, NOISE_MESSAGE_BYTES) == 0;
    if (!noise_read(&noise, cipher, greeting->noise_message, agreed, sizeof agreed))
        return false;
    noise_split(&noise, sending_keys[CLIENT], sending_keys[SERVER]);
    return memcmp(terms, agreed, sizeof terms) == 0;
}

static void read_greeting(struct sample sample, struct reader *reader, struct cipher *cipher)
{
    static const char *const TYPES[] = {[PACKET_HELLO] = "hello",
                                        [PACKET_CHALLENGE] = "challenge",
                                        [PACKET_WELCOME] = "welcome",
                                        [PACKET_REFUSAL] = "refusal",
                                        [PACKET_INQUIRY] = "inquiry"};
    static const char *const REFUSALS[] = {[REFUSAL_NONE] = "",
                                           [REFUSAL_VERSION] = " for the version",
                                           [REFUSAL_FULL] = " for lack of room",
                                           [REFUSAL_OTHER_ENDPOINT] = " as another endpoint",
                                           [REFUSAL_KEY] = " for the key",
                                           [REFUSAL_NO_CONNECTION] = " for no connection"};
    struct greeting greeting;
    REQUIRE(greeting_read(reader, &greeting));
    mean("%s%s, version %u, from connection %" PRIx64 " to %" PRIx64 ", for endpoint %" PRIx64,
         NAME_OF(TYPES, greeting.type), NAME_OF(REFUSALS, greeting.refusal), greeting.version,
         greeting.sender_connection_id, greeting.receiver_connection_id,
         greeting.wanted_endpoint_id);
    mean_identity(&greeting.sender);
    mean("source port %u, clock %" PRIu64 ", cookie of %" PRIu64, greeting.source_port,
         greeting.echo_ns, greeting.cookie.issued_ns);
    mean("flight credit %u, memory credit %u, packets up to %u, class %u%s%s",
         greeting.flight_credit_bytes, greeting.memory_credit_bytes, greeting.packet_limit_bytes,
         greeting.traffic_class, greeting.features & FEATURE_REMOTE_MEMORY ? ", remote memory" : "",
         greeting.features & FEATURE_MATCHED_SEND ? ", matched sends" : "");
    if (greeting.seal.present)
        mean("seal of key %016" PRIx64 " and place %" PRIx64 ": %s", greeting.seal.key_id,
             greeting.seal.place,
             greeting_seal_is_right(&greeting, &tenant_keys.seal) ? "right" : "WRONG");
    if (greeting.noise_message)
        mean("Noise message, to %s: %s", greeting.only_admits ? "admit" : "encrypt",
             follow_handshake(&greeting, cipher) ? "right" : "WRONG");

    uint8_t again[MAX_GREETING_BYTES];
    greeting.seal.key = &tenant_keys.seal;
    mean_rewritten(sample, again, greeting_write(again, &greeting));
}

static void read_frames_packet(struct sample sample, struct reader *reader, struct cipher *cipher)
{
    static const char *const URGENCIES[] = {[URGENCY_NONE] = "none",
                                            [URGENCY_LAZY] = "lazy",
                                            [URGENCY_SOON] = "soon",
                                            [URGENCY_NOW] = "now"};
    uint8_t plain[MAX_PACKET_BYTES];
    struct packet_header header = packet_header_read(reader);
    REQUIRE(header.length == sample.length);
    if (header.encrypted) {
        size_t length = sample.length - CLEAR_HEADER_BYTES - TAG_BYTES;
        REQUIRE(cipher_open(cipher, header.number,
                            (struct associated){sample.bytes, CLEAR_HEADER_BYTES},
                            sample.bytes + CLEAR_HEADER_BYTES, length, plain));
        *reader = reader_over(plain, length);
        header.floor_distance = read_u16(reader);
    }
    mean("%spacket %u of connection %" PRIx64 " on path %u, floor distance %u, urgency %s%s",
         header.encrypted ? "encrypted " : "", header.number, header.connection_id, header.path,
         header.floor_distance, NAME_OF(URGENCIES, header.urgency),
         header.backlog ? ", backlog" : "");
    read_frames(reader);
    *reader = (struct reader){0};
}

static void read_packet(struct sample sample, enum side sender)
{
    uint8_t type = sample.bytes[0];
    REQUIRE(packet_is_encrypted(type) || checksum_is_right(sample.bytes, sample.length));
    struct reader reader = reader_over(sample.bytes, sample.length - CHECKSUM_BYTES);
    struct cipher cipher = {0};
    REQUIRE(cipher_init(&cipher));
    cipher_set_key(&cipher, sending_keys[sender]);
    if (packet_has_frames(type)) {
        read_frames_packet(sample, &reader, &cipher);
    } else if (type == PACKET_RESET) {
        uint64_t connection_id;
        REQUIRE(reset_read(&reader, &connection_id));
        mean("reset of connection %" PRIx64, connection_id);
    } else {
        read_greeting(sample, &reader, &cipher);
    }
    cipher_free(&cipher);
}

void read_callers_packet(struct sample sample)
{
    read_packet(sample, CLIENT);
}

void read_listeners_packet(struct sample sample)
{
    read_packet(sample, SERVER);
}
