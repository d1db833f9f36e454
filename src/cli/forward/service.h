/* `sleet node --forward`: the far side of `sleet forward`. */
#pragma once

#include "cli/node/service.h"

extern const struct node_service forward_service;
