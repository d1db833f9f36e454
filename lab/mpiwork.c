/* mpiwork: the same MPI workloads over any transport, one line of figures each.
 *
 *   mpiwork WORKLOAD BYTES SECONDS
 *
 *   pingpong   rank 0 <-> 1; half round trips
 *   stream     rank 0 -> 1, 64 messages in flight
 *   pairs      every even rank streams to the next odd one
 *   incast     every rank sends BYTES to rank 0 at once, round after round
 *   beside     64-byte round trips between rank 0 and 1, beside a stream of BYTES from 0 to 1
 *   allreduce  float sum of BYTES
 *
 * Every message carries stamps that the receiver checks; a wrong one aborts the job.
 */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW = 64, MAX_SAMPLES = 1 << 22, STAMP_STRIDE = 1024, TAG_DATA = 1, TAG_GO, TAG_STOP };
enum { BULK_LANES = 4, PING_BYTES = 64 };
static int rank, ranks, bytes;
static double seconds, samples[MAX_SAMPLES];
static size_t sample_count;

static _Noreturn void fail(const char *why)
{
    fprintf(stderr, "mpiwork: rank %d: %s\n", rank, why);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static void stamp(char *message, uint64_t id, int stride)
{
    for (long at = 0; at + 8 <= bytes; at += stride)
        memcpy(message + at, &(uint64_t){id * 1000003 + at}, 8);
}

static void check(const char *message, uint64_t id, int stride)
{
    for (long at = 0; at + 8 <= bytes; at += stride)
        if (memcmp(message + at, &(uint64_t){id * 1000003 + at}, 8) != 0)
            fail("wrong bytes, or messages out of order");
}

/* The first round pays for page faults and lazy set-up, and is left out. */
static void record(double elapsed)
{
    static int warm;
    if (warm && sample_count < MAX_SAMPLES)
        samples[sample_count++] = elapsed * 1e6;
    warm = 1;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void print_samples(void)
{
    if (sample_count == 0)
        fail("too short a run to time a second round");
    qsort(samples, sample_count, sizeof *samples, ascending);
    printf("n %zu p50_us %.2f p95_us %.2f p99_us %.2f max_us %.2f\n", sample_count,
           samples[sample_count / 2], samples[sample_count * 95 / 100],
           samples[sample_count * 99 / 100], samples[sample_count - 1]);
}

static void send_to(int peer, const void *data, int size, int tag)
{
    MPI_Send(data, size, MPI_BYTE, peer, tag, MPI_COMM_WORLD);
}

/* Returns the tag, so that a loop can tell more work from TAG_STOP. */
static int receive_from(int peer, void *data, int size)
{
    MPI_Status status;
    MPI_Recv(data, size, MPI_BYTE, peer, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    return status.MPI_TAG;
}

static void pingpong(char *message)
{
    uint64_t id = 0;
    if (rank == 1)
        for (; receive_from(0, message, bytes) != TAG_STOP; id++) {
            check(message, id, STAMP_STRIDE);
            send_to(0, message, bytes, TAG_DATA);
        }
    if (rank != 0)
        return;
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end; id++) {
        stamp(message, id, STAMP_STRIDE);
        double start = MPI_Wtime();
        send_to(1, message, bytes, TAG_DATA);
        receive_from(1, message, bytes);
        record((MPI_Wtime() - start) / 2);
        check(message, id, STAMP_STRIDE);
    }
    send_to(1, NULL, 0, TAG_STOP);
    print_samples();
}

/* Stamps are sparse here, so that checking does not become the bottleneck. */
static double stream_one_pair(char *messages)
{
    int peer = rank ^ 1, sending = rank % 2 == 0, more = 1, stride = 64 * STAMP_STRIDE;
    uint64_t id = 0;
    double start = MPI_Wtime();
    for (; more; id += WINDOW) {
        MPI_Request requests[WINDOW];
        for (int i = 0; i < WINDOW; i++) {
            char *message = messages + (size_t)i * bytes;
            if (sending) {
                stamp(message, id + i, stride);
                MPI_Isend(message, bytes, MPI_BYTE, peer, TAG_DATA, MPI_COMM_WORLD, &requests[i]);
            } else {
                MPI_Irecv(message, bytes, MPI_BYTE, peer, TAG_DATA, MPI_COMM_WORLD, &requests[i]);
            }
        }
        MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
        if (sending) {
            more = receive_from(peer, NULL, 0) == TAG_GO;
            continue;
        }
        for (int i = 0; i < WINDOW; i++)
            check(messages + (size_t)i * bytes, id + i, stride);
        more = MPI_Wtime() - start < seconds;
        send_to(peer, NULL, 0, more ? TAG_GO : TAG_STOP);
    }
    return sending ? id / (MPI_Wtime() - start) : 0;
}

static void stream(char *messages, int pair_count)
{
    double rate = rank < 2 * pair_count ? stream_one_pair(messages) : 0;
    double *rates = calloc(ranks, sizeof *rates), total = 0, slowest = 1e18;
    if (!rates)
        fail("out of memory");
    MPI_Gather(&rate, 1, MPI_DOUBLE, rates, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int pair = 0; pair < pair_count; pair++) {
        total += rates[2 * pair];
        slowest = rates[2 * pair] < slowest ? rates[2 * pair] : slowest;
    }
    if (rank == 0)
        printf("mbit_per_s %.0f slowest_mbit_per_s %.0f messages_per_s %.0f\n",
               total * bytes * 8e-6, slowest * bytes * 8e-6, total);
    free(rates);
}

static void incast(char *messages)
{
    uint64_t round = 0;
    if (rank != 0) {
        for (; receive_from(0, NULL, 0) != TAG_STOP; round++) {
            stamp(messages, round * ranks + rank, STAMP_STRIDE);
            send_to(0, messages, bytes, TAG_DATA);
        }
        return;
    }
    MPI_Request requests[WINDOW];
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end; round++) {
        for (int from = 1; from < ranks; from++)
            MPI_Irecv(messages + (size_t)from * bytes, bytes, MPI_BYTE, from, TAG_DATA,
                      MPI_COMM_WORLD, &requests[from - 1]);
        double start = MPI_Wtime();
        for (int from = 1; from < ranks; from++)
            send_to(from, NULL, 0, TAG_GO);
        MPI_Waitall(ranks - 1, requests, MPI_STATUSES_IGNORE);
        record(MPI_Wtime() - start);
        for (int from = 1; from < ranks; from++)
            check(messages + (size_t)from * bytes, round * ranks + from, STAMP_STRIDE);
    }
    for (int from = 1; from < ranks; from++)
        send_to(from, NULL, 0, TAG_STOP);
    print_samples();
}

/* The bulk stream keeps one message under way in each lane. It has a communicator of its own, so
 * that MPI's order of matching does not tie the round trips to it. */
struct bulk {
    MPI_Comm communicator;
    MPI_Request *requests; /* the lanes, then the small message that is awaited */
    uint64_t ids[BULK_LANES], next_id;
    char *messages;
};

static void bulk_post(struct bulk *bulk, int lane)
{
    char *message = bulk->messages + (size_t)lane * bytes;
    MPI_Request *request = &bulk->requests[lane];
    bulk->ids[lane] = bulk->next_id++;
    if (rank == 0) {
        stamp(message, bulk->ids[lane], STAMP_STRIDE);
        MPI_Isend(message, bytes, MPI_BYTE, 1, TAG_DATA, bulk->communicator, request);
    } else {
        MPI_Irecv(message, bytes, MPI_BYTE, 0, MPI_ANY_TAG, bulk->communicator, request);
    }
}

/* Keeps the stream going until a small message arrives, and returns that message's tag. */
static int receive_beside(struct bulk *bulk, char *ping)
{
    MPI_Irecv(ping, PING_BYTES, MPI_BYTE, rank ^ 1, MPI_ANY_TAG, MPI_COMM_WORLD,
              &bulk->requests[BULK_LANES]);
    for (;;) {
        int lane;
        MPI_Status status;
        MPI_Waitany(BULK_LANES + 1, bulk->requests, &lane, &status);
        if (lane == BULK_LANES)
            return status.MPI_TAG;
        if (rank == 1 && status.MPI_TAG == TAG_STOP)
            continue;
        if (rank == 1)
            check(bulk->messages + (size_t)lane * bytes, bulk->ids[lane], STAMP_STRIDE);
        bulk_post(bulk, lane);
    }
}

static void time_beside(struct bulk *bulk, char *ping)
{
    double begin = MPI_Wtime();
    while (MPI_Wtime() < begin + seconds) {
        double start = MPI_Wtime();
        send_to(1, ping, PING_BYTES, TAG_DATA);
        receive_beside(bulk, ping);
        record(MPI_Wtime() - start);
    }
    MPI_Waitall(BULK_LANES, bulk->requests, MPI_STATUSES_IGNORE);
    printf("mbit_per_s %.0f ", bulk->next_id * 8e-6 * bytes / (MPI_Wtime() - begin));
    /* Synchronous, so that every lane has its stop before the receiver leaves its loop. */
    for (int lane = 0; lane < BULK_LANES; lane++)
        MPI_Ssend(NULL, 0, MPI_BYTE, 1, TAG_STOP, bulk->communicator);
    send_to(1, NULL, 0, TAG_STOP);
    print_samples();
}

static void echo_beside(struct bulk *bulk, char *ping)
{
    while (receive_beside(bulk, ping) != TAG_STOP)
        send_to(0, ping, PING_BYTES, TAG_DATA);
    MPI_Waitall(BULK_LANES, bulk->requests, MPI_STATUSES_IGNORE);
}

static void beside_bulk(char *messages)
{
    MPI_Request requests[BULK_LANES + 1];
    struct bulk bulk = {.requests = requests, .messages = messages};
    char ping[PING_BYTES] = {0};
    MPI_Comm_dup(MPI_COMM_WORLD, &bulk.communicator);
    for (int lane = 0; lane < BULK_LANES && rank < 2; lane++)
        bulk_post(&bulk, lane);
    if (rank == 0)
        time_beside(&bulk, ping);
    if (rank == 1)
        echo_beside(&bulk, ping);
    MPI_Comm_free(&bulk.communicator);
}

static void allreduce(float *values)
{
    int count = bytes / sizeof *values, more = 1;
    for (double end = MPI_Wtime() + seconds; more;) {
        for (int i = 0; i < count; i++)
            values[i] = i % 1000 + rank;
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
        record(MPI_Wtime() - start);
        int rank_sum = ranks * (ranks - 1) / 2;
        for (int i = 0; i < count; i++)
            if (values[i] != ranks * (i % 1000) + rank_sum)
                fail("wrong sum");
        more = MPI_Wtime() < end;
        MPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    if (rank == 0)
        print_samples();
}

/* Opens every connection, so that no transport's set-up is timed. */
static void warm_up(char *scratch)
{
    for (int step = 1; step < ranks; step++)
        MPI_Sendrecv(scratch, 1, MPI_BYTE, (rank + step) % ranks, 0, scratch + 1, 1, MPI_BYTE,
                     (rank + ranks - step) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        fputs("started\n", stderr);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 4 || ranks < 2 || ranks > WINDOW)
        fail("usage: mpiwork WORKLOAD BYTES SECONDS, on 2 to 64 ranks");
    const char *workload = argv[1];
    bytes = (int)strtol(argv[2], NULL, 10);
    seconds = strtod(argv[3], NULL);
    if (bytes < 0 || !(seconds > 0))
        fail("BYTES must be 0 or more, and SECONDS more than 0");
    int streaming = !strcmp(workload, "stream") || !strcmp(workload, "pairs");
    int beside = !strcmp(workload, "beside");
    size_t size = (size_t)(streaming || beside ? WINDOW : ranks) * bytes + 2;
    char *memory = malloc(size);
    if (!memory)
        fail("out of memory");
    memset(memory, 1, size);
    warm_up(memory);
    if (streaming)
        stream(memory, !strcmp(workload, "pairs") ? ranks / 2 : 1);
    else if (beside)
        beside_bulk(memory);
    else if (!strcmp(workload, "pingpong"))
        pingpong(memory);
    else if (!strcmp(workload, "incast"))
        incast(memory);
    else if (!strcmp(workload, "allreduce"))
        allreduce((float *)memory);
    else
        fail("unknown workload");
    free(memory);
    return MPI_Finalize();
}
