/* The leaf-spine topology: its ports, the routes through them, and acting on sets of them. */
#include "sim/model.h"

#include <stdlib.h>

static void lay_port(struct port *port, enum port_kind kind, uint32_t node,
                     uint64_t bits_per_second, uint64_t delay_ns)
{
    port->freed.kind = EVENT_PORT_FREE;
    port->kind = (uint8_t)kind;
    port->node = node;
    port->bits_per_second = bits_per_second;
    port->delay_ns = delay_ns;
}

bool fabric_build(struct sim_network *network)
{
    const struct sim_setup *setup = &network->setup;
    network->leaves = (setup->hosts - 1) / setup->hosts_per_leaf + 1;
    network->port_count =
        2 * ((size_t)setup->hosts * setup->interfaces + (size_t)network->leaves * setup->spines);
    network->ports = calloc(network->port_count, sizeof *network->ports);
    if (!network->ports)
        return false;
    for (uint32_t host = 0; host < setup->hosts; host++) {
        for (uint32_t interface = 0; interface < setup->interfaces; interface++) {
            lay_port(edge_port(network, host, interface, SIM_UP), HOST_TO_LEAF, host,
                     setup->edge_bits_per_second, setup->link_delay_ns);
            lay_port(edge_port(network, host, interface, SIM_DOWN), LEAF_TO_HOST, host,
                     setup->edge_bits_per_second, setup->link_delay_ns);
        }
    }
    for (uint32_t leaf = 0; leaf < network->leaves; leaf++) {
        for (uint32_t spine = 0; spine < setup->spines; spine++) {
            lay_port(uplink_port(network, leaf, spine, SIM_UP), LEAF_TO_SPINE, leaf,
                     setup->uplink_bits_per_second, setup->link_delay_ns);
            lay_port(uplink_port(network, leaf, spine, SIM_DOWN), SPINE_TO_LEAF, leaf,
                     setup->uplink_bits_per_second,
                     setup->link_delay_ns + spine * setup->spine_step_ns);
        }
    }
    return true;
}

static uint64_t station_bits(struct station station)
{
    return (uint64_t)station.host << 32 | (uint64_t)station.port << 16 |
           (uint64_t)station.interface << 1 | station.translated;
}

/* The two directions of a flow hash apart, as they do in most switches. */
static uint32_t choose_spine(const struct sim_network *network, const struct packet *packet)
{
    uint64_t hash = scramble(scramble(network->hash_seed + station_bits(packet->source)) +
                             station_bits(packet->destination));
    return (uint32_t)((hash >> 32) * network->setup.spines >> 32);
}

void fabric_forward(struct sim_network *network, struct packet *packet)
{
    const struct port *came_by = packet->came_by;
    if (came_by->kind == LEAF_TO_HOST) {
        host_receive(network, packet);
        return;
    }
    uint32_t last_leaf = packet->destination.host / network->setup.hosts_per_leaf;
    uint32_t first_leaf = packet->source.host / network->setup.hosts_per_leaf;
    struct port *next;
    if (came_by->kind == LEAF_TO_SPINE)
        next = uplink_port(network, last_leaf, choose_spine(network, packet), SIM_DOWN);
    else if (came_by->kind == HOST_TO_LEAF && first_leaf != last_leaf)
        next = uplink_port(network, first_leaf, choose_spine(network, packet), SIM_UP);
    else
        next =
            edge_port(network, packet->destination.host, packet->destination.interface, SIM_DOWN);
    port_enqueue(network, next, packet);
}

/* The numbers below `count` that `chosen` stands for. */
struct span {
    uint32_t first;
    uint32_t end;
};

static struct span span_of(uint32_t chosen, uint32_t count)
{
    return chosen == SIM_ALL ? (struct span){0, count}
                             : (struct span){chosen, (uint32_t)min_u64(chosen + 1, count)};
}

static void visit_ports(const struct sim_network *network, struct sim_ports ports,
                        void (*visit)(struct port *port, void *context), void *context)
{
    const struct sim_setup *setup = &network->setup;
    struct span nodes = span_of(ports.node, ports.at_edge ? setup->hosts : network->leaves);
    struct span links = span_of(ports.link, ports.at_edge ? setup->interfaces : setup->spines);
    for (uint32_t node = nodes.first; node < nodes.end; node++) {
        for (uint32_t link = links.first; link < links.end; link++) {
            struct port *up = ports.at_edge ? edge_port(network, node, link, SIM_UP)
                                            : uplink_port(network, node, link, SIM_UP);
            if (ports.direction & SIM_UP)
                visit(up, context);
            if (ports.direction & SIM_DOWN)
                visit(up + 1, context);
        }
    }
}

static void set_fault(struct port *port, void *fault)
{
    port->fault = *(const struct sim_fault *)fault;
    port->faulty = true;
}

void sim_set_fault(struct sim_network *network, struct sim_ports ports, struct sim_fault fault)
{
    visit_ports(network, ports, set_fault, &fault);
}

void sim_heal(struct sim_network *network)
{
    for (size_t index = 0; index < network->port_count; index++)
        network->ports[index].faulty = false;
}

struct tally {
    struct sim_port_statistics sum;
    uint64_t since_ns;
    uint64_t now_ns;
};

static void add_to_tally(struct port *port, void *context)
{
    struct tally *tally = context;
    struct sim_port_statistics *sum = &tally->sum;
    const struct sim_port_statistics *own = &port->statistics;
    sum->packets += own->packets;
    sum->bytes += own->bytes;
    sum->overflow_drops += own->overflow_drops;
    sum->fault_drops += own->fault_drops;
    sum->marks += own->marks;
    sum->pauses += own->pauses;
    sum->queue_bytes = max_u64(sum->queue_bytes, own->queue_bytes);
    sum->peak_queue_bytes = max_u64(sum->peak_queue_bytes, own->peak_queue_bytes);
    double byte_ns = port->queue_byte_ns +
                     (double)own->queue_bytes * (double)(tally->now_ns - port->queue_changed_ns);
    double mean_bytes = byte_ns / (double)max_u64(tally->now_ns - tally->since_ns, 1);
    sum->mean_queue_bytes = max_double(sum->mean_queue_bytes, mean_bytes);
}

struct sim_port_statistics sim_statistics(const struct sim_network *network, struct sim_ports ports)
{
    struct tally tally = {.since_ns = network->statistics_since_ns, .now_ns = sim_now_ns(network)};
    visit_ports(network, ports, add_to_tally, &tally);
    return tally.sum;
}

void sim_reset_statistics(struct sim_network *network)
{
    network->statistics_since_ns = sim_now_ns(network);
    for (size_t index = 0; index < network->port_count; index++) {
        struct port *port = &network->ports[index];
        uint64_t queue_bytes = port->statistics.queue_bytes;
        port->statistics = (struct sim_port_statistics){.queue_bytes = queue_bytes,
                                                        .peak_queue_bytes = queue_bytes};
        port->queue_byte_ns = 0;
        port->queue_changed_ns = network->statistics_since_ns;
    }
}
