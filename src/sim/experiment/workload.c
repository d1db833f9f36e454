#include "sim/experiment/workload.h"

#include "sim/random.h"

#include <math.h>

static double size_ratio(const struct workload *workload)
{
    return (double)workload->size_bytes / MIXED_LEAST_BYTES;
}

double workload_mean_bytes(const struct workload *workload)
{
    if (workload->kind != WORKLOAD_MIXED || workload->size_bytes <= MIXED_LEAST_BYTES)
        return (double)workload->size_bytes;
    return (double)(workload->size_bytes - MIXED_LEAST_BYTES) / log(size_ratio(workload));
}

static void make_incast(const struct experiment *experiment, struct flow *flows)
{
    for (uint32_t index = 0; index < experiment->workload.flows; index++)
        flows[index].source = experiment->network.hosts - 1 - index;
}

/* Sattolo's shuffle, which leaves no host sending to itself. */
static void make_permutation(uint32_t hosts, struct random *random, struct flow *flows)
{
    for (uint32_t host = 0; host < hosts; host++)
        flows[host].source = flows[host].destination = host;
    for (uint32_t host = hosts - 1; host > 0; host--) {
        struct flow *other = &flows[random_below(random, host)];
        uint32_t destination = other->destination;
        other->destination = flows[host].destination;
        flows[host].destination = destination;
    }
}

/* Most flows are small and most bytes are in large ones. They arrive as a Poisson process. */
static void make_mixed(const struct experiment *experiment, struct random *random,
                       struct flow *flows)
{
    const struct workload *workload = &experiment->workload;
    uint32_t hosts = experiment->network.hosts;
    double offered_bits_per_second =
        workload->load * hosts * (double)experiment->network.edge_bits_per_second;
    double mean_gap_ns = 8 * workload_mean_bytes(workload) / offered_bits_per_second * SECOND;
    double start_ns = 0;
    for (struct flow *flow = flows; flow < flows + workload->flows; flow++) {
        flow->source = (uint32_t)random_below(random, hosts);
        flow->destination =
            (uint32_t)((flow->source + random_between(random, 1, hosts - 1)) % hosts);
        flow->bytes =
            (uint64_t)(MIXED_LEAST_BYTES * pow(size_ratio(workload), random_fraction(random)));
        flow->start_ns = (uint64_t)min_double(start_ns, 0x1p62);
        start_ns -= mean_gap_ns * log(1 - random_fraction(random));
    }
}

void workload_make_flows(const struct experiment *experiment, struct flow *flows)
{
    const struct workload *workload = &experiment->workload;
    /* Apart from the network's numbers, so that every algorithm meets the same flows. */
    struct random random = {scramble(~experiment->network.seed)};
    for (uint32_t index = 0; index < workload->flows; index++)
        flows[index] = (struct flow){.bytes = workload->size_bytes, .took_ns = NEVER};
    if (workload->kind == WORKLOAD_INCAST)
        make_incast(experiment, flows);
    else if (workload->kind == WORKLOAD_PERMUTATION)
        make_permutation(workload->flows, &random, flows);
    else
        make_mixed(experiment, &random, flows);
    ideal_set_times(experiment, flows);
}
