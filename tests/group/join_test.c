/* Joining, losses, and where halving ends, in the simulator. Host h has the address 10.0.0.h+1. */
#include "model.h"
#include "suites.h"

static struct stage stage;
static const struct call BARRIER = {.terms.kind = CALL_BARRIER};

static int set_up(void **state)
{
    (void)state;
    stage_open(&stage, NULL);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    return stage_close(&stage) != 0;
}

static struct sim_member *join(uint32_t host, uint32_t rank, uint32_t size, uint64_t wait_ns)
{
    struct sim_member *member = stage_enter(&stage, host, rank, size, 0);
    sim_member_join(member, wait_ns);
    stage_run_for(&stage, MILLISECOND);
    return member;
}

static void form(uint32_t size)
{
    for (uint32_t rank = 0; rank < size; rank++)
        join(rank, rank, size, NEVER);
    for (uint32_t rank = 0; rank < size; rank++)
        assert_outcome(&stage.members[rank], SLEET_OK, "");
}

CASE(rank_0_may_come_long_after_the_timeout)
{
    struct sim_member *early = join(1, 1, 2, NEVER);
    stage_run_for(&stage, 30 * SECOND);
    struct sim_member *leader = join(0, 0, 2, SECOND);
    stage_run_for(&stage, SECOND);
    assert_outcome(early, SLEET_OK, "");
    assert_outcome(leader, SLEET_OK, "");
}

CASE(rank_0_never_comes)
{
    struct sim_member *member = join(1, 1, 2, 5 * SECOND);
    stage_run_for(&stage, 4900 * MILLISECOND);
    assert_true(member->is_waiting);
    stage_run_for(&stage, 400 * MILLISECOND);
    assert_outcome(member, SLEET_ERROR_UNREACHABLE, "rank 0 at 10.0.0.1:7000 never answered");
}

CASE(the_shortest_wait_tells_all_who_is_missing)
{
    join(0, 0, 5, NEVER);
    join(1, 1, 5, 60 * SECOND);
    join(2, 3, 5, 5 * SECOND);
    stage_run_for(&stage, 5300 * MILLISECOND);
    for (uint32_t host = 0; host < 3; host++) {
        assert_outcome(&stage.members[host], SLEET_ERROR_UNREACHABLE,
                       "rank 2 and 1 more did not join the group in time");
        assert_int_equal(group_lost_rank(stage.members[host].group), 2);
    }
}

CASE(callers_that_do_not_fit_are_refused_alone)
{
    join(0, 0, 3, NEVER);
    join(1, 1, 3, NEVER);
    struct sim_member *twin = join(3, 1, 3, NEVER), *other = join(4, 2, 4, NEVER);
    join(2, 2, 3, NEVER);
    struct sim_member *late = join(5, 2, 3, NEVER);
    stage_run_for(&stage, 300 * MILLISECOND);
    assert_outcome(twin, SLEET_ERROR_EXISTS, "already has rank 1 at 10.0.0.2:7000");
    assert_outcome(other, SLEET_ERROR_MISMATCH, "rank 0 at 10.0.0.1:7000 has 3 members, not 4");
    assert_outcome(late, SLEET_ERROR_EXISTS, "already has rank 2 at 10.0.0.3:7000");
    assert_int_equal(group_lost_rank(twin->group), -1);
    for (uint32_t host = 0; host < 3; host++)
        sim_member_call(&stage.members[host], &BARRIER);
    stage_run_for(&stage, MILLISECOND);
    for (uint32_t host = 0; host < 3; host++)
        assert_outcome(&stage.members[host], SLEET_OK, "");
}

CASE(rank_0_names_a_refused_caller_when_one_is_missing)
{
    struct sim_member *leader = join(0, 0, 2, SECOND);
    join(1, 1, 3, NEVER);
    stage_run_for(&stage, 2 * SECOND);
    assert_outcome(leader, SLEET_ERROR_UNREACHABLE,
                   "rank 1 did not join the group in time; the caller at 10.0.0.2:7000 gave "
                   "another number of members");
}

