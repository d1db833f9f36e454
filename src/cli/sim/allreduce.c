#include "cli/sim/allreduce.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/addends.h"
#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/json_line.h"
#include "cli/sim/progress.h"
#include "cli/units.h"
#include "sim/experiment/allreduce.h"

/* A round figure above a group's scratch memory and its connections. */
static const double MEMBER_BYTES = 4.0 * MEBIBYTE;

int sim_allreduce_prepare(struct sim_arguments *given)
{
    if (given->flows || given->load || given->cold || given->plot || given->measure_from)
        return fail_usage("--flows, --load, --cold, --plot and --measure-from are not for an "
                          "allreduce, in which each of --hosts is a member");
    given->workload = WORKLOAD_NAMES[WORKLOAD_PERMUTATION];
    given->hosts = given->hosts ? given->hosts : "4";
    given->size = given->size ? given->size : "16MiB";
    return EXIT_OK;
}

double sim_allreduce_memory_bytes(const struct sim_plan *plan)
{
    const struct experiment *experiment = &plan->runs[0].experiment;
    uint32_t hosts = experiment->network.hosts;
    return (hosts - 1) * (double)experiment->workload.size_bytes + hosts * MEMBER_BYTES;
}

static void report(const struct planned_run *run, const struct allreduce_result *result,
                   uint64_t wrong, bool json)
{
    const struct experiment *experiment = &run->experiment;
    double wire_ns = allreduce_wire_ns(experiment);
    double ratio = (double)result->elapsed_ns / wire_ns;
    if (json)
        json_line_print(json_pack(
            "{ss s{ss sI si sI si} sf sf sf sI sI sI}", "run", run->name, "setup", "workload",
            "allreduce", "size_bytes", (json_int_t)experiment->workload.size_bytes, "hosts",
            (int)experiment->network.hosts, "edge_bit_s",
            (json_int_t)experiment->network.edge_bits_per_second, "mtu_bytes",
            (int)experiment->host.mtu_bytes, "simulated_us",
            (double)result->elapsed_ns / MICROSECOND, "wire_us", wire_ns / MICROSECOND, "slowdown",
            ratio, "wrong", (json_int_t)wrong, "packets_sent",
            (json_int_t)result->counters.packets_sent, "packets_resent",
            (json_int_t)result->counters.packets_resent));
    else
        printf("%s: %s, which is %.3fx the payload's %s on the wire; %" PRIu64 " of %" PRIu64
               " packets resent; %" PRIu64 " wrong elements\n",
               run->name, units_duration(result->elapsed_ns).text, ratio,
               units_duration((uint64_t)wire_ns).text, result->counters.packets_resent,
               result->counters.packets_sent, wrong);
}

static int run_one(const struct planned_run *run, const struct sim_output *output, float *vectors)
{
    uint32_t hosts = run->experiment.network.hosts;
    size_t count = run->experiment.workload.size_bytes / sizeof *vectors;
    for (uint32_t host = 0; host < hosts; host++)
        addends_fill(vectors + host * count, count, host);
    struct allreduce_result result;
    struct progress_line line = progress_begin(run, "members", output->progress_interval_ns);
    enum experiment_outcome outcome =
        allreduce_run(&run->experiment, vectors, progress_watch, &line, &result);
    progress_end(&line);
    if (outcome == EXPERIMENT_NO_MEMORY)
        return fail("%s: out of memory; lower --size or --hosts", run->name);
    if (result.failed)
        return fail("%s: %s", run->name, result.first_failure.reason);
    if (result.finished < hosts)
        return fail("%s: %s at %s, when %u of %u members had finished", run->name,
                    interrupt_requested() ? "interrupted" : "stopped",
                    units_duration(result.elapsed_ns).text, result.finished, hosts);
    uint64_t wrong = 0;
    for (uint32_t host = 0; host < hosts; host++)
        wrong += addends_count_wrong(vectors + host * count, count, hosts);
    report(run, &result, wrong, output->json);
    return wrong ? fail("%s: %" PRIu64 " elements were wrong", run->name, wrong) : EXIT_OK;
}

int sim_allreduce_run(const struct sim_plan *plan, const struct sim_output *output)
{
    const struct experiment *experiment = &plan->runs[0].experiment;
    uint64_t bytes = experiment->workload.size_bytes;
    if (!bytes || bytes % sizeof(float))
        return fail_usage("--size: an allreduce adds floats, so give 4 bytes or a multiple of 4");
    float *vectors = calloc(experiment->network.hosts, bytes);
    if (!vectors)
        return fail("out of memory; lower --size or --hosts");
    if (!output->json)
        printf("Simulated allreduce: %s of f32, %u hosts at %s, MTU %u\n", units_size(bytes).text,
               experiment->network.hosts,
               units_rate((double)experiment->network.edge_bits_per_second).text,
               experiment->host.mtu_bytes);
    interrupt_catch();
    int code = EXIT_OK;
    for (size_t index = 0; index < plan->run_count && code == EXIT_OK; index++)
        code = run_one(&plan->runs[index], output, vectors);
    free(vectors);
    return code;
}
