/* FI_TAGGED and FI_MSG: libfabric's eighteen calls, each of which is a short way to write
 * fi_tsendmsg() or fi_trecvmsg(). */
#include "provider/transfer.h"

#define MESSAGE(...) (&(struct fi_msg_tagged){__VA_ARGS__})
#define ONE_BUFFER .msg_iov = &(struct iovec){(void *)buffer, bytes}, .iov_count = 1, .addr = peer
#define MANY_BUFFERS .msg_iov = parts, .iov_count = count, .addr = peer

/* FI_MULTI_RECV as a default is for untagged receives alone. */
static ssize_t receive_by_default(struct fid_ep *handle, uint64_t kind,
                                  const struct fi_msg_tagged *message)
{
    uint64_t flags = ((const struct provider_endpoint *)handle)->receive.default_flags;
    return provider_receive(handle, kind, message, kind == FI_MSG ? flags : flags & ~FI_MULTI_RECV);
}

static ssize_t send_by_default(struct fid_ep *handle, uint64_t kind,
                               const struct fi_msg_tagged *message, uint64_t more_flags)
{
    return provider_send(handle, kind, message, provider_transmit_defaults(handle) | more_flags);
}

/* ---- FI_TAGGED ---- */

/* The calls of MPI's short messages are flattened, so that their fixed flags fold away. */

FLATTENED static ssize_t tagged_receive(struct fid_ep *handle, void *buffer, size_t bytes,
                                        void *region, fi_addr_t peer, uint64_t tag, uint64_t ignore,
                                        void *context)
{
    return receive_by_default(
        handle, FI_TAGGED, MESSAGE(ONE_BUFFER, .tag = tag, .ignore = ignore, .context = context));
}

static ssize_t tagged_receive_list(struct fid_ep *handle, const struct iovec *parts, void **regions,
                                   size_t count, fi_addr_t peer, uint64_t tag, uint64_t ignore,
                                   void *context)
{
    return receive_by_default(
        handle, FI_TAGGED, MESSAGE(MANY_BUFFERS, .tag = tag, .ignore = ignore, .context = context));
}

static ssize_t tagged_receive_message(struct fid_ep *handle, const struct fi_msg_tagged *message,
                                      uint64_t flags)
{
    return provider_receive(handle, FI_TAGGED, message, flags);
}

static ssize_t tagged_send(struct fid_ep *handle, const void *buffer, size_t bytes, void *region,
                           fi_addr_t peer, uint64_t tag, void *context)
{
    return send_by_default(handle, FI_TAGGED, MESSAGE(ONE_BUFFER, .tag = tag, .context = context),
                           0);
}

static ssize_t tagged_send_data(struct fid_ep *handle, const void *buffer, size_t bytes,
                                void *region, uint64_t data, fi_addr_t peer, uint64_t tag,
                                void *context)
{
    return send_by_default(handle, FI_TAGGED,
                           MESSAGE(ONE_BUFFER, .tag = tag, .context = context, .data = data),
                           FI_REMOTE_CQ_DATA);
}

static ssize_t tagged_send_list(struct fid_ep *handle, const struct iovec *parts, void **regions,
                                size_t count, fi_addr_t peer, uint64_t tag, void *context)
{
    return send_by_default(handle, FI_TAGGED, MESSAGE(MANY_BUFFERS, .tag = tag, .context = context),
                           0);
}

static ssize_t tagged_send_message(struct fid_ep *handle, const struct fi_msg_tagged *message,
                                   uint64_t flags)
{
    return provider_send(handle, FI_TAGGED, message, flags);
}

FLATTENED static ssize_t tagged_inject(struct fid_ep *handle, const void *buffer, size_t bytes,
                                       fi_addr_t peer, uint64_t tag)
{
    return provider_send(handle, FI_TAGGED, MESSAGE(ONE_BUFFER, .tag = tag), PROVIDER_INJECT_CALL);
}

