#include "sim/experiment/plot.h"

#include "sim/experiment/summary.h"

#include <stdlib.h>

enum { TITLE_HEIGHT = 36, KEY_HEIGHT = 20, KEY_WIDTH = 220, KEYS_IN_A_ROW = 4, MOST_STEPS = 400 };

/* Up to this slowdown a linear axis reads better. */
static const double MOST_LINEAR_SLOWDOWN = 4;

static struct axis slowdown_axis(const struct plotted *runs, size_t count)
{
    struct axis axis = {"Completion time over the ideal", 1, 1.1, false};
    for (const struct plotted *run = runs; run < runs + count; run++) {
        for (uint32_t index = 0; index < run->result->flow_count; index++) {
            const struct flow *flow = &run->result->flows[index];
            if (flow->took_ns == NEVER)
                continue;
            double slowdown = (double)flow->took_ns / (double)flow->ideal_ns;
            axis.least = min_double(axis.least, slowdown);
            axis.most = max_double(axis.most, slowdown);
        }
    }
    axis.logarithmic = axis.most > MOST_LINEAR_SLOWDOWN;
    return axis;
}

/* A staircase that stops short of 100% if some flows did not finish. */
static bool draw_distribution(const struct chart *chart, size_t line, const struct result *result)
{
    double *slowdowns = sorted_slowdowns(result);
    if (!slowdowns)
        return false;
    uint64_t steps = min_u64(result->finished, MOST_STEPS);
    double percent = 0;
    chart_begin_line(chart, line);
    for (uint64_t step = 1; step <= steps; step++) {
        uint64_t flows = step * result->finished / steps;
        chart_add_point(chart, slowdowns[flows - 1], percent);
        percent = 100.0 * (double)flows / result->flow_count;
        chart_add_point(chart, slowdowns[flows - 1], percent);
    }
    chart_end_line(chart);
    free(slowdowns);
    return true;
}

static bool plot_slowdowns(FILE *file, const struct plotted *runs, size_t count)
{
    struct chart chart = {
        .file = file,
        .top = TITLE_HEIGHT,
        .title = "Completion",
        .x = slowdown_axis(runs, count),
        .y = {"Flows finished (%)", 0, 100, false},
    };
    chart_draw_frame(&chart);
    for (size_t line = 0; line < count; line++)
        if (!draw_distribution(&chart, line, runs[line].result))
            return false;
    return true;
}

static double sample_time_ms(const struct result *result, size_t index)
{
    return (double)(index * result->sample_interval_ns) / MILLISECOND;
}

static double sample_kibibytes(const struct result *result, size_t index)
{
    return (double)result->queue_samples_bytes[index] / KIBIBYTE;
}

static void plot_queues(FILE *file, const struct plotted *runs, size_t count)
{
    struct chart chart = {
        .file = file,
        .left = CHART_WIDTH,
        .top = TITLE_HEIGHT,
        .title = "The deepest switch queue",
        .x = {.label = "Simulated time (ms)"},
        .y = {.label = "Queue (KiB)"},
    };
    for (const struct plotted *run = runs; run < runs + count; run++) {
        for (size_t index = 0; index < run->result->sample_count; index++) {
            chart.x.most = max_double(chart.x.most, sample_time_ms(run->result, index));
            chart.y.most = max_double(chart.y.most, sample_kibibytes(run->result, index));
        }
    }
    chart_draw_frame(&chart);
    for (size_t line = 0; line < count; line++) {
        const struct result *result = runs[line].result;
        chart_begin_line(&chart, line);
        for (size_t index = 0; index < result->sample_count; index++)
            chart_add_point(&chart, sample_time_ms(result, index), sample_kibibytes(result, index));
        chart_end_line(&chart);
    }
}

bool plot_results(FILE *file, const char *title, const struct plotted *runs, size_t count)
{
    int keys_top = TITLE_HEIGHT + CHART_HEIGHT + KEY_HEIGHT / 2;
    int key_rows = (int)(count + KEYS_IN_A_ROW - 1) / KEYS_IN_A_ROW;
    page_begin(file, 2 * CHART_WIDTH, keys_top + key_rows * KEY_HEIGHT, title);
    if (!plot_slowdowns(file, runs, count))
        return false;
    plot_queues(file, runs, count);
    for (size_t line = 0; line < count; line++) {
        size_t row = line / KEYS_IN_A_ROW, column = line % KEYS_IN_A_ROW;
        page_add_key(file, (double)(64 + column * KEY_WIDTH), (double)(keys_top + row * KEY_HEIGHT),
                     line, runs[line].name);
    }
    page_end(file);
    return true;
}
