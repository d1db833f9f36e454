/* An endpoint's tenants, and what their connections share. Tenant 0 without a key has no struct:
 * where a tenant is passed, it is NULL. */
#pragma once

#include "transport/transport.h"
#include "wire/key.h"

struct tenant {
    sleet_tenant number;
    struct derived_keys keys;
    uint64_t place; /* for our seals */
    uint64_t next_handshake_ns;
    uint32_t session_count;
    struct share share;
};

enum { DEPARTURE_SLOTS = 1024, EPOCH_BITS = 20 };

struct keyring {
    struct map tenants_by_number;
    struct map tenants_by_key_id;
    sleet_tenant last_number;
    uint32_t session_count;
    /* A key serves 2^epoch_bits packets. Tests may lower it, alike at both ends. */
    uint8_t epoch_bits;
    uint8_t seed[SECRET_BYTES]; /* of the next ephemeral key, and of none before it */
    uint64_t next_handshake_ns;
    uint64_t next_unsealed_answer_ns;
    struct cipher scratch;
    /* When a connection last ended whose peer's ID hashes here. */
    uint64_t departures_ns[DEPARTURE_SLOTS];
    _Alignas(16) uint8_t decrypted[MAX_PACKET_BYTES];
};

/* ---- For the layer above. They return a status, as their namesakes in sleet/tenant.h do. ---- */

/* Gives tenant 0 its key, before any other tenant is added and any packet has come or gone. */
int tenant_set_own_key(struct transport *transport, const struct key *key);
int tenant_add(struct transport *transport, const struct key *key, sleet_tenant *number);
int tenant_set_share(struct transport *transport, sleet_tenant number, uint32_t weight,
                     uint64_t limit_bits_per_second);
bool tenant_exists(const struct transport *transport, sleet_tenant number);

/* The tenant must exist, and have no connection. */
void tenant_remove(struct transport *transport, sleet_tenant number);

/* Once there is no connection at all. Wipes every secret. */
void tenants_destroy(struct transport *transport);

/* ---- For the transport ---- */

struct tenant *tenant_find(const struct transport *transport, sleet_tenant number);
struct tenant *tenant_with_key_id(const struct transport *transport, uint64_t key_id);

static inline sleet_tenant tenant_number(const struct tenant *tenant)
{
    return tenant ? tenant->number : 0;
}

void keyring_draw(struct keyring *keyring, uint8_t private_key[CURVE_BYTES]);
