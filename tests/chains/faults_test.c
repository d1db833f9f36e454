/* Chains through broken connections, restarts, dead nodes and full nodes. */
#include "cluster.h"

#include "memory/node/state.h"

#include <stdio.h>

enum { NODES = 4, CLIENT = NODES };

static struct cluster *cluster;
static struct sleet_handle regions[NODES];
static struct sleet_step steps[NODES];
static struct sleet_chain chain;

static int run(void)
{
    return sleet_chain_run(cluster->client, &chain, &cluster->error);
}

/* The chain adds 1 on each node in turn, and has run once. */
static int set_up(void **state __attribute__((unused)))
{
    cluster = cluster_start((struct cluster_setup){.nodes = NODES});
    for (uint32_t node = 0; node < NODES; node++) {
        regions[node] = cluster_allocate(cluster, node, "counter", 8);
        steps[node] =
            (struct sleet_step){&regions[node], 0, 8, 1, .instruction = SLEET_STEP_FETCH_ADD};
    }
    chain = CHAIN_OF(steps);
    int status = run();
    cluster_run_for(cluster, MILLISECOND);
    return status;
}

static int tear_down(void **state __attribute__((unused)))
{
    cluster_end(cluster);
    return 0;
}

static void post(void)
{
    assert_int_equal(sleet_chain_post(cluster->client, &chain, NULL), SLEET_OK);
}

static int await(void)
{
    struct sleet_chain *done;
    return sleet_chain_wait(cluster->client, &done, -1, &cluster->error);
}

/* One digit for each node; '.' for one that is not to be looked at. */
static void assert_counters(const char *digits)
{
    for (uint32_t node = 0; node < NODES; node++)
        if (digits[node] != '.')
            assert_int_equal(*(uint64_t *)cluster_bytes(cluster, node, &regions[node]),
                             digits[node] - '0');
}

static void cut(uint32_t host, enum sim_direction direction)
{
    sim_set_fault(cluster->network, sim_edge(host, 0, direction),
                  (struct sim_fault){.black_hole = true});
}

CASE(chain__takes_five_hops_where_four_round_trips_take_eight)
{
    uint64_t start_ns = sim_now_ns(cluster->network);
    assert_int_equal(run(), SLEET_OK);
    uint64_t chained_ns = sim_now_ns(cluster->network) - start_ns;
    start_ns += chained_ns;
    chain.step_count = 1;
    for (chain.steps = steps; chain.steps < steps + NODES; chain.steps++)
        assert_int_equal(run(), SLEET_OK);
    assert_in_range(chained_ns, 1, (sim_now_ns(cluster->network) - start_ns) * 5 / 8);
}

CASE(retry__after_a_lost_outcome_replays_every_step_with_its_value)
{
    cut(CLIENT, SIM_DOWN);
    post();
    cluster_run_for(cluster, MILLISECOND);
    assert_counters("2222");
    cluster_break_connection(cluster, NODES - 1, CLIENT);
    sim_heal(cluster->network);
    assert_int_equal(await(), SLEET_OK);
    assert_counters("2222");
    assert_true(CLUSTER_COUNT(cluster, visits_replayed) >= NODES);
    for (size_t step = 0; step < NODES; step++)
        assert_int_equal(steps[step].value, 1);
}

CASE(retry__after_a_broken_hop_runs_only_the_rest)
{
    cut(2, SIM_DOWN);
    post();
    cluster_run_for(cluster, MILLISECOND);
    assert_counters("2211");
    cluster_break_connection(cluster, 1, 2);
    sim_heal(cluster->network);
    assert_int_equal(await(), SLEET_OK);
    assert_counters("2222");
    assert_in_range(sim_now_ns(cluster->network), 0, 100 * MILLISECOND);
}

