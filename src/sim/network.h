/* A leaf-spine network in virtual time, whose hosts each run the real core. The same setup and the
 * same calls always give the same run.
 *
 * Each leaf has one link to each spine, and picks among them by a hash of the 5-tuple. Each
 * direction of a link is a port: a queue, a transmitter and a wire. Switches store and forward.
 * Host h is on leaf h / hosts_per_leaf, and its interface i has the IPv4 address 10.i.0.0 + h + 1.
 *
 * Create a network, start its hosts, post operations on sim_engine(), and call sim_run(). Anything
 * that is to happen later, such as a fault, goes in a callback given to sim_at(). Callbacks may
 * call every function here except sim_run() and sim_destroy(). */
#pragma once

#include "ops/engine.h"

#define GIGABIT UINT64_C(1000000000)

enum {
    SIM_MAX_HOSTS = 16384,
    SIM_MAX_INTERFACES = 2,
    SIM_LISTEN_PORT = 7000,
    SIM_IP_OVERHEAD_BYTES = 28, /* IPv4 and UDP */
    /* The same, with Ethernet's header, trailer, preamble and gap. Rates and queues count it. */
    SIM_WIRE_OVERHEAD_BYTES = SIM_IP_OVERHEAD_BYTES + 38,
};

struct sim_network;

/* ---- The network ---- */

struct sim_setup {
    uint64_t seed;
    uint32_t hosts;
    uint32_t hosts_per_leaf;
    uint32_t spines;
    uint32_t interfaces; /* links from each host to its leaf */
    uint64_t edge_bits_per_second;
    uint64_t uplink_bits_per_second;
    uint64_t link_delay_ns;
    uint64_t spine_step_ns; /* a trip through spine s takes s times this much longer */
    uint64_t buffer_bytes;  /* of each switch port; a packet that does not fit is dropped */

    /* A packet that leaves a switch port is marked by the queue behind it: never up to Kmin, with a
     * chance that rises to Pmax at Kmax, and always above. Kmax = 0 turns marking off. */
    uint64_t ecn_min_bytes;
    uint64_t ecn_max_bytes;
    double ecn_max_probability;

    /* PFC: a switch that holds more than this from one link pauses that link, and resumes it two
     * full packets lower. Switches then drop nothing, whatever `buffer_bytes` is. 0 turns it off.
     */
    uint64_t pause_bytes;

    /* Gets each completion as it happens. If NULL, they stay for engine_read_completions(). */
    void (*on_completion)(void *context, uint32_t host, const struct sleet_completion *completion);
    void *context;
};

/* Two hosts on two leaves, four spines, 100 Gbit/s and 1 us a link, 1 MiB a port, no ECN or PFC. */
void sim_setup_init(struct sim_setup *setup);

/* NULL without memory, or if the setup has a zero count or rate, or is past the limits above. */
struct sim_network *sim_create(const struct sim_setup *setup);
void sim_destroy(struct sim_network *network);

/* ---- Time ---- */

/* True time, from 0. A host's own clock may differ. */
uint64_t sim_now_ns(const struct sim_network *network);

/* Calls back at that time, or now if it has passed. Equal times keep the order of these calls. */
void sim_at(struct sim_network *network, uint64_t time_ns, void (*callback)(void *context),
            void *context);

enum sim_outcome {
    SIM_TIME_UP,
    SIM_INTERRUPTED,
    SIM_IDLE,      /* nothing will ever happen again */
    SIM_NO_MEMORY, /* the simulator ran out, and the run means nothing */
};

/* Runs up to and including `until_ns`, and leaves the time there unless it is NEVER or the run is
 * interrupted. It may be called again. */
enum sim_outcome sim_run(struct sim_network *network, uint64_t until_ns);

/* For a callback: makes sim_run() return. */
void sim_interrupt(struct sim_network *network);

/* ---- Hosts ---- */

/* What stands between a host and its leaf. Both kinds let a packet in only if the socket that it is
 * for has sent to the address and port that it is from. */
enum sim_gateway {
    SIM_NO_GATEWAY,
    SIM_FIREWALL,
    SIM_NAT, /* also rewrites the host's addresses and ports */
};

struct sim_host_setup {
    struct config config; /* `paths` is the number of sockets; with 1, a flow has one route */
    uint32_t mtu_bytes;
    uint64_t receive_room_bytes;  /* what the core is told that its socket holds */
    uint64_t socket_buffer_bytes; /* unread payload beyond this is dropped; 0 for no limit */
    uint64_t read_delay_ns;       /* from a packet's arrival to the host's waking for it */
    uint64_t clock_offset_ns;
    int32_t clock_drift_ppm;
    enum sim_gateway gateway;
};

