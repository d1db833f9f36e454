/* Names, and adding peers by them. */
#include "endpoint/endpoint.h"

#include "base/error.h"
#include "sleet/tenant.h"
#include "wire/name.h"

_Static_assert((int)SLEET_ADDRESS_TEXT_BYTES == (int)ADDRESS_TEXT_BYTES,
               "one size for address text");

void sleet_endpoint_name(const sleet_endpoint *endpoint, struct sleet_name *name)
{
    if (endpoint && name)
        name_write(name, &endpoint->engine.transport.local.identity);
    else if (name)
        *name = (struct sleet_name){{0}};
}

int sleet_name_parse(const char *address, struct sleet_name *name, struct sleet_error *error)
{
    if (!address || !name)
        return error_set(error, SLEET_ERROR_INVALID,
                         "reading an address needs its text and a place for the name");
    struct identity identity;
    int status = resolve_address(address, &identity, error);
    if (status != SLEET_OK)
        return status;
    if (!identity.host_count)
        return error_set(error, SLEET_ERROR_ADDRESS,
                         "address '%.100s' has no host; write HOST:PORT", address);
    name_write(name, &identity);
    return SLEET_OK;
}

int sleet_name_format(const struct sleet_name *name, char text[SLEET_ADDRESS_TEXT_BYTES])
{
    if (!name || !text)
        return SLEET_ERROR_INVALID;
    struct identity identity;
    *text = '\0';
    if (!name_read(name, &identity))
        return SLEET_ERROR_ADDRESS;
    struct address address = identity_address(&identity);
    address_format(&address, text);
    return SLEET_OK;
}

int sleet_name_preview(const sleet_options *options, struct sleet_name *name,
                       struct sleet_error *error)
{
    if (!name)
        return error_set(error, SLEET_ERROR_INVALID,
                         "sleet_name_preview() needs a place for the name");
    struct config config;
    struct placement placement;
    int status = options_resolve(options, &config, error);
    if (status == SLEET_OK)
        status = placement_choose(&config, &placement, error);
    if (status == SLEET_OK)
        name_write(name, &placement.local.identity);
    return status;
}

/* Why no socket of the endpoint can send to this host; NULL if one can. */
static const char *obstacle_to(const sleet_endpoint *endpoint, const struct host *host)
{
    const struct local_setup *local = &endpoint->engine.transport.local;
    if (!host_is_unicast(host))
        return "it is not the address of one host";
    if (!local->bound)
        return endpoint->ipv4_only && !host_is_ipv4(host) ? "this endpoint has no IPv6" : NULL;
    const char *obstacle =
        host_is_ipv4(host)
            ? "this endpoint has no IPv4 address; change its interface or listen option"
            : "this endpoint has no IPv6 address; change its interface or listen option";
    for (size_t index = 0; index < local->identity.host_count; index++)
        if (host_is_ipv4(&local->identity.hosts[index]) == host_is_ipv4(host))
            obstacle = NULL;
    return obstacle;
}

/* Leaves the hosts that can be reached. */
static int keep_reachable(const sleet_endpoint *endpoint, struct identity *identity,
                          struct sleet_error *error)
{
    struct identity given = *identity;
    identity->host_count = 0;
    for (size_t index = 0; index < given.host_count; index++)
        if (!obstacle_to(endpoint, &given.hosts[index]))
            identity->hosts[identity->host_count++] = given.hosts[index];
    if (identity->host_count && identity->port)
        return SLEET_OK;
    char text[ADDRESS_TEXT_BYTES];
    struct address address = identity_address(&given);
    address_format(&address, text);
    return error_set(error, SLEET_ERROR_ADDRESS, "cannot reach %s: %s", text,
                     identity->host_count ? "nothing listens on port 0"
                                          : obstacle_to(endpoint, &address.host));
}

int sleet_tenant_add_peer(sleet_endpoint *endpoint, sleet_tenant tenant,
                          const struct sleet_name *name, sleet_peer *peer,
                          struct sleet_error *error)
{
    if (!endpoint || !name || !peer)
        return error_set(error, SLEET_ERROR_INVALID,
                         "adding a peer needs an endpoint, a name and a place for the handle");
    struct identity identity;
    if (!name_read(name, &identity))
        return error_set(error, SLEET_ERROR_ADDRESS,
                         "these bytes are not the name of a Sleet endpoint");
    int status = keep_reachable(endpoint, &identity, error);
    if (status != SLEET_OK)
        return status;
    status = endpoint_enter(endpoint);
    if (status == SLEET_OK) {
        status = engine_tenant_add_peer(&endpoint->engine, tenant, &identity, peer);
        endpoint_leave(endpoint);
    }
    if (status == SLEET_ERROR_LIMIT)
        return error_set(
            error, status,
            "the endpoint has all the peers it may; raise max-peers (SLEET_MAX_PEERS)");
    return tenants_explain(status, tenant, error);
}

int sleet_peer_add_name(sleet_endpoint *endpoint, const struct sleet_name *name, sleet_peer *peer,
                        struct sleet_error *error)
{
    return sleet_tenant_add_peer(endpoint, 0, name, peer, error);
}

int sleet_peer_add(sleet_endpoint *endpoint, const char *address, sleet_peer *peer,
                   struct sleet_error *error)
{
    struct sleet_name name;
    int status = sleet_name_parse(address, &name, error);
    return status == SLEET_OK ? sleet_peer_add_name(endpoint, &name, peer, error) : status;
}

int sleet_peer_remove(sleet_endpoint *endpoint, sleet_peer peer)
{
    int status = endpoint_enter(endpoint);
    if (status != SLEET_OK)
        return status;
    status = engine_peer_remove(&endpoint->engine, peer);
    endpoint_leave(endpoint);
    return status;
}

int sleet_peer_query(sleet_endpoint *endpoint, sleet_peer peer, struct sleet_peer_status *status)
{
    bool has_first_members = status && status->size >= offsetof(struct sleet_peer_status, tenant);
    int result = has_first_members ? endpoint_enter(endpoint) : SLEET_ERROR_INVALID;
    if (result != SLEET_OK)
        return result;
    struct sleet_peer_status known;
    result = engine_peer_query(&endpoint->engine, peer, &known);
    endpoint_leave(endpoint);
    known.size = status->size;
    if (result == SLEET_OK)
        memcpy(status, &known, min_u64(known.size, sizeof known));
    return result;
}
