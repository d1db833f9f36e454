/* Peers that fail, seen with libfabric's log turned off as it is by default. */
#include <unistd.h>

#include <sleet/sleet.h>

#include "harness.h"

struct mute_peer {
    char port[PORT_TEXT_BYTES];
    int descriptor;
    fi_addr_t address;
};

static struct mute_peer insert_mute_peer(struct node *node)
{
    struct mute_peer peer;
    peer.descriptor = open_mute_socket(peer.port);
    assert_int_equal(fi_av_insertsvc(node->av, "127.0.0.1", peer.port, &peer.address, 0, NULL), 1);
    return peer;
}

static void unreachable__fails_by_name_and_spares_other_peers(void **state)
{
    struct pair *pair = *state;
    struct fid_cq *cq = pair->sender.send_cq;
    struct mute_peer mute = insert_mute_peer(&pair->sender);
    log_capture_begin();
    assert_ok(fi_tsend(pair->sender.endpoint, "x", 1, NULL, mute.address, 1, &mute));
    struct fi_cq_err_entry error = await_failure(cq);
    assert_string_equal(log_capture_end(), "");
    assert_int_equal(error.err, FI_EHOSTUNREACH);
    assert_int_equal(error.prov_errno, SLEET_ERROR_UNREACHABLE);
    assert_int_equal(error.flags, FI_TAGGED | FI_SEND);
    assert_ptr_equal(error.op_context, &mute);
    assert_contains(error.err_data, mute.port);

    char text[SLEET_REASON_BYTES];
    assert_ptr_equal(fi_cq_strerror(cq, error.prov_errno, error.err_data, text, sizeof text), text);
    assert_string_equal(text, error.err_data);
    assert_true(strlen(fi_cq_strerror(cq, error.prov_errno, NULL, NULL, 0)) > 0);

    deliver(&pair->sender, pair->to_receiver, "still here", 1);
    assert_receives(&pair->receiver, pair->to_sender, 1, "still here");
    close(mute.descriptor);
}

static void inject__logs_its_failure_once_before_the_entry_can_be_read(void **state)
{
    enum { INJECTS = 3 };
    struct node *node = &((struct pair *)*state)->sender;
    struct mute_peer mute = insert_mute_peer(node);
    for (int i = 0; i < INJECTS; i++)
        assert_ok(fi_tinject(node->endpoint, "x", 1, mute.address, 1));
    struct fi_cq_tagged_entry entry;
    log_capture_begin();
    ssize_t result = await_read(node->send_cq, &entry, 1);
    const char *log = log_capture_end();
    assert_int_equal(result, -FI_EAVAIL);
    assert_contains(log, mute.port);
    assert_string_equal(strchr(log, '\n'), "\n");
    for (int i = 0; i < INJECTS; i++)
        assert_null(await_failure(node->send_cq).op_context);
    close(mute.descriptor);
}

static void closed__fails_a_send_that_it_never_matched(void **state)
{
    struct pair *pair = *state;
    static char large[SLEET_MAX_EAGER_BYTES + 1];
    assert_ok(
        fi_tsend(pair->sender.endpoint, large, sizeof large, NULL, pair->to_receiver, 1, large));
    deliver(&pair->sender, pair->to_receiver, "follows the large one", 2);
    node_close_endpoint(&pair->receiver);
    struct fi_cq_err_entry error = await_failure(pair->sender.send_cq);
    assert_int_equal(error.err, FI_ESHUTDOWN);
    assert_ptr_equal(error.op_context, large);
}

static void readerr__cuts_the_reason_to_the_callers_buffer(void **state)
{
    struct pair *pair = *state;
    deliver(&pair->sender, pair->to_receiver, "too long", 1);
    assert_ok(fi_trecv(pair->receiver.endpoint, NULL, 0, NULL, FI_ADDR_UNSPEC, 1, 0, pair));
    assert_int_equal(await_read(pair->receiver.receive_cq, NULL, 0), -FI_EAVAIL);
    char reason[16] = "---------------";
    struct fi_cq_err_entry error = {.err_data = reason, .err_data_size = 8};
    assert_int_equal(fi_cq_readerr(pair->receiver.receive_cq, &error, 0), 1);
    assert_ptr_equal(error.err_data, reason);
    assert_int_equal(error.err_data_size, 8);
    assert_int_equal(strlen(reason), 7);
    assert_string_equal(reason + 8, "-------");
}

/* LeakSanitizer checks that the reason is freed. */
static void close__with_an_unread_failure(void **state)
{
    struct pair *pair = *state;
    assert_ok(fi_trecv(pair->receiver.endpoint, NULL, 0, NULL, FI_ADDR_UNSPEC, 1, 0, pair));
    assert_ok(fi_cancel(&pair->receiver.endpoint->fid, pair));
    assert_int_equal(await_read(pair->receiver.receive_cq, NULL, 0), -FI_EAVAIL);
}

int main(void)
{
    harness_start(NULL);
    setenv("SLEET_TIMEOUT", "1s", 1);
    const struct CMUnitTest tests[] = {
        pair_test(unreachable__fails_by_name_and_spares_other_peers),
        pair_test(inject__logs_its_failure_once_before_the_entry_can_be_read),
        pair_test(closed__fails_a_send_that_it_never_matched),
        pair_test(readerr__cuts_the_reason_to_the_callers_buffer),
        pair_test(close__with_an_unread_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
