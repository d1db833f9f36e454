/* One direction of a link: its queue, with drops, marks and pauses, and its transmitter. */
#include "sim/model.h"

static void set_queue_bytes(struct port *port, uint64_t bytes, uint64_t now_ns)
{
    struct sim_port_statistics *statistics = &port->statistics;
    port->queue_byte_ns +=
        (double)statistics->queue_bytes * (double)(now_ns - port->queue_changed_ns);
    port->queue_changed_ns = now_ns;
    statistics->queue_bytes = bytes;
}

static bool should_mark(struct sim_network *network, uint64_t queue_bytes)
{
    const struct sim_setup *setup = &network->setup;
    if (!setup->ecn_max_bytes || queue_bytes <= setup->ecn_min_bytes)
        return false;
    if (queue_bytes > setup->ecn_max_bytes)
        return true;
    double height = (double)(queue_bytes - setup->ecn_min_bytes) /
                    (double)(setup->ecn_max_bytes - setup->ecn_min_bytes);
    return random_chance(&network->random, height * setup->ecn_max_probability);
}

static void wait_to_be_free(struct sim_network *network, struct port *port)
{
    if (port->waits_to_be_free || port->paused || !port->queue.first)
        return;
    port->waits_to_be_free = true;
    if (!event_queue_add(&network->events, &port->freed, port->free_ns))
        network->out_of_memory = true;
}

/* Pauses and resumes take turns, and cannot overtake each other. */
static void toggle_pause(struct sim_network *network, void *subject)
{
    struct port *port = subject;
    port->paused = !port->paused;
    port->statistics.pauses += port->paused;
    wait_to_be_free(network, port);
}

static void set_held_beyond(struct sim_network *network, struct port *upstream, uint64_t bytes)
{
    const uint64_t hysteresis_bytes = 2 * (1500 - SIM_IP_OVERHEAD_BYTES + SIM_WIRE_OVERHEAD_BYTES);
    uint64_t limit_bytes =
        excess(network->setup.pause_bytes, upstream->told_to_pause ? hysteresis_bytes : 0);
    upstream->held_beyond_bytes = bytes;
    if ((bytes > limit_bytes) == upstream->told_to_pause)
        return;
    upstream->told_to_pause = !upstream->told_to_pause;
    model_call_at(network, sim_now_ns(network) + upstream->delay_ns, toggle_pause, upstream);
}

static void occupy_transmitter(struct port *port, uint64_t bytes, uint64_t now_ns)
{
    uint64_t rate = port->bits_per_second;
    if (port->faulty && port->fault.bits_per_second)
        rate = port->fault.bits_per_second;
    uint64_t bit_ns = bytes * 8 * SECOND + min_u64(port->spare_bit_ns, rate);
    port->free_ns = now_ns + bit_ns / rate;
    port->spare_bit_ns = bit_ns % rate;
    port->statistics.packets++;
    port->statistics.bytes += bytes;
}

static void transmit(struct sim_network *network, struct port *port, struct packet *packet)
{
    if (port->kind != HOST_TO_LEAF && should_mark(network, port->statistics.queue_bytes)) {
        packet->marked = true;
        port->statistics.marks++;
    }
    occupy_transmitter(port, packet_wire_bytes(packet), network->events.now_ns);
    packet->came_by = port;
    if (port->faulty)
        fault_carry(network, port, packet, port->free_ns + port->delay_ns);
    else
        model_schedule_arrival(network, packet, port->free_ns + port->delay_ns);
}

void port_enqueue(struct sim_network *network, struct port *port, struct packet *packet)
{
    uint64_t now_ns = network->events.now_ns;
    if (!port->queue.first && !port->paused && port->free_ns <= now_ns) {
        transmit(network, port, packet);
        return;
    }
    uint64_t bytes = packet_wire_bytes(packet);
    uint64_t queue_bytes = port->statistics.queue_bytes + bytes;
    bool in_switch = port->kind != HOST_TO_LEAF;
    if (in_switch && network->setup.pause_bytes) {
        set_held_beyond(network, packet->came_by, packet->came_by->held_beyond_bytes + bytes);
    } else if (in_switch && queue_bytes > network->setup.buffer_bytes) {
        port->statistics.overflow_drops++;
        packet_destroy(network, packet);
        return;
    }
    packet_queue_append(&port->queue, packet);
    set_queue_bytes(port, queue_bytes, now_ns);
    port->statistics.peak_queue_bytes = max_u64(port->statistics.peak_queue_bytes, queue_bytes);
    wait_to_be_free(network, port);
}

void port_on_free(struct sim_network *network, struct port *port)
{
    port->waits_to_be_free = false;
    if (port->paused)
        return;
    struct packet *packet = packet_queue_pop(&port->queue);
    uint64_t bytes = packet_wire_bytes(packet);
    set_queue_bytes(port, port->statistics.queue_bytes - bytes, network->events.now_ns);
    if (port->kind != HOST_TO_LEAF && network->setup.pause_bytes)
        set_held_beyond(network, packet->came_by, packet->came_by->held_beyond_bytes - bytes);
    transmit(network, port, packet);
    wait_to_be_free(network, port);
    if (port->kind == HOST_TO_LEAF)
        host_on_transmitted(network, &network->nodes[port->node]);
}
