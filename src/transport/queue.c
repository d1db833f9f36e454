/* What waits to be sent, and how it is cut into pieces. A resend is a range of bytes rather than a
 * packet, so it can be cut again for a path with a smaller MTU. */
#include "transport/connection.h"

#include "transport/shortcut.h"

enum {
    /* Stands for a piece's headers in `unsent_bytes`. */
    HEADER_ALLOWANCE_BYTES = 48,
    SMALLEST_CUT_BYTES = 32,
    /* A long message lets the others of its priority by this often. */
    TURN_BYTES = 1 << 22,
};

/* Sends further apart than this are not one run. */
static const uint64_t RUN_GAP_NS = 10 * MICROSECOND;

void contact_send(struct contact *contact, struct transport_message *message,
                  enum priority priority)
{
    struct connection *connection = contact->connection;
    struct sender *sender = &connection->sender;
    message->sent_bytes = 0;
    message->pieces_unacked = 0;
    sender->messages_undelivered++;
    message->takes_shortcut =
        connection->shortcut && shortcut_send(connection->shortcut, message, priority);
    if (message->takes_shortcut)
        return;
    list_append(&sender->queues[priority], &message->link);
    sender->unsent_bytes += message->length + HEADER_ALLOWANCE_BYTES;
    acknowledge_note_send(connection);
    connection_wake(connection);
}

bool contact_has_queued(const struct contact *contact, enum priority priority)
{
    return !list_is_empty(&contact->connection->sender.queues[priority]);
}

uint64_t contact_unsent_bytes(const struct contact *contact)
{
    return contact->connection->sender.unsent_bytes;
}

uint32_t contact_extend_run(struct contact *contact, uint32_t run)
{
    struct sender *sender = &contact->connection->sender;
    uint64_t now_ns = connection_now_ns(contact->connection);
    if (sender->run != run || now_ns - sender->last_send_ns > RUN_GAP_NS)
        sender->run_sends = 0;
    sender->run = run;
    sender->last_send_ns = now_ns;
    return ++sender->run_sends;
}

void contact_withdraw(struct contact *contact, struct transport_message *message)
{
    uint64_t length = min_u64(message->length, message->sent_bytes + 1);
    if (!message->takes_shortcut)
        contact->connection->sender.unsent_bytes -= message->length - length;
    message->length = length;
    message->payload = NULL;
}

/* How many of `wanted` bytes at `offset` go in the room that is left. False if none do. */
static bool fit(const struct transport_message *message, uint64_t offset, uint64_t wanted,
                const struct writer *writer, uint32_t *length)
{
    size_t overhead = piece_overhead_bytes(message->header_bytes, offset);
    size_t room = writer_left(writer);
    *length = (uint32_t)min_u64(wanted, excess(room, overhead));
    return overhead + wanted <= room ||
           (message->length > MAX_UNSPLIT_BYTES && *length >= SMALLEST_CUT_BYTES);
}

static struct piece *new_piece(struct connection *connection, struct piece contents)
{
    struct piece *piece = pool_take(connection->transport->pool, sizeof *piece);
    if (piece) {
        *piece = contents;
        piece->message->pieces_unacked++;
    }
    return piece;
}

static struct piece *take_resend(struct connection *connection, const struct writer *writer)
{
    struct sender *sender = &connection->sender;
    struct piece *first = sender->first_resend;
    uint32_t length;
    if (!fit(first->message, first->offset, first->length, writer, &length))
        return NULL;
    if (length == first->length) {
        sender->first_resend = first->next;
        sender->unsent_bytes -= length + HEADER_ALLOWANCE_BYTES;
        return first;
    }
    struct piece *front = new_piece(connection, *first);
    if (front) {
        front->length = length;
        first->sequence += length;
        first->offset += length;
        first->length -= length;
        sender->unsent_bytes -= length;
    }
    return front;
}

struct piece *queue_cut(struct connection *connection, struct list *queue, uint32_t length)
{
    struct sender *sender = &connection->sender;
    struct transport_message *message = queue_first(queue);
    uint64_t offset = message->sent_bytes;
    struct piece *piece =
        new_piece(connection, (struct piece){NULL, message, sender->next_sequence, offset, length});
    if (!piece)
        return NULL;
    sender->next_sequence += max_u64(length, 1);
    sender->unsent_bytes -= length;
    message->sent_bytes += length;
    if (message->sent_bytes == message->length) {
        list_remove(&message->link);
        sender->unsent_bytes -= HEADER_ALLOWANCE_BYTES;
    } else if (offset / TURN_BYTES != message->sent_bytes / TURN_BYTES) {
        list_move_to_end(queue, &message->link);
    }
    return piece;
}

