/* A client on a real endpoint, with a node that the test's own thread serves. */
#include "cluster.h"

#include "memory/node/state.h"

#include <sys/wait.h>
#include <unistd.h>

enum { CHAINS = 100 };

static sleet_endpoint *endpoint;
static struct store *store;
static struct memory_node *node;
static sleet_memory *client;
static struct sleet_handle handle;

static int set_up(void **state __attribute__((unused)))
{
    sleet_options *options = sleet_options_new();
    REQUIRE(sleet_options_set(options, "listen", "127.0.0.1:0", NULL) == SLEET_OK);
    REQUIRE(sleet_options_set(options, "timeout", "100s", NULL) == SLEET_OK);
    REQUIRE(sleet_open(options, &endpoint, NULL) == SLEET_OK);
    REQUIRE(sleet_memory_open(options, &client, NULL) == SLEET_OK);
    sleet_options_free(options);
    struct conduit conduit = conduit_of_endpoint(endpoint);
    const struct stored_region *region;
    REQUIRE(store_open(&(struct store_setup){.capacity_bytes = MEBIBYTE}, conduit, &store, NULL) ==
            SLEET_OK);
    REQUIRE(store_attach(store, 0, 1, MEBIBYTE) == SLEET_OK);
    REQUIRE(store_allocate(store, 0, "counter", 8, &region) == SLEET_OK);
    handle = (struct sleet_handle){.key = region->key, .length = region->length};
    sleet_endpoint_name(endpoint, &handle.node);
    return memory_node_create(&(struct memory_node_setup){conduit, store, .seed = 1}, &node);
}

static int tear_down(void **state __attribute__((unused)))
{
    sleet_memory_close(client);
    sleet_close(endpoint);
    memory_node_destroy(node);
    store_close(store);
    return 0;
}

static void serve(void)
{
    struct sleet_completion completion;
    if (sleet_wait(endpoint, &completion, 1, 1) == 1)
        memory_node_complete(node, &completion);
}

/* As for a program that posts, computes for a long while, and only then waits. */
CASE(timers__are_not_believed_while_outcomes_wait_for_a_receive)
{
    struct sleet_step steps[] = {{&handle, 0, 8, 1, .instruction = SLEET_STEP_FETCH_ADD}};
    struct sleet_chain chains[1 + CHAINS];
    for (size_t index = 0; index < ARRAY_LENGTH(chains); index++)
        chains[index] = CHAIN_OF(steps);
    assert_int_equal(sleet_chain_post(client, chains, NULL), SLEET_OK);
    for (; client->unfinished_jobs || !list_is_empty(&client->calls); serve())
        client_work(client, 0);

    client->window = CHAINS;
    for (size_t index = 1; index <= CHAINS; index++)
        assert_int_equal(sleet_chain_post(client, &chains[index], NULL), SLEET_OK);
    const struct account *account = map_get(&node->accounts, 0);
    while (node->counters.steps_run <= CHAINS || account->sending_bytes)
        serve();
    client->due_ns = 0;
    for (size_t slot = 0; slot < CHAIN_SLOTS; slot++)
        client->blocks[slot].due_ns = 0;
    client_work(client, 0);
    assert_int_equal(client->unfinished_jobs, 0);
    assert_true(list_is_empty(&client->calls));
}

static bool child_sees_them_fail(size_t count)
{
    struct sleet_chain *done;
    while (sleet_chain_wait(client, &done, -1, NULL) == SLEET_ERROR_FORKED && done)
        count--;
    bool refuses = sleet_memory_flush(client, &handle, NULL) == SLEET_ERROR_FORKED;
    sleet_memory_close(client);
    return !count && refuses;
}

CASE(chains__that_a_child_inherits_fail_there_and_go_on_in_the_parent)
{
    uint64_t word;
    struct sleet_step read[] = {{&handle, 0, 8, .instruction = SLEET_STEP_READ}};
    struct sleet_step add[] = {{&handle, 0, 8, 1, .instruction = SLEET_STEP_FETCH_ADD}};
    struct sleet_chain chains[1 + CHAINS] = {CHAIN_OF(read, .output = &word, .output_room = 8)};
    for (size_t index = 0; index < ARRAY_LENGTH(chains); index++) {
        chains[index] = index ? CHAIN_OF(add) : chains[0];
        assert_int_equal(sleet_chain_post(client, &chains[index], NULL), SLEET_OK);
    }
    pid_t child = fork();
    if (!child) {
        alarm(100);
        _exit(!child_sees_them_fail(ARRAY_LENGTH(chains)));
    }
    int outcome;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
    for (; client->unfinished_jobs; serve())
        client_work(client, 0);
    for (struct sleet_chain *done; !list_is_empty(&client->finished);)
        assert_int_equal(sleet_chain_wait(client, &done, 0, NULL), SLEET_OK);
    assert_int_equal(node->counters.steps_run, CHAINS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_CLUSTER(timers__are_not_believed_while_outcomes_wait_for_a_receive),
        ON_CLUSTER(chains__that_a_child_inherits_fail_there_and_go_on_in_the_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
