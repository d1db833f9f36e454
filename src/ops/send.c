/* Tagged sends. A message of up to SLEET_MAX_EAGER_BYTES goes at once, on the receiver's credit. Of
 * a longer one only the envelope goes, and the receiver pulls the body into place once a receive
 * matches. */
#include "ops/state.h"

enum {
    SEND_FLAGS = SLEET_ORDERED | SLEET_COPY | SLEET_DATA | SLEET_MORE | SLEET_QUIET | SLEET_FENCE |
                 SLEET_MATCHED,
};

static uint64_t length_of(const struct send *send)
{
    return send->operation.completion.message_length;
}

static uint64_t *counter_for(const struct send *send)
{
    return &send->peer->next_number[send->flags & SLEET_ORDERED ? NUMBERS_ORDERED : NUMBERS_ANY];
}

static struct message_header make_envelope(const struct send *send, uint64_t eager_bytes)
{
    const struct sleet_completion *completion = &send->operation.completion;
    bool whole = eager_bytes == length_of(send) && eager_bytes <= MAX_UNSPLIT_BYTES;
    return (struct message_header){
        .kind = MESSAGE_TAGGED,
        .flags =
            (uint8_t)(completion->channel | (send->flags & SLEET_ORDERED ? MESSAGE_ORDERED : 0) |
                      (send->flags & SLEET_DATA ? MESSAGE_HAS_DATA : 0) |
                      (send->flags & SLEET_MATCHED ? MESSAGE_AWAITS_MATCH : 0) |
                      (whole ? 0 : MESSAGE_HAS_LENGTHS)),
        .eager_bytes = (uint32_t)eager_bytes,
        .number = *counter_for(send),
        .tag = completion->tag,
        .data = completion->data,
        .length = length_of(send),
    };
}

static uint64_t choose_eager_bytes(const struct send *send)
{
    const struct peer *peer = send->peer;
    if (length_of(send) > MAX_UNSPLIT_BYTES && peer->credit.scarce)
        return 0;
    if (length_of(send) <= SLEET_MAX_EAGER_BYTES)
        return length_of(send);
    /* A first part fills the round trip of the pull. Behind other traffic there is none to fill. */
    bool alone = !peer->awaiting_answer.count &&
                 contact_unsent_bytes(&peer->contact) < SLEET_MAX_EAGER_BYTES;
    bool affordable = peer->credit.spent_bytes + MESSAGE_COST_BYTES + SLEET_MAX_EAGER_BYTES <=
                      peer->credit.limit_bytes;
    return alone && affordable ? SLEET_MAX_EAGER_BYTES : 0;
}

static void transmit(struct send *send, const struct message_header *envelope)
{
    struct peer *peer = send->peer;
    bool ordered = send->flags & SLEET_ORDERED;
    bool pulled = message_is_pulled(envelope);
    enum priority priority = priority_for(envelope->eager_bytes);
    /* Later messages cannot match before this one, so its envelope must not wait in a queue. */
    bool announced = ordered && priority != PRIORITY_URGENT && !pulled &&
                     contact_has_queued(&peer->contact, PRIORITY_MEDIUM);
    send->steps_left = (uint8_t)(1 + (pulled || announced) + ordered);
    ++*counter_for(send);
    if (ordered)
        list_append(&peer->unconfirmed, &send->order_link);
    if (announced)
        contact_send(&peer->contact,
                     compose(&send->second, PURPOSE_ANNOUNCEMENT, envelope, NULL, 0),
                     PRIORITY_URGENT);
    compose(&send->eager, PURPOSE_EAGER, envelope, send->payload, envelope->eager_bytes);
    send->eager.unawaited = send->flags & SLEET_QUIET;
    contact_send(&peer->contact, &send->eager, priority);
}

bool send_start(struct send *send)
{
    struct message_header envelope = make_envelope(send, choose_eager_bytes(send));
    send->key = message_key(envelope.number, envelope.flags);
    enum launch launch = outgoing_launch(send, envelope.eager_bytes, message_is_pulled(&envelope));
    if (launch == LAUNCH_GO)
        transmit(send, &envelope);
    return launch != LAUNCH_WAIT;
}

KEPT_APART void send_start_on_self(struct send *send)
{
    struct peer *self = send->peer;
    bool buffered = length_of(send) <= SLEET_MAX_EAGER_BYTES && !(send->flags & SLEET_MATCHED) &&
                    !credit_is_scarce(self);
    struct message_header envelope = make_envelope(send, buffered ? length_of(send) : 0);
    list_move_to_end(&self->sending, &send->operation.link);
    incoming_from_self(send, &envelope);
}

/* Flattened, so that the posting is never built in memory and its size folds. */
FLATTENED int engine_post_send(struct engine *engine, const struct sleet_send_request *request,
                               struct send_run *run)
{
    if (request->flags & ~(uint32_t)SEND_FLAGS || request->channel >= SLEET_CHANNELS)
        return SLEET_ERROR_INVALID;
    struct sleet_completion completion = {.context = request->context,
                                          .peer = request->peer,
                                          .tag = request->tag,
                                          .data = request->data,
                                          .message_length = request->length,
                                          .operation = SLEET_SEND,
                                          .channel = (uint8_t)request->channel};
    struct posting posting = {.completion = &completion,
                              .flags = request->flags,
                              .arrays = {request->buffer},
                              .array_count = 1};
    return outgoing_post(engine, &posting, run);
}

/* An ordered message cannot be received while an earlier envelope is missing, and never will be if
 * the connection fails. So it counts as delivered only when all those before it have arrived. */
static void confirm_in_order(struct peer *peer)
{
    while (!list_is_empty(&peer->unconfirmed)) {
        struct send *first = CONTAINER_OF(peer->unconfirmed.next, struct send, order_link);
        if (!first->envelope_delivered)
            return;
        list_remove(&first->order_link);
        outgoing_take_step(first);
    }
}

void send_on_delivered(struct transport_message *message)
{
    struct send *send = message->purpose == PURPOSE_EAGER
                            ? CONTAINER_OF(message, struct send, eager)
                            : CONTAINER_OF(message, struct send, second);
    struct peer *peer = send->peer;
    send->envelope_delivered = true;
    outgoing_take_step(send);
    confirm_in_order(peer);
}

KEPT_APART enum verdict send_on_pull(struct peer *peer, const struct message_header *header)
{
    struct send *send = map_get(&peer->awaiting_answer, message_key(header->number, header->flags));
    if (!send || header->length > length_of(send))
        return VERDICT_MALFORMED;
    map_remove(&peer->awaiting_answer, &peer->engine->pool, send->key, send);
    uint64_t eager_bytes = send->eager.length;
    if (header->length <= eager_bytes) {
        outgoing_take_step(send);
        return VERDICT_TAKEN;
    }
    struct message_header body = {
        .kind = MESSAGE_BODY, .flags = header->flags & MESSAGE_ORDERED, .number = header->number};
    compose(&send->second, PURPOSE_BODY, &body, send->payload + eager_bytes,
            header->length - eager_bytes);
    contact_send(&peer->contact, &send->second,
                 header->length <= SLEET_MAX_EAGER_BYTES ? PRIORITY_MEDIUM : PRIORITY_BULK);
    return VERDICT_TAKEN;
}
