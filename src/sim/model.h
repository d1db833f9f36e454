/* What the parts of the simulated network share. Users need only network.h. */
#pragma once

#include "sim/event_queue.h"
#include "sim/network.h"
#include "sim/random.h"

enum event_kind {
    EVENT_ARRIVAL,   /* in a packet: it has crossed a wire */
    EVENT_PORT_FREE, /* in a port: it can transmit again */
    EVENT_CALL,      /* in a call */
};

/* One end of a packet's 5-tuple. */
struct station {
    uint16_t host;
    uint16_t port;
    uint8_t interface;
    bool translated; /* the address is that of the host's NAT */
};

struct packet {
    struct event event;
    struct packet *next;
    struct port *came_by;
    uint64_t arrived_ns;
    struct station source;
    struct station destination;
    uint16_t length;
    uint16_t capacity;
    uint8_t source_socket;
    uint8_t destination_socket;
    bool marked;
    uint8_t bytes[];
};

struct packet_queue {
    struct packet *first;
    struct packet *last;
};

enum port_kind { HOST_TO_LEAF, LEAF_TO_SPINE, SPINE_TO_LEAF, LEAF_TO_HOST };

struct port {
    struct event freed;
    struct packet_queue queue;
    uint8_t kind;
    bool waits_to_be_free;
    bool faulty;
    bool paused;
    bool told_to_pause; /* the far end's view, which takes `delay_ns` to get here */
    uint32_t node;      /* as in struct sim_ports */
    uint64_t bits_per_second;
    uint64_t delay_ns;
    uint64_t free_ns;
    uint64_t spare_bit_ns;      /* what rounding `free_ns` left over, so that the rate is exact */
    uint64_t held_beyond_bytes; /* what came by this port and is queued in the next switch */
    uint64_t queue_changed_ns;
    double queue_byte_ns;
    struct sim_port_statistics statistics;
    struct sim_fault fault;
};

struct node {
    struct engine *engine; /* NULL unless it is running */
    struct local_setup local;
    uint64_t socket_buffer_bytes;
    uint64_t read_delay_ns;
    uint64_t clock_offset_ns;
    int32_t clock_drift_ppm;
    uint32_t index;
    enum sim_gateway gateway;
    struct map gateway_flows;

    struct packet_queue unread;
    uint64_t unread_bytes;
    uint64_t unreported_drops;
    uint64_t stalled_until_ns;
    uint64_t wake_ns; /* of the one wake-up that counts; NEVER for none */
    bool in_round;
};

struct sim_network {
    struct sim_setup setup;
    uint32_t leaves;
    struct random random;
    uint64_t hash_seed;
    struct pool pool;
    struct node *nodes;
    struct port *ports;
    size_t port_count;
    uint64_t statistics_since_ns;
    struct sim_totals totals;
    bool interrupted;
    bool out_of_memory;
    struct event_queue events;
    uint8_t burst_bytes[MAX_BURST_BYTES];
};

static inline uint64_t packet_wire_bytes(const struct packet *packet)
{
    return (uint64_t)packet->length + SIM_WIRE_OVERHEAD_BYTES;
}

static inline void packet_queue_append(struct packet_queue *queue, struct packet *packet)
{
    packet->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = packet;
    queue->last = packet;
}

static inline struct packet *packet_queue_pop(struct packet_queue *queue)
{
    struct packet *packet = queue->first;
    if (packet)
        queue->first = packet->next;
    return packet;
}

/* Ports lie in pairs, up and then down: first the edge's, then the uplinks'. */
static inline struct port *edge_port(const struct sim_network *network, size_t host,
                                     size_t interface, enum sim_direction direction)
{
    return &network->ports[2 * (host * network->setup.interfaces + interface) +
                           (direction == SIM_DOWN)];
}

static inline struct port *uplink_port(const struct sim_network *network, size_t leaf, size_t spine,
                                       enum sim_direction direction)
{
    return edge_port(network, network->setup.hosts, leaf * network->setup.spines + spine,
                     direction);
}

/* network.c */
typedef void model_action(struct sim_network *network, void *subject);
void model_call_at(struct sim_network *network, uint64_t time_ns, model_action *action,
                   void *subject);
void model_schedule_arrival(struct sim_network *network, struct packet *packet, uint64_t time_ns);
struct packet *packet_create(struct sim_network *network, const uint8_t *bytes, size_t length);
void packet_destroy(struct sim_network *network, struct packet *packet);
void packet_queue_clear(struct sim_network *network, struct packet_queue *queue);

/* fabric.c */
MUST_CHECK bool fabric_build(struct sim_network *network);
void fabric_forward(struct sim_network *network, struct packet *packet);

/* port.c */
void port_enqueue(struct sim_network *network, struct port *port, struct packet *packet);
void port_on_free(struct sim_network *network, struct port *port);

/* fault.c: puts the packet on the port's wire, which does to it what the fault says. */
void fault_carry(struct sim_network *network, struct port *port, struct packet *packet,
                 uint64_t arrival_ns);

/* addressing.c */
struct address station_address(struct station station);
MUST_CHECK bool station_find(const struct sim_network *network, const struct address *address,
                             struct station *station);
void gateway_pass_out(struct sim_network *network, struct node *node, struct packet *packet);
MUST_CHECK bool gateway_pass_in(const struct node *node, struct packet *packet);

/* host.c */
void host_receive(struct sim_network *network, struct packet *packet);
void host_on_transmitted(struct sim_network *network, struct node *node);
