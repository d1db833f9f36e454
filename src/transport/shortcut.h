/* A shortcut takes an open connection's messages through two rings in shared memory. Nothing is
 * lost or reordered there, so it needs no packets, windows or timers. The connection goes on
 * opening, checking that the peer is alive, and closing by packets. Messages may overtake each
 * other anyway, so those that were queued before the shortcut simply finish as packets.
 *
 * A driver supplies the memory and wakes processes. */
#pragma once

#include "transport/transport.h"
#include "wire/ring.h"

struct shortcut {
    /* The driver fills these six, and zeroes the rest. */
    struct ring *outbound;
    struct ring *inbound;
    struct board *peer_board;
    uint64_t stamp_origin;
    uint16_t slot;      /* on our board */
    uint16_t peer_slot; /* on the peer's */

    bool peer_is_attached;
    struct connection *connection; /* NULL until it is attached */
    struct list watch_link;
    uint64_t active_ns;

    struct list queues[PRIORITY_COUNT]; /* messages that wait for room */
    struct list unconsumed;             /* written in full, oldest first */
    uint64_t written;
    uint64_t consumed_by_peer;
    uint32_t queued_count;
    uint32_t turn;

    uint64_t read;
    uint64_t reported; /* the peer can tell that we have read this far */
};

struct shortcut_set;

struct shortcut_driver {
    /* A connection that we called has opened. Its peer may be a neighbour. */
    void (*offer)(struct shortcut_set *set, uint64_t endpoint_id, uint64_t local_id,
                  uint64_t remote_id);
    void (*wake)(struct shortcut *shortcut);
    /* Its connection has ended, and the core is done with it. */
    void (*release)(struct shortcut_set *set, struct shortcut *shortcut);
};

struct shortcut_set {
    const struct shortcut_driver *driver;
    struct board *board;
    struct list watched; /* those in recent use; the others' peers call on the board */
    uint32_t count;
    uint32_t last_word; /* of the board: none after it has ever had a shortcut */
    struct shortcut *attached[BOARD_SLOTS];
};

/* ---- For the driver ---- */

/* Joins it to that endpoint's connection with this ID. False if there is none that may have a
 * shortcut. */
MUST_CHECK bool shortcut_attach(struct transport *transport, struct shortcut *shortcut,
                                uint64_t endpoint_id, uint64_t local_id);

/* The other process has let go of it. Takes what it left, then ends the connection. Releases it. */
void shortcut_hang_up(struct shortcut *shortcut);

/* Does the work of every shortcut. Returns whether there was any. */
bool shortcuts_serve(struct transport *transport);

/* Arranges for peers to wake us. False if there is work to do instead. */
MUST_CHECK bool shortcuts_arm(struct shortcut_set *set);

static inline bool shortcuts_are_armed(const struct shortcut_set *set)
{
    return !set->count || (list_is_empty(&set->watched) && atomic_load(&set->board->sleeping));
}

/* ---- For the layer above ---- */

/* Whether new messages take one. */
bool contact_has_shortcut(const struct contact *contact);

/* These two take the place of contact_send(), for a contact that has one and a payload of up to
 * MAX_UNSPLIT_BYTES. The first gives the place in the ring for the header, or NULL if the message
 * would have to wait. The second ignores the message's own `header`, and is done with the payload
 * when it returns. */
MUST_CHECK uint8_t *contact_reserve(struct contact *contact, uint64_t length);
void contact_send_reserved(struct contact *contact, struct transport_message *message);

/* ---- For the transport ---- */

void shortcut_offer(struct connection *connection);

/* Whether the peer has attached too. */
static inline bool shortcut_is_usable(struct shortcut *shortcut)
{
    if (!shortcut->peer_is_attached)
        shortcut->peer_is_attached =
            atomic_load(&shortcut->outbound->reader_state) != READER_ABSENT;
    return shortcut->peer_is_attached;
}

/* False, with nothing done, until it is usable. */
MUST_CHECK bool shortcut_send(struct shortcut *shortcut, struct transport_message *message,
                              enum priority priority);

/* Reports the messages that the peer has consumed as delivered. Returns whether there was one. */
bool shortcut_reap(struct shortcut *shortcut);
void shortcut_detach(struct shortcut *shortcut);

/* ---- Between the shortcut's own files ---- */

/* These two return whether they moved anything. A peer that breaks the layout sets `*broken`. */
bool shortcut_write(struct shortcut *shortcut);
bool shortcut_read(struct shortcut *shortcut, bool *broken);
bool shortcut_has_work(struct shortcut *shortcut);

/* Tells the peer how far we have read, if it does not know. */
void shortcut_report(struct shortcut *shortcut);
