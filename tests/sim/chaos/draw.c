/* What a seed makes of the network, the hosts and the workload's character. */
#include "chaos.h"

static void draw_network(struct world *world)
{
    static const uint64_t RATES[] = {GIGABIT, 10 * GIGABIT, 100 * GIGABIT};
    static const uint64_t DELAYS_NS[] = {500, MICROSECOND, 10 * MICROSECOND, 200 * MICROSECOND};
    static const uint64_t BUFFERS[] = {20 * KIBIBYTE, 150 * KIBIBYTE, 2 * MEBIBYTE};
    struct sim_setup *setup = &world->setup;
    sim_setup_init(setup);
    setup->seed = random_next(&world->random);
    setup->hosts =
        (uint32_t)random_between(&world->random, 2, world->request.small ? 3 : MOST_HOSTS);
    setup->hosts_per_leaf = 1 + chance(world, 0.3);
    setup->spines = 1 + (uint32_t)below(world, 4);
    setup->interfaces = 1 + chance(world, 0.3);
    setup->edge_bits_per_second = PICK(world, RATES);
    setup->uplink_bits_per_second = setup->edge_bits_per_second / (1 + below(world, 4));
    setup->link_delay_ns = PICK(world, DELAYS_NS);
    setup->spine_step_ns = chance(world, 0.3) ? below(world, 4 * setup->link_delay_ns) : 0;
    setup->buffer_bytes = PICK(world, BUFFERS);
    if (chance(world, 0.4)) {
        setup->ecn_min_bytes = 5000;
        setup->ecn_max_bytes = setup->buffer_bytes / 2;
        setup->ecn_max_probability = 0.1;
    }
    setup->pause_bytes = chance(world, 0.1) ? setup->buffer_bytes / 2 : 0;
    setup->on_completion = ledger_on_completion;
    setup->context = world;
}

static void draw_host(struct world *world, struct sim_host_setup *setup)
{
    static const uint64_t PATHS[] = {1, 2, 5, 16, 32, 32, MAX_SOCKETS};
    static const uint32_t MTUS[] = {1280, 1500, 1500, 1500, 9000, 9000};
    static const uint64_t JITTERS_NS[] = {2 * MICROSECOND, 2 * MICROSECOND, 100 * MICROSECOND};
    static const uint64_t ROOMS[] = {40 * KIBIBYTE, 260 * KIBIBYTE, MEBIBYTE};
    sim_host_setup_init(setup);
    struct config *config = &setup->config;
    config->paths = PICK(world, PATHS);
    config->jitter_ns = PICK(world, JITTERS_NS);
    config->timeout_ns = world->timeout_ns;
    if (world->floods || chance(world, 0.4))
        config->unexpected_limit_bytes = MEBIBYTE;
    if (chance(world, 0.2))
        config->congestion = chance(world, 0.5) ? CONGESTION_DCQCN : CONGESTION_TIMELY;
    setup->mtu_bytes = PICK(world, MTUS);
    setup->receive_room_bytes = PICK(world, ROOMS);
    setup->socket_buffer_bytes = chance(world, 0.4) ? setup->receive_room_bytes / 2 : 0;
    setup->read_delay_ns = chance(world, 0.4) ? below(world, config->jitter_ns) : 0;
    setup->clock_offset_ns = below(world, 1000000 * SECOND);
    setup->clock_drift_ppm = (int32_t)below(world, 201) - 100;
}

