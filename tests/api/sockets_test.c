/* The UDP driver under each of its settings, and under datagrams that are not Sleet's. */
#include "support.h"

#include <arpa/inet.h>
#include <unistd.h>

static struct pair assert_carries(const char *settings)
{
    struct pair pair = open_pair(settings);
    transfer(pair, 0);
    sleet_peer caller = transfer(pair, 8 * MEBIBYTE);
    transfer((struct pair){pair.server, pair.client, caller}, 100000);
    assert_int_equal(
        counter(pair.server, "dropped_malformed") + counter(pair.server, "dropped_corrupt"), 0);
    return pair;
}

CASE(sockets__ipv6)
{
    skip_without_ipv6();
    assert_contains(address_of(assert_carries("listen=[::1]:0").server), "[::1]:");
    assert_carries("interface=::1 mtu=1280");
}

CASE(sockets__a_server_of_both_families_serves_each)
{
    skip_without_ipv6();
    sleet_endpoint *server = open_endpoint("interface=127.0.0.1,::1");
    sleet_endpoint *clients[] = {open_endpoint("interface=127.0.0.1"),
                                 open_endpoint("interface=::1")};
    for (size_t index = 0; index < 2; index++) {
        sleet_peer caller = transfer(
            (struct pair){clients[index], server, add_by_name(clients[index], server)}, MEBIBYTE);
        transfer((struct pair){server, clients[index], caller}, MEBIBYTE);
    }
}

CASE(sockets__offload_off_at_both_ends_or_at_one)
{
    struct pair plain = assert_carries("offload=off mtu=1500");
    sleet_endpoint *offloading = open_endpoint("mtu=1500");
    sleet_peer caller =
        transfer((struct pair){offloading, plain.server, add_by_name(offloading, plain.server)},
                 4 * MEBIBYTE);
    transfer((struct pair){plain.server, offloading, caller}, 4 * MEBIBYTE);
}

CASE(sockets__the_stock_buffer_limit_and_the_smallest)
{
    assert_carries("socket-buffer=212992");
    assert_carries("socket-buffer=212992 mtu=1500");
    assert_carries("socket-buffer=32KiB");
}

CASE(sockets__the_fewest_paths_and_the_most)
{
    assert_carries("paths=1");
    assert_carries("paths=60");
}

CASE(sockets__each_congestion_control)
{
    assert_carries("congestion=dcqcn");
    assert_carries("congestion=timely");
}

CASE(sockets__many_senders_into_one_small_buffer)
{
    enum { CLIENTS = 12 };
    sleet_endpoint *server = open_endpoint("socket-buffer=212992");
    uint8_t *sent = new_pattern(MEBIBYTE + CLIENTS, 1);
    for (uint64_t tag = 0; tag < CLIENTS; tag++) {
        sleet_endpoint *client = open_endpoint("paths=4");
        uint8_t *received = new_buffer(MEBIBYTE);
        assert_ok(sleet_receive(server, SLEET_ANY_PEER, received, MEBIBYTE, tag, received));
        assert_ok(sleet_send(client, add_by_name(client, server), sent + tag, MEBIBYTE, tag, NULL));
    }
    for (size_t count = 0; count < CLIENTS; count++) {
        struct sleet_completion done = expect(server, SLEET_RECEIVE, SLEET_OK);
        assert_int_equal(memcmp(done.context, sent + done.tag, MEBIBYTE), 0);
    }
}

CASE(sockets__garbage_is_counted_and_not_answered)
{
    static const struct {
        size_t length;
        const char *counter;
    } GARBAGE[] = {
        {0, "dropped_malformed"},     {4, "dropped_malformed"},  {5, "dropped_corrupt"},
        {86, "dropped_corrupt"},      {1472, "dropped_corrupt"}, {8973, "dropped_malformed"},
        {65507, "dropped_malformed"},
    };
    struct pair pair = open_pair("listen=127.0.0.1:0");
    struct sockaddr_in target = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int stranger = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    target.sin_port =
        htons((uint16_t)strtoul(address_of(pair.server) + strlen("127.0.0.1:"), NULL, 10));
    assert_int_equal(connect(stranger, (struct sockaddr *)&target, sizeof target), 0);
    for (size_t index = 0; index < ARRAY_LENGTH(GARBAGE); index++) {
        size_t length = GARBAGE[index].length;
        uint64_t before = counter(pair.server, GARBAGE[index].counter);
        assert_int_equal(send(stranger, new_pattern(length, index), length, 0), length);
        await_counter(pair.server, GARBAGE[index].counter, before + 1);
    }
    assert_int_equal(counter(pair.server, "packets_sent"), 0);
    close(stranger);
    transfer(pair, MEBIBYTE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(sockets__ipv6),
        API_TEST(sockets__a_server_of_both_families_serves_each),
        API_TEST(sockets__offload_off_at_both_ends_or_at_one),
        API_TEST(sockets__the_stock_buffer_limit_and_the_smallest),
        API_TEST(sockets__the_fewest_paths_and_the_most),
        API_TEST(sockets__each_congestion_control),
        API_TEST(sockets__many_senders_into_one_small_buffer),
        API_TEST(sockets__garbage_is_counted_and_not_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
