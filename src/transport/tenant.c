#include "transport/tenant.h"

#include "sleet/tenant.h"
#include "transport/connection.h"

static bool make_keyring(struct transport *transport)
{
    struct keyring *keyring = pool_take_zeroed(transport->pool, sizeof *keyring);
    if (!keyring || !cipher_init(&keyring->scratch)) {
        pool_give(transport->pool, keyring, sizeof *keyring);
        return false;
    }
    keyring->tenants_by_number.seed = transport->map_seed;
    keyring->tenants_by_key_id.seed = transport->map_seed;
    keyring->epoch_bits = EPOCH_BITS;
    secret_split(transport, keyring->seed);
    transport->keyring = keyring;
    return true;
}

void keyring_draw(struct keyring *keyring, uint8_t private_key[CURVE_BYTES])
{
    hkdf(keyring->seed, "", 0, (uint8_t *[]){keyring->seed, private_key}, 2);
}

struct tenant *tenant_find(const struct transport *transport, sleet_tenant number)
{
    return transport->keyring ? map_get(&transport->keyring->tenants_by_number, number) : NULL;
}

struct tenant *tenant_with_key_id(const struct transport *transport, uint64_t key_id)
{
    return transport->keyring ? map_get(&transport->keyring->tenants_by_key_id, key_id) : NULL;
}

bool tenant_exists(const struct transport *transport, sleet_tenant number)
{
    return (!number && !transport->needs_key) || tenant_find(transport, number);
}

/* Keyed, so that it tells outsiders nothing of our addresses. No greeting starts with a zero. */
static uint64_t place_of(const struct identity *identity, const struct hmac_key *key)
{
    uint8_t bytes[1 + sizeof identity->port + sizeof identity->hosts];
    struct writer writer = writer_over(bytes, sizeof bytes);
    write_u8(&writer, 0);
    write_u16(&writer, identity->port);
    write_bytes(&writer, identity->hosts, identity->host_count * sizeof *identity->hosts);
    uint8_t digest[HASH_BYTES];
    hmac(key, bytes, (size_t)(writer.at - bytes), digest);
    struct reader reader = reader_over(digest, sizeof digest);
    return read_u64(&reader);
}

static void free_tenant(void *value, void *argument)
{
    struct tenant *tenant = value;
    struct transport *transport = argument;
    struct keyring *keyring = transport->keyring;
    map_remove(&keyring->tenants_by_number, transport->pool, tenant->number, tenant);
    map_remove(&keyring->tenants_by_key_id, transport->pool, tenant->keys.id, tenant);
    share_retire(&transport->shares, &tenant->share);
    wipe(tenant, sizeof *tenant);
    pool_give(transport->pool, tenant, sizeof *tenant);
}

static int enter(struct transport *transport, struct tenant *tenant, sleet_tenant *number)
{
    struct keyring *keyring = transport->keyring;
    const struct tenant *holder = tenant_with_key_id(transport, tenant->keys.id);
    if (holder) {
        *number = holder->number;
        return SLEET_ERROR_EXISTS;
    }
    if (keyring->tenants_by_number.count >= SLEET_MAX_TENANTS || keyring->last_number == UINT32_MAX)
        return SLEET_ERROR_LIMIT;
    if (!map_put(&keyring->tenants_by_number, transport->pool, tenant->number, tenant) ||
        !map_put(&keyring->tenants_by_key_id, transport->pool, tenant->keys.id, tenant))
        return SLEET_ERROR_NO_MEMORY;
    *number = keyring->last_number = tenant->number;
    return SLEET_OK;
}

static int add(struct transport *transport, const struct key *key, bool own, sleet_tenant *number)
{
    struct tenant *tenant = transport->keyring || make_keyring(transport)
                                ? pool_take_zeroed(transport->pool, sizeof *tenant)
                                : NULL;
    if (!tenant)
        return SLEET_ERROR_NO_MEMORY;
    tenant->number = own ? 0 : transport->keyring->last_number + 1;
    key_derive(key, &tenant->keys);
    tenant->place = place_of(&transport->local.identity, &tenant->keys.seal);
    share_init(&tenant->share);
    int status = enter(transport, tenant, number);
    if (status != SLEET_OK)
        free_tenant(tenant, transport);
    return status;
}

int tenant_set_own_key(struct transport *transport, const struct key *key)
{
    transport->needs_key = true;
    return add(transport, key, true, &(sleet_tenant){0});
}

int tenant_add(struct transport *transport, const struct key *key, sleet_tenant *number)
{
    return add(transport, key, false, number);
}

int tenant_set_share(struct transport *transport, sleet_tenant number, uint32_t weight,
                     uint64_t limit_bits_per_second)
{
    if (!tenant_exists(transport, number))
        return SLEET_ERROR_NOT_FOUND;
    struct tenant *tenant = tenant_find(transport, number);
    share_set(&transport->shares, tenant ? &tenant->share : &transport->shares.keyless, weight,
              limit_bits_per_second);
    return SLEET_OK;
}

void tenant_remove(struct transport *transport, sleet_tenant number)
{
    struct tenant *tenant = tenant_find(transport, number);
    transport->needs_key |= !number;
    if (tenant)
        free_tenant(tenant, transport);
}

void tenants_destroy(struct transport *transport)
{
    struct keyring *keyring = transport->keyring;
    wipe(transport->local.secret, SECRET_BYTES);
    if (!keyring)
        return;
    map_drain(&keyring->tenants_by_number, transport->pool, free_tenant, transport);
    cipher_free(&keyring->scratch);
    wipe(keyring, sizeof *keyring);
    pool_give(transport->pool, keyring, sizeof *keyring);
    transport->keyring = NULL;
}