/* A host as punctual as a NIC: default options but a `jitter` of 2 us, an MTU of 1,500, 1 MiB of
 * room, and a socket that never drops. */
void sim_host_setup_init(struct sim_host_setup *setup);

/* Starts a new endpoint on the host's address, in place of any that was there. A `link-rate` that
 * is not set becomes the edge's. False without memory. */
MUST_CHECK bool sim_start_host(struct sim_network *network, uint32_t host,
                               const struct sim_host_setup *setup);

/* As a crash: no packet says so, and no operation completes. Returns the bytes that the engine's
 * pool still counts as live once it is destroyed, which are a leak. */
size_t sim_stop_host(struct sim_network *network, uint32_t host);

/* The host does nothing for this long, and packets wait in its socket with their arrival times. */
void sim_stall_host(struct sim_network *network, uint32_t host, uint64_t duration_ns);
bool sim_host_is_stalled(const struct sim_network *network, uint32_t host);

/* A running host's engine with its clock set, for engine_*() calls. The host settles and sends
 * before time moves on, so ask again in each callback and after each sim_run(). */
struct engine *sim_engine(struct sim_network *network, uint32_t host);

/* The same for looking only, which leaves the run as it is. NULL if the host is not running. */
const struct engine *sim_inspect(const struct sim_network *network, uint32_t host);

/* Both are for engine_peer_add(). An address stands for whoever listens there; a name is that of
 * the endpoint that the host last started, with all its interfaces. */
struct identity sim_address(uint32_t host, uint32_t interface);
struct identity sim_name(const struct sim_network *network, uint32_t host);

/* ---- Choosing ports ---- */

#define SIM_ALL UINT32_MAX

enum sim_direction {
    SIM_UP = 1,   /* from host to leaf, or from leaf to spine */
    SIM_DOWN = 2, /* the other way */
    SIM_BOTH = SIM_UP | SIM_DOWN,
};

/* Made by the two functions below, where any number may be SIM_ALL. */
struct sim_ports {
    bool at_edge;
    uint32_t node; /* a host or a leaf */
    uint32_t link; /* an interface or a spine */
    enum sim_direction direction;
};

static inline struct sim_ports sim_edge(uint32_t host, uint32_t interface,
                                        enum sim_direction direction)
{
    return (struct sim_ports){true, host, interface, direction};
}

/* A whole spine is sim_uplink(SIM_ALL, spine, SIM_BOTH). */
static inline struct sim_ports sim_uplink(uint32_t leaf, uint32_t spine,
                                          enum sim_direction direction)
{
    return (struct sim_ports){false, leaf, spine, direction};
}

/* ---- Faults ---- */

/* All zero is health. Every fault is silent: no ICMP, and no change of routes. Chances are for each
 * packet at each port; sim_edge(SIM_ALL, SIM_ALL, SIM_UP) meets every packet exactly once. */
struct sim_fault {
    bool black_hole;
    double loss;
    double corruption; /* of one bit */
    double forgery;    /* the same, but a checksum is made to fit */
    double truncation;
    double duplication;
    double reordering;
    uint64_t lateness_ns; /* a reordered packet or a duplicate is late by up to this */
    uint64_t extra_delay_ns;
    uint64_t bits_per_second; /* in place of the link's own rate */
    uint32_t mtu_bytes;       /* longer IP packets vanish */
    uint64_t blocked_sockets; /* bit i drops what any host sends from the port of its socket i */
};

/* Replaces the fault of these ports. */
void sim_set_fault(struct sim_network *network, struct sim_ports ports, struct sim_fault fault);

/* Clears every port's fault. */
void sim_heal(struct sim_network *network);

/* ---- Statistics ---- */

struct sim_port_statistics {
    uint64_t packets; /* transmitted */
    uint64_t bytes;
    uint64_t overflow_drops;
    uint64_t fault_drops;
    uint64_t marks;
    uint64_t pauses;
    uint64_t queue_bytes; /* now */
    uint64_t peak_queue_bytes;
    double mean_queue_bytes; /* over time */
};

/* Counts are summed over the ports; each figure of a queue is that of the port where it is most. */
struct sim_port_statistics sim_statistics(const struct sim_network *network,
                                          struct sim_ports ports);

/* Starts every port's statistics afresh. */
void sim_reset_statistics(struct sim_network *network);

struct sim_totals {
    uint64_t packets_in_network;
    uint64_t digest; /* of what reached each host and when, to compare runs by */
};

struct sim_totals sim_totals(const struct sim_network *network);
