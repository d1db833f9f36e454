/* What a connection, and each of its paths, has carried. It has a tally only while somebody watches
 * the endpoint, so that an idle peer stays small and a packet that nobody watches is not counted.
 */
#pragma once

#include "transport/connection.h"

/* Of packets with data in them, resends included. */
struct traffic {
    uint64_t bytes_sent;
    uint64_t packets_sent;
    uint64_t packets_lost;
};

struct tally {
    uint64_t since_ns;
    uint64_t bytes_received;
    struct traffic total; /* its bytes include those that went through shared memory */
    struct traffic paths[];
};

/* Gives it a tally, unless it has one or memory is short. */
void tally_start(struct connection *connection, uint64_t now_ns);
void tally_stop(struct connection *connection);
void tally_add_burst(struct tally *tally, uint8_t path, const struct burst *burst);

static inline void tally_burst(const struct connection *connection, uint8_t path,
                               const struct burst *burst)
{
    if (connection->tally)
        tally_add_burst(connection->tally, path, burst);
}

static inline void tally_loss(const struct connection *connection, uint8_t path)
{
    if (connection->tally) {
        connection->tally->total.packets_lost++;
        connection->tally->paths[path].packets_lost++;
    }
}

/* For bytes that take no path. */
static inline void tally_sent(const struct connection *connection, uint64_t bytes)
{
    if (connection->tally)
        connection->tally->total.bytes_sent += bytes;
}

static inline void tally_received(const struct connection *connection, uint64_t bytes)
{
    if (connection->tally)
        connection->tally->bytes_received += bytes;
}
