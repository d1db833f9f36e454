/* The Noise handshake of a connection with a key.
 *
 * A hello or a welcome is repeated with other ports, times and cookies, and any of the copies may
 * be the one that arrives. So each side makes its Noise message once, with the terms that stay the
 * same as its payload, and each copy's seal covers the rest. */
#pragma once

#include "transport/connection.h"
#include "transport/tenant.h"

struct session {
    struct tenant *tenant;
    struct encryption *encryption; /* NULL until it is open, and if both sides chose `admit` */
    struct noise noise;            /* the caller's, until it is open */
    uint8_t message[NOISE_MESSAGE_BYTES]; /* ours */
    bool called;                          /* ours is the first */
    bool only_admits;
    uint64_t peer_place;
    uint64_t doubt_ns;        /* the silence at which refusals began; NEVER if there is none */
    uint64_t inquired_ns;     /* these two are of the last inquiry */
    uint64_t inquired_number; /* of the packet that was next to go */
};

static inline struct tenant *connection_tenant(const struct connection *connection)
{
    return connection->session ? connection->session->tenant : NULL;
}

/* The caller makes the first message. False without memory. */
MUST_CHECK bool session_call(struct connection *connection, struct tenant *tenant);

/* The listener reads it, and changes nothing. If it succeeds, wipe `noise` afterwards. */
MUST_CHECK bool session_read_hello(struct transport *transport, const struct tenant *tenant,
                                   const struct greeting *hello, struct noise *noise);

/* The listener makes the second message, in place of any call of its own. */
MUST_CHECK bool session_answer(struct connection *connection, struct tenant *tenant,
                               const struct greeting *hello, struct noise *noise);

/* The caller reads that. If it fails, the call goes on as before. */
MUST_CHECK bool session_read_welcome(struct connection *connection, const struct greeting *welcome);

/* Also for a connection that has none. */
void session_destroy(struct connection *connection);
