/* Every way to send and to receive, and their flags. */
#include <sleet/sleet.h>

#include "harness.h"

#define DATA UINT64_C(0xfedcba9876543210)
#define TAG UINT64_C(0x8000000100000007)

static void assert_entry(struct fid_cq *cq, const void *context, uint64_t flags)
{
    struct fi_cq_tagged_entry entry = await_success(cq);
    assert_ptr_equal(entry.op_context, context);
    assert_int_equal(entry.flags, flags);
    if (flags & FI_REMOTE_CQ_DATA)
        assert_int_equal(entry.data, DATA);
    if (flags & FI_RECV) {
        assert_int_equal(entry.len, 1);
        assert_int_equal(entry.tag, flags & FI_TAGGED ? TAG : 0);
    }
}

static void assert_sent(struct pair *pair, ssize_t result, uint64_t kind)
{
    assert_ok(result);
    assert_entry(pair->sender.send_cq, pair, kind | FI_SEND);
}

static void assert_received(struct pair *pair, ssize_t result, uint64_t flags)
{
    assert_ok(result);
    assert_entry(pair->receiver.receive_cq, pair, flags | FI_RECV);
}

static void untagged__every_call(void **state)
{
    struct pair *pair = *state;
    struct fid_ep *sender = pair->sender.endpoint;
    fi_addr_t to = pair->to_receiver;
    struct fi_msg outgoing = {&(struct iovec){"c", 1}, NULL, 1, to, pair, DATA};
    assert_sent(pair, fi_send(sender, "a", 1, NULL, to, pair), FI_MSG);
    assert_sent(pair, fi_sendv(sender, &(struct iovec){"b", 1}, NULL, 1, to, pair), FI_MSG);
    assert_sent(pair, fi_sendmsg(sender, &outgoing, FI_REMOTE_CQ_DATA), FI_MSG);
    assert_sent(pair, fi_senddata(sender, "d", 1, NULL, DATA, to, pair), FI_MSG);
    assert_ok(fi_inject(sender, "e", 1, to));
    assert_ok(fi_injectdata(sender, "f", 1, DATA, to));

    struct fid_ep *receiver = pair->receiver.endpoint;
    fi_addr_t from = pair->to_sender;
    uint64_t with_data = FI_MSG | FI_REMOTE_CQ_DATA;
    char text[8] = "";
    struct fi_msg incoming = {&(struct iovec){text + 2, 2}, NULL, 1, from, pair, 0};
    assert_received(pair, fi_recv(receiver, text, 2, NULL, from, pair), FI_MSG);
    assert_received(pair, fi_recvv(receiver, &(struct iovec){text + 1, 2}, NULL, 1, from, pair),
                    FI_MSG);
    assert_received(pair, fi_recvmsg(receiver, &incoming, 0), with_data);
    assert_received(pair, fi_recv(receiver, text + 3, 2, NULL, from, pair), with_data);
    assert_received(pair, fi_recv(receiver, text + 4, 2, NULL, from, pair), FI_MSG);
    assert_received(pair, fi_recv(receiver, text + 5, 2, NULL, from, pair), with_data);
    assert_string_equal(text, "abcdef");
    assert_stays_empty(pair->sender.send_cq);
}

