#include "provider/eq.h"

#include <poll.h>
#include <stdlib.h>

#include "provider/completion.h"
#include "provider/fabric.h"
#include "provider/unsupported.h"

struct provider_eq {
    struct fid_eq handle;
    struct provider_fabric *fabric;
};

static ssize_t read_event(struct fid_eq *handle, uint32_t *event, void *buffer, size_t bytes,
                          uint64_t flags)
{
    return -FI_EAGAIN;
}

static ssize_t read_error(struct fid_eq *handle, struct fi_eq_err_entry *entry, uint64_t flags)
{
    return -FI_EAGAIN;
}

static ssize_t await_event(struct fid_eq *handle, uint32_t *event, void *buffer, size_t bytes,
                           int timeout_ms, uint64_t flags)
{
    poll(NULL, 0, timeout_ms);
    return -FI_EAGAIN;
}

static const char *describe_error(struct fid_eq *handle, int status, const void *reason,
                                  char *buffer, size_t bytes)
{
    return provider_completion_describe(status, NULL, buffer, bytes);
}

static int close_eq(struct fid *handle)
{
    struct provider_eq *eq = (struct provider_eq *)handle;
    eq->fabric->children--;
    free(eq);
    return 0;
}

static struct fi_ops object_operations = {
    .size = sizeof(struct fi_ops),
    .close = close_eq,
    .bind = provider_no_bind,
    .control = provider_no_control,
    .ops_open = provider_no_ops_open,
};

static struct fi_ops_eq eq_operations = {
    .size = sizeof(struct fi_ops_eq),
    .read = read_event,
    .readerr = read_error,
    .write = provider_no_eq_write,
    .sread = await_event,
    .strerror = describe_error,
};

int provider_eq_open(struct fid_fabric *parent, struct fi_eq_attr *attributes,
                     struct fid_eq **handle, void *context)
{
    if ((attributes->flags & FI_WRITE) ||
        (attributes->wait_obj != FI_WAIT_NONE && attributes->wait_obj != FI_WAIT_UNSPEC)) {
        PROVIDER_WARN(FI_LOG_EQ, "an event queue offers neither FI_WRITE nor a wait object\n");
        return -FI_ENOSYS;
    }
    struct provider_eq *eq = calloc(1, sizeof *eq);
    if (!eq)
        return -FI_ENOMEM;
    eq->handle.fid = (struct fid){FI_CLASS_EQ, context, &object_operations};
    eq->handle.ops = &eq_operations;
    eq->fabric = (struct provider_fabric *)parent;
    eq->fabric->children++;
    *handle = &eq->handle;
    return 0;
}
