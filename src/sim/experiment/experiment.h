/* An experiment: a workload run on a simulated fabric, and what came of it. Its times count from
 * the start of the workload, which comes after the connections have opened. */
#pragma once

#include "sim/network.h"

enum { EXPERIMENT_MAX_HOSTS = 1024, EXPERIMENT_MAX_FAULTS = 64, MAX_QUEUE_SAMPLES = 1024 };

/* ---- What to run ---- */

enum workload_kind {
    WORKLOAD_INCAST,      /* the last `flows` hosts send to host 0, all at once */
    WORKLOAD_PERMUTATION, /* each host sends to one other and receives from one, all at once */
    WORKLOAD_MIXED,       /* random pairs, random times, and sizes spread evenly in logarithm */
};

enum { MIXED_LEAST_BYTES = 64 };

struct workload {
    enum workload_kind kind;
    uint32_t flows;      /* below the number of hosts for an incast, and equal for a permutation */
    uint64_t size_bytes; /* of each flow; if mixed, of the largest */
    double load;         /* if mixed, the share of the edge's rate that the hosts offer */
};

/* It replaces the fault of these ports or, with `stall_ns`, stops the host `ports.node`. */
struct timed_fault {
    uint64_t at_ns;
    struct sim_ports ports;
    struct sim_fault fault;
    uint64_t stall_ns;
};

struct experiment {
    struct sim_setup network; /* without its callback */
    struct sim_host_setup host;
    struct workload workload;
    bool cold;                /* each flow opens its own connection, in its own time */
    uint64_t measure_from_ns; /* ports' statistics leave out what comes before */
    uint64_t until_ns;        /* or NEVER */
    size_t fault_count;
    struct timed_fault faults[EXPERIMENT_MAX_FAULTS];
};

/* 128 hosts at 100 Gbit/s, 16 on a leaf and 16 spines, with no ECN or PFC. Hosts are as punctual as
 * NICs, and offer the room of a stock Linux socket. Flows are of 2 MB; an incast has 48. */
void experiment_init(struct experiment *experiment, enum workload_kind kind);

/* Has the switches mark as in DCQCN's paper: 5 KB, 200 KB, 1%. */
void experiment_use_ecn(struct experiment *experiment);

/* ---- What came of it ---- */

/* One message. */
struct flow {
    uint32_t source;
    uint32_t destination;
    uint64_t bytes;
    uint64_t start_ns;
    uint64_t ideal_ns; /* see ideal.c */
    uint64_t took_ns;  /* until its receive completed; NEVER if that did not happen */
    bool failed;
};

struct result {
    struct flow *flows;
    uint32_t flow_count;
    uint32_t finished;
    uint32_t failed;
    int first_failure; /* an enum sleet_status */
    uint64_t elapsed_ns;
    struct counters counters; /* summed over the hosts */

    /* Since `measure_from_ns`. Counts are of all ports, and queues of the worst switch port. */
    struct sim_port_statistics ports;
    double throughput_bits_per_second; /* what the leaves sent to hosts, with every header */

    /* The deepest queue of any switch, at each multiple of the interval. */
    uint64_t sample_interval_ns;
    size_t sample_count;
    uint64_t queue_samples_bytes[MAX_QUEUE_SAMPLES];
};

/* ---- Running ---- */

struct progress {
    uint64_t elapsed_ns;
    uint32_t flows_ended;
    double share_done; /* an estimate, from 0 to 1 */
};

struct scheduled_fault {
    struct sim_network *network;
    const struct timed_fault *fault;
};

/* Their times count from now. `scheduled` must last as long as the run. */
void experiment_schedule_faults(const struct experiment *experiment, struct sim_network *network,
                                struct scheduled_fault scheduled[EXPERIMENT_MAX_FAULTS]);

/* Is called often, and returns false to end the run early. */
typedef bool experiment_watcher(void *context, const struct progress *progress);

enum experiment_outcome {
    EXPERIMENT_RAN, /* whether or not its flows finished */
    EXPERIMENT_NO_MEMORY,
    EXPERIMENT_NOT_CONNECTED, /* a connection failed to open beforehand; see `first_failure` */
};

/* `watcher` may be NULL. Release the result whatever the outcome. */
MUST_CHECK enum experiment_outcome experiment_run(const struct experiment *experiment,
                                                  experiment_watcher *watcher, void *context,
                                                  struct result *result);
void result_release(struct result *result);

/* An estimate, on the high side, of what `runs` runs need if all their results are kept. */
double experiment_memory_bytes(const struct experiment *experiment, size_t runs);
