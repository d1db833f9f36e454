/* Messages on their way in. Any piece of a message carries its envelope, so whichever comes first
 * makes the match, and from then on bytes go straight to their place. */
#include "ops/state.h"

_Static_assert(sizeof(struct incoming) + 64 <= MESSAGE_COST_BYTES, "credit covers the bookkeeping");
_Static_assert(sizeof(struct receive) <= MESSAGE_COST_BYTES, "and a receive that waits its turn");

static uint64_t key_of(const struct incoming *incoming)
{
    return message_key(incoming->header.number, incoming->header.flags);
}

/* Bytes past the end of the buffer are the truncated ones. */
static void place(const struct receive *receive, uint64_t offset, const uint8_t *bytes,
                  uint64_t length)
{
    length = min_u64(length, excess(receive->capacity, offset));
    if (length)
        memcpy(receive->buffer + offset, bytes, length);
}

/* Ordered messages into SLEET_MANY buffers complete in order too. Those who read such a buffer take
 * it for a stream, and MPICH 5.0 loses part of a header that overtakes an earlier message. */
static bool completes_in_turn(const struct receive *receive, const struct message_header *header)
{
    return receive->sharers && header->flags & MESSAGE_ORDERED;
}

/* A message that had to wait for its buffer goes ahead of later ones that found theirs at once. */
static void join_filling(struct peer *peer, struct receive *receive, uint64_t message_stamp)
{
    struct list *after = &peer->filling;
    while (after->previous != &peer->filling &&
           CONTAINER_OF(after->previous, struct receive, match_link)->stamp > message_stamp)
        after = after->previous;
    receive->stamp = message_stamp;
    list_append(after, &receive->match_link);
}

KEPT_APART static void complete_in_turn(struct peer *peer, struct receive *receive, int status)
{
    if (!list_is_linked(&receive->match_link))
        join_filling(peer, receive, ++peer->engine->last_stamp);
    receive->operation.completion.status = status;
    receive->filled = true;
    credit_hold_record(peer);
    LIST_FOR_EACH (link, &peer->filling) {
        struct receive *first = CONTAINER_OF(link, struct receive, match_link);
        if (!first->filled)
            return;
        list_remove(link);
        credit_release_record(peer);
        match_complete(peer->engine, first, first->operation.completion.status);
    }
}

static void complete_receive(struct peer *peer, struct receive *receive,
                             const struct message_header *header, int status)
{
    struct counters *counters = &peer->engine->counters;
    struct sleet_completion *completion = &receive->operation.completion;
    match_describe(completion, peer, header, status == SLEET_OK ? receive->capacity : 0);
    if (status == SLEET_OK) {
        counters->messages_received++;
        counters->message_bytes_received += completion->length;
        status = header->length > receive->capacity ? SLEET_ERROR_TRUNCATED : SLEET_OK;
    }
    if (completes_in_turn(receive, header))
        complete_in_turn(peer, receive, status);
    else
        match_complete(peer->engine, receive, status);
}

static void drop_staging(struct incoming *incoming)
{
    pool_give(&incoming->peer->engine->pool, incoming->staging, incoming->header.eager_bytes);
    incoming->staging = NULL;
}

static void unindex(struct incoming *incoming)
{
    map_remove(&incoming->peer->incoming, &incoming->peer->engine->pool, key_of(incoming),
               incoming);
}

void incoming_free(struct incoming *incoming)
{
    struct peer *peer = incoming->peer;
    unindex(incoming);
    drop_staging(incoming);
    credit_release(peer, &incoming->header);
    pool_give(&peer->engine->pool, incoming, sizeof *incoming);
}

static void finish(struct incoming *incoming, int status)
{
    incoming->peer->receives--;
    peer_touch(incoming->peer);
    complete_receive(incoming->peer, incoming->receive, &incoming->header, status);
    incoming->receive = NULL;
    incoming->finished = true;
    if (!incoming->pulling)
        incoming_free(incoming);
}

/* Moves the message on as far as what has arrived allows. It may free it. */
KEPT_APART static void advance(struct incoming *incoming)
{
    const struct message_header *header = &incoming->header;
    if (incoming->eager_received < header->eager_bytes || !incoming->offered)
        return;
    if (!incoming->receive) {
        /* Whole, so it no longer depends on the connection. */
        if (!message_is_pulled(header))
            unindex(incoming);
        return;
    }
    if (incoming->staging) {
        place(incoming->receive, 0, incoming->staging, header->eager_bytes);
        drop_staging(incoming);
    }
    if (incoming->body_received == incoming->body_wanted)
        finish(incoming, SLEET_OK);
}

