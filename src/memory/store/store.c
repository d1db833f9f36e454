/* The rules of a store. Each change does all that can fail, then is logged, then takes effect. */
#include "memory/store/store.h"

#include "base/error.h"
#include "memory/store/journal.h"
#include "wire/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct store {
    struct conduit conduit;
    uint64_t capacity_bytes;
    struct map tenants; /* the accounts that are attached */
    struct catalogue catalogue;
    struct arena arena;
    struct journal journal;
};

/* Tenants see the ID, and must not learn the seed from it. */
static uint64_t make_store_id(uint64_t seed)
{
    static const char PURPOSE[] = "store ID";
    uint8_t digest[HASH_BYTES];
    hash_pair(PURPOSE, sizeof PURPOSE, &seed, sizeof seed, digest);
    struct reader reader = reader_over(digest, sizeof digest);
    return read_u64(&reader);
}

int store_open(const struct store_setup *setup, struct conduit conduit, struct store **opened,
               struct sleet_error *error)
{
    *opened = NULL;
    if (setup->capacity_bytes > STORE_MAX_CAPACITY_BYTES)
        return error_set(error, SLEET_ERROR_LIMIT, "a memory node holds at most 16TiB");
    struct store *store = malloc(sizeof *store);
    if (!store)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    *store = (struct store){.conduit = conduit,
                            .capacity_bytes = setup->capacity_bytes,
                            .tenants.seed = setup->seed,
                            .arena.descriptor = -1,
                            .journal = {.arena = &store->arena,
                                        .catalogue = &store->catalogue,
                                        .header.store_id = make_store_id(setup->seed)}};
    catalogue_init(&store->catalogue, setup->seed);
    int status = SLEET_OK;
    if (setup->path)
        status = journal_open(&store->journal, setup, error);
    else if (!arena_map(&store->arena, 0, setup->capacity_bytes))
        status = error_set(error, SLEET_ERROR_NO_MEMORY, "cannot map the node's memory: %s",
                           strerror(errno));
    if (status < 0)
        store_close(store);
    else
        *opened = store;
    return status;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    map_drain(&store->tenants, &store->catalogue.pool, NULL, NULL);
    catalogue_free(&store->catalogue);
    arena_unmap(&store->arena);
    if (store->arena.descriptor >= 0)
        close(store->arena.descriptor);
    free(store);
}

/* Opens a region to its tenant's peers, under its own key or under a new one. */
static int expose(struct store *store, struct entry *entry, bool has_key)
{
    entry->region.bytes = store->arena.base + entry->extent.range.start;
    struct sleet_region region = {.size = sizeof region,
                                  .buffer = entry->region.bytes,
                                  .length = entry->region.length,
                                  .key = entry->region.key,
                                  .flags = SLEET_REGION_READ | SLEET_REGION_WRITE |
                                           (has_key ? SLEET_REGION_GIVEN_KEY : 0),
                                  .tenant = entry->account->tenant};
    return CONDUIT_CALL(&store->conduit, region_register, &region, &entry->region.key);
}

static void withdraw(struct store *store, const struct entry *entry)
{
    CONDUIT_CALL(&store->conduit, region_deregister, entry->region.key);
}

static struct entry *first_entry(const struct account *account)
{
    return account_seek(account, "", false);
}

static struct entry *next_entry(const struct entry *entry)
{
    return account_seek(entry->account, entry->region.name, true);
}

/* `end` is the first entry that was not exposed, or NULL. */
static void detach_account(struct store *store, struct account *account, const struct entry *end)
{
    for (struct entry *entry = first_entry(account); entry != end; entry = next_entry(entry))
        withdraw(store, entry);
    map_remove(&store->tenants, &store->catalogue.pool, account->tenant, account);
    account->attached = false;
}

int store_attach(struct store *store, sleet_tenant tenant, uint64_t key_id, uint64_t quota_bytes)
{
    struct account *account = catalogue_account(&store->catalogue, key_id);
    if (!account)
        return SLEET_ERROR_NO_MEMORY;
    account->quota_bytes = min_u64(quota_bytes, store->capacity_bytes);
    if (account->attached && account->tenant == tenant)
        return SLEET_OK;
    store_detach(store, tenant);
    if (account->attached)
        detach_account(store, account, NULL);
    if (!map_put(&store->tenants, &store->catalogue.pool, tenant, account))
        return SLEET_ERROR_NO_MEMORY;
    account->tenant = tenant;
    account->attached = true;
    for (struct entry *entry = first_entry(account); entry; entry = next_entry(entry)) {
        int status = expose(store, entry, true);
        if (status < 0) {
            detach_account(store, account, entry);
            return status;
        }
    }
    return SLEET_OK;
}

void store_detach(struct store *store, sleet_tenant tenant)
{
    struct account *account = map_get(&store->tenants, tenant);
    if (account)
        detach_account(store, account, NULL);
}

static struct entry *find_entry(const struct store *store, sleet_tenant tenant, uint64_t key)
{
    struct entry *entry = map_get(&store->catalogue.entries, key);
    return entry && entry->account->attached && entry->account->tenant == tenant ? entry : NULL;
}

const struct stored_region *store_find(const struct store *store, sleet_tenant tenant, uint64_t key)
{
    const struct entry *entry = find_entry(store, tenant, key);
    return entry ? &entry->region : NULL;
}

const struct stored_region *store_seek(const struct store *store, sleet_tenant tenant,
                                       const char *name, bool after)
{
    const struct account *account = map_get(&store->tenants, tenant);
    const struct entry *entry = account ? account_seek(account, name, after) : NULL;
    return entry ? &entry->region : NULL;
}

