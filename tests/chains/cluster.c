#include "cluster.h"

#include "transport/connection.h"

static struct machine *first_client(struct cluster *cluster)
{
    return &cluster->machines[cluster->setup.nodes];
}

static void on_completion(void *context, uint32_t host, const struct sleet_completion *completion)
{
    struct cluster *cluster = context;
    struct machine *machine = &cluster->machines[host];
    if (machine->node)
        memory_node_complete(machine->node, completion);
    if (machine->client) {
        client_complete(machine->client, completion);
        sim_interrupt(cluster->network);
    }
}

/* Any client's wait runs them all. */
static void run_until(struct cluster *cluster, uint64_t until_ns)
{
    for (size_t index = 0; index < cluster->setup.clients; index++)
        until_ns = min_u64(until_ns, first_client(cluster)[index].client->due_ns);
    enum sim_outcome outcome = sim_run(cluster->network, until_ns);
    REQUIRE(outcome != SIM_NO_MEMORY && (outcome != SIM_IDLE || until_ns != NEVER));
    REQUIRE(sim_now_ns(cluster->network) < 3600 * SECOND);
    for (size_t index = 0; index < cluster->setup.clients; index++)
        client_run_timers(first_client(cluster)[index].client);
}

static int pump(sleet_memory *client, uint64_t until_ns)
{
    run_until(CONTAINER_OF(client->setup.conduit.owner, struct machine, place)->cluster, until_ns);
    return SLEET_OK;
}

void cluster_run_for(struct cluster *cluster, uint64_t duration_ns)
{
    uint64_t until_ns = sim_now_ns(cluster->network) + duration_ns;
    while (sim_now_ns(cluster->network) < until_ns)
        run_until(cluster, until_ns);
}

static bool allows(void *context, sleet_tenant tenant, const struct host *host)
{
    const struct cluster *cluster = context;
    (void)tenant;
    if (!cluster->forbidden)
        return true;
    struct identity forbidden = sim_address(cluster->forbidden->place.host, 0);
    return !identity_has_host(&forbidden, host);
}

static void start_node(struct machine *machine)
{
    struct cluster *cluster = machine->cluster;
    REQUIRE(sim_start_host(cluster->network, machine->place.host, &machine->setup));
    struct conduit conduit = conduit_of_sim(&machine->place);
    struct store_setup store = {.capacity_bytes = cluster->setup.capacity_bytes,
                                .seed = draw(&cluster->setup.seed)};
    if (!machine->store)
        REQUIRE(store_open(&store, conduit, &machine->store, NULL) == SLEET_OK);
    REQUIRE(store_attach(machine->store, 0, 1, store.capacity_bytes) == SLEET_OK);
    struct memory_node_setup setup = {.conduit = conduit,
                                      .store = machine->store,
                                      .seed = draw(&cluster->setup.seed),
                                      .tenant_room_bytes = cluster->setup.tenant_room_bytes,
                                      .allows = allows,
                                      .context = cluster};
    REQUIRE(memory_node_create(&setup, &machine->node) == SLEET_OK);
}

static void start_client(struct machine *machine)
{
    struct cluster *cluster = machine->cluster;
    REQUIRE(sim_start_host(cluster->network, machine->place.host, &machine->setup));
    machine->client = client_create(&(struct client_setup){conduit_of_sim(&machine->place),
                                                           draw(&cluster->setup.seed),
                                                           cluster->setup.timeout_ns, pump});
    REQUIRE(machine->client);
}

static void start_machine(struct cluster *cluster, uint32_t host)
{
    struct machine *machine = &cluster->machines[host];
    *machine = (struct machine){.cluster = cluster, .place = {cluster->network, host}};
    sim_host_setup_init(&machine->setup);
    machine->setup.config.timeout_ns = cluster->setup.timeout_ns;
    machine->setup.mtu_bytes = cluster->setup.mtu_bytes ?: machine->setup.mtu_bytes;
    struct identity identity = sim_address(host, 0);
    struct address address = identity_address(&identity);
    address_format(&address, machine->address);
    if (host < cluster->setup.nodes)
        start_node(machine);
    else
        start_client(machine);
}

