#include "ops/tenants.h"

#include "ops/state.h"

int engine_tenant_revoke(struct engine *engine, sleet_tenant tenant)
{
    struct transport *transport = &engine->transport;
    if (!tenant_exists(transport, tenant))
        return SLEET_ERROR_NOT_FOUND;
    /* What has been acknowledged should not be reported as failed. */
    transport_catch_up(transport);
    uint32_t cursor = 0;
    for (struct peer *peer; (peer = peer_next(engine, &cursor));)
        if (peer->contact.tenant == tenant && peer != engine->self && !peer->contact.alias_of)
            contact_expel(transport, &peer->contact);
    tenant_remove(transport, tenant);
    return SLEET_OK;
}
