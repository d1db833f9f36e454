#include "transport/tally.h"

static size_t tally_bytes(const struct transport *transport)
{
    return sizeof(struct tally) + (transport->local.socket_count + 1U) * sizeof(struct traffic);
}

void tally_start(struct connection *connection, uint64_t now_ns)
{
    if (connection->tally)
        return;
    const struct transport *transport = connection->transport;
    connection->tally = pool_take_zeroed(transport->pool, tally_bytes(transport));
    if (connection->tally)
        connection->tally->since_ns = now_ns;
}

void tally_stop(struct connection *connection)
{
    const struct transport *transport = connection->transport;
    pool_give(transport->pool, connection->tally, tally_bytes(transport));
    connection->tally = NULL;
}

KEPT_APART void tally_add_burst(struct tally *tally, uint8_t path, const struct burst *burst)
{
    uint64_t packets = (burst->length + burst->packet_bytes - 1) / burst->packet_bytes;
    tally->total.bytes_sent += burst->length;
    tally->total.packets_sent += packets;
    tally->paths[path].bytes_sent += burst->length;
    tally->paths[path].packets_sent += packets;
}
