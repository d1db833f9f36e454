/* What a rank may do between its MPI calls: fall behind, compute, and fork. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"

enum { MEBIBYTE = 1024 * 1024 };

static long resident_bytes(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    REQUIRE(file && fgets(line, sizeof line, file));
    fclose(file);
    char *second;
    strtol(line, &second, 10);
    return strtol(second, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static void poll_for(double seconds)
{
    int found;
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        MPI_Iprobe(partner, 99, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* 64 MiB wait for their receives, and must do so at the sender. */
void check_large_unexpected(void)
{
    enum { MESSAGES = 32, BYTES = 2 * MEBIBYTE, ALLOWED_GROWTH_BYTES = 16 * MEBIBYTE };
    unsigned char *message = new_message(BYTES, is_sender ? 1 : 0);
    long before_bytes = resident_bytes();
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_sender) {
        MPI_Request requests[MESSAGES];
        for (int i = 0; i < MESSAGES; i++)
            MPI_Isend(message, BYTES, MPI_BYTE, partner, 1, MPI_COMM_WORLD, &requests[i]);
        send_message(partner, 2, SMALL_BYTES);
        MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
    } else {
        receive_message(partner, 2, SMALL_BYTES);
        poll_for(0.5);
        REQUIRE(resident_bytes() - before_bytes < ALLOWED_GROWTH_BYTES);
        for (int i = 0; i < MESSAGES; i++)
            receive_message(partner, 1, BYTES);
    }
    free(message);
}

void signal_partner(void)
{
    char path[32];
    snprintf(path, sizeof path, "signal-%d", partner);
    REQUIRE(close(open(path, O_CREAT | O_WRONLY | O_CLOEXEC, 0600)) == 0);
}

void await_partner(void)
{
    enum { NAP_US = 200, PATIENCE_NAPS = 100000 };
    char path[32];
    snprintf(path, sizeof path, "signal-%d", rank);
    for (int naps = 0; unlink(path) != 0; naps++) {
        REQUIRE(naps < PATIENCE_NAPS);
        usleep(NAP_US);
    }
}

/* The sender calls no MPI function until a file tells it that its messages have arrived. So the
 * handshake, the second message and every resend have to happen without it. Strictly, MPI lets
 * MPI_Send() block instead; once it returns, though, the message must get there. */
void check_computing_sender(void)
{
    enum { ROUNDS = 200 };
    for (int round = 0; round < ROUNDS; round++) {
        if (is_sender) {
            send_message(partner, round, SMALL_BYTES);
            send_message(partner, round, 4000);
            await_partner();
        } else {
            receive_message(partner, round, SMALL_BYTES);
            receive_message(partner, round, 4000);
            signal_partner();
        }
    }
}

/* One child runs the exit handlers of every library, and the other starts a program. */
static void run_child(bool starts_program)
{
    fflush(NULL);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0 && starts_program)
        execlp("true", "true", NULL);
    if (child == 0)
        exit(starts_program);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

void check_fork(void)
{
    for (int tag = 0; tag < 4; tag++) {
        unsigned char *message =
            is_sender ? new_message(LARGE_BYTES, tag) : new_buffer(LARGE_BYTES);
        MPI_Request request;
        if (is_sender)
            MPI_Isend(message, LARGE_BYTES, MPI_BYTE, partner, tag, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv(message, LARGE_BYTES, MPI_BYTE, partner, tag, MPI_COMM_WORLD, &request);
        run_child(tag % 2);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (!is_sender)
            verify(message, LARGE_BYTES, tag);
        free(message);
    }
}
