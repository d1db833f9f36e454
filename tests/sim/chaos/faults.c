/* The storm: faults of the network and of hosts, at random times. */
#include "chaos.h"

#include <inttypes.h>

static struct sim_ports draw_ports(struct world *world)
{
    const struct sim_setup *setup = &world->setup;
    struct sim_ports ports = {.at_edge = chance(world, 0.5)};
    ports.node = (uint32_t)below(
        world, ports.at_edge ? setup->hosts : (setup->hosts - 1) / setup->hosts_per_leaf + 1);
    if (chance(world, 0.5))
        ports.node = SIM_ALL;
    ports.link = (uint32_t)below(world, ports.at_edge ? setup->interfaces : setup->spines);
    ports.direction = (enum sim_direction)(1 + below(world, SIM_BOTH));
    return ports;
}

static double draw_rate(struct world *world, double probability)
{
    static const double RATES[] = {0.001, 0.01, 0.05, 0.2, 0.5};
    return chance(world, probability) ? PICK(world, RATES) : 0;
}

static struct sim_fault draw_fault(struct world *world)
{
    struct sim_fault fault = {.black_hole = chance(world, 0.15)};
    fault.loss = draw_rate(world, 0.5);
    fault.corruption = draw_rate(world, 0.2);
    fault.truncation = draw_rate(world, 0.1);
    fault.duplication = draw_rate(world, 0.3);
    fault.reordering = draw_rate(world, 0.3);
    /* The long kind brings packets back from earlier connections. */
    fault.lateness_ns = chance(world, 0.4) ? world->storm_ns / 2 : 8 * world->setup.link_delay_ns;
    /* Only encryption stands up to someone who alters packets, or plays them again in the calm. */
    fault.forgery = world->encrypted ? draw_rate(world, 0.4) : 0;
    world->has_forged |= fault.forgery > 0;
    if (world->encrypted && chance(world, 0.3))
        fault.lateness_ns = min_u64(30 * world->storm_ns, 3 * SECOND);
    if (chance(world, 0.1))
        fault.extra_delay_ns = below(world, 20 * world->setup.link_delay_ns);
    if (chance(world, 0.1))
        fault.bits_per_second = world->setup.edge_bits_per_second / (2 + below(world, 50));
    if (chance(world, 0.15))
        fault.mtu_bytes = (uint32_t)random_between(&world->random, 1280, 1499);
    if (chance(world, 0.1))
        fault.blocked_sockets = random_next(&world->random);
    return fault;
}

static void harm_network(void *context)
{
    struct world *world = context;
    if (chance(world, 0.15)) {
        trace(world, "the network heals");
        sim_heal(world->network);
        return;
    }
    struct sim_ports ports = draw_ports(world);
    struct sim_fault fault = draw_fault(world);
    trace(world,
          "fault at %s %d link %u direction %d: hole %d, loss %g, corruption %g, truncation %g, "
          "forgery %g, duplication %g, "
          "reordering %g by %" PRIu64 " ns, delay %" PRIu64 " ns, rate %" PRIu64
          ", MTU %u, blocked %" PRIx64,
          ports.at_edge ? "host" : "leaf", (int)ports.node, ports.link, ports.direction,
          fault.black_hole, fault.loss, fault.corruption, fault.truncation, fault.forgery,
          fault.duplication, fault.reordering, fault.lateness_ns, fault.extra_delay_ns,
          fault.bits_per_second, fault.mtu_bytes, fault.blocked_sockets);
    sim_set_fault(world->network, ports, fault);
}

static void stall_host(void *context)
{
    struct world *world = context;
    uint32_t host = (uint32_t)below(world, world->setup.hosts);
    uint64_t duration_ns = below(world, world->storm_ns - now_ns(world));
    trace(world, "host %u stalls for %" PRIu64 " ns", host, duration_ns);
    sim_stall_host(world->network, host, duration_ns);
}

static void revive_hosts(void *context)
{
    struct world *world = context;
    for (uint32_t host = 0; host < world->setup.hosts && !world->healed; host++)
        if (!world->machines[host].process)
            process_start(world, host);
}

static void end_process(void *context)
{
    struct world *world = context;
    struct process *process = process_ready(world, (uint32_t)below(world, world->setup.hosts));
    if (process && chance(world, 0.5))
        process_close(process);
    else if (process)
        process_crash(process);
    uint64_t down_ns = chance(world, 0.5) ? 0 : below(world, world->storm_ns / 4);
    sim_at(world->network, now_ns(world) + down_ns, revive_hosts, world);
}

static void scatter(struct world *world, uint64_t count, void (*happening)(void *context))
{
    for (; count; count--)
        sim_at(world->network, below(world, world->storm_ns), happening, world);
}

void faults_schedule(struct world *world)
{
    /* These meet the handshakes. */
    for (uint64_t count = below(world, 3); count; count--)
        harm_network(world);
    for (uint32_t host = 0; host < world->setup.hosts; host++)
        if (chance(world, 0.9))
            process_start(world, host);
    scatter(world, 2, revive_hosts);
    scatter(world, below(world, 10), harm_network);
    scatter(world, chance(world, 0.4) ? below(world, 4) : 0, stall_host);
    scatter(world, world->has_restarts ? 1 + below(world, 8) : 0, end_process);
}