static int check_name(const char *name)
{
    if (!name[0])
        return SLEET_ERROR_INVALID;
    return strlen(name) > SLEET_MAX_REGION_NAME_BYTES ? SLEET_ERROR_LIMIT : SLEET_OK;
}

static int check_room(const struct store *store, const struct account *account, uint64_t length)
{
    uint64_t room = min_u64(excess(account->quota_bytes, account->used_bytes),
                            excess(store->capacity_bytes, store->catalogue.used_bytes));
    if (length > room || arena_round(length) > room)
        return SLEET_ERROR_QUOTA;
    return account->region_count < STORE_MAX_TENANT_REGIONS ? SLEET_OK : SLEET_ERROR_LIMIT;
}

/* The conduit draws the key, but does not know those of tenants that are not attached. */
static int expose_with_new_key(struct store *store, struct entry *entry)
{
    int status;
    while ((status = expose(store, entry, false)) == SLEET_OK &&
           map_get(&store->catalogue.entries, entry->region.key))
        withdraw(store, entry);
    return status;
}

/* Of an entry that has its memory. */
static int publish(struct store *store, struct entry *entry)
{
    int status = expose_with_new_key(store, entry);
    if (status < 0)
        return status;
    struct log_record record = journal_record_of(entry);
    if (!catalogue_add(&store->catalogue, entry))
        status = SLEET_ERROR_NO_MEMORY;
    else if ((status = journal_append(&store->journal, &record)) < 0)
        catalogue_remove(&store->catalogue, entry);
    if (status < 0)
        withdraw(store, entry);
    return status;
}

static int provide(struct store *store, struct entry *entry)
{
    int status = journal_make_room(&store->journal);
    if (status == SLEET_OK)
        status = journal_take(&store->journal, &entry->extent, entry->region.length);
    if (status < 0)
        return status;
    status = publish(store, entry);
    if (status < 0)
        journal_give(&store->journal, &entry->extent);
    return status;
}

int store_allocate(struct store *store, sleet_tenant tenant, const char *name, uint64_t length,
                   const struct stored_region **region)
{
    struct account *account = map_get(&store->tenants, tenant);
    int status = check_name(name);
    if (status < 0)
        return status;
    if (!account)
        return SLEET_ERROR_QUOTA;
    status =
        account_look_up(account, name) ? SLEET_ERROR_EXISTS : check_room(store, account, length);
    if (status < 0)
        return status;
    struct entry *entry = entry_new(account, name, length);
    if (!entry)
        return SLEET_ERROR_NO_MEMORY;
    status = provide(store, entry);
    if (status < 0)
        entry_free(entry);
    else
        *region = &entry->region;
    return status;
}

static void destroy(struct store *store, struct entry *entry)
{
    withdraw(store, entry);
    catalogue_remove(&store->catalogue, entry);
    journal_give(&store->journal, &entry->extent);
    entry_free(entry);
}

int store_rename(struct store *store, sleet_tenant tenant, uint64_t key, const char *name,
                 const uint64_t *replaced_key)
{
    struct entry *entry = find_entry(store, tenant, key);
    int status = entry ? check_name(name) : SLEET_ERROR_NO_REGION;
    if (status < 0)
        return status;
    struct entry *holder = account_look_up(entry->account, name);
    if (replaced_key ? !holder || holder->region.key != *replaced_key : holder != NULL)
        return SLEET_ERROR_EXISTS;
    if (holder == entry)
        return SLEET_ERROR_INVALID;
    char *copy = strdup(name);
    status = copy ? journal_make_room(&store->journal) : SLEET_ERROR_NO_MEMORY;
    if (status == SLEET_OK)
        status = journal_append(
            &store->journal, &(struct log_record){.kind = RECORD_RENAME, .key = key, .name = name});
    if (status < 0) {
        free(copy);
        return status;
    }
    if (holder)
        destroy(store, holder);
    entry_rename(entry, copy);
    return SLEET_OK;
}

int store_free(struct store *store, sleet_tenant tenant, uint64_t key)
{
    struct entry *entry = find_entry(store, tenant, key);
    if (!entry)
        return SLEET_ERROR_NO_REGION;
    int status =
        journal_append(&store->journal, &(struct log_record){.kind = RECORD_FREE, .key = key});
    if (status == SLEET_OK)
        destroy(store, entry);
    return status;
}

int store_flush(struct store *store, sleet_tenant tenant, uint64_t key)
{
    const struct entry *entry = find_entry(store, tenant, key);
    return entry ? journal_flush(&store->journal, entry->extent.range) : SLEET_ERROR_NO_REGION;
}

void store_query(const struct store *store, sleet_tenant tenant, struct sleet_memory_status *status)
{
    const struct account *account = map_get(&store->tenants, tenant);
    *status = (struct sleet_memory_status){.size = sizeof *status,
                                           .store_id = store->journal.header.store_id,
                                           .quota_bytes = account ? account->quota_bytes : 0,
                                           .used_bytes = account ? account->used_bytes : 0,
                                           .regions = account ? account->region_count : 0,
                                           .has_file = store->arena.descriptor >= 0};
}

struct store_usage store_usage(const struct store *store)
{
    return (struct store_usage){.capacity_bytes = store->capacity_bytes,
                                .used_bytes = store->catalogue.used_bytes,
                                .regions = store->catalogue.entries.count,
                                .file_failed = store->journal.failed};
}
