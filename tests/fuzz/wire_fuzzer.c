/* The binary parsers. Whatever one accepts must lie within its input, and must read the same once
 * it has been written again. */
#include "fuzz.h"

#include "wire/greeting.h"
#include "wire/message.h"
#include "wire/name.h"
#include "wire/srou.h"

#include <stdlib.h>

enum parser {
    PACKET,
    GREETING,
    RESET,
    MESSAGE,
    NAME,
    CHECKSUM,
    ROUTE,
    REPORT,
    REGISTRATION,
    PARSER_COUNT
};

static const struct identity SENDER = {
    .endpoint_id = 7,
    .hosts = {{{[10] = 0xff, 0xff, 192, 0, 2, 1}}, {{0x20, 0x01, 0x0d, 0xb8, [15] = 1}}},
    .port = 7000,
    .host_count = 2};

static const struct hmac_key *seal_key(void)
{
    static struct hmac_key key;
    hmac_key_init(&key, (const uint8_t[HASH_BYTES]){1});
    return &key;
}

/* False at a frame whose length cannot be known. */
static bool rewrite_frame(struct reader *frames, struct writer *writer)
{
    uint8_t type = read_u8(frames);
    struct ack_frame ack;
    if (type == FRAME_PIECE || type == FRAME_PIECE_AT_OFFSET) {
        struct piece_frame piece = piece_frame_read(frames, type);
        if (frames->failed || (type == FRAME_PIECE_AT_OFFSET && !piece.offset))
            return false;
        piece_frame_write(writer, &piece);
    } else if (type == FRAME_ACK && ack_frame_read(frames, &ack)) {
        CHECK(ack.sample_count <= MAX_ACK_SAMPLES && ack.range_count <= MAX_ACK_RANGES);
        ack_frame_write(writer, &ack);
        for (size_t index = 0; index < ack.range_count; index++)
            ack_range_write(writer, ack_range_read(&ack.ranges));
        CHECK(!ack.ranges.failed && !reader_left(&ack.ranges));
    } else if (type == FRAME_PACE) {
        const uint8_t *start = frames->at - 1;
        uint64_t pace = pace_frame_read(frames);
        if (frames->failed || frames->at - start != PACE_FRAME_BYTES)
            return false;
        pace_frame_write(writer, pace);
    } else {
        return false;
    }
    return true;
}

static void read_packet(struct reader input)
{
    const uint8_t *start = input.at;
    uint8_t *again = fuzz_copy(start, reader_left(&input));
    struct writer writer = writer_over(memset(again, 0, reader_left(&input)), reader_left(&input));
    struct packet_header header = packet_header_read(&input);
    if (!input.failed && packet_has_frames(start[0])) {
        /* The reader leaves an encrypted packet's floor distance for the cipher. */
        if (header.encrypted)
            header.floor_distance = (uint16_t)(input.at[-2] << 8 | input.at[-1]);
        packet_header_write(&writer, &header);
        while (reader_left(&input) && rewrite_frame(&input, &writer))
            CHECK(writer.at - again == input.at - start);
        CHECK(!writer.failed && memcmp(start, again, (size_t)(writer.at - again)) == 0);
    }
    free(again);
}

static void read_greeting(struct reader input)
{
    struct greeting greeting;
    if (!greeting_read(&input, &greeting))
        return;
    CHECK(greeting.sender.host_count <= MAX_HOSTS && greeting.sender.endpoint_id);
    CHECK(!greeting.seal.present ||
          greeting.seal.covered.bytes + greeting.seal.covered.length + SEAL_PROOF_BYTES ==
              input.end);
    uint8_t packets[2][MAX_GREETING_BYTES];
    greeting.seal.key = seal_key();
    size_t length = greeting_write(packets[0], &greeting);
    struct reader reader = reader_over(packets[0], length - CHECKSUM_BYTES);
    CHECK(greeting_read(&reader, &greeting));
    CHECK(!greeting.seal.present || greeting_seal_is_right(&greeting, seal_key()));
    greeting.seal.key = seal_key();
    CHECK(greeting_write(packets[1], &greeting) == length);
    CHECK(memcmp(packets[0], packets[1], length) == 0);
}

static void read_reset(struct reader input)
{
    const uint8_t *start = input.at;
    uint64_t connection_id;
    uint8_t again[MAX_GREETING_BYTES];
    if (reset_read(&input, &connection_id)) {
        size_t length = reset_write(again, connection_id) - CHECKSUM_BYTES;
        CHECK(memcmp(start + 1, again + 1, length - 1) == 0);
    }
}

