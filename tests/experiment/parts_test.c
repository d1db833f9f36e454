/* The yardsticks themselves: workloads, ideal times, statistics and plots. */
#include "running.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/experiment/plot.h"
#include "sim/experiment/workload.h"

static struct flow flows[4000];

static void the_ideal_of_an_incast_is_its_bytes_through_one_port(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_INCAST);
    workload_make_flows(&experiment, flows);
    /* 1,359 packets with 66 bytes of overhead, at 0.08 ns a byte; four wires; three switches. */
    double expected_ns = 48 * (2000000 + 1359 * 66) * 0.08 + 4 * 1000 + 3 * 1538 * 0.08;
    for (size_t index = 0; index < 48; index++) {
        assert_int_equal(flows[index].destination, 0);
        assert_int_equal(flows[index].source, 127 - index);
        assert_between(flows[index].ideal_ns, expected_ns - 1, expected_ns);
    }
}

static void the_ideal_allows_for_too_few_uplinks(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_INCAST);
    workload_make_flows(&experiment, flows);
    double unhindered_ns = (double)flows[0].ideal_ns;
    experiment.network.spines = 2;
    experiment.network.uplink_bits_per_second = 10 * GIGABIT;
    workload_make_flows(&experiment, flows);
    assert_between(flows[0].ideal_ns, 4.99 * unhindered_ns, 5 * unhindered_ns);
}

static void a_lone_packet_takes_its_ideal_and_its_own_headers(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_INCAST);
    experiment.workload.flows = 1;
    experiment.workload.size_bytes = 1000;
    assert_between(measure(&experiment).flows.slowdown.most, 1, 1.01);
    experiment.cold = true;
    assert_between(measure(&experiment).flows.slowdown.most, 2, 10);
}

static void a_permutation_reaches_each_host_once_and_none_from_itself(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_PERMUTATION);
    for (experiment.network.seed = 0; experiment.network.seed < 20; experiment.network.seed++) {
        unsigned arrivals[128] = {0};
        workload_make_flows(&experiment, flows);
        for (uint32_t host = 0; host < 128; host++) {
            assert_int_equal(flows[host].source, host);
            assert_int_not_equal(flows[host].destination, host);
            assert_int_equal(arrivals[flows[host].destination]++, 0);
        }
    }
}

static void a_mixed_workload_offers_its_load(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_MIXED);
    workload_make_flows(&experiment, flows);
    double bytes = 0, small_flows = 0;
    for (size_t index = 0; index < ARRAY_LENGTH(flows); index++) {
        assert_in_range(flows[index].bytes, 64, 2000000);
        assert_int_not_equal(flows[index].source, flows[index].destination);
        bytes += (double)flows[index].bytes;
        small_flows += (double)flows[index].bytes < sqrt(64 * 2000000);
    }
    assert_between(8 * bytes / (double)flows[3999].start_ns / (128 * 100), 0.45, 0.55);
    assert_between(small_flows, 1900, 2100);
}

/* Flows of `count` bytes down to 1, where one of n bytes takes n times its ideal. */
static struct result staircase(uint32_t count)
{
    for (uint32_t index = 0; index < count; index++)
        flows[count - 1 - index] =
            (struct flow){.bytes = index + 1, .ideal_ns = 10, .took_ns = 10 * (index + 1)};
    return (struct result){.flows = flows, .flow_count = count, .finished = count};
}

static void percentiles_go_by_nearest_rank(void **state)
{
    struct result result = staircase(128);
    struct summary summary;
    assert_true(summarize(&result, &summary));
    assert_between(summary.slowdown.p50, 64, 64);
    assert_between(summary.slowdown.p90, 116, 116);
    assert_between(summary.slowdown.p99, 127, 127);
    assert_between(summary.took_ns.most, 1280, 1280);
    assert_true(summarize_sizes(&result, 1, 2, &summary));
    assert_int_equal(summary.flows, 2);
    assert_between(summary.fairness, 0.9 - 1e-9, 0.9 + 1e-9);
}

static void an_unfinished_flow_is_never_left_out(void **state)
{
    struct result result = staircase(10);
    flows[9].took_ns = NEVER;
    struct summary summary;
    assert_true(summarize(&result, &summary));
    assert_between(summary.slowdown.p50, 6, 6);
    assert_true(isinf(summary.slowdown.p99) && isnan(summary.fairness));
}

static void queue_samples_span_a_run_of_any_length(void **state)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_INCAST);
    experiment.workload.flows = 8;
    struct result result;
    run(&experiment, &result);
    assert_in_range(result.sample_count, MAX_QUEUE_SAMPLES / 2, MAX_QUEUE_SAMPLES);
    assert_in_range(result.elapsed_ns, (result.sample_count - 1) * result.sample_interval_ns,
                    result.sample_count * result.sample_interval_ns);
    double sum_bytes = 0, mean_bytes = result.ports.mean_queue_bytes;
    for (size_t index = 0; index < result.sample_count; index++)
        sum_bytes += (double)result.queue_samples_bytes[index];
    assert_between(sum_bytes / (double)result.sample_count, 0.9 * mean_bytes, 1.2 * mean_bytes);
    result_release(&result);
}

static void text_stays_text_in_a_plot(void **state)
{
    struct result result = staircase(3);
    char *svg = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&svg, &length);
    assert_true(plot_results(file, "a&b\x01\xff", &(struct plotted){"<script>", &result}, 1));
    fclose(file);
    assert_non_null(strstr(svg, "a&#38;b??"));
    assert_non_null(strstr(svg, "&#60;script&#62;"));
    assert_null(strstr(svg, "nan"));
    free(svg);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ideal_of_an_incast_is_its_bytes_through_one_port),
        cmocka_unit_test(the_ideal_allows_for_too_few_uplinks),
        cmocka_unit_test(a_lone_packet_takes_its_ideal_and_its_own_headers),
        cmocka_unit_test(a_permutation_reaches_each_host_once_and_none_from_itself),
        cmocka_unit_test(a_mixed_workload_offers_its_load),
        cmocka_unit_test(percentiles_go_by_nearest_rank),
        cmocka_unit_test(an_unfinished_flow_is_never_left_out),
        cmocka_unit_test(queue_samples_span_a_run_of_any_length),
        cmocka_unit_test(text_stays_text_in_a_plot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
