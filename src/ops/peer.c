/* A peer's life: what the transport reports about it, and when it is watched, closed and freed. */
#include "ops/region.h"

static const uint64_t LONGEST_WATCH_INTERVAL_NS = 2 * SECOND;

static struct contact *on_admit(void *owner)
{
    struct peer *peer = peer_create(owner);
    return peer ? &peer->contact : NULL;
}

static void on_opened(struct contact *contact, uint32_t memory_credit_bytes)
{
    struct peer *peer = peer_of(contact);
    credit_opening(contact);
    peer->credit.limit_bytes = memory_credit_bytes;
    peer_touch(peer);
}

KEPT_APART static void on_ended(struct contact *contact, int status)
{
    struct peer *peer = peer_of(contact);
    peer->departed = contact->pinned && status == SLEET_ERROR_PEER_CLOSED;
    /* We closed with no sends left, so any that wait have come from an alias since. */
    if (peer->closing)
        outgoing_fail_started(peer, status);
    else
        outgoing_fail_all(peer, status);
    peer->closing = false;
    incoming_fail_all(peer, status);
    access_drop_all(peer);
    match_fail_receives(peer, status);
    credit_reset(peer);
    peer_touch(peer);
}

KEPT_APART static void on_aliased(struct contact *contact)
{
    struct peer *alias = peer_of(contact);
    struct peer *real = peer_of(contact->alias_of);
    real->aliases++;
    real->departed = false;
    if (!real->additions && alias->additions)
        real->shown_handle = alias->handle;
    credit_reset(alias);
    match_move_messages(alias, real);
    match_move_receives(alias, real);
    outgoing_move(alias, real);
    peer_touch(alias);
    peer_touch(real);
}

FLATTENED static enum verdict on_piece(struct contact *contact, const struct piece_frame *piece)
{
    struct peer *peer = peer_of(contact);
    struct message_header header;
    if (!message_header_read(piece, &header))
        return VERDICT_MALFORMED;
    if (header.kind == MESSAGE_TAGGED)
        return incoming_on_tagged(peer, &header, piece);
    switch (header.kind) {
    case MESSAGE_BODY:
        return incoming_on_body(peer, &header, piece);
    case MESSAGE_PULL:
        return send_on_pull(peer, &header);
    case MESSAGE_WRITE:
    case MESSAGE_READ:
    case MESSAGE_ATOMIC:
        return access_on_piece(peer, &header, piece);
    case MESSAGE_RESULT:
        return remote_on_result(peer, &header, piece);
    case MESSAGE_CREDIT:
    case MESSAGE_WANT:
        credit_on_message(peer, &header);
        return VERDICT_TAKEN;
    default:
        return VERDICT_MALFORMED;
    }
}

FLATTENED static void on_delivered(struct contact *contact, struct transport_message *message)
{
    if (message->purpose == PURPOSE_PULL)
        incoming_on_pull_delivered(message);
    else if (message->purpose == PURPOSE_CREDIT || message->purpose == PURPOSE_WANT)
        credit_on_delivered(peer_of(contact), message);
    else if (message->purpose == PURPOSE_RESULT)
        access_on_result_delivered(message);
    else
        send_on_delivered(message);
}

const struct transport_events PEER_EVENTS = {
    .admit = on_admit,
    .opening_credit = credit_opening,
    .opened = on_opened,
    .ended = on_ended,
    .aliased = on_aliased,
    .piece = on_piece,
    .delivered = on_delivered,
};

/* A peer that an operation waits for is watched closely. One that nobody added is checked now and
 * then, so that a killed client does not stay for ever. Any other costs no traffic at all. */
static uint64_t keepalive_ns(const struct peer *peer)
{
    uint64_t timeout_ns = peer->engine->config.timeout_ns;
    if (peer->sends || peer->receives)
        return min_u64(timeout_ns / 4, LONGEST_WATCH_INTERVAL_NS);
    return peer->additions || peer->aliases ? 0 : timeout_ns;
}

static bool is_unused(const struct peer *peer)
{
    return !peer->additions && !peer->aliases && !peer->sends && !peer->receives &&
           !peer->credit.held_bytes && !peer->contact.connection && peer != peer->engine->self;
}

KEPT_APART static void retire(struct peer *peer)
{
    if (peer->contact.alias_of) {
        struct peer *real = peer_of(peer->contact.alias_of);
        real->aliases--;
        if (real->shown_handle == peer->handle)
            real->shown_handle = real->handle;
        peer_touch(real);
    }
    peer_free(peer);
}

FLATTENED KEPT_APART void peer_settle(struct peer *peer)
{
    struct contact *contact = &peer->contact;
    if (is_unused(peer)) {
        retire(peer);
        return;
    }
    if (outgoing_may_advance(peer))
        outgoing_advance(peer);
    if (contact->keepalive_ns != keepalive_ns(peer))
        contact_set_keepalive(contact, keepalive_ns(peer));
    if (peer->engine->transport.closing && !peer->sends && contact->connection) {
        peer->closing = true;
        contact_close(contact);
    } else if (contact_is_open(contact)) {
        credit_review(peer);
    }
}