static void read_message(struct reader input)
{
    struct piece_frame piece = {.offset = read_u48(&input)};
    piece.length = read_u16(&input);
    piece.header = input.at;
    piece.header_bytes = reader_left(&input);
    struct message_header header;
    if (!message_header_read(&piece, &header))
        return;
    if (header.kind == MESSAGE_TAGGED)
        CHECK(piece.offset + piece.length <= header.eager_bytes &&
              header.eager_bytes <= header.length);
    if (header.kind == MESSAGE_ATOMIC)
        CHECK(header.eager_bytes <= 2 * SLEET_MAX_ATOMIC_BYTES &&
              header.eager_bytes >= header.length);
    uint8_t again[MAX_MESSAGE_HEADER_BYTES];
    size_t length = message_header_write(again, &header);
    CHECK(length <= piece.header_bytes && memcmp(again, piece.header, length) == 0);
}

static void read_name(struct reader input)
{
    struct sleet_name name = {{0}};
    read_bytes(&input, name.bytes, min_u64(reader_left(&input), sizeof name.bytes));
    struct identity first;
    struct identity second;
    if (!name_read(&name, &first))
        return;
    name_write(&name, &first);
    CHECK(name_read(&name, &second));
    CHECK(first.endpoint_id == second.endpoint_id && first.port == second.port);
    CHECK(first.host_count == second.host_count);
    CHECK(memcmp(first.hosts, second.hosts, sizeof first.hosts) == 0);
}

/* The routines for each length and alignment must agree with the plain one. */
static void read_checksum(struct reader input)
{
    size_t head_bytes = read_u8(&input);
    size_t tail_bytes = read_u8(&input);
    size_t length = reader_left(&input);
    CHECK(crc32c(input.at, length) == crc32c_portable(input.at, length));
    size_t whole_bytes = head_bytes + length + tail_bytes;
    uint8_t *packet = calloc(1, whole_bytes + CHECKSUM_BYTES);
    CHECK(packet);
    struct late_copy copy = {packet + head_bytes, input.at, length};
    CHECK(checksum_is_right(packet, checksum_seal_copying(packet, whole_bytes, &copy)));
    CHECK(memcmp(packet + head_bytes, input.at, length) == 0);
    free(packet);
}

static void check_route_rewrites(struct srou *header)
{
    uint8_t bytes[2][MAX_SROU_BYTES];
    srou_mint(header, seal_key());
    size_t length = srou_write(header, bytes[0]);
    struct reader reader = reader_over(bytes[0], length);
    struct srou again;
    CHECK(srou_read(&reader, &again) == SROU_SOUND && !reader_left(&reader));
    CHECK(srou_verify(&again, seal_key()));
    CHECK(srou_write(&again, bytes[1]) == length && memcmp(bytes[0], bytes[1], length) == 0);
}

static void read_route(struct reader input)
{
    struct srou header;
    if (srou_read(&input, &header) != SROU_SOUND)
        return;
    CHECK(header.count <= MAX_SEGMENTS && header.next < header.count);
    CHECK(!segment_is_name(&header.segments[header.next]));
    CHECK(srou_relays_passed(&header) <= header.next);
    check_route_rewrites(&header);
    if (!header.source.port)
        return;
    struct srou back;
    srou_reverse(&header, &back);
    CHECK(back.count <= header.count &&
          address_equals(&back.segments[back.count - 1], &header.source));
    if (srou_check(&back) == SROU_SOUND)
        check_route_rewrites(&back);
}

static void read_report(struct reader input)
{
    const uint8_t *start = input.at;
    struct report report;
    uint8_t again[REPORT_BYTES];
    if (!report_read(&input, &report))
        return;
    CHECK(report_reason_text(report.reason)[0]);
    report_write(&report, again);
    CHECK(memcmp(start + 1, again + 1, REPORT_BYTES - 1) == 0);
}

static void read_registration(struct reader input)
{
    struct registration registration;
    uint8_t again[REGISTRATION_BYTES];
    if (!registration_read(&input, seal_key(), &registration))
        return;
    registration_write(&registration, seal_key(), again);
    struct registration second;
    input = reader_over(again, sizeof again);
    CHECK(registration_read(&input, seal_key(), &second));
    CHECK(address_equals(&second.advertised, &registration.advertised));
    CHECK(address_equals(&second.observed, &registration.observed));
}

