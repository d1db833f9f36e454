/* A flow's ideal time: its bytes cross the tightest link, and its last packet crosses an empty,
 * healthy fabric. Packets are full and carry only the headers of Ethernet, IP and UDP. So Sleet's
 * own headers, acknowledgements and handshakes all count against Sleet.
 *
 * A leaf's uplinks count as one link, as under perfect spraying. Flows that start together share
 * each link equally, so one may beat its ideal at another's cost, but the slowest cannot beat the
 * longest ideal. A flow of a mixed workload is held to its time alone on the fabric. */
#include "sim/experiment/workload.h"

/* The flows on each link. */
struct crowding {
    uint16_t from_host[EXPERIMENT_MAX_HOSTS];
    uint16_t to_host[EXPERIMENT_MAX_HOSTS];
    uint16_t from_leaf[EXPERIMENT_MAX_HOSTS];
    uint16_t to_leaf[EXPERIMENT_MAX_HOSTS];
};

static uint64_t payload_bytes(const struct experiment *experiment)
{
    return experiment->host.mtu_bytes - SIM_IP_OVERHEAD_BYTES;
}

uint64_t ideal_wire_bytes(const struct experiment *experiment, uint64_t bytes)
{
    uint64_t packets = excess(bytes, 1) / payload_bytes(experiment) + 1;
    return bytes + packets * SIM_WIRE_OVERHEAD_BYTES;
}

static void count_flow(const struct sim_setup *network, const struct flow *flow,
                       struct crowding *crowding)
{
    uint32_t first_leaf = flow->source / network->hosts_per_leaf;
    uint32_t last_leaf = flow->destination / network->hosts_per_leaf;
    crowding->from_host[flow->source]++;
    crowding->to_host[flow->destination]++;
    crowding->from_leaf[first_leaf] += first_leaf != last_leaf;
    crowding->to_leaf[last_leaf] += first_leaf != last_leaf;
}

static double sharers(uint16_t at_source, uint16_t at_destination)
{
    return (double)max_u64(max_u64(at_source, at_destination), 1);
}

static double ideal_ns(const struct experiment *experiment, const struct flow *flow,
                       const struct crowding *crowding)
{
    const struct sim_setup *network = &experiment->network;
    uint32_t first_leaf = flow->source / network->hosts_per_leaf;
    uint32_t last_leaf = flow->destination / network->hosts_per_leaf;
    double edge_ns_per_byte = 8.0 * SECOND / (double)network->edge_bits_per_second;
    double uplink_ns_per_byte = 8.0 * SECOND / (double)network->uplink_bits_per_second;
    double bytes = (double)ideal_wire_bytes(experiment, flow->bytes);
    double packet_bytes =
        (double)ideal_wire_bytes(experiment, min_u64(flow->bytes, payload_bytes(experiment)));

    double ns_per_byte = edge_ns_per_byte * sharers(crowding->from_host[flow->source],
                                                    crowding->to_host[flow->destination]);
    double crossing_ns = 2 * (double)network->link_delay_ns + packet_bytes * edge_ns_per_byte;
    if (first_leaf != last_leaf) {
        double flows = sharers(crowding->from_leaf[first_leaf], crowding->to_leaf[last_leaf]);
        ns_per_byte = max_double(ns_per_byte, uplink_ns_per_byte * flows / network->spines);
        crossing_ns += 2 * ((double)network->link_delay_ns + packet_bytes * uplink_ns_per_byte);
    }
    return bytes * ns_per_byte + crossing_ns;
}

void ideal_set_times(const struct experiment *experiment, struct flow *flows)
{
    const struct flow *end = flows + experiment->workload.flows;
    struct crowding crowding = {0};
    if (experiment->workload.kind != WORKLOAD_MIXED)
        for (const struct flow *flow = flows; flow < end; flow++)
            count_flow(&experiment->network, flow, &crowding);
    for (struct flow *flow = flows; flow < end; flow++)
        flow->ideal_ns = (uint64_t)clamp_double(ideal_ns(experiment, flow, &crowding), 1, 0x1p62);
}
