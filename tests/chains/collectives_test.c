/* Collectives among memory nodes. With a size in MiB as its argument, it times one allreduce of
 * that size on four nodes at 100 Gbit/s instead. */
#include "cluster.h"

#include <stdio.h>

struct ring {
    struct cluster *cluster;
    struct sleet_handle members[SLEET_MAX_MEMORY_MEMBERS];
    struct sleet_memory_collective asked;
};

/* Magnitudes so far apart that the order of addition shows in the sum. */
static float element_of(size_t member, size_t index)
{
    uint64_t bits = scramble(member << 40 | index);
    return (float)(int16_t)bits / (float)(1U << (bits >> 60));
}

static float *vector_of(const struct ring *ring, size_t member)
{
    return (float *)cluster_bytes(ring->cluster, (uint32_t)member, &ring->members[member]) + 1;
}

/* The vector has a guard element on each side. */
static void ring_start(struct ring *ring, struct cluster_setup setup, uint64_t count)
{
    setup.capacity_bytes = count * sizeof(float) + MEBIBYTE;
    ring->cluster = cluster_start(setup);
    ring->asked = (struct sleet_memory_collective){
        sizeof ring->asked, ring->members, setup.nodes,
        sizeof(float),      count,         SLEET_MEMORY_ALLREDUCE,
        SLEET_ADD,          SLEET_FLOAT32, (uint16_t)(setup.nodes / 2)};
    for (uint32_t member = 0; member < setup.nodes; member++) {
        ring->members[member] =
            cluster_allocate(ring->cluster, member, "v", (count + 2) * sizeof(float));
        float *vector = vector_of(ring, member);
        for (size_t index = 0; index < count; index++)
            vector[index] = element_of(member, index);
    }
}

static int collect(struct ring *ring)
{
    return sleet_memory_collect(ring->cluster->client, &ring->asked, &ring->cluster->error);
}

static float expected(const struct sleet_memory_collective *asked, size_t member, size_t owner,
                      size_t index)
{
    if (asked->kind == SLEET_MEMORY_BROADCAST)
        return element_of(asked->root, index);
    if (asked->kind == SLEET_MEMORY_ALLGATHER)
        return element_of(owner, index);
    if (asked->kind == SLEET_MEMORY_BARRIER ||
        (asked->kind == SLEET_MEMORY_REDUCE_SCATTER && member != owner))
        return element_of(member, index);
    float sum = element_of((owner + 1) % asked->member_count, index);
    for (size_t hop = 2; hop <= asked->member_count; hop++)
        sum += element_of((owner + hop) % asked->member_count, index);
    return sum;
}

static void ring_check_and_end(struct ring *ring)
{
    const struct sleet_memory_collective *asked = &ring->asked;
    size_t members = asked->member_count;
    for (size_t member = 0; member < members; member++) {
        const float *vector = vector_of(ring, member);
        REQUIRE(vector[-1] == 0 && vector[asked->count] == 0);
        for (size_t owner = 0, index = 0; owner < members; owner++)
            for (; index < asked->count * (owner + 1) / members; index++)
                REQUIRE(vector[index] == expected(asked, member, owner, index));
    }
    cluster_end(ring->cluster);
}

CASE(every_kind__gives_the_stated_bits_for_any_members_and_length_under_faults)
{
    static const struct {
        uint32_t nodes;
        uint64_t count;
    } SHAPES[] = {{1, 50000}, {2, 0}, {5, 3}, {3, 4001}, {3, 100001}, {32, 3000}};
    struct sim_fault fault = {
        .loss = 0.02, .duplication = 0.02, .reordering = 0.05, .lateness_ns = 50 * MICROSECOND};
    for (size_t shape = 0; shape < ARRAY_LENGTH(SHAPES); shape++) {
        for (int kind = SLEET_MEMORY_ALLREDUCE; kind <= SLEET_MEMORY_BARRIER; kind++) {
            struct ring ring;
            ring_start(&ring, (struct cluster_setup){.seed = shape, .nodes = SHAPES[shape].nodes},
                       SHAPES[shape].count);
            sim_set_fault(ring.cluster->network, sim_edge(SIM_ALL, SIM_ALL, SIM_UP), fault);
            ring.asked.kind = (uint16_t)kind;
            assert_int_equal(collect(&ring), SLEET_OK);
            ring_check_and_end(&ring);
        }
    }
}

CASE(every_kind__names_a_dead_member)
{
    for (int kind = SLEET_MEMORY_ALLREDUCE; kind <= SLEET_MEMORY_BARRIER; kind++) {
        struct ring ring;
        ring_start(&ring, (struct cluster_setup){.nodes = 4}, 100000);
        cluster_kill(ring.cluster, 1);
        ring.asked.kind = (uint16_t)kind;
        assert_int_equal(collect(&ring), SLEET_ERROR_PEER_SILENT);
        assert_contains(ring.cluster->error.reason, " on 10.0.0.2:7000");
        cluster_end(ring.cluster);
    }
}

CASE(wrong_arguments__change_nothing)
{
    struct ring ring;
    ring_start(&ring, (struct cluster_setup){.nodes = 3}, 100000);
    const struct sleet_memory_collective good = ring.asked;
    struct sleet_memory_collective wrong[] = {good, good, good, good, good, good};
    const int statuses[] = {SLEET_ERROR_OUT_OF_RANGE, SLEET_ERROR_INSTRUCTION,
                            SLEET_ERROR_MISALIGNED,   SLEET_ERROR_INVALID,
                            SLEET_ERROR_LIMIT,        SLEET_ERROR_INVALID};
    wrong[0].count += 2;
    wrong[1].function = SLEET_SUBTRACT;
    wrong[2].offset = 2;
    wrong[3].root = 3;
    wrong[4].member_count = SLEET_MAX_MEMORY_MEMBERS + 1;
    wrong[5].members = (struct sleet_handle[]){ring.members[0], ring.members[1], ring.members[0]};
    for (size_t index = 0; index < ARRAY_LENGTH(wrong); index++)
        assert_int_equal(sleet_memory_collect(ring.cluster->client, &wrong[index], NULL),
                         statuses[index]);
    ring.asked.kind = SLEET_MEMORY_BARRIER;
    ring_check_and_end(&ring);
}

static double time_against_the_wire(uint64_t vector_bytes)
{
    struct ring ring;
    ring_start(&ring, (struct cluster_setup){.nodes = 4, .mtu_bytes = 9000},
               vector_bytes / sizeof(float));
    uint64_t start_ns = sim_now_ns(ring.cluster->network);
    REQUIRE(collect(&ring) == SLEET_OK);
    double taken_ns = (double)(sim_now_ns(ring.cluster->network) - start_ns);
    ring_check_and_end(&ring);
    return taken_ns / ((double)vector_bytes * 8 * 2 * 3 / 4 / 100);
}

CASE(allreduce__keeps_the_ring_full)
{
    assert_in_range(100 * time_against_the_wire(32 * MEBIBYTE), 100, 115);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        printf("%.3f\n", time_against_the_wire(strtoull(argv[1], NULL, 10) * MEBIBYTE));
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind__gives_the_stated_bits_for_any_members_and_length_under_faults),
        cmocka_unit_test(every_kind__names_a_dead_member),
        cmocka_unit_test(wrong_arguments__change_nothing),
        cmocka_unit_test(allreduce__keeps_the_ring_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
