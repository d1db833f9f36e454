/* Making greetings, and sending those that answer a packet. */
#include "transport/handshake.h"

struct greeting greet_briefly(const struct transport *transport, const struct tenant *tenant,
                              uint8_t type)
{
    struct greeting greeting = {
        .type = type, .version = PROTOCOL_VERSION, .sender = transport->local.identity};
    greeting.sender.host_count = 0;
    if (tenant)
        greeting.seal = (struct seal){.present = true,
                                      .key_id = tenant->keys.id,
                                      .place = tenant->place,
                                      .key = &tenant->keys.seal};
    return greeting;
}

struct greeting greet_terms(const struct connection *connection, uint8_t type)
{
    const struct transport *transport = connection->transport;
    struct greeting greeting = greet_briefly(transport, connection_tenant(connection), type);
    if (transport->local.bound)
        greeting.sender.host_count = transport->local.identity.host_count;
    greeting.sender_connection_id = connection->local_id;
    greeting.features = OWN_FEATURES;
    if (type == PACKET_HELLO)
        greeting.traffic_class = (uint8_t)transport->config->traffic_class;
    if (connection->session) {
        greeting.only_admits = connection->session->only_admits;
        greeting.noise_message = connection->session->message;
    }
    return greeting;
}

struct greeting greet_offer(struct connection *connection, uint8_t type)
{
    struct transport *transport = connection->transport;
    struct greeting greeting = greet_terms(connection, type);
    greeting.flight_credit_bytes = flight_credit_share(transport);
    greeting.memory_credit_bytes = transport->events->opening_credit(connection->contact);
    return greeting;
}

size_t greet_write(const struct transport *transport, struct greeting *greeting, uint8_t socket,
                   const struct host *remote, uint8_t *packet)
{
    greeting->packet_limit_bytes = (uint16_t)connection_packet_limit(transport, remote);
    greeting->source_port = transport->local.socket_ports[socket];
    return greeting_write(packet, greeting);
}

struct reply *greet_back(struct transport *transport, struct greeting *greeting,
                         const struct arrival *arrival, enum standing standing)
{
    struct reply *reply = gate_queue_reply(transport, arrival, standing);
    if (reply)
        reply->length = (uint16_t)greet_write(transport, greeting, arrival->socket,
                                              &arrival->source.host, reply->bytes);
    return reply;
}

void greet_answer(const struct call *call, struct greeting *greeting, enum standing standing)
{
    greeting->receiver_connection_id = call->greeting->sender_connection_id;
    greeting->echo_ns = call->greeting->echo_ns;
    greet_back(call->transport, greeting, call->arrival, standing);
}

void greet_refuse(const struct call *call, enum refusal refusal)
{
    struct greeting greeting = greet_briefly(call->transport, call->tenant, PACKET_REFUSAL);
    greeting.refusal = (uint8_t)refusal;
    call->transport->counters->connections_refused += call->greeting->type == PACKET_HELLO;
    greet_answer(call, &greeting, call->tenant ? STANDING_KEY : STANDING_NONE);
}
