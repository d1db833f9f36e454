/* What a faulty wire does to a packet. */
#include "sim/model.h"

#include "wire/checksum.h"

static bool swallows(struct sim_network *network, const struct sim_fault *fault,
                     const struct packet *packet)
{
    return fault->black_hole || fault->blocked_sockets & bit(packet->source_socket) ||
           (fault->mtu_bytes &&
            packet->length + (uint32_t)SIM_IP_OVERHEAD_BYTES > fault->mtu_bytes) ||
           random_chance(&network->random, fault->loss);
}

static void duplicate(struct sim_network *network, const struct packet *packet, uint64_t arrival_ns)
{
    struct packet *copy = packet_create(network, packet->bytes, packet->length);
    if (!copy)
        return;
    *copy = *packet;
    copy->capacity = packet->length;
    model_schedule_arrival(network, copy, arrival_ns);
}

static void flip_bit(struct random *random, struct packet *packet)
{
    uint64_t flipped = random_below(random, (uint64_t)packet->length * 8);
    packet->bytes[flipped / 8] ^= (uint8_t)bit(flipped % 8);
}

static void forge(struct random *random, struct packet *packet)
{
    bool has_checksum = checksum_is_right(packet->bytes, packet->length);
    flip_bit(random, packet);
    if (has_checksum)
        checksum_seal(packet->bytes, packet->length - CHECKSUM_BYTES);
}

void fault_carry(struct sim_network *network, struct port *port, struct packet *packet,
                 uint64_t arrival_ns)
{
    const struct sim_fault *fault = &port->fault;
    struct random *random = &network->random;
    if (swallows(network, fault, packet)) {
        port->statistics.fault_drops++;
        packet_destroy(network, packet);
        return;
    }
    arrival_ns += fault->extra_delay_ns;
    if (random_chance(random, fault->duplication))
        duplicate(network, packet, arrival_ns + random_between(random, 0, fault->lateness_ns));
    if (random_chance(random, fault->truncation))
        packet->length = (uint16_t)random_below(random, packet->length);
    if (packet->length && random_chance(random, fault->corruption))
        flip_bit(random, packet);
    if (packet->length > CHECKSUM_BYTES && random_chance(random, fault->forgery))
        forge(random, packet);
    if (random_chance(random, fault->reordering))
        arrival_ns += random_between(random, 0, fault->lateness_ns);
    model_schedule_arrival(network, packet, arrival_ns);
}