static void tagged__every_call(void **state)
{
    struct pair *pair = *state;
    struct fid_ep *sender = pair->sender.endpoint;
    fi_addr_t to = pair->to_receiver;
    struct fi_msg_tagged outgoing = {&(struct iovec){"c", 1}, NULL, 1, to, TAG, 0, pair, DATA};
    assert_sent(pair, fi_tsend(sender, "a", 1, NULL, to, TAG, pair), FI_TAGGED);
    assert_sent(pair, fi_tsendv(sender, &(struct iovec){"b", 1}, NULL, 1, to, TAG, pair),
                FI_TAGGED);
    assert_sent(pair, fi_tsendmsg(sender, &outgoing, FI_REMOTE_CQ_DATA), FI_TAGGED);
    assert_sent(pair, fi_tsenddata(sender, "d", 1, NULL, DATA, to, TAG, pair), FI_TAGGED);
    assert_ok(fi_tinject(sender, "e", 1, to, TAG));
    assert_ok(fi_tinjectdata(sender, "f", 1, DATA, to, TAG));

    struct fid_ep *receiver = pair->receiver.endpoint;
    fi_addr_t from = pair->to_sender;
    uint64_t with_data = FI_TAGGED | FI_REMOTE_CQ_DATA;
    char text[8] = "";
    struct iovec vector = {text + 1, 2};
    struct fi_msg_tagged incoming = {
        &(struct iovec){text + 2, 2}, NULL, 1, from, TAG ^ 1, 1, pair, 0};
    assert_received(pair, fi_trecv(receiver, text, 2, NULL, from, TAG ^ 1, 1, pair), FI_TAGGED);
    assert_received(pair, fi_trecvv(receiver, &vector, NULL, 1, from, TAG ^ 1, 1, pair), FI_TAGGED);
    assert_received(pair, fi_trecvmsg(receiver, &incoming, 0), with_data);
    assert_received(pair, fi_trecv(receiver, text + 3, 2, NULL, from, TAG, 0, pair), with_data);
    assert_received(pair, fi_trecv(receiver, text + 4, 2, NULL, from, TAG, 0, pair), FI_TAGGED);
    assert_received(pair, fi_trecv(receiver, text + 5, 2, NULL, from, TAG, 0, pair), with_data);
    assert_string_equal(text, "abcdef");
    assert_stays_empty(pair->sender.send_cq);
}

static void assert_arrives_intact(struct node *sender, fi_addr_t to, struct node *receiver,
                                  size_t bytes, bool expected)
{
    unsigned char *sent = new_pattern(bytes, 1);
    unsigned char *received = new_pattern(bytes, 2);
    if (!expected) {
        assert_ok(fi_send(sender->endpoint, sent, bytes, NULL, to, NULL));
        assert_stays_empty(receiver->receive_cq);
    }
    assert_ok(fi_recv(receiver->endpoint, received, bytes, NULL, FI_ADDR_UNSPEC, NULL));
    if (expected)
        assert_ok(fi_send(sender->endpoint, sent, bytes, NULL, to, NULL));
    assert_int_equal(await_success(receiver->receive_cq).len, bytes);
    await_success(sender->send_cq);
    assert_int_equal(memcmp(received, sent, bytes), 0);
    free(sent);
    free(received);
}

static void assert_sizes_arrive(struct node *sender, fi_addr_t to, struct node *receiver)
{
    static const size_t sizes[] = {
        0, 1, 1500, SLEET_MAX_EAGER_BYTES, SLEET_MAX_EAGER_BYTES + 1, 8 * 1024 * 1024 + 3};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        assert_arrives_intact(sender, to, receiver, sizes[i], true);
        assert_arrives_intact(sender, to, receiver, sizes[i], false);
    }
}

static void send__all_sizes_before_and_after_the_receive(void **state)
{
    struct pair *pair = *state;
    assert_sizes_arrive(&pair->sender, pair->to_receiver, &pair->receiver);
}

static void send__to_self(void **state)
{
    struct node node;
    node_open(&node, (struct node_settings){.two_queues = true});
    fi_addr_t self = node_insert(&node, node.endpoint);
    assert_sizes_arrive(&node, self, &node);
    deliver(&node, self, "directed", 1);
    assert_receives(&node, self, 1, "directed");
    node_close(&node);
}

/* This is how Open MPI acknowledges an MPI_Ssend(). */
static void sendmsg__with_no_buffer_and_no_context(void **state)
{
    struct pair *pair = *state;
    struct fi_msg_tagged message = {.addr = pair->to_receiver, .tag = 1};
    assert_ok(fi_tsendmsg(pair->sender.endpoint, &message, 0));
    assert_receives(&pair->receiver, pair->to_sender, 1, "");
    assert_null(await_success(pair->sender.send_cq).op_context);
}

