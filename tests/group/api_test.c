/* The public calls, on real endpoints on loopback, with a thread for each member. */
#include "model.h"
#include "suites.h"

#include <pthread.h>

enum { MEMBERS = 3, PATIENCE_MS = 60000 };

static const size_t COUNTS[] = {0, 2, 1000, 100001};

struct runner {
    pthread_t thread;
    sleet_group *group;
    uint32_t rank;
    int status;
    struct sleet_error error;
    uint32_t exact; /* results */
};

static int open_member(const char *shared_memory, const char *address, uint32_t rank, uint32_t size,
                       sleet_group **group, struct sleet_error *error)
{
    sleet_options *options = sleet_options_new();
    assert_int_equal(sleet_options_set(options, "listen", "127.0.0.1:0", NULL), SLEET_OK);
    assert_int_equal(sleet_options_set(options, "shared-memory", shared_memory, NULL), SLEET_OK);
    int status = sleet_group_open(options, address, rank, size, group, error);
    sleet_options_free(options);
    return status;
}

static void run_members(const char *shared_memory, void *(*body)(void *runner),
                        struct runner runners[MEMBERS])
{
    char address[SLEET_ADDRESS_TEXT_BYTES] = "127.0.0.1:0";
    for (uint32_t rank = 0; rank < MEMBERS; rank++) {
        struct sleet_name name;
        runners[rank] = (struct runner){.rank = rank};
        REQUIRE(!open_member(shared_memory, address, rank, MEMBERS, &runners[rank].group, NULL));
        sleet_group_name(runners[0].group, &name);
        REQUIRE(!sleet_name_format(&name, address));
    }
    for (uint32_t rank = 0; rank < MEMBERS; rank++)
        REQUIRE(!pthread_create(&runners[rank].thread, NULL, body, &runners[rank]));
    for (uint32_t rank = 0; rank < MEMBERS; rank++)
        pthread_join(runners[rank].thread, NULL);
}

static int make(sleet_group *group, const struct call *call, struct sleet_error *error)
{
    const struct terms *terms = &call->terms;
    if (terms->kind == CALL_ALLGATHER)
        return sleet_group_allgather(group, call->input, call->output, terms->count, terms->type,
                                     error);
    if (terms->kind == CALL_BROADCAST)
        return sleet_group_broadcast(group, call->input, call->output, terms->count, terms->type,
                                     terms->root, error);
    return (terms->kind == CALL_ALLREDUCE ? sleet_group_allreduce : sleet_group_reduce_scatter)(
        group, call->input, call->output, terms->count, terms->type, terms->function, error);
}

static void try(struct runner *runner, unsigned kind, size_t count, bool in_place)
{
    struct terms terms = {count, kind, SLEET_FLOAT32, 0, kind == CALL_BROADCAST ? 1 : 0};
    terms.function = terms_reduce(&terms) ? SLEET_ADD : 0;
    struct model_call call = model_prepare(count, runner->rank, MEMBERS, &terms, in_place);
    uint8_t *result = model_result(count, MEMBERS, &terms);
    runner->status = make(runner->group, &call.call, &runner->error);
    runner->exact += runner->status == SLEET_OK && model_output_is(&call, result);
    model_release(&call);
    free(result);
}

static void *try_everything(void *context)
{
    struct runner *runner = context;
    runner->status = sleet_group_join(runner->group, PATIENCE_MS, &runner->error);
    for (unsigned kind = CALL_ALLREDUCE; kind < CALL_BARRIER; kind++)
        for (size_t index = 0; index < 2 * ARRAY_LENGTH(COUNTS); index++)
            try(runner, kind, COUNTS[index / 2], index % 2);
    runner->status = sleet_group_barrier(runner->group, &runner->error);
    sleet_group_close(runner->group);
    return NULL;
}

CASE(udp_and_shared_memory_give_the_models_bits)
{
    for (int shared = 0; shared < 2; shared++) {
        struct runner runners[MEMBERS];
        run_members(shared ? "on" : "off", try_everything, runners);
        for (uint32_t rank = 0; rank < MEMBERS; rank++) {
            assert_string_equal(runners[rank].error.reason, "");
            assert_int_equal(runners[rank].exact, 8 * ARRAY_LENGTH(COUNTS));
        }
    }
}

static void *lose_the_last(void *context)
{
    struct runner *runner = context;
    runner->status = sleet_group_join(runner->group, PATIENCE_MS, &runner->error);
    try(runner, CALL_ALLREDUCE, 100001, true);
    if (runner->rank == MEMBERS - 1)
        sleet_group_close(runner->group);
    else
        try(runner, CALL_ALLREDUCE, 100001, true);
    return NULL;
}

