/* The transport: reliable, unordered messages over many paths, with no I/O of its own.
 *
 * A message here is a short header and a payload. It is cut into pieces that each repeat the
 * header, so the layer above can put any piece in its final place. Each byte is handed up exactly
 * once. */
#pragma once

#include "base/counters.h"
#include "base/list.h"
#include "base/map.h"
#include "base/timer_heap.h"
#include "transport/datagram.h"
#include "transport/share.h"
#include "wire/greeting.h"

/* Another endpoint as we know it, between connections too. The layer above owns the memory. */
struct contact {
    struct identity identity;
    struct connection *connection; /* or NULL */
    struct contact *alias_of;      /* set once this proves to be another address of that contact */
    uint64_t changed_ns;           /* when a connection last opened or ended */
    uint64_t keepalive_ns;         /* probe after this much quiet; 0 for never */
    struct itinerary *itinerary;   /* or NULL */
    sleet_tenant tenant;
    uint8_t features; /* of its open connection: enum feature */
    bool pinned;      /* it means that one process, and not a successor at its address */
};

enum priority { PRIORITY_URGENT, PRIORITY_MEDIUM, PRIORITY_BULK, PRIORITY_COUNT };

/* The owner fills the members up to `unawaited`, and keeps it until it is delivered or the
 * connection ends. */
struct transport_message {
    const uint8_t *payload;
    uint64_t length;
    uint8_t header_bytes;
    uint8_t header[MAX_MESSAGE_HEADER_BYTES];
    uint8_t purpose; /* the owner's to use */
    bool unawaited;  /* nobody is waiting to hear that it was delivered */
    bool takes_shortcut;
    union {
        uint32_t pieces_unacked;
        uint32_t end_position; /* in a shortcut's ring */
    };
    uint64_t sent_bytes;
    struct list link;
};

enum verdict { VERDICT_TAKEN, VERDICT_MALFORMED, VERDICT_NO_ROOM };

/* Calls into the layer above. They may queue messages, but not end a connection or free a contact.
 */
struct transport_events {
    /* Someone unknown is calling. Returns a zeroed contact, or NULL to refuse. */
    struct contact *(*admit)(void *owner);
    /* The memory credit to offer this contact in the handshake; the same until `ended`. */
    uint32_t (*opening_credit)(struct contact *contact);
    void (*opened)(struct contact *contact, uint32_t memory_credit_bytes);
    /* The connection is gone, and with it every reference to the owner's messages. */
    void (*ended)(struct contact *contact, int status);
    /* contact->alias_of was just set. Its connection had not opened, and is gone. */
    void (*aliased)(struct contact *contact);
    enum verdict (*piece)(struct contact *contact, const struct piece_frame *piece);
    void (*delivered)(struct contact *contact, struct transport_message *message);
};

enum { MAX_QUEUED_REPLIES = 64 };

/* An answer that belongs to no connection. */
struct reply {
    struct address destination;
    uint8_t socket;
    uint16_t length;
    struct course *course; /* NULL unless it goes by relays */
    uint8_t bytes[MAX_GREETING_BYTES];
};

/* An acknowledgement that will be read after the program has sent its reply. */
struct postponed_ack {
    struct connection *connection; /* NULL if there is none */
    uint64_t arrived_ns;
    struct ack_frame frame;
    uint8_t range[ACK_RANGE_BYTES];
};

struct transport {
    const struct config *config;
    struct counters *counters;
    struct pool *pool;
    const struct transport_events *events;
    void *owner;
    struct local_setup local;
    uint64_t now_ns; /* the caller sets it before each call, and it never goes back */
    bool was_probed; /* for the driver to clear: the answer stands for all that has arrived */
    bool closing;    /* take no new callers */
    bool needs_key;  /* tenant 0 has a key, or was revoked */
    struct keyring *keyring; /* NULL until there is a key */
    struct router *router;   /* NULL until there is a route */
    uint64_t meetings_due_ns;

