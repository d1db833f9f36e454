/* A simulated host: the driver that runs its engine, with its clock, its sockets and its NIC. */
#include "sim/model.h"

#include <stdlib.h>

/* A real monotonic clock is never near zero. */
static const uint64_t UPTIME_NS = 1000 * SECOND;

enum {
    /* The NIC asks for the next burst when less than this is left to send on an interface. So the
     * wire stays busy, and an acknowledgement waits for one burst at most. */
    NIC_LOW_BYTES = 1024,
    /* An idle interface stops asking when this much has gone to the other one instead. */
    NIC_HIGH_BYTES = 256 * 1024,
    FIRST_EPHEMERAL_PORT = 32768,
    EPHEMERAL_PORTS = 28000,
};

static uint64_t clock_ns(const struct node *node, uint64_t true_ns)
{
    uint64_t drift_ns = 0;
    if (node->clock_drift_ppm)
        drift_ns = (uint64_t)(int64_t)((double)true_ns * node->clock_drift_ppm / 1e6);
    return UPTIME_NS + node->clock_offset_ns + true_ns + drift_ns;
}

/* Rounding may make it early, and then the host just sets its alarm again. */
static uint64_t true_time_ns(const struct node *node, uint64_t time_on_clock_ns, uint64_t now_ns)
{
    uint64_t wait_ns = excess(time_on_clock_ns, clock_ns(node, now_ns));
    if (node->clock_drift_ppm)
        wait_ns = (uint64_t)((double)wait_ns / (1 + node->clock_drift_ppm / 1e6));
    return now_ns + max_u64(wait_ns, 1);
}

static bool nic_wants_more(const struct sim_network *network, const struct node *node)
{
    bool any_low = false;
    for (uint32_t interface = 0; interface < network->setup.interfaces; interface++) {
        uint64_t bytes = edge_port(network, node->index, interface, SIM_UP)->statistics.queue_bytes;
        if (bytes > NIC_HIGH_BYTES)
            return false;
        any_low |= bytes < NIC_LOW_BYTES;
    }
    return any_low;
}

static void send_burst(struct sim_network *network, struct node *node, const struct burst *burst)
{
    struct station source = {
        .host = (uint16_t)node->index,
        .port = node->local.socket_ports[burst->socket],
        .interface = (uint8_t)(burst->socket % network->setup.interfaces),
    };
    struct station destination;
    bool has_route = station_find(network, &burst->destination, &destination);
    for (size_t offset = 0; offset < burst->length; offset += burst->packet_bytes) {
        size_t length = min_u64(burst->packet_bytes, burst->length - offset);
        if (!has_route || length + SIM_IP_OVERHEAD_BYTES > node->local.mtu_bytes) {
            node->engine->counters.send_errors++;
            continue;
        }
        struct packet *packet = packet_create(network, burst->bytes + offset, length);
        if (!packet)
            return;
        packet->source = source;
        packet->destination = destination;
        packet->source_socket = burst->socket;
        gateway_pass_out(network, node, packet);
        port_enqueue(network, edge_port(network, node->index, source.interface, SIM_UP), packet);
    }
}

static void read_sockets(struct sim_network *network, struct node *node)
{
    struct transport *transport = &node->engine->transport;
    if (node->unreported_drops)
        transport_note_socket_drops(transport, node->unreported_drops);
    node->unreported_drops = 0;
    node->unread_bytes = 0;
    for (struct packet *packet; (packet = packet_queue_pop(&node->unread));) {
        struct arrival arrival = {
            .bytes = packet->bytes,
            .length = packet->length,
            .packet_bytes = packet->length,
            .arrived_ns = clock_ns(node, packet->arrived_ns),
            .source = station_address(packet->source),
            .socket = packet->destination_socket,
            .marked = packet->marked,
        };
        transport_receive(transport, &arrival);
        packet_destroy(network, packet);
    }
}

