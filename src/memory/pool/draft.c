#include "memory/pool/draft.h"

#include "base/error.h"
#include "memory/pool/locate.h"
#include "memory/pool/presence.h"
#include "memory/pool/reclaim.h"

static int explain(sleet_value *value, size_t node, int status, struct sleet_error *error)
{
    if (status == SLEET_ERROR_NO_REGION)
        return locate_explain_loss(&value->layout, node, false, error);
    return site_note(&value->layout.site, node, status);
}

/* It leaves the lease alone. */
static int write_manifest(sleet_value *value, const struct holding *label,
                          struct sleet_error *error)
{
    uint8_t bytes[MOST_MANIFEST_BYTES];
    size_t length = manifest_write(&value->layout.manifest, bytes);
    int status = sleet_memory_write(value->layout.site.memory, &label->handle, LEASE_BYTES,
                                    bytes + LEASE_BYTES, length - LEASE_BYTES, error);
    return explain(value, label->node, status, error);
}

static int add_label(sleet_value *value, size_t node, struct sleet_error *error)
{
    struct layout *layout = &value->layout;
    uint8_t bytes[MOST_MANIFEST_BYTES];
    struct holding label = {
        .part = site_part(&layout->site, PART_LABEL, &layout->manifest.generation), .node = node};
    int status = layout_allocate(layout, &label, manifest_write(&layout->manifest, bytes), error);
    if (status == SLEET_OK)
        status = inventory_add(&value->labels, &label, error);
    return status < 0 ? status : write_manifest(value, &label, error);
}

/* Two puts of a name whose lists of nodes overlap each write their labels before they look for the
 * other's, so at least one of them sees the other. */
static int make_way(sleet_value *value, struct sleet_error *error)
{
    struct site *site = &value->layout.site;
    int status = inventory_take_name(&value->found, site, error);
    if (status == SLEET_OK)
        status = locate_foreign(site, &value->found, error);
    if (status < 0 && status != SLEET_ERROR_DAMAGED)
        return status;
    return reclaim_parts(site, &value->found, false, error);
}

int draft_begin(sleet_value *value, uint64_t expected_length, struct sleet_error *error)
{
    struct layout *layout = &value->layout;
    const struct site *site = &layout->site;
    layout->manifest.stripe_bytes = POOL_STRIPE_BYTES;
    layout->manifest.nodes = site->nodes;
    value->presence = presence_begin(&layout->manifest.generation, error);
    int status = value->presence < 0 ? value->presence : keeper_start(value->pool, error);
    for (size_t i = 0; status == SLEET_OK && i < site->nodes.count; i++)
        status = add_label(value, (site->home + i) % site->nodes.count, error);
    if (status < 0)
        return status;
    layout->head = value->labels.at[0];
    status = make_way(value, error);
    return status < 0 ? status : layout_reserve(layout, expected_length, error);
}

static int flush_each(sleet_value *value, const struct inventory *regions,
                      struct sleet_error *error)
{
    int status = SLEET_OK;
    for (size_t i = 0; status == SLEET_OK && i < regions->count; i++) {
        const struct holding *region = &regions->at[i];
        status =
            explain(value, region->node, site_flush(&value->layout.site, region, error), error);
        keeper_renew_if_due(value->pool);
    }
    return status;
}

static int make_durable(sleet_value *value, struct sleet_error *error)
{
    struct layout *layout = &value->layout;
    int status = window_drain(value, error);
    if (status == SLEET_OK)
        status = write_manifest(value, &layout->head, error);
    for (size_t node = 0; status == SLEET_OK && node < layout->site.nodes.count; node++)
        status = flush_each(value, &layout->segments[node], error);
    if (status == SLEET_OK)
        status = flush_each(value, &value->labels, error);
    /* A node that came back from a power cut would flush, with success, what it has lost. */
    for (size_t node = 0; status == SLEET_OK && node < layout->site.nodes.count; node++)
        status = site_check_running(&layout->site, node, error);
    return status;
}

static int report_doubt(sleet_value *value, int status, const struct sleet_error *cause,
                        struct sleet_error *error)
{
    value->stage = VALUE_IN_DOUBT;
    return error_set(error, status, "outcome unknown, so the name has the old value or the new: %s",
                     cause->reason);
}

/* The last put to get here wins. A turn is lost only to another's success. */
static int become_head(sleet_value *value, struct sleet_error *error)
{
    struct layout *layout = &value->layout;
    struct site *site = &layout->site;
    struct sleet_error cause;
    int status;
    do {
        struct holding old;
        status = site_look_up_head(site, &old, error);
        if (status < 0 && status != SLEET_ERROR_NOT_FOUND)
            return status;
        status =
            sleet_memory_rename(site->memory, &layout->head.handle, part_name_write(&old.part).text,
                                status == SLEET_OK ? &old.handle : NULL, &cause);
    } while (status == SLEET_ERROR_EXISTS);
    if (status == SLEET_ERROR_NO_REGION)
        return explain(value, site->home, status, error);
    if (status == SLEET_OK)
        status = site_flush(site, &layout->head, &cause);
    /* A head that has gone by now was replaced or freed in its turn. */
    if (status == SLEET_OK ||
        (status == SLEET_ERROR_NO_REGION && !site_node_has_restarted(site, site->home)))
        return SLEET_OK;
    return report_doubt(value, site_note(site, site->home, status), &cause, error);
}

int draft_commit(sleet_value *value, struct sleet_error *error)
{
    int status = make_durable(value, error);
    if (status == SLEET_OK)
        status = become_head(value, error);
    if (status < 0)
        return status;
    value->stage = VALUE_COMMITTED;
    /* The put has succeeded, and what these cannot free is left for a later one. */
    reclaim_foreign(&value->layout.site, &value->found, NULL);
    reclaim_name(&value->layout.site);
    return SLEET_OK;
}

static void free_each(struct site *site, const struct inventory *regions)
{
    for (size_t i = 0; i < regions->count; i++)
        site_free(site, &regions->at[i], NULL);
}

void draft_discard(sleet_value *value)
{
    struct layout *layout = &value->layout;
    for (size_t node = 0; node < layout->site.nodes.count; node++)
        free_each(&layout->site, &layout->segments[node]);
    free_each(&layout->site, &value->labels);
}
