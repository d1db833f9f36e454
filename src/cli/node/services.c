#include "cli/auto/service.h"
#include "cli/forward/service.h"
#include "cli/memory_service/service.h"
#include "cli/node/metrics.h"
#include "cli/node/service.h"

const struct node_service *const NODE_SERVICES[] = {
    &links_service,   &memory_service, /* before the service whose guest it may be */
    &forward_service, &metrics_service, NULL,
};
