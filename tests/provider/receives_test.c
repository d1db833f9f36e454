/* Buffers for many messages, the sources of messages, and what a send's completion promises. */
#include <sleet/sleet.h>

#include "harness.h"

static void post_for_many(struct node *node, char *buffer, size_t bytes, size_t least_room)
{
    assert_ok(fi_setopt(&node->endpoint->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &least_room,
                        sizeof least_room));
    struct iovec part = {buffer, bytes};
    struct fi_msg message = {&part, NULL, 1, FI_ADDR_UNSPEC, buffer, 0};
    assert_ok(fi_recvmsg(node->endpoint, &message, FI_MULTI_RECV));
}

static void send_text(struct pair *pair, const char *text)
{
    assert_ok(fi_send(pair->sender.endpoint, text, strlen(text), NULL, pair->to_receiver, NULL));
    await_success(pair->sender.send_cq);
}

static void assert_lands(struct pair *pair, char *buffer, size_t offset, const char *text,
                         bool is_last)
{
    struct fi_cq_tagged_entry entry = await_success(pair->receiver.receive_cq);
    assert_ptr_equal(entry.op_context, buffer);
    assert_ptr_equal(entry.buf, buffer + offset);
    assert_int_equal(entry.len, strlen(text));
    assert_memory_equal(entry.buf, text, entry.len);
    assert_int_equal(entry.flags, FI_MSG | FI_RECV | (is_last ? FI_MULTI_RECV : 0));
}

static void many__lie_end_to_end_until_too_little_room_is_left(void **state)
{
    struct pair *pair = *state;
    char first[12];
    char second[12];
    send_text(pair, "early");
    post_for_many(&pair->receiver, first, sizeof first, 4);
    post_for_many(&pair->receiver, second, sizeof second, 4);
    assert_lands(pair, first, 0, "early", false);
    send_text(pair, "fit");
    assert_lands(pair, first, 5, "fit", false);
    send_text(pair, "!");
    assert_lands(pair, first, 8, "!", true);
    send_text(pair, "next");
    assert_lands(pair, second, 0, "next", false);

    assert_ok(fi_cancel(&pair->receiver.endpoint->fid, second));
    struct fi_cq_err_entry error = await_failure(pair->receiver.receive_cq);
    assert_int_equal(error.err, FI_ECANCELED);
    assert_ptr_equal(error.op_context, second);
    assert_true(error.flags & FI_MULTI_RECV);
}

static void many__truncate_a_message_that_is_longer_than_the_room(void **state)
{
    struct pair *pair = *state;
    char buffer[8];
    post_for_many(&pair->receiver, buffer, sizeof buffer, 2);
    send_text(pair, "12345");
    assert_lands(pair, buffer, 0, "12345", false);
    send_text(pair, "67890");
    struct fi_cq_err_entry error = await_failure(pair->receiver.receive_cq);
    assert_int_equal(error.err, FI_ETRUNC);
    assert_int_equal(error.olen, 2);
    assert_ptr_equal(error.buf, buffer + 5);
    assert_true(error.flags & FI_MULTI_RECV);
}

static void many__report_the_release_even_when_silent_and_count_each(void **state)
{
    struct pair pair;
    pair_open(&pair,
              (struct node_settings){.bind_flags = FI_SELECTIVE_COMPLETION, .counted = FI_RECV});
    char buffer[4];
    post_for_many(&pair.receiver, buffer, sizeof buffer, 1);
    assert_ok(fi_inject(pair.sender.endpoint, "ab", 2, pair.to_receiver));
    assert_ok(fi_inject(pair.sender.endpoint, "cd", 2, pair.to_receiver));
    assert_lands(&pair, buffer, 2, "cd", true);
    assert_int_equal(fi_cntr_read(pair.receiver.counter), 2);
    pair_close(&pair);
}

