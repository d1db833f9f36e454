/* usage: mpi_checks CHECK|GROUP... */
#include "checks.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define CHECK(group, name) {#group, #name, check_##name}

static const struct check {
    const char *group;
    const char *name;
    void (*run)(void);
} checks[] = {
    CHECK(messages, order),
    CHECK(messages, any_source),
    CHECK(messages, probe),
    CHECK(messages, matched_probe),
    CHECK(messages, cancel),
    CHECK(messages, truncation),
    CHECK(messages, synchronous_send),
    CHECK(messages, self_send),
    CHECK(messages, communicators),
    CHECK(messages, large_unexpected),
    CHECK(messages, computing_sender),
    CHECK(messages, fork),
    CHECK(messages, collectives),
    CHECK(windows, fence),
    CHECK(windows, post_and_start),
    CHECK(windows, exclusive_lock),
    CHECK(windows, flush),
    CHECK(windows, strided_requests),
    CHECK(windows, computing_target),
    CHECK(windows, accumulate),
    CHECK(windows, mixed_accumulates),
    CHECK(windows, fetch_and_op),
    CHECK(windows, compare_and_swap),
    /* Apart, because Open MPI 4.1.4 hangs in it over libfabric's own provider too. */
    CHECK(dynamic, dynamic_window),
    CHECK(threads, threaded_messages),
    CHECK(threads, threaded_window),
};
/* clang-format on */

enum { CHECKS = sizeof checks / sizeof checks[0] };

int rank;
int ranks;
int partner;
bool is_sender;
int check_round;
atomic_size_t one_sided_bytes;
atomic_size_t one_sided_operations;

static atomic_size_t verified_bytes;

void give_up(const char *file, int line, const char *condition)
{
    fprintf(stderr, "rank %d: %s:%d: not true: %s\n", rank, file, line, condition);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

static unsigned char byte_at(size_t position, int seed)
{
    return (unsigned char)(((position + 1000003 * (uint64_t)seed) * UINT64_C(0x9e3779b97f4a7c15)) >>
                           56);
}

unsigned char *new_buffer(size_t bytes)
{
    unsigned char *buffer = calloc(bytes + 1, 1);
    REQUIRE(buffer);
    return buffer;
}

void fill(unsigned char *message, size_t bytes, int seed)
{
    for (size_t i = 0; i < bytes; i++)
        message[i] = byte_at(i, seed);
}

unsigned char *new_message(size_t bytes, int seed)
{
    unsigned char *message = new_buffer(bytes);
    fill(message, bytes, seed);
    return message;
}

void require_contents(const unsigned char *message, size_t bytes, int seed)
{
    for (size_t i = 0; i < bytes; i++)
        REQUIRE(message[i] == byte_at(i, seed));
}

void verify(const unsigned char *message, size_t bytes, int seed)
{
    require_contents(message, bytes, seed);
    verified_bytes += bytes;
}

int byte_count(const MPI_Status *status)
{
    int bytes;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    return bytes;
}

void send_message(int to, int tag, int bytes)
{
    unsigned char *message = new_message(bytes, tag);
    MPI_Send(message, bytes, MPI_BYTE, to, tag, MPI_COMM_WORLD);
    free(message);
}

void receive_message(int from, int tag, int bytes)
{
    unsigned char *message = new_buffer(bytes);
    MPI_Status status;
    MPI_Recv(message, bytes, MPI_BYTE, from, tag, MPI_COMM_WORLD, &status);
    REQUIRE(byte_count(&status) == bytes);
    verify(message, bytes, tag);
    free(message);
}

/* Runs the check twice, so that every rank both sends and receives. */
static void run_both_ways(void (*run)(void))
{
    for (check_round = 0; check_round < 2; check_round++) {
        is_sender = rank % 2 == check_round;
        run();
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* Returns whether `word` names any check. */
static bool choose(const char *word, bool chosen[CHECKS])
{
    bool found = false;
    for (size_t i = 0; i < CHECKS; i++)
        if (strcmp(word, checks[i].group) == 0 || strcmp(word, checks[i].name) == 0)
            found = chosen[i] = true;
    return found;
}

int main(int argc, char **argv)
{
    bool chosen[CHECKS] = {false}, understood = argc > 1;
    for (int i = 1; i < argc; i++)
        understood &= choose(argv[i], chosen);
    int wanted_level = MPI_THREAD_SINGLE, level;
    for (size_t i = 0; i < CHECKS; i++)
        if (chosen[i] && strcmp(checks[i].group, "threads") == 0)
            wanted_level = MPI_THREAD_MULTIPLE;

    MPI_Init_thread(&argc, &argv, wanted_level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    REQUIRE(understood && level >= wanted_level && ranks % 2 == 0);
    partner = rank ^ 1;

    for (size_t i = 0; i < CHECKS; i++) {
        if (!chosen[i])
            continue;
        double start = MPI_Wtime();
        run_both_ways(checks[i].run);
        printf("passed %s in %.2f s\n", checks[i].name, MPI_Wtime() - start);
        fflush(stdout);
    }
    printf("verified_bytes %zu\none_sided_bytes %zu\none_sided_operations %zu\n",
           atomic_load(&verified_bytes), atomic_load(&one_sided_bytes),
           atomic_load(&one_sided_operations));
    MPI_Finalize();
    return 0;
}
