/* Shared memory: when it is chosen, and neighbours that stop, die and fork. */
#include "process_support.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

CASE(shared_memory__is_chosen_by_itself_and_carries_all_the_bytes)
{
    struct target target = open_target(4 * MEBIBYTE);
    struct pair pair = target.pair;
    uint8_t *bytes = new_buffer(target.length);
    transfer(pair, target.length);
    assert_ok(WRITE(target, .buffer = bytes, .length = target.length));
    expect(pair.client, SLEET_WRITE, SLEET_OK);
    assert_ok(READ(target, .buffer = bytes, .length = target.length));
    expect(pair.client, SLEET_READ, SLEET_OK);
    assert_int_equal(counter(pair.client, "shared_memory_bytes_sent"), 2 * target.length);
    assert_int_equal(counter(pair.server, "shared_memory_bytes_received"), 2 * target.length);
    assert_int_equal(counter(pair.client, "shared_memory_bytes_received"), target.length);
    assert_in_range(counter(pair.client, "wire_bytes_sent"), 1, target.length / 8);
}

CASE(shared_memory__the_option_at_either_end_turns_it_off)
{
    for (unsigned off = 1; off <= 3; off++) {
        size_t mappings = count_shared_mappings();
        struct pair pair = {open_endpoint(off & 1 ? "shared-memory=off" : ""),
                            open_endpoint(off & 2 ? "shared-memory=off" : ""), 0};
        assert_true(off != 3 || count_shared_mappings() == mappings);
        pair.peer = add_by_name(pair.client, pair.server);
        transfer(pair, 1);
        expect_nothing(pair.client);
        sleet_peer caller = transfer(pair, MEBIBYTE);
        assert_false(peer_status(pair.client, pair.peer).shares_memory);
        assert_false(peer_status(pair.server, caller).shares_memory);
        assert_true(counter(pair.server, "wire_bytes_received") > MEBIBYTE);
    }
}

CASE(shared_memory__is_chosen_when_both_sides_call_at_once)
{
    for (int round = 0; round < 100; round++) {
        struct pair pair = open_pair("paths=1");
        sleet_peer back = add_by_name(pair.server, pair.client);
        assert_ok(SEND(pair.client, .peer = pair.peer));
        assert_ok(SEND(pair.server, .peer = back));
        expect(pair.client, SLEET_SEND, SLEET_OK);
        expect(pair.server, SLEET_SEND, SLEET_OK);
        await_route(pair.client, pair.peer);
        await_route(pair.server, back);
        assert_ok(close_endpoint(pair.client));
        assert_ok(close_endpoint(pair.server));
    }
}

/* The first of them go as packets, and the later ones by the quicker way. */
CASE(shared_memory__order_holds_across_the_change_of_driver)
{
    enum { COUNT = 400, LENGTH = 20000 };
    const uint8_t *sent = new_pattern(LENGTH + COUNT, 1);
    for (int round = 0; round < 5; round++) {
        struct pair pair = open_pair("paths=4 mtu=1500");
        for (size_t tag = 0; tag < COUNT; tag++) {
            assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = sent + tag,
                           .length = tag % 2 ? 1 : LENGTH, .tag = tag,
                           .flags = SLEET_ORDERED | SLEET_QUIET));
            if (tag == COUNT / 2)
                await_route(pair.client, pair.peer);
        }
        receive_in_order(pair.server, sent, COUNT, LENGTH);
    }
}

/* They go straight into the ring, or wait behind a long one or for credit, as it happens. */
CASE(shared_memory__short_copied_sends_keep_their_order_and_their_bytes)
{
    enum { COUNT = 6000, SHORT_LENGTHS = 300, LONG_BYTES = 60000 };
    struct pair pair = connect_pair("");
    const uint8_t *sent = new_pattern(LONG_BYTES + COUNT, 1);
    for (size_t tag = 0; tag < COUNT; tag++) {
        bool is_long = tag % 1000 > 990;
        uint8_t reused[SHORT_LENGTHS];
        memcpy(reused, sent + tag, sizeof reused);
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = is_long ? sent + tag : reused,
                       .length = is_long ? LONG_BYTES : tag % SHORT_LENGTHS, .tag = tag,
                       .flags = SLEET_ORDERED | SLEET_QUIET | (is_long ? 0 : SLEET_COPY)));
    }
    assert_ok(sleet_flush(pair.client, pair.peer, NULL));
    receive_in_order(pair.server, sent, COUNT, LONG_BYTES);
    expect(pair.client, SLEET_FLUSH, SLEET_OK);
}

