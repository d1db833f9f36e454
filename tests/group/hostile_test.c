/* The messages of a group: stored samples, and what a peer that breaks the rules can do. */
#include "model.h"
#include "suites.h"

#include "memory/group/messages.h"
#include "wire/name.h"

enum { STRANGER = 5 };

static struct stage stage;

static void send_raw(uint32_t from, uint32_t to, uint32_t channel, uint64_t tag, const void *bytes,
                     size_t length)
{
    struct engine *engine = sim_engine(stage.network, from);
    struct identity name = sim_name(stage.network, to);
    struct sleet_send_request request = {
        .buffer = bytes, .length = length, .tag = tag, .flags = SLEET_QUIET, .channel = channel};
    assert_int_equal(engine_peer_add(engine, &name, &request.peer), SLEET_OK);
    assert_int_equal(engine_post_send(engine, &request, &(struct send_run){0}), SLEET_OK);
    stage_run_for(&stage, MILLISECOND);
}

/* Rank 1 of 2 joins, and is then a bare endpoint for the test to speak through. */
static struct sim_member *form_with_impostor(void)
{
    stage_open(&stage, NULL);
    for (uint32_t rank = 0; rank < 2; rank++)
        sim_member_join(stage_enter(&stage, rank, rank, 2, 0), NEVER);
    stage_run_for(&stage, MILLISECOND);
    stage.members[1].is_closing = true;
    return &stage.members[0];
}

static void assert_blames_impostor(const struct sim_member *member)
{
    stage_run_for(&stage, 2 * SECOND);
    assert_outcome(member, SLEET_ERROR_DAMAGED, "rank 1 at 10.0.0.2:7000 sent a malformed message");
    assert_int_equal(stage_close(&stage), 0);
}

CASE(version_1_has_these_bytes)
{
    uint8_t bytes[APPLICATION_BYTES] = {0}, written[APPLICATION_BYTES];
    struct application application;
    bytes_from_hex(bytes, "0001 0002 0005 01  53 01 1b58 0102030405060708 04 c0000201");
    REQUIRE(application_read(bytes, APPLICATION_BYTES, &application));
    assert_true(application.rank == 2 && application.size == 5 && application.gives_up);
    assert_host(&application.identity.hosts[0], "192.0.2.1");
    application_write(written, &application);
    assert_memory_equal(written, bytes, APPLICATION_BYTES);

    struct notice notice;
    size_t length = bytes_from_hex(
        bytes, "0000000000000009 0001 000d 0003 0004 00000000000000000000ffffc0000201 1b58");
    REQUIRE(notice_read(bytes, length, &notice));
    assert_true(notice.call_number == 9 && notice.cause == CAUSE_LOST && notice.sender == 3 &&
                notice.rank == 4 && -notice.detail == SLEET_ERROR_PEER_SILENT);
    notice_write(written, &notice);
    assert_memory_equal(written, bytes, length);

    struct ballot ballot;
    length = bytes_from_hex(
        bytes, "0000000000000400 0001 09 03 0000 0000  0000000000000007 0004 02 00 0001 0002");
    REQUIRE(ballot_read(bytes, length, 3, &ballot));
    assert_true(terms_equal(&ballot.first.terms,
                            &(struct terms){1024, CALL_ALLREDUCE, SLEET_FLOAT32, SLEET_ADD, 0}));
    assert_true(
        terms_equal(&ballot.dissent.terms, &(struct terms){7, CALL_BROADCAST, SLEET_UINT8, 0, 1}));
    ballot_write(written, &ballot);
    assert_memory_equal(written, bytes, length);
    assert_false(ballot_read(bytes, length, 2, &ballot));
}

CASE(a_tally_must_have_the_length_of_its_call)
{
    static const struct {
        unsigned kind;
        uint32_t root;
        size_t length;
    } CASES[] = {{CALL_ALLREDUCE, 0, 0},
                 {CALL_ALLREDUCE, 0, BALLOT_BYTES},
                 {CALL_ALLREDUCE, 0, BALLOT_BYTES + 15},
                 {CALL_ALLREDUCE, 0, BALLOT_BYTES + 17},
                 {CALL_BROADCAST, 1, BALLOT_BYTES},
                 {CALL_BROADCAST, 0, BALLOT_BYTES + 16}};
    for (size_t index = 0; index < ARRAY_LENGTH(CASES); index++) {
        uint8_t vector[16] = {0}, bytes[2 * BALLOT_BYTES] = {0};
        struct terms terms = {4, CASES[index].kind, SLEET_INT32, 0, CASES[index].root};
        terms.function = terms_reduce(&terms) ? SLEET_ADD : 0;
        struct sim_member *member = form_with_impostor();
        sim_member_call(member, &(struct call){terms, vector, vector});
        ballot_write(bytes, &(struct ballot){.first = {terms, 1}});
        send_raw(1, 0, CHANNEL_EXCHANGE, 1, bytes, CASES[index].length);
        assert_blames_impostor(member);
    }
}