/* It is sent even if no byte is wanted, because the sender waits to hear. */
static void pull(struct incoming *incoming)
{
    struct message_header request = {
        .kind = MESSAGE_PULL,
        .flags = incoming->header.flags & MESSAGE_ORDERED,
        .number = incoming->header.number,
        .length = min_u64(incoming->header.length, incoming->receive->capacity),
    };
    incoming->body_wanted = excess(request.length, incoming->header.eager_bytes);
    incoming->pulling = true;
    contact_send(&incoming->peer->contact,
                 compose(&incoming->pull, PURPOSE_PULL, &request, NULL, 0), PRIORITY_URGENT);
}

KEPT_APART void incoming_attach(struct incoming *incoming, struct receive *receive)
{
    incoming->receive = receive;
    if (completes_in_turn(receive, &incoming->header))
        join_filling(incoming->peer, receive, incoming->stamp);
    incoming->peer->receives++;
    peer_touch(incoming->peer);
    if (incoming->status != SLEET_OK) {
        finish(incoming, incoming->status);
        return;
    }
    if (incoming->own_send) {
        place(receive, 0, incoming->own_send->payload, incoming->header.length);
        outgoing_complete(incoming->own_send, SLEET_OK);
    } else if (message_is_pulled(&incoming->header)) {
        pull(incoming);
    }
    if (!incoming->eager_received)
        drop_staging(incoming);
    advance(incoming);
}

KEPT_APART void incoming_on_pull_delivered(struct transport_message *message)
{
    struct incoming *incoming = CONTAINER_OF(message, struct incoming, pull);
    incoming->pulling = false;
    if (incoming->finished)
        incoming_free(incoming);
}

/* Its turn has come: it takes `receive`, or waits for one. */
KEPT_APART static void offer(struct incoming *incoming, struct receive *receive)
{
    incoming->offered = true;
    incoming->stamp = ++incoming->peer->engine->last_stamp;
    if (receive) {
        incoming_attach(incoming, match_take(incoming->peer->engine, receive, &incoming->header));
    } else {
        match_add_unexpected(incoming);
        advance(incoming);
    }
}

/* One ordered message has had its turn. Those that arrived early may follow. */
static void pass_turn(struct peer *peer)
{
    for (;;) {
        struct incoming *next =
            map_get(&peer->incoming, message_key(++peer->next_to_match, MESSAGE_ORDERED));
        if (!next)
            return;
        offer(next, match_find_receive(peer, &next->header));
    }
}

static struct incoming *create(struct peer *peer, const struct message_header *header, bool staged,
                               bool indexed)
{
    struct pool *pool = &peer->engine->pool;
    struct incoming *incoming = pool_take(pool, sizeof *incoming);
    if (!incoming)
        return NULL;
    *incoming = (struct incoming){.peer = peer, .header = *header, .coverage = NOTHING_COVERED};
    staged = staged && header->eager_bytes;
    incoming->staging = staged ? pool_take(pool, header->eager_bytes) : NULL;
    if ((staged && !incoming->staging) ||
        (indexed && !map_put(&peer->incoming, pool, key_of(incoming), incoming))) {
        drop_staging(incoming);
        pool_give(pool, incoming, sizeof *incoming);
        return NULL;
    }
    credit_charge(peer, header);
    return incoming;
}

/* `start` is where the part that the piece belongs to lies in the message. */
static bool cover(struct incoming *incoming, uint64_t start, const struct piece_frame *piece)
{
    uint64_t whole_bytes = incoming->header.eager_bytes + incoming->body_wanted;
    return coverage_add(&incoming->coverage, incoming->peer->engine->coverage_secret,
                        start + piece->offset, piece->length,
                        whole_bytes - incoming->eager_received - incoming->body_received,
                        whole_bytes);
}

static void store_eager(struct incoming *incoming, const struct receive *receive,
                        const struct piece_frame *piece)
{
    if (!piece->length)
        return;
    if (incoming->staging)
        memcpy(incoming->staging + piece->offset, piece->payload, piece->length);
    else if (receive)
        place(receive, piece->offset, piece->payload, piece->length);
    incoming->eager_received += piece->length;
}

/* The common case, which needs no record: the whole message, and a receive waiting for it. */
static void deliver_at_once(struct peer *peer, struct receive *receive,
                            const struct message_header *header, const uint8_t *bytes)
{
    receive = match_take(peer->engine, receive, header);
    place(receive, 0, bytes, header->length);
    complete_receive(peer, receive, header, SLEET_OK);
    credit_charge(peer, header);
    credit_release(peer, header);
}

static bool is_whole(const struct message_header *header, const struct piece_frame *piece)
{
    return piece->length == header->length && !message_is_pulled(header);
}

