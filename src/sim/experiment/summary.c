#include "sim/experiment/summary.h"

#include <math.h>
#include <stdlib.h>

static double took_ns(const struct flow *flow)
{
    return flow->took_ns == NEVER ? INFINITY : (double)flow->took_ns;
}

static double slowdown(const struct flow *flow)
{
    return took_ns(flow) / (double)flow->ideal_ns;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* By nearest rank: the least value that `percent` of them do not exceed. */
static double percentile(const double *sorted, size_t count, size_t percent)
{
    return count ? sorted[(count * percent + 99) / 100 - 1] : NAN;
}

static struct percentiles sort_into_percentiles(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return (struct percentiles){percentile(values, count, 50), percentile(values, count, 90),
                                percentile(values, count, 99), percentile(values, count, 100)};
}

static double jain_index(const double *slowdowns, size_t count)
{
    double sum = 0, sum_of_squares = 0;
    for (size_t index = 0; index < count; index++) {
        if (isinf(slowdowns[index]))
            return NAN;
        sum += 1 / slowdowns[index];
        sum_of_squares += 1 / (slowdowns[index] * slowdowns[index]);
    }
    return count ? sum * sum / ((double)count * sum_of_squares) : NAN;
}

bool summarize_sizes(const struct result *result, uint64_t least_bytes, uint64_t most_bytes,
                     struct summary *summary)
{
    double *times_ns = calloc(result->flow_count, 2 * sizeof *times_ns);
    if (!times_ns)
        return false;
    double *slowdowns = times_ns + result->flow_count;
    *summary = (struct summary){0};
    for (const struct flow *flow = result->flows; flow < result->flows + result->flow_count;
         flow++) {
        if (flow->bytes < least_bytes || flow->bytes > most_bytes)
            continue;
        summary->longest_ideal_ns = max_u64(summary->longest_ideal_ns, flow->ideal_ns);
        times_ns[summary->flows] = took_ns(flow);
        slowdowns[summary->flows++] = slowdown(flow);
    }
    summary->took_ns = sort_into_percentiles(times_ns, summary->flows);
    summary->slowdown = sort_into_percentiles(slowdowns, summary->flows);
    summary->fairness = jain_index(slowdowns, summary->flows);
    free(times_ns);
    return true;
}

bool summarize(const struct result *result, struct summary *summary)
{
    return summarize_sizes(result, 0, UINT64_MAX, summary);
}

double *sorted_slowdowns(const struct result *result)
{
    double *slowdowns = calloc(result->flow_count, sizeof *slowdowns);
    if (!slowdowns)
        return NULL;
    for (uint32_t index = 0; index < result->flow_count; index++)
        slowdowns[index] = slowdown(&result->flows[index]);
    qsort(slowdowns, result->flow_count, sizeof *slowdowns, compare);
    return slowdowns;
}
