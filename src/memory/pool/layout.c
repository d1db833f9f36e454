#include "memory/pool/layout.h"

#include "base/error.h"
#include "memory/pool/reclaim.h"

#include <inttypes.h>

/* A node's share of a value of unknown length grows by an eighth at a time: that bounds what is
 * wasted, and the number of segments grows only with the logarithm of the length. */
enum { GROWTH_DIVISOR = 8 };

void layout_clear(struct layout *layout)
{
    for (size_t node = 0; node < layout->site.nodes.count; node++)
        inventory_clear(&layout->segments[node]);
}

int layout_find_segments(struct layout *layout, struct sleet_error *error)
{
    struct part label = site_part(&layout->site, PART_LABEL, &layout->manifest.generation);
    struct inventory parts;
    int status = inventory_take(&parts, &layout->site, &label, error);
    for (size_t i = 0; status == SLEET_OK && i < parts.count; i++)
        if (parts.at[i].part.kind == PART_SEGMENT)
            status = inventory_add(&layout->segments[parts.at[i].node], &parts.at[i], error);
    inventory_clear(&parts);
    return status;
}

static uint64_t record_bytes(const struct layout *layout)
{
    return (uint64_t)layout->manifest.stripe_bytes + STRIPE_OVERHEAD_BYTES;
}

static size_t node_of(const struct layout *layout, uint64_t stripe)
{
    return (layout->site.home + stripe) % layout->site.nodes.count;
}

/* What the node's records of a value of `length` bytes take, laid end to end. */
static uint64_t share_bytes(const struct layout *layout, size_t node, uint64_t length)
{
    uint64_t node_count = layout->site.nodes.count;
    uint64_t column = (node + node_count - layout->site.home) % node_count;
    uint64_t whole = length / layout->manifest.stripe_bytes;
    uint64_t rest = length % layout->manifest.stripe_bytes;
    uint64_t bytes = (whole + node_count - 1 - column) / node_count * record_bytes(layout);
    return rest && node_of(layout, whole) == node ? bytes + rest + STRIPE_OVERHEAD_BYTES : bytes;
}

bool layout_covers(const struct layout *layout, size_t node)
{
    const struct inventory *segments = &layout->segments[node];
    uint64_t needed = share_bytes(layout, node, layout->manifest.length), covered = 0;
    for (size_t i = 0; i < segments->count; i++) {
        const struct holding *segment = &segments->at[i];
        if (segment->part.first_row > covered / record_bytes(layout))
            break;
        covered = segment->part.first_row * record_bytes(layout);
        covered += min_u64(segment->handle.length, needed - covered);
    }
    return covered == needed;
}

size_t layout_stripe_length(const struct layout *layout, uint64_t stripe)
{
    const struct manifest *manifest = &layout->manifest;
    return min_u64(excess(manifest->length, stripe * manifest->stripe_bytes),
                   manifest->stripe_bytes);
}

bool layout_place(const struct layout *layout, uint64_t stripe, struct record_place *place)
{
    place->node = node_of(layout, stripe);
    const struct inventory *segments = &layout->segments[place->node];
    uint64_t row = stripe / layout->site.nodes.count;
    size_t after = segments->count;
    while (after && segments->at[after - 1].part.first_row > row)
        after--;
    if (!after)
        return false;
    const struct holding *segment = &segments->at[after - 1];
    place->handle = segment->handle;
    place->offset = (row - segment->part.first_row) * record_bytes(layout);
    return place->offset + layout_stripe_length(layout, stripe) + STRIPE_OVERHEAD_BYTES <=
           segment->handle.length;
}

static int allocate(struct site *site, struct holding *holding, uint64_t length,
                    struct sleet_error *error)
{
    const char *address = site->nodes.at[holding->node].address;
    int status = sleet_memory_allocate(site->memory, address, part_name_write(&holding->part).text,
                                       length, &holding->handle, error);
    if (status == SLEET_ERROR_QUOTA)
        return error_set(error, status,
                         "the quota on %s has no room for %" PRIu64 " more bytes; free a value, "
                         "or raise the node's --quota or --memory",
                         address, length);
    return site_note(site, holding->node, status);
}

int layout_allocate(struct layout *layout, struct holding *holding, uint64_t length,
                    struct sleet_error *error)
{
    int status = allocate(&layout->site, holding, length, error);
    if (status != SLEET_ERROR_QUOTA || reclaim_pool(&layout->site) < 0)
        return status;
    return allocate(&layout->site, holding, length, error);
}

static int add_segment(struct layout *layout, size_t node, uint64_t first_row, uint64_t length,
                       struct sleet_error *error)
{
    struct holding segment = {
        .part = site_part(&layout->site, PART_SEGMENT, &layout->manifest.generation), .node = node};
    segment.part.first_row = first_row;
    int status = layout_allocate(layout, &segment, length, error);
    if (status < 0)
        return status;
    status = inventory_add(&layout->segments[node], &segment, error);
    if (status < 0)
        site_free(&layout->site, &segment, NULL);
    return status;
}

int layout_reserve(struct layout *layout, uint64_t length, struct sleet_error *error)
{
    int status = SLEET_OK;
    for (size_t node = 0; status == SLEET_OK && node < layout->site.nodes.count; node++) {
        uint64_t bytes = share_bytes(layout, node, length);
        if (bytes)
            status = add_segment(layout, node, 0, bytes, error);
    }
    return status;
}

int layout_grow(struct layout *layout, uint64_t stripe, struct sleet_error *error)
{
    size_t node = node_of(layout, stripe);
    struct inventory *segments = &layout->segments[node];
    uint64_t row = stripe / layout->site.nodes.count;
    /* A reservation of less than one whole stripe has the name that the new segment needs. */
    if (segments->count && segments->at[segments->count - 1].part.first_row == row) {
        int status = site_free(&layout->site, &segments->at[--segments->count], error);
        if (status < 0)
            return status;
    }
    for (uint64_t rows = max_u64(row / GROWTH_DIVISOR, 1);; rows /= 2) {
        int status = add_segment(layout, node, row, rows * record_bytes(layout), error);
        if (status != SLEET_ERROR_QUOTA || rows == 1)
            return status;
    }
}
