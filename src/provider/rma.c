/* FI_RMA: fi_read(), fi_write() and their variants. */
#include "provider/access.h"

#define ACCESS(...)                                                                \
    (&(struct fi_msg_rma){.addr = peer,                                            \
                          .rma_iov = &(struct fi_rma_iov){address, SIZE_MAX, key}, \
                          .rma_iov_count = 1,                                      \
                          __VA_ARGS__})
#define ONE_BUFFER .msg_iov = &(struct iovec){(void *)buffer, bytes}, .iov_count = 1
#define MANY_BUFFERS .msg_iov = parts, .iov_count = count

static ssize_t post(struct fid_ep *handle, uint64_t direction, const struct fi_msg_rma *message,
                    uint64_t flags)
{
    struct provider_access access = {
        .kind = FI_RMA | direction,
        .flags = flags,
        .peer = message->addr,
        .segments = message->rma_iov,
        .segment_count = message->rma_iov_count,
        .data = message->data,
        .context = message->context,
    };
    *(direction == FI_READ ? &access.results : &access.sources) =
        (struct provider_list){message->msg_iov, message->iov_count};
    return provider_access_post(handle, &access);
}

/* ---- Reads ---- */

/* The flags that it drops mean nothing to a read, and may be the endpoint's defaults. */
static ssize_t read_message(struct fid_ep *handle, const struct fi_msg_rma *message, uint64_t flags)
{
    return post(handle, FI_READ, message, flags & ~(FI_INJECT | FI_REMOTE_CQ_DATA));
}

static ssize_t read_buffer(struct fid_ep *handle, void *buffer, size_t bytes, void *region,
                           fi_addr_t peer, uint64_t address, uint64_t key, void *context)
{
    return read_message(handle, ACCESS(ONE_BUFFER, .context = context),
                        provider_transmit_defaults(handle));
}

static ssize_t read_list(struct fid_ep *handle, const struct iovec *parts, void **regions,
                         size_t count, fi_addr_t peer, uint64_t address, uint64_t key,
                         void *context)
{
    return read_message(handle, ACCESS(MANY_BUFFERS, .context = context),
                        provider_transmit_defaults(handle));
}

/* ---- Writes ---- */

static ssize_t write_message(struct fid_ep *handle, const struct fi_msg_rma *message,
                             uint64_t flags)
{
    return post(handle, FI_WRITE, message, flags);
}

static ssize_t write_buffer(struct fid_ep *handle, const void *buffer, size_t bytes, void *region,
                            fi_addr_t peer, uint64_t address, uint64_t key, void *context)
{
    return write_message(handle, ACCESS(ONE_BUFFER, .context = context),
                         provider_transmit_defaults(handle));
}

static ssize_t write_data(struct fid_ep *handle, const void *buffer, size_t bytes, void *region,
                          uint64_t data, fi_addr_t peer, uint64_t address, uint64_t key,
                          void *context)
{
    return write_message(handle, ACCESS(ONE_BUFFER, .context = context, .data = data),
                         provider_transmit_defaults(handle) | FI_REMOTE_CQ_DATA);
}

static ssize_t write_list(struct fid_ep *handle, const struct iovec *parts, void **regions,
                          size_t count, fi_addr_t peer, uint64_t address, uint64_t key,
                          void *context)
{
    return write_message(handle, ACCESS(MANY_BUFFERS, .context = context),
                         provider_transmit_defaults(handle));
}

static ssize_t inject(struct fid_ep *handle, const void *buffer, size_t bytes, fi_addr_t peer,
                      uint64_t address, uint64_t key)
{
    return write_message(handle, ACCESS(ONE_BUFFER), PROVIDER_INJECT_CALL);
}

static ssize_t inject_data(struct fid_ep *handle, const void *buffer, size_t bytes, uint64_t data,
                           fi_addr_t peer, uint64_t address, uint64_t key)
{
    return write_message(handle, ACCESS(ONE_BUFFER, .data = data),
                         PROVIDER_INJECT_CALL | FI_REMOTE_CQ_DATA);
}

struct fi_ops_rma provider_rma_operations = {
    .size = sizeof(struct fi_ops_rma),
    .read = read_buffer,
    .readv = read_list,
    .readmsg = read_message,
    .write = write_buffer,
    .writev = write_list,
    .writemsg = write_message,
    .inject = inject,
    .writedata = write_data,
    .injectdata = inject_data,
};
