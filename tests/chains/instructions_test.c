/* The catalogue and each instruction on a healthy network, and what a node refuses. */
#include "cluster.h"

#include <stdio.h>

static struct cluster *cluster;
static struct sleet_handle regions[3];

enum { REGION_BYTES = 3 * 1024 * 1024 + 8 };

static int set_up(void **state __attribute__((unused)))
{
    cluster = cluster_start((struct cluster_setup){.nodes = ARRAY_LENGTH(regions)});
    for (uint32_t node = 0; node < ARRAY_LENGTH(regions); node++)
        regions[node] = cluster_allocate(cluster, node, "region", REGION_BYTES);
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    cluster_end(cluster);
    return 0;
}

static void *bytes_of(uint32_t node)
{
    return cluster_bytes(cluster, node, &regions[node]);
}

static int run(struct sleet_chain *chain)
{
    return sleet_chain_run(cluster->client, chain, &cluster->error);
}

static void assert_untouched(uint32_t node)
{
    static uint8_t zeros[REGION_BYTES];
    assert_true(memcmp(bytes_of(node), zeros, sizeof zeros) == 0);
}

static int note_name(void *context, const char *name, const struct sleet_handle *handle)
{
    unsigned *count = context;
    char wanted[SLEET_MAX_REGION_NAME_BYTES + 1];
    snprintf(wanted, sizeof wanted, "many/%0250u", *count);
    assert_string_equal(name, wanted);
    assert_int_equal(handle->length, (*count)++);
    return sleet_memory_free(cluster->client, handle, NULL);
}

CASE(sleet_memory_list__pages_in_order_while_the_visitor_frees)
{
    char name[SLEET_MAX_REGION_NAME_BYTES + 1];
    for (unsigned index = 200; index--;) {
        snprintf(name, sizeof name, "many/%0250u", index);
        cluster_allocate(cluster, 0, name, index);
    }
    cluster_allocate(cluster, 0, "many", 1);
    unsigned count = 0;
    const char *node = cluster->machines[0].address;
    assert_int_equal(sleet_memory_list(cluster->client, node, "many/", note_name, &count, NULL), 0);
    assert_int_equal(count, 200);
    struct sleet_memory_status status = {.size = sizeof status};
    assert_int_equal(sleet_memory_query(cluster->client, node, &status, NULL), SLEET_OK);
    assert_int_equal(status.regions, 2);
    status.size = 0;
    assert_int_equal(sleet_memory_query(cluster->client, node, &status, &cluster->error),
                     SLEET_ERROR_INVALID);
    assert_contains(cluster->error.reason, "size");
}

CASE(sleet_memory_allocate__names_each_refusal)
{
    struct sleet_handle handle;
    const char *node = cluster->machines[1].address;
    struct sleet_error *error = &cluster->error;
    char too_long[SLEET_MAX_REGION_NAME_BYTES + 2] = "";
    memset(too_long, 'x', sizeof too_long - 1);
    const struct {
        const char *name;
        uint64_t length;
        int status;
        const char *words;
    } cases[] = {{"region", 1, SLEET_ERROR_EXISTS, "'region' on 10.0.0.2:7000"},
                 {"huge\n", UINT64_MAX, SLEET_ERROR_QUOTA, "'huge?' on 10.0.0.2:7000: the quota"},
                 {"", 1, SLEET_ERROR_INVALID, "name is missing"},
                 {too_long, 1, SLEET_ERROR_LIMIT, "255 bytes"}};
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        assert_int_equal(sleet_memory_allocate(cluster->client, node, cases[index].name,
                                               cases[index].length, &handle, error),
                         cases[index].status);
        assert_contains(error->reason, cases[index].words);
    }
    assert_int_equal(sleet_memory_look_up(cluster->client, node, "regio", &handle, error),
                     SLEET_ERROR_NOT_FOUND);
}