FLATTENED static ssize_t tagged_inject_data(struct fid_ep *handle, const void *buffer, size_t bytes,
                                            uint64_t data, fi_addr_t peer, uint64_t tag)
{
    return provider_send(handle, FI_TAGGED, MESSAGE(ONE_BUFFER, .tag = tag, .data = data),
                         PROVIDER_INJECT_CALL | FI_REMOTE_CQ_DATA);
}

struct fi_ops_tagged provider_tagged_operations = {
    .size = sizeof(struct fi_ops_tagged),
    .recv = tagged_receive,
    .recvv = tagged_receive_list,
    .recvmsg = tagged_receive_message,
    .send = tagged_send,
    .sendv = tagged_send_list,
    .sendmsg = tagged_send_message,
    .inject = tagged_inject,
    .senddata = tagged_send_data,
    .injectdata = tagged_inject_data,
};

/* ---- FI_MSG ---- */

static struct fi_msg_tagged with_no_tag(const struct fi_msg *message)
{
    return (struct fi_msg_tagged){
        .msg_iov = message->msg_iov,
        .iov_count = message->iov_count,
        .addr = message->addr,
        .context = message->context,
        .data = message->data,
    };
}

static ssize_t plain_receive(struct fid_ep *handle, void *buffer, size_t bytes, void *region,
                             fi_addr_t peer, void *context)
{
    return receive_by_default(handle, FI_MSG, MESSAGE(ONE_BUFFER, .context = context));
}

static ssize_t plain_receive_list(struct fid_ep *handle, const struct iovec *parts, void **regions,
                                  size_t count, fi_addr_t peer, void *context)
{
    return receive_by_default(handle, FI_MSG, MESSAGE(MANY_BUFFERS, .context = context));
}

static ssize_t plain_receive_message(struct fid_ep *handle, const struct fi_msg *message,
                                     uint64_t flags)
{
    struct fi_msg_tagged tagged = with_no_tag(message);
    return provider_receive(handle, FI_MSG, &tagged, flags);
}

static ssize_t plain_send(struct fid_ep *handle, const void *buffer, size_t bytes, void *region,
                          fi_addr_t peer, void *context)
{
    return send_by_default(handle, FI_MSG, MESSAGE(ONE_BUFFER, .context = context), 0);
}

static ssize_t plain_send_data(struct fid_ep *handle, const void *buffer, size_t bytes,
                               void *region, uint64_t data, fi_addr_t peer, void *context)
{
    return send_by_default(handle, FI_MSG, MESSAGE(ONE_BUFFER, .context = context, .data = data),
                           FI_REMOTE_CQ_DATA);
}

static ssize_t plain_send_list(struct fid_ep *handle, const struct iovec *parts, void **regions,
                               size_t count, fi_addr_t peer, void *context)
{
    return send_by_default(handle, FI_MSG, MESSAGE(MANY_BUFFERS, .context = context), 0);
}

static ssize_t plain_send_message(struct fid_ep *handle, const struct fi_msg *message,
                                  uint64_t flags)
{
    struct fi_msg_tagged tagged = with_no_tag(message);
    return provider_send(handle, FI_MSG, &tagged, flags);
}

static ssize_t plain_inject(struct fid_ep *handle, const void *buffer, size_t bytes, fi_addr_t peer)
{
    return provider_send(handle, FI_MSG, MESSAGE(ONE_BUFFER), PROVIDER_INJECT_CALL);
}

static ssize_t plain_inject_data(struct fid_ep *handle, const void *buffer, size_t bytes,
                                 uint64_t data, fi_addr_t peer)
{
    return provider_send(handle, FI_MSG, MESSAGE(ONE_BUFFER, .data = data),
                         PROVIDER_INJECT_CALL | FI_REMOTE_CQ_DATA);
}

struct fi_ops_msg provider_untagged_operations = {
    .size = sizeof(struct fi_ops_msg),
    .recv = plain_receive,
    .recvv = plain_receive_list,
    .recvmsg = plain_receive_message,
    .send = plain_send,
    .sendv = plain_send_list,
    .sendmsg = plain_send_message,
    .inject = plain_inject,
    .senddata = plain_send_data,
    .injectdata = plain_inject_data,
};
