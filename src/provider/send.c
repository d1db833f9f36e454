/* Sending a message. */
#include "provider/peers.h"
#include "provider/transfer.h"

static int send_locked(struct provider_endpoint *endpoint, uint64_t kind,
                       const struct fi_msg_tagged *message, uint64_t flags)
{
    sleet_peer peer;
    struct provider_flat flat;
    int result =
        provider_check_call(endpoint, &endpoint->transmit, flags & ~PROVIDER_TRANSMIT_CALL_FLAGS);
    if (result == 0)
        result = provider_peer_find(endpoint, message->addr, &peer);
    if (result == 0)
        result = provider_flatten((struct provider_list){message->msg_iov, message->iov_count},
                                  PROVIDER_FOR_SENDING, provider_most_bytes(flags), &flat);
    if (result != 0)
        return result;

    struct sleet_send_request request = {
        .size = sizeof request,
        .peer = peer,
        .buffer = flat.buffer,
        .length = flat.length,
        .tag = message->tag,
        .data = message->data,
        .flags = SLEET_ORDERED | provider_transmit_flags(flags) |
                 (flags & FI_INJECT ? SLEET_COPY : 0) |
                 (flags & FI_MATCH_COMPLETE ? SLEET_MATCHED : 0),
        .channel = provider_channel_of(kind),
    };
    struct provider_posting posting = {
        .context = message->context,
        .kind = kind | FI_SEND,
        .silent = provider_is_silent(&endpoint->transmit, flags),
        .staging = flat.staging,
    };
    result = provider_posting_begin(endpoint, &posting, &request.context, &request.flags);
    if (result != 0)
        return result;
    int status = sleet_post_send(endpoint->sleet, &request);
    if (provider_should_retry(endpoint, status))
        status = sleet_post_send(endpoint->sleet, &request);
    return provider_posting_end(endpoint, &posting, status);
}

ssize_t provider_send(struct fid_ep *handle, uint64_t kind, const struct fi_msg_tagged *message,
                      uint64_t flags)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    provider_domain_lock(endpoint->domain);
    int result = send_locked(endpoint, kind, message, flags);
    provider_domain_unlock(endpoint->domain);
    return result;
}
