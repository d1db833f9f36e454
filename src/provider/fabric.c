#include "provider/fabric.h"

#include <stdlib.h>

#include "provider/domain.h"
#include "provider/eq.h"
#include "provider/unsupported.h"
#include "provider/wait_set.h"

static int close_fabric(struct fid *handle)
{
    struct provider_fabric *fabric = (struct provider_fabric *)handle;
    if (fabric->children > 0)
        return -FI_EBUSY;
    free(fabric);
    return 0;
}

static struct fi_ops object_operations =
    PROVIDER_OBJECT(close_fabric, provider_no_bind, provider_no_control);

static struct fi_ops_fabric fabric_operations = {
    .size = sizeof(struct fi_ops_fabric),
    .domain = provider_domain_open,
    .passive_ep = provider_no_passive_ep,
    .eq_open = provider_eq_open,
    .wait_open = provider_wait_set_open,
    .trywait = provider_try_wait,
    .domain2 = provider_no_domain2,
};

int provider_fabric_open(struct fi_fabric_attr *attributes, struct fid_fabric **handle,
                         void *context)
{
    struct provider_fabric *fabric = calloc(1, sizeof *fabric);
    if (!fabric)
        return -FI_ENOMEM;
    fabric->handle.fid = (struct fid){FI_CLASS_FABRIC, context, &object_operations};
    fabric->handle.ops = &fabric_operations;
    *handle = &fabric->handle;
    return 0;
}
