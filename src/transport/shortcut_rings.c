/* Writing and reading one shortcut's rings.
 *
 * Stores that the peer must not sleep through, and the loads of its state that follow them, are
 * sequentially consistent, as are the peer's in the opposite order. So either it sees our store, or
 * we see that it has gone away. */
#include "transport/connection.h"
#include "transport/shortcut.h"
#include "transport/tally.h"

enum {
    /* Light traffic starts over after this much, so that most of a ring is never touched. */
    LIGHT_LAP_BYTES = 16 * 1024,
    MOST_UNREPORTED_BYTES = RING_BYTES / 8,
};

/* ThreadSanitizer cannot tell that two mappings are one memory, so it is told of the order that a
 * ring gives, as it assumes one for sockets. */
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
static char all_rings;
#define BEFORE_TELLING_PEER() __tsan_release(&all_rings)
#define AFTER_HEARING_PEER() __tsan_acquire(&all_rings)
#else
#define BEFORE_TELLING_PEER() ((void)0)
#define AFTER_HEARING_PEER() ((void)0)
#endif

static void call_peer(struct shortcut *shortcut)
{
    if (atomic_load(&shortcut->outbound->reader_state) != READER_AWAY)
        return;
    struct board *board = shortcut->peer_board;
    _Atomic uint64_t *word = &board->called[shortcut->peer_slot / 64];
    if (atomic_load(word) & bit(shortcut->peer_slot % 64))
        return;
    atomic_fetch_or(word, bit(shortcut->peer_slot % 64));
    if (atomic_load(&board->sleeping) && atomic_exchange(&board->sleeping, 0))
        shortcut->connection->transport->shortcuts->driver->wake(shortcut);
}

/* ---- Outbound ---- */

/* Anything outside what we have written is the peer's mistake, and is ignored. */
static void note_consumed(struct shortcut *shortcut, uint32_t low_bits)
{
    uint32_t advance = low_bits - (uint32_t)shortcut->consumed_by_peer;
    if (advance <= shortcut->written - shortcut->consumed_by_peer)
        shortcut->consumed_by_peer += advance;
}

static void look_at_consumed(struct shortcut *shortcut)
{
    if (shortcut->consumed_by_peer != shortcut->written)
        note_consumed(shortcut, (uint32_t)atomic_load(&shortcut->outbound->consumed));
}

static uint64_t free_bytes(const struct shortcut *shortcut)
{
    return RING_BYTES - (shortcut->written - shortcut->consumed_by_peer);
}

/* The payload is in place. */
static void publish(struct shortcut *shortcut, struct record_head head, const uint8_t *header)
{
    struct record *record = ring_record_at(shortcut->outbound, shortcut->written);
    head.consumed = (uint32_t)shortcut->read;
    shortcut->reported = shortcut->read;
    record->head = head;
    if (header)
        memcpy(record->header, header, sizeof record->header);
    BEFORE_TELLING_PEER();
    atomic_store(&record->stamp, shortcut->stamp_origin + shortcut->written);
    shortcut->written += record_bytes(&head, shortcut->written);
}

/* Whether a record of this size can be written now. It may skip to the start of the ring. */
static bool make_room(struct shortcut *shortcut, uint64_t bytes)
{
    uint64_t to_end = ring_bytes_to_end(shortcut->written);
    bool is_light = RING_BYTES - to_end >= LIGHT_LAP_BYTES && bytes <= LIGHT_LAP_BYTES / 4 &&
                    free_bytes(shortcut) == RING_BYTES;
    bool skips = bytes > to_end || is_light;
    if (free_bytes(shortcut) < bytes + (skips ? to_end : 0))
        return false;
    if (skips)
        publish(shortcut, (struct record_head){.flags = RECORD_SKIP}, NULL);
    return true;
}

static struct record_head next_head(const struct transport_message *message)
{
    uint64_t left = message->length - message->sent_bytes;
    uint64_t length = min_u64(left, MAX_RECORD_PAYLOAD_BYTES - RING_LINE_BYTES);
    return (struct record_head){
        .offset = message->sent_bytes,
        .length = (uint16_t)length,
        .header_bytes = message->header_bytes,
        .flags = length == left && !message->unawaited ? RECORD_AWAITED : 0,
    };
}

static void copy_payload(uint8_t *place, const struct transport_message *message, size_t length)
{
    if (message->payload)
        memcpy(place, message->payload + message->sent_bytes, length);
    else
        memset(place, 0, length);
}

/* Its header and payload are in place, or the first line of them is in `header`. */
static void send_piece(struct shortcut *shortcut, struct transport_message *message,
                       struct record_head head, const uint8_t *header)
{
    publish(shortcut, head, header);
    call_peer(shortcut);
    shortcut->connection->transport->counters->shared_memory_bytes_sent += head.length;
    tally_sent(shortcut->connection, head.length);
    message->sent_bytes += head.length;
    message->end_position = (uint32_t)shortcut->written;
}

/* Writes the message's next piece, if there is room. */
static bool write_piece(struct shortcut *shortcut, struct transport_message *message)
{
    struct record_head head = next_head(message);
    if (!make_room(shortcut, record_bytes(&head, 0)))
        return false;
    /* The reader spins on the first line, so that is made ready here and written in one go. */
    uint8_t header[MAX_MESSAGE_HEADER_BYTES];
    memcpy(header, message->header, sizeof header);
    uint8_t *record = (uint8_t *)ring_record_at(shortcut->outbound, shortcut->written);
    copy_payload(record_payload_start(&head) < RING_LINE_BYTES ? header + head.header_bytes
                                                               : record + RING_LINE_BYTES,
                 message, head.length);
    send_piece(shortcut, message, head, header);
    if (message->sent_bytes == message->length) {
        list_move_to_end(&shortcut->unconsumed, &message->link);
        shortcut->queued_count--;
    }
    return true;
}