CASE(sleet_memory_rename__replaces_only_the_region_that_was_expected)
{
    sleet_memory *client = cluster->client;
    struct sleet_handle draft = cluster_allocate(cluster, 0, "draft", 8);
    struct sleet_handle other = cluster_allocate(cluster, 0, "other", 8);
    struct sleet_handle found;
    assert_int_equal(sleet_memory_rename(client, &draft, "region", NULL, NULL), SLEET_ERROR_EXISTS);
    assert_int_equal(sleet_memory_rename(client, &draft, "region", &other, NULL),
                     SLEET_ERROR_EXISTS);
    assert_int_equal(sleet_memory_rename(client, &draft, "unused", &other, &cluster->error),
                     SLEET_ERROR_EXISTS);
    assert_contains(cluster->error.reason, "the region to be replaced does not have that name");
    assert_int_equal(sleet_memory_rename(client, &draft, "region", regions, NULL), SLEET_OK);
    assert_int_equal(client_free_named(client, &draft, "draft", NULL), SLEET_ERROR_NOT_FOUND);
    assert_int_equal(client_free_named(client, &draft, "other", &cluster->error),
                     SLEET_ERROR_NOT_FOUND);
    assert_contains(cluster->error.reason, "the region does not have that name");
    assert_int_equal(
        sleet_memory_look_up(client, cluster->machines[0].address, "region", &found, NULL),
        SLEET_OK);
    assert_memory_equal(&found, &draft, sizeof found);
    assert_int_equal(sleet_memory_flush(client, regions, NULL), SLEET_ERROR_NO_REGION);
    assert_int_equal(client_free_named(client, &draft, "region", NULL), SLEET_OK);
}

CASE(sleet_memory_copy__goes_from_node_to_node_and_not_through_the_client)
{
    static uint8_t sent[REGION_BYTES - 5], got[sizeof sent];
    draw_bytes(&(uint64_t){1}, sent, sizeof sent);
    sleet_memory *client = cluster->client;
    assert_int_equal(sleet_memory_write(client, &regions[0], 1, sent, sizeof sent, NULL), SLEET_OK);
    sim_reset_statistics(cluster->network);
    assert_int_equal(sleet_memory_copy(client, &regions[2], 4, regions, 1, sizeof sent, NULL), 0);
    assert_in_range(sim_statistics(cluster->network, sim_edge(3, 0, SIM_BOTH)).bytes, 1,
                    sizeof sent / 20);
    assert_int_equal(sleet_memory_read(client, &regions[2], 4, got, sizeof got, NULL), SLEET_OK);
    assert_true(memcmp(got, sent, sizeof sent) == 0);
}

CASE(sleet_memory_copy__overlaps_only_within_one_block)
{
    memcpy(bytes_of(0), "abcdef", 6);
    assert_int_equal(sleet_memory_copy(cluster->client, regions, 2, regions, 0, 4, NULL), SLEET_OK);
    assert_int_equal(sleet_memory_copy(cluster->client, regions, 2, regions, 0, MEBIBYTE, NULL),
                     SLEET_ERROR_INVALID);
    assert_memory_equal(bytes_of(0), "ababcd", 6);
}

CASE(fill__keeps_its_pattern_across_blocks_and_stays_in_its_range)
{
    struct sleet_step steps[] = {{regions, 3, REGION_BYTES - 6, UINT64_C(0x0807060504030201),
                                  .instruction = SLEET_STEP_FILL}};
    assert_int_equal(run(&CHAIN_OF(steps)), SLEET_OK);
    const uint8_t *bytes = bytes_of(0);
    for (size_t index = 0; index < REGION_BYTES; index++)
        REQUIRE(bytes[index] == (index < 3 || index >= REGION_BYTES - 3 ? 0 : (index - 3) % 8 + 1));
}

