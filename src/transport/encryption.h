/* Protecting the packets of an open connection. Each is a Noise transport message whose nonce is
 * its number, which no other transmission has. */
#pragma once

#include "transport/connection.h"

/* Takes the keys from a finished handshake. False without memory. */
MUST_CHECK bool encryption_start(struct connection *connection, const struct noise *noise);
void encryption_destroy(struct connection *connection);

size_t encryption_seal(struct connection *connection, uint64_t number, uint8_t *packet,
                       size_t length, const struct late_copy *copy);

/* Makes the late copy, protects the packet's `length` bytes as the connection has agreed, and
 * returns their length with the trailer. Numbers must not go down from one call to the next. */
static inline size_t connection_seal(struct connection *connection, uint64_t number,
                                     uint8_t *packet, size_t length, const struct late_copy *copy)
{
    return connection->encrypted ? encryption_seal(connection, number, packet, length, copy)
                                 : checksum_seal_copying(packet, length, copy);
}

/* Completes the header, which has the packet's true length, and gives the frames, which last until
 * the next call. A packet that is forged, or has been here before, is counted and changes nothing.
 */
MUST_CHECK bool encryption_open(struct connection *connection, struct packet_header *header,
                                const uint8_t *packet, struct reader *frames);
