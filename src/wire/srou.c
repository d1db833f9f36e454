#include "wire/srou.h"

#include <ctype.h>
#include <openssl/crypto.h>

enum {
    FLOW_ID_BYTES = 1 + 8 + TOKEN_BYTES,
    FLAGS_OFFSET = 4,
    FLAG_RETRACED = 0x80,
    REPORT_AFTER_MASK = 0x0f,
    /* Both the protocol ID and the segment type. */
    FAMILY_IPV4 = 1,
    FAMILY_IPV6 = 2,
    LIST_HEAD_BYTES = 4,
    WIDE_ADDRESS_BYTES = HOST_BYTES + 2,
    NAME_PREFIX = 255,
    FUNCTION_NAMED = 1,
    /* The key also seals greetings, none of which starts like these. */
    PURPOSE_TOKEN = 1,
    PURPOSE_REGISTRATION = 2,
};

static size_t address_bytes(uint8_t family)
{
    return family == FAMILY_IPV4 ? IPV4_BYTES + 2 : WIDE_ADDRESS_BYTES;
}

static void write_address(struct writer *writer, uint8_t family, const struct address *address)
{
    size_t host_bytes = address_bytes(family) - 2;
    write_bytes(writer, address->host.bytes + HOST_BYTES - host_bytes, host_bytes);
    write_u16(writer, address->port);
}

static struct address read_address(struct reader *reader, uint8_t family)
{
    uint8_t bytes[HOST_BYTES];
    struct address address;
    read_bytes(reader, family == FAMILY_IPV4 ? bytes : address.host.bytes,
               address_bytes(family) - 2);
    if (family == FAMILY_IPV4)
        address.host = host_from_ipv4(bytes);
    address.port = read_u16(reader);
    return address;
}

/* The name's hash is FNV-1a, folded. It is no secret. */
bool segment_from_name(const char *name, size_t length, struct address *segment)
{
    uint32_t hash = 2166136261U;
    for (size_t index = 0; index < length; index++) {
        unsigned char letter = (unsigned char)name[index];
        if (letter > 127 || !(isalnum(letter) || letter == '-' || letter == '_'))
            return false;
        hash = (hash ^ (letter >= 'A' && letter <= 'Z' ? letter + 32U : letter)) * 16777619U;
    }
    hash ^= hash >> 24;
    uint8_t bytes[IPV4_BYTES] = {NAME_PREFIX, 0, FUNCTION_NAMED, (uint8_t)(hash >> 16)};
    *segment = (struct address){host_from_ipv4(bytes), (uint16_t)hash};
    return length && length <= MAX_SEGMENT_NAME_LENGTH;
}

bool segment_is_name(const struct address *segment)
{
    return host_is_ipv4(&segment->host) &&
           segment->host.bytes[HOST_BYTES - IPV4_BYTES] == NAME_PREFIX;
}

enum srou_fault srou_check(const struct srou *header)
{
    if (header->count > MAX_SEGMENTS)
        return SROU_TOO_LONG;
    const struct address *segments = header->segments;
    if (header->next >= header->count || segment_is_name(&segments[0]) ||
        segment_is_name(&segments[header->next]) || segment_is_name(&segments[header->count - 1]) ||
        (header->next && (!header->source.port || !host_is_unicast(&header->source.host) ||
                          segment_is_name(&header->source))))
        return SROU_MALFORMED;
    for (size_t index = 0; index < header->count; index++) {
        if (segment_is_name(&segments[index]))
            continue;
        if (!segments[index].port || !host_is_unicast(&segments[index].host))
            return SROU_MALFORMED;
        for (size_t earlier = 0; earlier < index; earlier++)
            if (address_equals(&segments[earlier], &segments[index]))
                return SROU_LOOP;
    }
    return SROU_SOUND;
}

