/* The table: a row for each figure, and a column for each run. */
#include "cli/sim/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/units.h"

enum { LABEL_COLUMNS = 28, LEAST_CELL_COLUMNS = 12, MAX_ROWS = 32 };

const struct size_class REPORT_SIZE_CLASSES[SIZE_CLASSES] = {
    {"up to 4 KiB", 0, 4 * KIBIBYTE},
    {"4 to 64 KiB", 4 * KIBIBYTE + 1, 64 * KIBIBYTE},
    {"over 64 KiB", 64 * KIBIBYTE + 1, UINT64_MAX},
};

bool report_summarize(struct sim_report *report)
{
    for (size_t index = 0; index < SIZE_CLASSES; index++)
        if (!summarize_sizes(&report->result, REPORT_SIZE_CLASSES[index].least_bytes,
                             REPORT_SIZE_CLASSES[index].most_bytes, &report->by_size[index]))
            return false;
    return summarize(&report->result, &report->all);
}

void report_write_title(const struct experiment *experiment, char title[TITLE_BYTES])
{
    const struct workload *workload = &experiment->workload;
    char load[32] = "";
    if (workload->kind == WORKLOAD_MIXED)
        snprintf(load, sizeof load, ", %.3g%% load", 100 * workload->load);
    snprintf(title, TITLE_BYTES, "Simulated %s%s: %u flow%s of %s%s, %u hosts at %s%s%s%s",
             WORKLOAD_NAMES[workload->kind], *load ? " workload" : "", workload->flows,
             workload->flows == 1 ? "" : "s", *load ? "up to " : "",
             units_size(workload->size_bytes).text, experiment->network.hosts,
             units_rate((double)experiment->network.edge_bits_per_second).text, load,
             experiment->cold ? ", cold start" : "",
             experiment->fault_count ? ", with faults" : "");
}

struct column {
    size_t count;
    char labels[MAX_ROWS][LABEL_COLUMNS];
    struct unit_text cells[MAX_ROWS];
};

static void add(struct column *column, const char *label, struct unit_text cell)
{
    snprintf(column->labels[column->count], LABEL_COLUMNS, "%s", label);
    column->cells[column->count++] = cell;
}

static struct unit_text time_cell(double nanoseconds)
{
    return isfinite(nanoseconds) ? units_duration((uint64_t)nanoseconds) : (struct unit_text){"-"};
}

static struct unit_text ratio_cell(double ratio)
{
    struct unit_text cell = {"-"};
    if (isfinite(ratio))
        snprintf(cell.text, sizeof cell.text, "%.*f", ratio < 10 ? 3 : 1, ratio);
    return cell;
}

static struct unit_text count_cell(uint64_t count)
{
    struct unit_text cell;
    snprintf(cell.text, sizeof cell.text, "%" PRIu64, count);
    return cell;
}

static void add_flow_rows(struct column *column, const struct sim_report *report)
{
    const struct summary *all = &report->all;
    add(column, "Flows finished", count_cell(report->result.finished));
    add(column, "Ideal time, longest", units_duration(all->longest_ideal_ns));
    add(column, "Completion time, p50", time_cell(all->took_ns.p50));
    add(column, "  p99", time_cell(all->took_ns.p99));
    add(column, "  slowest", time_cell(all->took_ns.most));
    add(column, "Time over ideal, p50", ratio_cell(all->slowdown.p50));
    add(column, "  p90", ratio_cell(all->slowdown.p90));
    add(column, "  p99", ratio_cell(all->slowdown.p99));
    add(column, "  worst", ratio_cell(all->slowdown.most));
    bool mixed = report->run->experiment.workload.kind == WORKLOAD_MIXED;
    for (size_t index = 0; mixed && index < SIZE_CLASSES; index++) {
        char label[LABEL_COLUMNS];
        snprintf(label, sizeof label, "  p99, %s", REPORT_SIZE_CLASSES[index].name);
        add(column, label, ratio_cell(report->by_size[index].slowdown.p99));
    }
    add(column, "Fairness (Jain)", ratio_cell(all->fairness));
}

static void add_fabric_rows(struct column *column, const struct result *result)
{
    add(column, "Wire rate to all hosts", units_rate(result->throughput_bits_per_second));
    add(column, "Queue, mean", units_size((uint64_t)result->ports.mean_queue_bytes));
    add(column, "  peak", units_size(result->ports.peak_queue_bytes));
    add(column, "Packets sent", count_cell(result->counters.packets_sent));
    add(column, "  dropped by buffers", count_cell(result->ports.overflow_drops));
    add(column, "  dropped by faults", count_cell(result->ports.fault_drops));
    add(column, "  resent", count_cell(result->counters.packets_resent));
    add(column, "ECN marks", count_cell(result->ports.marks));
    add(column, "PFC pauses", count_cell(result->ports.pauses));
}

static void print_heading(const struct experiment *experiment)
{
    const struct sim_setup *network = &experiment->network;
    char title[TITLE_BYTES];
    report_write_title(experiment, title);
    printf(
        "%s\nHosts a leaf: %u; spines: %u; uplinks: %s; link delay: %s; buffer: %s; seed: %" PRIu64
        "\n\n",
        title, network->hosts_per_leaf, network->spines,
        units_rate((double)network->uplink_bits_per_second).text,
        units_duration(network->link_delay_ns).text, units_size(network->buffer_bytes).text,
        network->seed);
}

void report_print_table(const struct sim_report *reports, size_t count)
{
    struct column columns[MAX_RUNS] = {0};
    int widths[MAX_RUNS];
    print_heading(&reports[0].run->experiment);
    printf("%*s", LABEL_COLUMNS, "");
    for (size_t run = 0; run < count; run++) {
        add_flow_rows(&columns[run], &reports[run]);
        add_fabric_rows(&columns[run], &reports[run].result);
        widths[run] = (int)max_u64(strlen(reports[run].run->name), LEAST_CELL_COLUMNS);
        printf("  %*s", widths[run], reports[run].run->name);
    }
    for (size_t row = 0; row < columns[0].count; row++) {
        printf("\n%-*s", LABEL_COLUMNS, columns[0].labels[row]);
        for (size_t run = 0; run < count; run++)
            printf("  %*s", widths[run], columns[run].cells[row].text);
    }
    putchar('\n');
}