    uint64_t draws;
    uint64_t map_seed;
    uint64_t clock_origin_ns; /* hides how long this host has been up */
    struct map contacts_by_endpoint;
    struct map contacts_by_address;
    struct map connections_by_local_id;
    struct map connections_by_remote_id;
    struct timer_heap timers;
    struct shares shares;

    struct postponed_ack postponed;
    struct shortcut_set *shortcuts; /* the driver's; NULL if it has no shared memory */

    struct list backlogged; /* connections whose peers have more for us, least recent first */
    uint32_t backlogged_count;
    double receive_room_share;
    uint64_t room_changed_ns;

    uint32_t first_reply;
    uint32_t reply_count;
    struct reply replies[MAX_QUEUED_REPLIES];
};

/* ---- For the driver ---- */

void transport_receive(struct transport *transport, const struct arrival *arrival);

/* Whether all that the last arrival left to do can wait a moment for the program's reply. */
bool transport_awaits_reply(const struct transport *transport);

/* Does what a hurried arrival put off. */
void transport_catch_up(struct transport *transport);

/* Our own full socket dropped this many datagrams. */
void transport_note_socket_drops(struct transport *transport, uint64_t count);

/* Call it only after passing in what the sockets hold. */
void transport_run_timers(struct transport *transport);

/* Fills the next burst to send. False when there is none. */
MUST_CHECK bool transport_produce(struct transport *transport, struct burst *burst);

static inline bool transport_has_output(const struct transport *transport)
{
    return transport->reply_count || shares_has_ready(&transport->shares);
}

static inline uint64_t transport_deadline_ns(const struct transport *transport)
{
    return min_u64(timer_heap_next_ns(&transport->timers), transport->meetings_due_ns);
}

/* ---- For the layer above ---- */

/* Set the members from `config` to `local` first, and zero the rest. */
void transport_init(struct transport *transport);

/* Unpredictable, and never 0. */
uint64_t secret_draw(struct transport *transport);

/* The tenant's contact with this endpoint ID or, if that is 0, with this address. A peer may claim
 * any ID, and tenants may share an address, so each tenant has contacts of its own. */
struct contact *contact_find(struct transport *transport, sleet_tenant tenant,
                             const struct identity *identity);

/* Makes the contact findable by its tenant. False without memory. */
MUST_CHECK bool contact_register(struct transport *transport, struct contact *contact,
                                 const struct identity *identity);

/* Drops the contact's connection with no event, and makes the contact unfindable. */
void contact_unregister(struct transport *transport, struct contact *contact);

/* Starts a handshake, unless there is a connection. */
MUST_CHECK bool contact_connect(struct transport *transport, struct contact *contact);

/* Why that failed. */
int contact_connect_failure(const struct transport *transport, const struct contact *contact);

/* For a contact whose tenant is being revoked. Tells the peer; `ended` follows at once. */
void contact_expel(struct transport *transport, struct contact *contact);

void contact_set_keepalive(struct contact *contact, uint64_t keepalive_ns);
bool contact_is_open(const struct contact *contact);

/* All but `size` and `name`. */
void contact_describe(const struct contact *contact, struct sleet_peer_status *status);

/* The next five need an open connection. */
void contact_send(struct contact *contact, struct transport_message *message,
                  enum priority priority);
bool contact_has_queued(const struct contact *contact, enum priority priority);
uint64_t contact_unsent_bytes(const struct contact *contact);

/* Counts a send. Returns how many have come in quick succession with this same `run`. */
uint32_t contact_extend_run(struct contact *contact, uint32_t run);

/* The payload is never read again. Whatever is still sent of the message, which is at least one
 * piece unless all of it has arrived, has zeros instead, and the header as it is then. */
void contact_withdraw(struct contact *contact, struct transport_message *message);

/* Ends the connection in order, once all that was sent is delivered. `ended` follows. */
void contact_close(struct contact *contact);
