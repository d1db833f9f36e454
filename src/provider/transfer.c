#include "provider/transfer.h"

#include <inttypes.h>
#include <string.h>

#include "provider/cq.h"
#include "provider/hints.h"
#include "provider/peers.h"

#define SEND_FLAGS (PROVIDER_TRANSMIT_FLAGS | FI_REMOTE_CQ_DATA | FI_MORE | PROVIDER_SILENT)
/* Open MPI passes FI_REMOTE_CQ_DATA on receives, where it means nothing. */
#define RECEIVE_FLAGS (PROVIDER_RECEIVE_FLAGS | FI_REMOTE_CQ_DATA | FI_MORE)
#define SEARCH_FLAGS (FI_PEEK | FI_CLAIM | FI_DISCARD)

static int check_call(const struct provider_endpoint *endpoint,
                      const struct provider_direction *direction, uint64_t wrong_flags)
{
    if (!endpoint->enabled)
        return -FI_EOPBADSTATE;
    if (!direction->cq)
        return -FI_ENOCQ;
    if (wrong_flags) {
        PROVIDER_WARN(FI_LOG_EP_DATA, "the flags 0x%" PRIx64 " are not offered on this call\n",
                      wrong_flags);
        return -FI_EBADFLAGS;
    }
    return 0;
}

static int posted(int status)
{
    if (status == SLEET_OK)
        return 0;
    if (status != SLEET_ERROR_AGAIN)
        PROVIDER_WARN(FI_LOG_EP_DATA, "operation refused: %s\n", sleet_status_text(status));
    return -provider_errno(status);
}

static bool is_quiet(const struct provider_direction *direction, uint64_t flags)
{
    return (flags & PROVIDER_SILENT) || (direction->selective && !(flags & FI_COMPLETION));
}

/* ---- Sending ---- */

static uint32_t send_flags(const struct provider_endpoint *endpoint, uint64_t flags)
{
    return SLEET_ORDERED | (flags & FI_INJECT ? SLEET_COPY : 0) |
           (flags & FI_REMOTE_CQ_DATA ? SLEET_DATA : 0) | (flags & FI_MORE ? SLEET_MORE : 0) |
           (is_quiet(&endpoint->transmit, flags) ? SLEET_QUIET : 0);
}

static int send_locked(struct provider_endpoint *endpoint, struct sleet_send_request *request,
                       fi_addr_t destination, uint64_t flags)
{
    int result = check_call(endpoint, &endpoint->transmit, flags & ~SEND_FLAGS);
    if (result == 0)
        result = provider_peer_find(endpoint, destination, &request->peer);
    if (result != 0)
        return result;
    if (request->length > (flags & FI_INJECT ? SLEET_MAX_COPY_BYTES : SLEET_MAX_MESSAGE_BYTES))
        return -FI_EMSGSIZE;
    request->size = sizeof *request;
    request->flags = send_flags(endpoint, flags);
    int status = sleet_post_send(endpoint->sleet, request);
    if (status == SLEET_ERROR_AGAIN) {
        /* Some callers retry without reading their queue, so look for acknowledgements here. */
        sleet_poll(endpoint->sleet, NULL, 0);
        status = sleet_post_send(endpoint->sleet, request);
    }
    return posted(status);
}

ssize_t provider_send(struct fid_ep *handle, struct sleet_send_request *request,
                      fi_addr_t destination, uint64_t flags)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    provider_domain_lock(endpoint->domain);
    int result = send_locked(endpoint, request, destination, flags);
    provider_domain_unlock(endpoint->domain);
    return result;
}

ssize_t provider_send_vector(struct fid_ep *handle, struct sleet_send_request *request,
                             const struct iovec *vector, size_t count, fi_addr_t destination,
                             uint64_t flags)
{
    if (count > 1)
        return -FI_EINVAL;
    if (count == 1) {
        request->buffer = vector->iov_base;
        request->length = vector->iov_len;
    }
    return provider_send(handle, request, destination, flags);
}

/* ---- Receiving ---- */

static int choose_source(struct provider_endpoint *endpoint, struct sleet_receive_request *request,
                         fi_addr_t source)
{
    if (source == FI_ADDR_UNSPEC || !(endpoint->caps & FI_DIRECTED_RECV))
        return 0;
    /* To libfabric a peer that has not called yet, or has left, is no error. */
    request->flags |= SLEET_PATIENT;
    return provider_peer_find(endpoint, source, &request->peer);
}

/* With FI_CLAIM the context is a struct fi_context that is ours to write in. Open MPI gives no
 * valid source when it comes back for the message, so that is the only link between the calls. */
static void store_claim(void *context, uint64_t claim)
{
    memcpy(((struct fi_context *)context)->internal, &claim, sizeof claim);
}

static uint64_t load_claim(const void *context)
{
    uint64_t claim;
    memcpy(&claim, ((const struct fi_context *)context)->internal, sizeof claim);
    return claim;
}

