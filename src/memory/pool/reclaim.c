#include "memory/pool/reclaim.h"

#include "memory/client/for_pool.h"
#include "memory/pool/presence.h"

/* The head is looked at after the label, so a commit between the two cannot hide from both. */
static int check_unused(struct site *site, const struct generation *generation, bool *unused,
                        struct sleet_error *error)
{
    struct holding head;
    struct manifest manifest;
    int status = site_look_up_head(site, &head, error);
    *unused = status == SLEET_ERROR_NOT_FOUND;
    if (status < 0)
        return *unused ? SLEET_OK : status;
    status = site_read_manifest(site, &head, &manifest, error);
    /* Were the new head not on the disk yet, a crash could bring the old one back. */
    if (status == SLEET_OK && !generation_equals(&manifest.generation, generation)) {
        status = site_flush(site, &head, error);
        *unused = status == SLEET_OK;
    }
    /* A head that cannot be read may need any generation, and whoever frees one reclaims next. */
    bool undecided = status == SLEET_ERROR_NO_REGION || status == SLEET_ERROR_DAMAGED ||
                     status == SLEET_ERROR_UNSUPPORTED;
    return undecided ? SLEET_OK : status;
}

static int check_dead(struct site *site, const struct generation *generation, bool force,
                      bool *dead, struct sleet_error *error)
{
    struct part part = site_part(site, PART_LABEL, generation);
    struct holding label;
    *dead = false;
    int status = site_look_up(site, site->home, &part, &label, error);
    if (status == SLEET_OK) {
        if (!force && !presence_has_ended(site, &label))
            return SLEET_OK;
        status = site_note(
            site, site->home,
            client_free_named(site->memory, &label.handle, part_name_write(&part).text, error));
    }
    if (status < 0 && status != SLEET_ERROR_NOT_FOUND && status != SLEET_ERROR_NO_REGION)
        return status;
    return check_unused(site, generation, dead, error);
}

/* Goes on past a node that fails, and returns the first failure. */
static int free_kind(struct site *site, const struct inventory *parts, enum part_kind kind,
                     int status, struct sleet_error *error)
{
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->at[i].part.kind != kind)
            continue;
        int outcome = site_free(site, &parts->at[i], status < 0 ? NULL : error);
        status = status < 0 ? status : outcome;
    }
    return status;
}

/* Labels go last, so that what an interruption leaves still has a name. */
static int free_parts(struct site *site, const struct inventory *parts, int status,
                      struct sleet_error *error)
{
    status = free_kind(site, parts, PART_HEAD, status, error);
    status = free_kind(site, parts, PART_SEGMENT, status, error);
    return free_kind(site, parts, PART_LABEL, status, error);
}

int reclaim_parts(struct site *site, const struct inventory *parts, bool force,
                  struct sleet_error *error)
{
    int status = SLEET_OK;
    for (struct inventory group = {0};
         status == SLEET_OK && inventory_next_group(parts, PART_LABEL, &group);) {
        const struct part *part = &group.at->part;
        if (part->kind == PART_HEAD || part->fingerprint != site->fingerprint)
            continue;
        bool dead;
        status = check_dead(site, &part->generation, force, &dead, error);
        if (dead)
            status = free_parts(site, &group, status, error);
    }
    return status;
}

int reclaim_foreign(struct site *site, const struct inventory *parts, struct sleet_error *error)
{
    int status = SLEET_OK;
    for (struct inventory set = {0}; inventory_next_group(parts, PART_HEAD, &set);)
        if (set.at->part.fingerprint != site->fingerprint)
            status = free_parts(site, &set, status, error);
    return status;
}

static int reclaim_matching(struct site *site, const struct part *prefix)
{
    struct inventory parts;
    struct site other = *site;
    int status = inventory_take(&parts, &other, prefix, NULL);
    for (struct inventory name = {0};
         status == SLEET_OK && inventory_next_group(&parts, PART_NAME, &name);) {
        site_choose_name(&other, name.at->part.digest);
        status = reclaim_parts(&other, &name, false, NULL);
    }
    inventory_clear(&parts);
    site->lost_nodes = other.lost_nodes;
    return status;
}

int reclaim_name(struct site *site)
{
    struct part prefix = site_part(site, PART_NAME, NULL);
    return reclaim_matching(site, &prefix);
}

int reclaim_pool(struct site *site)
{
    return reclaim_matching(site, NULL);
}
