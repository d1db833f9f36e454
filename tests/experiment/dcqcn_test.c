/* DCQCN with its paper's parameters at 40 Gbit/s, against the fixed points of the fluid model in
 * "ECN or Delay". docs/congestion.md explains the differences. */
#include "running.h"

static const double FLUID_PACKET_BYTES = 1000;

/* One switch, pauses underneath, and so much credit that only DCQCN holds the senders back. */
static struct experiment long_flows(uint32_t flows)
{
    struct experiment experiment;
    experiment_init(&experiment, WORKLOAD_INCAST);
    experiment.workload.flows = flows;
    experiment.workload.size_bytes = 1500000000 / flows;
    experiment.network.hosts = 16;
    experiment.network.edge_bits_per_second = 40 * GIGABIT;
    experiment.network.pause_bytes = 512 * KIBIBYTE;
    experiment.host.config.congestion = CONGESTION_DCQCN;
    experiment.host.receive_room_bytes = 10 * MEBIBYTE;
    experiment.host.mtu_bytes = 1280;
    /* Alpha takes several times 256 intervals to come down from 1. */
    experiment.measure_from_ns = 100 * MILLISECOND;
    experiment.until_ns = 200 * MILLISECOND;
    /* Sleet's packets are longer than the model's, so this marks as often for each byte. */
    experiment_use_ecn(&experiment);
    uint32_t packet_bytes =
        experiment.host.mtu_bytes - SIM_IP_OVERHEAD_BYTES + SIM_WIRE_OVERHEAD_BYTES;
    experiment.network.ecn_max_probability *= packet_bytes / FLUID_PACKET_BYTES;
    return experiment;
}

static double mean_queue_kilobytes(const struct experiment *experiment)
{
    struct figures figures = measure(experiment);
    assert_between(figures.bits_per_second, 38e9, 44e9);
    return figures.ports.mean_queue_bytes / 1000;
}

static void two_flows_settle_near_20_kilobytes(void **state)
{
    struct experiment experiment = long_flows(2);
    assert_between(mean_queue_kilobytes(&experiment), 0.8 * 20, 1.2 * 20);
}

static void four_flows_settle_near_42_kilobytes(void **state)
{
    struct experiment experiment = long_flows(4);
    assert_between(mean_queue_kilobytes(&experiment), 0.8 * 42, 1.2 * 42);
}

/* The model's queue rests on the slope of the marking curve, so this carries the slope on. */
static void ten_flows_settle_near_123_kilobytes_clear_of_kmax(void **state)
{
    struct experiment experiment = long_flows(10);
    struct sim_setup *network = &experiment.network;
    network->ecn_max_bytes += 4 * (network->ecn_max_bytes - network->ecn_min_bytes);
    network->ecn_max_probability *= 5;
    assert_between(mean_queue_kilobytes(&experiment), 0.8 * 123, 1.2 * 123);
}

/* Marks come by chance, so the queue wanders. At Kmax every flow is cut at once, and it drains. */
static void ten_flows_settle_lower_where_the_queue_meets_kmax(void **state)
{
    struct experiment experiment = long_flows(10);
    assert_between(mean_queue_kilobytes(&experiment), 0.5 * 123, 123);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_flows_settle_near_20_kilobytes),
        cmocka_unit_test(four_flows_settle_near_42_kilobytes),
        cmocka_unit_test(ten_flows_settle_near_123_kilobytes_clear_of_kmax),
        cmocka_unit_test(ten_flows_settle_lower_where_the_queue_meets_kmax),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