CASE(retry__through_a_node_that_has_restarted_fails_rather_than_repeat)
{
    cut(3, SIM_DOWN);
    post();
    cluster_run_for(cluster, MILLISECOND);
    cluster_restart(cluster, 2, true);
    sim_heal(cluster->network);
    assert_int_equal(await(), SLEET_ERROR_FORGOTTEN);
    assert_contains(cluster->error.reason, "step 2, fetch-and-add on 10.0.0.3:7000");
    assert_counters("2221");
    assert_int_equal(run(), SLEET_OK);
    assert_counters("3332");
}

CASE(chain__that_begins_after_restarts_runs_once)
{
    for (uint32_t restarted = 1; restarted <= NODES; restarted++) {
        cluster_run_for(cluster, 200 * MILLISECOND);
        for (uint32_t node = NODES - restarted; node < NODES; node++)
            cluster_restart(cluster, node, true);
        assert_int_equal(run(), SLEET_OK);
    }
    assert_counters("5555");
    cluster_run_for(cluster, 200 * MILLISECOND);
    cluster_restart(cluster, 1, false);
    assert_int_equal(run(), SLEET_ERROR_NO_REGION);
    assert_counters("6.55");
}

CASE(chains__that_follow_each_other_ask_for_no_session)
{
    uint64_t requests = CLUSTER_COUNT(cluster, requests);
    for (int round = 0; round < 8; round++) {
        cluster_run_for(cluster, 50 * MILLISECOND);
        assert_int_equal(run(), SLEET_OK);
    }
    assert_int_equal(CLUSTER_COUNT(cluster, requests), requests);
}

CASE(retry__that_needs_a_shed_record_fails_though_other_chains_succeed)
{
    cluster->machines[0].node->setup.tenant_room_bytes = 1;
    cut(CLIENT, SIM_DOWN);
    post();
    cluster_run_for(cluster, MILLISECOND);
    cluster_break_connection(cluster, NODES - 1, CLIENT);
    sim_heal(cluster->network);
    struct sleet_step other[] = {{&regions[1], 0, 8, .instruction = SLEET_STEP_HASH}};
    struct sleet_chain *done;
    while (sleet_chain_wait(cluster->client, &done, 5000, NULL) == SLEET_ERROR_AGAIN) {
        assert_int_equal(sleet_chain_run(cluster->client, &CHAIN_OF(other), NULL), SLEET_OK);
        assert_in_range(sim_now_ns(cluster->network), 0, 20 * cluster->setup.timeout_ns);
    }
    assert_int_equal(chain.status, SLEET_ERROR_FORGOTTEN);
    assert_counters("2222");
}

CASE(key__that_is_revoked_under_a_hop_leaves_the_outcome_unknown)
{
    cut(2, SIM_UP);
    post();
    cluster_run_for(cluster, MILLISECOND);
    cluster_end_connection(cluster, 1, 2, SLEET_ERROR_WRONG_KEY);
    assert_int_equal(await(), SLEET_ERROR_WRONG_KEY);
    assert_int_equal(chain.steps_done, 2);
    assert_counters("2221");
    assert_false(failure_is_certain(chain.status));
}

/* As when a handle says 127.0.0.1, and its node is on the client's machine but the sender is not.
 */
CASE(address__that_leads_the_sender_to_another_node_is_named)
{
    struct link *link;
    assert_int_equal(link_find(cluster->client, &regions[2].node, &link), SLEET_OK);
    link->name = regions[0].node;
    assert_int_equal(run(), SLEET_ERROR_ADDRESS);
    assert_contains(cluster->error.reason, "on 10.0.0.3:7000, sent from 10.0.0.2:7000: ");
    assert_contains(cluster->error.reason, "same address");
    assert_int_equal(chain.steps_done, 2);
    assert_counters("2211");
}

CASE(session__that_a_node_has_ended_is_opened_again_unnoticed)
{
    for (uint32_t node = 0; node < NODES; node++) {
        memory_node_forget_tenant(cluster->machines[node].node, 0);
        assert_int_equal(run(), SLEET_OK);
    }
    assert_counters("5555");
    assert_in_range(sim_now_ns(cluster->network), 0, 100 * MILLISECOND);
}

