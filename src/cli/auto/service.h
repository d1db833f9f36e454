/* A relay's part in measured routes: it registers, probes the other nodes, and answers queries. */
#pragma once

#include "cli/node/service.h"

extern const struct node_service links_service;
