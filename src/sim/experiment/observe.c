#include "sim/experiment/observe.h"

static struct sim_port_statistics to_hosts(const struct sim_network *network)
{
    return sim_statistics(network, sim_edge(SIM_ALL, SIM_ALL, SIM_DOWN));
}

static struct sim_port_statistics between_switches(const struct sim_network *network)
{
    return sim_statistics(network, sim_uplink(SIM_ALL, SIM_ALL, SIM_BOTH));
}

void observe_queues(const struct sim_network *network, struct result *result)
{
    uint64_t *samples = result->queue_samples_bytes;
    if (result->sample_count == MAX_QUEUE_SAMPLES) {
        result->sample_count /= 2;
        result->sample_interval_ns *= 2;
        for (size_t index = 0; index < result->sample_count; index++)
            samples[index] = samples[2 * index];
    }
    samples[result->sample_count++] =
        max_u64(to_hosts(network).queue_bytes, between_switches(network).queue_bytes);
}

uint64_t observe_delivered_bytes(const struct sim_network *network)
{
    return to_hosts(network).bytes;
}

void observe_ports(const struct sim_network *network, uint64_t span_ns, struct result *result)
{
    struct sim_port_statistics down = to_hosts(network);
    struct sim_port_statistics core = between_switches(network);
    /* What waits in a host's own NIC is no switch's queue, but its pauses and faults count. */
    struct sim_port_statistics up = sim_statistics(network, sim_edge(SIM_ALL, SIM_ALL, SIM_UP));
    result->ports = (struct sim_port_statistics){
        .overflow_drops = down.overflow_drops + core.overflow_drops,
        .fault_drops = down.fault_drops + core.fault_drops + up.fault_drops,
        .marks = down.marks + core.marks,
        .pauses = down.pauses + core.pauses + up.pauses,
        .peak_queue_bytes = max_u64(down.peak_queue_bytes, core.peak_queue_bytes),
        .mean_queue_bytes = max_double(down.mean_queue_bytes, core.mean_queue_bytes),
    };
    result->throughput_bits_per_second =
        8.0 * SECOND * (double)down.bytes / (double)max_u64(span_ns, 1);
}

struct counters observe_counters(const struct sim_network *network, uint32_t hosts,
                                 const struct counters *earlier)
{
    struct counters sums = {0};
    for (uint32_t host = 0; host < hosts; host++) {
        const struct counters *own = &sim_inspect(network, host)->counters;
#define ADD(name, help) sums.name += own->name;
        COUNTER_TABLE(ADD)
    }
#define SUBTRACT(name, help) sums.name -= earlier->name;
    COUNTER_TABLE(SUBTRACT)
    return sums;
}
