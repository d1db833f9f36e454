/* The MPI job of lab/soak. In each round, every rank sends every other a message of a random
 * length, and all sum a vector. Every byte is checked. It ends once STOP_FILE exists.
 *
 *     soak_job SEED STOP_FILE
 */
#include "soak_random.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_BITS = 17, MOST_WORDS = 1 << MOST_BITS, PAUSE_MICROSECONDS = 200000 };

static int rank, ranks;
static uint64_t sent[MOST_WORDS], received[MOST_WORDS];
static size_t checked_bytes;

static void require(bool holds, const char *what, uint64_t round)
{
    if (!holds) {
        fprintf(stderr, "soak_job: rank %d has a wrong %s in round %zu\n", rank, what,
                (size_t)round);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

/* The state from which a message's length and words are drawn, at either end. */
static uint64_t message_state(uint64_t round, int from, int to)
{
    return scramble(scramble(round) + (uint64_t)(from * ranks + to));
}

static void exchange(uint64_t round, int to, int from)
{
    uint64_t state = message_state(round, rank, to);
    size_t count = draw_count(&state, MOST_BITS);
    for (size_t index = 0; index < count; index++)
        sent[index] = draw(&state);
    MPI_Status status;
    MPI_Sendrecv(sent, (int)count, MPI_UINT64_T, to, 0, received, MOST_WORDS, MPI_UINT64_T, from, 0,
                 MPI_COMM_WORLD, &status);
    int received_count;
    MPI_Get_count(&status, MPI_UINT64_T, &received_count);
    state = message_state(round, from, rank);
    count = draw_count(&state, MOST_BITS);
    require((size_t)received_count == count, "length", round);
    for (size_t index = 0; index < count; index++)
        require(received[index] == draw(&state), "message", round);
    checked_bytes += count * sizeof *received;
}

/* Rank r gives r + 1 times each word. */
static void sum(uint64_t round)
{
    uint64_t state = scramble(round), total = (uint64_t)(ranks * (ranks + 1) / 2);
    size_t count = draw_count(&state, MOST_BITS);
    for (size_t index = 0; index < count; index++)
        sent[index] = scramble(state + index) * (uint64_t)(rank + 1);
    MPI_Allreduce(sent, received, (int)count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    for (size_t index = 0; index < count; index++)
        require(received[index] == scramble(state + index) * total, "sum", round);
    checked_bytes += count * sizeof *received;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: soak_job SEED STOP_FILE\n", stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    printf("ready as process %d\n", getpid());
    fflush(stdout);
    uint64_t first = strtoull(argv[1], NULL, 10) << 24, round = first;
    for (int stops = 0; !stops; round++) {
        for (int distance = 1; distance < ranks; distance++)
            exchange(round, (rank + distance) % ranks, (rank + ranks - distance) % ranks);
        sum(round);
        stops = access(argv[2], F_OK) == 0;
        MPI_Bcast(&stops, 1, MPI_INT, 0, MPI_COMM_WORLD);
        usleep(PAUSE_MICROSECONDS);
    }
    if (rank == 0)
        printf("checked %.1f MB at rank 0, in %zu rounds\n", (double)checked_bytes / 1e6,
               (size_t)(round - first));
    MPI_Finalize();
    return 0;
}