CASE(handle__from_before_a_restart_without_a_file_says_so)
{
    uint64_t value;
    cluster_restart(cluster, 1, false);
    assert_int_equal(sleet_memory_read(cluster->client, &regions[1], 0, &value, 8, &cluster->error),
                     SLEET_ERROR_NO_REGION);
    assert_contains(cluster->error.reason, "restart");
}

CASE(sleet_memory_query__tells_a_restart_from_a_new_store)
{
    struct sleet_memory_status seen[3];
    for (size_t index = 0; index < ARRAY_LENGTH(seen); index++) {
        seen[index].size = sizeof *seen;
        assert_int_equal(
            sleet_memory_query(cluster->client, cluster->machines->address, &seen[index], NULL),
            SLEET_OK);
        cluster_restart(cluster, 0, index == 0);
    }
    assert_true(seen[0].store_id == seen[1].store_id && seen[1].store_id != seen[2].store_id);
    assert_true(seen[0].start_id != seen[1].start_id);
}

CASE(dead_node__is_named_and_stops_the_chain_there)
{
    cluster_kill(cluster, 2);
    assert_int_equal(run(), SLEET_ERROR_PEER_SILENT);
    assert_int_equal(chain.failed_step, 2);
    assert_contains(cluster->error.reason, "10.0.0.3:7000");
    assert_counters("22.1");
    assert_in_range(sim_now_ns(cluster->network), 0, cluster->setup.timeout_ns * 5 / 4);
}

CASE(forbidden_hop__fails_for_certain_and_names_both_ends)
{
    cluster->forbidden = &cluster->machines[3];
    assert_int_equal(run(), SLEET_ERROR_DENIED);
    assert_true(chain.failed_step == 3 && chain.steps_done == 3);
    assert_contains(cluster->error.reason, "on 10.0.0.4:7000, sent from 10.0.0.3:7000");
    assert_counters("2221");
}

CASE(forbidden_hop__that_an_earlier_attempt_made_leaves_the_outcome_unknown)
{
    cut(CLIENT, SIM_DOWN);
    post();
    cluster_run_for(cluster, MILLISECOND);
    cluster_break_connection(cluster, NODES - 1, CLIENT);
    sim_heal(cluster->network);
    cluster->forbidden = &cluster->machines[2];
    assert_int_equal(await(), SLEET_ERROR_PEER_SILENT);
    assert_counters("2222");
}

static int reach_port(unsigned port)
{
    struct memory_node *node = cluster->machines[0].node;
    char address[ADDRESS_TEXT_BYTES];
    struct sleet_name name;
    sleet_peer peer;
    snprintf(address, sizeof address, "10.0.0.2:%u", port);
    assert_int_equal(sleet_name_parse(address, &name, NULL), SLEET_OK);
    return account_reach(node, map_get(&node->accounts, 0), &name, &peer);
}

CASE(neighbours__that_do_not_answer_are_not_replaced_while_they_may_be_called)
{
    for (unsigned port = 1; port <= MOST_NEIGHBOURS; port++)
        assert_int_equal(reach_port(port), SLEET_OK);
    assert_int_equal(reach_port(MOST_NEIGHBOURS + 1), SLEET_ERROR_LIMIT);
    cluster_run_for(cluster, cluster->setup.timeout_ns);
    assert_int_equal(run(), SLEET_OK);
}