/* Each step lets one more of the descriptors that it needs be had, at one end or the other. */
CASE(shared_memory__without_descriptors_for_it_the_peer_stays_on_udp)
{
    struct rlimit limit;
    assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
    for (int spare = 0; spare < 8; spare++) {
        struct pair pair = open_pair("paths=1");
        int lowest_free = dup(0);
        close(lowest_free);
        assert_ok(setrlimit(RLIMIT_NOFILE,
                            &(struct rlimit){(rlim_t)lowest_free + spare, limit.rlim_max}));
        transfer(pair, 1);
        expect_nothing(pair.client);
        transfer(pair, 100000);
        assert_ok(setrlimit(RLIMIT_NOFILE, &limit));
        assert_int_equal(counter(pair.client, "connections_failed"), 0);
        assert_ok(close_endpoint(pair.client));
        assert_ok(close_endpoint(pair.server));
    }
}

/* The limit covers memory files too, and passing it raises a signal that ends the process. The
 * lower one leaves no room for a board, and the higher one none for the rings. */
CASE(shared_memory__under_a_small_limit_on_file_size_the_peer_stays_on_udp)
{
    struct rlimit limit;
    assert_ok(getrlimit(RLIMIT_FSIZE, &limit));
    for (rlim_t bytes = 0; bytes <= 256 * KIBIBYTE; bytes += 256 * KIBIBYTE) {
        assert_ok(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, limit.rlim_max}));
        struct pair pair = open_pair("paths=1");
        transfer(pair, MEBIBYTE);
        assert_ok(setrlimit(RLIMIT_FSIZE, &limit));
        assert_false(peer_status(pair.client, pair.peer).shares_memory);
    }
}

static struct target reach_region(const char *settings)
{
    struct target target = {.pair.client = open_endpoint(settings), .key = ECHO_KEY};
    target.pair.peer = reach_server(target.pair.client);
    return target;
}

/* More than a ring holds. Returns how many there are, a flush included. */
static size_t post_every_kind(struct target target)
{
    enum { WRITES = 8, LENGTH = ECHO_REGION_BYTES - 8 };
    const uint8_t *bytes = new_buffer(LENGTH);
    ask(target.pair.client, target.pair.peer);
    assert_ok(ADD(target, 1, .flags = 0));
    assert_ok(READ(target, .offset = 8, .buffer = new_buffer(LENGTH), .length = LENGTH));
    for (int count = 0; count < WRITES; count++)
        assert_ok(WRITE(target, .offset = 8, .buffer = bytes, .length = LENGTH));
    assert_ok(ADD(target, 1, .flags = SLEET_FENCE));
    assert_ok(sleet_flush(target.pair.client, target.pair.peer, NULL));
    return WRITES + 6;
}

static void expect_all(struct target target, size_t count, int status)
{
    for (; count; count--)
        assert_string_equal(sleet_status_text(next_completion(target).status),
                            sleet_status_text(status));
}

CASE(neighbour__stopped_holds_up_no_other_and_then_goes_on)
{
    pid_t server = start_server();
    struct target target = reach_region("");
    struct pair other = {target.pair.client, open_endpoint(""), 0};
    other.peer = add_by_name(other.client, other.server);
    signal_server(server, SIGSTOP);
    size_t count = post_every_kind(target);
    transfer(other, 4 * MEBIBYTE);
    expect_nothing(other.client);
    assert_ok(kill(server, SIGCONT));
    expect_all(target, count, SLEET_OK);
    uint64_t sum = 0;
    assert_ok(READ(target, .buffer = &sum, .length = sizeof sum));
    expect_all(target, 1, SLEET_OK);
    assert_int_equal(sum, 2);
    assert_ok(close_endpoint(other.client));
    signal_server(server, SIGKILL);
}

CASE(neighbour__stopped_for_good_fails_every_kind_of_operation_after_the_timeout)
{
    pid_t server = start_server();
    struct target target = reach_region("timeout=1s");
    signal_server(server, SIGSTOP);
    expect_all(target, post_every_kind(target), SLEET_ERROR_PEER_SILENT);
    signal_server(server, SIGKILL);
}

/* The timeout is far beyond the test's deadline. */
CASE(neighbour__killed_fails_every_operation_at_once_and_its_successor_is_reached)
{
    pid_t server = start_server();
    struct target target = reach_region("timeout=100h");
    size_t descriptors = count_descriptors();
    size_t mappings = count_shared_mappings();
    signal_server(server, SIGSTOP);
    size_t count = post_every_kind(target);
    signal_server(server, SIGKILL);
    expect_all(target, count, SLEET_ERROR_PEER_RESET);
    assert_true(count_descriptors() < descriptors && count_shared_mappings() < mappings);

    server = start_server();
    assert_int_equal(reach_server(target.pair.client), target.pair.peer);
    assert_ok(close_endpoint(target.pair.client));
    signal_server(server, SIGKILL);
}

