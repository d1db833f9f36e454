/* Names, socket addresses, node and service, and address vectors. */
#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

#include <sleet/sleet.h>

#include "harness.h"

static struct fi_info *hints_with_format(uint32_t format)
{
    struct fi_info *hints = usual_hints();
    hints->addr_format = format;
    return hints;
}

static void find_free_port(char port[PORT_TEXT_BYTES])
{
    close(open_mute_socket(port));
}

static void assert_address_text(struct node *node, const void *address, const char *host,
                                const char *port)
{
    char expected[SLEET_ADDRESS_TEXT_BYTES];
    char text[SLEET_ADDRESS_TEXT_BYTES];
    size_t bytes = sizeof text;
    snprintf(expected, sizeof expected, "%s:%s", host, port);
    assert_string_equal(fi_av_straddr(node->av, address, text, &bytes), expected);
    assert_int_equal(bytes, strlen(expected) + 1);
}

static void assert_carries_a_message(struct pair *pair)
{
    deliver(&pair->sender, pair->to_receiver, "hello", 1);
    assert_receives(&pair->receiver, pair->to_sender, 1, "hello");
}

static void getname__reports_the_size_to_a_short_buffer(void **state)
{
    struct pair *pair = *state;
    size_t bytes = 0;
    assert_int_equal(fi_getname(&pair->sender.endpoint->fid, NULL, &bytes), -FI_ETOOSMALL);
    assert_int_equal(bytes, SLEET_NAME_BYTES);

    char name[8] = "-------";
    bytes = 4;
    assert_int_equal(fi_getname(&pair->sender.endpoint->fid, name, &bytes), -FI_ETOOSMALL);
    assert_string_equal(name + 4, "---");
}

static void format__ipv4_socket_addresses(void **state)
{
    struct fi_info *hints = hints_with_format(FI_SOCKADDR);
    struct pair pair;
    pair_open(&pair, (struct node_settings){.hints = hints});
    assert_int_equal(pair.sender.info->addr_format, FI_SOCKADDR_IN);
    struct sockaddr_in address;
    size_t bytes = sizeof address;
    assert_ok(fi_getname(&pair.sender.endpoint->fid, &address, &bytes));
    assert_int_equal(address.sin_family, AF_INET);
    assert_int_equal(ntohl(address.sin_addr.s_addr), INADDR_LOOPBACK);
    assert_int_not_equal(address.sin_port, 0);
    assert_carries_a_message(&pair);
    pair_close(&pair);
    fi_freeinfo(hints);
}

static bool has_ipv6_loopback(void)
{
    struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int descriptor = socket(AF_INET6, SOCK_DGRAM, 0);
    bool bound = bind(descriptor, (struct sockaddr *)&address, sizeof address) == 0;
    close(descriptor);
    return bound;
}

static void format__ipv6_socket_addresses(void **state)
{
    if (!has_ipv6_loopback())
        skip();
    struct fi_info *hints = hints_with_format(FI_SOCKADDR_IN6);
    struct pair pair;
    pair_open(&pair, (struct node_settings){.hints = hints, .source_host = "::1"});
    assert_int_equal(pair.sender.info->src_addrlen, sizeof(struct sockaddr_in6));
    assert_address_text(&pair.sender, pair.sender.info->src_addr, "[::1]", "0");
    assert_carries_a_message(&pair);
    pair_close(&pair);
    fi_freeinfo(hints);
}

/* The client knows only a host and a port, and the server learns the client's name afterwards. */
static void assert_client_finds_server(uint32_t format, const char *server_host)
{
    char port[PORT_TEXT_BYTES];
    find_free_port(port);
    struct fi_info *hints = hints_with_format(format);
    struct pair pair;
    node_open(&pair.receiver, (struct node_settings){
                                  .hints = hints, .source_host = server_host, .source_port = port});
    node_open(&pair.sender, (struct node_settings){.hints = hints});

    struct fi_info *route;
    assert_ok(fi_getinfo(API_VERSION, "127.0.0.1", port, FI_NUMERICHOST, hints, &route));
    assert_address_text(&pair.sender, route->dest_addr, "127.0.0.1", port);
    assert_int_equal(fi_av_insert(pair.sender.av, route->dest_addr, 1, &pair.to_receiver, 0, NULL),
                     1);
    deliver(&pair.sender, pair.to_receiver, "question", 1);
    assert_receives(&pair.receiver, FI_ADDR_UNSPEC, 1, "question");
    deliver(&pair.receiver, node_insert(&pair.receiver, pair.sender.endpoint), "answer", 2);
    assert_receives(&pair.sender, pair.to_receiver, 2, "answer");
    pair_close(&pair);
    fi_freeinfo(route);
    fi_freeinfo(hints);
}

