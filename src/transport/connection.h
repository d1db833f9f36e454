/* A connection's state, and the calls between the transport's files, which divide by activity. */
#pragma once

#include "base/range_set.h"
#include "congestion/congestion.h"
#include "transport/path.h"
#include "transport/round_trip.h"
#include "transport/transport.h"

/* Bytes of a message that were sent and are not acknowledged. A piece is in exactly one place: a
 * packet in flight, or the queue of resends. */
struct piece {
    struct piece *next;
    struct transport_message *message;
    uint64_t sequence;
    uint64_t offset;
    uint32_t length;
};

struct sent_packet {
    uint64_t sent_ns;
    struct piece *pieces;
    uint32_t next_on_path;
    uint16_t bytes;
    uint8_t path;
    bool in_flight : 1;
    bool probes_path : 1; /* outside the window, and its loss is not congestion */
};

/* The packets from `floor` up to `next_number`, in a ring that exists only while there are some. */
struct flight {
    struct sent_packet *ring;
    uint64_t floor;
    uint64_t next_number;
    uint64_t bytes;
    uint64_t busy_paths; /* those with packets in flight */
    uint32_t capacity;
};

struct sender {
    struct list queues[PRIORITY_COUNT];
    struct piece *first_resend;
    struct piece *last_resend;
    uint64_t unsent_bytes; /* new and to be resent, with a rough allowance for headers */
    uint64_t next_sequence;
    uint64_t messages_undelivered;
    uint32_t run; /* these three are contact_extend_run()'s */
    uint32_t run_sends;
    uint64_t last_send_ns;
    uint64_t paced_until_ns;
    uint64_t limited_before; /* packets below this number were sent as fast as control allowed */
    uint64_t express_number; /* the last packet that went past a closed window */
    uint64_t flight_credit_bytes;
    uint64_t wire_bytes;    /* what the network holds with no queue, at the delivery rate */
    uint64_t unasked_bytes; /* sent since a packet asked for a prompt acknowledgement */
    uint64_t rate_since_ns;
    uint64_t rate_acked_bytes;
    uint32_t turn;
    bool waits_for_pacer;
};

struct recovery {
    uint64_t largest_acked; /* plus one */
    uint64_t reorder_margin_ns;
    uint64_t margin_changed_ns;
    uint64_t recently_lossy_paths;
    uint64_t stalled_before; /* timing of packets below this number includes a stall of ours */
    uint64_t probe_due_ns;
    uint64_t probe_wait_ns;
    uint64_t silence_ns;
    uint32_t probes_unanswered;
    struct ack_totals peer_totals;
    bool wants_probe;
};

struct pending_sample {
    uint64_t arrived_ns;
    uint32_t number;
    uint8_t path;
};

struct receiver {
    struct range_set packets;
    struct range_set sequences;
    uint64_t largest; /* the largest packet number, plus one */
    uint64_t floor;
    uint64_t largest_asking;   /* the same, of packets that asked for an acknowledgement */
    uint64_t largest_reported; /* the same, of those that have had one; 0 once it is doubted */
    uint64_t socket_drops_at_start;
    uint64_t heard_ns;
    uint64_t ack_due_ns;
    uint64_t awaits_reply_since_ns;
    struct list backlog_link;
    struct pending_sample samples[MAX_ACK_SAMPLES];
    struct ack_totals totals;
    uint8_t sample_count;
    uint8_t quick_replies;
    bool holds_ack_for_reply;
};

/* The handshake and the close both repeat one packet until it is answered. */
struct repeat {
    uint64_t due_ns;
    uint64_t wait_ns;
    uint32_t attempts;
    bool wanted;
};

enum connection_state { CONNECTION_OPENING, CONNECTION_OPEN, CONNECTION_CLOSING };

