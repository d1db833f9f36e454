/* Lists a pool's values. It passes every name, so it reclaims on its way. */
#include "base/error.h"
#include "memory/pool/locate.h"
#include "memory/pool/reclaim.h"
#include "memory/pool/state.h"

#include <stdlib.h>
#include <string.h>

struct row {
    char *name;
    uint64_t length;
    int status;
    struct sleet_error reason;
};

struct rows {
    struct row *at;
    size_t count;
};

/* Any manifest among the parts has the name. */
static void recover_name(struct layout *layout, const struct inventory *parts)
{
    for (const struct holding *held = parts->at; held < parts->at + parts->count; held++)
        if (held->part.kind != PART_SEGMENT &&
            site_read_manifest(&layout->site, held, &layout->manifest, NULL) == SLEET_OK)
            return;
    layout->manifest.name[0] = '\0';
}

static int add_row(struct rows *rows, struct layout *layout, const struct inventory *parts,
                   struct sleet_error *error)
{
    struct row row = {0};
    site_choose_name(&layout->site, parts->at->part.digest);
    int status = reclaim_parts(&layout->site, parts, false, error);
    if (status < 0)
        return status;
    row.status = locate_value(layout, &row.reason);
    switch (row.status) {
    case SLEET_OK:
        row.length = layout->manifest.length;
        break;
    case SLEET_ERROR_NOT_FOUND:
        return SLEET_OK;
    case SLEET_ERROR_DAMAGED:
    case SLEET_ERROR_MISMATCH:
    case SLEET_ERROR_UNSUPPORTED:
        recover_name(layout, parts);
        break;
    default:
        return error_set(error, row.status, "%s", row.reason.reason);
    }
    row.name = strdup(layout->manifest.name);
    if (!row.name)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    rows->at[rows->count++] = row;
    return SLEET_OK;
}

static int add_rows(sleet_pool *pool, struct rows *rows, struct layout *layout,
                    const struct inventory *parts, struct sleet_error *error)
{
    size_t name_count = 0;
    for (struct inventory name = {0}; inventory_next_group(parts, PART_NAME, &name);)
        name_count++;
    rows->at = calloc(name_count + 1, sizeof *rows->at);
    if (!rows->at)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    int status = SLEET_OK;
    for (struct inventory name = {0};
         status == SLEET_OK && inventory_next_group(parts, PART_NAME, &name);) {
        status = add_row(rows, layout, &name, error);
        keeper_renew_if_due(pool);
    }
    return status;
}

static int gather(sleet_pool *pool, struct rows *rows, struct sleet_error *error)
{
    struct layout layout = {0};
    struct inventory parts = {0};
    int status = pool_lock(pool, error);
    if (status < 0)
        return status;
    status = site_call(&layout.site, pool->memory, &pool->addresses, error);
    if (status == SLEET_OK)
        status = inventory_take(&parts, &layout.site, NULL, error);
    if (status == SLEET_OK)
        status = add_rows(pool, rows, &layout, &parts, error);
    pthread_mutex_unlock(&pool->lock);
    inventory_clear(&parts);
    layout_clear(&layout);
    return status;
}

static int compare_rows(const void *a, const void *b)
{
    return strcmp(((const struct row *)a)->name, ((const struct row *)b)->name);
}

int sleet_pool_list(sleet_pool *pool,
                    int (*visit)(void *context, const struct sleet_pool_entry *entry),
                    void *context, struct sleet_error *error)
{
    if (!pool || !visit)
        return error_set(error, SLEET_ERROR_INVALID, "a pointer is NULL");
    struct rows rows = {0};
    int status = gather(pool, &rows, error);
    if (rows.count)
        qsort(rows.at, rows.count, sizeof *rows.at, compare_rows);
    for (size_t i = 0; i < rows.count; i++) {
        const struct row *row = &rows.at[i];
        struct sleet_pool_entry entry = {.name = row->name,
                                         .reason = row->status < 0 ? row->reason.reason : NULL,
                                         .length = row->length,
                                         .status = row->status};
        if (status == SLEET_OK)
            status = visit(context, &entry);
        free(row->name);
    }
    free(rows.at);
    return status;
}
