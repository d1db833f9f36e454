/* The directory of contacts, by endpoint ID and by address within each tenant. */
#include "transport/connection.h"

#include "transport/routing.h"
#include "transport/shortcut.h"

/* The seed is secret, so no peer can choose an ID whose key is that of another tenant's contact. */
static uint64_t tenant_key(const struct transport *transport, sleet_tenant tenant, uint64_t value)
{
    return scramble(transport->map_seed ^ tenant) ^ value;
}

static uint64_t endpoint_key(const struct transport *transport, const struct contact *contact)
{
    return tenant_key(transport, contact->tenant, contact->identity.endpoint_id);
}

static uint64_t address_key(const struct transport *transport, sleet_tenant tenant,
                            const struct identity *identity)
{
    uint64_t halves[2];
    memcpy(halves, identity->hosts[0].bytes, sizeof halves);
    return scramble(scramble(scramble(tenant_key(transport, tenant, halves[0])) ^ halves[1]) ^
                    identity->port);
}

struct contact *contact_find(struct transport *transport, sleet_tenant tenant,
                             const struct identity *identity)
{
    uint64_t id = identity->endpoint_id;
    struct contact *contact =
        id ? map_get(&transport->contacts_by_endpoint, tenant_key(transport, tenant, id))
           : map_get(&transport->contacts_by_address, address_key(transport, tenant, identity));
    if (!contact || contact->tenant != tenant)
        return NULL;
    bool same = id || (contact->identity.port == identity->port &&
                       host_equals(&contact->identity.hosts[0], &identity->hosts[0]));
    return same ? contact : NULL;
}

bool contact_set_endpoint(struct transport *transport, struct contact *contact,
                          uint64_t endpoint_id)
{
    /* The contact that held the address when this one was registered may have gone since. */
    uint64_t key = address_key(transport, contact->tenant, &contact->identity);
    if (!map_get(&transport->contacts_by_address, key) &&
        !map_put(&transport->contacts_by_address, transport->pool, key, contact))
        return false;
    if (endpoint_id == contact->identity.endpoint_id)
        return true;
    if (endpoint_id && !map_put(&transport->contacts_by_endpoint, transport->pool,
                                tenant_key(transport, contact->tenant, endpoint_id), contact))
        return false;
    map_remove(&transport->contacts_by_endpoint, transport->pool, endpoint_key(transport, contact),
               contact);
    contact->identity.endpoint_id = endpoint_id;
    return true;
}

static void forget_endpoint(struct transport *transport, struct contact *contact)
{
    map_remove(&transport->contacts_by_endpoint, transport->pool, endpoint_key(transport, contact),
               contact);
    contact->identity.endpoint_id = 0;
}

bool contact_register(struct transport *transport, struct contact *contact,
                      const struct identity *identity)
{
    contact->identity = *identity;
    contact->identity.endpoint_id = 0;
    contact->pinned = identity->endpoint_id != 0;
    /* An address leads to the contact that stands for the address itself, or else to the newest
     * process that was there. */
    struct contact *holder = contact_find(transport, contact->tenant, &contact->identity);
    if (!contact_set_endpoint(transport, contact, identity->endpoint_id))
        return false;
    return (holder && !holder->pinned) ||
           map_put(&transport->contacts_by_address, transport->pool,
                   address_key(transport, contact->tenant, identity), contact);
}

void contact_unregister(struct transport *transport, struct contact *contact)
{
    if (contact->connection)
        connection_destroy(contact->connection);
    router_forget(transport, contact);
    forget_endpoint(transport, contact);
    uint64_t key = address_key(transport, contact->tenant, &contact->identity);
    struct contact *heir = contact->alias_of;
    contact->alias_of = NULL;
    bool inherited = heir && address_key(transport, heir->tenant, &heir->identity) == key &&
                     map_get(&transport->contacts_by_address, key) == contact &&
                     map_put(&transport->contacts_by_address, transport->pool, key, heir);
    if (!inherited)
        map_remove(&transport->contacts_by_address, transport->pool, key, contact);
}

void contact_make_alias(struct transport *transport, struct contact *alias, struct contact *real)
{
    if (alias->connection)
        connection_destroy(alias->connection);
    forget_endpoint(transport, alias);
    alias->alias_of = real;
    /* Routes that were given for it are the peer's now, as far as memory allows. */
    if (alias->itinerary && alias->itinerary->has_routes)
        contact_set_routes(transport, real, &alias->itinerary->list);
    /* It now stands for an address too, and so for whoever is there next. */
    real->pinned = real->identity.endpoint_id == transport->local.identity.endpoint_id;
    transport->events->aliased(alias);
}

bool contact_is_open(const struct contact *contact)
{
    return contact->connection && contact->connection->state == CONNECTION_OPEN;
}

KEPT_APART void contact_set_keepalive(struct contact *contact, uint64_t keepalive_ns)
{
    contact->keepalive_ns = keepalive_ns;
    if (contact->connection)
        timers_arm(contact->connection);
}

void contact_describe(const struct contact *contact, struct sleet_peer_status *status)
{
    if (!contact_is_open(contact))
        return;
    const struct connection *connection = contact->connection;
    status->connected = 1;
    status->encrypted = connection->encrypted;
    status->shares_memory = contact_has_shortcut(contact);
    status->round_trip_ns = connection->round_trip.network.smoothed_ns;
    status->window_bytes = window_limit_bytes(connection);
    paths_describe(&connection->paths, connection_now_ns(connection), status);
}
