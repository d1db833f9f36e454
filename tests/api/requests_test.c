/* Requests of remote.h that the call itself refuses, and structs of other releases' sizes. */
#include "remote_support.h"

#define assert_invalid(call) assert_int_equal(call, SLEET_ERROR_INVALID)

CASE(remote__null_arguments_are_invalid)
{
    struct target target = open_target(8);
    sleet_endpoint *client = target.pair.client;
    uint64_t word;
    const struct sleet_region *region = REGION(.buffer = &word, .length = 8, .flags = READ_WRITE);
    assert_invalid(sleet_region_register(NULL, region, &word));
    assert_invalid(sleet_region_register(client, NULL, &word));
    assert_invalid(sleet_region_register(client, region, NULL));
    assert_invalid(sleet_region_register(client, REGION(.length = 1, .flags = READ_WRITE), &word));
    assert_invalid(sleet_region_deregister(NULL, target.key));
    assert_invalid(sleet_write(NULL, target.pair.peer, target.key, 0, &word, 8, NULL));
    assert_invalid(sleet_read(NULL, target.pair.peer, target.key, 0, &word, 8, NULL));
    assert_invalid(sleet_flush(NULL, target.pair.peer, NULL));
    assert_invalid(sleet_post_write(client, NULL));
    assert_invalid(sleet_post_read(client, NULL));
    assert_invalid(sleet_post_atomic(client, NULL));
    assert_invalid(WRITE(target, .length = 1));
    assert_invalid(READ(target, .length = 1));
    expect_nothing(client);
}

CASE(remote__a_flag_that_does_not_apply_is_invalid)
{
    enum { COMMON = SLEET_FENCE | SLEET_MORE | SLEET_QUIET };
    struct target target = open_target(8);
    for (uint32_t flag = 1; flag; flag <<= 1) {
        if (!(flag & (COMMON | SLEET_COPY | SLEET_DATA)))
            assert_invalid(WRITE(target, .flags = flag));
        if (!(flag & COMMON))
            assert_invalid(READ(target, .flags = flag));
        if (!(flag & (COMMON | SLEET_DATA | SLEET_ORDERED)))
            assert_invalid(ADD(target, 1, .flags = flag));
        if (flag > SLEET_REGION_WATCHED)
            assert_invalid(sleet_region_register(
                target.pair.server, REGION(.buffer = target.memory, .length = 8, .flags = flag),
                &(uint64_t){0}));
    }
    assert_invalid(WRITE(target, .reserved = 1));
    assert_invalid(READ(target, .reserved = 1));
    assert_invalid(SEND(target.pair.client, .peer = target.pair.peer, .flags = SLEET_MANY));
    assert_invalid(RECEIVE(target.pair.client, .flags = SLEET_MATCHED));
    assert_invalid(RECEIVE(target.pair.client, .flags = SLEET_FENCE));
    expect_nothing(target.pair.client);
}

CASE(remote__an_unknown_peer_or_a_length_past_the_limit_is_refused)
{
    struct target target = open_target(8);
    assert_int_equal(WRITE(target, .buffer = "", .length = SIZE_MAX), SLEET_ERROR_LIMIT);
    assert_int_equal(READ(target, .buffer = target.memory, .length = SLEET_MAX_MESSAGE_BYTES + 1),
                     SLEET_ERROR_LIMIT);
    /* Its bytes wrap round to 8. */
    assert_int_equal(ATOMIC(target, .operands = "12345678", .count = (SIZE_MAX >> 3) + 2,
                            .function = SLEET_ADD, .type = SLEET_UINT64),
                     SLEET_ERROR_LIMIT);
    target.pair.peer = SLEET_ANY_PEER;
    assert_int_equal(WRITE(target, .length = 0), SLEET_ERROR_UNKNOWN_PEER);
    assert_int_equal(READ(target, .length = 0), SLEET_ERROR_UNKNOWN_PEER);
    assert_int_equal(ADD(target, 1, .flags = 0), SLEET_ERROR_UNKNOWN_PEER);
    assert_int_equal(sleet_flush(target.pair.client, SLEET_ANY_PEER, NULL),
                     SLEET_ERROR_UNKNOWN_PEER);
    expect_nothing(target.pair.client);
}

CASE(sleet_post_atomic__a_function_needs_its_type_and_its_arrays)
{
    static const uint16_t PAIRS[][2] = {{0, SLEET_UINT8},
                                        {SLEET_SWAP_MASKED + 1, SLEET_UINT8},
                                        {256 + SLEET_ADD, SLEET_UINT8},
                                        {SLEET_ADD, 0},
                                        {SLEET_ADD, SLEET_FLOAT64 + 1},
                                        {SLEET_ADD, 256 + SLEET_UINT8},
                                        {SLEET_AND, SLEET_FLOAT32},
                                        {SLEET_OR, SLEET_FLOAT64},
                                        {SLEET_XOR, SLEET_FLOAT32},
                                        {SLEET_SWAP_MASKED, SLEET_FLOAT64}};
    struct target target = open_target(8);
    uint64_t word = 1;
    for (size_t index = 0; index < ARRAY_LENGTH(PAIRS); index++)
        assert_invalid(ATOMIC(target, .operands = &word, .comparands = &word, .result = &word,
                              .count = 1, .function = PAIRS[index][0], .type = PAIRS[index][1]));
    assert_invalid(ATOMIC(target, .count = 1, .function = SLEET_LOAD, .type = SLEET_UINT8));
    assert_invalid(ATOMIC(target, .count = 1, .function = SLEET_ADD, .type = SLEET_UINT8));
    for (unsigned function = SLEET_SWAP_IF_EQUAL; function <= SLEET_SWAP_MASKED; function++)
        assert_invalid(ATOMIC(target, .operands = &word, .count = 1, .function = function,
                              .type = SLEET_UINT8));
    expect_nothing(target.pair.client);
    assert_int_equal(word_at(target, 0), 0);
}

