#include "cli/node/service.h"

const struct node_service *const NODE_SERVICES[] = {
    NULL,
};
