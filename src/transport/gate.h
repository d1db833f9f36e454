/* What an endpoint with keys lets callers make it do, however many packets they send. */
#pragma once

#include "transport/tenant.h"

/* What an answer's receiver has shown. The higher may use more of the queue of replies. */
enum standing { STANDING_NONE, STANDING_KEY, STANDING_ADDRESS };

/* Room for an answer to `arrival`, or NULL if it must go without. */
struct reply *gate_queue_reply(struct transport *transport, const struct arrival *arrival,
                               enum standing standing);

/* Whether a new peer of this tenant would leave the others their part of `max-peers`. */
bool gate_has_room_for(const struct transport *transport, const struct tenant *tenant);

/* Charges one handshake to the `handshake-rate` option. False if there is no room for it. */
MUST_CHECK bool gate_allows_handshake(struct transport *transport, struct tenant *tenant);

/* A stranger's contact goes with its connection, while its hello's cookie is still good. These two
 * remember the end in fixed memory, so that the hello cannot be replayed. The time given may be too
 * late, which costs a live caller one more challenge. */
void gate_note_departure(struct transport *transport, uint64_t remote_id);
uint64_t gate_departure_ns(const struct transport *transport, uint64_t remote_id);
