/* What the forwarder and the node's service have in common. A carrier runs an endpoint and many TCP
 * sockets on one thread. It has a link for each peer with which it shares streams.
 *
 * A link lasts no longer than one Sleet connection, and takes its streams with it when it ends. */
#pragma once

#include "cli/forward/inflow.h"
#include "cli/node/service.h"

#include <event2/event.h>

struct carrier;
struct link;
struct stream;

/* Every operation's context. */
struct operation {
    void (*complete)(struct operation *operation, const struct sleet_completion *completion);
};

/* How the forwarder and the node differ. */
struct role {
    /* A frame of no present stream. The peer may have no link. */
    void (*stray)(struct carrier *carrier, sleet_peer peer, const struct frame *frame, bool valid);

    /* A stream is about to close. `reason` is NULL if it ended well; `cause` is a reset_cause. */
    void (*closing)(struct stream *stream, uint8_t cause, const char *reason);
};

struct carrier {
    const struct role *role;
    sleet_endpoint *endpoint;
    struct node_guest guest;
    struct event_base *events;
    struct event *endpoint_ready;
    uint64_t bulk_until_ns;
    struct budget budget;
    struct pool pool;
    uint64_t seed;
    struct map links_by_peer; /* those that have not ended */
    struct list links;        /* all of them */
    struct list sends;        /* whose buffers the endpoint owns */
};

enum { LINK_BUFFERS = 4, LINK_BUFFER_BYTES = 256 << 10 };

struct link_receive {
    struct operation operation;
    struct link *link;
    uint8_t *buffer; /* NULL for the watch */
};

struct link {
    struct list member;
    struct carrier *carrier;
    struct budget *budget;
    sleet_peer peer;
    struct map streams;
    struct event *idle_timer, *failure_event;
    uint64_t flight_bytes; /* what one stream may have under way */
    size_t references;     /* operations, streams, and one until it ends */
    size_t refusals;       /* under way, for streams that never were */
    bool ended;
    int failure; /* why it ended: an enum sleet_status */
    struct link_receive receives[LINK_BUFFERS + 1];
    uint8_t buffers[LINK_BUFFERS][LINK_BUFFER_BYTES];
};

/* A message on its way. */
struct outgoing {
    struct operation operation;
    struct list member;
    struct link *link;
    struct stream *stream; /* NULL for a refusal */
    uint8_t kind;
    size_t length;
    uint8_t bytes[];
};

/* carrier.c. After a failure, too, call carrier_free(). */
MUST_CHECK bool carrier_init(struct carrier *carrier, sleet_endpoint *endpoint,
                             const struct role *role);

/* Runs until the descriptor is readable, then resets every stream with `farewell` as the reason.
 * Returns an enum exit_code. */
int carrier_run(struct carrier *carrier, int stop_descriptor, const char *farewell);

/* Only once the endpoint has closed. */
void carrier_free(struct carrier *carrier);

/* link.c */
struct link *carrier_find_link(const struct carrier *carrier, sleet_peer peer);

/* NULL if the peer has left, or without memory. */
struct link *link_open(struct carrier *carrier, sleet_peer peer, struct budget *budget);

/* Ends the link, if it has not ended, and closes its streams without a word to the peer. */
void link_end(struct link *link, int status, const char *reason);

/* For a failed operation. */
void link_fail(struct link *link, const struct sleet_completion *completion);

/* Ends the link in a few seconds if it then has no stream. */
void link_review_idleness(struct link *link);

void link_release(struct link *link);
void link_free(struct link *link);

/* Takes and drops a peer's waiting messages that match. */
void link_discard_waiting(struct carrier *carrier, sleet_peer peer, uint64_t tag, uint64_t ignore);

/* outgoing.c. A send that cannot be posted ends the link, but only after these have returned. */
void outgoing_send_data(struct stream *stream, struct outgoing *outgoing, uint64_t position);
void outgoing_send_control(struct stream *stream, const struct frame *frame);

/* Resets a stream that we do not hold. */
void outgoing_refuse(struct link *link, uint64_t stream, uint8_t cause, const char *reason);

/* The same for a peer that has no link. Nobody learns whether it arrives. */
void outgoing_turn_away(struct carrier *carrier, sleet_peer peer, uint64_t stream, uint8_t cause,
                        const char *reason);

void outgoing_free(struct outgoing *outgoing);