CASE(atomics__give_the_old_values_in_the_order_of_the_steps)
{
    struct sleet_step steps[] = {
        {&regions[0], 8, 8, UINT64_MAX, .instruction = SLEET_STEP_FETCH_ADD},
        {&regions[1], 4, 4, 7, 0, .instruction = SLEET_STEP_COMPARE_SWAP},
        {&regions[0], 8, 4, 3, .instruction = SLEET_STEP_FETCH_ADD},
        {&regions[1], 4, 4, 9, 6, .instruction = SLEET_STEP_COMPARE_SWAP},
        {&regions[1], 0, 8, 5, UINT64_C(7) << 32, .instruction = SLEET_STEP_COMPARE_SWAP}};
    struct sleet_chain chain = CHAIN_OF(steps);
    assert_int_equal(run(&chain), SLEET_OK);
    const uint64_t values[] = {0, 0, UINT32_MAX, 7, UINT64_C(7) << 32};
    for (size_t index = 0; index < ARRAY_LENGTH(steps); index++)
        assert_int_equal(steps[index].value, values[index]);
    assert_int_equal(chain.steps_done, ARRAY_LENGTH(steps));
    assert_bytes((uint8_t *)bytes_of(0) + 8, 8, "02000000 ffffffff");
    assert_bytes(bytes_of(1), 8, "05000000 00000000");
}