static void many__as_a_default_flag_spares_tagged_receives(void **state)
{
    struct pair *pair = *state;
    struct fid_ep *endpoint = pair->receiver.endpoint;
    uint64_t flags = FI_RECV | FI_MULTI_RECV;
    assert_ok(fi_control(&endpoint->fid, FI_SETOPSFLAG, &flags));
    flags = FI_RECV;
    assert_ok(fi_control(&endpoint->fid, FI_GETOPSFLAG, &flags));
    assert_int_equal(flags, FI_MULTI_RECV);
    static char buffer[1000];
    assert_ok(fi_recv(endpoint, buffer, sizeof buffer, NULL, FI_ADDR_UNSPEC, buffer));
    send_text(pair, "stays");
    assert_lands(pair, buffer, 0, "stays", false);
    deliver(&pair->sender, pair->to_receiver, "tagged", 1);
    assert_receives(&pair->receiver, FI_ADDR_UNSPEC, 1, "tagged");
    assert_int_equal(fi_trecvmsg(endpoint, &(struct fi_msg_tagged){0}, FI_MULTI_RECV),
                     -FI_EBADFLAGS);

    size_t least_room = 0;
    size_t bytes = sizeof least_room;
    assert_ok(
        fi_getopt(&endpoint->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &least_room, &bytes));
    assert_int_equal(least_room, 64);
}

/* ---- Sources ---- */

static void receive_anything(struct node *node)
{
    static char text[8];
    assert_ok(fi_trecv(node->endpoint, text, sizeof text, NULL, FI_ADDR_UNSPEC, 1, 0, node));
}

static fi_addr_t next_source(struct node *node)
{
    struct fi_cq_tagged_entry entry;
    fi_addr_t source = 12345;
    assert_int_equal(fi_cq_sreadfrom(node->receive_cq, &entry, 1, &source, NULL, PATIENCE_MS), 1);
    return source;
}

static fi_addr_t source_of_a_message(struct node *from, fi_addr_t to, struct node *receiver)
{
    deliver(from, to, "hello", 1);
    receive_anything(receiver);
    return next_source(receiver);
}

static void source__follows_the_address_vector(void **state)
{
    static const uint32_t formats[] = {FI_FORMAT_UNSPEC, FI_SOCKADDR_IN};
    for (size_t i = 0; i < 2; i++) {
        struct fi_info hints = {.caps = FI_TAGGED | FI_SOURCE, .addr_format = formats[i]};
        struct node_settings settings = {.hints = &hints, .wait_object = FI_WAIT_UNSPEC};
        struct node known, stranger, node;
        node_open(&known, settings);
        node_open(&stranger, settings);
        node_prepare(&node, settings);
        fi_addr_t to_known = node_insert(&node, known.endpoint);
        node.endpoint = node_add_endpoint(&node, 0);
        fi_addr_t back = node_insert(&stranger, node.endpoint);
        assert_int_equal(source_of_a_message(&known, node_insert(&known, node.endpoint), &node),
                         to_known);
        assert_int_equal(source_of_a_message(&stranger, back, &node), FI_ADDR_NOTAVAIL);

        fi_addr_t first = node_insert(&node, stranger.endpoint);
        fi_addr_t second = node_insert(&node, stranger.endpoint);
        assert_int_equal(source_of_a_message(&stranger, back, &node), first);
        assert_ok(fi_av_remove(node.av, &first, 1, 0));
        assert_int_equal(source_of_a_message(&stranger, back, &node), second);
        assert_ok(fi_av_remove(node.av, &second, 1, 0));
        assert_int_equal(source_of_a_message(&stranger, back, &node), FI_ADDR_NOTAVAIL);
        node_close(&known);
        node_close(&stranger);
        node_close(&node);
    }
}

static void source__is_given_for_peeks_and_remote_data(void **state)
{
    struct window window;
    window_open(&window,
                (struct node_settings){.more_caps = FI_SOURCE, .wait_object = FI_WAIT_UNSPEC});
    struct node *node = &window.pair.receiver;
    deliver(&window.pair.sender, window.target, "hello", 1);
    assert_ok(fi_trecvmsg(node->endpoint, &(struct fi_msg_tagged){.addr = FI_ADDR_UNSPEC, .tag = 1},
                          FI_PEEK));
    assert_int_equal(next_source(node), window.pair.to_sender);
    assert_ok(fi_inject_writedata(window.origin, "x", 1, 9, window.target, 0, WINDOW_KEY));
    assert_int_equal(next_source(node), window.pair.to_sender);
    window_close(&window);
}