/* The application may stop or restart the host from its callback. */
static void report_completions(struct sim_network *network, struct node *node)
{
    const struct sim_setup *setup = &network->setup;
    while (node->engine) {
        engine_settle(node->engine);
        struct sleet_completion completion;
        if (!setup->on_completion || !engine_read_completions(node->engine, &completion, 1))
            return;
        setup->on_completion(setup->context, node->index, &completion);
    }
}

static void on_alarm(struct sim_network *network, void *subject);

/* An alarm that is set cannot be taken back, so only an earlier one is worth setting. */
static void wake_by(struct sim_network *network, struct node *node, uint64_t time_ns)
{
    time_ns = max_u64(time_ns, node->stalled_until_ns);
    if (time_ns >= node->wake_ns)
        return;
    node->wake_ns = time_ns;
    model_call_at(network, time_ns, on_alarm, node);
}

static void run_round(struct sim_network *network, struct node *node)
{
    uint64_t now_ns = sim_now_ns(network);
    if (now_ns < node->stalled_until_ns) {
        wake_by(network, node, now_ns);
        return;
    }
    node->in_round = true;
    engine_set_time(node->engine, clock_ns(node, now_ns));
    read_sockets(network, node);
    if (transport_deadline_ns(&node->engine->transport) <= node->engine->transport.now_ns)
        transport_run_timers(&node->engine->transport);
    report_completions(network, node);
    node->in_round = false;
    if (!node->engine)
        return;

    struct transport *transport = &node->engine->transport;
    struct burst burst = {.bytes = network->burst_bytes};
    while (nic_wants_more(network, node) && transport_produce(transport, &burst))
        send_burst(network, node, &burst);
    if (transport_deadline_ns(transport) != NEVER)
        wake_by(network, node, true_time_ns(node, transport_deadline_ns(transport), now_ns));
}

static void on_alarm(struct sim_network *network, void *subject)
{
    struct node *node = subject;
    if (!node->engine || node->wake_ns != sim_now_ns(network))
        return;
    node->wake_ns = NEVER;
    run_round(network, node);
}

void host_on_transmitted(struct sim_network *network, struct node *node)
{
    if (node->engine && transport_has_output(&node->engine->transport) &&
        nic_wants_more(network, node))
        run_round(network, node);
}

static bool find_socket(const struct sim_network *network, const struct node *node,
                        struct packet *packet)
{
    for (uint8_t socket = packet->destination.interface; socket < node->local.socket_count;
         socket += network->setup.interfaces) {
        if (node->local.socket_ports[socket] == packet->destination.port) {
            packet->destination_socket = socket;
            return true;
        }
    }
    return false;
}

static void add_to_digest(struct sim_network *network, const struct packet *packet)
{
    /* A packet ends with a checksum of all of it. */
    uint32_t ending = 0;
    size_t ending_bytes = min_u64(packet->length, sizeof ending);
    memcpy(&ending, packet->bytes + packet->length - ending_bytes, ending_bytes);
    network->totals.digest = scramble(network->totals.digest + packet->arrived_ns) + ending;
}

void host_receive(struct sim_network *network, struct packet *packet)
{
    struct node *node = &network->nodes[packet->destination.host];
    packet->arrived_ns = sim_now_ns(network);
    add_to_digest(network, packet);
    if (!node->engine || !gateway_pass_in(node, packet) || !find_socket(network, node, packet)) {
        packet_destroy(network, packet);
        return;
    }
    if (node->socket_buffer_bytes &&
        node->unread_bytes + packet->length > node->socket_buffer_bytes) {
        node->unreported_drops++;
        packet_destroy(network, packet);
        return;
    }
    node->unread_bytes += packet->length;
    packet_queue_append(&node->unread, packet);
    if (node->read_delay_ns)
        wake_by(network, node, packet->arrived_ns + node->read_delay_ns);
    else
        run_round(network, node);
}

void sim_host_setup_init(struct sim_host_setup *setup)
{
    *setup = (struct sim_host_setup){.mtu_bytes = 1500, .receive_room_bytes = MEBIBYTE};
    config_init(&setup->config);
    setup->config.jitter_ns = 2 * MICROSECOND;
}

