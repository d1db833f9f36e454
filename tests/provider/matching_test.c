/* Which receive a message takes: order, tags, sources, peeks, claims and cancellation. */
#include <sleet/sleet.h>

#include "harness.h"

enum { LARGE_BYTES = 4 * SLEET_MAX_EAGER_BYTES };

static void order__a_small_message_does_not_overtake_a_large_one(void **state)
{
    enum { MESSAGES = 60 };
    struct pair *pair = *state;
    unsigned char *sent = new_pattern(LARGE_BYTES, 1);
    unsigned char *received = new_pattern(LARGE_BYTES, 2);
    for (uint64_t tag = 0; tag < MESSAGES; tag++)
        assert_ok(fi_tsend(pair->sender.endpoint, sent, tag % 3 ? tag : LARGE_BYTES, NULL,
                           pair->to_receiver, tag, NULL));
    for (uint64_t tag = 0; tag < MESSAGES; tag++) {
        assert_ok(fi_trecv(pair->receiver.endpoint, received, LARGE_BYTES, NULL, FI_ADDR_UNSPEC, 0,
                           UINT64_MAX, NULL));
        assert_int_equal(await_success(pair->receiver.receive_cq).tag, tag);
    }
    for (int i = 0; i < MESSAGES; i++)
        await_success(pair->sender.send_cq);
    free(sent);
    free(received);
}

static void tag__picks_among_waiting_messages(void **state)
{
    struct pair *pair = *state;
    deliver(&pair->sender, pair->to_receiver, "low", 1);
    deliver(&pair->sender, pair->to_receiver, "high", UINT64_C(1) << 63 | 1);
    assert_receives(&pair->receiver, FI_ADDR_UNSPEC, UINT64_C(1) << 63 | 1, "high");
    assert_receives(&pair->receiver, FI_ADDR_UNSPEC, 1, "low");
}

static void kinds__tagged_and_untagged_never_match(void **state)
{
    struct pair *pair = *state;
    char untagged[16] = "";
    assert_ok(fi_recv(pair->receiver.endpoint, untagged, 16, NULL, FI_ADDR_UNSPEC, untagged));
    deliver(&pair->sender, pair->to_receiver, "tagged", 0);
    assert_stays_empty(pair->receiver.receive_cq);
    assert_ok(fi_inject(pair->sender.endpoint, "untagged", 9, pair->to_receiver));
    assert_ptr_equal(await_success(pair->receiver.receive_cq).op_context, untagged);
    assert_string_equal(untagged, "untagged");
    assert_receives(&pair->receiver, FI_ADDR_UNSPEC, 0, "tagged");
}

static void directed__matches_a_sender_inserted_after_its_message_came(void **state)
{
    struct pair *pair = *state;
    struct node third;
    node_open(&third, (struct node_settings){0});
    deliver(&pair->sender, pair->to_receiver, "from the first", 1);
    deliver(&third, node_insert(&third, pair->receiver.endpoint), "from the third", 1);
    assert_receives(&pair->receiver, node_insert(&pair->receiver, third.endpoint), 1,
                    "from the third");
    assert_receives(&pair->receiver, pair->to_sender, 1, "from the first");
    node_close(&third);
}

static void directed__outlasts_the_sender_closing(void **state)
{
    struct pair *pair = *state;
    deliver(&pair->sender, pair->to_receiver, "left behind", 1);
    assert_ok(fi_trecv(pair->receiver.endpoint, NULL, 0, NULL, pair->to_sender, 2, 0, pair));
    node_close_endpoint(&pair->sender);
    assert_stays_empty(pair->receiver.receive_cq);
    assert_receives(&pair->receiver, pair->to_sender, 1, "left behind");
}

static void directed__without_the_capability_the_source_is_ignored(void **state)
{
    struct fi_info hints = {.caps = FI_TAGGED};
    struct pair pair;
    pair_open(&pair, (struct node_settings){.hints = &hints});
    deliver(&pair.sender, pair.to_receiver, "anyone", 1);
    assert_receives(&pair.receiver, 12345, 1, "anyone");
    pair_close(&pair);
}