CASE(hash__is_sha_256_and_can_be_stored_by_the_next_node)
{
    uint8_t digest[SLEET_HASH_BYTES];
    memcpy(bytes_of(0), ".abc", 4);
    struct sleet_step steps[] = {{&regions[0], 1, 3, .instruction = SLEET_STEP_HASH},
                                 {&regions[1], 0, sizeof digest, .instruction = SLEET_STEP_WRITE}};
    struct sleet_chain chain = CHAIN_OF(steps, .output = digest, .output_room = sizeof digest);
    assert_int_equal(run(&chain), SLEET_OK);
    assert_bytes(digest, chain.output_length,
                 "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_memory_equal(bytes_of(1), digest, sizeof digest);
}

CASE(reduce_and_update__take_their_operands_in_the_stated_order)
{
    enum { COUNT = 100003 };
    static int32_t input[COUNT], output[COUNT];
    int32_t *first = bytes_of(0), *second = bytes_of(1);
    for (int32_t index = 0; index < COUNT; index++) {
        input[index] = 5 * index;
        first[index] = index;
        second[index] = 1;
    }
    struct sleet_step steps[] = {{&regions[0], 0, sizeof input, .instruction = SLEET_STEP_REDUCE,
                                  SLEET_SUBTRACT, SLEET_INT32},
                                 {&regions[1], 0, sizeof input, .instruction = SLEET_STEP_UPDATE,
                                  SLEET_SUBTRACT, SLEET_INT32}};
    struct sleet_chain chain = CHAIN_OF(steps, .input = input, sizeof input, output, sizeof output);
    assert_int_equal(run(&chain), SLEET_OK);
    assert_int_equal(chain.output_length, sizeof output);
    for (int32_t index = 0; index < COUNT; index++)
        REQUIRE(first[index] == index && second[index] == 1 - 4 * index &&
                output[index] == 4 * index);
}

static int append_memory(struct sleet_plugin_call *call)
{
    if (call->operand)
        return (int)call->operand;
    memcpy((char *)call->payload + call->payload_length, call->memory, call->memory_length);
    call->payload_length += call->memory_length;
    call->value = call->payload_length;
    return SLEET_OK;
}

CASE(plugin__changes_the_payload_and_its_failure_ends_the_chain)
{
    static const struct sleet_plugin_instruction APPEND = {"append", append_memory};
    char text[8] = "";
    for (uint32_t node = 0; node < 2; node++)
        assert_int_equal(memory_node_add_instruction(cluster->machines[node].node, &APPEND), 0);
    assert_int_equal(memory_node_add_instruction(cluster->machines[0].node, &APPEND),
                     SLEET_ERROR_EXISTS);
    memcpy(bytes_of(0), "le", 2);
    memcpy(bytes_of(1), "et", 2);
    struct sleet_step steps[] = {
        {&regions[0], 0, 2, .plugin = "append", .instruction = SLEET_STEP_PLUGIN},
        {&regions[1], 0, 2, .plugin = "append", .instruction = SLEET_STEP_PLUGIN}};
    struct sleet_chain chain = CHAIN_OF(steps, .input = "s", 1, text, sizeof text);
    assert_int_equal(run(&chain), SLEET_OK);
    assert_string_equal(text, "sleet");
    assert_int_equal(steps[0].value, 3);
    chain.output_room = 4;
    assert_int_equal(run(&chain), SLEET_ERROR_TRUNCATED);
    assert_int_equal(chain.steps_done, 2);
    steps[1].operand = (uint64_t)SLEET_ERROR_DAMAGED;
    assert_int_equal(run(&chain), SLEET_ERROR_DAMAGED);
    assert_contains(cluster->error.reason, "step 1, append on 10.0.0.2:7000");
    assert_int_equal(chain.steps_done, 1);
    steps[1].operand = (uint64_t)SLEET_ERROR_AGAIN;
    assert_int_equal(run(&chain), SLEET_ERROR_INVALID);
}

static int widen_payload(struct sleet_plugin_call *call)
{
    call->payload_length = SLEET_MAX_PAYLOAD_BYTES;
    return SLEET_OK;
}

CASE(plugin__that_leaves_a_gap_in_its_output_shows_nothing_of_earlier_messages)
{
    static const struct sleet_plugin_instruction WIDEN = {"widen", widen_payload};
    assert_int_equal(memory_node_add_instruction(cluster->machines[0].node, &WIDEN), SLEET_OK);
    memset(bytes_of(0), 's', REGION_BYTES);
    struct sleet_step read[] = {{regions, 0, REGION_BYTES, .instruction = SLEET_STEP_READ}};
    for (int round = 0; round < 3; round++)
        assert_int_equal(run(&CHAIN_OF(read)), SLEET_OK);
    struct sleet_step steps[] = {
        {&regions[0], .plugin = "widen", .instruction = SLEET_STEP_PLUGIN},
        {&regions[1], 0, SLEET_MAX_PAYLOAD_BYTES, .instruction = SLEET_STEP_WRITE}};
    assert_int_equal(run(&CHAIN_OF(steps)), SLEET_OK);
    assert_untouched(1);
}

/* A handle that claims too much gets past the client's own check, and so tests the node's. */
CASE(sleet_chain_run__a_wrong_later_step_changes_nothing_on_its_node)
{
    struct sleet_handle longer = regions[0], missing = regions[0], elsewhere = regions[1];
    longer.length = UINT64_MAX;
    missing.key++;
    elsewhere.node = regions[0].node;
    const struct {
        struct sleet_step step;
        int status;
    } cases[] = {
        {{&longer, REGION_BYTES - 7, 8, .instruction = SLEET_STEP_FILL}, SLEET_ERROR_OUT_OF_RANGE},
        {{&longer, UINT64_MAX - 8, 8, .instruction = SLEET_STEP_READ}, SLEET_ERROR_OUT_OF_RANGE},
        {{regions, UINT64_MAX, 2, .instruction = SLEET_STEP_READ}, SLEET_ERROR_OUT_OF_RANGE},
        {{&missing, 0, 8, .instruction = SLEET_STEP_READ}, SLEET_ERROR_NO_REGION},
        {{&elsewhere, 0, 8, .instruction = SLEET_STEP_READ}, SLEET_ERROR_NO_REGION},
        {{regions, .plugin = "absent", .instruction = SLEET_STEP_PLUGIN}, SLEET_ERROR_INSTRUCTION},
        {{regions, .instruction = 99}, SLEET_ERROR_INSTRUCTION},
        {{regions, .instruction = 256 + SLEET_STEP_READ}, SLEET_ERROR_INSTRUCTION},
        {{regions, .instruction = SLEET_STEP_UPDATE, SLEET_XOR, SLEET_FLOAT32},
         SLEET_ERROR_INSTRUCTION},
        {{regions, 4, 8, .instruction = SLEET_STEP_FETCH_ADD}, SLEET_ERROR_MISALIGNED},
        {{regions, 0, 2, .instruction = SLEET_STEP_FETCH_ADD}, SLEET_ERROR_INVALID},
        {{regions, 0, 8, .instruction = SLEET_STEP_WRITE}, SLEET_ERROR_INVALID},
        {{regions, 0, MEBIBYTE, .instruction = SLEET_STEP_READ}, SLEET_ERROR_LIMIT},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        struct sleet_step steps[] = {{&regions[0], 0, 8, 1, .instruction = SLEET_STEP_FETCH_ADD},
                                     {&regions[1], 0, 8, 1, .instruction = SLEET_STEP_FETCH_ADD},
                                     cases[index].step};
        struct sleet_chain chain = CHAIN_OF(steps);
        assert_int_equal(run(&chain), cases[index].status);
        assert_int_equal(chain.failed_step, 2);
        assert_int_equal(chain.steps_done, 0);
        assert_contains(cluster->error.reason, "step 2, ");
        assert_contains(cluster->error.reason, " on 10.0.0.1:7000: ");
    }
    assert_untouched(0);
    assert_untouched(1);
}

CASE(sleet_chain_run__a_long_range_that_ends_outside_changes_no_block)
{
    struct sleet_handle longer = regions[0];
    longer.length *= 2;
    struct sleet_step steps[] = {{&longer, 0, REGION_BYTES + 1, 1, .instruction = SLEET_STEP_FILL}};
    assert_int_equal(run(&CHAIN_OF(steps)), SLEET_ERROR_OUT_OF_RANGE);
    assert_untouched(0);
}

CASE(sleet_chain_run__takes_the_longest_chain_and_refuses_a_longer_one)
{
    struct sleet_step steps[SLEET_MAX_STEPS + 1];
    for (size_t index = 0; index < ARRAY_LENGTH(steps); index++)
        steps[index] =
            (struct sleet_step){&regions[index % 3], 0, 8, 1, .instruction = SLEET_STEP_FETCH_ADD};
    struct sleet_chain chain = CHAIN_OF(steps);
    assert_int_equal(run(&chain), SLEET_ERROR_LIMIT);
    assert_contains(cluster->error.reason, "too long");
    assert_untouched(0);
    chain.step_count--;
    assert_int_equal(run(&chain), SLEET_OK);
    for (size_t index = 0; index < chain.step_count; index++)
        assert_int_equal(steps[index].value, index / 3);
}

CASE(sleet_chain_wait__gives_each_chain_once_and_then_has_none)
{
    struct sleet_step steps[] = {{regions, 0, 8, 1, .instruction = SLEET_STEP_FETCH_ADD}};
    static struct sleet_chain chains[1000];
    for (size_t index = 0; index < ARRAY_LENGTH(chains); index++) {
        chains[index] = CHAIN_OF(steps, .context = chains);
        assert_int_equal(sleet_chain_post(cluster->client, &chains[index], NULL), SLEET_OK);
    }
    struct sleet_chain *done;
    assert_int_equal(sleet_chain_wait(cluster->client, &done, 0, NULL), SLEET_ERROR_AGAIN);
    for (size_t index = 0; index < ARRAY_LENGTH(chains); index++) {
        REQUIRE(sleet_chain_wait(cluster->client, &done, -1, NULL) == SLEET_OK && done->context);
        done->context = NULL;
    }
    assert_int_equal(sleet_chain_wait(cluster->client, &done, -1, NULL), SLEET_ERROR_AGAIN);
    assert_null(done);
    assert_int_equal(*(uint64_t *)bytes_of(0), ARRAY_LENGTH(chains));
}

/* The bytes below are the released layout. */
CASE(chain_read__reads_the_stored_sample)
{
    static const char SAMPLE[] =
        "01 03 01 01 00 00 0002 0000000000000009 000000000000c000 00000004 0000 0000"
        "1122334455667789 5301 1d6e 0000000000000000 04c0000201"
        "000000000000000000000000000000000000000000000000000000000000000000000000000000"
        "00 07 03 09 a1b2c3d4 0000000000000abc 0000000000000010 0000000000100000"
        "0000000000000002 0000000000000003 0000803f";
    uint8_t bytes[256], written[sizeof bytes];
    char address[ADDRESS_TEXT_BYTES];
    struct chain_message message;
    size_t length = bytes_from_hex(bytes, SAMPLE);
    REQUIRE(chain_read(bytes, length, &message));
    const struct chain_header *header = &message.header;
    const struct chain_step *step = message.steps;
    assert_true(header->state == CHAIN_GOING && header->slot == 2 && header->sequence == 9);
    assert_true(header->flags == (CHAIN_WANTS_OUTPUT | CHAIN_SLICED));
    assert_true(header->slice_offset == 49152 && header->slice_length == 4);
    assert_int_equal(message.nodes->session, UINT64_C(0x1122334455667789));
    assert_int_equal(sleet_name_format(&message.nodes->name, address), SLEET_OK);
    assert_string_equal(address, "192.0.2.1:7534");
    assert_true(step->instruction == SLEET_STEP_REDUCE && step->function == SLEET_ADD);
    assert_true(step->type == SLEET_FLOAT32 && step->plugin == 0xa1b2c3d4 && step->key == 0xabc);
    assert_true(step->offset == 16 && step->length == MEBIBYTE);
    assert_true(step->operand == 2 && step->comparand == 3 && message.payload_length == 4);
    chain_write(written, header, message.nodes, message.steps);
    assert_memory_equal(written, bytes, length - 4);
    assert_int_equal(plugin_code("123456789"), 0xe3069283);
}

CASE(request_read__reads_the_stored_samples)
{
    uint8_t bytes[64];
    struct request request;
    struct reader reader = reader_over(
        bytes, bytes_from_hex(bytes, "07 0000000000000005 0000000000000006 02 6162 01 63"));
    REQUIRE(request_read(&reader, &request));
    assert_true(request.verb == VERB_REPLACE && request.key == 5 && request.argument == 6);
    assert_true(strcmp(request.name, "ab") == 0 && strcmp(request.after, "c") == 0);
    struct entry entry;
    reader =
        reader_over(bytes, bytes_from_hex(bytes, "001b 0000000000000005 0000000000001000 01 78"));
    assert_int_equal(answer_read_status(&reader), SLEET_ERROR_QUOTA);
    REQUIRE(entry_read(&reader, &entry));
    assert_true(entry.key == 5 && entry.length == 4096 && strcmp(entry.name, "x") == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_CLUSTER(sleet_memory_list__pages_in_order_while_the_visitor_frees),
        ON_CLUSTER(sleet_memory_allocate__names_each_refusal),
        ON_CLUSTER(sleet_memory_rename__replaces_only_the_region_that_was_expected),
        ON_CLUSTER(sleet_memory_copy__goes_from_node_to_node_and_not_through_the_client),
        ON_CLUSTER(sleet_memory_copy__overlaps_only_within_one_block),
        ON_CLUSTER(fill__keeps_its_pattern_across_blocks_and_stays_in_its_range),
        ON_CLUSTER(atomics__give_the_old_values_in_the_order_of_the_steps),
        ON_CLUSTER(hash__is_sha_256_and_can_be_stored_by_the_next_node),
        ON_CLUSTER(reduce_and_update__take_their_operands_in_the_stated_order),
        ON_CLUSTER(plugin__changes_the_payload_and_its_failure_ends_the_chain),
        ON_CLUSTER(plugin__that_leaves_a_gap_in_its_output_shows_nothing_of_earlier_messages),
        ON_CLUSTER(sleet_chain_run__a_wrong_later_step_changes_nothing_on_its_node),
        ON_CLUSTER(sleet_chain_run__a_long_range_that_ends_outside_changes_no_block),
        ON_CLUSTER(sleet_chain_run__takes_the_longest_chain_and_refuses_a_longer_one),
        ON_CLUSTER(sleet_chain_wait__gives_each_chain_once_and_then_has_none),
        ON_CLUSTER(chain_read__reads_the_stored_sample),
        ON_CLUSTER(request_read__reads_the_stored_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
