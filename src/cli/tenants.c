#include "cli/tenants.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/failure.h"
#include "cli/flags.h"
#include "io/key_file.h"

static int compare_numbers(const void *left, const void *right)
{
    const struct listed_tenant *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static const struct listed_tenant *find(const struct tenant_list *list, sleet_tenant number)
{
    if (list->count == 0)
        return NULL;
    return bsearch(&(struct listed_tenant){.number = number}, list->tenants, list->count,
                   sizeof *list->tenants, compare_numbers);
}

/* A relative path starts from the folder of the file of tenants. The library would quote a path
 * that names no file, and that may be the key itself. */
static int locate(const struct tenants *tenants, const char *key_file, char path[PATH_MAX],
                  struct sleet_error *error)
{
    const char *slash = strrchr(tenants->path, '/');
    int folder_length = slash && *key_file != '/' ? (int)(slash + 1 - tenants->path) : 0;
    errno = ENAMETOOLONG;
    if (snprintf(path, PATH_MAX, "%.*s%s", folder_length, tenants->path, key_file) < PATH_MAX &&
        access(path, F_OK) == 0)
        return SLEET_OK;
    return error_set(error, SLEET_ERROR_KEY_FILE, "cannot find this key-file: %s", strerror(errno));
}

bool tenants_read_key(const struct tenants *tenants, const struct listed_tenant *tenant,
                      struct key *key, struct sleet_error *error)
{
    struct sleet_error cause;
    char path[PATH_MAX];
    int status = locate(tenants, tenant->key_file, path, &cause);
    if (status == SLEET_OK)
        status = key_file_read(path, key, &cause);
    if (status != SLEET_OK)
        error_set(error, status, "line %d: %s", tenant->key_line, cause.reason);
    return status == SLEET_OK;
}

static bool add(const struct tenants *tenants, struct listed_tenant *tenant,
                struct sleet_error *error)
{
    struct sleet_error cause;
    char path[PATH_MAX];
    int status = locate(tenants, tenant->key_file, path, &cause);
    if (status == SLEET_OK)
        status = sleet_tenant_add(tenants->endpoint, path, &tenant->share, &tenant->number, &cause);
    tenant->is_new = status == SLEET_OK;
    if (status == SLEET_ERROR_EXISTS && tenant->number == 0 && !tenants->may_list_own)
        status = error_set(&cause, SLEET_ERROR_INVALID, "this is the key of --key-file too");
    if (status == SLEET_OK || status == SLEET_ERROR_EXISTS)
        return true;
    error_set(error, status, "line %d: %s", tenant->key_line, cause.reason);
    return false;
}

/* Also puts the list in order of number. */
static bool add_all(const struct tenants *tenants, struct tenant_list *list,
                    struct sleet_error *error)
{
    for (size_t i = 0; i < list->count; i++)
        if (!add(tenants, &list->tenants[i], error))
            return false;
    if (list->count > 1)
        qsort(list->tenants, list->count, sizeof *list->tenants, compare_numbers);
    for (size_t i = 1; i < list->count; i++) {
        const struct listed_tenant *a = &list->tenants[i - 1], *b = &list->tenants[i];
        if (a->number == b->number) {
            error_set(error, SLEET_ERROR_EXISTS,
                      "line %d: line %d names the same key; each tenant needs its own",
                      (int)max_u64(a->key_line, b->key_line),
                      (int)min_u64(a->key_line, b->key_line));
            return false;
        }
    }
    return true;
}

static bool set_shares(const struct tenants *tenants, const struct tenant_list *list,
                       struct sleet_error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_tenant *tenant = &list->tenants[i];
        struct sleet_error cause;
        int status =
            sleet_tenant_set_share(tenants->endpoint, tenant->number, &tenant->share, &cause);
        if (status < 0) {
            error_set(error, status, "line %d: %s", tenant->line, cause.reason);
            return false;
        }
    }
    return true;
}

static void undo(const struct tenants *tenants, const struct tenant_list *attempt)
{
    for (size_t i = 0; i < attempt->count; i++)
        if (attempt->tenants[i].is_new)
            sleet_tenant_revoke(tenants->endpoint, attempt->tenants[i].number);
    set_shares(tenants, &tenants->list, NULL);
}

/* Revoking cannot be undone, so it comes last. */
static void commit(struct tenants *tenants, const struct tenant_list *list)
{
    tenants->revoked = 0;
    for (size_t i = 0; i < tenants->list.count; i++) {
        sleet_tenant number = tenants->list.tenants[i].number;
        if (find(list, number))
            continue;
        if (number)
            sleet_tenant_revoke(tenants->endpoint, number);
        else
            sleet_tenant_set_share(tenants->endpoint, 0,
                                   &(struct sleet_share){.size = sizeof(struct sleet_share)}, NULL);
        tenants->revoked++;
    }
    tenants->added = list->count + tenants->revoked - tenants->list.count;
    tenant_list_free(&tenants->list);
    tenants->list = *list;
}

bool tenants_apply(struct tenants *tenants, struct tenant_list *list, struct sleet_error *error)
{
    if (add_all(tenants, list, error) && set_shares(tenants, list, error)) {
        commit(tenants, list);
        *list = (struct tenant_list){0};
        return true;
    }
    undo(tenants, list);
    tenant_list_free(list);
    return false;
}

bool tenants_reload(struct tenants *tenants, struct sleet_error *error)
{
    struct tenant_list list;
    return tenant_list_read(tenants->path, &list, error) && tenants_apply(tenants, &list, error);
}

int tenants_open(struct tenants *tenants, sleet_endpoint *endpoint, const sleet_options *options,
                 const char *path)
{
    *tenants = (struct tenants){.endpoint = endpoint, .path = path};
    struct config config;
    int code = flags_resolve_options(options, &config);
    if (code != EXIT_OK)
        return code;
    int status = config.key_file[0] ? SLEET_OK : sleet_tenant_revoke(endpoint, 0);
    if (status < 0)
        return fail("cannot shut out callers with no key: %s", sleet_status_text(status));
    struct sleet_error error;
    return tenants_reload(tenants, &error) ? EXIT_OK : fail("%s: %s", path, error.reason);
}

const struct listed_tenant *tenants_find(const struct tenants *tenants, sleet_tenant number)
{
    return find(&tenants->list, number);
}

void tenants_close(struct tenants *tenants)
{
    tenant_list_free(&tenants->list);
}
