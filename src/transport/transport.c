/* What the connections of one endpoint share: the turn to send, and answers to strangers. */
#include "transport/connection.h"

void transport_init(struct transport *transport)
{
    transport->local.identity.endpoint_id = secret_draw(transport);
    transport->clock_origin_ns = secret_draw(transport);
    transport->map_seed = secret_draw(transport);
    struct map empty = {.seed = transport->map_seed};
    transport->contacts_by_endpoint = empty;
    transport->contacts_by_address = empty;
    transport->connections_by_local_id = empty;
    transport->connections_by_remote_id = empty;
    transport->receive_room_share = 1;
    list_init(&transport->ready);
    list_init(&transport->backlogged);
}

struct reply *transport_queue_reply(struct transport *transport, const struct arrival *arrival)
{
    if (transport->reply_count == MAX_QUEUED_REPLIES)
        return NULL;
    struct reply *reply =
        &transport
             ->replies[(transport->first_reply + transport->reply_count++) % MAX_QUEUED_REPLIES];
    reply->destination = arrival->source;
    reply->socket = arrival->socket;
    return reply;
}

static void take_reply(struct transport *transport, struct burst *burst)
{
    const struct reply *reply = &transport->replies[transport->first_reply];
    transport->first_reply = (transport->first_reply + 1) % MAX_QUEUED_REPLIES;
    transport->reply_count--;
    memcpy(burst->bytes, reply->bytes, reply->length);
    burst->length = reply->length;
    burst->packet_bytes = reply->length;
    burst->destination = reply->destination;
    burst->socket = reply->socket;
}

/* Connections take turns, a burst each. */
static bool take_from_connection(struct transport *transport, struct burst *burst)
{
    for (struct list *link; (link = list_pop(&transport->ready));) {
        struct connection *connection = CONTAINER_OF(link, struct connection, ready_link);
        if (send_produce(connection, burst)) {
            /* Catching up will wake it, and until then a reply should not wait for a second look.
             */
            if (transport->postponed.connection != connection)
                connection_wake(connection);
            return true;
        }
        timers_arm(connection);
    }
    return false;
}

bool transport_produce(struct transport *transport, struct burst *burst)
{
    if (transport->reply_count)
        take_reply(transport, burst);
    else if (!take_from_connection(transport, burst))
        return false;
    transport->counters->bursts_sent++;
    transport->counters->packets_sent +=
        (burst->length + burst->packet_bytes - 1) / burst->packet_bytes;
    transport->counters->wire_bytes_sent += burst->length;
    return true;
}
