/* Runs an experiment: opens its connections, then starts each flow and fault when it is due. */
#include "sim/experiment/observe.h"
#include "sim/experiment/workload.h"

#include <stdlib.h>
#include <sys/mman.h>

static const uint64_t FIRST_SAMPLE_INTERVAL_NS = 100;

struct run {
    const struct experiment *experiment;
    struct result *result;
    experiment_watcher *watcher;
    void *watcher_context;
    struct sim_network *network;
    const uint8_t *source; /* every flow reads this buffer, and writes the next */
    uint8_t *sink;
    bool out_of_memory;
    bool abandoned;

    uint32_t openings; /* those under way */
    uint32_t next_flow;
    uint64_t origin_ns;   /* when the workload starts, in the network's time */
    uint64_t measured_ns; /* when the statistics start, in the workload's */
    double wire_bytes;    /* of all the flows */
    uint64_t unmeasured_bytes;
    struct scheduled_fault faults[EXPERIMENT_MAX_FAULTS];
};

static uint64_t elapsed_ns(const struct run *run)
{
    return sim_now_ns(run->network) - run->origin_ns;
}

static bool is_over(const struct run *run)
{
    const struct result *result = run->result;
    return run->out_of_memory || run->abandoned ||
           result->finished + result->failed == result->flow_count;
}

/* `flow` is NULL for the empty message that opens a connection. */
static void on_completion(void *context, uint32_t host, const struct sleet_completion *completion)
{
    (void)host;
    struct run *run = context;
    struct result *result = run->result;
    struct flow *flow = completion->context;
    if (flow && (flow->failed || flow->took_ns != NEVER))
        return;
    if (!result->first_failure)
        result->first_failure = completion->status;
    run->out_of_memory |= completion->status == SLEET_ERROR_NO_MEMORY;
    if (!flow) {
        run->openings -= completion->operation == SLEET_SEND;
    } else if (completion->status != SLEET_OK) {
        flow->failed = true;
        result->failed++;
    } else if (completion->operation == SLEET_RECEIVE) {
        flow->took_ns = elapsed_ns(run) - flow->start_ns;
        result->finished++;
    }
    if (is_over(run))
        sim_interrupt(run->network);
}

/* The receive is posted as the send is, so no flow waits for its application. */
static void post_message(struct run *run, const struct flow *flow, uint64_t bytes, void *context)
{
    uint64_t tag = 2 * (uint64_t)(flow - run->result->flows) + (context != NULL);
    struct sleet_receive_request receive = {
        .buffer = run->sink, .length = bytes, .tag = tag, .context = context};
    struct sleet_send_request send = {
        .buffer = run->source, .length = bytes, .tag = tag, .context = context};
    struct identity name = sim_name(run->network, flow->destination);
    struct engine *sender = sim_engine(run->network, flow->source);
    struct send_run unused;
    int status = engine_post_receive(sim_engine(run->network, flow->destination), &receive);
    if (status == SLEET_OK)
        status = engine_peer_add(sender, &name, &send.peer);
    if (status == SLEET_OK)
        status = engine_post_send(sender, &send, &unused);
    if (status == SLEET_OK)
        return;
    on_completion(
        run, flow->source,
        &(struct sleet_completion){.context = context, .status = status, .operation = SLEET_SEND});
}

static void advance_to(struct run *run, uint64_t time_ns)
{
    run->out_of_memory |= sim_run(run->network, time_ns) == SIM_NO_MEMORY;
}

static void report(struct run *run, struct progress progress)
{
    if (run->watcher && !run->watcher(run->watcher_context, &progress))
        run->abandoned = true;
}

/* The openings are spaced out, so that no first sample of a round trip meets a queue. */
static void open_connections(struct run *run, uint8_t *opened)
{
    const struct sim_setup *setup = &run->experiment->network;
    uint64_t slowest = min_u64(setup->edge_bits_per_second, setup->uplink_bits_per_second);
    uint64_t gap_ns = 4 * 8 * SECOND * run->experiment->host.mtu_bytes / slowest + 1;
    for (uint32_t index = 0; index < run->result->flow_count && !is_over(run); index++) {
        const struct flow *flow = &run->result->flows[index];
        uint8_t *pair = &opened[min_u64(flow->source, flow->destination) * setup->hosts +
                                max_u64(flow->source, flow->destination)];
        if (*pair)
            continue;
        *pair = true;
        run->openings++;
        post_message(run, flow, 0, NULL);
        advance_to(run, sim_now_ns(run->network) + gap_ns);
        report(run, (struct progress){0});
    }
    uint64_t round_trip_ns = 8 * (setup->link_delay_ns + gap_ns);
    do
        advance_to(run, sim_now_ns(run->network) + 4 * round_trip_ns);
    while (run->openings && !is_over(run));
}

static void start_due_flows(void *context)
{
    struct run *run = context;
    for (; run->next_flow < run->result->flow_count; run->next_flow++) {
        struct flow *flow = &run->result->flows[run->next_flow];
        if (flow->start_ns > elapsed_ns(run)) {
            sim_at(run->network, run->origin_ns + flow->start_ns, start_due_flows, run);
            return;
        }
        post_message(run, flow, flow->bytes, flow);
    }
}

