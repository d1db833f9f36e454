/* Another user or another network namespace is another host, and gets no shared memory. These need
 * root, and skip themselves without it. */
#include "process_support.h"

#include "wire/name.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { STRANGER = 54321 };

/* For this thread alone, so that the helper threads stay who they were. */
static void act_as(uid_t user)
{
    if (getuid() != 0 || syscall(SYS_setresuid, -1, user, -1) != 0)
        skip();
}

static void assert_kept_to_udp(const char *settings, const char *address)
{
    struct target target = {.pair.client = open_endpoint(settings), .key = ECHO_KEY};
    sleet_endpoint *client = target.pair.client;
    size_t mappings = count_shared_mappings();
    target.pair.peer = add_by_address(client, address);
    ask(client, target.pair.peer);
    expect_answer(client, SLEET_OK);
    expect_nothing(client);
    assert_ok(READ(target, .buffer = new_buffer(ECHO_REGION_BYTES), .length = ECHO_REGION_BYTES));
    expect(client, SLEET_READ, SLEET_OK);
    assert_false(peer_status(client, target.pair.peer).shares_memory);
    assert_true(counter(client, "wire_bytes_received") > ECHO_REGION_BYTES);
    assert_int_equal(count_shared_mappings(), mappings);
    assert_ok(close_endpoint(client));
}

CASE(another_user__is_reached_by_udp)
{
    act_as(STRANGER);
    act_as(0);
    char user[16];
    snprintf(user, sizeof user, "%d", STRANGER);
    pid_t server = SPAWN(ECHO_SERVER, own_address(), user);
    assert_kept_to_udp("", own_address());
    signal_server(server, SIGKILL);
}

/* A socket of this user's at the endpoint's meeting place: listening, or else calling. */
static int meet_as(uid_t user, const sleet_endpoint *endpoint, bool listens)
{
    struct sleet_name name;
    struct identity identity;
    sleet_endpoint_name(endpoint, &name);
    assert_true(name_read(&name, &identity));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 +
                     snprintf(address.sun_path + 1, sizeof address.sun_path - 1,
                              "sleet/%016" PRIx64, identity.endpoint_id);
    act_as(user);
    int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    int status = listens ? bind(descriptor, (void *)&address, size) || listen(descriptor, 1)
                         : connect(descriptor, (void *)&address, size);
    act_as(0);
    assert_int_equal(status, 0);
    return descriptor;
}

static bool has_news(int descriptor, int timeout_ms)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, timeout_ms) == 1;
}

/* Returns whether the other end sent anything before it hung up. */
static bool is_told_anything(int descriptor)
{
    assert_true(has_news(descriptor, DEADLINE_MS));
    ssize_t length = recv(descriptor, &(char){0}, 1, 0);
    close(descriptor);
    return length != 0;
}

CASE(another_user__who_calls_is_hung_up_on_before_it_can_say_a_word)
{
    sleet_endpoint *endpoint = open_endpoint("");
    int ours = meet_as(0, endpoint, false);
    assert_false(is_told_anything(meet_as(STRANGER, endpoint, false)));
    assert_false(has_news(ours, 0));
    close(ours);
    transfer(connect_client(endpoint, ""), 1);
}

CASE(another_user__who_listens_in_a_peers_place_is_offered_nothing)
{
    for (uid_t user = 0; user <= STRANGER; user += STRANGER) {
        struct pair pair = {open_endpoint(""), open_endpoint("shared-memory=off"), 0};
        pair.peer = add_by_name(pair.client, pair.server);
        int listener = meet_as(user, pair.server, true);
        transfer(pair, 1);
        assert_true(has_news(listener, DEADLINE_MS));
        assert_int_equal(is_told_anything(accept4(listener, NULL, NULL, SOCK_CLOEXEC)), user == 0);
        close(listener);
        transfer(pair, MEBIBYTE);
    }
}

static int open_own_namespace(void)
{
    return open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
}

static void bring_up(const char *device, const char *subnet)
{
    assert_ok(await_exit(SPAWN("ip", "address", "add", subnet, "dev", device)));
    assert_ok(await_exit(SPAWN("ip", "link", "set", device, "up")));
}

/* Both namespaces are new, and end with their last socket. */
CASE(another_namespace__is_reached_by_udp)
{
    int home = open_own_namespace();
    if (unshare(CLONE_NEWNET) != 0) {
        close(home);
        skip();
    }
    int near = open_own_namespace();
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), near);
    assert_ok(unshare(CLONE_NEWNET));
    assert_ok(await_exit(
        SPAWN("ip", "link", "add", "far", "type", "veth", "peer", "near", "netns", path)));
    bring_up("far", "192.0.2.2/24");
    pid_t server = SPAWN(ECHO_SERVER, "192.0.2.2:7000");
    assert_ok(setns(near, CLONE_NEWNET));
    bring_up("near", "192.0.2.1/24");
    assert_kept_to_udp("listen=192.0.2.1:0", "192.0.2.2:7000");
    signal_server(server, SIGKILL);
    assert_ok(setns(home, CLONE_NEWNET));
    close(near);
    close(home);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHARED_TEST(another_user__is_reached_by_udp),
        SHARED_TEST(another_user__who_calls_is_hung_up_on_before_it_can_say_a_word),
        SHARED_TEST(another_user__who_listens_in_a_peers_place_is_offered_nothing),
        SHARED_TEST(another_namespace__is_reached_by_udp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
