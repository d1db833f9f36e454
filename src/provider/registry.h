/* The process's open endpoints. A program may inject a message and exit without fi_close(), and no
 * kernel stays behind to deliver it, so we close for it. */
#pragma once

struct provider_endpoint;

int provider_registry_add(struct provider_endpoint *endpoint);
void provider_registry_remove(struct provider_endpoint *endpoint);

/* libfabric calls this as the process exits. */
void provider_registry_stop_all(void);