static void strike(void *context)
{
    const struct scheduled_fault *scheduled = context;
    const struct timed_fault *fault = scheduled->fault;
    if (fault->stall_ns)
        sim_stall_host(scheduled->network, fault->ports.node, fault->stall_ns);
    else
        sim_set_fault(scheduled->network, fault->ports, fault->fault);
}

void experiment_schedule_faults(const struct experiment *experiment, struct sim_network *network,
                                struct scheduled_fault scheduled[EXPERIMENT_MAX_FAULTS])
{
    for (size_t index = 0; index < experiment->fault_count; index++) {
        scheduled[index] = (struct scheduled_fault){network, &experiment->faults[index]};
        sim_at(network, sim_now_ns(network) + experiment->faults[index].at_ns, strike,
               &scheduled[index]);
    }
}

static void start_measuring(void *context)
{
    struct run *run = context;
    run->measured_ns = elapsed_ns(run);
    run->unmeasured_bytes = observe_delivered_bytes(run->network);
    sim_reset_statistics(run->network);
}

static void schedule(struct run *run)
{
    const struct experiment *experiment = run->experiment;
    run->origin_ns = sim_now_ns(run->network);
    sim_reset_statistics(run->network);
    sim_at(run->network, run->origin_ns + experiment->measure_from_ns, start_measuring, run);
    experiment_schedule_faults(experiment, run->network, run->faults);
    sim_at(run->network, run->origin_ns, start_due_flows, run);
}

static struct progress find_progress(const struct run *run)
{
    double delivered_bytes =
        (double)(run->unmeasured_bytes + observe_delivered_bytes(run->network));
    double share = max_double(delivered_bytes / run->wire_bytes,
                              (double)elapsed_ns(run) / (double)run->experiment->until_ns);
    return (struct progress){
        .elapsed_ns = elapsed_ns(run),
        .flows_ended = run->result->finished + run->result->failed,
        .share_done = min_double(share, 1),
    };
}

static void run_workload(struct run *run)
{
    const struct experiment *experiment = run->experiment;
    struct result *result = run->result;
    uint32_t hosts = experiment->network.hosts;
    uint64_t until_ns = min_u64(experiment->until_ns, NEVER / 2);
    struct counters earlier = observe_counters(run->network, hosts, &(struct counters){0});
    schedule(run);
    while (!is_over(run) && elapsed_ns(run) < until_ns) {
        observe_queues(run->network, result);
        uint64_t next_sample_ns = result->sample_count * result->sample_interval_ns;
        advance_to(run, run->origin_ns + min_u64(next_sample_ns, until_ns));
        if (run->watcher)
            report(run, find_progress(run));
    }
    result->elapsed_ns = elapsed_ns(run);
    result->counters = observe_counters(run->network, hosts, &earlier);
    observe_ports(run->network, result->elapsed_ns - run->measured_ns, result);
}

static bool start_hosts(struct run *run)
{
    struct sim_setup setup = run->experiment->network;
    setup.on_completion = on_completion;
    setup.context = run;
    run->network = sim_create(&setup);
    for (uint32_t host = 0; run->network && host < setup.hosts; host++)
        if (!sim_start_host(run->network, host, &run->experiment->host))
            return false;
    return run->network;
}

static enum experiment_outcome run_on_network(struct run *run)
{
    const struct experiment *experiment = run->experiment;
    workload_make_flows(experiment, run->result->flows);
    for (uint32_t index = 0; index < run->result->flow_count; index++)
        run->wire_bytes += (double)ideal_wire_bytes(experiment, run->result->flows[index].bytes);
    if (!experiment->cold) {
        uint8_t *opened = calloc(experiment->network.hosts, experiment->network.hosts);
        if (!opened)
            return EXPERIMENT_NO_MEMORY;
        open_connections(run, opened);
        free(opened);
    }
    if (run->result->first_failure && !run->out_of_memory)
        return EXPERIMENT_NOT_CONNECTED;
    run_workload(run);
    return run->out_of_memory ? EXPERIMENT_NO_MEMORY : EXPERIMENT_RAN;
}

enum experiment_outcome experiment_run(const struct experiment *experiment,
                                       experiment_watcher *watcher, void *context,
                                       struct result *result)
{
    *result = (struct result){
        .flows = calloc(experiment->workload.flows, sizeof *result->flows),
        .flow_count = experiment->workload.flows,
        .sample_interval_ns = FIRST_SAMPLE_INTERVAL_NS,
    };
    size_t buffer_bytes = experiment->workload.size_bytes + 1;
    /* Pages that are only read are all the kernel's one page of zeros. */
    void *source = mmap(NULL, buffer_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct run run = {
        .experiment = experiment,
        .result = result,
        .watcher = watcher,
        .watcher_context = context,
        .source = source,
        .sink = malloc(buffer_bytes),
    };
    bool ready = result->flows && source != MAP_FAILED && run.sink && start_hosts(&run);
    enum experiment_outcome outcome = ready ? run_on_network(&run) : EXPERIMENT_NO_MEMORY;
    sim_destroy(run.network);
    free(run.sink);
    if (source != MAP_FAILED)
        munmap(source, buffer_bytes);
    return outcome;
}

void result_release(struct result *result)
{
    free(result->flows);
    result->flows = NULL;
}