/* Returns whether the failure came about. */
static bool run_short_of_memory(uint32_t host, uint64_t takes_until_failure)
{
    tear_down(NULL);
    set_up(NULL);
    memory_node_forget_tenant(cluster->machines[1].node, 0);
    struct pool *pool = host == CLIENT ? &cluster->client->mailbox.pool
                                       : &cluster->machines[host].node->mailbox.pool;
    pool->takes_until_failure = takes_until_failure;
    int status = run();
    assert_true(status == SLEET_OK || status == SLEET_ERROR_NO_MEMORY);
    for (uint32_t node = 0; node < NODES; node++)
        assert_int_equal(*(uint64_t *)cluster_bytes(cluster, node, &regions[node]),
                         node < chain.steps_done ? 2 : 1);
    return !pool->takes_until_failure;
}

CASE(allocation__that_fails_anywhere_costs_a_retry_or_is_named)
{
    for (uint32_t host = 0; host <= CLIENT; host++) {
        uint64_t takes = 1;
        while (run_short_of_memory(host, takes))
            takes++;
        assert_true(takes > 3);
    }
}

CASE(request__to_an_endpoint_that_is_no_memory_node_says_so)
{
    struct cluster *two = cluster_start((struct cluster_setup){.nodes = 1, .clients = 2});
    struct sleet_handle handle;
    assert_int_equal(
        sleet_memory_look_up(two->client, two->machines[2].address, "x", &handle, &two->error),
        SLEET_ERROR_UNSUPPORTED);
    assert_contains(two->error.reason, "--memory");
    cluster_end(two);
}

static int peek(void *owner, const struct sleet_receive_request *request,
                struct sleet_completion *found)
{
    const struct sim_conduit *place = owner;
    return engine_peek(sim_engine(place->network, place->host), request, found);
}

/* Host 1 sends node 0 the envelopes of long messages, and does not hear that their bodies are
 * wanted. */
static void begin_messages(size_t count)
{
    static const uint8_t body[SLEET_MAX_EAGER_BYTES + 1];
    struct memory_node *sender = cluster->machines[1].node;
    struct account *account = map_get(&sender->accounts, 0);
    sleet_peer peer;
    assert_int_equal(account_reach(sender, account, &regions[0].node, &peer), SLEET_OK);
    cut(1, SIM_DOWN);
    for (; count; count--) {
        struct parcel *parcel = parcel_copy(&sender->mailbox, body, sizeof body);
        assert_int_equal(account_send(sender, account, parcel, peer, 0), SLEET_OK);
        parcel_release(&sender->mailbox, parcel);
    }
    cluster_run_for(cluster, MILLISECOND);
}

CASE(sweep__serves_others_while_one_sender_holds_every_standing_receive)
{
    struct sleet_chain *done;
    begin_messages(STANDING_RECEIVES);
    chain.step_count = 1;
    post();
    assert_int_equal(sleet_chain_wait(cluster->client, &done, 10, NULL), SLEET_ERROR_AGAIN);
    assert_true(memory_node_sweep(cluster->machines[0].node, peek));
    assert_int_equal(sleet_chain_wait(cluster->client, &done, 1, NULL), SLEET_OK);
    assert_false(memory_node_sweep(cluster->machines[0].node, peek));
    assert_counters("2111");
}

CASE(sweep__gives_a_tenant_only_so_many_receives_and_loses_no_message)
{
    enum { MESSAGES = STANDING_RECEIVES + TENANT_RECEIVES + 10 };
    struct memory_node *node = cluster->machines[0].node;
    const struct account *account = map_get(&node->accounts, 0);
    begin_messages(MESSAGES);
    assert_true(memory_node_sweep(node, peek));
    assert_true(account->receives == TENANT_RECEIVES && !list_is_empty(&account->swept));
    sim_heal(cluster->network);
    cluster_run_for(cluster, SECOND);
    assert_int_equal(account->receives, 0);
    assert_int_equal(node->counters.messages_malformed, MESSAGES);
}

/* Each client's chain goes twice round the ring from another node, and a node has room for about
 * two blocks, so every node is full of work for a neighbour that is full too. */
