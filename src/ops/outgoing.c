/* The line of operations that we start toward one peer: sends, writes, reads, atomics and flushes.
 * They start in the order of posting, as the connection, the peer's credit and fences allow, and
 * complete in any order. */
#include "ops/state.h"

#include "transport/shortcut.h"

/* For each peer, so that a dead one cannot hold up the others. */
static const uint64_t MOST_COPIED_BYTES = 16 * MEBIBYTE;

_Static_assert((int)SLEET_MAX_ATOMIC_BYTES <= (int)SLEET_MAX_COPY_BYTES, "atomics are copied");

static struct send *send_at(struct list *link)
{
    return CONTAINER_OF(link, struct send, operation.link);
}

static uint8_t operation_of(const struct send *send)
{
    return send->operation.completion.operation;
}

/* A failure is handed down the line until it meets a flush, so that nothing searches for one. */
KEPT_APART static void hand_down(struct send *send, int status)
{
    struct peer *peer = send->peer;
    struct list *next = send->operation.link.next;
    if (next == &peer->sending)
        next = peer->waiting.next;
    *(next == &peer->waiting ? &peer->unflushed_status : &send_at(next)->unflushed_status) =
        (int8_t)status;
}

static void count_success(struct counters *counters, const struct sleet_completion *completion)
{
    if (completion->operation == SLEET_SEND) {
        counters->messages_sent++;
        counters->message_bytes_sent += completion->length;
    } else if (completion->operation != SLEET_FLUSH) {
        counters->remote_operations++;
        counters->remote_bytes += completion->length;
    }
}

void outgoing_complete(struct send *send, int status)
{
    struct peer *peer = send->peer;
    struct engine *engine = peer->engine;
    /* A flush needs nothing of the peer, so the end of the connection is no failure of its own. */
    if (operation_of(send) == SLEET_FLUSH)
        status = (int)send->unflushed_status;
    else if (send->unflushed_status || status)
        hand_down(send, send->unflushed_status ? send->unflushed_status : status);
    list_remove(&send->order_link);
    peer->sends--;
    if (send->flags & SLEET_COPY)
        peer->copied_bytes -= (uint32_t)send->operation.allocated_bytes;
    if (status == SLEET_OK) {
        send->operation.completion.length = send->operation.completion.message_length;
        count_success(&engine->counters, &send->operation.completion);
    } else if (engine->transport.closing) {
        engine->lost_a_send_while_closing = true;
    }
    peer_touch(peer);
    operation_complete(engine, &send->operation, status);
}

void outgoing_take_step(struct send *send)
{
    if (--send->steps_left == 0)
        outgoing_complete(send, send->status);
}

enum launch outgoing_launch(struct send *send, uint64_t eager_bytes, bool awaits_answer)
{
    struct peer *peer = send->peer;
    if (!credit_spend(peer, eager_bytes, operation_of(send) == SLEET_ATOMIC))
        return LAUNCH_WAIT;
    if (awaits_answer && !map_put(&peer->awaiting_answer, &peer->engine->pool, send->key, send)) {
        peer->credit.spent_bytes -= MESSAGE_COST_BYTES + eager_bytes;
        outgoing_complete(send, SLEET_ERROR_NO_MEMORY);
        return LAUNCH_FAILED;
    }
    list_move_to_end(&peer->sending, &send->operation.link);
    return LAUNCH_GO;
}

static uint8_t features_needed(const struct send *send)
{
    if (operation_of(send) != SLEET_SEND)
        return FEATURE_REMOTE_MEMORY;
    return send->flags & SLEET_MATCHED ? FEATURE_MATCHED_SEND : 0;
}

/* False if it must go on waiting. */
static bool start(struct send *send)
{
    struct peer *peer = send->peer;
    struct engine *engine = peer->engine;
    bool is_message = operation_of(send) == SLEET_SEND;
    if (send->flags & SLEET_FENCE && !list_is_empty(&peer->sending))
        return false;
    if (operation_of(send) == SLEET_FLUSH)
        list_move_to_end(&peer->sending, &send->operation.link);
    else if (peer == engine->self)
        (is_message ? send_start_on_self : remote_start_on_self)(send);
    else if (peer->departed)
        outgoing_complete(send, SLEET_ERROR_PEER_CLOSED);
    else if (!contact_connect(&engine->transport, &peer->contact))
        outgoing_complete(send, contact_connect_failure(&engine->transport, &peer->contact));
    else if (!contact_is_open(&peer->contact))
        return false;
    else if (features_needed(send) & ~peer->contact.features)
        outgoing_complete(send, SLEET_ERROR_UNSUPPORTED);
    else
        return is_message ? send_start(send) : remote_start(send);
    return true;
}

static bool flush_is_first(const struct peer *peer)
{
    return !list_is_empty(&peer->sending) &&
           operation_of(send_at(peer->sending.next)) == SLEET_FLUSH;
}

bool outgoing_may_advance(const struct peer *peer)
{
    return !list_is_empty(&peer->waiting) || flush_is_first(peer);
}

