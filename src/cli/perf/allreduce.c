/* Timing an allreduce, with the columns and the arithmetic that users of nccl-tests know. */
#include "cli/perf/allreduce.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/addends.h"
#include "cli/failure.h"
#include "cli/json_line.h"
#include "io/clock.h"
#include "memory/group/call.h"

struct bench {
    sleet_group *group;
    const struct allreduce_plan *plan;
    float *input, *output;
    struct sleet_error error;
    uint64_t rows;
    int64_t wrong;
    double bus_sum; /* over all the figures, in GB/s */
};

struct figures {
    int64_t elapsed_ns; /* of the slowest member */
    int64_t wrong;      /* on all the members */
    double time_us, algorithm, bus;
};

static int add_up(struct bench *bench, const float *input, size_t count)
{
    return sleet_group_allreduce(bench->group, input, bench->output, count, SLEET_FLOAT32,
                                 SLEET_ADD, &bench->error);
}

static int merge(struct bench *bench, int64_t *values, size_t count, unsigned function)
{
    return sleet_group_allreduce(bench->group, values, values, count, SLEET_INT64, function,
                                 &bench->error);
}

/* The first call warms up. It is the one checked in place, where sums grow with each call. */
static int measure(struct bench *bench, size_t count, bool in_place, struct figures *figures)
{
    const struct allreduce_plan *plan = bench->plan;
    float *input = in_place ? bench->output : bench->input;
    memset(bench->output, 0, count * sizeof(float));
    addends_fill(input, count, plan->rank);
    int status = add_up(bench, input, count);
    uint64_t wrong = addends_count_wrong(bench->output, count, plan->members);
    if (status == SLEET_OK)
        status = sleet_group_barrier(bench->group, &bench->error);
    uint64_t start_ns = monotonic_ns();
    for (uint64_t done = 0; done < plan->iterations && status == SLEET_OK; done++)
        status = add_up(bench, input, count);
    figures->elapsed_ns = (int64_t)(monotonic_ns() - start_ns);
    if (status == SLEET_OK)
        status = merge(bench, &figures->elapsed_ns, 1, SLEET_MAX);
    if (!in_place)
        wrong = max_u64(wrong, addends_count_wrong(bench->output, count, plan->members));
    figures->wrong = (int64_t)wrong;
    if (status == SLEET_OK)
        status = merge(bench, &figures->wrong, 1, SLEET_ADD);
    double call_ns = max_double((double)figures->elapsed_ns, 1) / (double)plan->iterations;
    figures->time_us = call_ns / MICROSECOND;
    figures->algorithm = (double)(count * sizeof(float)) / call_ns;
    figures->bus = figures->algorithm * group_bus_factor(plan->members);
    bench->wrong += figures->wrong;
    bench->bus_sum += figures->bus;
    return status;
}

static void print_heading(const struct allreduce_plan *plan)
{
    printf("# allreduce of f32 among %" PRIu32 " members; the mean of %" PRIu64 " calls\n",
           plan->members, plan->iterations);
    printf("#%23s %39s %39s\n", "", "out of place", "in place");
    printf("#%11s %11s", "size", "count");
    for (int half = 0; half < 2; half++)
        printf(" %13s %8s %8s %7s", "time", "algbw", "busbw", "wrong");
    printf("\n#%11s %11s", "(B)", "(elements)");
    printf(" %13s %8s %8s %21s %8s %8s\n", "(us)", "(GB/s)", "(GB/s)", "(us)", "(GB/s)", "(GB/s)");
}

static json_t *figures_object(const struct figures *figures)
{
    return json_pack("{sf sf sf sI}", "time_us", figures->time_us, "algbw_gbyte_s",
                     figures->algorithm, "busbw_gbyte_s", figures->bus, "wrong",
                     (json_int_t)figures->wrong);
}

