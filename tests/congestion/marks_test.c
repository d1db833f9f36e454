/* The marks on real packets, as a relay between two endpoints sees them. */
#include "../api/support.h"

#include <netinet/ip.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "io/resolve.h"

enum { MARK_DEFAULT = 0x02, MARK_LATENCY = 0xba, MARK_BULK = 0x2a, FIRST_FRAMES_TYPE = 0x80 };

/* Each side's packets come to a socket of its own, since either may send from any port. */
struct relay_side {
    int descriptor;
    union socket_address endpoint;
    int mark; /* that its packets must have */
    size_t packets;
};

/* Returns its own port. */
static int open_side(struct relay_side *side, const char *host, uint16_t port)
{
    char text[ADDRESS_TEXT_BYTES];
    snprintf(text, sizeof text, "%s:0", host);
    struct identity identity;
    assert_ok(resolve_address(text, &identity, NULL));
    struct address address = identity_address(&identity);
    int family = host_is_ipv4(&address.host) ? AF_INET : AF_INET6;
    union socket_address local;
    socklen_t size = socket_address_from(&local, family, &address);
    side->descriptor = socket(family, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    assert_ok(bind(side->descriptor, &local.any, size));
    assert_ok(getsockname(side->descriptor, &local.any, &size));
    assert_ok(setsockopt(side->descriptor, family == AF_INET ? IPPROTO_IP : IPPROTO_IPV6,
                         family == AF_INET ? IP_RECVTOS : IPV6_RECVTCLASS, &(int){1}, sizeof(int)));
    address.port = port;
    socket_address_from(&side->endpoint, family, &address);
    return socket_address_read(&local.any).port;
}

static void pass_on(struct relay_side *from, const struct relay_side *to)
{
    uint8_t bytes[UINT16_MAX];
    _Alignas(struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = {&from->endpoint,
                             sizeof from->endpoint,
                             &(struct iovec){bytes, sizeof bytes},
                             1,
                             control,
                             sizeof control,
                             0};
    ssize_t length = recvmsg(from->descriptor, &message, 0);
    if (length <= 0)
        return;
    /* A listener answers greetings before it has a connection, and so with its own mark. */
    if (bytes[0] >= FIRST_FRAMES_TYPE) {
        const struct cmsghdr *note = CMSG_FIRSTHDR(&message);
        REQUIRE(note);
        assert_int_equal(*CMSG_DATA(note), from->mark);
        from->packets++;
    }
    sendto(to->descriptor, bytes, (size_t)length, 0, &to->endpoint.any, sizeof to->endpoint);
}

static struct sleet_completion relay_until_done(struct relay_side sides[2],
                                                sleet_endpoint *endpoint)
{
    struct sleet_completion done;
    for (uint64_t started_ms = now_ms(); sleet_poll(endpoint, &done, 1) != 1;) {
        REQUIRE(now_ms() - started_ms < DEADLINE_MS);
        poll((struct pollfd[]){{sides[0].descriptor, POLLIN, 0}, {sides[1].descriptor, POLLIN, 0}},
             2, 1);
        pass_on(&sides[0], &sides[1]);
        pass_on(&sides[1], &sides[0]);
    }
    assert_ok(done.status);
    return done;
}

/* Enough short messages for a socket to get its twin, and long ones for bursts. */
static void exchange(struct relay_side sides[2], sleet_endpoint *ends[2], sleet_peer peer)
{
    enum { SHORT_ONES = 160, LONG_ONES = 2, LONG_BYTES = 200000 };
    uint8_t *source = new_pattern(LONG_BYTES, 1);
    uint8_t *sink = new_buffer(LONG_BYTES);
    for (size_t turn = 0; turn < SHORT_ONES + LONG_ONES; turn++) {
        sleet_endpoint *sender = ends[turn % 2];
        sleet_endpoint *receiver = ends[1 - turn % 2];
        assert_ok(sleet_receive(receiver, SLEET_ANY_PEER, sink, LONG_BYTES, 0, NULL));
        assert_ok(SEND(sender, .peer = peer, .buffer = source,
                       .length = turn < SHORT_ONES ? 8 : LONG_BYTES, .flags = SLEET_QUIET));
        peer = relay_until_done(sides, receiver).peer;
    }
    assert_true(sides[0].packets > SHORT_ONES / 2 && sides[1].packets > SHORT_ONES / 2);
}

struct row {
    const char *client_class;
    const char *server_class;
    const char *offload;
    int client_mark;
    int server_mark;
};

static void check_marks(const char *host, const char *listening_host)
{
    static const struct row ROWS[] = {
        {"default", "default", "on", MARK_DEFAULT, MARK_DEFAULT},
        {"latency", "default", "on", MARK_LATENCY, MARK_LATENCY},
        {"bulk", "latency", "off", MARK_BULK, MARK_BULK},
        {"default", "bulk", "on", MARK_DEFAULT, MARK_BULK},
    };
    unsetenv("SLEET_INTERFACE");
    for (const struct row *row = ROWS; row < ROWS + ARRAY_LENGTH(ROWS); row++) {
        sleet_endpoint *ends[2];
        char text[128];
        for (size_t end = 0; end < 2; end++) {
            snprintf(text, sizeof text,
                     "listen=%s:0 mtu=1500 linger=0s offload=%s traffic-class=%s", listening_host,
                     row->offload, end ? row->server_class : row->client_class);
            ends[end] = open_endpoint(text);
        }
        struct relay_side sides[2] = {{.mark = row->client_mark}, {.mark = row->server_mark}};
        open_side(&sides[1], host,
                  (uint16_t)strtol(strrchr(address_of(ends[1]), ':') + 1, NULL, 10));
        snprintf(text, sizeof text, "%s:%d", host, open_side(&sides[0], host, 0));
        exchange(sides, ends, add_by_address(ends[0], text));
        for (size_t end = 0; end < 2; end++) {
            close_endpoint(ends[end]);
            close(sides[end].descriptor);
        }
    }
}

CASE(marks__over_ipv4)
{
    check_marks("127.0.0.1", "127.0.0.1");
}

CASE(marks__over_ipv6)
{
    skip_without_ipv6();
    check_marks("[::1]", "[::1]");
}

CASE(marks__over_ipv4_from_an_ipv6_socket)
{
    skip_without_ipv6();
    check_marks("127.0.0.1", "[::]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(marks__over_ipv4),
        API_TEST(marks__over_ipv6),
        API_TEST(marks__over_ipv4_from_an_ipv6_socket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
