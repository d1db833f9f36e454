/* Credit for messages that may arrive before their receive. Every grant is backed by the
 * `unexpected-limit`, except a small floor for each peer, so that no peer can shut out another.
 *
 * As memory fills, a peer is first told that it is scarce, and then sends only envelopes, so a
 * receive can still find a message far down the line. Only then does the credit stop. */
#include "ops/state.h"

static const uint64_t FLOOR_BYTES = 4 * KIBIBYTE;
static const uint64_t LARGEST_ATOMIC_BYTES = 2 * SLEET_MAX_ATOMIC_BYTES + MESSAGE_COST_BYTES;
static const uint64_t MOST_OPENING_BYTES = 256 * KIBIBYTE;
static const uint64_t MOST_SHARE_BYTES = 4 * MEBIBYTE;
static const uint64_t LEAST_WANTED_BYTES = 2 * (SLEET_MAX_EAGER_BYTES + MESSAGE_COST_BYTES);

static uint64_t cost_of(const struct message_header *header)
{
    return MESSAGE_COST_BYTES + (uint64_t)header->eager_bytes;
}

static uint64_t unspent_bytes(const struct credit *credit)
{
    return credit->granted_bytes - credit->charged_bytes;
}

static uint64_t room_bytes(const struct engine *engine)
{
    return excess(engine->config.unexpected_limit_bytes, engine->promised_bytes);
}

bool credit_is_scarce(const struct peer *peer)
{
    uint64_t limit_bytes = peer->engine->config.unexpected_limit_bytes;
    return peer->credit.held_bytes > limit_bytes / 32 || room_bytes(peer->engine) < limit_bytes / 4;
}

/* The unspent credit that a peer should have. Credit given unasked may lie idle for ever, so it
 * comes only from the first half of the limit. */
static uint64_t share_bytes(const struct peer *peer)
{
    const struct engine *engine = peer->engine;
    uint64_t limit_bytes = engine->config.unexpected_limit_bytes;
    uint64_t share = FLOOR_BYTES;
    if (engine->promised_bytes < limit_bytes / 2)
        share = clamp_u64(limit_bytes / 8 / max_u64(engine->transport.timers.count, 1), FLOOR_BYTES,
                          MOST_SHARE_BYTES);
    return peer->credit.peer_wants ? max_u64(share, LEAST_WANTED_BYTES) : share;
}

static uint64_t affordable_bytes(const struct peer *peer, uint64_t share)
{
    const struct credit *credit = &peer->credit;
    uint64_t outstanding = unspent_bytes(credit) + credit->held_bytes;
    uint64_t room = min_u64(room_bytes(peer->engine),
                            excess(peer->engine->config.unexpected_limit_bytes / 2, outstanding));
    uint64_t floor =
        FLOOR_BYTES + (credit->peer_wants && credit->wants_for_atomic ? LARGEST_ATOMIC_BYTES : 0);
    return max_u64(min_u64(excess(share, unspent_bytes(credit)), room), excess(floor, outstanding));
}

static void promise(struct peer *peer, uint64_t bytes)
{
    peer->credit.granted_bytes += bytes;
    peer->engine->promised_bytes += bytes;
}

uint32_t credit_opening(struct contact *contact)
{
    struct peer *peer = peer_of(contact);
    struct credit *credit = &peer->credit;
    if (!credit->has_opened) {
        credit->has_opened = true;
        credit->opening_bytes =
            (uint32_t)affordable_bytes(peer, min_u64(share_bytes(peer), MOST_OPENING_BYTES));
        promise(peer, credit->opening_bytes);
    }
    return credit->opening_bytes;
}

/* Memory has come free, so the peer that has waited longest gets another look. */
static void wake_one_short(struct engine *engine)
{
    struct list *link = list_pop(&engine->short_of_credit);
    if (link)
        peer_touch(CONTAINER_OF(link, struct peer, credit.short_link));
}

void credit_reset(struct peer *peer)
{
    struct credit *credit = &peer->credit;
    peer->engine->promised_bytes -= unspent_bytes(credit);
    list_remove(&credit->short_link);
    *credit = (struct credit){.held_bytes = credit->held_bytes};
    list_init(&credit->short_link);
    wake_one_short(peer->engine);
}

bool credit_covers(const struct peer *peer, const struct message_header *header)
{
    return cost_of(header) <= unspent_bytes(&peer->credit);
}

void credit_charge(struct peer *peer, const struct message_header *header)
{
    if (peer == peer->engine->self)
        promise(peer, cost_of(header));
    peer->credit.charged_bytes += cost_of(header);
    peer->credit.held_bytes += cost_of(header);
    peer_touch(peer);
}