struct connection {
    struct transport *transport;
    struct contact *contact;
    struct shortcut *shortcut; /* or NULL */
    struct session *session;   /* NULL without a key */
    struct tally *tally;       /* NULL unless the endpoint is being watched */
    enum connection_state state;
    bool encrypted;
    bool close_when_delivered;
    bool answered_challenge; /* since the last hello that a timer sent */
    uint64_t local_id;
    uint64_t remote_id;
    struct timer timer;
    struct list ready_link;
    struct member member;
    struct repeat repeat;
    struct cookie cookie;
    uint64_t identified_ns; /* when an answer to our call last named a new listener */
    struct sender sender;
    struct flight flight;
    struct recovery recovery;
    struct receiver receiver;
    struct round_trip round_trip;
    struct congestion congestion;
    struct path_set paths;
};

static inline uint64_t connection_now_ns(const struct connection *connection)
{
    return connection->transport->now_ns;
}

static inline uint64_t connection_jitter_ns(const struct connection *connection)
{
    return connection->transport->config->jitter_ns;
}

/* Asks for a turn to send. Its timer is set again when it has nothing more. */
static inline void connection_wake(struct connection *connection)
{
    if (!list_is_linked(&connection->ready_link))
        list_append(&connection->transport->shares.ready[connection->member.traffic_class],
                    &connection->ready_link);
}

static inline size_t connection_trailer_bytes(const struct connection *connection)
{
    return connection->encrypted ? TAG_BYTES : CHECKSUM_BYTES;
}

static inline struct sent_packet *flight_at(const struct flight *flight, uint64_t number)
{
    return &flight->ring[number & (flight->capacity - 1)];
}

static inline bool flight_holds(const struct flight *flight, uint64_t number)
{
    return number >= flight->floor && number < flight->next_number &&
           flight_at(flight, number)->in_flight;
}

/* ---- transport.c ---- */

/* Room for an answer to `arrival`, or NULL when too many are waiting. */
struct reply *transport_queue_reply(struct transport *transport, const struct arrival *arrival);

/* Whether it is ready to send, and no other connection is. */
bool transport_has_only_ready(const struct connection *connection);

/* ---- secret.c ---- */

struct cookie secret_cookie(const struct transport *transport, const struct host *caller,
                            uint64_t connection_id, uint64_t issued_ns);

/* Gives a seed, and replaces the secret by one from which the seed cannot be worked out. */
void secret_split(struct transport *transport, uint8_t seed[SECRET_BYTES]);

/* ---- contact.c ---- */

/* Records which endpoint answers at the contact's address. False without memory. */
MUST_CHECK bool contact_set_endpoint(struct transport *transport, struct contact *contact,
                                     uint64_t endpoint_id);
void contact_make_alias(struct transport *transport, struct contact *alias, struct contact *real);

/* ---- connection.c ---- */

struct connection *connection_create(struct transport *transport, struct contact *contact);
void connection_destroy(struct connection *connection);

/* Destroys it, and tells the layer above. */
void connection_end(struct connection *connection, int status);
uint64_t connection_packet_limit(const struct transport *transport, const struct host *remote);
void connection_close_if_delivered(struct connection *connection);

/* ---- handshake.c ---- */

void handshake_receive(struct transport *transport, const struct greeting *greeting,
                       const struct arrival *arrival);
void handshake_write_hello(struct connection *connection, struct burst *burst);

/* ---- reset.c ---- */

/* Answers a packet of a connection that we do not have. */
void reset_answer(struct transport *transport, uint64_t connection_id,
                  const struct arrival *arrival);
void reset_confirm_close(struct connection *connection, const struct arrival *arrival);
void reset_receive(struct transport *transport, uint64_t connection_id);

/* ---- queue.c ---- */

/* Writes as many pieces as fit, and returns them as a list; NULL if there was none. */
struct piece *queue_fill(struct connection *connection, struct writer *writer, bool urgent_only,
                         struct late_copy *late);

/* The queue whose turn it is, or NULL if there is nothing new to send. */
struct list *queue_next(struct sender *sender, bool urgent_only);

static inline struct transport_message *queue_first(const struct list *queue)
{
    return CONTAINER_OF(queue->next, struct transport_message, link);
}

