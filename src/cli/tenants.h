/* Keeps a server's endpoint in step with its file of tenants. */
#pragma once

#include "cli/tenant_list.h"
#include "wire/key.h"

struct tenants {
    sleet_endpoint *endpoint;
    const char *path;
    bool may_list_own;       /* the file may have the endpoint's own key, as tenant 0 */
    struct tenant_list list; /* by number */
    size_t added, revoked;   /* by the last reading */
};

/* Reads the file for the first time. Unless `options`, with which the endpoint was opened, give it
 * a key of its own, only the file's tenants get in from now on. Returns an enum exit_code. */
int tenants_open(struct tenants *tenants, sleet_endpoint *endpoint, const sleet_options *options,
                 const char *path);

/* Adds, changes and revokes tenants to match the file. A tenant is its key: one whose key stays
 * keeps its connections. A failure changes nothing, and its reason names the line. */
bool tenants_reload(struct tenants *tenants, struct sleet_error *error);

/* The same for a list that has been read already, which it takes over and leaves empty. */
bool tenants_apply(struct tenants *tenants, struct tenant_list *list, struct sleet_error *error);

/* Reads a listed tenant's key, for the caller to wipe. */
bool tenants_read_key(const struct tenants *tenants, const struct listed_tenant *tenant,
                      struct key *key, struct sleet_error *error);

/* NULL for one that is not in the file. */
const struct listed_tenant *tenants_find(const struct tenants *tenants, sleet_tenant number);

void tenants_close(struct tenants *tenants);
