/* How fast float32 vectors are added: one JSON line for each comparison.
 *
 * A rate is the length of one vector over the time, for memcpy() as for a sum, though a sum reads
 * two vectors. The two sides take turns, and the median of the turns' ratios is given. */
#include "io/clock.h"
#include "memory/kernel/set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TURNS = 15, CACHED_BYTES = 8 * 1024, UNCACHED_BYTES = 256 * 1024 * 1024 };

static float *left, *right, *spare;

static void copy(void *target, const void *source, const void *unused, size_t count)
{
    (void)unused;
    memcpy(target, source, count * sizeof(float));
}

static double gigabytes_per_second(kernel *run, float *target, size_t bytes)
{
    size_t repeats = max_u64(64 * MEBIBYTE / bytes, 1);
    uint64_t start_ns = monotonic_ns();
    for (size_t repeat = 0; repeat < repeats; repeat++)
        run(target, left, right, bytes / sizeof(float));
    return (double)(repeats * bytes) / (double)(monotonic_ns() - start_ns);
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double values[TURNS])
{
    qsort(values, TURNS, sizeof *values, by_value);
    return values[TURNS / 2];
}

static void compare(const char *name, float *target, size_t bytes, const char *peer_name,
                    kernel *peer)
{
    double own[TURNS], theirs[TURNS], ratios[TURNS];
    for (size_t turn = 0; turn < TURNS; turn++) {
        own[turn] = gigabytes_per_second(kernel_find(SLEET_ADD, SLEET_FLOAT32), target, bytes);
        theirs[turn] = gigabytes_per_second(peer, spare, bytes);
        ratios[turn] = own[turn] / theirs[turn];
    }
    printf("{\"name\": \"%s\", \"bytes\": %zu, \"set\": \"%s\", \"gbyte_per_s\": %.2f, "
           "\"peer\": \"%s\", \"peer_gbyte_per_s\": %.2f, \"ratio\": %.3f}\n",
           name, bytes, kernel_fastest_set()->name, median(own), peer_name, median(theirs),
           median(ratios));
}

static float *make_vector(void)
{
    float *values = aligned_alloc(64, UNCACHED_BYTES);
    if (!values) {
        fprintf(stderr, "arithmetic: out of memory\n");
        exit(1);
    }
    for (size_t index = 0; index < UNCACHED_BYTES / sizeof *values; index++)
        values[index] = (float)(index % 1000) / 7;
    return values;
}

int main(void)
{
    left = make_vector();
    right = make_vector();
    spare = make_vector();
    compare("add-in-cache", spare, CACHED_BYTES, "scalar",
            scalar_kernels.kernels[SLEET_FLOAT32][SLEET_ADD]);
    compare("add-in-place", left, UNCACHED_BYTES, "memcpy", copy);
    compare("add-to-a-third", spare, UNCACHED_BYTES, "memcpy", copy);
    return 0;
}
