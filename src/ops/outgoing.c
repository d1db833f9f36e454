/* Sends. A message of up to SLEET_MAX_EAGER_BYTES goes at once, on the receiver's credit. Of a
 * longer one only the envelope goes, and the receiver pulls the body into place once a receive
 * matches. */
#include "ops/state.h"

enum {
    SEND_FLAGS = SLEET_ORDERED | SLEET_COPY | SLEET_DATA | SLEET_MORE | SLEET_QUIET,
    /* Up to this size a message goes ahead of longer ones. */
    MOST_URGENT_BYTES = 2048,
};

/* For each peer, so that a dead one cannot hold up the others. */
static const uint64_t MOST_COPIED_BYTES = 16 * MEBIBYTE;

/* Sends further apart than this are not one run. */
static const uint64_t RUN_GAP_NS = 10 * MICROSECOND;

static uint64_t length_of(const struct send *send)
{
    return send->operation.completion.message_length;
}

void outgoing_complete(struct send *send, int status)
{
    struct peer *peer = send->peer;
    struct engine *engine = peer->engine;
    list_remove(&send->order_link);
    peer->sends--;
    if (send->flags & SLEET_COPY)
        peer->copied_bytes -= send->operation.allocated_bytes;
    if (status == SLEET_OK) {
        send->operation.completion.length = length_of(send);
        engine->counters.messages_sent++;
        engine->counters.message_bytes_sent += length_of(send);
    } else if (engine->transport.closing) {
        engine->lost_a_send_while_closing = true;
    }
    peer_touch(peer);
    operation_complete(engine, &send->operation, status);
}

static void take_step(struct send *send)
{
    if (--send->steps_left == 0)
        outgoing_complete(send, SLEET_OK);
}

static struct message_header make_envelope(const struct send *send, uint64_t eager_bytes)
{
    const struct sleet_completion *completion = &send->operation.completion;
    bool ordered = send->flags & SLEET_ORDERED;
    bool whole = eager_bytes == length_of(send) && eager_bytes <= MAX_UNSPLIT_BYTES;
    return (struct message_header){
        .kind = MESSAGE_TAGGED,
        .flags = (uint8_t)(completion->channel | (ordered ? MESSAGE_ORDERED : 0) |
                           (send->flags & SLEET_DATA ? MESSAGE_HAS_DATA : 0) |
                           (whole ? 0 : MESSAGE_HAS_LENGTHS)),
        .eager_bytes = (uint32_t)eager_bytes,
        .number = send->peer->next_number[ordered],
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
    bool alone =
        !peer->awaiting_pull.count && contact_unsent_bytes(&peer->contact) < SLEET_MAX_EAGER_BYTES;
    bool affordable = peer->credit.spent_bytes + MESSAGE_COST_BYTES + SLEET_MAX_EAGER_BYTES <=
                      peer->credit.limit_bytes;
    return alone && affordable ? SLEET_MAX_EAGER_BYTES : 0;
}

static void transmit(struct send *send, const struct message_header *envelope)
{
    struct peer *peer = send->peer;
    bool ordered = send->flags & SLEET_ORDERED;
    bool pulled = envelope->eager_bytes < envelope->length;
    bool urgent = envelope->eager_bytes <= MOST_URGENT_BYTES;
    /* Later messages cannot match before this one, so its envelope must not wait in a queue. */
    bool announced =
        ordered && !urgent && !pulled && contact_has_queued(&peer->contact, PRIORITY_MEDIUM);
    send->steps_left = (uint8_t)(1 + (pulled || announced) + ordered);
    peer->next_number[ordered]++;
    list_move_to_end(&peer->sending, &send->operation.link);
    if (ordered)
        list_append(&peer->unconfirmed, &send->order_link);
    if (announced)
        contact_send(&peer->contact,
                     compose(&send->second, PURPOSE_ANNOUNCEMENT, envelope, NULL, 0),
                     PRIORITY_URGENT);
    contact_send(
        &peer->contact,
        compose(&send->eager, PURPOSE_EAGER, envelope, send->payload, envelope->eager_bytes),
        urgent ? PRIORITY_URGENT : PRIORITY_MEDIUM);
}

/* False if it must go on waiting. */
static bool start(struct send *send)
{
    struct peer *peer = send->peer;
    struct message_header envelope = make_envelope(send, choose_eager_bytes(send));
    if (!credit_spend(peer, envelope.eager_bytes))
        return false;
    send->key = message_key(envelope.number, envelope.flags);
    if (envelope.eager_bytes < envelope.length &&
        !map_put(&peer->awaiting_pull, &peer->engine->pool, send->key, send)) {
        peer->credit.spent_bytes -= MESSAGE_COST_BYTES + envelope.eager_bytes;
        outgoing_complete(send, SLEET_ERROR_NO_MEMORY);
    } else {
        transmit(send, &envelope);
    }
    return true;
}

static void start_to_self(struct send *send)
{
    struct peer *self = send->peer;
    bool buffered = length_of(send) <= SLEET_MAX_EAGER_BYTES && !credit_is_scarce(self);
    struct message_header envelope = make_envelope(send, buffered ? length_of(send) : 0);
    list_move_to_end(&self->sending, &send->operation.link);
    incoming_from_self(send, &envelope);
}

void outgoing_start_waiting(struct peer *peer)
{
    struct engine *engine = peer->engine;
    while (!list_is_empty(&peer->waiting) && !peer->closing) {
        struct send *send = CONTAINER_OF(peer->waiting.next, struct send, operation.link);
        if (peer == engine->self)
            start_to_self(send);
        else if (peer->departed)
            outgoing_complete(send, SLEET_ERROR_PEER_CLOSED);
        else if (!contact_connect(&engine->transport, &peer->contact))
            outgoing_complete(send, SLEET_ERROR_NO_MEMORY);
        else if (!contact_is_open(&peer->contact) || !start(send))
            return;
    }
}

static int check_request(const struct sleet_send_request *request)
{
    if (request->flags & ~(uint32_t)SEND_FLAGS || request->channel >= SLEET_CHANNELS ||
        (request->length && !request->buffer))
        return SLEET_ERROR_INVALID;
    if (request->length >
        (request->flags & SLEET_COPY ? SLEET_MAX_COPY_BYTES : SLEET_MAX_MESSAGE_BYTES))
        return SLEET_ERROR_LIMIT;
    return SLEET_OK;
}

static struct send_run extend_run(struct peer *peer)
{
    const struct engine *engine = peer->engine;
    if (peer->run != engine->send_run || engine->transport.now_ns - peer->last_send_ns > RUN_GAP_NS)
        peer->run_sends = 0;
    peer->run = engine->send_run;
    peer->last_send_ns = engine->transport.now_ns;
    return (struct send_run){++peer->run_sends, contact_is_open(&peer->contact)
                                                    ? contact_unsent_bytes(&peer->contact)
                                                    : 0};
}

int engine_post_send(struct engine *engine, const struct sleet_send_request *request,
                     struct send_run *run)
{
    int status = check_request(request);
    if (status != SLEET_OK)
        return status;
    struct peer *peer = peer_resolve(engine, request->peer);
    if (!peer)
        return SLEET_ERROR_UNKNOWN_PEER;
    bool copied = request->flags & SLEET_COPY;
    if (copied && peer->copied_bytes >= MOST_COPIED_BYTES)
        return SLEET_ERROR_AGAIN;
    size_t bytes = sizeof(struct send) + (copied ? request->length : 0);
    struct send *send = pool_take(&engine->pool, bytes);
    if (!send)
        return SLEET_ERROR_NO_MEMORY;

