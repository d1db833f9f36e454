/* What a pool reads from its nodes: manifests, and the names of regions. */
#include "fuzz.h"

#include "memory/pool/layout.h"

#include <stdlib.h>

enum { PARSER_NAME, PARSER_MANIFEST, PARSER_SEALED_MANIFEST, PARSERS };

static void fuzz_name(struct reader input)
{
    char *name = strndup((const char *)input.at, reader_left(&input));
    struct part part;
    if (part_name_read(name, &part))
        CHECK(part.kind != PART_NAME && strcmp(part_name_write(&part).text, name) == 0);
    free(name);
}

/* With no segments, the nodes cover an empty value and no other. */
static void check_layout(struct layout *layout)
{
    bool covered = true;
    layout->site.nodes = layout->manifest.nodes;
    site_choose_name(&layout->site, name_digest_of(layout->manifest.name));
    for (size_t node = 0; node < layout->site.nodes.count; node++)
        covered &= layout_covers(layout, node);
    CHECK(covered == !layout->manifest.length);
}

static void fuzz_manifest(struct reader input)
{
    static struct layout layout;
    static uint8_t again[MOST_MANIFEST_BYTES];
    size_t length = reader_left(&input);
    if (manifest_read(input.at, length, &layout.manifest) != SLEET_OK)
        return;
    CHECK(manifest_write(&layout.manifest, again) == length);
    CHECK(memcmp(again + LEASE_BYTES, input.at + LEASE_BYTES, length - LEASE_BYTES) == 0);
    check_layout(&layout);
}

/* Mends the checksum, so that inputs get past it. */
static void fuzz_sealed_manifest(struct reader input)
{
    size_t length = reader_left(&input);
    if (length < LEASE_BYTES + CHECKSUM_BYTES)
        return;
    uint8_t *bytes = fuzz_copy(input.at, length);
    checksum_seal(bytes + LEASE_BYTES, length - LEASE_BYTES - CHECKSUM_BYTES);
    fuzz_manifest(reader_over(bytes, length));
    free(bytes);
}

void fuzz_one(struct reader input)
{
    static void (*const PARSE[PARSERS])(struct reader) = {fuzz_name, fuzz_manifest,
                                                          fuzz_sealed_manifest};
    uint8_t parser = read_u8(&input) % PARSERS;
    PARSE[parser](input);
}

void fuzz_seeds(seed_taker *take)
{
    static const struct manifest manifest = {
        .name = "weights",
        .length = 200000,
        .stripe_bytes = POOL_STRIPE_BYTES,
        .nodes = {2, {{7, "192.0.2.1:7534", 0}, {9, "[2001:db8::1]:7534", 0}}}};
    static uint8_t bytes[MOST_MANIFEST_BYTES];
    size_t length = manifest_write(&manifest, bytes);
    fuzz_take_tagged(take, PARSER_MANIFEST, bytes, length);
    fuzz_take_tagged(take, PARSER_SEALED_MANIFEST, bytes, length);
    for (struct part part = {.kind = PART_NAME}; part.kind <= PART_SEGMENT; part.kind++) {
        struct part_name name = part_name_write(&part);
        fuzz_take_tagged(take, PARSER_NAME, name.text, strlen(name.text));
    }
}