static void truncation__reports_all_that_open_mpi_reads(void **state)
{
    struct pair *pair = *state;
    unsigned char *sent = new_pattern(LARGE_BYTES, 1);
    for (size_t bytes = 16; bytes <= LARGE_BYTES; bytes *= LARGE_BYTES / 16) {
        unsigned char received[11] = {0};
        assert_ok(
            fi_tsenddata(pair->sender.endpoint, sent, bytes, NULL, 42, pair->to_receiver, 7, NULL));
        assert_ok(fi_trecv(pair->receiver.endpoint, received, 10, NULL, FI_ADDR_UNSPEC, 0,
                           UINT64_MAX, pair));
        struct fi_cq_err_entry error = await_failure(pair->receiver.receive_cq);
        assert_int_equal(error.err, FI_ETRUNC);
        assert_ptr_equal(error.op_context, pair);
        assert_int_equal(error.flags, FI_TAGGED | FI_RECV | FI_REMOTE_CQ_DATA);
        assert_int_equal(error.len, 10);
        assert_int_equal(error.olen, bytes - 10);
        assert_int_equal(error.tag, 7);
        assert_int_equal(error.data, 42);
        assert_memory_equal(received, sent, 10);
        assert_int_equal(received[10], 0);
        await_success(pair->sender.send_cq);
    }
    free(sent);
}

static void cancel__takes_back_only_the_named_receive(void **state)
{
    struct pair *pair = *state;
    struct fid_ep *endpoint = pair->receiver.endpoint;
    char canceled[8] = "";
    char kept[8] = "";
    assert_ok(fi_trecv(endpoint, canceled, 8, NULL, FI_ADDR_UNSPEC, 1, 0, canceled));
    assert_ok(fi_trecv(endpoint, kept, 8, NULL, FI_ADDR_UNSPEC, 1, 0, kept));
    assert_ok(fi_cancel(&endpoint->fid, canceled));
    struct fi_cq_err_entry error = await_failure(pair->receiver.receive_cq);
    assert_int_equal(error.err, FI_ECANCELED);
    assert_ptr_equal(error.op_context, canceled);
    assert_int_equal(error.flags, FI_TAGGED | FI_RECV);

    deliver(&pair->sender, pair->to_receiver, "hello", 1);
    assert_ok(fi_cancel(&endpoint->fid, kept)); /* too late */
    assert_ptr_equal(await_success(pair->receiver.receive_cq).op_context, kept);
    assert_string_equal(kept, "hello");
    assert_string_equal(canceled, "");
}

static ssize_t search(struct pair *pair, uint64_t tag, struct fi_context *context, uint64_t flags)
{
    struct fi_msg_tagged message = {.addr = pair->to_sender, .tag = tag, .context = context};
    return fi_trecvmsg(pair->receiver.endpoint, &message, flags);
}

static void assert_peek_misses(struct pair *pair, uint64_t tag)
{
    struct fi_context context;
    assert_ok(search(pair, tag, &context, FI_PEEK));
    struct fi_cq_err_entry error = await_failure(pair->receiver.receive_cq);
    assert_int_equal(error.err, FI_ENOMSG);
    assert_ptr_equal(error.op_context, &context);
}

static struct fi_cq_tagged_entry peek_until_found(struct pair *pair, uint64_t tag,
                                                  struct fi_context *context, uint64_t flags)
{
    struct fi_cq_tagged_entry entry = {0};
    for (int64_t deadline_ms = now_ms() + PATIENCE_MS; now_ms() < deadline_ms;) {
        assert_ok(search(pair, tag, context, FI_PEEK | flags));
        if (fi_cq_read(pair->receiver.receive_cq, &entry, 1) == 1)
            break;
        assert_int_equal(await_failure(pair->receiver.receive_cq).err, FI_ENOMSG);
    }
    assert_ptr_equal(entry.op_context, context);
    return entry;
}

static void peek__describes_a_message_and_leaves_it(void **state)
{
    struct pair *pair = *state;
    assert_peek_misses(pair, 7);
    assert_ok(fi_tinjectdata(pair->sender.endpoint, "hello", 6, 42, pair->to_receiver, 7));
    struct fi_context context;
    struct fi_cq_tagged_entry entry = peek_until_found(pair, 7, &context, 0);
    assert_int_equal(entry.flags, FI_TAGGED | FI_RECV | FI_REMOTE_CQ_DATA);
    assert_int_equal(entry.len, 6);
    assert_int_equal(entry.tag, 7);
    assert_int_equal(entry.data, 42);
    assert_peek_misses(pair, 8);
    assert_receives(&pair->receiver, pair->to_sender, 7, "hello");
}

