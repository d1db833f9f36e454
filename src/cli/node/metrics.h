/* `sleet node --metrics`: the node's counters over HTTP, for Prometheus. */
#pragma once

#include "cli/node/service.h"

#include <event2/buffer.h>

extern const struct node_service metrics_service;

/* Adds what daemon_read_counters() gave to `page`, in Prometheus's text format. `services` ends
 * with NULL, and describes their counters. */
void metrics_write(struct evbuffer *page, json_t *counters,
                   const struct node_service *const *services);
