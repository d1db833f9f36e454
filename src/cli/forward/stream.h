/* One TCP connection's passage over a link. */
#pragma once

#include "cli/forward/carrier.h"

struct stream {
    struct link *link;
    uint64_t number;
    void *owner; /* the role's */
    int socket;  /* -1 until it is attached, and after a role has taken it back */
    struct event *socket_ready;
    struct event *deadline; /* for opening */
    const char *too_late;   /* the reason, should that pass */
    size_t references;      /* sends, and one until it closes */

    bool opened, closed;
    bool is_retry;           /* the forwarder has asked for its socket before */
    bool readable, writable; /* as far as we know: the socket's events are edges */
    bool may_have_failed;
    int socket_error; /* once set, only what can still be read goes before the reset */

    /* From the socket to the peer. */
    uint64_t sent, send_limit; /* positions */
    uint64_t flight_bytes;
    bool end_sent;

    /* From the peer to the socket. */
    struct inflow inflow;
    bool crediting;      /* a CREDIT is on its way */
    uint64_t end, reset; /* the positions of the peer's END and RESET, or NEVER */
    bool end_written;
    uint8_t reset_cause;
    char reset_reason[LONGEST_REASON + 1];
};

/* NULL without memory. It is reset unless it has opened within `patience_s`. */
struct stream *stream_new(struct link *link, uint64_t number, int patience_s, const char *too_late);

/* Makes closing this socket reset its connection, even if the process is killed. */
void stream_prepare_socket(int socket);

/* Gives the stream a connected socket that does not block. It may close the stream. */
void stream_attach(struct stream *stream, int socket);

/* For an error that reading did not find: the bytes that came before it may still be unread. */
void stream_note_error(struct stream *stream, int socket_error);

/* Lets bytes flow from the next event on. */
void stream_open(struct stream *stream, uint64_t send_limit);

void stream_on_frame(struct stream *stream, const struct frame *frame);
void stream_on_sent(struct stream *stream, const struct outgoing *outgoing);

/* Resets the socket, and tells the peer why. */
void stream_reset(struct stream *stream, uint8_t cause, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Tells the peer nothing. Unless `reason` is NULL, it resets the socket. */
void stream_close(struct stream *stream, uint8_t cause, const char *reason);

void stream_release(struct stream *stream);
