#include "memory/store/catalogue.h"

#include <stdlib.h>
#include <string.h>

static int order_names(const void *name, const struct tree_node *node)
{
    return strcmp(name, CONTAINER_OF(node, struct entry, by_name)->region.name);
}

static void add_name(struct entry *entry)
{
    struct account *account = entry->account;
    account->names = tree_insert(account->names, order_names, entry->region.name, &entry->by_name);
}

static void remove_name(const struct entry *entry)
{
    entry->account->names = tree_remove(entry->account->names, order_names, entry->region.name);
}

void catalogue_init(struct catalogue *catalogue, uint64_t seed)
{
    *catalogue = (struct catalogue){.accounts.seed = seed, .entries.seed = seed};
    list_init(&catalogue->all);
}

static void free_account(void *account, void *pool)
{
    pool_give(pool, account, sizeof(struct account));
}

void catalogue_free(struct catalogue *catalogue)
{
    LIST_FOR_EACH (link, &catalogue->all)
        entry_free(CONTAINER_OF(link, struct entry, link));
    map_drain(&catalogue->entries, &catalogue->pool, NULL, NULL);
    map_drain(&catalogue->accounts, &catalogue->pool, free_account, &catalogue->pool);
    pool_drain(&catalogue->pool);
}

struct account *catalogue_account(struct catalogue *catalogue, uint64_t key_id)
{
    struct account *account = map_get(&catalogue->accounts, key_id);
    if (account)
        return account;
    account = pool_take(&catalogue->pool, sizeof *account);
    if (!account || !map_put(&catalogue->accounts, &catalogue->pool, key_id, account)) {
        free_account(account, &catalogue->pool);
        return NULL;
    }
    *account = (struct account){.key_id = key_id};
    return account;
}

struct entry *entry_new(struct account *account, const char *name, uint64_t length)
{
    struct entry *entry = malloc(sizeof *entry);
    char *copy = entry ? strdup(name) : NULL;
    if (!copy) {
        free(entry);
        return NULL;
    }
    *entry = (struct entry){.region = {.name = copy, .length = length}, .account = account};
    return entry;
}

void entry_free(struct entry *entry)
{
    free((char *)entry->region.name);
    free(entry);
}

bool catalogue_add(struct catalogue *catalogue, struct entry *entry)
{
    if (!map_put(&catalogue->entries, &catalogue->pool, entry->region.key, entry))
        return false;
    add_name(entry);
    list_append(&catalogue->all, &entry->link);
    entry->account->region_count++;
    entry->account->used_bytes += arena_round(entry->region.length);
    catalogue->used_bytes += arena_round(entry->region.length);
    return true;
}

void catalogue_remove(struct catalogue *catalogue, struct entry *entry)
{
    map_remove(&catalogue->entries, &catalogue->pool, entry->region.key, entry);
    remove_name(entry);
    list_remove(&entry->link);
    entry->account->region_count--;
    entry->account->used_bytes -= arena_round(entry->region.length);
    catalogue->used_bytes -= arena_round(entry->region.length);
}

void entry_rename(struct entry *entry, char *name)
{
    remove_name(entry);
    free((char *)entry->region.name);
    entry->region.name = name;
    add_name(entry);
}

struct entry *account_seek(const struct account *account, const char *name, bool after)
{
    struct tree_node *found = tree_seek(account->names, order_names, name, after);
    return found ? CONTAINER_OF(found, struct entry, by_name) : NULL;
}

struct entry *account_look_up(const struct account *account, const char *name)
{
    struct entry *entry = account_seek(account, name, false);
    return entry && strcmp(entry->region.name, name) == 0 ? entry : NULL;
}
