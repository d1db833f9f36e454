/* Collectives, at sizes for which Open MPI picks different algorithms. */
#include <stdlib.h>

#include "checks.h"

static void broadcast_from_each(int bytes)
{
    for (int root = 0; root < ranks; root++) {
        unsigned char *message = rank == root ? new_message(bytes, root) : new_buffer(bytes);
        MPI_Bcast(message, bytes, MPI_BYTE, root, MPI_COMM_WORLD);
        if (rank != root)
            verify(message, bytes, root);
        free(message);
    }
}

static void gather_everywhere(int bytes)
{
    unsigned char *own = new_message(bytes, rank);
    unsigned char *all = new_buffer((size_t)ranks * bytes);
    MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_COMM_WORLD);
    for (int other = 0; other < ranks; other++) {
        if (other != rank)
            verify(all + (size_t)other * bytes, bytes, other);
    }
    free(own);
    free(all);
}

static void exchange_without_blocking(int bytes)
{
    unsigned char *outgoing = new_buffer((size_t)ranks * bytes);
    unsigned char *incoming = new_buffer((size_t)ranks * bytes);
    for (int other = 0; other < ranks; other++)
        fill(outgoing + (size_t)other * bytes, bytes, rank * ranks + other);
    MPI_Request request;
    MPI_Ialltoall(outgoing, bytes, MPI_BYTE, incoming, bytes, MPI_BYTE, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int other = 0; other < ranks; other++) {
        if (other != rank)
            verify(incoming + (size_t)other * bytes, bytes, other * ranks + rank);
    }
    free(outgoing);
    free(incoming);
}

static void sum_everywhere(int bytes)
{
    int count = bytes / (int)sizeof(int);
    int *values = calloc(count, sizeof *values);
    REQUIRE(values);
    for (int i = 0; i < count; i++)
        values[i] = i + rank;
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        REQUIRE(values[i] == i * ranks + ranks * (ranks - 1) / 2);
    free(values);
}

void check_collectives(void)
{
    static const int sizes[] = {SMALL_BYTES, MEDIUM_BYTES, LARGE_BYTES};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        broadcast_from_each(sizes[i]);
        gather_everywhere(sizes[i]);
        exchange_without_blocking(sizes[i]);
        sum_everywhere(sizes[i]);
    }
}