    send->operation.allocated_bytes = bytes;
    send->operation.completion = (struct sleet_completion){
        .context = request->context,
        .peer = request->peer,
        .tag = request->tag,
        .data = request->flags & SLEET_DATA ? request->data : 0,
        .message_length = request->length,
        .flags = request->flags & (SLEET_DATA | SLEET_QUIET),
        .operation = SLEET_SEND,
        .channel = (uint8_t)request->channel,
    };
    send->peer = peer;
    send->flags = request->flags;
    send->envelope_delivered = false;
    send->payload = copied && request->length ? memcpy(send->copy, request->buffer, request->length)
                                              : request->buffer;
    list_init(&send->order_link);
    list_append(&peer->waiting, &send->operation.link);
    peer->sends++;
    peer->copied_bytes += copied ? bytes : 0;
    peer_touch(peer);
    outgoing_start_waiting(peer);
    *run = extend_run(peer);
    return SLEET_OK;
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
        take_step(first);
    }
}

void outgoing_on_delivered(struct transport_message *message)
{
    struct send *send = message->purpose == PURPOSE_EAGER
                            ? CONTAINER_OF(message, struct send, eager)
                            : CONTAINER_OF(message, struct send, second);
    struct peer *peer = send->peer;
    send->envelope_delivered = true;
    take_step(send);
    confirm_in_order(peer);
}

enum verdict outgoing_on_pull(struct peer *peer, const struct message_header *header)
{
    struct send *send = map_get(&peer->awaiting_pull, message_key(header->number, header->flags));
    if (!send || header->length > length_of(send))
        return VERDICT_MALFORMED;
    map_remove(&peer->awaiting_pull, &peer->engine->pool, send->key, send);
    uint64_t eager_bytes = send->eager.length;
    if (header->length <= eager_bytes) {
        take_step(send);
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

void outgoing_fail_started(struct peer *peer, int status)
{
    map_drain(&peer->awaiting_pull, &peer->engine->pool, NULL, NULL);
    LIST_FOR_EACH (link, &peer->sending)
        outgoing_complete(CONTAINER_OF(link, struct send, operation.link), status);
    peer->next_number[0] = 0;
    peer->next_number[1] = 0;
}

void outgoing_fail_all(struct peer *peer, int status)
{
    outgoing_fail_started(peer, status);
    LIST_FOR_EACH (link, &peer->waiting)
        outgoing_complete(CONTAINER_OF(link, struct send, operation.link), status);
}

void outgoing_move(struct peer *from, struct peer *to)
{
    LIST_FOR_EACH (link, &from->waiting) {
        CONTAINER_OF(link, struct send, operation.link)->peer = to;
        list_move_to_end(&to->waiting, link);
    }
    to->sends += from->sends;
    to->copied_bytes += from->copied_bytes;
    from->sends = 0;
    from->copied_bytes = 0;
}
