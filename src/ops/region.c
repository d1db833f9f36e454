/* The table of regions, and the one place that decides whether a request may touch memory. */
#include "ops/region.h"

#include "transport/connection.h"

enum {
    REGION_FLAGS =
        SLEET_REGION_READ | SLEET_REGION_WRITE | SLEET_REGION_GIVEN_KEY | SLEET_REGION_WATCHED
};

static bool is_sound(const struct sleet_region *given)
{
    uint64_t last = excess(given->length, 1);
    return !(given->flags & ~(uint32_t)REGION_FLAGS) && (given->buffer || !given->length) &&
           last <= UINTPTR_MAX - (uintptr_t)given->buffer && last <= UINT64_MAX - given->origin;
}

static uint64_t draw_unused_key(struct engine *engine)
{
    for (;;) {
        uint64_t key = secret_draw(&engine->transport);
        if (!map_get(&engine->regions, key))
            return key;
    }
}

int engine_region_register(struct engine *engine, const struct sleet_region *given, uint64_t *key)
{
    if (!is_sound(given))
        return SLEET_ERROR_INVALID;
    uint64_t chosen = given->flags & SLEET_REGION_GIVEN_KEY ? given->key : draw_unused_key(engine);
    if (map_get(&engine->regions, chosen))
        return SLEET_ERROR_EXISTS;
    struct region *region = pool_take(&engine->pool, sizeof *region);
    if (!region || !map_put(&engine->regions, &engine->pool, chosen, region)) {
        pool_give(&engine->pool, region, sizeof *region);
        return SLEET_ERROR_NO_MEMORY;
    }
    *region = (struct region){.bytes = given->buffer,
                              .length = given->length,
                              .origin = given->origin,
                              .key = chosen,
                              .context = given->context,
                              .flags = given->flags,
                              .tenant = given->tenant};
    list_init(&region->users);
    *key = chosen;
    return SLEET_OK;
}

static void destroy(void *region, void *pool)
{
    access_revoke_all(region);
    pool_give(pool, region, sizeof(struct region));
}

int engine_region_deregister(struct engine *engine, uint64_t key)
{
    struct region *region = map_get(&engine->regions, key);
    if (!region)
        return SLEET_ERROR_NO_REGION;
    map_remove(&engine->regions, &engine->pool, key, region);
    destroy(region, &engine->pool);
    return SLEET_OK;
}

void region_destroy_all(struct engine *engine)
{
    map_drain(&engine->regions, &engine->pool, destroy, &engine->pool);
}

uint8_t region_rights_needed(const struct message_header *request)
{
    bool changes = request->kind == MESSAGE_WRITE ||
                   (request->kind == MESSAGE_ATOMIC && request->function != SLEET_LOAD);
    bool fetches = !changes || message_fetches(request);
    return (changes ? SLEET_REGION_WRITE : 0) | (fetches ? SLEET_REGION_READ : 0);
}

struct target region_locate(const struct peer *peer, const struct message_header *request)
{
    struct region *region = map_get(&peer->engine->regions, request->tag);
    /* Another tenant must not even learn that the key exists. */
    if (!region || region->tenant != peer->contact.tenant)
        return (struct target){.outcome = OUTCOME_NO_REGION};
    if (region_rights_needed(request) & ~region->flags)
        return (struct target){.outcome = OUTCOME_DENIED};
    uint64_t start = request->offset - region->origin;
    if (request->offset < region->origin || start > region->length ||
        request->length > region->length - start)
        return (struct target){.outcome = OUTCOME_OUT_OF_RANGE};
    uint8_t *memory = start ? region->bytes + start : region->bytes;
    if (request->kind == MESSAGE_ATOMIC && (uintptr_t)memory & (element_bytes(request->type) - 1))
        return (struct target){.outcome = OUTCOME_MISALIGNED};
    return (struct target){region, memory, OUTCOME_DONE};
}