/* Being in the ring is not being delivered. */
CASE(neighbour__killed_fails_each_quiet_send_that_it_had_not_read)
{
    enum { COUNT = 2000 };
    pid_t server = start_server();
    struct target target = reach_region("timeout=100h");
    struct pair pair = target.pair;
    uint8_t *contexts = new_buffer(COUNT);
    signal_server(server, SIGSTOP);
    for (size_t tag = 0; tag < COUNT; tag++)
        assert_ok(SEND(pair.client, .peer = pair.peer, .buffer = &tag, .length = sizeof tag,
                       .tag = tag, .context = contexts + tag, .flags = SLEET_COPY | SLEET_QUIET));
    assert_ok(sleet_flush(pair.client, pair.peer, NULL));
    expect_nothing(pair.client);
    signal_server(server, SIGKILL);
    for (size_t tag = 0; tag < COUNT; tag++) {
        struct sleet_completion failure = expect(pair.client, SLEET_SEND, SLEET_ERROR_PEER_RESET);
        assert_int_equal(failure.tag, tag);
        assert_ptr_equal(failure.context, contexts + tag);
    }
    expect(pair.client, SLEET_FLUSH, SLEET_ERROR_PEER_RESET);
}

/* What has no name while the process lives cannot be left when it dies. */
CASE(neighbour__holds_nothing_that_has_a_name_in_a_file_system)
{
    pid_t server = start_server();
    struct target target = reach_region("");
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/maps", server);
    FILE *maps = fopen(path, "re");
    REQUIRE(maps);
    size_t shared = 0;
    for (char line[512], rights[5]; fgets(line, sizeof line, maps);) {
        if (sscanf(line, "%*s %4s", rights) == 1 && rights[3] == 's') {
            assert_contains(line, "/memfd:");
            shared++;
        }
    }
    fclose(maps);
    assert_true(shared > 0);
    FILE *sockets = fopen("/proc/net/unix", "re");
    REQUIRE(sockets);
    for (char line[512]; fgets(line, sizeof line, sockets);)
        assert_true(!strstr(line, "sleet") || strchr(line, '@'));
    fclose(sockets);
    assert_ok(close_endpoint(target.pair.client));
    signal_server(server, SIGKILL);
}

CASE(fork__a_child_has_none_of_the_memory_and_does_not_keep_a_closed_endpoint_alive)
{
    size_t mappings = count_shared_mappings();
    struct pair pair = connect_pair("timeout=100h");
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        raise(SIGSTOP);
        _exit(count_shared_mappings() != mappings);
    }
    signal_server(child, 0);
    transfer(pair, MEBIBYTE);
    assert_ok(RECEIVE(pair.client, .peer = pair.peer));
    assert_ok(close_endpoint(pair.server));
    expect(pair.client, SLEET_RECEIVE, SLEET_ERROR_PEER_CLOSED);
    assert_ok(kill(child, SIGCONT));
    assert_int_equal(await_exit(child), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHARED_TEST(shared_memory__is_chosen_by_itself_and_carries_all_the_bytes),
        SHARED_TEST(shared_memory__the_option_at_either_end_turns_it_off),
        SHARED_TEST(shared_memory__is_chosen_when_both_sides_call_at_once),
        SHARED_TEST(shared_memory__order_holds_across_the_change_of_driver),
        SHARED_TEST(shared_memory__short_copied_sends_keep_their_order_and_their_bytes),
        SHARED_TEST(shared_memory__without_descriptors_for_it_the_peer_stays_on_udp),
        SHARED_TEST(shared_memory__under_a_small_limit_on_file_size_the_peer_stays_on_udp),
        BOTH_DRIVERS(neighbour__stopped_holds_up_no_other_and_then_goes_on),
        BOTH_DRIVERS(neighbour__stopped_for_good_fails_every_kind_of_operation_after_the_timeout),
        SHARED_TEST(neighbour__killed_fails_every_operation_at_once_and_its_successor_is_reached),
        SHARED_TEST(neighbour__killed_fails_each_quiet_send_that_it_had_not_read),
        SHARED_TEST(neighbour__holds_nothing_that_has_a_name_in_a_file_system),
        SHARED_TEST(fork__a_child_has_none_of_the_memory_and_does_not_keep_a_closed_endpoint_alive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