static void claim__keeps_a_large_message_for_its_context(void **state)
{
    struct pair *pair = *state;
    unsigned char *sent = new_pattern(LARGE_BYTES, 1);
    unsigned char *received = new_pattern(LARGE_BYTES, 2);
    assert_ok(fi_tsend(pair->sender.endpoint, sent, LARGE_BYTES, NULL, pair->to_receiver, 7, NULL));
    assert_ok(fi_tinject(pair->sender.endpoint, "next", 5, pair->to_receiver, 7));
    struct fi_context context;
    assert_int_equal(peek_until_found(pair, 7, &context, FI_CLAIM).len, LARGE_BYTES);
    assert_receives(&pair->receiver, pair->to_sender, 7, "next");

    /* Neither the source nor the tag is the message's. */
    struct fi_msg_tagged message = {
        &(struct iovec){received, LARGE_BYTES}, NULL, 1, 999, 0, 0, &context, 0};
    assert_ok(fi_trecvmsg(pair->receiver.endpoint, &message, FI_CLAIM));
    struct fi_cq_tagged_entry entry = await_success(pair->receiver.receive_cq);
    assert_ptr_equal(entry.op_context, &context);
    assert_int_equal(entry.flags, FI_TAGGED | FI_RECV);
    assert_int_equal(entry.tag, 7);
    assert_int_equal(memcmp(received, sent, LARGE_BYTES), 0);
    await_success(pair->sender.send_cq);
    assert_int_equal(fi_trecvmsg(pair->receiver.endpoint, &message, FI_CLAIM), -FI_ENOENT);
    free(sent);
    free(received);
}

static void discard__with_the_peek_or_after_the_claim(void **state)
{
    struct pair *pair = *state;
    unsigned char *sent = new_pattern(LARGE_BYTES, 1);
    deliver(&pair->sender, pair->to_receiver, "small", 7);
    assert_ok(fi_tsend(pair->sender.endpoint, sent, LARGE_BYTES, NULL, pair->to_receiver, 7, NULL));
    struct fi_context context;
    assert_int_equal(peek_until_found(pair, 7, &context, FI_DISCARD).len, 6);
    assert_int_equal(peek_until_found(pair, 7, &context, FI_CLAIM).len, LARGE_BYTES);
    assert_ok(search(pair, 7, &context, FI_CLAIM | FI_DISCARD));
    assert_ptr_equal(await_success(pair->receiver.receive_cq).op_context, &context);
    await_success(pair->sender.send_cq);
    assert_stays_empty(pair->receiver.receive_cq);
    assert_peek_misses(pair, 7);
    free(sent);
}

static void search__refuses_wrong_arguments(void **state)
{
    struct pair *pair = *state;
    struct fi_context unclaimed = {0};
    assert_int_equal(search(pair, 7, &unclaimed, FI_DISCARD), -FI_EBADFLAGS);
    assert_int_equal(search(pair, 7, &unclaimed, FI_CLAIM), -FI_EINVAL);
    assert_int_equal(search(pair, 7, NULL, FI_PEEK | FI_CLAIM), -FI_EINVAL);
    assert_stays_empty(pair->receiver.receive_cq);
}

int main(void)
{
    harness_start("warn");
    const struct CMUnitTest tests[] = {
        pair_test(order__a_small_message_does_not_overtake_a_large_one),
        pair_test(tag__picks_among_waiting_messages),
        pair_test(kinds__tagged_and_untagged_never_match),
        pair_test(directed__matches_a_sender_inserted_after_its_message_came),
        pair_test(directed__outlasts_the_sender_closing),
        cmocka_unit_test(directed__without_the_capability_the_source_is_ignored),
        pair_test(truncation__reports_all_that_open_mpi_reads),
        pair_test(cancel__takes_back_only_the_named_receive),
        pair_test(peek__describes_a_message_and_leaves_it),
        pair_test(claim__keeps_a_large_message_for_its_context),
        pair_test(discard__with_the_peek_or_after_the_claim),
        pair_test(search__refuses_wrong_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
