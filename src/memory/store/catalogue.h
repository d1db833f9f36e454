/* Who owns which regions, by key and by name. It knows nothing of the memory behind them. */
#pragma once

#include "base/map.h"
#include "memory/store/arena.h"
#include "memory/store/store.h"

/* What is kept under one key's ID, whether or not a tenant has that key now. */
struct account {
    uint64_t key_id;
    struct tree_node *names;
    uint64_t used_bytes;
    uint64_t region_count;
    uint64_t quota_bytes;
    sleet_tenant tenant;
    bool attached;
};

struct entry {
    struct stored_region region; /* it owns the name */
    struct account *account;
    struct extent extent;
    struct tree_node by_name;
    struct list link;
};

struct catalogue {
    struct pool pool;
    struct map accounts; /* by key ID */
    struct map entries;  /* by key */
    struct list all;
    uint64_t used_bytes;
};

void catalogue_init(struct catalogue *catalogue, uint64_t seed);
void catalogue_free(struct catalogue *catalogue);

/* Makes one if there is none. NULL without memory. */
struct account *catalogue_account(struct catalogue *catalogue, uint64_t key_id);

/* One that is in no catalogue yet, or NULL without memory. */
struct entry *entry_new(struct account *account, const char *name, uint64_t length);
void entry_free(struct entry *entry);

/* Its key and its name must be unused. False without memory. */
MUST_CHECK bool catalogue_add(struct catalogue *catalogue, struct entry *entry);
void catalogue_remove(struct catalogue *catalogue, struct entry *entry);

/* Takes `name`, which is from malloc() and unused. */
void entry_rename(struct entry *entry, char *name);

/* As store_seek(). */
struct entry *account_seek(const struct account *account, const char *name, bool after);
struct entry *account_look_up(const struct account *account, const char *name);
