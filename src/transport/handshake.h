/* The calls between the files that send and receive greetings. */
#pragma once

#include "transport/gate.h"
#include "transport/session.h"

/* A hello or an inquiry whose key, or lack of one, is a tenant's. */
struct call {
    struct transport *transport;
    const struct greeting *greeting;
    const struct arrival *arrival;
    struct tenant *tenant;
};

/* ---- greet.c ---- */

/* A greeting that belongs to no connection, sealed if there is a tenant. It lists no hosts, so it
 * is never longer than a greeting that it answers. */
struct greeting greet_briefly(const struct transport *transport, const struct tenant *tenant,
                              uint8_t type);

/* What stays the same in every copy of the connection's hello or welcome. */
struct greeting greet_terms(const struct connection *connection, uint8_t type);

/* Those terms, and the opening credits. */
struct greeting greet_offer(struct connection *connection, uint8_t type);

/* Fills in what depends on the way that it takes, and returns its length. */
size_t greet_write(const struct transport *transport, struct greeting *greeting, uint8_t socket,
                   const struct host *remote, uint8_t *packet);

/* Goes back the way that `arrival` came. NULL if there is no room for it. */
struct reply *greet_back(struct transport *transport, struct greeting *greeting,
                         const struct arrival *arrival, enum standing standing);
void greet_answer(const struct call *call, struct greeting *greeting, enum standing standing);
void greet_refuse(const struct call *call, enum refusal refusal);

/* ---- handshake.c ---- */

/* The hosts that a peer lists are of use only if we reach it at one of them. */
struct identity handshake_reachable_identity(const struct greeting *greeting,
                                             const struct address *known);

/* The contact that stands for this address, whoever was there before. */
struct contact *handshake_stand_in(struct transport *transport, sleet_tenant tenant,
                                   const struct host *host, uint16_t port);

/* Opens the connection, with the peer's hello or welcome. False without memory. */
MUST_CHECK bool handshake_establish(struct connection *connection, const struct greeting *greeting,
                                    const struct identity *remote, const struct arrival *arrival,
                                    uint64_t asked_ns);

/* Goes back the way that is known to work. */
void handshake_answer_with_hello(struct connection *connection, const struct arrival *arrival);

/* ---- accept.c ---- */

void accept_hello(const struct call *call);

/* ---- reset.c ---- */

void reset_receive_inquiry(const struct call *call);

/* A refusal that names an open connection with a key. */
void reset_receive_refusal(struct connection *connection, const struct greeting *refusal,
                           bool authentic);
