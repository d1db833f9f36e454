/* The public calls on a pool, but for its listing. */
#include "base/error.h"
#include "memory/client/for_pool.h"
#include "memory/pool/locate.h"
#include "memory/pool/reclaim.h"
#include "memory/pool/state.h"

#include <stdlib.h>
#include <string.h>

int sleet_pool_open(const sleet_options *options, const char *nodes, sleet_pool **pool,
                    struct sleet_error *error)
{
    if (!nodes || !pool)
        return error_set(error, SLEET_ERROR_INVALID, "a pointer is NULL");
    *pool = NULL;
    sleet_pool *opened = calloc(1, sizeof *opened);
    if (!opened)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    int status = address_list_parse(nodes, &opened->addresses, error);
    if (status == SLEET_OK)
        status = sleet_memory_open(options, &opened->memory, error);
    if (status < 0) {
        free(opened);
        return status;
    }
    pthread_mutex_init(&opened->lock, NULL);
    *pool = opened;
    return SLEET_OK;
}

void sleet_pool_close(sleet_pool *pool)
{
    if (!pool)
        return;
    if (client_is_inherited(pool->memory)) {
        sleet_memory_close(pool->memory);
        return;
    }
    keeper_stop(pool);
    sleet_memory_close(pool->memory);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

int pool_lock(sleet_pool *pool, struct sleet_error *error)
{
    if (client_is_inherited(pool->memory))
        return error_set(error, SLEET_ERROR_FORKED,
                         "the pool belongs to the parent process; open another in the child");
    pthread_mutex_lock(&pool->lock);
    return SLEET_OK;
}

int pool_find_site(sleet_pool *pool, const char *name, struct site *site, struct sleet_error *error)
{
    if (!name || !*name)
        return error_set(error, SLEET_ERROR_INVALID, "a value's name cannot be empty");
    if (strlen(name) > SLEET_MAX_VALUE_NAME_BYTES)
        return error_set(error, SLEET_ERROR_LIMIT, "a value's name has at most %d bytes",
                         SLEET_MAX_VALUE_NAME_BYTES);
    int status = site_call(site, pool->memory, &pool->addresses, error);
    if (status == SLEET_OK)
        site_choose_name(site, name_digest_of(name));
    return status;
}

/* `parts` were listed before. Those of a put that has begun since are left to it. */
static int free_name(struct site *site, const struct inventory *parts, bool force,
                     struct sleet_error *error)
{
    int foreign = force ? SLEET_OK : locate_foreign(site, parts, error);
    if (foreign < 0 && foreign != SLEET_ERROR_DAMAGED)
        return foreign;
    struct holding head;
    int status = site_look_up_head(site, &head, error);
    bool existed = status == SLEET_OK || foreign < 0 || (force && parts->count);
    if (status == SLEET_OK)
        status = site_free(site, &head, error);
    if (status == SLEET_OK || status == SLEET_ERROR_NOT_FOUND)
        status = reclaim_parts(site, parts, force, error);
    if (status == SLEET_OK && (force || foreign < 0))
        status = reclaim_foreign(site, parts, error);
    return status < 0 || existed ? status : locate_report_absence(site, error);
}

int sleet_pool_free(sleet_pool *pool, const char *name, uint32_t flags, struct sleet_error *error)
{
    if (!pool || flags & ~(uint32_t)SLEET_POOL_FORCE)
        return error_set(error, SLEET_ERROR_INVALID, "the pool is NULL, or a flag is unknown");
    struct site site;
    struct inventory parts = {0};
    int status = pool_lock(pool, error);
    if (status < 0)
        return status;
    status = pool_find_site(pool, name, &site, error);
    if (status == SLEET_OK)
        status = inventory_take_name(&parts, &site, error);
    if (status == SLEET_OK)
        status = free_name(&site, &parts, flags & SLEET_POOL_FORCE, error);
    pthread_mutex_unlock(&pool->lock);
    inventory_clear(&parts);
    return status;
}
