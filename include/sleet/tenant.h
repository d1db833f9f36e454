/* Tenants: those who hold one key. An endpoint has tenant 0, from its `key-file` option, and may
 * serve more. Each tenant's peers and regions are apart from every other's, and sleet_peer_query()
 * says whose a peer is. The rules at the top of sleet.h hold here too. */
#ifndef SLEET_TENANT_H
#define SLEET_TENANT_H

#include "sleet.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Writes a new random key to a file that only its owner can read, and waits until it is on the
 * disk. Fails with SLEET_ERROR_KEY_FILE if it cannot, or if anything is at `path` already. */
int sleet_key_generate(const char *path, struct sleet_error *error);

/* Reads and checks a key file, and gives the key's ID. That is the same for the same key and is no
 * secret, so it may be compared and logged. */
int sleet_key_identify(const char *path, uint64_t *id, struct sleet_error *error);

enum { SLEET_MAX_TENANTS = 65536, SLEET_MAX_WEIGHT = 1000, SLEET_MIN_RATE_LIMIT = 100000 };

/* A tenant's part of an endpoint's traffic, over all its connections. */
struct sleet_share {
    size_t size;
    uint64_t bits_per_second; /* its rate limit in each direction; 0 for none */
    uint32_t weight;          /* against the other busy tenants'; 0 means 1 */
    uint32_t reserved;
};

/* Lets in those who hold the key in this file. `share` may be NULL. A number is never given twice.
 * If a tenant has the key already, it changes nothing, sets `*tenant` to that one and returns
 * SLEET_ERROR_EXISTS. */
int sleet_tenant_add(sleet_endpoint *endpoint, const char *key_file,
                     const struct sleet_share *share, sleet_tenant *tenant,
                     struct sleet_error *error);

/* The rest return SLEET_ERROR_NOT_FOUND for a tenant that was never added, or was revoked. */

/* Takes effect on running connections too. */
int sleet_tenant_set_share(sleet_endpoint *endpoint, sleet_tenant tenant,
                           const struct sleet_share *share, struct sleet_error *error);

/* Forgets the key and ends the tenant's connections at once. Operations on its peers, now and
 * later, fail with SLEET_ERROR_WRONG_KEY. Tenant 0 can be revoked too: if it has no key, that shuts
 * out callers with none. */
int sleet_tenant_revoke(sleet_endpoint *endpoint, sleet_tenant tenant);

/* As sleet_peer_add_name(), but the peer is called with this tenant's key, and belongs to it. */
int sleet_tenant_add_peer(sleet_endpoint *endpoint, sleet_tenant tenant,
                          const struct sleet_name *name, sleet_peer *peer,
                          struct sleet_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