CASE(a_block_must_have_its_length)
{
    for (size_t length = 19999; length <= 20001; length += 2) {
        struct terms terms = {40000, CALL_BROADCAST, SLEET_UINT8, 0, 1}; /* in two lanes */
        uint8_t *vector = allocate(terms.count), bytes[BALLOT_BYTES];
        struct sim_member *member = form_with_impostor();
        sim_member_call(member, &(struct call){terms, NULL, vector});
        ballot_write(bytes, &(struct ballot){.first = {terms, 1}});
        send_raw(1, 0, CHANNEL_EXCHANGE, 1, bytes, sizeof bytes);
        send_raw(1, 0, CHANNEL_BLOCKS, bit(44), vector, length);
        assert_blames_impostor(member);
        free(vector);
    }
}

CASE(a_notice_must_be_of_this_group)
{
    const struct notice notices[] = {{.cause = CAUSE_LOST, .sender = 1, .rank = 2},
                                     {.cause = CAUSE_LOST, .sender = 0, .rank = 0},
                                     {.cause = CAUSE_VERSION + 1, .sender = 1}};
    for (size_t index = 0; index < ARRAY_LENGTH(notices); index++) {
        uint8_t bytes[NOTICE_BYTES];
        struct sim_member *member = form_with_impostor();
        notice_write(bytes, &notices[index]);
        send_raw(1, 0, CHANNEL_NOTICE, 0, bytes, sizeof bytes);
        sim_member_call(member, &(struct call){.terms.kind = CALL_BARRIER});
        assert_blames_impostor(member);
    }
}

/* Sound messages with a few bytes changed, and of any length. */
static void pester(uint32_t target, uint64_t *seed)
{
    uint8_t bytes[2 * APPLICATION_BYTES] = {0};
    uint32_t channel = (uint32_t)draw_below(seed, SLEET_CHANNELS);
    if (channel == CHANNEL_JOIN)
        application_write(bytes, &(struct application){GROUP_VERSION, 1, 3, true,
                                                       sim_name(stage.network, STRANGER)});
    else
        notice_write(bytes, &(struct notice){.cause = CAUSE_LOST, .sender = 1, .rank = 2});
    /* Not the rank, since anyone with the key may take one that is free. */
    for (uint64_t changes = draw_below(seed, 3); changes; changes--)
        bytes[draw_below(seed, 2) ? 1 : 4 + draw_below(seed, 30)] = (uint8_t)draw(seed);
    uint64_t tag = draw_below(seed, 2) + (channel == CHANNEL_JOIN ? TAG_APPLICATION : 0);
    size_t sound_length = channel == CHANNEL_JOIN ? APPLICATION_BYTES : NOTICE_BYTES;
    send_raw(STRANGER, target, channel, tag, bytes,
             draw_below(seed, 2) ? sound_length : draw_below(seed, sizeof bytes));
}

CASE(a_stranger_fails_nothing)
{
    uint64_t seed = 1;
    stage_open(&stage, NULL);
    REQUIRE(sim_start_host(stage.network, STRANGER, &stage.host));
    for (uint32_t rank = 0; rank < 3; rank++) {
        sim_member_join(stage_enter(&stage, rank, rank, 3, 0), NEVER);
        stage_run_for(&stage, MILLISECOND);
        for (int count = 0; rank > 0 && count < 300; count++)
            pester((uint32_t)draw_below(&seed, rank + 1), &seed);
    }
    int32_t values[] = {1, 2, 4};
    for (uint32_t rank = 0; rank < 3; rank++) {
        uint8_t *value = (uint8_t *)&values[rank];
        sim_member_call(
            &stage.members[rank],
            &(struct call){{1, CALL_ALLREDUCE, SLEET_INT32, SLEET_ADD, 0}, value, value});
    }
    stage_run_for(&stage, MILLISECOND);
    for (uint32_t rank = 0; rank < 3; rank++) {
        assert_outcome(&stage.members[rank], SLEET_OK, "");
        assert_int_equal(values[rank], 7);
    }
    assert_int_equal(stage_close(&stage), 0);
}

CASE(a_roster_must_be_whole_and_have_our_name)
{
    for (size_t names = 1; names <= 3; names++) {
        struct sleet_name roster[3];
        stage_open(&stage, NULL);
        REQUIRE(sim_start_host(stage.network, 0, &stage.host));
        struct identity leader = sim_name(stage.network, 0);
        for (size_t index = 0; index < names; index++)
            name_write(&roster[index], &leader);
        struct sim_member *member = stage_enter(&stage, 1, 1, 2, 0);
        sim_member_join(member, NEVER);
        stage_run_for(&stage, MILLISECOND);
        send_raw(0, 1, CHANNEL_JOIN, TAG_ROSTER, roster, names * sizeof *roster);
        stage_run_for(&stage, 2 * SECOND);
        assert_outcome(member, SLEET_ERROR_DAMAGED, "rank 0 at 10.0.0.1:7000 sent a malformed");
        assert_int_equal(stage_close(&stage), 0);
    }
}

int run_hostile_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_has_these_bytes),
        cmocka_unit_test(a_tally_must_have_the_length_of_its_call),
        cmocka_unit_test(a_block_must_have_its_length),
        cmocka_unit_test(a_notice_must_be_of_this_group),
        cmocka_unit_test(a_stranger_fails_nothing),
        cmocka_unit_test(a_roster_must_be_whole_and_have_our_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
