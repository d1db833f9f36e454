/* The engine's part in tenants. transport/tenant.h has the rest. */
#pragma once

#include "ops/engine.h"
#include "transport/tenant.h"

/* As sleet_tenant_revoke(). */
int engine_tenant_revoke(struct engine *engine, sleet_tenant tenant);