static void service__with_names(void **state)
{
    assert_client_finds_server(FI_FORMAT_UNSPEC, "127.0.0.1");
}

static void service__with_socket_addresses(void **state)
{
    assert_client_finds_server(FI_SOCKADDR_IN, "127.0.0.1");
}

static void service__without_a_node(void **state)
{
    assert_client_finds_server(FI_FORMAT_UNSPEC, NULL);
}

static void hints__carry_source_and_destination(void **state)
{
    char port[PORT_TEXT_BYTES];
    find_free_port(port);
    struct sockaddr_in source = {.sin_family = AF_INET,
                                 .sin_port = htons((uint16_t)strtoul(port, NULL, 10)),
                                 .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in destination = source;
    destination.sin_port = htons(7001);
    struct fi_info hints = {.addr_format = FI_SOCKADDR_IN,
                            .src_addr = &source,
                            .src_addrlen = sizeof source,
                            .dest_addr = &destination,
                            .dest_addrlen = sizeof destination};
    struct node node;
    node_open(&node, (struct node_settings){.hints = &hints});
    assert_address_text(&node, node.info->dest_addr, "127.0.0.1", "7001");
    struct sockaddr_in name;
    size_t bytes = sizeof name;
    assert_ok(fi_getname(&node.endpoint->fid, &name, &bytes));
    assert_address_text(&node, &name, "127.0.0.1", port);
    node_close(&node);
}

static void assert_declined(const char *node, const char *service, uint64_t flags,
                            const struct fi_info *hints, const char *reason)
{
    struct fi_info *info;
    log_capture_begin();
    int result = fi_getinfo(API_VERSION, node, service, flags, hints, &info);
    assert_contains(log_capture_end(), reason);
    assert_int_equal(result, -FI_ENODATA);
}

static void getinfo__names_a_wrong_address(void **state)
{
    assert_declined("localhost", "7001", FI_NUMERICHOST, NULL, "FI_NUMERICHOST");
    assert_declined("127.0.0.1", "70000", 0, NULL, "70000");
    assert_declined("127.0.0.1", "70000", FI_SOURCE, NULL, "70000");
    struct fi_info ipv6 = {.addr_format = FI_SOCKADDR_IN6};
    assert_declined("127.0.0.1", NULL, FI_SOURCE, &ipv6, "another family than the local address");
    struct fi_info ipv4 = {.addr_format = FI_SOCKADDR_IN};
    assert_declined("::1", "7001", 0, &ipv4, "destination is of another family");

    char rubbish[SLEET_NAME_BYTES] = "rubbish";
    struct fi_info source = {.src_addr = rubbish, .src_addrlen = sizeof rubbish};
    assert_declined(NULL, NULL, 0, &source, "src_addr is not an address");
    struct fi_info destination = {.dest_addr = rubbish, .dest_addrlen = 3};
    assert_declined(NULL, NULL, 0, &destination, "dest_addr is not an address");
}

static void insert__numbers_entries_in_order_and_reuses_the_lowest(void **state)
{
    enum { COUNT = 100 };
    struct pair *pair = *state;
    for (fi_addr_t expected = 1; expected < COUNT; expected++)
        assert_int_equal(node_insert(&pair->sender, pair->receiver.endpoint), expected);
    assert_ok(fi_av_remove(pair->sender.av, (fi_addr_t[]){70, 20}, 2, 0));
    assert_int_equal(node_insert(&pair->sender, pair->receiver.endpoint), 20);
    assert_int_equal(node_insert(&pair->sender, pair->receiver.endpoint), 70);
    pair->to_receiver = node_insert(&pair->sender, pair->receiver.endpoint);
    assert_int_equal(pair->to_receiver, COUNT);
    assert_carries_a_message(pair);
}

static void insert__skips_what_is_no_name(void **state)
{
    struct pair *pair = *state;
    char names[3][SLEET_NAME_BYTES] = {"", "rubbish", ""};
    size_t bytes = SLEET_NAME_BYTES;
    assert_ok(fi_getname(&pair->receiver.endpoint->fid, names[0], &bytes));
    assert_ok(fi_getname(&pair->sender.endpoint->fid, names[2], &bytes));
    fi_addr_t addresses[3];
    int errors[3];
    assert_int_equal(fi_av_insert(pair->sender.av, names, 3, addresses, FI_SYNC_ERR, errors), 2);
    assert_memory_equal(addresses, ((fi_addr_t[]){1, FI_ADDR_NOTAVAIL, 2}), sizeof addresses);
    assert_memory_equal(errors, ((int[]){0, FI_EINVAL, 0}), sizeof errors);
    assert_int_equal(fi_av_insert(pair->sender.av, names, 1, NULL, 0, NULL), 1);
    assert_int_equal(fi_av_insert(pair->sender.av, names, 1, NULL, FI_PEEK, NULL), -FI_EBADFLAGS);
}

static void insertsvc__reaches_a_port(void **state)
{
    char port[PORT_TEXT_BYTES];
    find_free_port(port);
    struct pair pair;
    node_open(&pair.receiver, (struct node_settings){.source_port = port});
    node_open(&pair.sender, (struct node_settings){0});
    struct fid_av *av = pair.sender.av;
    assert_int_equal(fi_av_insertsvc(av, "127.0.0.1", "70000", &pair.to_receiver, 0, NULL), 0);
    assert_int_equal(pair.to_receiver, FI_ADDR_NOTAVAIL);
    assert_int_equal(fi_av_insertsvc(av, "127.0.0.1", port, &pair.to_receiver, 0, NULL), 1);
    pair.to_sender = FI_ADDR_UNSPEC;
    assert_carries_a_message(&pair);
    pair_close(&pair);
}

static void lookup__returns_what_was_inserted(void **state)
{
    struct pair *pair = *state;
    char name[FI_NAME_MAX];
    char found[FI_NAME_MAX];
    size_t bytes = sizeof name;
    assert_ok(fi_getname(&pair->receiver.endpoint->fid, name, &bytes));
    bytes = sizeof found;
    assert_ok(fi_av_lookup(pair->sender.av, pair->to_receiver, found, &bytes));
    assert_int_equal(bytes, SLEET_NAME_BYTES);
    assert_memory_equal(found, name, bytes);
    assert_int_equal(fi_av_lookup(pair->sender.av, 5, found, &bytes), -FI_EINVAL);
}

static void remove__lets_sends_finish_and_refuses_new_ones(void **state)
{
    struct pair *pair = *state;
    assert_ok(fi_tinject(pair->sender.endpoint, "last", 5, pair->to_receiver, 1));
    assert_ok(fi_av_remove(pair->sender.av, &pair->to_receiver, 1, 0));
    assert_int_equal(fi_tinject(pair->sender.endpoint, "", 1, pair->to_receiver, 1), -FI_EINVAL);
    assert_int_equal(fi_av_remove(pair->sender.av, &pair->to_receiver, 1, 0), -FI_EINVAL);
    node_close_endpoint(&pair->sender);
    assert_receives(&pair->receiver, pair->to_sender, 1, "last");
}

static void remove__a_reused_index_leads_to_the_new_peer(void **state)
{
    struct pair *pair = *state;
    assert_carries_a_message(pair);
    struct node third;
    node_open(&third, (struct node_settings){0});
    assert_ok(fi_av_remove(pair->sender.av, &pair->to_receiver, 1, 0));
    assert_int_equal(node_insert(&pair->sender, third.endpoint), pair->to_receiver);
    deliver(&pair->sender, pair->to_receiver, "for the third", 1);
    assert_receives(&third, FI_ADDR_UNSPEC, 1, "for the third");
    node_close(&third);
}

int main(void)
{
    harness_start("warn");
    const struct CMUnitTest tests[] = {
        pair_test(getname__reports_the_size_to_a_short_buffer),
        cmocka_unit_test(format__ipv4_socket_addresses),
        cmocka_unit_test(format__ipv6_socket_addresses),
        cmocka_unit_test(service__with_names),
        cmocka_unit_test(service__with_socket_addresses),
        cmocka_unit_test(service__without_a_node),
        cmocka_unit_test(hints__carry_source_and_destination),
        cmocka_unit_test(getinfo__names_a_wrong_address),
        pair_test(insert__numbers_entries_in_order_and_reuses_the_lowest),
        pair_test(insert__skips_what_is_no_name),
        cmocka_unit_test(insertsvc__reaches_a_port),
        pair_test(lookup__returns_what_was_inserted),
        pair_test(remove__lets_sends_finish_and_refuses_new_ones),
        pair_test(remove__a_reused_index_leads_to_the_new_peer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