CASE(a_death_is_told_past_members_that_have_not_called)
{
    form(8);
    sim_member_kill(&stage.members[6]);
    /* Rank 1 has nothing to do with rank 6, nor with rank 4, which has. */
    sim_member_call(&stage.members[1], &BARRIER);
    sim_member_call(&stage.members[4], &BARRIER);
    stage_run_for(&stage, stage.host.config.timeout_ns * 3 / 2);
    sim_member_call(&stage.members[3], &BARRIER);
    assert_false(stage.members[1].is_waiting);
    stage_run_for(&stage, 300 * MILLISECOND);
    FOR_EACH_BIT (rank, bit(1) | bit(3) | bit(4))
        assert_outcome(&stage.members[rank], SLEET_ERROR_PEER_SILENT,
                       "rank 6 at 10.0.0.7:7000 has stopped answering");
}

CASE(leaving_is_known_without_a_timeout)
{
    stage.host.config.timeout_ns = 3600 * SECOND;
    form(4);
    sim_member_leave(&stage.members[0]);
    stage_run_for(&stage, SECOND);
    for (uint32_t rank = 1; rank < 4; rank++)
        sim_member_call(&stage.members[rank], &BARRIER);
    stage_run_for(&stage, 1300 * MILLISECOND);
    for (uint32_t rank = 1; rank < 4; rank++)
        assert_outcome(&stage.members[rank], SLEET_ERROR_PEER_CLOSED,
                       "rank 0 at 10.0.0.1:7000 has left the group");
}

CASE(a_mismatch_names_two_calls)
{
    form(3);
    float values[3][4] = {{0}};
    for (uint32_t rank = 0; rank < 3; rank++) {
        uint8_t *vector = (uint8_t *)values[rank];
        struct terms terms = {4, CALL_ALLREDUCE, SLEET_FLOAT32, SLEET_ADD, 0};
        if (rank == 1)
            terms = (struct terms){3, CALL_BROADCAST, SLEET_INT32, 0, 2};
        sim_member_call(&stage.members[rank], &(struct call){terms, vector, vector});
    }
    stage_run_for(&stage, MILLISECOND);
    for (uint32_t rank = 0; rank < 3; rank++)
        assert_outcome(&stage.members[rank], SLEET_ERROR_MISMATCH,
                       "rank 0 at 10.0.0.1:7000 called allreduce (add) of 4 f32, but rank 1 at "
                       "10.0.0.2:7000 called broadcast (root 2) of 3 i32");
}

static void assert_adds_as_the_model(uint32_t size, uint64_t count)
{
    struct terms terms = {count, CALL_ALLREDUCE, SLEET_FLOAT64, SLEET_ADD, 0};
    struct model_call calls[MOST_HOSTS];
    for (uint32_t rank = 0; rank < size; rank++) {
        calls[rank] = model_prepare(count, rank, size, &terms, rank % 3);
        sim_member_call(&stage.members[rank], &calls[rank].call);
    }
    stage_run_for(&stage, 10 * MILLISECOND);
    uint8_t *result = model_result(count, size, &terms);
    for (uint32_t rank = 0; rank < size; rank++) {
        assert_outcome(&stage.members[rank], SLEET_OK, "");
        assert_true(model_output_is(&calls[rank], result));
        model_release(&calls[rank]);
    }
    free(result);
}

CASE(eight_members_halve_up_to_64_kib_each)
{
    form(8);
    assert_adds_as_the_model(8, 8 * (64 * KIBIBYTE) / sizeof(double));
    assert_adds_as_the_model(8, 8 * (64 * KIBIBYTE) / sizeof(double) + 1);
}

CASE(eleven_members_halve_up_to_12_kib_each)
{
    form(11);
    assert_adds_as_the_model(11, 32 * KIBIBYTE / sizeof(double) + 1);
    assert_adds_as_the_model(11, 11 * (12 * KIBIBYTE) / sizeof(double));
    assert_adds_as_the_model(11, 11 * (12 * KIBIBYTE) / sizeof(double) + 1);
}

int run_join_tests(void)
{
#define STAGED(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        STAGED(rank_0_may_come_long_after_the_timeout),
        STAGED(rank_0_never_comes),
        STAGED(the_shortest_wait_tells_all_who_is_missing),
        STAGED(callers_that_do_not_fit_are_refused_alone),
        STAGED(rank_0_names_a_refused_caller_when_one_is_missing),
        STAGED(a_death_is_told_past_members_that_have_not_called),
        STAGED(leaving_is_known_without_a_timeout),
        STAGED(a_mismatch_names_two_calls),
        STAGED(eight_members_halve_up_to_64_kib_each),
        STAGED(eleven_members_halve_up_to_12_kib_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