CASE(a_group_that_has_failed_stays_failed)
{
    struct runner runners[MEMBERS];
    run_members("off", lose_the_last, runners);
    for (struct runner *runner = runners; runner < runners + MEMBERS - 1; runner++) {
        struct sleet_error again;
        assert_int_equal(runner->exact, 1);
        assert_contains(runner->error.reason, "rank 2 at 127.0.0.1:");
        assert_int_equal(runner->status, SLEET_ERROR_PEER_CLOSED);
        assert_int_equal(sleet_group_lost_rank(runner->group), 2);
        assert_int_equal(sleet_group_barrier(runner->group, &again), runner->status);
        assert_string_equal(again.reason, runner->error.reason);
        sleet_group_close(runner->group);
    }
}

#define assert_refused(call, status, words)   \
    do {                                      \
        assert_int_equal(call, status);       \
        assert_contains(error.reason, words); \
    } while (0)

CASE(a_wrong_place_is_refused)
{
    struct sleet_error error;
    sleet_group *group;
    assert_refused(open_member("off", ":0", 0, 0, &group, &error), SLEET_ERROR_INVALID, "not 0");
    assert_refused(open_member("off", ":0", 0, 1025, &group, &error), SLEET_ERROR_LIMIT, "1024");
    assert_refused(open_member("off", ":0", 2, 2, &group, &error), SLEET_ERROR_INVALID, "0 to 1");
    assert_refused(open_member("off", NULL, 0, 1, &group, &error), SLEET_ERROR_INVALID, "address");
    assert_refused(open_member("off", "127.0.0.1", 1, 2, &group, &error), SLEET_ERROR_ADDRESS,
                   "no port");
    assert_refused(open_member("off", "127.0.0.1:0", 1, 2, &group, &error), SLEET_ERROR_ADDRESS,
                   "nothing listens on port 0");
    assert_null(group);
    assert_refused(sleet_group_barrier(NULL, &error), SLEET_ERROR_INVALID, "NULL");
}

CASE(a_wrong_call_is_refused_and_does_not_count)
{
    enum { INVALID = SLEET_ERROR_INVALID };
    struct sleet_error error;
    sleet_group *group;
    int32_t values[4] = {1, 2, 3, 4};
    REQUIRE(!open_member("off", ":0", 0, 1, &group, NULL));
    assert_refused(sleet_group_barrier(group, &error), INVALID, "sleet_group_join()");
    assert_int_equal(sleet_group_join(group, 0, NULL), SLEET_OK);
    assert_refused(sleet_group_join(group, 0, &error), INVALID, "once");
    const struct {
        struct terms terms;
        const void *input;
        const char *words;
    } cases[] = {
        {{2, CALL_ALLREDUCE, 265, SLEET_ADD, 0}, values, "265 is not an enum sleet_type"},
        {{2, CALL_ALLREDUCE, SLEET_FLOAT32, SLEET_XOR, 0}, values, "does not reduce f32"},
        {{2, CALL_REDUCE_SCATTER, SLEET_INT32, SLEET_SUBTRACT, 0}, values, "does not reduce i32"},
        {{2, CALL_BROADCAST, SLEET_INT32, 0, 1}, values, "the root is 1"},
        {{SIZE_MAX / 2, CALL_ALLGATHER, SLEET_INT32, 0, 0}, values, "more than memory"},
        {{2, CALL_ALLGATHER, SLEET_INT32, 0, 0}, NULL, "the input is NULL"},
        {{2, CALL_ALLREDUCE, SLEET_INT32, SLEET_ADD, 0}, values + 1, "overlap"},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        struct call call = {cases[index].terms, cases[index].input, (uint8_t *)values};
        assert_refused(make(group, &call, &error), INVALID, cases[index].words);
    }
    assert_int_equal(sleet_group_allreduce(group, NULL, NULL, 0, SLEET_INT32, SLEET_MIN, NULL), 0);
    assert_int_equal(sleet_group_allgather(group, values + 2, values, 2, SLEET_INT32, NULL), 0);
    assert_true(values[0] == 3 && values[1] == 4);
    sleet_group_close(group);
}

CASE(parts_do_not_overflow)
{
    assert_int_equal(sleet_group_part(10, 3, 4), 7);
    assert_int_equal(sleet_group_part(10, 4, 4), 10);
    assert_int_equal(sleet_group_part(SIZE_MAX, 512, 1024), SIZE_MAX / 2);
}

int run_api_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(udp_and_shared_memory_give_the_models_bits),
        cmocka_unit_test(a_group_that_has_failed_stays_failed),
        cmocka_unit_test(a_wrong_place_is_refused),
        cmocka_unit_test(a_wrong_call_is_refused_and_does_not_count),
        cmocka_unit_test(parts_do_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