struct cluster *cluster_start(struct cluster_setup setup)
{
    struct cluster *cluster = calloc(1, sizeof *cluster);
    setup.clients = setup.clients ?: 1;
    setup.capacity_bytes = setup.capacity_bytes ?: 64 * MEBIBYTE;
    setup.timeout_ns = setup.timeout_ns ?: 10 * SECOND;
    REQUIRE(cluster && setup.nodes + setup.clients <= MOST_MACHINES);
    cluster->setup = setup;
    struct sim_setup network;
    sim_setup_init(&network);
    network.seed = setup.seed;
    network.hosts = setup.nodes + setup.clients;
    network.hosts_per_leaf = 2;
    network.edge_bits_per_second = setup.bits_per_second ?: network.edge_bits_per_second;
    network.uplink_bits_per_second = network.edge_bits_per_second;
    network.on_completion = on_completion;
    network.context = cluster;
    cluster->network = sim_create(&network);
    REQUIRE(cluster->network);
    for (uint32_t host = 0; host < network.hosts; host++)
        start_machine(cluster, host);
    cluster->client = first_client(cluster)->client;
    return cluster;
}

void cluster_kill(struct cluster *cluster, uint32_t node)
{
    struct machine *machine = &cluster->machines[node];
    if (!machine->node)
        return;
    store_detach(machine->store, 0);
    REQUIRE(sim_stop_host(cluster->network, node) == 0);
    memory_node_destroy(machine->node);
    machine->node = NULL;
}

void cluster_restart(struct cluster *cluster, uint32_t node, bool keeps_regions)
{
    struct machine *machine = &cluster->machines[node];
    cluster_kill(cluster, node);
    if (!keeps_regions) {
        store_close(machine->store);
        machine->store = NULL;
    }
    start_node(machine);
}

void cluster_end_connection(struct cluster *cluster, uint32_t host, uint32_t other, int status)
{
    struct engine *engine = sim_engine(cluster->network, host);
    struct identity identity = sim_name(cluster->network, other);
    struct contact *contact = engine ? contact_find(&engine->transport, 0, &identity) : NULL;
    if (contact && contact_is_open(contact))
        connection_end(contact->connection, status);
}

void cluster_break_connection(struct cluster *cluster, uint32_t host, uint32_t other)
{
    cluster_end_connection(cluster, host, other, SLEET_ERROR_PEER_RESET);
}

void cluster_end(struct cluster *cluster)
{
    for (uint32_t node = 0; node < cluster->setup.nodes; node++) {
        cluster_kill(cluster, node);
        store_close(cluster->machines[node].store);
    }
    for (size_t index = 0; index < cluster->setup.clients; index++) {
        struct machine *machine = &first_client(cluster)[index];
        REQUIRE(sim_stop_host(cluster->network, machine->place.host) == 0);
        client_destroy(machine->client);
    }
    sim_destroy(cluster->network);
    free(cluster);
}

struct sleet_handle cluster_allocate(struct cluster *cluster, uint32_t node, const char *name,
                                     uint64_t length)
{
    struct sleet_handle handle;
    REQUIRE(sleet_memory_allocate(cluster->client, cluster->machines[node].address, name, length,
                                  &handle, NULL) == SLEET_OK);
    return handle;
}

void *cluster_bytes(const struct cluster *cluster, uint32_t node, const struct sleet_handle *handle)
{
    const struct stored_region *region = store_find(cluster->machines[node].store, 0, handle->key);
    REQUIRE(region);
    return region->bytes;
}

uint64_t cluster_count(const struct cluster *cluster, size_t offset)
{
    uint64_t total = 0;
    for (uint32_t node = 0; node < cluster->setup.nodes; node++) {
        uint64_t count = 0;
        if (cluster->machines[node].node)
            memcpy(&count,
                   (const char *)memory_node_counters(cluster->machines[node].node) + offset,
                   sizeof count);
        total += count;
    }
    return total;
}