/* Any other message needs a record. False without memory. */
KEPT_APART static bool keep(struct peer *peer, const struct message_header *header,
                            const struct piece_frame *piece, struct receive *receive, bool has_turn)
{
    struct incoming *incoming =
        create(peer, header, !receive, !is_whole(header, piece) || !has_turn);
    if (!incoming)
        return false;
    coverage_note(&incoming->coverage, peer->engine->coverage_secret, piece->offset, piece->length);
    store_eager(incoming, receive, piece);
    if (has_turn)
        offer(incoming, receive);
    return true;
}

static enum verdict accept_first_piece(struct peer *peer, const struct message_header *header,
                                       const struct piece_frame *piece)
{
    bool ordered = header->flags & MESSAGE_ORDERED;
    int64_t lead = ordered ? (int64_t)(expand_number(header->number, 48, peer->next_to_match) -
                                       peer->next_to_match)
                           : 0;
    /* An announcement may come after the message that it announces. */
    if (lead < 0)
        return piece->length ? VERDICT_MALFORMED : VERDICT_TAKEN;
    if (header->eager_bytes > SLEET_MAX_EAGER_BYTES ||
        (header->flags & MESSAGE_CHANNEL_MASK) >= SLEET_CHANNELS || !credit_covers(peer, header))
        return VERDICT_MALFORMED;

    struct receive *receive = lead == 0 ? match_find_receive(peer, header) : NULL;
    if (receive && is_whole(header, piece)) {
        deliver_at_once(peer, receive, header, piece->payload);
    } else if (!keep(peer, header, piece, receive, lead == 0)) {
        return VERDICT_NO_ROOM;
    }
    if (ordered && lead == 0)
        pass_turn(peer);
    return VERDICT_TAKEN;
}

enum verdict incoming_on_tagged(struct peer *peer, const struct message_header *header,
                                const struct piece_frame *piece)
{
    struct incoming *incoming =
        map_get(&peer->incoming, message_key(header->number, header->flags));
    if (!incoming)
        return accept_first_piece(peer, header, piece);
    if (header->eager_bytes != incoming->header.eager_bytes ||
        incoming->eager_received + piece->length > header->eager_bytes ||
        !cover(incoming, 0, piece))
        return VERDICT_MALFORMED;
    store_eager(incoming, incoming->receive, piece);
    advance(incoming);
    return VERDICT_TAKEN;
}

KEPT_APART enum verdict incoming_on_body(struct peer *peer, const struct message_header *header,
                                         const struct piece_frame *piece)
{
    struct incoming *incoming =
        map_get(&peer->incoming, message_key(header->number, header->flags));
    if (!incoming || !incoming->receive ||
        incoming->body_received + piece->length > incoming->body_wanted ||
        !cover(incoming, incoming->header.eager_bytes, piece))
        return VERDICT_MALFORMED;
    if (piece->length)
        place_piece(incoming->receive->buffer + incoming->header.eager_bytes, incoming->body_wanted,
                    piece);
    incoming->body_received += piece->length;
    advance(incoming);
    return VERDICT_TAKEN;
}

void incoming_from_self(struct send *send, const struct message_header *header)
{
    struct peer *self = send->peer;
    struct receive *receive = match_find_receive(self, header);
    if (receive) {
        deliver_at_once(self, receive, header, send->payload);
        outgoing_complete(send, SLEET_OK);
        return;
    }
    struct incoming *incoming = create(self, header, true, false);
    if (!incoming) {
        outgoing_complete(send, SLEET_ERROR_NO_MEMORY);
        return;
    }
    store_eager(incoming, NULL,
                &(struct piece_frame){.payload = send->payload, .length = header->eager_bytes});
    offer(incoming, NULL);
    if (message_is_pulled(header))
        incoming->own_send = send;
    else
        outgoing_complete(send, SLEET_OK);
}

/* A message that waits for its receive stays, so that the receive learns what became of it. */
static void abandon(void *value, void *status)
{
    struct incoming *incoming = value;
    incoming->pulling = false;
    /* Nobody waits to hear of the match now, and a message that is whole can still be received. */
    incoming->header.flags &= (uint8_t)~MESSAGE_AWAITS_MATCH;
    if (incoming->eager_received < incoming->header.length)
        incoming->status = *(const int *)status;
    if (incoming->receive)
        finish(incoming, incoming->status);
    else if (incoming->finished || !incoming->offered)
        incoming_free(incoming);
}

void incoming_fail_all(struct peer *peer, int status)
{
    map_drain(&peer->incoming, &peer->engine->pool, abandon, &status);
    peer->next_to_match = 0;
}
