/* A memory node's named regions: each tenant's catalogue and quota, and the memory behind them.
 * Each region of an attached tenant is registered with the conduit, so peers read and write it
 * one-sided. One thread uses a store. Statuses and rules are those of the namesakes in memory.h. */
#pragma once

#include "memory/conduit.h"
#include "sleet/memory.h"

/* A region is charged in whole units, and for at least one. */
enum { STORE_UNIT_BYTES = 4096, STORE_MAX_TENANT_REGIONS = 1 << 18 };
#define STORE_MAX_CAPACITY_BYTES (UINT64_C(1) << 44)

struct store;

struct store_setup {
    uint64_t capacity_bytes;
    const char *path; /* NULL for memory that ends with the process */
    uint64_t seed;    /* random; a new store's ID comes from it */
};

/* Good until the store next changes. `bytes` is aligned to 64. */
struct stored_region {
    const char *name;
    uint8_t *bytes;
    uint64_t length;
    uint64_t key;
};

int store_open(const struct store_setup *setup, struct conduit conduit, struct store **opened,
               struct sleet_error *error);

/* Makes no call on the conduit: its endpoint must have closed. NULL is allowed. */
void store_close(struct store *store);

/* Gives a tenant of the endpoint the regions that were stored under its key's ID, or changes its
 * quota. A tenant that is not attached has no regions and no quota. */
int store_attach(struct store *store, sleet_tenant tenant, uint64_t key_id, uint64_t quota_bytes);
void store_detach(struct store *store, sleet_tenant tenant);

/* NULL if the tenant has none such. */
const struct stored_region *store_find(const struct store *store, sleet_tenant tenant,
                                       uint64_t key);

/* The first region, by strcmp(), whose name is not before `name`, or is after it; or NULL. */
const struct stored_region *store_seek(const struct store *store, sleet_tenant tenant,
                                       const char *name, bool after);

int store_allocate(struct store *store, sleet_tenant tenant, const char *name, uint64_t length,
                   const struct stored_region **region);

/* `replaced_key` is NULL if no region is to have the name yet. */
int store_rename(struct store *store, sleet_tenant tenant, uint64_t key, const char *name,
                 const uint64_t *replaced_key);
int store_free(struct store *store, sleet_tenant tenant, uint64_t key);
int store_flush(struct store *store, sleet_tenant tenant, uint64_t key);
void store_query(const struct store *store, sleet_tenant tenant,
                 struct sleet_memory_status *status);

/* Over all tenants, attached or not. */
struct store_usage {
    uint64_t capacity_bytes;
    uint64_t used_bytes;
    uint64_t regions;
    bool file_failed; /* every change and flush now fails with SLEET_ERROR_SYSTEM */
};

struct store_usage store_usage(const struct store *store);
