#include "memory/pool/locate.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

/* Each further try means that another client's put or free has succeeded meanwhile. */
enum { MOST_TRIES = 100 };

static bool has_store(const struct pool_nodes *nodes, uint64_t store_id)
{
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->at[i].store_id == store_id)
            return true;
    return false;
}

/* The first of `nodes` that is not among `others`, as a store or, if `by_address`, at its address
 * either. */
static const struct pool_node *find_stranger(const struct pool_nodes *nodes,
                                             const struct pool_nodes *others, bool by_address)
{
    for (const struct pool_node *node = nodes->at; node < nodes->at + nodes->count; node++) {
        bool known = has_store(others, node->store_id);
        for (size_t i = 0; by_address && i < others->count; i++)
            known |= strcmp(others->at[i].address, node->address) == 0 &&
                     !has_store(nodes, others->at[i].store_id);
        if (!known)
            return node;
    }
    return NULL;
}

static int report_restart(const struct pool_node *node, struct sleet_error *error)
{
    return error_set(error, SLEET_ERROR_DAMAGED,
                     "%s has restarted without its memory, so its part of the value is lost",
                     node->address);
}

#define OTHER_NODES "the value was put with another list of nodes: "

static int compare_nodes(const struct pool_nodes *listed, const struct pool_nodes *stored,
                         struct sleet_error *error)
{
    const struct pool_node *missing = find_stranger(stored, listed, true);
    const struct pool_node *extra = find_stranger(listed, stored, true);
    if (missing && extra)
        return error_set(error, SLEET_ERROR_MISMATCH, OTHER_NODES "it has %s, and not %s",
                         missing->address, extra->address);
    if (missing)
        return error_set(error, SLEET_ERROR_MISMATCH,
                         OTHER_NODES "%s is one of its %zu, and is missing from this list",
                         missing->address, stored->count);
    if (extra)
        return error_set(error, SLEET_ERROR_MISMATCH, OTHER_NODES "%s is not one of its %zu",
                         extra->address, stored->count);
    const struct pool_node *restarted = find_stranger(stored, listed, false);
    return restarted ? report_restart(restarted, error) : SLEET_OK;
}

/* One manifest that can be read speaks for all the parts of a set of nodes. A blank one is that of
 * a put which has only begun, and which will see our labels when it looks. */
static int judge_set(struct site *site, const struct inventory *parts, struct sleet_error *error)
{
    int verdict = SLEET_OK;
    for (const struct holding *held = parts->at; held < parts->at + parts->count; held++) {
        if (held->part.kind == PART_SEGMENT)
            continue;
        struct manifest manifest;
        int status = site_read_manifest(site, held, &manifest, error);
        if (status == SLEET_OK)
            return compare_nodes(&site->nodes, &manifest.nodes, error);
        if (status == SLEET_ERROR_DAMAGED)
            verdict = SLEET_ERROR_MISMATCH;
        else if (status != SLEET_ERROR_NOT_FOUND && status != SLEET_ERROR_NO_REGION)
            return status;
    }
    if (verdict == SLEET_OK)
        return SLEET_OK;
    return error_set(error, verdict, OTHER_NODES "damage on %s hides which",
                     site->nodes.at[parts->at->node].address);
}

int locate_foreign(struct site *site, const struct inventory *parts, struct sleet_error *error)
{
    int verdict = SLEET_OK;
    for (struct inventory set = {0}; inventory_next_group(parts, PART_HEAD, &set);) {
        if (set.at->part.fingerprint == site->fingerprint)
            continue;
        struct sleet_error reason;
        int status = judge_set(site, &set, &reason);
        if (status < 0)
            verdict = error_set(error, status, "%s", reason.reason);
        if (status < 0 && status != SLEET_ERROR_DAMAGED)
            break;
    }
    return verdict;
}

int locate_report_absence(struct site *site, struct sleet_error *error)
{
    if (site_node_has_restarted(site, site->home))
        return report_restart(&site->nodes.at[site->home], error);
    char list[SLEET_REASON_BYTES];
    size_t length = 0;
    for (size_t i = 0; i < site->nodes.count && length < sizeof list; i++)
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%s", i ? ", " : "",
                                   site->nodes.at[i].address);
    return error_set(error, SLEET_ERROR_NOT_FOUND, "no value of that name is on %s", list);
}

static int explain_absence(struct site *site, struct sleet_error *error)
{
    struct inventory parts;
    int status = inventory_take_name(&parts, site, error);
    if (status == SLEET_OK)
        status = locate_foreign(site, &parts, error);
    inventory_clear(&parts);
    return status < 0 ? status : locate_report_absence(site, error);
}

/* Returns SLEET_ERROR_NO_REGION if the head that the layout has is the head no longer. */
static int check_head(struct layout *layout, struct sleet_error *error)
{
    struct holding head;
    int status = site_look_up_head(&layout->site, &head, error);
    if (status == SLEET_ERROR_NOT_FOUND ||
        (status == SLEET_OK && head.handle.key != layout->head.handle.key))
        return error_set(error, SLEET_ERROR_NO_REGION,
                         "the value was replaced or freed while it was being read");
    return status;
}

int locate_explain_loss(struct layout *layout, size_t node, bool committed,
                        struct sleet_error *error)
{
    const struct pool_node *loser = &layout->site.nodes.at[node];
    if (site_node_has_restarted(&layout->site, node))
        return report_restart(loser, error);
    if (!committed)
        return error_set(error, SLEET_ERROR_NO_REGION,
                         "the unfinished value is gone from %s: it was freed by force, or taken "
                         "for abandoned after a long silence",
                         loser->address);
    int status = check_head(layout, error);
    if (status < 0)
        return status;
    return error_set(error, SLEET_ERROR_DAMAGED, "part of the value is missing from %s",
                     loser->address);
}

static int try_to_locate(struct layout *layout, struct sleet_error *error)
{
    struct site *site = &layout->site;
    int status = site_look_up_head(site, &layout->head, error);
    if (status == SLEET_ERROR_NOT_FOUND)
        return explain_absence(site, error);
    if (status == SLEET_OK)
        status = site_read_manifest(site, &layout->head, &layout->manifest, error);
    if (status == SLEET_OK)
        status = layout_find_segments(layout, error);
    for (size_t node = 0; status == SLEET_OK && node < site->nodes.count; node++)
        if (!layout_covers(layout, node))
            status = locate_explain_loss(layout, node, true, error);
    return status;
}

int locate_value(struct layout *layout, struct sleet_error *error)
{
    int status = SLEET_ERROR_NO_REGION;
    for (int tries = 0; status == SLEET_ERROR_NO_REGION && tries < MOST_TRIES; tries++) {
        layout_clear(layout);
        status = try_to_locate(layout, error);
    }
    return status;
}
