/* Random chains through random faults. Each step adds 1 to a cell of its own, so the cells show
 * what ran, and how often.
 *
 * usage: chains_storm [SEEDS [FIRST]] */
#include "cluster.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_NODES = 5, MOST_CHAIN_STEPS = 8, CHAINS = 60, MOST_CELL_BYTES = 3000 };

struct errand {
    struct sleet_chain chain;
    struct sleet_step steps[MOST_CHAIN_STEPS];
};

struct storm {
    uint64_t seed;
    struct cluster *cluster;
    struct sleet_handle regions[MOST_NODES];
    struct errand errands[CHAINS];
    bool may_fail; /* a node restarts or is short of room, or connections break too often */
};

static struct {
    uint64_t first_seed, seeds;
    uint64_t succeeded, failed, replayed;
} totals = {.seeds = 150};

static uint32_t pick(struct storm *storm, uint64_t limit)
{
    return (uint32_t)draw_below(&storm->seed, limit);
}

static void post(struct storm *storm, size_t index)
{
    static int64_t ones[MOST_CELL_BYTES / sizeof(int64_t)];
    for (size_t element = 0; element < ARRAY_LENGTH(ones); element++)
        ones[element] = 1;
    struct cluster *cluster = storm->cluster;
    struct errand *errand = &storm->errands[index];
    size_t length = sizeof(int64_t) * (1 + pick(storm, ARRAY_LENGTH(ones)));
    errand->chain = CHAIN_OF(errand->steps, .input = ones, .input_length = length);
    errand->chain.step_count = 1 + pick(storm, MOST_CHAIN_STEPS);
    for (size_t step = 0; step < errand->chain.step_count; step++) {
        bool is_atomic = pick(storm, 2);
        errand->steps[step] =
            (struct sleet_step){.region = &storm->regions[pick(storm, cluster->setup.nodes)],
                                .offset = (index * MOST_CHAIN_STEPS + step) * MOST_CELL_BYTES,
                                .length = is_atomic ? sizeof(int64_t) : length,
                                .operand = 1,
                                .value = 1,
                                .instruction = is_atomic ? SLEET_STEP_FETCH_ADD : SLEET_STEP_UPDATE,
                                .function = SLEET_ADD,
                                .type = SLEET_INT64};
    }
    const struct machine *client =
        &cluster->machines[cluster->setup.nodes + pick(storm, cluster->setup.clients)];
    REQUIRE(sleet_chain_post(client->client, &errand->chain, NULL) == SLEET_OK);
}

static void strike(struct storm *storm)
{
    struct cluster *cluster = storm->cluster;
    uint32_t hosts = cluster->setup.nodes + cluster->setup.clients;
    uint32_t host = pick(storm, hosts);
    struct sim_ports ports = sim_edge(host, 0, 1 + pick(storm, SIM_BOTH));
    switch (pick(storm, storm->may_fail ? 12 : 4)) {
    case 0:
        sim_set_fault(cluster->network, ports,
                      (struct sim_fault){.loss = 0.1,
                                         .duplication = 0.2,
                                         .reordering = 0.2,
                                         .lateness_ns = pick(storm, 2) ? 2 * SECOND : MILLISECOND});
        break;
    case 1:
        sim_set_fault(cluster->network, ports, (struct sim_fault){.black_hole = true});
        break;
    case 2:
        sim_stall_host(cluster->network, host, pick(storm, 1500) * MILLISECOND);
        break;
    case 3:
        cluster_run_for(cluster, pick(storm, 1500) * MILLISECOND);
        sim_heal(cluster->network);
        break;
    case 4:
        cluster_restart(cluster, host % cluster->setup.nodes, true);
        break;
    case 5:
        memory_node_forget_tenant(cluster->machines[host % cluster->setup.nodes].node, 0);
        break;
    case 6:
        cluster_end_connection(cluster, host, pick(storm, hosts), SLEET_ERROR_WRONG_KEY);
        break;
    default:
        cluster_break_connection(cluster, host, pick(storm, hosts));
    }
}

