/* --json: one object for each run. */
#include "cli/sim/report.h"

#include "cli/json_line.h"

static json_t *percentiles_object(const struct percentiles *values, double unit)
{
    return json_pack("{so so so so}", "p50", json_real_or_null(values->p50 / unit), "p90",
                     json_real_or_null(values->p90 / unit), "p99",
                     json_real_or_null(values->p99 / unit), "max",
                     json_real_or_null(values->most / unit));
}

static double microseconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / MICROSECOND;
}

/* These two take NULL for a lack of memory, and pass it on. */
static json_t *with_member(json_t *object, const char *name, json_t *value)
{
    if (json_object_set_new(object, name, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *with_element(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *with_count(json_t *object, const char *name, uint64_t count)
{
    return with_member(object, name, json_integer((json_int_t)count));
}

static json_t *with_summary(json_t *object, const struct summary *summary)
{
    object = with_count(object, "flows", summary->flows);
    object = with_member(object, "ideal_us", json_real(microseconds(summary->longest_ideal_ns)));
    object =
        with_member(object, "completion_us", percentiles_object(&summary->took_ns, MICROSECOND));
    object = with_member(object, "slowdown", percentiles_object(&summary->slowdown, 1));
    return with_member(object, "fairness", json_real_or_null(summary->fairness));
}

static json_t *size_classes_array(const struct sim_report *report)
{
    json_t *array = json_array();
    for (size_t index = 0; index < SIZE_CLASSES; index++) {
        json_t *object = json_pack("{ss}", "sizes", REPORT_SIZE_CLASSES[index].name);
        if (report->by_size[index].flows)
            array = with_element(array, with_summary(object, &report->by_size[index]));
        else
            json_decref(object);
    }
    return array;
}

static json_t *setup_object(const struct experiment *experiment)
{
    const struct sim_setup *network = &experiment->network;
    json_t *object = json_pack("{ss sb}", "workload", WORKLOAD_NAMES[experiment->workload.kind],
                               "cold", experiment->cold);
    if (experiment->workload.kind == WORKLOAD_MIXED)
        object = with_member(object, "load", json_real(experiment->workload.load));
    object = with_count(object, "size_bytes", experiment->workload.size_bytes);
    object = with_count(object, "seed", network->seed);
    object = with_count(object, "hosts", network->hosts);
    object = with_count(object, "hosts_per_leaf", network->hosts_per_leaf);
    object = with_count(object, "spines", network->spines);
    object = with_count(object, "edge_bit_s", network->edge_bits_per_second);
    object = with_count(object, "uplink_bit_s", network->uplink_bits_per_second);
    object = with_count(object, "link_delay_ns", network->link_delay_ns);
    object = with_count(object, "buffer_bytes", network->buffer_bytes);
    object = with_count(object, "mtu_bytes", experiment->host.mtu_bytes);
    object = with_count(object, "paths", experiment->host.config.paths);
    return with_count(object, "faults", experiment->fault_count);
}

static json_t *with_fabric(json_t *object, const struct result *result)
{
    object =
        with_member(object, "wire_gbit_s", json_real(result->throughput_bits_per_second / GIGABIT));
    object = with_count(object, "queue_mean_bytes", (uint64_t)result->ports.mean_queue_bytes);
    object = with_count(object, "queue_peak_bytes", result->ports.peak_queue_bytes);
    object = with_count(object, "buffer_drops", result->ports.overflow_drops);
    object = with_count(object, "fault_drops", result->ports.fault_drops);
    object = with_count(object, "marks", result->ports.marks);
    return with_count(object, "pauses", result->ports.pauses);
}

static json_t *counters_object(const struct counters *counters)
{
    json_t *object = json_object();
#define ADD(name, help) object = with_count(object, #name, counters->name);
    COUNTER_TABLE(ADD)
    return object;
}

void report_print_json(const struct sim_report *report)
{
    const struct result *result = &report->result;
    json_t *object = json_pack("{ss so sf}", "run", report->run->name, "setup",
                               setup_object(&report->run->experiment), "simulated_us",
                               microseconds(result->elapsed_ns));
    object = with_count(object, "finished", result->finished);
    object = with_count(object, "failed", result->failed);
    object = with_summary(object, &report->all);
    object = with_member(object, "by_size", size_classes_array(report));
    object = with_fabric(object, result);
    json_line_print(with_member(object, "counters", counters_object(&result->counters)));
}