static struct piece *take_new(struct connection *connection, struct list *queue,
                              const struct writer *writer)
{
    const struct transport_message *message = queue_first(queue);
    uint32_t length;
    bool fits =
        fit(message, message->sent_bytes, message->length - message->sent_bytes, writer, &length);
    return fits ? queue_cut(connection, queue, length) : NULL;
}

/* By priority, except that each lower one leads in one burst of eight, so that none starves. */
struct list *queue_next(struct sender *sender, bool urgent_only)
{
    static const uint8_t LEADERS[8] = {[3] = PRIORITY_MEDIUM, [7] = PRIORITY_BULK};
    struct list *queue = &sender->queues[urgent_only ? PRIORITY_URGENT : LEADERS[sender->turn % 8]];
    for (size_t priority = 0; !urgent_only && list_is_empty(queue) && priority < PRIORITY_COUNT;
         priority++)
        queue = &sender->queues[priority];
    return list_is_empty(queue) ? NULL : queue;
}

/* A packet's first long payload is left for the checksum to copy. */
static void write_piece(struct writer *writer, const struct piece *piece, struct late_copy *late)
{
    static const uint8_t WITHDRAWN[MAX_PACKET_BYTES];
    const struct transport_message *message = piece->message;
    struct piece_frame frame = {
        .sequence = piece->sequence,
        .offset = piece->offset,
        .header = message->header,
        .header_bytes = message->header_bytes,
        .payload = message->payload ? message->payload + piece->offset : WITHDRAWN,
        .length = piece->length,
    };
    if (late->length || piece->length <= MAX_UNSPLIT_BYTES) {
        piece_frame_write(writer, &frame);
        return;
    }
    piece_frame_write_head(writer, &frame);
    *late = (struct late_copy){write_span(writer, frame.length), frame.payload, frame.length};
}

struct piece *queue_fill(struct connection *connection, struct writer *writer, bool urgent_only,
                         struct late_copy *late)
{
    struct sender *sender = &connection->sender;
    struct piece *pieces = NULL;
    struct piece **end = &pieces;
    while (!urgent_only && sender->first_resend && (*end = take_resend(connection, writer))) {
        write_piece(writer, *end, late);
        end = &(*end)->next;
    }
    if (pieces)
        connection->transport->counters->packets_resent++;
    for (struct list *queue; writer_left(writer) && (queue = queue_next(sender, urgent_only)) &&
                             (*end = take_new(connection, queue, writer));) {
        write_piece(writer, *end, late);
        end = &(*end)->next;
    }
    *end = NULL;
    return pieces;
}

void queue_resend(struct connection *connection, struct piece *pieces)
{
    struct sender *sender = &connection->sender;
    if (!pieces)
        return;
    *(sender->first_resend ? &sender->last_resend->next : &sender->first_resend) = pieces;
    for (struct piece *piece = pieces; piece; piece = piece->next) {
        sender->unsent_bytes += piece->length + HEADER_ALLOWANCE_BYTES;
        sender->last_resend = piece;
    }
}

static void settle(struct connection *connection, struct piece *pieces, uint64_t delivered_mark)
{
    struct transport *transport = connection->transport;
    while (pieces) {
        struct piece piece = *pieces;
        pool_give(transport->pool, pieces, sizeof piece);
        pieces = piece.next;
        if (piece.sequence + max_u64(piece.length, 1) > delivered_mark ||
            --piece.message->pieces_unacked || list_is_linked(&piece.message->link))
            continue;
        connection->sender.messages_undelivered--;
        transport->events->delivered(connection->contact, piece.message);
    }
}

void queue_release(struct connection *connection, struct piece *pieces)
{
    settle(connection, pieces, NEVER);
}

void queue_clear(struct connection *connection, uint64_t delivered_mark)
{
    struct flight *flight = &connection->flight;
    for (uint64_t number = flight->floor; number < flight->next_number; number++) {
        struct sent_packet *packet = flight_at(flight, number);
        queue_resend(connection, packet->pieces);
        *packet = (struct sent_packet){0};
    }
    flight_advance_floor(connection);
    struct piece *pieces = connection->sender.first_resend;
    connection->sender.first_resend = NULL;
    settle(connection, pieces, delivered_mark);
}
