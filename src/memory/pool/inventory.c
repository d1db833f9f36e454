#include "memory/pool/inventory.h"

#include "base/error.h"

#include <stdlib.h>

struct listing {
    struct inventory *inventory;
    size_t node;
    struct sleet_error *error;
};

int inventory_add(struct inventory *inventory, const struct holding *holding,
                  struct sleet_error *error)
{
    if (inventory->count == inventory->room) {
        size_t room = 2 * inventory->room + 4;
        struct holding *grown = reallocarray(inventory->at, room, sizeof *grown);
        if (!grown)
            return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
        inventory->at = grown;
        inventory->room = room;
    }
    inventory->at[inventory->count++] = *holding;
    return SLEET_OK;
}

void inventory_clear(struct inventory *inventory)
{
    free(inventory->at);
    *inventory = (struct inventory){0};
}

static int take_region(void *context, const char *name, const struct sleet_handle *handle)
{
    const struct listing *listing = context;
    struct holding holding = {.node = listing->node, .handle = *handle};
    if (!part_name_read(name, &holding.part))
        return SLEET_OK;
    return inventory_add(listing->inventory, &holding, listing->error);
}

/* Compares the names as far as that of a `kind` goes. */
static int compare_parts(const struct part *a, const struct part *b, enum part_kind kind)
{
    const struct {
        enum part_kind from;
        uint64_t a, b;
    } fields[] = {
        {PART_NAME, a->digest.words[0], b->digest.words[0]},
        {PART_NAME, a->digest.words[1], b->digest.words[1]},
        {PART_HEAD, a->fingerprint, b->fingerprint},
        {PART_LABEL, a->kind > PART_HEAD, b->kind > PART_HEAD},
        {PART_LABEL, a->generation.started_s, b->generation.started_s},
        {PART_LABEL, a->generation.scope, b->generation.scope},
        {PART_LABEL, a->generation.nonce, b->generation.nonce},
        {PART_SEGMENT, a->kind, b->kind},
        {PART_SEGMENT, a->first_row, b->first_row},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(fields) && fields[i].from <= kind; i++)
        if (fields[i].a != fields[i].b)
            return fields[i].a < fields[i].b ? -1 : 1;
    return 0;
}

static int compare_holdings(const void *a, const void *b)
{
    return compare_parts(&((const struct holding *)a)->part, &((const struct holding *)b)->part,
                         PART_SEGMENT);
}

int inventory_take(struct inventory *inventory, struct site *site, const struct part *prefix,
                   struct sleet_error *error)
{
    *inventory = (struct inventory){0};
    struct part_name name = prefix ? part_name_write(prefix) : (struct part_name){PART_PREFIX};
    for (size_t node = 0; node < site->nodes.count; node++) {
        struct listing listing = {inventory, node, error};
        int status = sleet_memory_list(site->memory, site->nodes.at[node].address, name.text,
                                       take_region, &listing, error);
        if (status < 0)
            return site_note(site, node, status);
    }
    if (inventory->count)
        qsort(inventory->at, inventory->count, sizeof *inventory->at, compare_holdings);
    return SLEET_OK;
}

int inventory_take_name(struct inventory *inventory, struct site *site, struct sleet_error *error)
{
    struct part prefix = site_part(site, PART_NAME, NULL);
    return inventory_take(inventory, site, &prefix, error);
}

bool inventory_next_group(const struct inventory *whole, enum part_kind kind,
                          struct inventory *group)
{
    size_t first = group->at ? (size_t)(group->at - whole->at) + group->count : 0;
    if (first == whole->count)
        return false;
    *group = (struct inventory){.at = whole->at + first, .count = 1};
    while (first + group->count < whole->count &&
           compare_parts(&group->at->part, &group->at[group->count].part, kind) == 0)
        group->count++;
    return true;
}
