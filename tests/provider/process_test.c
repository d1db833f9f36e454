/* Closing, exiting and forking. */
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

enum { PARTING_MESSAGES = 200 };

static void assert_exits_cleanly(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void inject_parting_messages(struct node *node, fi_addr_t to)
{
    for (uint64_t tag = 0; tag < PARTING_MESSAGES; tag++)
        assert_ok(fi_tinject(node->endpoint, "bye", 4, to, tag));
}

static void assert_receives_parting_messages(struct node *node)
{
    for (uint64_t tag = 0; tag < PARTING_MESSAGES; tag++)
        assert_receives(node, FI_ADDR_UNSPEC, tag, "bye");
}

static void close__delivers_injects(void **state)
{
    struct pair *pair = *state;
    inject_parting_messages(&pair->sender, pair->to_receiver);
    node_close_endpoint(&pair->sender);
    assert_receives_parting_messages(&pair->receiver);
}

static void close__logs_the_counters(void **state)
{
    struct pair *pair = *state;
    deliver(&pair->sender, pair->to_receiver, "ten bytes", 1);
    assert_receives(&pair->receiver, pair->to_sender, 1, "ten bytes");
    log_capture_begin();
    node_close_endpoint(&pair->receiver);
    assert_contains(log_capture_end(), " counter message_bytes_received 10\n");
}

static void close__says_what_it_could_not_deliver(void **state)
{
    char port[PORT_TEXT_BYTES];
    int mute = open_mute_socket(port);
    struct node node;
    setenv("SLEET_LINGER", "50ms", 1);
    node_open(&node, (struct node_settings){0});
    unsetenv("SLEET_LINGER");
    assert_int_equal(fi_av_insertsvc(node.av, "127.0.0.1", port, NULL, 0, NULL), 1);
    assert_ok(fi_inject(node.endpoint, "x", 1, 0));
    log_capture_begin();
    node_close(&node);
    assert_contains(log_capture_end(), "<warn> closing 127.0.0.1:");
    close(mute);
}

/* What this program does when it is given a port. */
static int inject_and_exit(const char *port)
{
    static struct node node; /* static, so that it does not count as leaked */
    node_open(&node, (struct node_settings){0});
    assert_int_equal(fi_av_insertsvc(node.av, "127.0.0.1", port, NULL, 0, NULL), 1);
    inject_parting_messages(&node, 0);
    return 0;
}

/* The server starts only when the child's first packet has gone unanswered, so nothing arrives
 * unless the child stays to send again. */
static void exit__delivers_injects_without_fi_close(void **state)
{
    char port[PORT_TEXT_BYTES];
    int mute = open_mute_socket(port);
    pid_t child;
    assert_ok(posix_spawn(&child, "/proc/self/exe", NULL, NULL,
                          (char *[]){"provider_process_test", port, NULL}, environ));
    assert_int_equal(poll(&(struct pollfd){.fd = mute, .events = POLLIN}, 1, PATIENCE_MS), 1);
    close(mute);
    struct node server;
    node_open(&server, (struct node_settings){.source_port = port});
    assert_exits_cleanly(child);
    assert_receives_parting_messages(&server);
    node_close(&server);
}

static void assert_parent_survives(void (*child_action)(struct pair *))
{
    static struct pair pair;
    pair_open(&pair, (struct node_settings){.wait_object = FI_WAIT_UNSPEC});
    deliver(&pair.sender, pair.to_receiver, "before", 1);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        child_action(&pair);
    assert_exits_cleanly(child);

    assert_receives(&pair.receiver, pair.to_sender, 1, "before");
    char text[8];
    struct fi_cq_tagged_entry entry;
    assert_ok(fi_recv(pair.receiver.endpoint, text, sizeof text, NULL, pair.to_sender, NULL));
    assert_ok(fi_inject(pair.sender.endpoint, "after", 6, pair.to_receiver));
    assert_int_equal(fi_cq_sread(pair.receiver.receive_cq, &entry, 1, NULL, PATIENCE_MS), 1);
    assert_string_equal(text, "after");
    pair_close(&pair);
}

static void only_exit(struct pair *pair)
{
    exit(0);
}

static void use_close_and_exit(struct pair *pair)
{
    ssize_t result = fi_inject(pair->sender.endpoint, "child", 6, pair->to_receiver);
    bool closed =
        fi_close(&pair->sender.endpoint->fid) == 0 && fi_close(&pair->receiver.endpoint->fid) == 0;
    _exit(result == -FI_EOPBADSTATE && closed ? 0 : 1);
}

static void fork__a_child_that_exits_leaves_the_parent_working(void **state)
{
    assert_parent_survives(only_exit);
}

static void fork__a_child_can_close_the_endpoints_but_not_use_them(void **state)
{
    assert_parent_survives(use_close_and_exit);
}

int main(int argc, char **argv)
{
    harness_start("info");
    if (argc == 2)
        return inject_and_exit(argv[1]);
    const struct CMUnitTest tests[] = {
        pair_test(close__delivers_injects),
        pair_test(close__logs_the_counters),
        cmocka_unit_test(close__says_what_it_could_not_deliver),
        cmocka_unit_test(exit__delivers_injects_without_fi_close),
        cmocka_unit_test(fork__a_child_that_exits_leaves_the_parent_working),
        cmocka_unit_test(fork__a_child_can_close_the_endpoints_but_not_use_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
