/* Each side of a handshake draws an ID. Once the connection is open, the ID in a packet is the
 * upper 40 bits of the receiver's, which find the connection, and below them the upper 24 of the
 * sender's.
 *
 * A caller keeps its draw through all its tries, so several listeners may have accepted it: one and
 * its successor, say. The lower bits keep what the first one sent out of the second's connection.
 */
#pragma once

#include "base/basics.h"

enum { CONNECTION_ID_SENDER_BITS = 24 };

static inline uint64_t connection_id_key(uint64_t id)
{
    return id >> CONNECTION_ID_SENDER_BITS;
}

static inline uint64_t connection_id_join(uint64_t receiver_id, uint64_t sender_id)
{
    return connection_id_key(receiver_id) << CONNECTION_ID_SENDER_BITS |
           sender_id >> (64 - CONNECTION_ID_SENDER_BITS);
}