static void sendmsg__fi_inject_frees_the_buffer_and_completes(void **state)
{
    struct pair *pair = *state;
    char text[] = "before";
    struct fi_msg_tagged message = {
        &(struct iovec){text, sizeof text}, NULL, 1, pair->to_receiver, 1, 0, pair, 0};
    assert_ok(fi_tsendmsg(pair->sender.endpoint, &message, FI_INJECT));
    memset(text, 'x', sizeof text);
    assert_entry(pair->sender.send_cq, pair, FI_TAGGED | FI_SEND);
    assert_receives(&pair->receiver, pair->to_sender, 1, "before");
}

static void sendmsg__fi_more_keeps_the_order(void **state)
{
    struct pair *pair = *state;
    struct fi_msg_tagged message = {
        &(struct iovec){"first", 6}, NULL, 1, pair->to_receiver, 1, 0, NULL, 0};
    assert_ok(fi_tsendmsg(pair->sender.endpoint, &message, FI_MORE));
    assert_ok(fi_tinject(pair->sender.endpoint, "second", 7, pair->to_receiver, 1));
    assert_receives(&pair->receiver, pair->to_sender, 1, "first");
    assert_receives(&pair->receiver, pair->to_sender, 1, "second");
}

static void inject__a_flood_of_the_largest_size_arrives_in_order(void **state)
{
    enum { MESSAGES = 3000 };
    struct pair *pair = *state;
    static uint64_t outgoing[SLEET_MAX_COPY_BYTES / sizeof(uint64_t)];
    static uint64_t incoming[SLEET_MAX_COPY_BYTES / sizeof(uint64_t)];
    uint64_t sent = 0;
    int64_t deadline_ms = now_ms() + PATIENCE_MS;
    for (uint64_t received = 0; received < MESSAGES;) {
        assert_true(now_ms() < deadline_ms);
        outgoing[0] = sent;
        ssize_t result = sent == MESSAGES ? -FI_EAGAIN
                                          : fi_inject(pair->sender.endpoint, outgoing,
                                                      sizeof outgoing, pair->to_receiver);
        if (result != -FI_EAGAIN) {
            assert_ok(result);
            sent++;
        } else if (received < sent) {
            assert_ok(fi_recv(pair->receiver.endpoint, incoming, sizeof incoming, NULL,
                              pair->to_sender, NULL));
            assert_int_equal(await_success(pair->receiver.receive_cq).len, sizeof incoming);
            assert_int_equal(incoming[0], received++);
        }
    }
}

static void selective__reports_only_what_asks_for_it(void **state)
{
    struct pair pair;
    pair_open(&pair, (struct node_settings){.bind_flags = FI_SELECTIVE_COMPLETION});
    char text[3] = "";
    struct fi_msg incoming = {&(struct iovec){text + 1, 1}, NULL, 1, pair.to_sender, &pair, 0};
    struct fi_msg outgoing = {&(struct iovec){"b", 1}, NULL, 1, pair.to_receiver, &pair, 0};
    assert_ok(fi_recv(pair.receiver.endpoint, text, 1, NULL, pair.to_sender, NULL));
    assert_ok(fi_send(pair.sender.endpoint, "a", 1, NULL, pair.to_receiver, NULL));
    assert_sent(&pair, fi_sendmsg(pair.sender.endpoint, &outgoing, FI_COMPLETION), FI_MSG);
    assert_received(&pair, fi_recvmsg(pair.receiver.endpoint, &incoming, FI_COMPLETION), FI_MSG);
    assert_stays_empty(pair.sender.send_cq);
    assert_stays_empty(pair.receiver.receive_cq);
    assert_string_equal(text, "ab");

    assert_ok(fi_recv(pair.receiver.endpoint, text, 1, NULL, pair.to_sender, text));
    assert_ok(fi_inject(pair.sender.endpoint, "too long", 8, pair.to_receiver));
    assert_ptr_equal(await_failure(pair.receiver.receive_cq).op_context, text);
    pair_close(&pair);
}

