/* The client of memory_scenarios.py. It does one kind of work again and again, one at a time,
 * checks the result, and prints the mean time in microseconds.
 *
 *     memorywork read|chain|trips|allreduce BYTES SECONDS NODE...
 */
#include <sleet/memory.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static sleet_memory *memory;
static struct sleet_error error;
static struct sleet_handle regions[SLEET_MAX_MEMORY_MEMBERS];
static size_t region_count, bytes;
static uint32_t *buffer;

static void check(int status)
{
    if (status < 0) {
        fprintf(stderr, "memorywork: %s\n", error.reason);
        exit(1);
    }
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void read_first(void)
{
    check(sleet_memory_read(memory, &regions[0], 0, buffer, bytes, &error));
}

static void add_one(size_t first, size_t count)
{
    struct sleet_step steps[SLEET_MAX_MEMORY_MEMBERS];
    for (size_t index = 0; index < count; index++)
        steps[index] = (struct sleet_step){.region = &regions[first + index],
                                           .length = sizeof *buffer,
                                           .operand = 1,
                                           .instruction = SLEET_STEP_FETCH_ADD};
    struct sleet_chain chain = {.size = sizeof chain, .steps = steps, .step_count = count};
    check(sleet_chain_run(memory, &chain, &error));
}

static void add_in_one_chain(void)
{
    add_one(0, region_count);
}

static void add_in_round_trips(void)
{
    for (size_t index = 0; index < region_count; index++)
        add_one(index, 1);
}

static void allreduce(void)
{
    struct sleet_memory_collective collective = {.size = sizeof collective,
                                                 .members = regions,
                                                 .member_count = region_count,
                                                 .count = bytes / sizeof *buffer,
                                                 .kind = SLEET_MEMORY_ALLREDUCE,
                                                 .function = SLEET_ADD,
                                                 .type = SLEET_INT32};
    check(sleet_memory_collect(memory, &collective, &error));
}

/* What each time does to an element of every region. They all start out alike. */
static const struct work {
    const char *name;
    void (*run)(void);
    uint32_t added;
    int sums_members;
} WORKS[] = {{"read", read_first, 0, 0},
             {"chain", add_in_one_chain, 1, 0},
             {"trips", add_in_round_trips, 1, 0},
             {"allreduce", allreduce, 0, 1},
             {0}};

static void verify(const struct work *work, size_t times)
{
    uint32_t factor = 1;
    for (size_t time = 0; work->sums_members && time < times; time++)
        factor *= (uint32_t)region_count;
    for (size_t region = 0; region < region_count; region++) {
        memset(buffer, 0, bytes);
        check(sleet_memory_read(memory, &regions[region], 0, buffer, bytes, &error));
        check(sleet_memory_free(memory, &regions[region], &error));
        for (size_t index = 0; index < bytes / sizeof *buffer; index++) {
            if (buffer[index] != (uint32_t)((index + 1) * factor + work->added * times)) {
                fprintf(stderr, "memorywork: element %zu of region %zu is wrong\n", index, region);
                exit(1);
            }
        }
    }
}

/* Does it at least once. Returns how often. */
static size_t repeat(const struct work *work, double seconds)
{
    size_t times = 0;
    for (double until_s = now_s() + seconds; !times || now_s() < until_s; times++)
        work->run();
    return times;
}

int main(int argc, char **argv)
{
    const struct work *work = WORKS;
    while (argc > 4 && work->name && strcmp(work->name, argv[1]) != 0)
        work++;
    if (argc <= 4 || argc > 4 + SLEET_MAX_MEMORY_MEMBERS || !work->name)
        return 2;
    bytes = strtoul(argv[2], NULL, 10);
    double seconds = strtod(argv[3], NULL);
    buffer = malloc(bytes);
    if (!buffer)
        return 1;
    for (size_t index = 0; index < bytes / sizeof *buffer; index++)
        buffer[index] = (uint32_t)index + 1;
    check(sleet_memory_open(NULL, &memory, &error));
    for (char **node = argv + 4; *node; node++) {
        struct sleet_handle *region = &regions[region_count++];
        check(sleet_memory_allocate(memory, *node, "memorywork", bytes, region, &error));
        check(sleet_memory_write(memory, region, 0, buffer, bytes, &error));
    }
    size_t warm_ups = repeat(work, seconds / 10);
    double start_s = now_s();
    size_t times = repeat(work, seconds);
    printf("%f\n", (now_s() - start_s) / (double)times * 1e6);
    verify(work, warm_ups + times);
    sleet_memory_close(memory);
    return 0;
}