CASE(remote__copies_for_an_absent_peer_are_bounded)
{
    struct target target = {.pair.client = open_endpoint("linger=0")};
    target.pair.peer = add_by_address(target.pair.client, own_address());
    const uint8_t *bytes = new_buffer(SLEET_MAX_COPY_BYTES);
    int status = SLEET_OK;
    for (int count = 0; count < 2000 && status == SLEET_OK; count++)
        status = ATOMIC(target, .operands = bytes, .count = SLEET_MAX_ATOMIC_BYTES,
                        .flags = SLEET_QUIET, .function = SLEET_ADD, .type = SLEET_UINT8);
    assert_int_equal(status, SLEET_ERROR_AGAIN);
    assert_int_equal(
        WRITE(target, .buffer = bytes, .length = SLEET_MAX_COPY_BYTES, .flags = SLEET_COPY),
        SLEET_ERROR_AGAIN);
}

/* The struct in a block of just that size, with any new bytes set to `added`. */
static void *resized(const void *request, size_t size, uint8_t added)
{
    size_t known = *(const size_t *)request;
    size_t *copy = memset(new_buffer(size), added, size);
    memcpy(copy, request, size < known ? size : known);
    *copy = size;
    return copy;
}

CASE(remote__requests_from_a_newer_header)
{
    struct target target = open_target(8);
    sleet_endpoint *client = target.pair.client;
    sleet_peer peer = target.pair.peer;
    const void *region = REGION(.buffer = target.memory, .length = 8, .flags = READ_WRITE);
    const void *write = SIZED(sleet_write_request, .peer = peer, .key = target.key);
    const void *read = SIZED(sleet_read_request, .peer = peer, .key = target.key);
    const void *atomic =
        SIZED(sleet_atomic_request, .peer = peer, .key = target.key, .operands = "", .count = 1,
              .function = SLEET_ADD, .type = SLEET_INT8);
    static const int FORMS[][3] = {
        {200, 1, SLEET_ERROR_INVALID}, {40, 0, SLEET_ERROR_INVALID}, {200, 0, SLEET_OK}};
    for (size_t index = 0; index < ARRAY_LENGTH(FORMS); index++) {
        size_t size = (size_t)FORMS[index][0];
        uint8_t added = (uint8_t)FORMS[index][1];
        int status = FORMS[index][2];
        assert_int_equal(
            sleet_region_register(client, resized(region, size, added), &(uint64_t){0}), status);
        assert_int_equal(sleet_post_write(client, resized(write, size, added)), status);
        assert_int_equal(sleet_post_read(client, resized(read, size, added)), status);
        assert_int_equal(sleet_post_atomic(client, resized(atomic, size, added)), status);
    }
    for (int count = 0; count < 3; count++)
        assert_ok(next_completion(target).status);
}

/* Programs that were built against release 0.1 have these sizes in them. */
CASE(structs__of_the_first_release_still_work)
{
    enum { SEND_BYTES = 64, RECEIVE_BYTES = 72, STATUS_BYTES = 96, COMPLETION_BYTES = 64 };
    assert_int_equal(sizeof(struct sleet_completion), COMPLETION_BYTES);
    struct pair pair = connect_pair("");
    const void *send =
        SIZED(sleet_send_request, .peer = pair.peer, .buffer = "abc", .length = 3, .channel = 1);
    assert_ok(sleet_post_send(pair.client, resized(send, SEND_BYTES, 0)));
    expect(pair.client, SLEET_SEND, SLEET_OK);

    char bytes[4] = "";
    const struct sleet_receive_request *receive =
        resized(RECEIVE_REQUEST(.buffer = bytes, .length = 3, .channel = 1), RECEIVE_BYTES, 0);
    assert_ok(sleet_peek(pair.server, receive, &(struct sleet_completion){0}));
    assert_ok(sleet_post_receive(pair.server, receive));
    expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    assert_string_equal(bytes, "abc");

    struct sleet_peer_status status = {.size = STATUS_BYTES, .tenant = 77, .shares_memory = 77};
    assert_ok(sleet_peer_query(pair.client, pair.peer, &status));
    assert_true(status.size == STATUS_BYTES && status.connected == 1);
    assert_true(status.tenant == 77 && status.shares_memory == 77);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(remote__null_arguments_are_invalid),
        API_TEST(remote__a_flag_that_does_not_apply_is_invalid),
        API_TEST(remote__an_unknown_peer_or_a_length_past_the_limit_is_refused),
        API_TEST(sleet_post_atomic__a_function_needs_its_type_and_its_arrays),
        API_TEST(remote__copies_for_an_absent_peer_are_bounded),
        API_TEST(remote__requests_from_a_newer_header),
        API_TEST(structs__of_the_first_release_still_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
