#include "cli/perf/report.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/json_line.h"
#include "cli/units.h"

/* The most datagrams that Linux merges into one run (UDP_MAX_SEGMENTS). */
enum { MAX_RUN_PACKETS = 128 };

#define REPORT_COUNTERS(X)       \
    X(wire_bytes_sent)           \
    X(wire_bytes_received)       \
    X(packets_sent)              \
    X(packets_resent)            \
    X(packets_resent_needlessly) \
    X(packets_lost)              \
    X(packets_marked)            \
    X(socket_drops)              \
    X(peer_socket_drops)

#define ROW_FORMAT "%7s %12s %12s %11s %9s %9s %7s %7s %12s %6s\n"

/* What happened between two marks. */
struct span {
    double seconds;
    double goodput_bit_s, wire_bit_s, messages_per_s;
    const struct histogram *times_ns;
    struct report_counters counters;
    struct loss_range network_loss;
    struct sleet_peer_status server;
};

struct loss_range report_network_loss(uint64_t packets_lost, uint64_t socket_drops)
{
    return (struct loss_range){
        .least = excess(packets_lost, socket_drops * MAX_RUN_PACKETS),
        .most = excess(packets_lost, socket_drops),
    };
}

static struct report_mark mark_now(const struct load *load)
{
    struct report_mark mark = {.time_ns = monotonic_ns(), .server.size = sizeof mark.server};
#define READ(name) sleet_counter_read(load->endpoint, #name, &mark.counters.name);
    REPORT_COUNTERS(READ)
#undef READ
    sleet_peer_query(load->endpoint, load->server, &mark.server);
    return mark;
}

static struct span span_between(const struct report_mark *from, const struct report_mark *to,
                                const struct load_tally *tally)
{
    struct span span = {.seconds = (double)(to->time_ns - from->time_ns) / SECOND,
                        .times_ns = &tally->times_ns,
                        .server = to->server};
#define SUBTRACT(name) span.counters.name = to->counters.name - from->counters.name;
    REPORT_COUNTERS(SUBTRACT)
#undef SUBTRACT
    uint64_t wire_bytes = span.counters.wire_bytes_sent + span.counters.wire_bytes_received;
    span.goodput_bit_s = 8.0 * (double)tally->message_bytes / span.seconds;
    span.wire_bit_s = 8.0 * (double)wire_bytes / span.seconds;
    span.messages_per_s = (double)tally->times_ns.count / span.seconds;
    span.network_loss =
        report_network_loss(span.counters.packets_lost, span.counters.peer_socket_drops);
    return span;
}

static void put_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

/* A second in which no message finished has no percentiles, which is not the same as zero. */
static void put_percentile(json_t *object, const char *key, const struct span *span, double percent)
{
    double time_us = (double)histogram_percentile(span->times_ns, percent) / MICROSECOND;
    json_object_set_new(object, key, span->times_ns->count ? json_real(time_us) : json_null());
}

static json_t *span_to_json(const char *type, const struct span *span)
{
    json_t *object = json_pack("{ss sf sf sf sf sf}", "type", type, "seconds", span->seconds,
                               "goodput_mbit_s", span->goodput_bit_s / 1e6, "wire_mbit_s",
                               span->wire_bit_s / 1e6, "messages_per_s", span->messages_per_s,
                               "round_trip_us", (double)span->server.round_trip_ns / MICROSECOND);
    put_count(object, "messages", span->times_ns->count);
    put_percentile(object, "p50_us", span, 50);
    put_percentile(object, "p90_us", span, 90);
    put_percentile(object, "p99_us", span, 99);
    put_percentile(object, "p999_us", span, 99.9);
    put_percentile(object, "max_us", span, 100);
#define PUT(name) put_count(object, #name, span->counters.name);
    REPORT_COUNTERS(PUT)
#undef PUT
    put_count(object, "network_loss_least", span->network_loss.least);
    put_count(object, "network_loss_most", span->network_loss.most);
    put_count(object, "paths_in_use", span->server.paths_in_use);
    put_count(object, "paths_working", span->server.paths_working);
    put_count(object, "packet_bytes", span->server.packet_bytes);
    return object;
}

static struct unit_text percentile_text(const struct span *span, double percent)
{
    if (span->times_ns->count == 0)
        return (struct unit_text){"-"};
    return units_duration(histogram_percentile(span->times_ns, percent));
}

static struct unit_text whole_text(double number)
{
    struct unit_text result;
    snprintf(result.text, sizeof result.text, "%.0f", number);
    return result;
}

void report_start(struct report *report, const struct load *load, const char *server_address,
                  bool json)
{
    const struct perf_plan *plan = &load->plan;
    if (!json) {
        printf("Testing %s to %s with %s of %s for %s%s\n\n", perf_test_name(plan->test),
               server_address, perf_plan_unit(plan), units_size(plan->message_bytes).text,
               units_duration(plan->duration_ns).text, plan->verify ? ", checking every byte" : "");
        printf(ROW_FORMAT, "second", "goodput", "wire rate",
               perf_plan_is_remote(plan) ? "completed/s" : "messages/s", "p50", "p99", "resent",
               "lost", "socket drops", "paths");
    }
    struct report_mark start = mark_now(load);
    *report = (struct report){load, server_address, json, start, start};
}