/* Whatever follows the list, up to the header's length, is options, which are skipped. */
enum srou_fault srou_read(struct reader *reader, struct srou *header)
{
    uint8_t magic = read_u8(reader);
    size_t length = excess(read_u8(reader), 2);
    const uint8_t *bytes = read_span(reader, length);
    if (!bytes || reader->failed || magic != SROU_MAGIC)
        return SROU_MALFORMED;
    struct reader fields = reader_over(bytes, length);
    uint8_t flow_id_bytes = read_u8(&fields);
    uint8_t family = read_u8(&fields);
    if (flow_id_bytes != FLOW_ID_BYTES || (family != FAMILY_IPV4 && family != FAMILY_IPV6))
        return SROU_MALFORMED;
    uint8_t flags = read_u8(&fields);
    header->retraced = flags & FLAG_RETRACED;
    header->report_after = flags & REPORT_AFTER_MASK;
    header->key_id = read_u64(&fields);
    read_bytes(&fields, header->token, TOKEN_BYTES);
    header->source = read_address(&fields, family);
    size_t list_bytes = reader_left(&fields);
    bool consistent = read_u8(&fields) == family;
    consistent &= read_u8(&fields) == list_bytes;
    size_t count = read_u8(&fields) + 1U;
    uint8_t left = read_u8(&fields);
    if (!consistent || left >= count || count * address_bytes(family) > reader_left(&fields))
        return SROU_MALFORMED;
    if (count > MAX_SEGMENTS)
        return SROU_TOO_LONG;
    header->count = (uint8_t)count;
    header->next = (uint8_t)(count - 1 - left);
    while (count)
        header->segments[--count] = read_address(&fields, family);
    /* What a sender puts there counts for nothing. */
    if (!header->next)
        header->source = (struct address){0};
    return srou_check(header);
}

static uint8_t family_of(const struct srou *header)
{
    bool narrow = !header->source.port || host_is_ipv4(&header->source.host);
    for (size_t index = 0; index < header->count; index++)
        narrow &= host_is_ipv4(&header->segments[index].host);
    return narrow ? FAMILY_IPV4 : FAMILY_IPV6;
}

size_t srou_write(const struct srou *header, uint8_t bytes[MAX_SROU_BYTES])
{
    uint8_t family = family_of(header);
    size_t list_bytes = LIST_HEAD_BYTES + header->count * address_bytes(family);
    size_t length = 4 + FLOW_ID_BYTES + address_bytes(family) + list_bytes;
    struct writer writer = writer_over(bytes, MAX_SROU_BYTES);
    write_u8(&writer, SROU_MAGIC);
    write_u8(&writer, length);
    write_u8(&writer, FLOW_ID_BYTES);
    write_u8(&writer, family);
    write_u8(&writer,
             (header->retraced ? FLAG_RETRACED : 0) | (header->report_after & REPORT_AFTER_MASK));
    write_u64(&writer, header->key_id);
    write_bytes(&writer, header->token, TOKEN_BYTES);
    write_address(&writer, family, &header->source);
    write_u8(&writer, family);
    write_u8(&writer, list_bytes);
    write_u8(&writer, header->count - 1U);
    write_u8(&writer, header->count - 1U - header->next);
    for (size_t index = header->count; index--;)
        write_address(&writer, family, &header->segments[index]);
    return length;
}

void srou_ask_for_report(uint8_t *bytes, uint8_t report_after)
{
    bytes[FLAGS_OFFSET] |= report_after & REPORT_AFTER_MASK;
}

static void prove(const struct hmac_key *key, uint8_t purpose, const struct address *first,
                  const struct address *others, size_t count, uint8_t proof[TOKEN_BYTES])
{
    uint8_t bytes[1 + (1 + MAX_SEGMENTS) * WIDE_ADDRESS_BYTES];
    struct writer writer = writer_over(bytes, sizeof bytes);
    write_u8(&writer, purpose);
    write_address(&writer, FAMILY_IPV6, first);
    for (size_t index = 0; index < count; index++)
        write_address(&writer, FAMILY_IPV6, &others[index]);
    uint8_t digest[HASH_BYTES];
    hmac(key, bytes, (size_t)(writer.at - bytes), digest);
    memcpy(proof, digest, TOKEN_BYTES);
}

void srou_mint(struct srou *header, const struct hmac_key *key)
{
    prove(key, PURPOSE_TOKEN, &header->source, header->segments, header->count, header->token);
}

