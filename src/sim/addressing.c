/* Hosts' addresses, and the firewalls and NATs in front of them. */
#include "sim/model.h"

enum {
    NETWORK_BYTE = 10,
    TRANSLATED_BIT = 0x80, /* in an address's second byte, beside the interface */
    TRANSLATED_PORT_BITS = 0x0555,
};

struct address station_address(struct station station)
{
    unsigned number = station.host + 1U;
    uint8_t bytes[IPV4_BYTES] = {NETWORK_BYTE,
                                 station.interface | (station.translated ? TRANSLATED_BIT : 0),
                                 (uint8_t)(number >> 8), (uint8_t)number};
    return (struct address){host_from_ipv4(bytes), station.port};
}

bool station_find(const struct sim_network *network, const struct address *address,
                  struct station *station)
{
    const uint8_t *bytes = &address->host.bytes[HOST_BYTES - IPV4_BYTES];
    *station = (struct station){
        .host = (uint16_t)((bytes[2] << 8 | bytes[3]) - 1),
        .port = address->port,
        .interface = bytes[1] & ~TRANSLATED_BIT,
        .translated = bytes[1] & TRANSLATED_BIT,
    };
    return host_is_ipv4(&address->host) && bytes[0] == NETWORK_BYTE &&
           station->host < network->setup.hosts && station->interface < network->setup.interfaces;
}

struct identity sim_address(uint32_t host, uint32_t interface)
{
    struct station station = {.host = (uint16_t)host, .interface = (uint8_t)interface};
    return (struct identity){
        .hosts = {station_address(station).host}, .host_count = 1, .port = SIM_LISTEN_PORT};
}

static uint64_t flow_key(struct station inside, struct station outside)
{
    return (uint64_t)inside.port << 48 | (uint64_t)outside.port << 32 |
           (uint64_t)outside.host << 16 | (uint64_t)inside.interface << 8 |
           (uint64_t)outside.interface << 1 | outside.translated;
}

void gateway_pass_out(struct sim_network *network, struct node *node, struct packet *packet)
{
    if (node->gateway == SIM_NO_GATEWAY)
        return;
    uint64_t key = flow_key(packet->source, packet->destination);
    if (!map_get(&node->gateway_flows, key) &&
        !map_put(&node->gateway_flows, &network->pool, key, node))
        network->out_of_memory = true;
    if (node->gateway == SIM_NAT) {
        packet->source.translated = true;
        packet->source.port ^= TRANSLATED_PORT_BITS;
    }
}

bool gateway_pass_in(const struct node *node, struct packet *packet)
{
    if (packet->destination.translated != (node->gateway == SIM_NAT))
        return false;
    if (node->gateway == SIM_NAT)
        packet->destination.port ^= TRANSLATED_PORT_BITS;
    return node->gateway == SIM_NO_GATEWAY ||
           map_get(&node->gateway_flows, flow_key(packet->destination, packet->source));
}
