/* FI_TAGGED: fi_tsend(), fi_trecv() and their variants. */
#include "provider/transfer.h"

static struct sleet_send_request outgoing(const void *buffer, size_t bytes, uint64_t tag,
                                          uint64_t data, void *context)
{
    return (struct sleet_send_request){
        .buffer = buffer,
        .length = bytes,
        .tag = tag,
        .data = data,
        .context = context,
        .channel = PROVIDER_CHANNEL_TAGGED,
    };
}

static struct sleet_receive_request incoming(void *buffer, size_t bytes, uint64_t tag,
                                             uint64_t ignore, void *context)
{
    return (struct sleet_receive_request){
        .buffer = buffer,
        .length = bytes,
        .tag = tag,
        .ignore = ignore,
        .context = context,
        .channel = PROVIDER_CHANNEL_TAGGED,
    };
}

static ssize_t receive_buffer(struct fid_ep *handle, void *buffer, size_t bytes, void *region,
                              fi_addr_t source, uint64_t tag, uint64_t ignore, void *context)
{
    struct sleet_receive_request request = incoming(buffer, bytes, tag, ignore, context);
    return provider_receive(handle, &request, source, provider_receive_defaults(handle));
}

static ssize_t receive_vector(struct fid_ep *handle, const struct iovec *vector, void **regions,
                              size_t count, fi_addr_t source, uint64_t tag, uint64_t ignore,
                              void *context)
{
    struct sleet_receive_request request = incoming(NULL, 0, tag, ignore, context);
    return provider_receive_vector(handle, &request, vector, count, source,
                                   provider_receive_defaults(handle));
}

static ssize_t receive_message(struct fid_ep *handle, const struct fi_msg_tagged *message,
                               uint64_t flags)
{
    struct sleet_receive_request request =
        incoming(NULL, 0, message->tag, message->ignore, message->context);
    return provider_receive_vector(handle, &request, message->msg_iov, message->iov_count,
                                   message->addr, flags);
}

static ssize_t send_buffer(struct fid_ep *handle, const void *buffer, size_t bytes, void *region,
                           fi_addr_t destination, uint64_t tag, void *context)
{
    struct sleet_send_request request = outgoing(buffer, bytes, tag, 0, context);
    return provider_send(handle, &request, destination, provider_send_defaults(handle));
}

static ssize_t send_with_data(struct fid_ep *handle, const void *buffer, size_t bytes, void *region,
                              uint64_t data, fi_addr_t destination, uint64_t tag, void *context)
{
    struct sleet_send_request request = outgoing(buffer, bytes, tag, data, context);
    return provider_send(handle, &request, destination,
                         provider_send_defaults(handle) | FI_REMOTE_CQ_DATA);
}

static ssize_t send_vector(struct fid_ep *handle, const struct iovec *vector, void **regions,
                           size_t count, fi_addr_t destination, uint64_t tag, void *context)
{
    struct sleet_send_request request = outgoing(NULL, 0, tag, 0, context);
    return provider_send_vector(handle, &request, vector, count, destination,
                                provider_send_defaults(handle));
}

static ssize_t send_message(struct fid_ep *handle, const struct fi_msg_tagged *message,
                            uint64_t flags)
{
    struct sleet_send_request request =
        outgoing(NULL, 0, message->tag, message->data, message->context);
    return provider_send_vector(handle, &request, message->msg_iov, message->iov_count,
                                message->addr, flags);
}

static ssize_t inject(struct fid_ep *handle, const void *buffer, size_t bytes,
                      fi_addr_t destination, uint64_t tag)
{
    struct sleet_send_request request = outgoing(buffer, bytes, tag, 0, NULL);
    return provider_send(handle, &request, destination, PROVIDER_INJECT_CALL);
}

static ssize_t inject_with_data(struct fid_ep *handle, const void *buffer, size_t bytes,
                                uint64_t data, fi_addr_t destination, uint64_t tag)
{
    struct sleet_send_request request = outgoing(buffer, bytes, tag, data, NULL);
    return provider_send(handle, &request, destination, PROVIDER_INJECT_CALL | FI_REMOTE_CQ_DATA);
}

struct fi_ops_tagged provider_tagged_operations = {
    .size = sizeof(struct fi_ops_tagged),
    .recv = receive_buffer,
    .recvv = receive_vector,
    .recvmsg = receive_message,
    .send = send_buffer,
    .sendv = send_vector,
    .sendmsg = send_message,
    .inject = inject,
    .senddata = send_with_data,
    .injectdata = inject_with_data,
};