static void source_err__hands_over_an_address_that_can_be_answered(void **state)
{
    struct node *caller = &((struct pair *)*state)->sender;
    struct node node;
    node_open(&node, (struct node_settings){.more_caps = FI_SOURCE | FI_SOURCE_ERR,
                                            .wait_object = FI_WAIT_UNSPEC});
    fi_addr_t to_node = node_insert(caller, node.endpoint);
    deliver(caller, to_node, "hello", 1);
    receive_anything(&node);
    struct fi_cq_err_entry error = await_failure(node.receive_cq);
    assert_int_equal(error.err, FI_EADDRNOTAVAIL);
    assert_int_equal(error.len, sizeof "hello");
    assert_int_equal(error.err_data_size, SLEET_NAME_BYTES);
    assert_string_equal(fi_cq_strerror(node.receive_cq, error.prov_errno, error.err_data, NULL, 0),
                        "no such peer");

    fi_addr_t address;
    assert_int_equal(fi_av_insert(node.av, error.err_data, 1, &address, 0, NULL), 1);
    deliver(&node, address, "answer", 2);
    assert_receives(caller, to_node, 2, "answer");
    assert_int_equal(source_of_a_message(caller, to_node, &node), address);
    node_close(&node);
}

/* ---- Levels of completion ---- */

static void send_at_level(struct pair *pair, const char *text, uint64_t level)
{
    struct iovec part = {(char *)text, strlen(text) + 1};
    struct fi_msg_tagged message = {&part, NULL, 1, pair->to_receiver, 1, 0, pair, 0};
    assert_ok(fi_tsendmsg(pair->sender.endpoint, &message, level));
}

static void delivery_complete__needs_no_receive_and_fills_one_that_waits(void **state)
{
    struct pair *pair = *state;
    send_at_level(pair, "kept", FI_DELIVERY_COMPLETE);
    await_success(pair->sender.send_cq);
    assert_receives(&pair->receiver, FI_ADDR_UNSPEC, 1, "kept");

    char text[8] = "";
    assert_ok(
        fi_trecv(pair->receiver.endpoint, text, sizeof text, NULL, FI_ADDR_UNSPEC, 1, 0, NULL));
    send_at_level(pair, "placed", FI_DELIVERY_COMPLETE);
    await_success(pair->sender.send_cq);
    assert_int_equal(fi_cq_read(pair->receiver.receive_cq, NULL, 0), 0);
    assert_string_equal(text, "placed");
}

static void match_complete__waits_for_the_receive(void **state)
{
    struct pair *pair = *state;
    static const uint64_t ways[] = {FI_MATCH_COMPLETE, FI_MATCH_COMPLETE | FI_INJECT};
    for (size_t i = 0; i < 2; i++) {
        send_at_level(pair, "matched", ways[i]);
        deliver(&pair->sender, pair->to_receiver, "follows it", 2);
        assert_stays_empty(pair->sender.send_cq);
        assert_receives(&pair->receiver, FI_ADDR_UNSPEC, 1, "matched");
        assert_ptr_equal(await_success(pair->sender.send_cq).op_context, pair);
    }
}

static void cancel__ignores_the_buffer_of_an_entry_that_was_never_initialized(void **state)
{
    struct node *node = &((struct pair *)*state)->receiver;
    receive_anything(node);
    assert_ok(fi_cancel(&node->endpoint->fid, node));
    assert_int_equal(await_read(node->receive_cq, NULL, 0), -FI_EAVAIL);
    struct fi_cq_err_entry error;
    memset(&error, 0x11, sizeof error);
    assert_int_equal(fi_cq_readerr(node->receive_cq, &error, 0), 1);
    assert_int_equal(error.err, FI_ECANCELED);
    assert_contains(error.err_data, "canceled");
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        pair_test(many__lie_end_to_end_until_too_little_room_is_left),
        pair_test(many__truncate_a_message_that_is_longer_than_the_room),
        cmocka_unit_test(many__report_the_release_even_when_silent_and_count_each),
        pair_test(many__as_a_default_flag_spares_tagged_receives),
        cmocka_unit_test(source__follows_the_address_vector),
        cmocka_unit_test(source__is_given_for_peeks_and_remote_data),
        pair_test(source_err__hands_over_an_address_that_can_be_answered),
        pair_test(delivery_complete__needs_no_receive_and_fills_one_that_waits),
        pair_test(match_complete__waits_for_the_receive),
        pair_test(cancel__ignores_the_buffer_of_an_entry_that_was_never_initialized),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
