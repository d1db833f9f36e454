/* The state behind the engine, and the calls between its files. */
#pragma once

#include "ops/engine.h"
#include "wire/message.h"

/* A send or a receive starts with this, and becomes its own entry in the completion queue, so that
 * completing cannot fail. */
struct operation {
    struct list link;
    struct sleet_completion completion;
    size_t allocated_bytes;
};

/* What a transport message is for, and so what it is embedded in. */
enum purpose {
    PURPOSE_EAGER,
    PURPOSE_ANNOUNCEMENT,
    PURPOSE_BODY,
    PURPOSE_PULL,
    PURPOSE_CREDIT,
    PURPOSE_WANT
};

struct send {
    struct operation operation; /* on its peer's `waiting`, then its `sending` */
    struct peer *peer;
    const uint8_t *payload;
    struct list order_link;
    uint64_t key;
    uint32_t flags;
    uint8_t steps_left;
    bool envelope_delivered;
    struct transport_message eager;
    struct transport_message second; /* the announcement or the body */
    uint8_t copy[];
};

struct receive {
    struct operation operation; /* on the engine's `posted` until it matches */
    struct list match_link;
    struct peer *peer; /* NULL while any will do */
    uint8_t *buffer;
    uint64_t capacity;
    uint64_t ignore;
    uint64_t stamp; /* its place in the order of posting */
    bool patient;
};

/* A message that could not be finished with when its first piece came. */
struct incoming {
    struct list link; /* these two are on the lists of unexpected messages */
    struct list peer_link;
    struct peer *peer;
    struct receive *receive;
    struct send *own_send; /* if we sent it to ourselves, and its bytes are still there */
    struct message_header header;
    uint8_t *staging; /* for eager bytes that came before the match */
    uint64_t eager_received;
    uint64_t body_wanted;
    uint64_t body_received;
    int status;   /* of the connection that ended before the message was whole */
    bool offered; /* its turn to match has come */
    bool finished;
    bool pulling;
    struct transport_message pull;
};

/* Both directions of memory credit. Totals run from the start of the connection. */
struct credit {
    uint64_t granted_bytes;
    uint64_t charged_bytes;
    uint64_t held_bytes; /* outlives the connection, as the messages do */
    uint32_t opening_bytes;
    bool has_opened;
    bool told_scarce;
    bool peer_wants;
    bool granting;
    struct list short_link;
    struct transport_message grant;

    uint64_t limit_bytes;
    uint64_t spent_bytes;
    bool scarce;
    bool has_asked;
    bool asking;
    struct transport_message want;
};

struct peer {
    struct contact contact;
    struct engine *engine;
    sleet_peer handle;
    sleet_peer
        shown_handle; /* the one that its messages report; an alias's if only that was added */
    uint64_t additions;
    uint64_t aliases;
    uint64_t sends;    /* not yet complete */
    uint64_t receives; /* that wait for it or for its bytes */
    bool departed;     /* it closed, and cannot come back */
    bool closing;      /* we are closing its connection, so sends must wait for the next */
    struct list unsettled_link;

    struct list waiting; /* sends that need a connection or credit */
    struct list sending;
    struct list unconfirmed; /* ordered sends, from the first whose envelope may not have arrived */
    struct map awaiting_pull;
    uint64_t next_number[2]; /* unordered, ordered */
    uint64_t copied_bytes;
    uint64_t run;
    uint64_t run_sends;
    uint64_t last_send_ns;

    struct list posted;
    struct list unexpected;
    struct map incoming;
    uint64_t next_to_match;
    struct credit credit;
};

static inline struct peer *peer_of(struct contact *contact)
{
    return CONTAINER_OF(contact, struct peer, contact);
}

/* Has engine_settle() look at the peer, at a time when it is safe to close or free it. */
static inline void peer_touch(struct peer *peer)
{
    if (!list_is_linked(&peer->unsettled_link))
        list_append(&peer->engine->unsettled, &peer->unsettled_link);
}

/* Returns a transport message with this header and payload. */
static inline struct transport_message *compose(struct transport_message *message,
                                                enum purpose purpose,
                                                const struct message_header *header,
                                                const uint8_t *payload, uint64_t length)
{
    message->purpose = (uint8_t)purpose;
    message->header_bytes = message_header_write(message->header, header);
    message->payload = payload;
    message->length = length;
    return message;
}

/* ---- engine.c ---- */

void operation_complete(struct engine *engine, struct operation *operation, int status);

/* ---- peer_table.c ---- */

/* NULL at the limit, or without memory. */
struct peer *peer_create(struct engine *engine);
void peer_free(struct peer *peer);

/* The peer that a handle leads to, through any aliases; or NULL. */
struct peer *peer_resolve(const struct engine *engine, sleet_peer handle);

/* The next peer from `*cursor` on, which starts at 0; or NULL. */
struct peer *peer_next(const struct engine *engine, uint32_t *cursor);
void peer_table_destroy(struct engine *engine);

/* ---- peer.c ---- */

extern const struct transport_events PEER_EVENTS;

void peer_settle(struct peer *peer);

/* ---- outgoing.c ---- */

void outgoing_start_waiting(struct peer *peer);
void outgoing_on_delivered(struct transport_message *message);
enum verdict outgoing_on_pull(struct peer *peer, const struct message_header *header);
void outgoing_complete(struct send *send, int status);
void outgoing_fail_started(struct peer *peer, int status);
void outgoing_fail_all(struct peer *peer, int status);
void outgoing_move(struct peer *from, struct peer *to);

/* ---- incoming.c ---- */

enum verdict incoming_on_tagged(struct peer *peer, const struct message_header *header,
                                const struct piece_frame *piece);
enum verdict incoming_on_body(struct peer *peer, const struct message_header *header,
                              const struct piece_frame *piece);
void incoming_on_pull_delivered(struct transport_message *message);

/* Takes a message from ourselves, and completes the send when its bytes have been copied. */
void incoming_from_self(struct send *send, const struct message_header *header);

/* Joins a message with its receive. Neither may be on a list any more. */
void incoming_attach(struct incoming *incoming, struct receive *receive);
void incoming_fail_all(struct peer *peer, int status);
void incoming_free(struct incoming *incoming);

/* ---- match.c ---- */

/* The oldest posted receive that this message matches, or NULL. */
struct receive *match_find_receive(struct peer *peer, const struct message_header *header);
void match_unpost(struct receive *receive);
void match_add_unexpected(struct incoming *incoming);

/* Fills what a completion says about the message. */
void match_describe(struct sleet_completion *completion, const struct peer *peer,
                    const struct message_header *header, uint64_t capacity);
void match_fail_receives(struct peer *peer, int status);
void match_move_messages(struct peer *from, struct peer *to);
void match_move_receives(struct peer *from, struct peer *to);
void match_destroy(struct engine *engine);

/* ---- memory_credit.c ---- */

uint32_t credit_opening(struct contact *contact);
void credit_reset(struct peer *peer);

/* The receiving side. */
bool credit_covers(const struct peer *peer, const struct message_header *header);
bool credit_is_scarce(const struct peer *peer);
void credit_charge(struct peer *peer, const struct message_header *header);
void credit_release(struct peer *peer, const struct message_header *header);
void credit_review(struct peer *peer);

/* The sending side. Returns false, and asks for more, if the credit does not reach. */
bool credit_spend(struct peer *peer, uint64_t eager_bytes);

void credit_on_message(struct peer *peer, const struct message_header *header);
void credit_on_delivered(struct peer *peer, const struct transport_message *message);