void fuzz_one(struct reader input)
{
    static void (*const READERS[PARSER_COUNT])(struct reader) = {
        read_packet,   read_greeting, read_reset,  read_message,     read_name,
        read_checksum, read_route,    read_report, read_registration};
    uint8_t parser = read_u8(&input) % PARSER_COUNT;
    READERS[parser](input);
}

static void seed_packet(seed_taker *take)
{
    uint8_t bytes[256];
    struct writer writer = writer_over(bytes, sizeof bytes);
    packet_header_write(&writer, &(struct packet_header){.number = 9, .urgency = URGENCY_NOW});
    ack_frame_write(&writer, &(struct ack_frame){.sample_count = 2, .range_count = 1});
    ack_range_write(&writer, (struct ack_range){3, 4});
    pace_frame_write(&writer, 1000000);
    for (uint64_t offset = 0; offset < 2; offset++)
        piece_frame_write(&writer, &(struct piece_frame){1, offset, (const uint8_t *)"head",
                                                         (const uint8_t *)"payload", 4, 7});
    fuzz_take_tagged(take, PACKET, bytes, (size_t)(writer.at - bytes));
    struct writer head = writer_over(bytes, PACKET_HEADER_BYTES);
    packet_header_write(&head, &(struct packet_header){.floor_distance = 4, .encrypted = true});
    fuzz_take_tagged(take, PACKET, bytes, (size_t)(writer.at - bytes));
}

static void seed_relaying(seed_taker *take)
{
    uint8_t bytes[MAX_SROU_BYTES];
    struct address first = {SENDER.hosts[0], 1};
    for (size_t family = 0; family < 2; family++) {
        struct srou header = {
            .count = 4,
            .next = 2,
            .source = first,
            .segments = {
                {first.host, 2}, {first.host, 0}, {first.host, 3}, {SENDER.hosts[family], 4}}};
        CHECK(segment_from_name("fast", 4, &header.segments[1]));
        CHECK(srou_check(&header) == SROU_SOUND);
        fuzz_take_tagged(take, ROUTE, bytes, srou_write(&header, bytes));
    }
    report_write(&(struct report){.hop = 1, .reporter = first, .subject = first}, bytes);
    fuzz_take_tagged(take, REPORT, bytes, REPORT_BYTES);
    registration_write(&(struct registration){first, first}, seal_key(), bytes);
    fuzz_take_tagged(take, REGISTRATION, bytes, REGISTRATION_BYTES);
}

void fuzz_seeds(seed_taker *take)
{
    static const uint8_t ZEROS[1500];
    seed_packet(take);
    seed_relaying(take);
    uint8_t bytes[MAX_GREETING_BYTES] = {0};
    for (enum message_kind kind = MESSAGE_TAGGED; kind <= MESSAGE_RESULT; kind++) {
        struct message_header header = {.kind = kind,
                                        .flags = MESSAGE_HAS_DATA,
                                        .function = SLEET_ADD,
                                        .type = SLEET_UINT64,
                                        .length = 8};
        fuzz_take_tagged(take, MESSAGE, bytes, 8 + message_header_write(bytes + 8, &header));
    }
    struct greeting greeting = {.type = PACKET_HELLO,
                                .version = PROTOCOL_VERSION,
                                .packet_limit_bytes = BASE_PACKET_BYTES,
                                .sender = SENDER};
    fuzz_take_tagged(take, GREETING, bytes, greeting_write(bytes, &greeting) - CHECKSUM_BYTES);
    greeting.features = OWN_FEATURES;
    greeting.traffic_class = 1;
    greeting.noise_message = ZEROS;
    greeting.seal = (struct seal){.present = true, .key = seal_key()};
    fuzz_take_tagged(take, GREETING, bytes, greeting_write(bytes, &greeting) - CHECKSUM_BYTES);
    fuzz_take_tagged(take, RESET, bytes, reset_write(bytes, 1) - CHECKSUM_BYTES);
    struct sleet_name name;
    name_write(&name, &SENDER);
    fuzz_take_tagged(take, NAME, name.bytes, sizeof name.bytes);
    fuzz_take_tagged(take, CHECKSUM, ZEROS, sizeof ZEROS);
}
