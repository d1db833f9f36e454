/* Traffic classes and key files, seen with libfabric's log turned off as it is by default. */
#include <netinet/in.h>
#include <netinet/ip.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include <sleet/tenant.h>

#include "harness.h"

/* The code point on the first packet of an endpoint that was opened with these classes. */
static int mark_for(uint32_t of_domain, uint32_t of_endpoint)
{
    char port[PORT_TEXT_BYTES];
    int listener = open_mute_socket(port);
    assert_ok(setsockopt(listener, IPPROTO_IP, IP_RECVTOS, &(int){1}, sizeof(int)));
    struct fi_info *hints = usual_hints();
    hints->domain_attr->tclass = of_domain;
    hints->tx_attr->tclass = of_endpoint;
    struct node node;
    setenv("SLEET_LINGER", "1ms", 1);
    node_open(&node, (struct node_settings){.hints = hints});
    unsetenv("SLEET_LINGER");
    fi_freeinfo(hints);
    assert_int_equal(node.info->tx_attr->tclass, of_endpoint);
    fi_addr_t address;
    assert_int_equal(fi_av_insertsvc(node.av, "127.0.0.1", port, &address, 0, NULL), 1);
    assert_ok(fi_inject(node.endpoint, NULL, 0, address));

    _Alignas(struct cmsghdr) char notes[CMSG_SPACE(sizeof(int))] = {0};
    struct msghdr message = {.msg_control = notes, .msg_controllen = sizeof notes};
    assert_int_equal(poll(&(struct pollfd){listener, POLLIN, 0}, 1, PATIENCE_MS), 1);
    assert_int_equal(recvmsg(listener, &message, 0), 0);
    node_close(&node);
    close(listener);
    return IPTOS_DSCP(*CMSG_DATA((struct cmsghdr *)notes));
}

static void tclass__marks_the_packets(void **state)
{
    assert_int_equal(mark_for(FI_TC_UNSPEC, FI_TC_UNSPEC), 0);
    assert_int_equal(mark_for(FI_TC_UNSPEC, FI_TC_LOW_LATENCY), IPTOS_DSCP_EF);
    assert_int_equal(mark_for(FI_TC_BULK_DATA, FI_TC_UNSPEC), IPTOS_DSCP_AF11);
    assert_int_equal(mark_for(FI_TC_BULK_DATA, FI_TC_BEST_EFFORT), 0);
    assert_int_equal(mark_for(FI_TC_UNSPEC, fi_tc_dscp_set(46)), IPTOS_DSCP_EF);
    assert_int_equal(mark_for(FI_TC_UNSPEC, fi_tc_dscp_set(8)), IPTOS_DSCP_AF11);
    setenv("SLEET_TRAFFIC_CLASS", "bulk", 1);
    assert_int_equal(mark_for(FI_TC_UNSPEC, FI_TC_UNSPEC), IPTOS_DSCP_AF11);
    assert_int_equal(mark_for(FI_TC_UNSPEC, FI_TC_NETWORK_CTRL), IPTOS_DSCP_EF);
    unsetenv("SLEET_TRAFFIC_CLASS");
}

/* ---- Keys ---- */

static char folder[] = "/tmp/sleet-provider-XXXXXX";

static int enter_folder(void **state)
{
    return mkdtemp(folder) && chdir(folder) == 0 && sleet_key_generate("ours", NULL) == SLEET_OK &&
                   sleet_key_generate("theirs", NULL) == SLEET_OK
               ? 0
               : -1;
}

static int remove_folder(void **state)
{
    unlink("ours");
    unlink("theirs");
    unlink("damaged");
    return rmdir(folder);
}

static void open_with_key(struct node *node, const char *path)
{
    if (path)
        setenv("SLEET_KEY_FILE", path, 1);
    node_open(node, (struct node_settings){0});
    unsetenv("SLEET_KEY_FILE");
}

static void key__lets_in_its_holders_and_tells_the_others_why_not(void **state)
{
    struct node server;
    struct node client;
    open_with_key(&server, "ours");
    static const char *const wrong_keys[] = {"theirs", NULL};
    for (size_t i = 0; i < 2; i++) {
        open_with_key(&client, wrong_keys[i]);
        fi_addr_t address = node_insert(&client, server.endpoint);
        log_capture_begin();
        assert_ok(fi_tsend(client.endpoint, "x", 1, NULL, address, 1, &client));
        struct fi_cq_err_entry error = await_failure(client.send_cq);
        assert_contains(log_capture_end(), "SLEET_KEY_FILE");
        assert_int_equal(error.err, FI_EKEYREJECTED);
        assert_contains(error.err_data, "SLEET_KEY_FILE");
        node_close(&client);
    }
    open_with_key(&client, "ours");
    deliver(&client, node_insert(&client, server.endpoint), "welcome", 1);
    assert_receives(&server, FI_ADDR_UNSPEC, 1, "welcome");
    node_close(&client);
    node_close(&server);
}

static void key_file__that_is_missing_or_damaged_is_named(void **state)
{
    FILE *file = fopen("damaged", "w");
    assert_non_null(file);
    fputs("not a key\n", file);
    fclose(file);
    static const char *const paths[] = {"missing", "damaged"};
    for (size_t i = 0; i < 2; i++) {
        struct node node;
        setenv("SLEET_KEY_FILE", paths[i], 1);
        node_prepare(&node, (struct node_settings){0});
        log_capture_begin();
        int result = fi_endpoint(node.domain, node.info, &node.endpoint, NULL);
        assert_contains(log_capture_end(), paths[i]);
        unsetenv("SLEET_KEY_FILE");
        assert_int_equal(result, -FI_ENOKEY);
        node_close(&node);
    }
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tclass__marks_the_packets),
        cmocka_unit_test(key__lets_in_its_holders_and_tells_the_others_why_not),
        cmocka_unit_test(key_file__that_is_missing_or_damaged_is_named),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
