/* `sleet node --memory`. */
#pragma once

#include "cli/node/service.h"

extern const struct node_service memory_service;
