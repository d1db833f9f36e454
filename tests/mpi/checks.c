/* usage: mpi_checks CHECK|all */
#include "checks.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define CHECK(name) {#name, check_##name}

static const struct {
    const char *name;
    void (*run)(void);
} checks[] = {
    CHECK(order),
    CHECK(any_source),
    CHECK(probe),
    CHECK(matched_probe),
    CHECK(cancel),
    CHECK(truncation),
    CHECK(synchronous_send),
    CHECK(self_send),
    CHECK(communicators),
    CHECK(large_unexpected),
    CHECK(computing_sender),
    CHECK(fork),
    CHECK(collectives),
};
/* clang-format on */

int rank;
int ranks;
int partner;
bool is_sender;

static size_t verified_bytes;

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

void verify(const unsigned char *message, size_t bytes, int seed)
{
    for (size_t i = 0; i < bytes; i++)
        REQUIRE(message[i] == byte_at(i, seed));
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
    for (int round = 0; round < 2; round++) {
        is_sender = rank % 2 == round;
        run();
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    REQUIRE(argc == 2 && ranks % 2 == 0);
    partner = rank ^ 1;

    int checks_run = 0;
    for (size_t i = 0; i < sizeof checks / sizeof checks[0]; i++) {
        if (strcmp(argv[1], "all") != 0 && strcmp(argv[1], checks[i].name) != 0)
            continue;
        run_both_ways(checks[i].run);
        printf("passed %s\n", checks[i].name);
        fflush(stdout);
        checks_run++;
    }
    REQUIRE(checks_run > 0);
    printf("verified_bytes %zu\n", verified_bytes);
    MPI_Finalize();
    return 0;
}