static void draw_workload(struct world *world)
{
    static const uint64_t STORM_ROUND_TRIPS[] = {20, 100, 1000};
    static const uint64_t STEPS[] = {10, 60, 200, 600};
    static const double SHARES[] = {0, 0.5, 0.9, 1};
    static const double RECEIVE_SHARES[] = {0.05, 0.4, 0.6};
    static const double LARGE_SHARES[] = {0, 0.01, 0.1};
    static const double REMOTE_SHARES[] = {0, 0.3, 0.6, 0.95};
    static const double FENCE_SHARES[] = {0, 0, 0.02, 0.2};
    bool small = world->request.small;
    world->floods = !small && chance(world, 0.1);
    world->has_restarts = chance(world, 0.4);
    world->has_outages = chance(world, 0.2);
    world->timeout_ns = world->has_outages ? 300 * MILLISECOND : 60 * SECOND;
    world->storm_ns =
        PICK(world, STORM_ROUND_TRIPS) * (8 * world->setup.link_delay_ns + 10 * MICROSECOND);
    if (world->has_outages)
        world->storm_ns = 4 * world->timeout_ns;
    uint64_t steps = PICK(world, STEPS);
    world->step_gap_ns = world->storm_ns / (small ? 20 : world->floods ? 400 : steps);
    world->bytes_left = small ? 200 * KIBIBYTE : 12 * MEBIBYTE;
    world->channels = chance(world, 0.7) ? 1 : SLEET_CHANNELS;
    world->ordered_share = PICK(world, SHARES);
    world->receive_share = world->floods ? 0.01 : PICK(world, RECEIVE_SHARES);
    world->large_share = PICK(world, LARGE_SHARES);
    world->remote_share = world->floods ? 0.05 : PICK(world, REMOTE_SHARES);
    world->fence_share = world->floods ? 0 : PICK(world, FENCE_SHARES);
}

/* Two hosts that differ must encrypt. */
static void draw_keys(struct world *world)
{
    static const uint8_t EPOCH_BITS_CHOICES[] = {6, 6, 9, EPOCH_BITS};
    world->keyed = chance(world, 0.3);
    world->encrypted = world->keyed && chance(world, 0.75);
    world->epoch_bits = PICK(world, EPOCH_BITS_CHOICES);
    for (uint32_t host = 0; world->keyed && host < world->setup.hosts; host++)
        if (!world->encrypted || (host == 1 && world->setup.interfaces == 1 && chance(world, 0.3)))
            world->machines[host].setup.config.protection = PROTECTION_ADMIT;
    trace(world, "keyed %d, encrypted %d, %u bits to an epoch", world->keyed, world->encrypted,
          world->epoch_bits);
}

void draw_world(struct world *world)
{
    draw_network(world);
    draw_workload(world);
    for (uint32_t host = 0; host < world->setup.hosts; host++)
        draw_host(world, &world->machines[host].setup);
    draw_keys(world);
    if (chance(world, 0.2))
        world->machines[1].setup.gateway = chance(world, 0.5) ? SIM_NAT : SIM_FIREWALL;
    trace(world,
          "%u hosts, %u a leaf, %u spines, %u interfaces, %.0f Gbit/s, %.1f us links, buffers of "
          "%.0f",
          world->setup.hosts, world->setup.hosts_per_leaf, world->setup.spines,
          world->setup.interfaces, (double)world->setup.edge_bits_per_second / GIGABIT,
          (double)world->setup.link_delay_ns / MICROSECOND, (double)world->setup.buffer_bytes);
}

/* Where the core changes its ways: a piece, a priority, a packet at each MTU, a copy, the eager
 * limit, and a long message's turn. */
static uint64_t draw_near_boundary(struct world *world)
{
    static const uint64_t BOUNDARIES[] = {0,
                                          256,
                                          256,
                                          2048,
                                          4096,
                                          SLEET_MAX_COPY_BYTES,
                                          SLEET_MAX_EAGER_BYTES,
                                          SLEET_MAX_EAGER_BYTES};
    static const uint64_t PACKETS[] = {1200, 1252, 1472, 2 * 1472, 8972};
    if (chance(world, 0.3)) {
        uint64_t packet_bytes = PICK(world, PACKETS);
        return packet_bytes - below(world, 128);
    }
    uint64_t boundary = PICK(world, BOUNDARIES);
    return excess(boundary + below(world, 5), 2);
}

static uint64_t draw_any_length(struct world *world)
{
    if (world->floods && chance(world, 0.8))
        return SLEET_MAX_EAGER_BYTES - below(world, 20000);
    if (chance(world, world->large_share))
        return below(world, chance(world, 0.2) ? MOST_MESSAGE_BYTES : MEBIBYTE);
    if (chance(world, 0.4))
        return draw_near_boundary(world);
    uint64_t limit = bit(below(world, 19));
    return below(world, limit);
}

uint64_t draw_message_length(struct world *world)
{
    uint64_t length = draw_any_length(world);
    if (length > world->bytes_left)
        return length % 512;
    world->bytes_left -= length;
    return length;
}
