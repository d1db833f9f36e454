/* What all the runs of a plan have in common: the workload, the fabric, the hosts and the times. */
#include "cli/sim/plan.h"

#include <string.h>

#include "cli/failure.h"
#include "cli/values.h"

enum { MOST_SPINES = 256, MOST_MIXED_FLOWS = 1000000000, MOST_MTU_BYTES = 9000 };

const char *const WORKLOAD_NAMES[3] = {
    [WORKLOAD_INCAST] = "incast",
    [WORKLOAD_PERMUTATION] = "permutation",
    [WORKLOAD_MIXED] = "mixed",
};

static int read_kind(const struct sim_arguments *given, struct experiment *experiment)
{
    if (!given->workload)
        return fail_usage(
            "name a workload: incast, permutation, mixed or allreduce; see 'sleet sim --help'");
    for (size_t kind = 0; kind < ARRAY_LENGTH(WORKLOAD_NAMES); kind++) {
        if (strcmp(given->workload, WORKLOAD_NAMES[kind]) == 0) {
            experiment_init(experiment, (enum workload_kind)kind);
            return EXIT_OK;
        }
    }
    return fail_usage("the workload must be incast, permutation, mixed or allreduce, not '%s'",
                      given->workload);
}

static int read_workload(const struct sim_arguments *given, struct experiment *experiment)
{
    struct workload *workload = &experiment->workload;
    bool mixed = workload->kind == WORKLOAD_MIXED;
    if (given->load && !mixed)
        return fail_usage("--load is for the mixed workload; the others start all flows at once");
    if (given->flows && workload->kind == WORKLOAD_PERMUTATION)
        return fail_usage("a permutation has one flow for each host, so give --hosts, not --flows");
    experiment->cold = given->cold;
    uint32_t seed = 1;
    int code =
        value_read_count32("--flows", given->flows, 1,
                           mixed ? MOST_MIXED_FLOWS : EXPERIMENT_MAX_HOSTS - 1, &workload->flows);
    if (code == EXIT_OK)
        code = value_read_size("--size", given->size, mixed ? "64" : "0", "64TiB",
                               &workload->size_bytes);
    if (code == EXIT_OK)
        code = value_read_fraction("--load", given->load, &workload->load);
    if (code == EXIT_OK)
        code = value_read_count32("--seed", given->seed, 0, UINT32_MAX, &seed);
    experiment->network.seed = seed;
    return code;
}

/* Of the number of hosts and the size of an incast, the one that is not given suits the other. */
static int fit_flows_to_hosts(const struct sim_arguments *given, struct experiment *experiment)
{
    struct sim_setup *network = &experiment->network;
    struct workload *workload = &experiment->workload;
    if (workload->kind == WORKLOAD_PERMUTATION)
        workload->flows = network->hosts;
    if (workload->kind != WORKLOAD_INCAST || workload->flows < network->hosts)
        return EXIT_OK;
    if (given->flows && given->hosts)
        return fail_usage("an incast of %u flows needs %u hosts, but --hosts is %u",
                          workload->flows, workload->flows + 1, network->hosts);
    if (given->hosts)
        workload->flows = network->hosts - 1;
    else
        network->hosts =
            (uint32_t)min_u64(workload->flows + network->hosts_per_leaf, EXPERIMENT_MAX_HOSTS);
    return EXIT_OK;
}

static int read_topology(const struct sim_arguments *given, struct experiment *experiment)
{
    struct sim_setup *network = &experiment->network;
    int code =
        value_read_count32("--hosts", given->hosts, 2, EXPERIMENT_MAX_HOSTS, &network->hosts);
    /* A small fabric still has two leaves, or its spines would carry nothing. */
    network->hosts_per_leaf = (uint32_t)min_u64(network->hosts_per_leaf, (network->hosts + 1) / 2);
    if (code == EXIT_OK)
        code = value_read_count32("--hosts-per-leaf", given->hosts_per_leaf, 1,
                                  EXPERIMENT_MAX_HOSTS, &network->hosts_per_leaf);
    if (code == EXIT_OK)
        code = value_read_count32("--spines", given->spines, 1, MOST_SPINES, &network->spines);
    return code == EXIT_OK ? fit_flows_to_hosts(given, experiment) : code;
}

static int read_links(const struct sim_arguments *given, struct experiment *experiment)
{
    struct sim_setup *network = &experiment->network;
    int code = value_read_rate("--edge", given->edge, SLOWEST_LINK, FASTEST_LINK,
                               &network->edge_bits_per_second);
    network->uplink_bits_per_second = network->edge_bits_per_second;
    if (code == EXIT_OK)
        code = value_read_rate("--uplink", given->uplink, SLOWEST_LINK, FASTEST_LINK,
                               &network->uplink_bits_per_second);
    if (code == EXIT_OK)
        code = value_read_time("--link-delay", given->link_delay, "1ns", "100ms",
                               &network->link_delay_ns);
    if (code == EXIT_OK)
        code = value_read_size("--buffer", given->buffer, "10KB", "1TiB", &network->buffer_bytes);
    return code;
}

static int read_times(const struct sim_arguments *given, struct experiment *experiment)
{
    int code = value_read_time("--until", given->until, "1ns", "1000h", &experiment->until_ns);
    if (code == EXIT_OK)
        code = value_read_time("--measure-from", given->measure_from, "0s", "1000h",
                               &experiment->measure_from_ns);
    if (code == EXIT_OK && experiment->measure_from_ns >= experiment->until_ns)
        return fail_usage("--measure-from must be earlier than --until");
    if (code == EXIT_OK && given->faults)
        code = plan_read_faults(given->faults, experiment);
    return code;
}

static int read_host(const struct config *config, struct sim_host_setup *host)
{
    if (config->mtu_bytes > MOST_MTU_BYTES)
        return fail_usage("a simulated link's mtu is at most %d", MOST_MTU_BYTES);
    host->config = *config;
    if (config->mtu_bytes)
        host->mtu_bytes = (uint32_t)config->mtu_bytes;
    /* Linux doubles the buffer that is asked for, and the UDP driver offers five eighths. */
    host->receive_room_bytes = 2 * config->socket_buffer_bytes * 5 / 8;
    return EXIT_OK;
}

int plan_read(const struct sim_arguments *given, const struct config *config, struct sim_plan *plan)
{
    static int (*const READERS[])(const struct sim_arguments *, struct experiment *) = {
        read_kind, read_workload, read_topology, read_links, read_times};
    struct experiment common = {0};
    int code = EXIT_OK;
    for (size_t index = 0; index < ARRAY_LENGTH(READERS) && code == EXIT_OK; index++)
        code = READERS[index](given, &common);
    if (code == EXIT_OK)
        code = read_host(config, &common.host);
    return code == EXIT_OK ? plan_read_runs(given, &common, plan) : code;
}
