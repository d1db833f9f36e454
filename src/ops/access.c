/* A peer's write, read or atomic, at the endpoint that has the memory. Each piece repeats the whole
 * request, so the first to arrive is judged for all, and a refused one changes no byte. The
 * transport hands each byte up once, which is all that "exactly once" needs.
 *
 * A write's bytes go straight into the region, and a read's are sent straight from it. An atomic's
 * are gathered first. Each is answered with one result. */
#include "ops/region.h"

#include "ops/arithmetic.h"

struct access {
    struct operation notice;
    struct peer *peer;
    struct list region_link;
    struct message_header request;
    struct target target;
    uint64_t missing_bytes;
    struct coverage coverage;
    uint8_t holders; /* the connection, and an unread notice */
    bool has_had_turn;
    struct transport_message result;
    uint8_t staging[]; /* an atomic's arrays, and then its results */
};

_Static_assert(sizeof(struct access) + 64 <= MESSAGE_COST_BYTES, "credit covers the bookkeeping");

static struct access *create(struct peer *peer, const struct message_header *request)
{
    size_t bytes = sizeof(struct access) + request->eager_bytes;
    struct access *access = pool_take(&peer->engine->pool, bytes);
    if (!access)
        return NULL;
    access->notice.allocated_bytes = bytes;
    access->peer = peer;
    list_init(&access->region_link);
    access->request = *request;
    access->missing_bytes = request_payload_bytes(request);
    access->coverage = NOTHING_COVERED;
    access->holders = 1;
    access->has_had_turn = false;
    credit_charge(peer, request);
    return access;
}

static void release(struct access *access)
{
    if (--access->holders)
        return;
    credit_release(access->peer, &access->request);
    pool_give(&access->peer->engine->pool, access, access->notice.allocated_bytes);
}

KEPT_APART void access_on_notice_read(struct operation *notice)
{
    release(CONTAINER_OF(notice, struct access, notice));
}

static void count(const struct access *access)
{
    struct counters *counters = &access->peer->engine->counters;
    counters->region_accesses += access->target.outcome == OUTCOME_DONE;
    counters->region_refusals += access->target.outcome != OUTCOME_DONE;
}

/* Tells our program, if that was asked for. */
static void report(struct access *access)
{
    const struct message_header *request = &access->request;
    const struct region *region = access->target.region;
    bool has_data = request->flags & MESSAGE_HAS_DATA;
    if (!region || !(has_data || region->flags & SLEET_REGION_WATCHED))
        return;
    access->notice.completion = (struct sleet_completion){
        .context = region->context,
        .peer = access->peer->shown_handle,
        .tag = region->key,
        .data = request->data,
        .length = request->length,
        .message_length = request->length,
        .offset = request->offset,
        .flags = SLEET_NOTICE | (has_data ? SLEET_DATA : 0),
        .operation = (uint8_t)(SLEET_WRITE + request->kind - MESSAGE_WRITE),
        .rights = region_rights_needed(request),
    };
    access->holders++;
    list_append(&access->peer->engine->completed, &access->notice.link);
}

static struct message_header result_for(const struct access *access)
{
    return (struct message_header){.kind = MESSAGE_RESULT,
                                   .flags = access->request.flags & MESSAGE_ORDERED,
                                   .outcome = access->target.outcome,
                                   .number = access->request.number};
}

static void answer(struct access *access, const uint8_t *payload)
{
    struct message_header result = result_for(access);
    bool has_bytes = access->target.region && message_fetches(&access->request);
    uint64_t length = has_bytes ? access->request.length : 0;
    compose(&access->result, PURPOSE_RESULT, &result, payload, length);
    access->result.unawaited = true;
    contact_send(&access->peer->contact, &access->result, priority_for(length));
}

static void take_turn(struct access *access)
{
    const struct message_header *request = &access->request;
    access->has_had_turn = true;
    if (request->kind == MESSAGE_ATOMIC) {
        access->target = region_locate(access->peer, request);
        if (access->target.region)
            arithmetic_apply(request->function, request->type, access->target.memory,
                             request->length, access->staging, access->staging);
    }
    if (request->kind == MESSAGE_WRITE)
        list_remove(&access->region_link);
    answer(access, request->kind == MESSAGE_READ ? access->target.memory : access->staging);
    count(access);
    /* A read's memory is in use until the peer has it all. */
    if (request->kind != MESSAGE_READ)
        report(access);
}