static struct local_setup open_sockets(struct sim_network *network, uint32_t host,
                                       const struct sim_host_setup *setup)
{
    uint32_t interfaces = network->setup.interfaces;
    struct local_setup local = {
        .identity = {.port = SIM_LISTEN_PORT, .host_count = (uint8_t)interfaces},
        .bound = interfaces > 1,
        .socket_count = (uint8_t)clamp_u64(setup->config.paths, interfaces, MAX_SOCKETS),
        .mtu_bytes = setup->mtu_bytes,
        .loopback_mtu_bytes = setup->mtu_bytes,
        .receive_room_bytes = setup->receive_room_bytes,
    };
    for (uint32_t interface = 0; interface < interfaces; interface++)
        local.identity.hosts[interface] = sim_address(host, interface).hosts[0];
    uint64_t first_port = FIRST_EPHEMERAL_PORT + random_below(&network->random, EPHEMERAL_PORTS);
    for (uint32_t socket = 0; socket < local.socket_count; socket++)
        local.socket_ports[socket] =
            socket < interfaces ? SIM_LISTEN_PORT : (uint16_t)(first_port + socket);
    for (size_t index = 0; index < SECRET_BYTES; index++)
        local.secret[index] = (uint8_t)random_next(&network->random);
    return local;
}

bool sim_start_host(struct sim_network *network, uint32_t host, const struct sim_host_setup *setup)
{
    sim_stop_host(network, host);
    struct node *node = &network->nodes[host];
    *node = (struct node){
        .local = open_sockets(network, host, setup),
        .socket_buffer_bytes = setup->socket_buffer_bytes,
        .read_delay_ns = setup->read_delay_ns,
        .clock_offset_ns = setup->clock_offset_ns,
        .clock_drift_ppm = setup->clock_drift_ppm,
        .index = host,
        .gateway = setup->gateway,
        .wake_ns = NEVER,
    };
    struct config config = setup->config;
    if (!config.link_bits_per_second)
        config.link_bits_per_second = network->setup.edge_bits_per_second;
    struct engine *engine = malloc(sizeof *engine);
    if (!engine || engine_init(engine, &config, &node->local,
                               clock_ns(node, sim_now_ns(network))) != SLEET_OK) {
        free(engine);
        return false;
    }
    node->engine = engine;
    node->local.identity = engine->transport.local.identity;
    return true;
}

size_t sim_stop_host(struct sim_network *network, uint32_t host)
{
    struct node *node = &network->nodes[host];
    if (!node->engine)
        return 0;
    packet_queue_clear(network, &node->unread);
    map_drain(&node->gateway_flows, &network->pool, NULL, NULL);
    engine_destroy(node->engine);
    size_t leaked_bytes = node->engine->pool.live_bytes;
    free(node->engine);
    node->engine = NULL;
    return leaked_bytes;
}

void sim_stall_host(struct sim_network *network, uint32_t host, uint64_t duration_ns)
{
    struct node *node = &network->nodes[host];
    node->stalled_until_ns = max_u64(node->stalled_until_ns, sim_now_ns(network) + duration_ns);
}

bool sim_host_is_stalled(const struct sim_network *network, uint32_t host)
{
    return sim_now_ns(network) < network->nodes[host].stalled_until_ns;
}

struct engine *sim_engine(struct sim_network *network, uint32_t host)
{
    struct node *node = &network->nodes[host];
    if (!node->engine)
        return NULL;
    engine_set_time(node->engine, clock_ns(node, sim_now_ns(network)));
    if (!node->in_round)
        wake_by(network, node, sim_now_ns(network));
    return node->engine;
}

const struct engine *sim_inspect(const struct sim_network *network, uint32_t host)
{
    return network->nodes[host].engine;
}

struct identity sim_name(const struct sim_network *network, uint32_t host)
{
    return network->nodes[host].local.identity;
}
