/* Receiving a message, peeking at one, and taking a receive back. */
#include <string.h>

#include "provider/cq.h"
#include "provider/peers.h"
#include "provider/transfer.h"

/* Open MPI passes FI_REMOTE_CQ_DATA on receives, where it means nothing. */
#define UNTAGGED_FLAGS (PROVIDER_RECEIVE_FLAGS | FI_REMOTE_CQ_DATA | FI_MORE)
#define SEARCH_FLAGS (FI_PEEK | FI_CLAIM | FI_DISCARD)
#define TAGGED_FLAGS ((UNTAGGED_FLAGS & ~FI_MULTI_RECV) | SEARCH_FLAGS)

/* ---- Choosing the message ---- */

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

/* ---- Peeking and discarding ---- */

/* Receives the message into nothing. A record of no kind hides the truncation that results. */
static int discard(struct provider_endpoint *endpoint, uint64_t claim)
{
    struct sleet_receive_request request = {.size = sizeof request, .claim = claim};
    struct provider_posting posting = {0};
    int result = provider_posting_begin(endpoint, &posting, &request.context, &request.flags);
    if (result != 0)
        return result;
    return provider_posting_end(endpoint, &posting, sleet_post_receive(endpoint->sleet, &request));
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
        return provider_refuse_status(status);
    answer->entry.flags |= found.flags & SLEET_DATA ? FI_REMOTE_CQ_DATA : 0;
    answer->entry.len = found.message_length;
    answer->entry.data = found.data;
    answer->entry.tag = found.tag;
    answer->source = provider_peer_address(endpoint, found.peer);
    if (flags & FI_DISCARD)
        return discard(endpoint, found.claim);
    if (flags & FI_CLAIM)
        store_claim(request->context, found.claim);
    return 0;
}

/* A peek or a discard is over when the call returns, but its answer goes through the queue. */
KEPT_APART static int answer_at_once(struct provider_endpoint *endpoint,
                                     struct sleet_receive_request *request, uint64_t flags)
{
    struct provider_cq *cq = endpoint->receive.cq;
    if (!cq)
        return -FI_ENOCQ;
    if (!provider_backlog_reserve(&cq->backlog, 1))
        return -FI_ENOMEM;
    struct provider_completion answer = {
        .entry = {.op_context = request->context,
                  .flags = FI_TAGGED | FI_RECV,
                  .tag = request->tag},
        .source = FI_ADDR_NOTAVAIL,
    };
    int result = flags & FI_PEEK ? peek(endpoint, request, flags, &answer)
                                 : discard(endpoint, request->claim);
    if (result == 0 && (answer.error || !provider_is_silent(&endpoint->receive, flags)))
        provider_cq_push(cq, &answer);
    return result;
}

/* ---- Receiving ---- */

static int post(struct provider_endpoint *endpoint, struct sleet_receive_request *request,
                uint64_t kind, struct provider_list list, uint64_t flags)
{
    bool takes_many = flags & FI_MULTI_RECV;
    if (takes_many && list.count != 1)
        return -FI_EINVAL;
    struct provider_flat flat;
    int result = provider_flatten(list, PROVIDER_FOR_RECEIVING, SIZE_MAX, &flat);
    if (result != 0)
        return result;
    request->buffer = flat.buffer;
    request->length = flat.length;
    struct provider_posting posting = {
        .context = request->context,
        .kind = kind | FI_RECV | (flags & FI_MULTI_RECV),
        .silent = provider_is_silent(&endpoint->receive, flags),
        .needs_record = takes_many,
        .staging = flat.staging,
    };
    result = provider_posting_begin(endpoint, &posting, &request->context, &request->flags);
    if (result != 0)
        return result;
    if (takes_many) {
        posting.record->shared_buffer = flat.buffer;
        request->flags |= SLEET_MANY;
        request->least_room = endpoint->least_room_bytes;
    }
    return provider_posting_end(endpoint, &posting, sleet_post_receive(endpoint->sleet, request));
}

static int receive_locked(struct provider_endpoint *endpoint, uint64_t kind,
                          const struct fi_msg_tagged *message, uint64_t flags)
{
    struct sleet_receive_request request = {
        .size = sizeof request,
        .tag = message->tag,
        .ignore = message->ignore,
        .context = message->context,
        .channel = provider_channel_of(kind),
    };
    uint64_t allowed = kind == FI_TAGGED ? TAGGED_FLAGS : UNTAGGED_FLAGS;
    int result = provider_check_call(endpoint, &endpoint->receive, flags & ~allowed);
    if (result == 0)
        result = choose_message(endpoint, &request, message->addr, flags);
    if (result != 0)
        return result;
    if (flags & (FI_PEEK | FI_DISCARD))
        return answer_at_once(endpoint, &request, flags);
    return post(endpoint, &request, kind,
                (struct provider_list){message->msg_iov, message->iov_count}, flags);
}

ssize_t provider_receive(struct fid_ep *handle, uint64_t kind, const struct fi_msg_tagged *message,
                         uint64_t flags)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    provider_domain_lock(endpoint->domain);
    int result = receive_locked(endpoint, kind, message, flags);
    provider_domain_unlock(endpoint->domain);
    return result;
}

/* ---- Canceling ---- */

/* Returns an enum sleet_status. */
static int cancel_locked(struct provider_endpoint *endpoint, void *context)
{
    for (struct provider_operation *record = TAILQ_FIRST(&endpoint->operations.under_way); record;
         record = TAILQ_NEXT(record, link)) {
        if (record->context != context || !(record->kind & FI_RECV))
            continue;
        int status = sleet_cancel(endpoint->sleet, record);
        if (status != SLEET_ERROR_NOT_FOUND)
            return status;
    }
    return sleet_cancel(endpoint->sleet, context);
}

/* Coming too late is no error: the operation then completes as usual. */
ssize_t provider_cancel(struct fid *handle, void *context)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    provider_domain_lock(endpoint->domain);
    int status = endpoint->enabled ? cancel_locked(endpoint, context) : SLEET_OK;
    provider_domain_unlock(endpoint->domain);
    return status == SLEET_ERROR_NOT_FOUND ? 0 : -provider_errno(status);
}