/* Receives the message into nothing. The queue drops the truncation that results. */
static int discard(struct provider_endpoint *endpoint, uint64_t claim)
{
    struct sleet_receive_request request = {
        .size = sizeof request,
        .claim = claim,
        .context = &endpoint->discard_marker,
        .flags = SLEET_QUIET,
    };
    return posted(sleet_post_receive(endpoint->sleet, &request));
}

static int peek(struct provider_endpoint *endpoint, struct sleet_receive_request *request,
                uint64_t flags, struct provider_completion *answer)
{
    request->flags = flags & (FI_CLAIM | FI_DISCARD) ? SLEET_CLAIM : 0;
    struct sleet_completion found;
    int status = sleet_peek(endpoint->sleet, request, &found);
    if (status == SLEET_ERROR_NOT_FOUND) {
        answer->error = FI_ENOMSG;
        answer->status = status;
        return 0;
    }
    if (status != SLEET_OK)
        return posted(status);
    answer->entry.flags |= found.flags & SLEET_DATA ? FI_REMOTE_CQ_DATA : 0;
    answer->entry.len = found.message_length;
    answer->entry.data = found.data;
    answer->entry.tag = found.tag;
    if (flags & FI_DISCARD)
        return discard(endpoint, found.claim);
    if (flags & FI_CLAIM)
        store_claim(request->context, found.claim);
    return 0;
}

/* A peek or a discard is over when the call returns, but its answer goes through the queue. */
static int answer_at_once(struct provider_endpoint *endpoint, struct sleet_receive_request *request,
                          uint64_t flags)
{
    struct provider_cq *cq = endpoint->receive.cq;
    if (!provider_backlog_reserve(&cq->backlog, 1))
        return -FI_ENOMEM;
    struct provider_completion answer = {
        .entry = {.op_context = request->context,
                  .flags = FI_TAGGED | FI_RECV,
                  .tag = request->tag},
    };
    int result = flags & FI_PEEK ? peek(endpoint, request, flags, &answer)
                                 : discard(endpoint, request->claim);
    if (result == 0 && (answer.error || !is_quiet(&endpoint->receive, flags)))
        provider_cq_push(cq, &answer);
    return result;
}

static int choose_message(struct provider_endpoint *endpoint, struct sleet_receive_request *request,
                          fi_addr_t source, uint64_t flags)
{
    if ((flags & SEARCH_FLAGS) == FI_DISCARD)
        return -FI_EBADFLAGS;
    if ((flags & FI_CLAIM) && !request->context)
        return -FI_EINVAL;
    if (!(flags & FI_CLAIM) || (flags & FI_PEEK))
        return choose_source(endpoint, request, source);
    request->claim = load_claim(request->context);
    return request->claim ? 0 : -FI_EINVAL;
}

static int receive_locked(struct provider_endpoint *endpoint, struct sleet_receive_request *request,
                          fi_addr_t source, uint64_t flags)
{
    uint64_t allowed =
        RECEIVE_FLAGS | (request->channel == PROVIDER_CHANNEL_TAGGED ? SEARCH_FLAGS : 0);
    request->size = sizeof *request;
    request->flags = is_quiet(&endpoint->receive, flags) ? SLEET_QUIET : 0;
    int result = check_call(endpoint, &endpoint->receive, flags & ~allowed);
    if (result == 0)
        result = choose_message(endpoint, request, source, flags);
    if (result != 0)
        return result;
    if (flags & (FI_PEEK | FI_DISCARD))
        return answer_at_once(endpoint, request, flags);
    return posted(sleet_post_receive(endpoint->sleet, request));
}

ssize_t provider_receive(struct fid_ep *handle, struct sleet_receive_request *request,
                         fi_addr_t source, uint64_t flags)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    provider_domain_lock(endpoint->domain);
    int result = receive_locked(endpoint, request, source, flags);
    provider_domain_unlock(endpoint->domain);
    return result;
}

ssize_t provider_receive_vector(struct fid_ep *handle, struct sleet_receive_request *request,
                                const struct iovec *vector, size_t count, fi_addr_t source,
                                uint64_t flags)
{
    if (count > 1)
        return -FI_EINVAL;
    if (count == 1) {
        request->buffer = vector->iov_base;
        request->length = vector->iov_len;
    }
    return provider_receive(handle, request, source, flags);
}

/* Coming too late is no error: the operation then completes as usual. */
ssize_t provider_cancel(struct fid *handle, void *context)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    provider_domain_lock(endpoint->domain);
    int status = endpoint->enabled ? sleet_cancel(endpoint->sleet, context) : SLEET_OK;
    provider_domain_unlock(endpoint->domain);
    return status == SLEET_ERROR_NOT_FOUND ? 0 : -provider_errno(status);
}
