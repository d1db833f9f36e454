#include "cli/histogram.h"

enum { STEPS = 1 << HISTOGRAM_STEP_BITS };

static unsigned bucket_of(uint64_t sample)
{
    if (sample < STEPS)
        return (unsigned)sample;
    unsigned shift = 63 - HISTOGRAM_STEP_BITS - (unsigned)__builtin_clzll(sample);
    return shift * STEPS + (unsigned)(sample >> shift);
}

static uint64_t largest_in(unsigned bucket)
{
    if (bucket < STEPS)
        return bucket;
    unsigned shift = bucket / STEPS - 1;
    return ((uint64_t)(bucket - shift * STEPS) << shift) + ((UINT64_C(1) << shift) - 1);
}

void histogram_add(struct histogram *histogram, uint64_t sample)
{
    histogram->buckets[bucket_of(sample)]++;
    histogram->count++;
    if (sample > histogram->maximum)
        histogram->maximum = sample;
}

uint64_t histogram_percentile(const struct histogram *histogram, double percent)
{
    uint64_t seen = 0;
    for (unsigned bucket = 0; largest_in(bucket) < histogram->maximum; bucket++) {
        seen += histogram->buckets[bucket];
        if (seen > 0 && (double)seen * 100 >= percent * (double)histogram->count)
            return largest_in(bucket);
    }
    return histogram->maximum;
}