/* The next `length` bytes of the queue's first message, or NULL without memory. */
struct piece *queue_cut(struct connection *connection, struct list *queue, uint32_t length);
void queue_resend(struct connection *connection, struct piece *pieces);
void queue_release(struct connection *connection, struct piece *pieces);

/* Frees every piece. Those that end at or below `delivered_mark` count as delivered. */
void queue_clear(struct connection *connection, uint64_t delivered_mark);

/* ---- flight.c ---- */

/* Makes room to record one more packet. False without memory, or when the ring is full. */
MUST_CHECK bool flight_reserve(struct connection *connection);

/* Gives the next number to a packet, which is NULL if it needs no acknowledgement. */
void flight_record(struct connection *connection, const struct sent_packet *packet);

/* Takes a packet out of flight. `previous` is the one before it on its path, or NULL. */
void flight_resolve(struct connection *connection, struct sent_packet *packet,
                    struct sent_packet *previous);
void flight_advance_floor(struct connection *connection);

/* ---- window.c ---- */

/* The most that may be in flight: the smaller of the congestion window and the peer's credit. */
uint64_t window_limit_bytes(const struct connection *connection);

/* How much may go as one burst now; 0 if the window or the pacer says wait. */
uint64_t window_allowance_bytes(struct connection *connection);

/* Whether the pacer is little enough in debt for one more packet to go ahead of its time. */
bool window_allows_express(const struct connection *connection);
uint64_t window_duration_ns(const struct connection *connection, uint64_t bytes);

/* What the end of a burst of this length should ask for, when more is waiting. */
enum urgency window_urgency(struct connection *connection, uint64_t length);
void window_on_sent(struct connection *connection, uint64_t bytes);
void window_on_acked(struct connection *connection, uint64_t bytes);

/* ---- receive.c ---- */

/* One packet of an arrival. */
void transport_receive_packet(struct transport *transport, const uint8_t *bytes, size_t length,
                              const struct arrival *arrival);

/* How long the first packet of a merged run says that it is. */
size_t packet_claimed_bytes(const uint8_t *bytes, size_t length);

/* ---- send.c ---- */

MUST_CHECK bool send_produce(struct connection *connection, struct burst *burst);

/* ---- train.c ---- */

/* Adds up to `most` packets from the middle of one long message, and returns how many. */
uint64_t train_add(struct connection *connection, struct burst *burst, uint8_t path, uint64_t most);

/* ---- acknowledge.c ---- */

void acknowledge_note_packet(struct connection *connection, const struct packet_header *header,
                             uint64_t number, const struct arrival *arrival);
void acknowledge_note_send(struct connection *connection);
size_t acknowledge_frame_bytes(const struct connection *connection);
void acknowledge_write(struct connection *connection, struct writer *writer);

/* Whether the program has been answering this peer at once. */
bool acknowledge_expects_reply(const struct connection *connection);

/* ---- postpone.c ---- */

/* Keeps the acknowledgement for transport_catch_up(), if nothing depends on it before then. */
bool postpone_ack(struct connection *connection, const struct ack_frame *ack, uint64_t arrived_ns);

/* ---- flight_credit.c ---- */

void flight_credit_set_backlog(struct connection *connection, bool backlog);
uint32_t flight_credit_share(struct transport *transport);

/* ---- loss.c ---- */

/* False if the frame acknowledges what was never sent. */
MUST_CHECK bool loss_receive_ack(struct connection *connection, struct ack_frame *ack,
                                 uint64_t arrived_ns);

/* If we stood still with packets in flight, their timing will not be believed. */
void loss_notice_stall(struct connection *connection);

/* Gives up on the oldest packet, to make room in the ring. */
void loss_abandon_oldest(struct connection *connection);

/* ---- timers.c ---- */

void timers_arm(struct connection *connection);
void timers_arm_tail_probe(struct connection *connection, uint64_t not_before_ns);
void timers_start_repeating(struct connection *connection, uint64_t first_wait_ns);
