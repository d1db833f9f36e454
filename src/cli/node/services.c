#include "cli/auto/service.h"
#include "cli/forward/service.h"
#include "cli/node/service.h"

const struct node_service *const NODE_SERVICES[] = {
    &links_service,
    &forward_service,
    NULL,
};