/* How often a step ran, which must be the same for each of its elements. */
static int64_t runs_of(const struct storm *storm, const struct sleet_step *step)
{
    uint32_t node = (uint32_t)(step->region - storm->regions);
    const int64_t *cell =
        (int64_t *)cluster_bytes(storm->cluster, node, step->region) + step->offset / sizeof *cell;
    for (size_t element = 0; element < step->length / sizeof *cell; element++)
        REQUIRE(cell[element] == cell[0]);
    return cell[0];
}

static void audit(const struct storm *storm, const struct sleet_chain *chain)
{
    bool is_unknown = !failure_is_certain(chain->status) || chain->status == SLEET_ERROR_FORGOTTEN;
    REQUIRE(chain->status == SLEET_OK || storm->may_fail);
    REQUIRE(chain->status != SLEET_OK || chain->steps_done == chain->step_count);
    int64_t runs_before = 1;
    for (size_t step = 0; step < chain->step_count; step++) {
        int64_t runs = runs_of(storm, &chain->steps[step]);
        REQUIRE(runs <= runs_before);
        REQUIRE(step < chain->steps_done ? runs == 1 : runs == 0 || is_unknown);
        REQUIRE(chain->status != SLEET_OK || chain->steps[step].value == 0);
        runs_before = runs;
    }
    ++*(chain->status == SLEET_OK ? &totals.succeeded : &totals.failed);
}

static void run_storm(struct storm *storm)
{
    storm->may_fail = pick(storm, 3);
    struct cluster *cluster = storm->cluster = cluster_start((struct cluster_setup){
        .seed = storm->seed,
        .nodes = 1 + pick(storm, MOST_NODES),
        .clients = 1 + pick(storm, 2),
        .tenant_room_bytes = storm->may_fail && !pick(storm, 4) ? 16 * KIBIBYTE : 0,
        .timeout_ns = storm->may_fail && pick(storm, 2) ? SECOND : 100 * SECOND});
    for (uint32_t node = 0; node < cluster->setup.nodes; node++)
        storm->regions[node] = cluster_allocate(
            cluster, node, "cells", (uint64_t)CHAINS * MOST_CHAIN_STEPS * MOST_CELL_BYTES);
    for (size_t index = 0; index < CHAINS; index++) {
        post(storm, index);
        cluster_run_for(cluster, pick(storm, 10) * MICROSECOND);
        if (!pick(storm, 3))
            strike(storm);
    }
    sim_heal(cluster->network);
    size_t finished = 0;
    for (uint32_t client = 0; client < cluster->setup.clients; client++)
        for (struct sleet_chain *done;
             sleet_chain_wait(cluster->machines[cluster->setup.nodes + client].client, &done, -1,
                              NULL),
             done;)
            finished++;
    REQUIRE(finished == CHAINS);
    /* An attempt that is still on its way must not repeat a step, or revive a failed chain. */
    cluster_run_for(cluster, 10 * SECOND);
    for (size_t index = 0; index < CHAINS; index++)
        audit(storm, &storm->errands[index].chain);
    totals.replayed += CLUSTER_COUNT(cluster, visits_replayed);
    cluster_end(cluster);
}

static uint64_t current_seed;

CASE(each_step__runs_at_most_once_in_order_and_as_the_outcome_says)
{
    static struct storm storm;
    for (current_seed = totals.first_seed; current_seed - totals.first_seed < totals.seeds;
         current_seed++) {
        storm = (struct storm){.seed = scramble(current_seed)};
        run_storm(&storm);
    }
    printf("%" PRIu64 " chains succeeded and %" PRIu64 " failed; %" PRIu64
           " visits were replayed\n",
           totals.succeeded, totals.failed, totals.replayed);
    assert_true(totals.seeds < 100 ||
                (totals.replayed && totals.failed && totals.succeeded > totals.failed));
}

int main(int argc, char **argv)
{
    if (argc > 1)
        totals.seeds = strtoull(argv[1], NULL, 10);
    if (argc > 2)
        totals.first_seed = strtoull(argv[2], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step__runs_at_most_once_in_order_and_as_the_outcome_says),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (failures)
        printf("to repeat it: %s 1 %" PRIu64 "\n", argv[0], current_seed);
    return failures;
}