void credit_release(struct peer *peer, const struct message_header *header)
{
    peer->credit.held_bytes -= cost_of(header);
    peer->engine->promised_bytes -= cost_of(header);
    peer_touch(peer);
    wake_one_short(peer->engine);
}

void credit_hold_record(struct peer *peer)
{
    peer->credit.held_bytes += MESSAGE_COST_BYTES;
    peer->engine->promised_bytes += MESSAGE_COST_BYTES;
}

void credit_release_record(struct peer *peer)
{
    credit_release(peer, &(struct message_header){0});
}

KEPT_APART static void grant_if_due(struct peer *peer, bool scarce)
{
    struct credit *credit = &peer->credit;
    uint64_t share = share_bytes(peer);
    if (!credit->peer_wants && scarce == credit->told_scarce && unspent_bytes(credit) > share / 2)
        return;
    uint64_t bytes = affordable_bytes(peer, share);
    bool running_low = credit->charged_bytes > credit->granted_bytes / 2 ||
                       credit->granted_bytes > credit->opening_bytes;
    bool worthwhile =
        credit->peer_wants ? bytes >= FLOOR_BYTES / 2 : running_low && bytes >= share / 2;
    if (!worthwhile && scarce == credit->told_scarce) {
        if (credit->peer_wants && !list_is_linked(&credit->short_link))
            list_append(&peer->engine->short_of_credit, &credit->short_link);
        return;
    }
    promise(peer, bytes);
    credit->told_scarce = scarce;
    credit->peer_wants = false;
    credit->granting = true;
    struct message_header grant = {.kind = MESSAGE_CREDIT,
                                   .flags = scarce ? MESSAGE_SCARCE : 0,
                                   .length = credit->granted_bytes};
    contact_send(&peer->contact, compose(&credit->grant, PURPOSE_CREDIT, &grant, NULL, 0),
                 PRIORITY_URGENT);
    list_remove(&credit->short_link);
    wake_one_short(peer->engine);
}

void credit_review(struct peer *peer)
{
    const struct credit *credit = &peer->credit;
    /* One grant at a time keeps them in order. A peer that has sent nothing needs none. */
    if (credit->granting || (!credit->charged_bytes && !credit->peer_wants))
        return;
    bool scarce = credit_is_scarce(peer);
    if (credit->peer_wants || scarce != credit->told_scarce ||
        unspent_bytes(credit) <= MOST_SHARE_BYTES / 2)
        grant_if_due(peer, scarce);
}

bool credit_reaches(const struct peer *peer, uint64_t eager_bytes)
{
    return peer->credit.spent_bytes + MESSAGE_COST_BYTES + eager_bytes <= peer->credit.limit_bytes;
}

bool credit_spend(struct peer *peer, uint64_t eager_bytes, bool for_atomic)
{
    struct credit *credit = &peer->credit;
    if (credit_reaches(peer, eager_bytes)) {
        credit->spent_bytes += MESSAGE_COST_BYTES + eager_bytes;
        return true;
    }
    if (!credit->has_asked && !credit->asking) {
        credit->has_asked = true;
        credit->asking = true;
        peer->engine->counters.credit_waits++;
        struct message_header want = {.kind = MESSAGE_WANT,
                                      .flags = for_atomic ? MESSAGE_FOR_ATOMIC : 0,
                                      .length = credit->limit_bytes};
        contact_send(&peer->contact, compose(&credit->want, PURPOSE_WANT, &want, NULL, 0),
                     PRIORITY_URGENT);
    }
    return false;
}

KEPT_APART void credit_on_message(struct peer *peer, const struct message_header *header)
{
    struct credit *credit = &peer->credit;
    if (header->kind == MESSAGE_WANT) {
        /* If it crossed a grant, the peer will ask again should that not do. */
        credit->peer_wants |= header->length == credit->granted_bytes;
        credit->wants_for_atomic = header->flags & MESSAGE_FOR_ATOMIC;
    } else {
        credit->limit_bytes = max_u64(credit->limit_bytes, header->length);
        credit->scarce = header->flags & MESSAGE_SCARCE;
        credit->has_asked = false;
    }
    peer_touch(peer);
}

KEPT_APART void credit_on_delivered(struct peer *peer, const struct transport_message *message)
{
    if (message->purpose == PURPOSE_CREDIT)
        peer->credit.granting = false;
    else
        peer->credit.asking = false;
    peer_touch(peer);
}