static void print_row(const struct allreduce_plan *plan, size_t count, const struct figures both[2])
{
    size_t bytes = count * sizeof(float);
    if (plan->json) {
        json_line_print(json_pack("{ss sI sI so so}", "type", "size", "size", (json_int_t)bytes,
                                  "count", (json_int_t)count, "out_of_place",
                                  figures_object(&both[0]), "in_place", figures_object(&both[1])));
        return;
    }
    printf("%12zu %11zu", bytes, count);
    for (int half = 0; half < 2; half++)
        printf(" %13.1f %8.4f %8.4f %7" PRId64, both[half].time_us, both[half].algorithm,
               both[half].bus, both[half].wrong);
    putchar('\n');
}

static void print_summary(const struct bench *bench)
{
    const struct allreduce_plan *plan = bench->plan;
    double mean = bench->bus_sum / 2 / (double)bench->rows;
    if (plan->json)
        json_line_print(json_pack("{ss ss sI sI sI sf}", "type", "summary", "test", "allreduce",
                                  "members", (json_int_t)plan->members, "iterations",
                                  (json_int_t)plan->iterations, "wrong", (json_int_t)bench->wrong,
                                  "mean_busbw_gbyte_s", mean));
    else
        printf("# wrong elements: %" PRId64 "; mean bus bandwidth: %.4f GB/s\n", bench->wrong,
               mean);
}

/* Members that were started by hand may have been given different flags. */
static int check_agreement(struct bench *bench)
{
    const struct allreduce_plan *plan = bench->plan;
    const int64_t own[] = {(int64_t)plan->least_bytes, (int64_t)plan->most_bytes,
                           (int64_t)plan->iterations};
    int64_t least[ARRAY_LENGTH(own)], most[ARRAY_LENGTH(own)];
    memcpy(least, own, sizeof own);
    memcpy(most, own, sizeof own);
    if (merge(bench, least, ARRAY_LENGTH(own), SLEET_MIN) != SLEET_OK ||
        merge(bench, most, ARRAY_LENGTH(own), SLEET_MAX) != SLEET_OK)
        return fail("%s", bench->error.reason);
    return memcmp(least, most, sizeof own) == 0
               ? EXIT_OK
               : fail("give all the members the same --size, --max-size and --iterations");
}

static int run_sizes(struct bench *bench)
{
    const struct allreduce_plan *plan = bench->plan;
    if (plan->rank == 0 && !plan->json)
        print_heading(plan);
    for (uint64_t bytes = plan->least_bytes; bytes <= plan->most_bytes;
         bytes = max_u64(2 * bytes, sizeof(float))) {
        size_t count = bytes / sizeof(float);
        struct figures both[2];
        if (measure(bench, count, false, &both[0]) != SLEET_OK ||
            measure(bench, count, true, &both[1]) != SLEET_OK)
            return fail("%s", bench->error.reason);
        bench->rows++;
        if (plan->rank == 0)
            print_row(plan, count, both);
    }
    if (plan->rank == 0)
        print_summary(bench);
    return bench->wrong ? fail("%" PRId64 " elements were wrong", bench->wrong) : EXIT_OK;
}

int allreduce_measure(sleet_group *group, const struct allreduce_plan *plan)
{
    size_t bytes = max_u64(plan->most_bytes, 1);
    struct bench bench = {group, plan, .input = malloc(bytes), .output = malloc(bytes)};
    int wait_ms = (int)min_u64(plan->wait_ns / MILLISECOND, INT32_MAX);
    int code = bench.input && bench.output ? EXIT_OK : fail("out of memory");
    if (code == EXIT_OK && sleet_group_join(group, wait_ms, &bench.error) != SLEET_OK)
        code = fail("%s", bench.error.reason);
    if (code == EXIT_OK)
        code = check_agreement(&bench);
    if (code == EXIT_OK)
        code = run_sizes(&bench);
    sleet_group_close(group);
    free(bench.input);
    free(bench.output);
    return code;
}
