/* An experiment's defaults, and its need for memory. */
#include "sim/experiment/experiment.h"

#include "sim/experiment/workload.h"

/* What the UDP driver offers where net.core.rmem_max is Linux's 212,992. */
static const uint64_t STOCK_RECEIVE_ROOM_BYTES = 266240;

/* Simulated hosts have no jitter at all, and this option also sizes their bursts. */
static const uint64_t NIC_JITTER_NS = 500;

/* Round figures above what runs were measured to take. */
static const double PROCESS_BYTES = 16.0 * MEBIBYTE;
static const double ENDPOINT_BYTES = 256.0 * KIBIBYTE;
static const double CONNECTION_BYTES = 12.0 * KIBIBYTE; /* for both its ends */
static const double PORT_BYTES = 512;
static const double FLOW_BYTES = 640; /* its send and receive, which an overload leaves waiting */
static const double BYTES_PER_BYTE_IN_FLIGHT = 1.5;

void experiment_init(struct experiment *experiment, enum workload_kind kind)
{
    static const uint32_t FLOWS[] = {
        [WORKLOAD_INCAST] = 48, [WORKLOAD_PERMUTATION] = 128, [WORKLOAD_MIXED] = 4000};
    *experiment = (struct experiment){
        .workload = {.kind = kind, .flows = FLOWS[kind], .size_bytes = 2000000, .load = 0.5},
        .until_ns = NEVER,
    };
    sim_setup_init(&experiment->network);
    experiment->network.hosts = 128;
    experiment->network.hosts_per_leaf = 16;
    experiment->network.spines = 16;
    sim_host_setup_init(&experiment->host);
    experiment->host.config.jitter_ns = NIC_JITTER_NS;
    experiment->host.receive_room_bytes = STOCK_RECEIVE_ROOM_BYTES;
}

void experiment_use_ecn(struct experiment *experiment)
{
    experiment->network.ecn_min_bytes = 5000;
    experiment->network.ecn_max_bytes = 200000;
    experiment->network.ecn_max_probability = 0.01;
}

/* The least of three bounds: what there is to send, what credit allows, and what the fabric holds.
 */
static double bytes_in_flight(const struct experiment *experiment, double ports)
{
    const struct sim_setup *network = &experiment->network;
    double flows = experiment->workload.flows;
    uint64_t rate = max_u64(network->edge_bits_per_second, network->uplink_bits_per_second);
    double link_bytes = (double)rate / 8 * (double)network->link_delay_ns / SECOND;
    double port_bytes =
        (double)(network->pause_bytes ? network->pause_bytes : network->buffer_bytes);
    double to_send = flows * workload_mean_bytes(&experiment->workload);
    double credit = min_double(flows, 4.0 * network->hosts) *
                    ((double)experiment->host.receive_room_bytes + 8 * link_bytes);
    return min_double(min_double(to_send, credit), ports * (port_bytes + 3 * link_bytes));
}

double experiment_memory_bytes(const struct experiment *experiment, size_t runs)
{
    const struct sim_setup *network = &experiment->network;
    double hosts = network->hosts;
    double flows = experiment->workload.flows;
    uint32_t leaves = (network->hosts - 1) / network->hosts_per_leaf + 1;
    double ports = 2 * (hosts + (double)leaves * network->spines);
    double connections = min_double(flows, hosts * (hosts - 1) / 2);
    /* All flows share one buffer to read and one to write, and only the second takes pages. */
    return PROCESS_BYTES + (double)experiment->workload.size_bytes + hosts * ENDPOINT_BYTES +
           ports * PORT_BYTES + connections * CONNECTION_BYTES +
           flows * (FLOW_BYTES + (double)(runs * sizeof(struct flow))) +
           BYTES_PER_BYTE_IN_FLIGHT * bytes_in_flight(experiment, ports);
}
