/* Which receive gets which message. */
#include <stdlib.h>

#include "checks.h"

static const int sizes[] = {LARGE_BYTES, SMALL_BYTES, MEDIUM_BYTES, 0, SMALL_BYTES};
enum { SIZES = sizeof sizes / sizeof sizes[0] };

/* Small messages arrive long before the large ones ahead of them, and must still match later. */
void check_order(void)
{
    enum { MESSAGES = 20 * SIZES };
    unsigned char *messages[MESSAGES];
    MPI_Request requests[MESSAGES];
    MPI_Status statuses[MESSAGES];
    for (int i = 0; i < MESSAGES; i++) {
        int bytes = sizes[i % SIZES];
        messages[i] = is_sender ? new_message(bytes, i) : new_buffer(bytes);
    }
    for (int i = 0; i < MESSAGES; i++) {
        int bytes = sizes[i % SIZES];
        if (is_sender)
            MPI_Isend(messages[i], bytes, MPI_BYTE, partner, i, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Irecv(messages[i], bytes, MPI_BYTE, partner, MPI_ANY_TAG, MPI_COMM_WORLD,
                      &requests[i]);
    }
    MPI_Waitall(MESSAGES, requests, statuses);
    for (int i = 0; i < MESSAGES; i++) {
        if (!is_sender) {
            REQUIRE(statuses[i].MPI_TAG == i && byte_count(&statuses[i]) == sizes[i % SIZES]);
            verify(messages[i], sizes[i % SIZES], i);
        }
        free(messages[i]);
    }
}

enum { MESSAGES_PER_SOURCE = 500 };

static void collect_from_everyone(void)
{
    int *next_tags = calloc(ranks, sizeof *next_tags);
    REQUIRE(next_tags);
    for (int i = 0; i < (ranks - 1) * MESSAGES_PER_SOURCE; i++) {
        unsigned char message[SMALL_BYTES];
        MPI_Status status;
        MPI_Recv(message, SMALL_BYTES, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                 &status);
        int source = status.MPI_SOURCE;
        REQUIRE(source >= 0 && source < ranks && source != rank);
        REQUIRE(status.MPI_TAG == source * MESSAGES_PER_SOURCE + next_tags[source]++);
        verify(message, SMALL_BYTES, status.MPI_TAG);
    }
    free(next_tags);
}

void check_any_source(void)
{
    for (int collector = 0; collector < ranks; collector++) {
        if (rank == collector)
            collect_from_everyone();
        for (int i = 0; rank != collector && i < MESSAGES_PER_SOURCE; i++)
            send_message(collector, rank * MESSAGES_PER_SOURCE + i, SMALL_BYTES);
    }
}

void check_probe(void)
{
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, SIZES, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    REQUIRE(!found);
    for (int tag = 0; tag < SIZES; tag++) {
        if (is_sender) {
            send_message(partner, tag, sizes[tag]);
            continue;
        }
        MPI_Status status;
        MPI_Probe(tag % 2 ? partner : MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        REQUIRE(status.MPI_SOURCE == partner && status.MPI_TAG == tag);
        REQUIRE(byte_count(&status) == sizes[tag]);
        receive_message(partner, tag, sizes[tag]);
    }
}

/* Claims every message, and then receives them last to first. */
static void receive_claimed(unsigned char *messages[SIZES])
{
    MPI_Message claims[SIZES];
    MPI_Status status;
    for (int i = 0; i < SIZES; i++) {
        MPI_Mprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &claims[i], &status);
        REQUIRE(status.MPI_SOURCE == partner && byte_count(&status) == sizes[i]);
    }
    int found;
    MPI_Iprobe(partner, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    REQUIRE(!found);
    for (int i = SIZES - 1; i >= 0; i--) {
        MPI_Mrecv(messages[i], sizes[i], MPI_BYTE, &claims[i], &status);
        verify(messages[i], sizes[i], i);
    }
}

void check_matched_probe(void)
{
    unsigned char *messages[SIZES];
    for (int i = 0; i < SIZES; i++)
        messages[i] = is_sender ? new_message(sizes[i], i) : new_buffer(sizes[i]);
    if (is_sender) {
        MPI_Request requests[SIZES];
        for (int i = 0; i < SIZES; i++)
            MPI_Isend(messages[i], sizes[i], MPI_BYTE, partner, 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Waitall(SIZES, requests, MPI_STATUSES_IGNORE);
    } else {
        receive_claimed(messages);
    }
    for (int i = 0; i < SIZES; i++)
        free(messages[i]);
}

static bool cancel_and_wait(MPI_Request *request)
{
    MPI_Status status;
    int canceled;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &canceled);
    return canceled;
}

void check_cancel(void)
{
    unsigned char early[SMALL_BYTES];
    unsigned char late[SMALL_BYTES];
    MPI_Request request;
    if (!is_sender) {
        MPI_Irecv(early, SMALL_BYTES, MPI_BYTE, partner, 1, MPI_COMM_WORLD, &request);
        REQUIRE(cancel_and_wait(&request));
        MPI_Irecv(late, SMALL_BYTES, MPI_BYTE, partner, 1, MPI_COMM_WORLD, &request);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_sender) {
        send_message(partner, 1, SMALL_BYTES);
        send_message(partner, 2, SMALL_BYTES);
    } else {
        receive_message(partner, 2, SMALL_BYTES);
        REQUIRE(!cancel_and_wait(&request));
        verify(late, SMALL_BYTES, 1);
    }
}

static void receive_half(int tag, int bytes)
{
    unsigned char *message = new_buffer(bytes);
    MPI_Status status;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int result = MPI_Recv(message, bytes / 2, MPI_BYTE, partner, tag, MPI_COMM_WORLD, &status);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Error_class(result, &result);
    REQUIRE(result == MPI_ERR_TRUNCATE && status.MPI_SOURCE == partner);
    for (int i = bytes / 2; i < bytes; i++)
        REQUIRE(message[i] == 0);
    free(message);
}

void check_truncation(void)
{
    for (int tag = 0; tag < SIZES; tag++) {
        if (sizes[tag] == 0)
            continue;
        if (is_sender) {
            send_message(partner, tag, sizes[tag]);
            send_message(partner, tag, sizes[tag]);
        } else {
            receive_half(tag, sizes[tag]);
            receive_message(partner, tag, sizes[tag]);
        }
    }
}

void check_synchronous_send(void)
{
    for (int tag = 0; tag < SIZES; tag++) {
        if (!is_sender) {
            MPI_Probe(partner, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            send_message(partner, tag, 1);
            MPI_Barrier(MPI_COMM_WORLD);
            receive_message(partner, tag, sizes[tag]);
            continue;
        }
        unsigned char *message = new_message(sizes[tag], tag);
        MPI_Request request;
        int done;
        MPI_Issend(message, sizes[tag], MPI_BYTE, partner, tag, MPI_COMM_WORLD, &request);
        receive_message(partner, tag, 1); /* it has arrived, but no receive has matched it */
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        REQUIRE(!done);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        free(message);
    }
}

void check_self_send(void)
{
    for (int tag = 0; tag < SIZES; tag++) {
        unsigned char *message = new_message(sizes[tag], tag);
        MPI_Request request;
        MPI_Isend(message, sizes[tag], MPI_BYTE, rank, tag, MPI_COMM_WORLD, &request);
        receive_message(is_sender ? rank : MPI_ANY_SOURCE, tag, sizes[tag]);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        free(message);
    }
}

/* The same tag in another communicator, whose ranks are in reverse, is another message. */
void check_communicators(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    int partner_there = ranks - 1 - partner;
    unsigned char message[SMALL_BYTES];
    if (is_sender) {
        fill(message, SMALL_BYTES, 2);
        MPI_Request request;
        MPI_Isend(message, SMALL_BYTES, MPI_BYTE, partner_there, 1, reversed, &request);
        send_message(partner, 1, SMALL_BYTES);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Status status;
        receive_message(MPI_ANY_SOURCE, 1, SMALL_BYTES);
        MPI_Recv(message, SMALL_BYTES, MPI_BYTE, MPI_ANY_SOURCE, 1, reversed, &status);
        REQUIRE(status.MPI_SOURCE == partner_there);
        verify(message, SMALL_BYTES, 2);
    }
    MPI_Comm_free(&reversed);
}