static void selective__default_flags_cover_only_calls_without_flags(void **state)
{
    struct fi_info *hints = usual_hints();
    hints->tx_attr->op_flags = hints->rx_attr->op_flags = FI_COMPLETION;
    struct pair pair;
    pair_open(&pair, (struct node_settings){.hints = hints, .bind_flags = FI_SELECTIVE_COMPLETION});
    struct fi_msg_tagged unreported = {.addr = pair.to_receiver, .tag = 2};
    assert_ok(fi_tsendmsg(pair.sender.endpoint, &unreported, 0));
    deliver(&pair.sender, pair.to_receiver, "reported", 1);
    assert_receives(&pair.receiver, pair.to_sender, 2, "");
    assert_stays_empty(pair.sender.send_cq);
    pair_close(&pair);
    fi_freeinfo(hints);
}

static void send__refuses_wrong_arguments(void **state)
{
    struct pair *pair = *state;
    struct fid_ep *endpoint = pair->sender.endpoint;
    fi_addr_t to = pair->to_receiver;
    static char buffer[SLEET_MAX_COPY_BYTES + 1];
    struct iovec too_many[LIST_LIMIT + 1] = {{0}};
    struct fi_msg message = {.addr = to};
    assert_int_equal(fi_inject(endpoint, buffer, sizeof buffer, to), -FI_EMSGSIZE);
    assert_int_equal(fi_send(endpoint, buffer, SIZE_MAX, NULL, to, NULL), -FI_EMSGSIZE);
    assert_int_equal(fi_send(endpoint, buffer, 1, NULL, to + 1, NULL), -FI_EINVAL);
    assert_int_equal(fi_send(endpoint, buffer, 1, NULL, FI_ADDR_UNSPEC, NULL), -FI_EINVAL);
    assert_int_equal(fi_sendv(endpoint, too_many, NULL, LIST_LIMIT + 1, to, NULL), -FI_EINVAL);
    assert_int_equal(fi_sendmsg(endpoint, &message, FI_COMMIT_COMPLETE), -FI_EBADFLAGS);
    assert_int_equal(fi_sendmsg(endpoint, &message, FI_TRIGGER), -FI_EBADFLAGS);
    assert_stays_empty(pair->sender.send_cq);
}

static void receive__refuses_wrong_arguments(void **state)
{
    struct pair *pair = *state;
    struct fid_ep *endpoint = pair->receiver.endpoint;
    char byte;
    struct iovec too_many[LIST_LIMIT + 1] = {{0}};
    struct fi_msg message = {.addr = FI_ADDR_UNSPEC};
    assert_int_equal(fi_recv(endpoint, &byte, 1, NULL, pair->to_sender + 1, NULL), -FI_EINVAL);
    assert_int_equal(fi_recvv(endpoint, too_many, NULL, LIST_LIMIT + 1, FI_ADDR_UNSPEC, NULL),
                     -FI_EINVAL);
    assert_int_equal(fi_recvmsg(endpoint, &message, FI_FENCE), -FI_EBADFLAGS);
    assert_int_equal(fi_recvmsg(endpoint, &message, FI_PEEK), -FI_EBADFLAGS);
    assert_stays_empty(pair->receiver.receive_cq);
}

int main(void)
{
    harness_start("warn");
    const struct CMUnitTest tests[] = {
        pair_test(untagged__every_call),
        pair_test(tagged__every_call),
        pair_test(send__all_sizes_before_and_after_the_receive),
        cmocka_unit_test(send__to_self),
        pair_test(sendmsg__with_no_buffer_and_no_context),
        pair_test(sendmsg__fi_inject_frees_the_buffer_and_completes),
        pair_test(sendmsg__fi_more_keeps_the_order),
        pair_test(inject__a_flood_of_the_largest_size_arrives_in_order),
        cmocka_unit_test(selective__reports_only_what_asks_for_it),
        cmocka_unit_test(selective__default_flags_cover_only_calls_without_flags),
        pair_test(send__refuses_wrong_arguments),
        pair_test(receive__refuses_wrong_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
