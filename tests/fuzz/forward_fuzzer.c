/* What `sleet forward` and its node read: -L, messages, and a stream's DATA in any order. */
#include "fuzz.h"

#include "cli/forward/inflow.h"
#include "cli/forward/rule.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PARSER_RULE, PARSER_FRAME, PARSER_INFLOW, PARSERS };

static void check_target(const struct target *target)
{
    CHECK(target->port && target_host_is_valid(target->host, strlen(target->host)));
}

static void fuzz_rule(struct reader input)
{
    char *text = strndup((const char *)input.at, reader_left(&input));
    struct rule rule;
    if (!rule_parse(text, &rule))
        check_target(&rule.target);
    free(text);
}

static void fuzz_frame(struct reader input)
{
    uint64_t tag = frame_tag(read_u8(&input), 7), number = read_u64(&input);
    size_t length = reader_left(&input);
    struct frame frame;
    if (!frame_read(tag, number, input.at, length, &frame))
        return;
    CHECK(frame_tag(frame.kind, frame.stream) == tag);
    bool opens = frame.kind == FRAME_OPEN && number == FORWARD_VERSION;
    if (!opens && frame.kind != FRAME_RESET)
        return;
    uint8_t body[LONGEST_CONTROL_BYTES];
    CHECK(frame_write(&frame, body) == length);
    if (opens) {
        check_target(&frame.target);
        CHECK(memcmp(body, input.at, length) == 0);
    }
    for (const char *at = frame.reason; !opens && *at; at++)
        CHECK(*at >= ' ' && *at <= '~');
}

static void fuzz_inflow(struct reader input)
{
    static uint8_t bytes[LONGEST_DATA_BYTES];
    struct budget budget = {0};
    struct pool pool = {0};
    struct inflow inflow;
    int sockets[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets) == 0);
    inflow_init(&inflow, &budget, &pool, 1);
    while (reader_left(&input)) {
        uint8_t choices = read_u8(&input);
        struct frame frame = {.bytes = bytes, .length = read_u16(&input) + 1U};
        frame.number = choices & 1 ? read_u64(&input) : inflow.arrived + read_u16(&input);
        uint64_t limit = inflow.limit;
        if (inflow_add(&inflow, &frame) == INFLOW_TAKEN)
            CHECK(frame.number < limit && frame.length + DATA_OVERHEAD <= limit - frame.number);
        if (choices & 2)
            inflow_write(&inflow, sockets[0]);
        while (choices & 4 && read(sockets[1], bytes, sizeof bytes) > 0)
            continue;
        CHECK(inflow_extend(&inflow) ? inflow.limit > limit : inflow.limit == limit);
        CHECK(inflow.written <= inflow.arrived && inflow.arrived <= inflow.limit);
        CHECK(inflow.held <= MOST_WINDOW_BYTES && inflow.window_bytes <= MOST_WINDOW_BYTES);
    }
    inflow_free(&inflow);
    pool_drain(&pool);
    CHECK(budget.held[RESOURCE_BYTES] == 0);
    close(sockets[0]);
    close(sockets[1]);
}

void fuzz_one(struct reader input)
{
    static void (*const PARSE[PARSERS])(struct reader) = {fuzz_rule, fuzz_frame, fuzz_inflow};
    uint8_t parser = read_u8(&input) % PARSERS;
    PARSE[parser](input);
}

void fuzz_seeds(seed_taker *take)
{
    static const char rule[] = "[::1]:80:db.example:5432";
    static const char open[] = "\x20\0\0\0\0\0\0\0\1\0\4\0\0\0\x50host.example";
    static const char reset[] = "\5\0\0\0\0\0\0\0\0\6Connection refused";
    static const char swapped[] = "\6\0\0\0\x81\6\0\0\0\0\6\xff\xff\0\0";
    fuzz_take_tagged(take, PARSER_RULE, rule, sizeof rule - 1);
    fuzz_take_tagged(take, PARSER_FRAME, open, sizeof open - 1);
    fuzz_take_tagged(take, PARSER_FRAME, reset, sizeof reset - 1);
    fuzz_take_tagged(take, PARSER_INFLOW, swapped, sizeof swapped - 1);
}