/* The priorities take turns, a piece each: a short message then waits for one piece at most. */
KEPT_APART static bool write_queued(struct shortcut *shortcut)
{
    uint64_t before = shortcut->written;
    for (; shortcut->queued_count; shortcut->turn++) {
        struct list *queue = &shortcut->queues[shortcut->turn % PRIORITY_COUNT];
        if (!list_is_empty(queue) && !write_piece(shortcut, queue_first(queue)))
            break;
    }
    return shortcut->written != before;
}

bool shortcut_write(struct shortcut *shortcut)
{
    return shortcut->queued_count && write_queued(shortcut);
}

uint8_t *contact_reserve(struct contact *contact, uint64_t length)
{
    struct shortcut *shortcut = contact->connection->shortcut;
    return !shortcut->queued_count && make_room(shortcut, 2 * RING_LINE_BYTES + length)
               ? ring_record_at(shortcut->outbound, shortcut->written)->header
               : NULL;
}

void contact_send_reserved(struct contact *contact, struct transport_message *message)
{
    struct shortcut *shortcut = contact->connection->shortcut;
    message->sent_bytes = 0;
    message->takes_shortcut = true;
    struct record_head head = next_head(message);
    uint8_t *record = (uint8_t *)ring_record_at(shortcut->outbound, shortcut->written);
    copy_payload(record + record_payload_start(&head), message, head.length);
    send_piece(shortcut, message, head, NULL);
    list_append(&shortcut->unconsumed, &message->link);
    contact->connection->sender.messages_undelivered++;
}

bool shortcut_send(struct shortcut *shortcut, struct transport_message *message,
                   enum priority priority)
{
    if (!shortcut_is_usable(shortcut))
        return false;
    list_append(&shortcut->queues[priority], &message->link);
    if (!shortcut->queued_count++)
        shortcut->turn = priority;
    shortcut_write(shortcut);
    return true;
}

static struct transport_message *first_consumed(const struct shortcut *shortcut)
{
    if (list_is_empty(&shortcut->unconsumed))
        return NULL;
    struct transport_message *first = queue_first(&shortcut->unconsumed);
    return (int32_t)((uint32_t)shortcut->consumed_by_peer - first->end_position) >= 0 ? first
                                                                                      : NULL;
}

bool shortcut_reap(struct shortcut *shortcut)
{
    struct connection *connection = shortcut->connection;
    look_at_consumed(shortcut);
    bool any = false;
    for (struct transport_message *message; (message = first_consumed(shortcut)); any = true) {
        AFTER_HEARING_PEER();
        list_remove(&message->link);
        connection->sender.messages_undelivered--;
        connection->transport->events->delivered(connection->contact, message);
    }
    return any;
}

/* ---- Inbound ---- */

void shortcut_report(struct shortcut *shortcut)
{
    if (shortcut->reported == shortcut->read)
        return;
    shortcut->reported = shortcut->read;
    BEFORE_TELLING_PEER();
    atomic_store(&shortcut->inbound->consumed, shortcut->read);
    call_peer(shortcut);
}

/* A close has told the peer what arrived, and that must stay true. */
static const struct record *next_record(const struct shortcut *shortcut)
{
    const struct record *record = ring_record_at(shortcut->inbound, shortcut->read);
    bool is_there = atomic_load(&record->stamp) == shortcut->stamp_origin + shortcut->read;
    return is_there && shortcut->connection->state == CONNECTION_OPEN ? record : NULL;
}

static enum verdict take_piece(struct shortcut *shortcut, const struct record *record,
                               const struct record_head *head)
{
    struct connection *connection = shortcut->connection;
    uint8_t header[MAX_MESSAGE_HEADER_BYTES];
    memcpy(header, record->header, sizeof header);
    struct piece_frame piece = {.offset = head->offset,
                                .header = header,
                                .header_bytes = head->header_bytes,
                                .payload = (const uint8_t *)record + record_payload_start(head),
                                .length = head->length};
    enum verdict verdict = connection->transport->events->piece(connection->contact, &piece);
    if (verdict == VERDICT_TAKEN) {
        connection->transport->counters->shared_memory_bytes_received += head->length;
        tally_received(connection, head->length);
    }
    return verdict;
}

/* A piece for which there is no memory stays where it is, for the next poll. */
bool shortcut_read(struct shortcut *shortcut, bool *broken)
{
    uint64_t before = shortcut->read;
    bool awaited = false;
    for (const struct record *record;
         shortcut->read - before < RING_BYTES && (record = next_record(shortcut));) {
        AFTER_HEARING_PEER();
        struct record_head head = *(const volatile struct record_head *)&record->head;
        enum verdict verdict = VERDICT_MALFORMED;
        if (record_is_sound(&head, shortcut->read))
            verdict =
                head.flags & RECORD_SKIP ? VERDICT_TAKEN : take_piece(shortcut, record, &head);
        if (verdict != VERDICT_TAKEN) {
            *broken = verdict == VERDICT_MALFORMED;
            break;
        }
        note_consumed(shortcut, head.consumed);
        shortcut->read += record_bytes(&head, shortcut->read);
        awaited |= head.flags & RECORD_AWAITED;
        if (shortcut->read - shortcut->reported >= MOST_UNREPORTED_BYTES)
            shortcut_report(shortcut);
    }
    /* Our close may follow at once, and the peer must know by then what has arrived. */
    if (awaited || shortcut->connection->transport->closing)
        shortcut_report(shortcut);
    return shortcut->read != before;
}

bool shortcut_has_work(struct shortcut *shortcut)
{
    look_at_consumed(shortcut);
    return next_record(shortcut) || first_consumed(shortcut) || shortcut_write(shortcut);
}
