#include "cli/forward/inflow.h"
#include "cli/forward/rule.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

static void assert_rule(const char *text, const char *bind, const char *target)
{
    struct rule rule;
    char written[TARGET_TEXT_BYTES];
    assert_null(rule_parse(text, &rule));
    target_format(&rule.bind, written);
    assert_string_equal(written, bind);
    target_format(&rule.target, written);
    assert_string_equal(written, target);
}

static void rules_are_read(void **state)
{
    (void)state;
    assert_rule("8080:web:80", "localhost:8080", "web:80");
    assert_rule("*:0:192.0.2.1:65535", "*:0", "192.0.2.1:65535");
    assert_rule("[::1]:1:[2001:db8::1]:2", "[::1]:1", "[2001:db8::1]:2");
    assert_rule(" 1 : Web : 2\r\n", "localhost:1", "Web:2");
    static const char *const wrong[] = {
        "",      "1:web",   "1:web:0",  "65536:web:1", "1k:web:1", "1::2",      ":1:web:2",
        "1:*:2", "1:a b:2", "1:[::1:2", "1:[::1]x:2",  "1:::1:2",  "a:1:b:2:3", "1:web:2:"};
    for (size_t index = 0; index < ARRAY_LENGTH(wrong); index++)
        assert_non_null(rule_parse(wrong[index], &(struct rule){0}));
}

/* These bytes are what other releases send. */
static void frames_keep_their_form(void **state)
{
    (void)state;
    struct frame frame;
    assert_true(frame_read(UINT64_C(0x4657200000000009), 1, "\0\4\0\0\0\x50web", 9, &frame));
    assert_true(frame.kind == FRAME_OPEN && frame.stream == 9 && frame.window == 256 << 10);
    assert_int_equal(frame.target.port, 80);
    assert_string_equal(frame.target.host, "web");
    assert_false(frame_read(UINT64_C(0x4657200000000009), 1, "\0\4\0\0\0\x50w\0b", 9, &frame));
    assert_true(frame_read(UINT64_C(0x4657050000000009), 0, "\6no\n\x1b\xff", 6, &frame));
    assert_true(frame.kind == FRAME_RESET && frame.cause == CAUSE_CONNECT);
    assert_string_equal(frame.reason, "no???");
}

static enum inflow_result add(struct inflow *inflow, uint64_t position, const char *text)
{
    return inflow_add(inflow, &(struct frame){.number = position,
                                              .bytes = (const uint8_t *)text,
                                              .length = strlen(text)});
}

static void data_is_put_in_order_and_held_to_the_window(void **state)
{
    (void)state;
    struct budget budget = {0};
    struct pool pool = {0};
    struct inflow inflow;
    int sockets[2];
    char received[8] = {0};
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets), 0);
    inflow_init(&inflow, &budget, &pool, 1);
    assert_int_equal(add(&inflow, 259, "def"), INFLOW_TAKEN);
    assert_int_equal(add(&inflow, 129, "bc"), INFLOW_TAKEN);
    assert_int_equal(add(&inflow, 129, "bc"), INFLOW_VIOLATION);
    assert_int_equal(inflow.arrived, 0);
    assert_int_equal(add(&inflow, 0, "a"), INFLOW_TAKEN);
    assert_int_equal(add(&inflow, 0, "a"), INFLOW_VIOLATION);
    assert_int_equal(inflow_write(&inflow, sockets[0]), 0);
    assert_int_equal(read(sockets[1], received, sizeof received), 6);
    assert_string_equal(received, "abcdef");

    assert_int_equal(add(&inflow, inflow.limit - 128, "x"), INFLOW_VIOLATION);
    assert_int_equal(add(&inflow, UINT64_MAX - 1, "x"), INFLOW_VIOLATION);
    uint64_t overlapping = 0;
    while (add(&inflow, 1000 + overlapping, "x") == INFLOW_TAKEN)
        overlapping++;
    assert_int_equal(overlapping, FIRST_WINDOW_BYTES / 129);
    inflow_free(&inflow);
    pool_drain(&pool);
    assert_int_equal(budget.held[RESOURCE_BYTES], 0);
    close(sockets[0]);
    close(sockets[1]);
}

static void a_tenant_of_stalled_streams_leaves_room_for_others(void **state)
{
    (void)state;
    struct budget whole = {0}, greedy = {.whole = &whole}, other = {.whole = &whole};
    while (budget_room(&greedy, RESOURCE_STREAMS)) {
        budget_take(&greedy, RESOURCE_STREAMS, 1);
        for (int direction = 0; direction < 2; direction++)
            budget_take(&greedy, RESOURCE_BYTES, budget_window_bytes(&greedy, NEVER));
    }
    assert_int_equal(greedy.held[RESOURCE_STREAMS], 4096);
    assert_in_range(whole.held[RESOURCE_BYTES], 256 * MEBIBYTE, 512 * MEBIBYTE);
    assert_int_equal(budget_window_bytes(&greedy, NEVER), LEAST_WINDOW_BYTES);
    assert_int_equal(budget_window_bytes(&other, NEVER), MOST_WINDOW_BYTES);
    assert_int_equal(budget_room(&other, RESOURCE_STREAMS), 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_are_read),
        cmocka_unit_test(frames_keep_their_form),
        cmocka_unit_test(data_is_put_in_order_and_held_to_the_window),
        cmocka_unit_test(a_tenant_of_stalled_streams_leaves_room_for_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
