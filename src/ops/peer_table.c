/* Peers by handle. A handle is a slot's index and a count of the slot's uses, so an old handle
 * never reaches a new peer. */
#include "ops/state.h"

#include "transport/tenant.h"
#include "wire/name.h"

struct peer_slot {
    struct peer *peer;
    uint32_t generation;
    uint32_t next_free;
    struct address last_address; /* to name a peer that has gone in an error */
};

/* A slot lies free until this many more have been freed, which keeps its address on record. */
enum { RESTING_SLOTS = 64 };

static bool grow(struct peer_table *table, struct pool *pool)
{
    uint32_t capacity = table->capacity ? table->capacity * 2 : 4;
    struct peer_slot *slots = pool_take_zeroed(pool, capacity * sizeof *slots);
    if (!slots)
        return false;
    if (table->used)
        memcpy(slots, table->slots, table->used * sizeof *slots);
    pool_give(pool, table->slots, table->capacity * sizeof *slots);
    table->slots = slots;
    table->capacity = capacity;
    return true;
}

static struct peer_slot *take_slot(struct peer_table *table, struct pool *pool)
{
    if (table->free_count > RESTING_SLOTS) {
        struct peer_slot *slot = &table->slots[table->first_free];
        table->first_free = slot->next_free;
        table->free_count--;
        return slot;
    }
    return table->used < table->capacity || grow(table, pool) ? &table->slots[table->used++] : NULL;
}

static bool is_full(const struct engine *engine)
{
    /* The endpoint itself has a slot too. */
    return engine->peers.used - engine->peers.free_count > engine->config.max_peers;
}

struct peer *peer_create(struct engine *engine)
{
    struct peer *peer = is_full(engine) ? NULL : pool_take_zeroed(&engine->pool, sizeof *peer);
    struct peer_slot *slot = peer ? take_slot(&engine->peers, &engine->pool) : NULL;
    if (!slot) {
        pool_give(&engine->pool, peer, sizeof *peer);
        return NULL;
    }
    slot->peer = peer;
    slot->generation = slot->generation == UINT32_MAX ? 1 : slot->generation + 1;
    peer->engine = engine;
    peer->handle = (uint64_t)slot->generation << 32 | (uint64_t)(slot - engine->peers.slots);
    peer->shown_handle = peer->handle;
    peer->awaiting_answer.seed = engine->transport.map_seed;
    peer->accesses.seed = engine->transport.map_seed;
    peer->incoming.seed = engine->transport.map_seed;
    struct list *lists[] = {&peer->unsettled_link, &peer->waiting,          &peer->sending,
                            &peer->unconfirmed,    &peer->posted,           &peer->unexpected,
                            &peer->filling,        &peer->credit.short_link};
    for (size_t index = 0; index < ARRAY_LENGTH(lists); index++)
        list_init(lists[index]);
    /* If nothing comes to use it, settling frees it. */
    peer_touch(peer);
    return peer;
}

void peer_free(struct peer *peer)
{
    struct engine *engine = peer->engine;
    struct peer_table *table = &engine->peers;
    uint32_t index = (uint32_t)peer->handle;
    table->slots[index].peer = NULL;
    table->slots[index].last_address = identity_address(&peer->contact.identity);
    *(table->free_count++ ? &table->slots[table->last_free].next_free : &table->first_free) = index;
    table->last_free = index;
    contact_unregister(&engine->transport, &peer->contact);
    list_remove(&peer->unsettled_link);
    list_remove(&peer->credit.short_link);
    pool_give(&engine->pool, peer, sizeof *peer);
}

static const struct peer_slot *slot_of(const struct engine *engine, sleet_peer handle)
{
    uint32_t index = (uint32_t)handle;
    if (index >= engine->peers.used || engine->peers.slots[index].generation != handle >> 32)
        return NULL;
    return &engine->peers.slots[index];
}

struct peer *peer_resolve(const struct engine *engine, sleet_peer handle)
{
    const struct peer_slot *slot = slot_of(engine, handle);
    struct peer *peer = slot ? slot->peer : NULL;
    while (peer && peer->contact.alias_of)
        peer = peer_of(peer->contact.alias_of);
    return peer;
}

struct peer *peer_next(const struct engine *engine, uint32_t *cursor)
{
    while (*cursor < engine->peers.used)
        if (engine->peers.slots[(*cursor)++].peer)
            return engine->peers.slots[*cursor - 1].peer;
    return NULL;
}

void peer_table_destroy(struct engine *engine)
{
    uint32_t cursor = 0;
    for (struct peer *peer; (peer = peer_next(engine, &cursor));)
        peer_free(peer);
    pool_give(&engine->pool, engine->peers.slots,
              engine->peers.capacity * sizeof(struct peer_slot));
}

int engine_tenant_add_peer(struct engine *engine, sleet_tenant tenant,
                           const struct identity *identity, sleet_peer *handle)
{
    if (!tenant_exists(&engine->transport, tenant))
        return SLEET_ERROR_NOT_FOUND;
    struct contact *known = contact_find(&engine->transport, tenant, identity);
    struct peer *peer = known ? peer_of(known) : peer_create(engine);
    if (!peer)
        return is_full(engine) ? SLEET_ERROR_LIMIT : SLEET_ERROR_NO_MEMORY;
    peer->contact.tenant = tenant;
    if (!known && !contact_register(&engine->transport, &peer->contact, identity))
        return SLEET_ERROR_NO_MEMORY;
    /* An address stands for whoever listens there, now or after a restart. */
    if (!identity->endpoint_id && peer != engine->self) {
        peer->contact.pinned = false;
        peer->departed = false;
    }
    peer->additions++;
    peer->shown_handle = peer->handle;
    peer_touch(peer);
    *handle = peer->handle;
    return SLEET_OK;
}

int engine_peer_remove(struct engine *engine, sleet_peer handle)
{
    const struct peer_slot *slot = slot_of(engine, handle);
    if (!slot || !slot->peer || !slot->peer->additions)
        return SLEET_ERROR_UNKNOWN_PEER;
    slot->peer->additions--;
    peer_touch(slot->peer);
    return SLEET_OK;
}

int engine_peer_query(struct engine *engine, sleet_peer handle, struct sleet_peer_status *status)
{
    const struct peer *peer = peer_resolve(engine, handle);
    if (!peer)
        return SLEET_ERROR_UNKNOWN_PEER;
    *status = (struct sleet_peer_status){.size = sizeof *status, .connected = peer == engine->self};
    name_write(&status->name, &peer->contact.identity);
    status->tenant = peer->contact.tenant;
    contact_describe(&peer->contact, status);
    return SLEET_OK;
}

struct contact *engine_contact(const struct engine *engine, sleet_peer handle)
{
    struct peer *peer = peer_resolve(engine, handle);
    return peer ? &peer->contact : NULL;
}

bool engine_peer_address(const struct engine *engine, sleet_peer handle, struct address *address)
{
    const struct peer_slot *slot = slot_of(engine, handle);
    if (slot)
        *address =
            slot->peer ? identity_address(&slot->peer->contact.identity) : slot->last_address;
    return slot;
}
