/* The state behind the engine, and the calls between its files. */
#pragma once

#include "ops/coverage.h"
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
    PURPOSE_WANT,
    PURPOSE_RESULT,
};

struct remote_part {
    uint8_t *result; /* where fetched bytes go, or NULL */
    uint8_t function;
    uint8_t type;
};

/* Any operation that we start: a send, write, read, atomic or flush. */
struct send {
    struct operation operation; /* on its peer's `waiting`, then its `sending` */
    struct peer *peer;
    const uint8_t *payload;
    struct list order_link;
    uint64_t key;
    uint32_t flags;
    uint8_t steps_left;
    bool envelope_delivered;
    int8_t status;
    int8_t unflushed_status;        /* of an earlier operation, for the next flush */
    struct transport_message eager; /* the envelope or the request */
    union {
        struct transport_message second; /* a message's announcement or body */
        struct {
            struct remote_part remote;
            uint64_t missing_bytes; /* these two are of the result */
            struct coverage coverage;
        };
    };
    uint8_t copy[];
};

/* What a struct send is made from. The completion is apart because a larger struct would be cleared
 * by a string instruction, which is slow to start. */
struct posting {
    const struct sleet_completion *completion;
    uint32_t flags;
    const void *arrays[2]; /* the payload; each has the completion's `message_length` */
    size_t array_count;
    struct remote_part remote;
};

struct receive {
    struct operation operation; /* on the engine's `posted` until it matches */
    struct list match_link;     /* after the match, it may be on its sender's `filling` */
    struct peer *peer;          /* NULL while any will do */
    uint8_t *buffer;
    uint64_t capacity;
    uint64_t ignore;
    uint64_t stamp; /* its place in the order of posting; on `filling`, its message's stamp */
    /* With SLEET_MANY, each message but the last gets a copy of the receive. */
    uint64_t *sharers; /* how many of them are not complete; otherwise NULL */
    uint64_t least_room;
    uint64_t most_messages; /* one for each byte, so that empty ones cannot pile up without end */
    bool patient;
    bool filled; /* and waits only for those before it on `filling` */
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
    struct coverage coverage; /* of the eager bytes and the body together */
    uint64_t stamp;           /* its place in the order of offering */
    int status;               /* of the connection that ended before the message was whole */
    bool offered;             /* its turn to match has come */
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
    bool has_opened : 1;
    bool told_scarce : 1;
    bool peer_wants : 1;
    bool wants_for_atomic : 1;
    bool granting : 1;
    bool scarce : 1; /* these three are the sending side's */
    bool has_asked : 1;
    bool asking : 1;
    struct list short_link;
    struct transport_message grant;

    uint64_t limit_bytes;
    uint64_t spent_bytes;
    struct transport_message want;
};

/* Ordered messages and ordered atomics are each numbered apart from all the rest. */
enum numbers { NUMBERS_ANY, NUMBERS_ORDERED, NUMBERS_ATOMIC, NUMBERS_COUNT };

struct peer {
    struct contact contact;
    struct engine *engine;
    sleet_peer handle;
    sleet_peer shown_handle; /* what its messages report; an alias's if only that was added */
    uint32_t additions;
    uint32_t aliases;
    /* Side by side, these two counts would be read with one load, which stalls after a store. */
    uint32_t sends; /* not yet complete */
    uint32_t copied_bytes;
    uint32_t receives;       /* that wait for it or for its bytes */
    int8_t unflushed_status; /* of an operation with none after it, for the next flush */
    bool departed;           /* it closed, and cannot come back */
    bool closing;            /* we are closing its connection, so sends must wait for the next */
    struct list unsettled_link;

    struct list waiting; /* sends that need a connection or credit */
    struct list sending;
    struct list unconfirmed; /* ordered sends, from the first whose envelope may not have arrived */
    struct map awaiting_answer; /* a pull or a result */
    uint64_t next_number[NUMBERS_COUNT];