KEPT_APART void outgoing_advance(struct peer *peer)
{
    do {
        while (flush_is_first(peer))
            outgoing_complete(send_at(peer->sending.next), SLEET_OK);
    } while (!list_is_empty(&peer->waiting) && !peer->closing &&
             start(send_at(peer->waiting.next)));
}

bool engine_is_neighbour(const struct engine *engine, sleet_peer handle)
{
    const struct peer *peer = peer_resolve(engine, handle);
    return peer && contact_has_shortcut(&peer->contact);
}

static struct send_run extend_run(struct peer *peer)
{
    struct contact *contact = &peer->contact;
    return contact_is_open(contact)
               ? (struct send_run){contact_extend_run(contact, peer->engine->send_run),
                                   contact_unsent_bytes(contact)}
               : (struct send_run){1, 0};
}

static int check_posting(const struct posting *posting)
{
    uint64_t length = posting->completion->message_length;
    for (size_t index = 0; index < posting->array_count; index++)
        if (length && !posting->arrays[index])
            return SLEET_ERROR_INVALID;
    return length > (posting->flags & SLEET_COPY ? SLEET_MAX_COPY_BYTES : SLEET_MAX_MESSAGE_BYTES)
               ? SLEET_ERROR_LIMIT
               : SLEET_OK;
}

static bool is_copied(const struct posting *posting)
{
    return posting->flags & SLEET_COPY || posting->completion->operation == SLEET_ATOMIC;
}

static void fill(struct send *send, struct peer *peer, const struct posting *posting)
{
    struct sleet_completion *completion = &send->operation.completion;
    const struct sleet_completion *given = posting->completion;
    /* By member: copying a struct that was just built stalls on its narrow ones. */
    *completion = (struct sleet_completion){.context = given->context,
                                            .peer = given->peer,
                                            .tag = given->tag,
                                            .data = posting->flags & SLEET_DATA ? given->data : 0,
                                            .message_length = given->message_length,
                                            .offset = given->offset,
                                            .flags = posting->flags & (SLEET_DATA | SLEET_QUIET),
                                            .operation = given->operation,
                                            .channel = given->channel};
    send->peer = peer;
    send->flags = posting->flags;
    send->remote = posting->remote;
    send->status = SLEET_OK;
    send->envelope_delivered = false;
    send->payload = is_copied(posting) ? send->copy : posting->arrays[0];
    uint64_t length = is_copied(posting) ? completion->message_length : 0;
    for (size_t index = 0; length && index < posting->array_count; index++)
        memcpy(send->copy + index * length, posting->arrays[index], length);
    list_init(&send->order_link);
}

void outgoing_enter(struct peer *peer, struct list *line, struct send *send,
                    const struct posting *posting)
{
    fill(send, peer, posting);
    send->unflushed_status = peer->unflushed_status;
    peer->unflushed_status = SLEET_OK;
    list_append(line, &send->operation.link);
    peer->sends++;
    peer_touch(peer);
}

int outgoing_post(struct engine *engine, const struct posting *posting, struct send_run *run)
{
    int status = check_posting(posting);
    if (status != SLEET_OK)
        return status;
    struct peer *peer = peer_resolve(engine, posting->completion->peer);
    if (!peer)
        return SLEET_ERROR_UNKNOWN_PEER;
    bool limited = posting->flags & SLEET_COPY;
    if (limited && peer->copied_bytes >= MOST_COPIED_BYTES)
        return SLEET_ERROR_AGAIN;
    size_t bytes =
        sizeof(struct send) +
        (is_copied(posting) ? posting->array_count * posting->completion->message_length : 0);
    struct send *send = pool_take(&engine->pool, bytes);
    if (!send)
        return SLEET_ERROR_NO_MEMORY;
    send->operation.allocated_bytes = bytes;
    outgoing_enter(peer, &peer->waiting, send, posting);
    peer->copied_bytes += limited ? (uint32_t)bytes : 0;
    outgoing_advance(peer);
    *run = extend_run(peer);
    return SLEET_OK;
}

void outgoing_fail_started(struct peer *peer, int status)
{
    map_drain(&peer->awaiting_answer, &peer->engine->pool, NULL, NULL);
    LIST_FOR_EACH (link, &peer->sending)
        outgoing_complete(send_at(link), status);
    memset(peer->next_number, 0, sizeof peer->next_number);
}

void outgoing_fail_all(struct peer *peer, int status)
{
    outgoing_fail_started(peer, status);
    LIST_FOR_EACH (link, &peer->waiting)
        outgoing_complete(send_at(link), status);
}

/* `from` never had a connection for these, so none has started. */
void outgoing_move(struct peer *from, struct peer *to)
{
    LIST_FOR_EACH (link, &from->waiting) {
        send_at(link)->peer = to;
        list_move_to_end(&to->waiting, link);
    }
    to->sends += from->sends;
    to->copied_bytes += from->copied_bytes;
    if (from->unflushed_status)
        to->unflushed_status = from->unflushed_status;
    from->sends = 0;
    from->copied_bytes = 0;
}