static void take_ordered_turns(struct peer *peer)
{
    for (;; peer->next_to_apply++) {
        struct access *next =
            map_get(&peer->accesses, request_key(peer->next_to_apply, MESSAGE_ORDERED));
        if (!next || next->missing_bytes || next->has_had_turn)
            return;
        take_turn(next);
    }
}

static struct access *admit(struct peer *peer, const struct message_header *request)
{
    struct access *access = create(peer, request);
    if (!access)
        return NULL;
    if (!map_put(&peer->accesses, &peer->engine->pool, request_key(request->number, request->flags),
                 access)) {
        release(access);
        return NULL;
    }
    if (request->kind != MESSAGE_ATOMIC) {
        access->target = region_locate(peer, request);
        if (access->target.region)
            list_append(&access->target.region->users, &access->region_link);
    }
    return access;
}

static void store(struct access *access, const struct piece_frame *piece)
{
    access->missing_bytes -= piece->length;
    if (access->request.kind == MESSAGE_ATOMIC)
        memcpy(access->staging + piece->offset, piece->payload, piece->length);
    else if (access->target.region)
        place_piece(access->target.memory, access->request.length, piece);
}

KEPT_APART enum verdict access_on_piece(struct peer *peer, const struct message_header *request,
                                        const struct piece_frame *piece)
{
    struct access *access = map_get(&peer->accesses, request_key(request->number, request->flags));
    if (access ? !access->missing_bytes
               : !credit_covers(peer, request) ||
                     piece->offset + piece->length > request_payload_bytes(request))
        return VERDICT_MALFORMED;
    if (!access && !(access = admit(peer, request)))
        return VERDICT_NO_ROOM;
    /* Only the first piece's request counts, whatever later ones claim. */
    if (!coverage_add(&access->coverage, peer->engine->coverage_secret, piece->offset,
                      piece->length, access->missing_bytes,
                      request_payload_bytes(&access->request)))
        return VERDICT_MALFORMED;
    if (piece->length)
        store(access, piece);
    if (access->missing_bytes)
        return VERDICT_TAKEN;
    if (request->flags & MESSAGE_ORDERED)
        take_ordered_turns(peer);
    else
        take_turn(access);
    return VERDICT_TAKEN;
}

static void drop(void *value, void *unused)
{
    (void)unused;
    struct access *access = value;
    list_remove(&access->region_link);
    release(access);
}

KEPT_APART void access_on_result_delivered(struct transport_message *message)
{
    struct access *access = CONTAINER_OF(message, struct access, result);
    struct peer *peer = access->peer;
    map_remove(&peer->accesses, &peer->engine->pool,
               request_key(access->request.number, access->request.flags), access);
    if (access->request.kind == MESSAGE_READ)
        report(access);
    drop(access, NULL);
}

void access_drop_all(struct peer *peer)
{
    map_drain(&peer->accesses, &peer->engine->pool, drop, NULL);
    peer->next_to_apply = 0;
}

/* A result's header goes with each of its pieces. So a reader that still lacks any byte gets one
 * that says the region is gone, and a reader that lacks none has the right ones. */
void access_revoke_all(struct region *region)
{
    for (struct list *link; (link = list_pop(&region->users));) {
        struct access *access = CONTAINER_OF(link, struct access, region_link);
        access->target = (struct target){.outcome = OUTCOME_NO_REGION};
        if (!access->has_had_turn)
            continue;
        struct message_header result = result_for(access);
        message_header_write(access->result.header, &result);
        contact_withdraw(&access->peer->contact, &access->result);
    }
}

int access_from_self(struct peer *self, const struct message_header *request,
                     const uint8_t *payload, uint8_t *result)
{
    struct access *access = create(self, request);
    if (!access)
        return SLEET_ERROR_NO_MEMORY;
    struct target target = access->target = region_locate(self, request);
    if (target.region && request->kind == MESSAGE_ATOMIC)
        arithmetic_apply(request->function, request->type, target.memory, request->length, payload,
                         result);
    else if (target.region && request->length)
        memmove(result ? result : target.memory, result ? target.memory : payload, request->length);
    count(access);
    report(access);
    release(access);
    return status_of(target.outcome);
}