bool srou_verify(const struct srou *header, const struct hmac_key *key)
{
    uint8_t right[TOKEN_BYTES];
    prove(key, PURPOSE_TOKEN, &header->source, header->segments, header->count, right);
    return CRYPTO_memcmp(right, header->token, TOKEN_BYTES) == 0;
}

/* A relay's names stay behind it, so a function sees both directions. */
void srou_reverse(const struct srou *arrived, struct srou *back)
{
    *back = (struct srou){.key_id = arrived->key_id, .retraced = true};
    size_t end = arrived->next;
    for (size_t start = end; start--;) {
        if (segment_is_name(&arrived->segments[start]))
            continue;
        for (size_t index = start; index < end; index++)
            back->segments[back->count++] = arrived->segments[index];
        end = start;
    }
    back->segments[back->count++] = arrived->source;
}

uint8_t srou_relays_passed(const struct srou *header)
{
    uint8_t relays = 0;
    for (size_t index = 0; index < header->next; index++)
        relays += !segment_is_name(&header->segments[index]);
    return relays;
}

void report_write(const struct report *report, uint8_t bytes[REPORT_BYTES])
{
    struct writer writer = writer_over(bytes, REPORT_BYTES);
    write_u8(&writer, PACKET_REPORT);
    write_u8(&writer, report->reason);
    write_u8(&writer, report->hop);
    write_address(&writer, FAMILY_IPV6, &report->reporter);
    write_address(&writer, FAMILY_IPV6, &report->subject);
    write_bytes(&writer, report->quote, QUOTE_BYTES);
}

bool report_read(struct reader *reader, struct report *report)
{
    bool is_report = read_u8(reader) == PACKET_REPORT;
    report->reason = read_u8(reader);
    report->hop = read_u8(reader);
    report->reporter = read_address(reader, FAMILY_IPV6);
    report->subject = read_address(reader, FAMILY_IPV6);
    read_bytes(reader, report->quote, QUOTE_BYTES);
    return is_report && !reader->failed && report->hop && report->hop <= MAX_SEGMENTS;
}

const char *report_reason_text(uint8_t reason)
{
    static const char *const TEXTS[] = {[REPORT_NOT_ALLOWED] = "may not go to",
                                        [REPORT_UNKNOWN_NAME] = "has no binding or function",
                                        [REPORT_TOO_LONG] = "has no room in the route for",
                                        [REPORT_LOOP] = "would make a loop with",
                                        [REPORT_UNROUTABLE] = "has no route to"};
    return reason && reason < ARRAY_LENGTH(TEXTS) ? TEXTS[reason] : "refuses";
}

void registration_write(const struct registration *registration, const struct hmac_key *key,
                        uint8_t bytes[REGISTRATION_BYTES])
{
    uint8_t proof[TOKEN_BYTES];
    prove(key, PURPOSE_REGISTRATION, &registration->advertised, &registration->observed, 1, proof);
    struct writer writer = writer_over(bytes, REGISTRATION_BYTES);
    write_u8(&writer, PACKET_REGISTRATION);
    write_address(&writer, FAMILY_IPV6, &registration->advertised);
    write_address(&writer, FAMILY_IPV6, &registration->observed);
    write_bytes(&writer, proof, TOKEN_BYTES);
    write_zeros_to_end(&writer);
}

bool registration_read(struct reader *reader, const struct hmac_key *key,
                       struct registration *registration)
{
    bool is_registration = read_u8(reader) == PACKET_REGISTRATION;
    registration->advertised = read_address(reader, FAMILY_IPV6);
    registration->observed = read_address(reader, FAMILY_IPV6);
    const uint8_t *proof = read_span(reader, TOKEN_BYTES);
    if (!is_registration || reader->failed)
        return false;
    uint8_t right[TOKEN_BYTES];
    prove(key, PURPOSE_REGISTRATION, &registration->advertised, &registration->observed, 1, right);
    return CRYPTO_memcmp(right, proof, TOKEN_BYTES) == 0;
}
