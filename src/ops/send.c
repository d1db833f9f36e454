/* Tagged sends. A message of up to SLEET_MAX_EAGER_BYTES goes at once, on the receiver's credit. Of
 * a longer one only the envelope goes, and the receiver pulls the body into place once a receive
 * matches. */
#include "ops/state.h"

#include "transport/shortcut.h"

enum {
    PLAIN_SEND_FLAGS = SLEET_ORDERED | SLEET_COPY | SLEET_DATA | SLEET_MORE | SLEET_QUIET,
    SEND_FLAGS = PLAIN_SEND_FLAGS | SLEET_FENCE | SLEET_MATCHED,
};

static uint64_t length_of(const struct send *send)
{
    return send->operation.completion.message_length;
}

static enum numbers numbers_for(uint32_t flags)
{
    return flags & SLEET_ORDERED ? NUMBERS_ORDERED : NUMBERS_ANY;
}

static struct message_header envelope_for(const struct peer *peer,
                                          const struct sleet_completion *completion, uint32_t flags,
                                          uint64_t eager_bytes)
{
    bool whole = eager_bytes == completion->message_length && eager_bytes <= MAX_UNSPLIT_BYTES;
    return (struct message_header){
        .kind = MESSAGE_TAGGED,
        .flags = (uint8_t)(completion->channel | (flags & SLEET_ORDERED ? MESSAGE_ORDERED : 0) |
                           (flags & SLEET_DATA ? MESSAGE_HAS_DATA : 0) |
                           (flags & SLEET_MATCHED ? MESSAGE_AWAITS_MATCH : 0) |
                           (whole ? 0 : MESSAGE_HAS_LENGTHS)),
        .eager_bytes = (uint32_t)eager_bytes,
        .number = peer->next_number[numbers_for(flags)],
        .tag = completion->tag,
        .data = completion->data,
        .length = completion->message_length,
    };
}

static struct message_header make_envelope(const struct send *send, uint64_t eager_bytes)
{
    return envelope_for(send->peer, &send->operation.completion, send->flags, eager_bytes);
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
    return alone && credit_reaches(peer, SLEET_MAX_EAGER_BYTES) ? SLEET_MAX_EAGER_BYTES : 0;
}

/* Uses up its number. It completes after `steps`, and if it is ordered, after those before it. */
static void count_as_sent(struct send *send, unsigned steps)
{
    bool ordered = send->flags & SLEET_ORDERED;
    send->steps_left = (uint8_t)(steps + ordered);
    send->peer->next_number[numbers_for(send->flags)]++;
    if (ordered)
        list_append(&send->peer->unconfirmed, &send->order_link);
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
    count_as_sent(send, 1 + (pulled || announced));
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

static struct sleet_completion completion_for(const struct sleet_send_request *request)
{
    return (struct sleet_completion){.context = request->context,
                                     .peer = request->peer,
                                     .tag = request->tag,
                                     .data = request->data,
                                     .message_length = request->length,
                                     .operation = SLEET_SEND,
                                     .channel = (uint8_t)request->channel};
}

/* Flattened, so that the posting is never built in memory and its size folds. */
FLATTENED KEPT_APART int engine_post_send(struct engine *engine,
                                          const struct sleet_send_request *request,
                                          struct send_run *run)
{
    if (request->flags & ~(uint32_t)SEND_FLAGS || request->channel >= SLEET_CHANNELS)
        return SLEET_ERROR_INVALID;
    struct sleet_completion completion = completion_for(request);
    struct posting posting = {.completion = &completion,
                              .flags = request->flags,
                              .arrays = {request->buffer},
                              .array_count = 1};
    return outgoing_post(engine, &posting, run);
}

static bool may_go_at_once(const struct peer *peer, const struct sleet_send_request *request)
{
    return peer && contact_has_shortcut(&peer->contact) && request->length <= MAX_UNSPLIT_BYTES &&
           (request->buffer || !request->length) &&
           !(request->flags & ~(uint32_t)PLAIN_SEND_FLAGS) && request->channel < SLEET_CHANNELS &&
           list_is_empty(&peer->waiting) && !peer->closing && !peer->departed &&
           credit_reaches(peer, request->length);
}

/* The record is the same as any send's, so that order, flushes, closing and failure need no second
 * case. But it is filled while the message is already on its way, and holds no copy. */
bool engine_send_at_once(struct engine *engine, const struct sleet_send_request *request)
{
    struct peer *peer = peer_resolve(engine, request->peer);
    uint64_t length = request->length;
    uint8_t *header =
        may_go_at_once(peer, request) ? contact_reserve(&peer->contact, length) : NULL;
    struct send *send = header ? pool_take(&engine->pool, sizeof *send) : NULL;
    if (!send)
        return false;
    uint32_t flags = request->flags & PLAIN_SEND_FLAGS & ~(uint32_t)SLEET_COPY;
    struct sleet_completion completion = completion_for(request);
    struct message_header envelope = envelope_for(peer, &completion, flags, length);
    send->eager.header_bytes = message_header_write(header, &envelope);
    send->eager.payload = request->buffer;
    send->eager.length = length;
    send->eager.purpose = PURPOSE_EAGER;
    send->eager.unawaited = flags & SLEET_QUIET;
    contact_send_reserved(&peer->contact, &send->eager);
    credit_spend(peer, length, false);
    send->operation.allocated_bytes = sizeof *send;
    outgoing_enter(peer, &peer->sending, send,
                   &(struct posting){.completion = &completion, .flags = flags});
    count_as_sent(send, 1);
    return true;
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
