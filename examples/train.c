/* Data-parallel training: a small neural network learns the function x * x + y * y, first
 * in one process and then in four, each of which works on a quarter of the samples.
 *
 * Floating-point sums depend on how they are split. So each sample's gradient is rounded to fixed
 * point, whose sums do not, and any number of processes reach the same weights, bit for bit.
 *
 *     cc train.c -lsleet && ./a.out
 */
#include <inttypes.h>
#include <sleet/group.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 4, SAMPLES = 256, STEPS = 300, HIDDEN = 12 };

/* Each hidden unit has four weights, and the output's bias comes last. */
enum { FROM_X, FROM_Y, BIAS, TO_OUTPUT, UNIT_WEIGHTS };
enum { OUTPUT_BIAS = HIDDEN * UNIT_WEIGHTS, WEIGHTS, LOSS = WEIGHTS, SUMS };

static const double FIXED_ONE = 1 << 30;
static const double RATE = 0.1, MOMENTUM = 0.9;

static struct sleet_error error = {"a system call failed"};

static void require(int succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "train: %s\n", error.reason);
        exit(1);
    }
}

/* From -1 to 1, and the same for the same number. */
static double noise(uint64_t number)
{
    for (int round = 0; round < 3; round++)
        number = (number ^ (number >> 29) ^ 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (double)(number >> 11) / 0x1p52 - 1;
}

static int64_t fixed(double value)
{
    return (int64_t)(value * FIXED_ONE);
}

static void add_gradient(const double *weights, size_t sample, int64_t *sums)
{
    double x = noise(2 * sample), y = noise(2 * sample + 1);
    double hidden[HIDDEN], output = weights[OUTPUT_BIAS];
    for (size_t unit = 0; unit < HIDDEN; unit++) {
        const double *own = weights + unit * UNIT_WEIGHTS;
        double input = own[FROM_X] * x + own[FROM_Y] * y + own[BIAS];
        hidden[unit] = input > 0 ? input : 0;
        output += own[TO_OUTPUT] * hidden[unit];
    }
    double miss = output - (x * x + y * y);
    sums[LOSS] += fixed(miss * miss);
    sums[OUTPUT_BIAS] += fixed(miss);
    for (size_t unit = 0; unit < HIDDEN; unit++) {
        int64_t *own = sums + unit * UNIT_WEIGHTS;
        double back = hidden[unit] > 0 ? miss * weights[unit * UNIT_WEIGHTS + TO_OUTPUT] : 0;
        own[FROM_X] += fixed(back * x);
        own[FROM_Y] += fixed(back * y);
        own[BIAS] += fixed(back);
        own[TO_OUTPUT] += fixed(miss * hidden[unit]);
    }
}

/* A digest of every bit of the weights. */
static uint64_t digest_of(const double *weights)
{
    uint64_t digest = 0;
    for (size_t index = 0; index < WEIGHTS; index++) {
        uint64_t bits;
        memcpy(&bits, &weights[index], sizeof bits);
        digest = (digest ^ (digest >> 29) ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return digest;
}

/* With no group, it trains alone. Returns the digest of the weights. */
static uint64_t train(sleet_group *group, uint32_t rank, uint32_t members)
{
    double weights[WEIGHTS], velocities[WEIGHTS] = {0}, first_loss = 0, loss = 0;
    for (size_t index = 0; rank == 0 && index < WEIGHTS; index++)
        weights[index] = noise(2 * (size_t)SAMPLES + index) / 2;
    if (group)
        require(!sleet_group_join(group, 60000, &error) &&
                !sleet_group_broadcast(group, weights, weights, WEIGHTS, SLEET_FLOAT64, 0, &error));

    for (int step = 0; step < STEPS; step++) {
        int64_t sums[SUMS] = {0};
        size_t end = sleet_group_part(SAMPLES, rank + 1, members);
        for (size_t sample = sleet_group_part(SAMPLES, rank, members); sample < end; sample++)
            add_gradient(weights, sample, sums);
        if (group)
            require(
                !sleet_group_allreduce(group, sums, sums, SUMS, SLEET_INT64, SLEET_ADD, &error));
        for (size_t index = 0; index < WEIGHTS; index++) {
            velocities[index] =
                MOMENTUM * velocities[index] + (double)sums[index] / FIXED_ONE / SAMPLES;
            weights[index] -= RATE * velocities[index];
        }
        loss = (double)sums[LOSS] / FIXED_ONE / SAMPLES;
        first_loss = step ? first_loss : loss;
    }
    sleet_group_close(group);
    if (rank == 0)
        printf("%" PRIu32 " process%s: loss %.6f to %.6f; digest of the weights %016" PRIx64 "\n",
               members, members > 1 ? "es" : "", first_loss, loss, digest_of(weights));
    fflush(stdout);
    return digest_of(weights);
}

/* A launcher would give each process its rank and the address. Here rank 0 takes any free port, and
 * sends its address down a pipe. */
static sleet_group *open_group(uint32_t rank, const int pipe_ends[2])
{
    char address[SLEET_ADDRESS_TEXT_BYTES] = ":0";
    sleet_group *group;
    if (rank != 0)
        require(!close(pipe_ends[1]) && read(pipe_ends[0], address, sizeof address) > 0);
    require(!sleet_group_open(NULL, address, rank, PROCESSES, &group, &error));
    if (rank == 0) {
        struct sleet_name name;
        sleet_group_name(group, &name);
        require(!sleet_name_format(&name, address));
        for (int other = 1; other < PROCESSES; other++)
            require(write(pipe_ends[1], address, sizeof address) > 0);
    }
    return group;
}

int main(void)
{
    uint64_t alone = train(NULL, 0, 1);

    int pipe_ends[2], status;
    uint32_t rank = 0;
    require(!pipe(pipe_ends));
    for (uint32_t next = 1; next < PROCESSES && rank == 0; next++) {
        pid_t child = fork();
        require(child >= 0);
        rank = child == 0 ? next : 0;
    }
    uint64_t together = train(open_group(rank, pipe_ends), rank, PROCESSES);

    snprintf(error.reason, sizeof error.reason, "a member failed, or its weights differ");
    require(together == alone);
    while (wait(&status) > 0)
        require(status == 0);
    return 0;
}
