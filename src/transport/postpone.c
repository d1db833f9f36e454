/* In an exchange of requests and replies, each packet acknowledges the one before. Reading that
 * takes as long as all the rest of the packet, and the next reply does not need it. So it is put
 * off until the reply is on its way, when this end would only be waiting. */
#include "transport/connection.h"

bool postpone_ack(struct connection *connection, const struct ack_frame *ack, uint64_t arrived_ns)
{
    struct postponed_ack *postponed = &connection->transport->postponed;
    if (postponed->connection || ack->range_count != 1 || connection->sender.unsent_bytes ||
        connection->flight.bytes > BASE_PACKET_BYTES || !acknowledge_expects_reply(connection))
        return false;
    struct reader ranges = ack->ranges;
    struct ack_range range = ack_range_read(&ranges);
    bool covers_all = range.first + range.count == (uint32_t)connection->flight.next_number &&
                      range.count >= connection->flight.next_number - connection->flight.floor;
    if (!covers_all)
        return false;
    *postponed = (struct postponed_ack){connection, arrived_ns, *ack, {0}};
    memcpy(postponed->range, ack->ranges.at, sizeof postponed->range);
    postponed->frame.ranges = reader_over(postponed->range, sizeof postponed->range);
    return true;
}

bool transport_awaits_reply(const struct transport *transport)
{
    const struct connection *connection = transport->postponed.connection;
    return connection && connection->receiver.holds_ack_for_reply &&
           !connection->sender.unsent_bytes && !transport->reply_count &&
           transport_has_only_ready(connection);
}

void transport_catch_up(struct transport *transport)
{
    struct postponed_ack *postponed = &transport->postponed;
    struct connection *connection = postponed->connection;
    if (!connection)
        return;
    postponed->connection = NULL;
    connection_wake(connection);
    if (!loss_receive_ack(connection, &postponed->frame, postponed->arrived_ns))
        transport->counters->dropped_malformed++;
}