    struct list posted;
    struct list unexpected;
    struct list filling; /* SLEET_MANY receives of its ordered messages, which complete in turn */
    struct map incoming;
    uint64_t next_to_match;
    struct map accesses;
    uint64_t next_to_apply; /* of ordered atomics */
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
    message->unawaited = false;
    return message;
}

/* Short payloads go ahead of longer ones. */
static inline enum priority priority_for(uint64_t length)
{
    enum { MOST_URGENT_BYTES = 2048 };
    if (length <= MOST_URGENT_BYTES)
        return PRIORITY_URGENT;
    return length <= SLEET_MAX_EAGER_BYTES ? PRIORITY_MEDIUM : PRIORITY_BULK;
}

/* Copies a piece that lies within the `length` bytes of `buffer`, and asks for the memory of later
 * ones, which then arrives while their checksums are computed. The processor's own prefetcher stops
 * at each page, and whenever the copying does. */
static inline void place_piece(uint8_t *buffer, uint64_t length, const struct piece_frame *piece)
{
    enum { CACHE_LINE_BYTES = 64, LEAD_BYTES = 4096 };
    memcpy(buffer + piece->offset, piece->payload, piece->length);
    uint64_t end = min_u64(piece->offset + LEAD_BYTES + piece->length, length);
    for (uint64_t offset = piece->offset + LEAD_BYTES; offset < end; offset += CACHE_LINE_BYTES) {
        __builtin_prefetch(buffer + offset, 1, 2);
        /* Without this, gcc finds that the loop has no effect and removes it. */
        __asm__ volatile("");
    }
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

int outgoing_post(struct engine *engine, const struct posting *posting, struct send_run *run);

/* Fills the record and puts it last on `line`, one of the peer's two. */
void outgoing_enter(struct peer *peer, struct list *line, struct send *send,
                    const struct posting *posting);

/* Starts what can start, and completes the flushes that nothing is ahead of. */
void outgoing_advance(struct peer *peer);

/* False if outgoing_advance() would do nothing, which is usual and far quicker to find out. */
bool outgoing_may_advance(const struct peer *peer);

enum launch { LAUNCH_GO, LAUNCH_WAIT, LAUNCH_FAILED };

/* Pays for the first waiting operation and counts it as started; or completes it with an error. */
enum launch outgoing_launch(struct send *send, uint64_t eager_bytes, bool awaits_answer);

/* One of the things that it waits for has happened. The last completes it. */
void outgoing_take_step(struct send *send);
void outgoing_complete(struct send *send, int status);
void outgoing_fail_started(struct peer *peer, int status);
void outgoing_fail_all(struct peer *peer, int status);
void outgoing_move(struct peer *from, struct peer *to);

/* ---- send.c ---- */

/* This and remote_start() are false if it must go on waiting. */
bool send_start(struct send *send);
void send_start_on_self(struct send *send);
void send_on_delivered(struct transport_message *message);
enum verdict send_on_pull(struct peer *peer, const struct message_header *header);

/* ---- remote.c ---- */

bool remote_start(struct send *send);
void remote_start_on_self(struct send *send);
enum verdict remote_on_result(struct peer *peer, const struct message_header *result,
                              const struct piece_frame *piece);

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

/* The receive that this message is now to fill: `receive` itself, no longer posted, or a part. */
struct receive *match_take(struct engine *engine, struct receive *receive,
                           const struct message_header *header);
void match_complete(struct engine *engine, struct receive *receive, int status);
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

/* These two pay for a record that outlives its message, so that a peer cannot pile them up. */
void credit_hold_record(struct peer *peer);
void credit_release_record(struct peer *peer);
void credit_review(struct peer *peer);

/* The sending side. The second returns false, and asks for more, if the credit does not reach. */
bool credit_reaches(const struct peer *peer, uint64_t eager_bytes);
bool credit_spend(struct peer *peer, uint64_t eager_bytes, bool for_atomic);

void credit_on_message(struct peer *peer, const struct message_header *header);
void credit_on_delivered(struct peer *peer, const struct transport_message *message);