void report_row(struct report *report)
{
    struct report_mark mark = mark_now(report->load);
    struct span span = span_between(&report->last_row, &mark, &report->load->interval);
    double elapsed_seconds = (double)(mark.time_ns - report->start.time_ns) / SECOND;
    report->last_row = mark;
    if (report->json) {
        json_t *row = span_to_json("interval", &span);
        json_object_set_new(row, "elapsed_seconds", json_real(elapsed_seconds));
        json_line_print(row);
        return;
    }
    const struct report_counters *counters = &span.counters;
    printf(ROW_FORMAT, whole_text(elapsed_seconds).text, units_rate(span.goodput_bit_s).text,
           units_rate(span.wire_bit_s).text, whole_text(span.messages_per_s).text,
           percentile_text(&span, 50).text, percentile_text(&span, 99).text,
           whole_text((double)counters->packets_resent).text,
           whole_text((double)counters->packets_lost).text,
           whole_text((double)(counters->socket_drops + counters->peer_socket_drops)).text,
           whole_text(span.server.paths_in_use).text);
}

static json_t *every_counter(sleet_endpoint *endpoint)
{
    json_t *object = json_object();
    const struct sleet_counter_description *counter;
    for (size_t i = 0; (counter = sleet_counter_describe(i)); i++) {
        uint64_t value = 0;
        sleet_counter_read(endpoint, counter->name, &value);
        put_count(object, counter->name, value);
    }
    return object;
}

static void print_json_summary(const struct report *report, const struct span *span,
                               const struct perf_result *result, bool interrupted)
{
    const struct perf_plan *plan = &report->load->plan;
    json_t *summary = span_to_json("summary", span);
    json_object_update_new(
        summary, json_pack("{ss ss sI sb sb sI so}", "test", perf_test_name(plan->test), "server",
                           report->server_address, "size", (json_int_t)plan->message_bytes,
                           "verified", plan->verify, "interrupted", interrupted,
                           "server_packets_resent", (json_int_t)result->packets_resent, "counters",
                           every_counter(report->load->endpoint)));
    put_count(summary, "depth", report->load->slot_count);
    json_object_set_new(summary, "encrypted", json_boolean(span->server.encrypted));
    json_object_set_new(summary, "shared_memory", json_boolean(span->server.shares_memory));
    json_line_print(summary);
}

static void print_losses(const struct span *span, const struct perf_result *result)
{
    const struct report_counters *counters = &span->counters;
    double resent_percent =
        100.0 * (double)counters->packets_resent / (double)max_u64(counters->packets_sent, 1);
    printf("  resent        %" PRIu64 " of %" PRIu64 " packets (%.2f%%), %" PRIu64
           " needlessly; the server resent %" PRIu64 "\n",
           counters->packets_resent, counters->packets_sent, resent_percent,
           counters->packets_resent_needlessly, result->packets_resent);
    printf("  network loss  %" PRIu64, span->network_loss.least);
    if (span->network_loss.most > span->network_loss.least)
        printf(" to %" PRIu64, span->network_loss.most);
    printf(" packets; %" PRIu64 " marked by ECN\n", counters->packets_marked);
    printf("  socket drops  %" PRIu64 " at the server, %" PRIu64 " here%s\n",
           counters->peer_socket_drops, counters->socket_drops,
           counters->peer_socket_drops || counters->socket_drops
               ? " (each is a packet or a merged run of packets)"
               : "");
}

static void print_times(const struct load *load, const struct span *span)
{
    bool echoed = load->plan.test == PERF_LATENCY, remote = perf_plan_is_remote(&load->plan);
    printf("  %-12s  p50 %s, p90 %s, p99 %s, p99.9 %s, max %s",
           echoed || remote ? "latency" : "send time", percentile_text(span, 50).text,
           percentile_text(span, 90).text, percentile_text(span, 99).text,
           percentile_text(span, 99.9).text, percentile_text(span, 100).text);
    if (remote)
        printf(" (whole round trips, %zu at a time)", load->slot_count);
    puts(echoed ? " (half round trips)" : "");
}

static void print_text_summary(const struct report *report, const struct span *span,
                               const struct perf_result *result, bool interrupted)
{
    const struct load *load = report->load;
    bool echoed = load->plan.test == PERF_LATENCY;
    printf("\nSummary of %.2f s%s\n", span->seconds, interrupted ? " (interrupted)" : "");
    printf("  goodput       %s (%s%s)\n", units_rate(span->goodput_bit_s).text,
           units_size(load->total.message_bytes).text, echoed ? ", echoes included" : "");
    printf("  wire rate     %s (with headers, resends and acknowledgements)\n",
           units_rate(span->wire_bit_s).text);
    printf("  %-12s  %" PRIu64 ", %.0f a second%s\n", perf_plan_unit(&load->plan),
           span->times_ns->count, span->messages_per_s,
           load->plan.verify ? ", every byte verified" : "");
    print_times(load, span);
    if (span->server.shares_memory) {
        puts("  path          shared memory; --shared-memory off measures UDP");
        return;
    }
    printf("  paths         %" PRIu32 " in use, %" PRIu32 " working; round trip %s; packets of up "
           "to %" PRIu32 " bytes%s\n",
           span->server.paths_in_use, span->server.paths_working,
           units_duration(span->server.round_trip_ns).text, span->server.packet_bytes,
           span->server.encrypted ? ", encrypted" : "");
    print_losses(span, result);
}

void report_summary(const struct report *report, const struct perf_result *result, bool interrupted)
{
    struct report_mark end = mark_now(report->load);
    struct span span = span_between(&report->start, &end, &report->load->total);
    if (report->json)
        print_json_summary(report, &span, result, interrupted);
    else
        print_text_summary(report, &span, result, interrupted);
}
