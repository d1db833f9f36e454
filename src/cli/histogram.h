/* Percentiles of any number of samples, in fixed memory and to within 0.4%. */
#pragma once

#include <stdint.h>

/* Each power of two is cut into 2^HISTOGRAM_STEP_BITS buckets of equal width. */
enum {
    HISTOGRAM_STEP_BITS = 8,
    HISTOGRAM_BUCKETS = (65 - HISTOGRAM_STEP_BITS) << HISTOGRAM_STEP_BITS,
};

/* All zeros is an empty histogram. */
struct histogram {
    uint64_t count;
    uint64_t maximum;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t sample);

/* The least value that `percent` of the samples do not exceed; 0 if there are none. */
uint64_t histogram_percentile(const struct histogram *histogram, double percent);
