/* Our own writes, reads, atomics and flushes. They queue with sends and spend the same credit. Each
 * is one request, and completes when that is acknowledged and the peer's result is whole. */
#include "ops/region.h"

enum {
    READ_FLAGS = SLEET_FENCE | SLEET_MORE | SLEET_QUIET,
    WRITE_FLAGS = READ_FLAGS | SLEET_COPY | SLEET_DATA,
    ATOMIC_FLAGS = READ_FLAGS | SLEET_DATA | SLEET_ORDERED,
};

static uint64_t *counter_for(const struct send *send)
{
    return &send->peer->next_number[send->flags & SLEET_ORDERED ? NUMBERS_ATOMIC : NUMBERS_ANY];
}

static struct message_header request_for(const struct send *send)
{
    const struct sleet_completion *completion = &send->operation.completion;
    bool fetching = completion->operation == SLEET_ATOMIC && send->remote.result;
    struct message_header request = {
        .kind = (uint8_t)(MESSAGE_WRITE + completion->operation - SLEET_WRITE),
        .flags = (uint8_t)((send->flags & SLEET_ORDERED ? MESSAGE_ORDERED : 0) |
                           (send->flags & SLEET_DATA ? MESSAGE_HAS_DATA : 0) |
                           (fetching ? MESSAGE_FETCHING : 0)),
        .function = send->remote.function,
        .type = send->remote.type,
        .number = *counter_for(send),
        .tag = completion->tag,
        .data = completion->data,
        .length = completion->message_length,
        .offset = completion->offset,
    };
    request.eager_bytes = request_staged_bytes(&request);
    return request;
}

KEPT_APART void remote_start_on_self(struct send *send)
{
    struct message_header request = request_for(send);
    outgoing_complete(send,
                      access_from_self(send->peer, &request, send->payload, send->remote.result));
}

KEPT_APART bool remote_start(struct send *send)
{
    struct message_header request = request_for(send);
    send->key = request_key(request.number, request.flags);
    enum launch launch = outgoing_launch(send, request.eager_bytes, true);
    if (launch != LAUNCH_GO)
        return launch == LAUNCH_FAILED;
    ++*counter_for(send);
    send->steps_left = 2;
    send->missing_bytes = message_fetches(&request) ? request.length : 0;
    send->coverage = NOTHING_COVERED;
    uint64_t length = request_payload_bytes(&request);
    compose(&send->eager, PURPOSE_EAGER, &request, send->payload, length);
    /* The result says as much. */
    send->eager.unawaited = true;
    contact_send(&send->peer->contact, &send->eager, priority_for(length));
    return true;
}

KEPT_APART enum verdict remote_on_result(struct peer *peer, const struct message_header *result,
                                         const struct piece_frame *piece)
{
    struct send *send = map_get(&peer->awaiting_answer, request_key(result->number, result->flags));
    /* The rest of a read whose region went away. */
    if (!send)
        return VERDICT_TAKEN;
    uint64_t length = send->operation.completion.message_length;
    if (result->outcome != OUTCOME_DONE) {
        send->status = (int8_t)status_of(result->outcome);
    } else if (piece->length) {
        if (!coverage_add(&send->coverage, peer->engine->coverage_secret, piece->offset,
                          piece->length, send->missing_bytes, length))
            return VERDICT_MALFORMED;
        place_piece(send->remote.result, length, piece);
        send->missing_bytes -= piece->length;
    }
    if (send->status != SLEET_OK || !send->missing_bytes) {
        map_remove(&peer->awaiting_answer, &peer->engine->pool, send->key, send);
        outgoing_take_step(send);
    }
    return VERDICT_TAKEN;
}

int engine_post_write(struct engine *engine, const struct sleet_write_request *request,
                      struct send_run *run)
{
    if (request->flags & ~(uint32_t)WRITE_FLAGS || request->reserved)
        return SLEET_ERROR_INVALID;
    struct sleet_completion completion = {.context = request->context,
                                          .peer = request->peer,
                                          .tag = request->key,
                                          .data = request->data,
                                          .message_length = request->length,
                                          .offset = request->offset,
                                          .operation = SLEET_WRITE};
    struct posting posting = {.completion = &completion,
                              .flags = request->flags,
                              .arrays = {request->buffer},
                              .array_count = 1};
    return outgoing_post(engine, &posting, run);
}

int engine_post_read(struct engine *engine, const struct sleet_read_request *request,
                     struct send_run *run)
{
    if (request->flags & ~(uint32_t)READ_FLAGS || request->reserved ||
        (request->length && !request->buffer))
        return SLEET_ERROR_INVALID;
    struct sleet_completion completion = {.context = request->context,
                                          .peer = request->peer,
                                          .tag = request->key,
                                          .message_length = request->length,
                                          .offset = request->offset,
                                          .operation = SLEET_READ};
    struct posting posting = {
        .completion = &completion, .flags = request->flags, .remote = {.result = request->buffer}};
    return outgoing_post(engine, &posting, run);
}

int engine_post_atomic(struct engine *engine, const struct sleet_atomic_request *request,
                       struct send_run *run)
{
    if (request->flags & ~(uint32_t)ATOMIC_FLAGS ||
        !function_applies(request->function, request->type) ||
        (request->function == SLEET_LOAD && request->count && !request->result))
        return SLEET_ERROR_INVALID;
    if (request->count > SLEET_MAX_ATOMIC_BYTES / element_bytes(request->type))
        return SLEET_ERROR_LIMIT;
    struct sleet_completion completion = {.context = request->context,
                                          .peer = request->peer,
                                          .tag = request->key,
                                          .data = request->data,
                                          .message_length =
                                              request->count * element_bytes(request->type),
                                          .offset = request->offset,
                                          .operation = SLEET_ATOMIC};
    struct posting posting = {
        .completion = &completion,
        /* A program that hears of no completion cannot bound what it queues, so we do. */
        .flags = request->flags | (request->flags & SLEET_QUIET ? SLEET_COPY : 0),
        .arrays = {request->operands, request->comparands},
        .array_count = function_arrays(request->function),
        .remote = {.result = request->result,
                   .function = (uint8_t)request->function,
                   .type = (uint8_t)request->type}};
    return outgoing_post(engine, &posting, run);
}

int engine_flush(struct engine *engine, sleet_peer peer, void *context)
{
    struct sleet_completion completion = {
        .context = context, .peer = peer, .operation = SLEET_FLUSH};
    struct posting posting = {.completion = &completion};
    return outgoing_post(engine, &posting, &(struct send_run){0});
}
