/* What the connections of one endpoint share: the turn to send, and answers to strangers. */
#include "transport/connection.h"
#include "transport/routing.h"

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
    transport->meetings_due_ns = NEVER;
    shares_init(&transport->shares);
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
    reply->course = NULL;
    if (arrival->route)
        router_direct_reply(transport, reply, arrival);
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
    burst->course = reply->course;
    burst->report_after = 0;
    burst->traffic_class = (uint8_t)transport->config->traffic_class;
}

bool transport_has_only_ready(const struct connection *connection)
{
    const struct list *link = &connection->ready_link;
    const struct list *ready = connection->transport->shares.ready;
    for (const struct list *head = ready; head < ready + CLASS_COUNT; head++)
        if (!list_is_empty(head) && (head->next != link || head->previous != link))
            return false;
    return list_is_linked(link);
}

/* By class, except that each lower one leads in a few bursts of sixteen, so that none starves. */
static struct list *next_ready(struct shares *shares)
{
    static const uint8_t ORDER[CLASS_COUNT] = {CLASS_LATENCY, CLASS_DEFAULT, CLASS_BULK};
    static const uint8_t LEADERS[16] = {[3] = 1, [7] = 1, [11] = 1, [15] = 2};
    struct list *link = list_pop(&shares->ready[ORDER[LEADERS[shares->turn % 16]]]);
    for (size_t rank = 0; !link && rank < CLASS_COUNT; rank++)
        link = list_pop(&shares->ready[ORDER[rank]]);
    return link;
}

/* The connections of a class take turns, a burst each. */
static bool take_from_connection(struct transport *transport, struct burst *burst)
{
    for (struct list *link; (link = next_ready(&transport->shares));) {
        struct connection *connection = CONTAINER_OF(link, struct connection, ready_link);
        if (send_produce(connection, burst)) {
            burst->traffic_class = connection->member.traffic_class;
            transport->shares.turn++;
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
    if (burst->course)
        course_apply(burst);
    transport->counters->bursts_sent++;
    transport->counters->packets_sent +=
        (burst->length + burst->packet_bytes - 1) / burst->packet_bytes;
    transport->counters->wire_bytes_sent += burst->length;
    return true;
}
