#include "memory/pool/format.h"

#include "wire/cursor.h"
#include "wire/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const uint64_t MAGIC = 0x534c45455456414c; /* "SLEETVAL" */

enum { NAME_WORDS = 7 };

static const size_t WORDS_OF_KIND[] = {
    [PART_NAME] = 2, [PART_HEAD] = 3, [PART_LABEL] = 6, [PART_SEGMENT] = NAME_WORDS};

static struct name_digest digest_of(const void *bytes, size_t length)
{
    uint8_t hash[HASH_BYTES];
    hash_pair(bytes, length, "", 0, hash);
    struct reader reader = reader_over(hash, sizeof hash);
    struct name_digest digest;
    for (size_t i = 0; i < ARRAY_LENGTH(digest.words); i++)
        digest.words[i] = read_u64(&reader);
    return digest;
}

struct name_digest name_digest_of(const char *name)
{
    return digest_of(name, strlen(name));
}

bool name_digest_equals(const struct name_digest *a, const struct name_digest *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

bool generation_equals(const struct generation *a, const struct generation *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

uint64_t pool_nodes_fingerprint(const struct pool_nodes *nodes)
{
    uint64_t ids[SLEET_MAX_POOL_NODES] = {0};
    for (size_t i = 0; i < nodes->count; i++)
        ids[i] = htobe64(nodes->at[i].store_id);
    return digest_of(ids, nodes->count * sizeof *ids).words[0];
}

struct part_name part_name_write(const struct part *part)
{
    const struct generation *generation = &part->generation;
    const uint64_t words[NAME_WORDS] = {
        part->digest.words[0], part->digest.words[1], part->fingerprint, generation->started_s,
        generation->scope,     generation->nonce,     part->first_row};
    struct part_name name = {PART_PREFIX};
    char *at = name.text + strlen(PART_PREFIX);
    for (size_t i = 0; i < WORDS_OF_KIND[part->kind]; i++)
        at += sprintf(at, "%s%016" PRIx64, i ? "-" : "", words[i]);
    return name;
}

bool part_name_read(const char *name, struct part *part)
{
    if (strncmp(name, PART_PREFIX, strlen(PART_PREFIX)) != 0)
        return false;
    uint64_t words[NAME_WORDS] = {0};
    size_t count = 0;
    for (const char *at = name + strlen(PART_PREFIX); count < NAME_WORDS; at++) {
        char *end;
        words[count++] = strtoull(at, &end, 16);
        at = end;
        if (*at != '-')
            break;
    }
    *part = (struct part){
        PART_HEAD, {{words[0], words[1]}}, words[2], {words[3], words[4], words[5]}, words[6]};
    while (WORDS_OF_KIND[part->kind] < count)
        part->kind++;
    /* strtoull() takes many spellings, of which only ours comes back the same. */
    return strcmp(part_name_write(part).text, name) == 0;
}

static void write_text(struct writer *writer, const char *text)
{
    write_u16(writer, strlen(text));
    write_bytes(writer, text, strlen(text));
}

static bool read_text(struct reader *reader, char *text, size_t room)
{
    size_t length = read_u16(reader);
    if (!length || length >= room)
        return false;
    read_bytes(reader, text, length);
    text[length] = '\0';
    return strlen(text) == length;
}

size_t manifest_write(const struct manifest *manifest, uint8_t bytes[MOST_MANIFEST_BYTES])
{
    struct writer writer = writer_over(bytes, MOST_MANIFEST_BYTES - CHECKSUM_BYTES);
    write_u64(&writer, 0);
    write_u64(&writer, MAGIC);
    write_u32(&writer, POOL_FORMAT_VERSION);
    write_u32(&writer, manifest->stripe_bytes);
    write_u64(&writer, manifest->length);
    write_u64(&writer, manifest->generation.started_s);
    write_u64(&writer, manifest->generation.scope);
    write_u64(&writer, manifest->generation.nonce);
    write_text(&writer, manifest->name);
    write_u16(&writer, manifest->nodes.count);
    for (size_t i = 0; i < manifest->nodes.count; i++) {
        write_u64(&writer, manifest->nodes.at[i].store_id);
        write_text(&writer, manifest->nodes.at[i].address);
    }
    uint8_t *body = bytes + LEASE_BYTES;
    return LEASE_BYTES + checksum_seal(body, (size_t)(writer.at - body));
}

static bool read_nodes(struct reader *reader, struct pool_nodes *nodes)
{
    nodes->count = read_u16(reader);
    if (!nodes->count || nodes->count > SLEET_MAX_POOL_NODES)
        return false;
    for (struct pool_node *node = nodes->at; node < nodes->at + nodes->count; node++) {
        node->store_id = read_u64(reader);
        if (!read_text(reader, node->address, sizeof node->address) ||
            (node > nodes->at && node->store_id <= node[-1].store_id))
            return false;
    }
    return true;
}

static bool is_blank(const uint8_t *bytes, size_t length)
{
    return !bytes[0] && memcmp(bytes, bytes + 1, length - 1) == 0;
}

int manifest_read(const uint8_t *bytes, size_t length, struct manifest *manifest)
{
    if (length < LEASE_BYTES + CHECKSUM_BYTES)
        return SLEET_ERROR_DAMAGED;
    const uint8_t *body = bytes + LEASE_BYTES;
    length -= LEASE_BYTES;
    if (is_blank(body, length))
        return SLEET_ERROR_NOT_FOUND;
    struct reader reader = reader_over(body, length - CHECKSUM_BYTES);
    if (!checksum_is_right(body, length) || read_u64(&reader) != MAGIC)
        return SLEET_ERROR_DAMAGED;
    uint32_t version = read_u32(&reader);
    if (version != POOL_FORMAT_VERSION)
        return version ? SLEET_ERROR_UNSUPPORTED : SLEET_ERROR_DAMAGED;
    manifest->stripe_bytes = read_u32(&reader);
    manifest->length = read_u64(&reader);
    manifest->generation.started_s = read_u64(&reader);
    manifest->generation.scope = read_u64(&reader);
    manifest->generation.nonce = read_u64(&reader);
    bool sound = read_text(&reader, manifest->name, sizeof manifest->name) &&
                 read_nodes(&reader, &manifest->nodes) && !reader.failed && !reader_left(&reader) &&
                 manifest->stripe_bytes >= LEAST_STRIPE_BYTES &&
                 manifest->stripe_bytes <= MOST_STRIPE_BYTES &&
                 manifest->length <= MOST_VALUE_BYTES;
    return sound ? SLEET_OK : SLEET_ERROR_DAMAGED;
}

void stripe_seal(uint8_t *record, size_t length, uint64_t nonce, uint64_t stripe)
{
    struct writer header = writer_over(record, STRIPE_HEADER_BYTES);
    write_u64(&header, nonce);
    write_u64(&header, stripe);
    checksum_seal(record, STRIPE_HEADER_BYTES + length);
}

bool stripe_is_right(const uint8_t *record, size_t length, uint64_t nonce, uint64_t stripe)
{
    struct reader header = reader_over(record, STRIPE_HEADER_BYTES);
    return read_u64(&header) == nonce && read_u64(&header) == stripe &&
           checksum_is_right(record, length + STRIPE_OVERHEAD_BYTES);
}