CASE(full_ring__turns_work_back_and_finishes_it_all)
{
    enum { CLIENTS = 8, COUNT = 200000, LAPS = 2 };
    struct cluster *ring = cluster_start((struct cluster_setup){
        .nodes = NODES, .clients = CLIENTS, .tenant_room_bytes = 128 * KIBIBYTE});
    static int32_t ones[COUNT];
    static struct sleet_step laps[CLIENTS][LAPS * NODES];
    struct sleet_chain chains[CLIENTS], *done;
    struct sleet_handle sums[NODES];
    for (size_t index = 0; index < COUNT; index++)
        ones[index] = 1;
    for (uint32_t node = 0; node < NODES; node++)
        sums[node] = cluster_allocate(ring, node, "sums", sizeof ones);
    for (size_t client = 0; client < CLIENTS; client++) {
        for (size_t step = 0; step < ARRAY_LENGTH(laps[0]); step++)
            laps[client][step] =
                (struct sleet_step){&sums[(client + step) % NODES],   0,         sizeof ones,
                                    .instruction = SLEET_STEP_UPDATE, SLEET_ADD, SLEET_INT32};
        chains[client] = CHAIN_OF(laps[client], .input = ones, .input_length = sizeof ones);
        assert_int_equal(
            sleet_chain_post(ring->machines[NODES + client].client, &chains[client], NULL), 0);
    }
    for (size_t client = 0; client < CLIENTS; client++)
        assert_int_equal(sleet_chain_wait(ring->machines[NODES + client].client, &done, -1, NULL),
                         0);
    for (uint32_t node = 0; node < NODES; node++) {
        const int32_t *sum = cluster_bytes(ring, node, &sums[node]);
        for (size_t index = 0; index < COUNT; index++)
            REQUIRE(sum[index] == CLIENTS * LAPS);
    }
    assert_true(CLUSTER_COUNT(ring, chains_returned) > 0);
    assert_in_range(sim_now_ns(ring->network), 0, 500 * MILLISECOND);
    cluster_end(ring);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_CLUSTER(chain__takes_five_hops_where_four_round_trips_take_eight),
        ON_CLUSTER(retry__after_a_lost_outcome_replays_every_step_with_its_value),
        ON_CLUSTER(retry__after_a_broken_hop_runs_only_the_rest),
        ON_CLUSTER(retry__through_a_node_that_has_restarted_fails_rather_than_repeat),
        ON_CLUSTER(chain__that_begins_after_restarts_runs_once),
        ON_CLUSTER(chains__that_follow_each_other_ask_for_no_session),
        ON_CLUSTER(retry__that_needs_a_shed_record_fails_though_other_chains_succeed),
        ON_CLUSTER(key__that_is_revoked_under_a_hop_leaves_the_outcome_unknown),
        ON_CLUSTER(address__that_leads_the_sender_to_another_node_is_named),
        ON_CLUSTER(session__that_a_node_has_ended_is_opened_again_unnoticed),
        ON_CLUSTER(handle__from_before_a_restart_without_a_file_says_so),
        ON_CLUSTER(sleet_memory_query__tells_a_restart_from_a_new_store),
        ON_CLUSTER(dead_node__is_named_and_stops_the_chain_there),
        ON_CLUSTER(forbidden_hop__fails_for_certain_and_names_both_ends),
        ON_CLUSTER(forbidden_hop__that_an_earlier_attempt_made_leaves_the_outcome_unknown),
        ON_CLUSTER(neighbours__that_do_not_answer_are_not_replaced_while_they_may_be_called),
        ON_CLUSTER(allocation__that_fails_anywhere_costs_a_retry_or_is_named),
        ON_CLUSTER(request__to_an_endpoint_that_is_no_memory_node_says_so),
        ON_CLUSTER(sweep__serves_others_while_one_sender_holds_every_standing_receive),
        ON_CLUSTER(sweep__gives_a_tenant_only_so_many_receives_and_loses_no_message),
        ON_CLUSTER(full_ring__turns_work_back_and_finishes_it_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
