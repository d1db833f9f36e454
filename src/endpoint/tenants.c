/* Keys and tenants in the public API. */
#include "endpoint/endpoint.h"

#include "base/error.h"
#include "endpoint/sized.h"
#include "io/key_file.h"
#include "ops/tenants.h"
#include "sleet/tenant.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>

int sleet_key_generate(const char *path, struct sleet_error *error)
{
    if (!path || !*path)
        return error_set(error, SLEET_ERROR_INVALID, "a new key needs the name of its file");
    struct key key;
    if (getentropy(key.bytes, sizeof key.bytes) != 0)
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot get random bytes: %s", strerror(errno));
    int status = key_file_create(path, &key, error);
    wipe(&key, sizeof key);
    return status;
}

int sleet_key_identify(const char *path, uint64_t *id, struct sleet_error *error)
{
    if (!path || !id)
        return error_set(error, SLEET_ERROR_INVALID,
                         "identifying a key needs its file and a place for the ID");
    struct key key;
    int status = key_file_read(path, &key, error);
    if (status != SLEET_OK)
        return status;
    struct derived_keys derived;
    key_derive(&key, &derived);
    *id = derived.id;
    wipe(&key, sizeof key);
    wipe(&derived, sizeof derived);
    return SLEET_OK;
}

int tenants_explain(int status, sleet_tenant tenant, struct sleet_error *error)
{
    switch (status) {
    case SLEET_OK:
        return status;
    case SLEET_ERROR_EXISTS:
        return error_set(error, status, "tenant %" PRIu32 " has that key already", tenant);
    case SLEET_ERROR_NOT_FOUND:
        return error_set(error, status, "tenant %" PRIu32 " was never added, or was revoked",
                         tenant);
    case SLEET_ERROR_LIMIT:
        return error_set(error, status, "the endpoint has all the tenants it may: %d",
                         SLEET_MAX_TENANTS);
    default:
        return error_set(error, status, "%s", sleet_status_text(status));
    }
}

int tenants_start(sleet_endpoint *endpoint, struct sleet_error *error)
{
    const char *path = endpoint->engine.config.key_file;
    if (!*path)
        return SLEET_OK;
    struct key key;
    int status = key_file_read(path, &key, error);
    if (status != SLEET_OK)
        return status;
    teardown_guard_libcrypto();
    status = tenant_set_own_key(&endpoint->engine.transport, &key);
    wipe(&key, sizeof key);
    return tenants_explain(status, 0, error);
}

static int check_share(const struct sleet_share *share, struct sleet_error *error)
{
    if (!sized_is_readable(share, sizeof *share) || share->reserved)
        return error_set(error, SLEET_ERROR_INVALID,
                         "a share needs its size set, and zeros in the members that are not used");
    if (share->weight > SLEET_MAX_WEIGHT)
        return error_set(error, SLEET_ERROR_INVALID, "weight %" PRIu32 " is over the limit of %d",
                         share->weight, SLEET_MAX_WEIGHT);
    if (share->bits_per_second && share->bits_per_second < SLEET_MIN_RATE_LIMIT)
        return error_set(error, SLEET_ERROR_INVALID,
                         "a rate limit of %" PRIu64 " bit/s is under the least, %d",
                         share->bits_per_second, SLEET_MIN_RATE_LIMIT);
    return SLEET_OK;
}

static int apply_share(sleet_endpoint *endpoint, sleet_tenant tenant,
                       const struct sleet_share *share)
{
    return tenant_set_share(&endpoint->engine.transport, tenant, share->weight ? share->weight : 1,
                            share->bits_per_second);
}

static int add_with_key(sleet_endpoint *endpoint, const struct key *key,
                        const struct sleet_share *share, sleet_tenant *tenant)
{
    teardown_guard_libcrypto();
    int status = endpoint_enter(endpoint);
    if (status != SLEET_OK)
        return status;
    status = tenant_add(&endpoint->engine.transport, key, tenant);
    if (status == SLEET_OK && share)
        status = apply_share(endpoint, *tenant, share);
    endpoint_leave(endpoint);
    return status;
}

int sleet_tenant_add(sleet_endpoint *endpoint, const char *key_file,
                     const struct sleet_share *share, sleet_tenant *tenant,
                     struct sleet_error *error)
{
    if (!endpoint || !key_file || !tenant)
        return error_set(
            error, SLEET_ERROR_INVALID,
            "adding a tenant needs an endpoint, a key file and a place for its number");
    struct key key;
    int status = share ? check_share(share, error) : SLEET_OK;
    if (status == SLEET_OK)
        status = key_file_read(key_file, &key, error);
    if (status != SLEET_OK)
        return status;
    status = add_with_key(endpoint, &key, share, tenant);
    wipe(&key, sizeof key);
    return tenants_explain(status, status == SLEET_ERROR_EXISTS ? *tenant : 0, error);
}

int sleet_tenant_set_share(sleet_endpoint *endpoint, sleet_tenant tenant,
                           const struct sleet_share *share, struct sleet_error *error)
{
    int status = check_share(share, error);
    if (status != SLEET_OK)
        return status;
    status = endpoint_enter(endpoint);
    if (status == SLEET_OK) {
        status = apply_share(endpoint, tenant, share);
        endpoint_leave(endpoint);
    }
    return tenants_explain(status, tenant, error);
}

int sleet_tenant_revoke(sleet_endpoint *endpoint, sleet_tenant tenant)
{
    int status = endpoint_enter(endpoint);
    if (status != SLEET_OK)
        return status;
    status = engine_tenant_revoke(&endpoint->engine, tenant);
    progress_flush(endpoint);
    endpoint_leave(endpoint);
    return status;
}
