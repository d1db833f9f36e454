/* Completion queues: formats, growth, sharing, blocking reads and threads. */
#include <pthread.h>
#include <unistd.h>

#include "harness.h"

static void assert_format_has_entries_of(enum fi_cq_format format, size_t entry_bytes)
{
    struct pair pair;
    pair_open(&pair, (struct node_settings){.format = format});
    char bytes[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(
            fi_trecv(pair.receiver.endpoint, &bytes[i], 1, NULL, FI_ADDR_UNSPEC, 7, 0, &bytes[i]));
        assert_ok(fi_tsenddata(pair.sender.endpoint, "x", 1, NULL, 42, pair.to_receiver, 7, NULL));
        await_success(pair.sender.send_cq);
    }
    char entries[3 * sizeof(struct fi_cq_tagged_entry)];
    memset(entries, '-', sizeof entries);
    assert_int_equal(await_read(pair.receiver.receive_cq, entries, 3), 2);
    for (int i = 0; i < 2; i++) {
        struct fi_cq_tagged_entry expected = {
            &bytes[i], FI_TAGGED | FI_RECV | FI_REMOTE_CQ_DATA, 1, NULL, 42, 7};
        assert_memory_equal(entries + i * entry_bytes, &expected, entry_bytes);
    }
    assert_int_equal(entries[2 * entry_bytes], '-');
    pair_close(&pair);
}

static void read__writes_each_format_and_no_byte_more(void **state)
{
    assert_format_has_entries_of(FI_CQ_FORMAT_CONTEXT, sizeof(struct fi_cq_entry));
    assert_format_has_entries_of(FI_CQ_FORMAT_MSG, sizeof(struct fi_cq_msg_entry));
    assert_format_has_entries_of(FI_CQ_FORMAT_DATA, sizeof(struct fi_cq_data_entry));
    assert_format_has_entries_of(FI_CQ_FORMAT_TAGGED, sizeof(struct fi_cq_tagged_entry));
}

static void read__of_nothing_consumes_nothing(void **state)
{
    struct pair *pair = *state;
    assert_ok(fi_tsend(pair->sender.endpoint, "x", 1, NULL, pair->to_receiver, 1, pair));
    assert_int_equal(await_read(pair->sender.send_cq, NULL, 0), 0);
    struct fi_cq_err_entry error = {0};
    assert_int_equal(fi_cq_readerr(pair->sender.send_cq, &error, 0), -FI_EAGAIN);
    struct fi_cq_tagged_entry entry;
    fi_addr_t source = 0;
    assert_int_equal(fi_cq_readfrom(pair->sender.send_cq, &entry, 1, &source), 1);
    assert_ptr_equal(entry.op_context, pair);
    assert_int_equal(source, FI_ADDR_NOTAVAIL);
}

static void read__keeps_a_failure_in_its_place(void **state)
{
    struct pair *pair = *state;
    char buffers[3][2];
    const char *texts[] = {"a", "too long", "c"};
    for (int i = 0; i < 3; i++) {
        assert_ok(fi_trecv(pair->receiver.endpoint, buffers[i], 2, NULL, FI_ADDR_UNSPEC, 1, 0,
                           buffers[i]));
        deliver(&pair->sender, pair->to_receiver, texts[i], 1);
    }
    struct fi_cq_tagged_entry entries[3];
    assert_int_equal(await_read(pair->receiver.receive_cq, entries, 3), 1);
    assert_ptr_equal(entries[0].op_context, buffers[0]);
    assert_ptr_equal(await_failure(pair->receiver.receive_cq).op_context, buffers[1]);
    assert_ptr_equal(await_success(pair->receiver.receive_cq).op_context, buffers[2]);
}

/* The harness asks for queues of 4 entries. Reading the send queue fills the receive queue, and a
 * few reads of that one make its ring wrap before it grows. */
static void queue__grows_while_only_the_other_is_read(void **state)
{
    enum { MESSAGES = 3000, READ_EVERY = 7 };
    struct node node;
    node_open(&node, (struct node_settings){.two_queues = true});
    fi_addr_t self = node_insert(&node, node.endpoint);
    uint64_t next_tag = 0;
    for (uint64_t tag = 0; tag < MESSAGES; tag++) {
        assert_ok(fi_trecv(node.endpoint, NULL, 0, NULL, self, tag, 0, NULL));
        assert_ok(fi_tsend(node.endpoint, NULL, 0, NULL, self, tag, NULL));
        assert_int_equal(await_success(node.send_cq).flags, FI_TAGGED | FI_SEND);
        if (tag % READ_EVERY == 0)
            assert_int_equal(await_success(node.receive_cq).tag, next_tag++);
    }
    while (next_tag < MESSAGES)
        assert_int_equal(await_success(node.receive_cq).tag, next_tag++);
    assert_stays_empty(node.receive_cq);
    node_close(&node);
}

static void queue__serves_two_endpoints_and_outlives_one(void **state)
{
    struct pair *pair = *state;
    struct node *receiver = &pair->receiver;
    struct fid_ep *second = node_add_endpoint(receiver, 0);
    char text[8] = "";
    assert_ok(fi_trecv(second, text, sizeof text, NULL, pair->to_sender, 1, 0, second));
    deliver(&pair->sender, node_insert(&pair->sender, second), "second", 1);
    assert_ptr_equal(await_success(receiver->receive_cq).op_context, second);
    assert_string_equal(text, "second");
    assert_ok(fi_close(&second->fid));

    deliver(&pair->sender, pair->to_receiver, "first", 1);
    assert_receives(receiver, pair->to_sender, 1, "first");
}

static void sread__needs_a_wait_object(void **state)
{
    struct fid_cq *cq = ((struct pair *)*state)->sender.send_cq;
    struct fi_cq_tagged_entry entry;
    assert_int_equal(fi_cq_sread(cq, &entry, 1, NULL, 1), -FI_EINVAL);
    assert_int_equal(fi_cq_signal(cq), -FI_EINVAL);
}

static void sread__gives_up_no_sooner_than_its_timeout(void **state)
{
    struct node node;
    node_open(&node, (struct node_settings){.wait_object = FI_WAIT_UNSPEC});
    struct fi_cq_tagged_entry entry;
    assert_int_equal(fi_cq_sread(node.send_cq, &entry, 1, NULL, 0), -FI_EAGAIN);
    int64_t start_ms = now_ms();
    assert_int_equal(fi_cq_sread(node.send_cq, &entry, 1, NULL, 50), -FI_EAGAIN);
    assert_true(now_ms() - start_ms >= 50);
    node_close(&node);
}

static ssize_t sleep_on_queue(struct sleeper *sleeper)
{
    return fi_cq_sread(sleeper->object, &sleeper->entry, 1, NULL, -1);
}

static void sread__wakes_for_a_message_a_peek_a_cancel_and_a_signal(void **state)
{
    struct pair pair;
    pair_open(&pair, (struct node_settings){.wait_object = FI_WAIT_UNSPEC, .two_queues = true});
    struct node *node = &pair.receiver;
    struct sleeper sleeper = {.call = sleep_on_queue, .object = node->receive_cq};
    char text[8];
    assert_ok(fi_trecv(node->endpoint, text, sizeof text, NULL, FI_ADDR_UNSPEC, 1, 0, text));
    sleeper_start(&sleeper);
    deliver(&pair.sender, pair.to_receiver, "wake up", 1);
    assert_int_equal(sleeper_join(&sleeper), 1);
    assert_ptr_equal(sleeper.entry.op_context, text);

    sleeper_start(&sleeper);
    assert_ok(fi_trecvmsg(node->endpoint, &(struct fi_msg_tagged){0}, FI_PEEK));
    assert_int_equal(sleeper_join(&sleeper), -FI_EAVAIL);
    assert_int_equal(await_failure(node->receive_cq).err, FI_ENOMSG);

    assert_ok(fi_trecv(node->endpoint, text, sizeof text, NULL, FI_ADDR_UNSPEC, 1, 0, text));
    sleeper_start(&sleeper);
    assert_ok(fi_cancel(&node->endpoint->fid, text));
    assert_int_equal(sleeper_join(&sleeper), -FI_EAVAIL);
    assert_int_equal(await_failure(node->receive_cq).err, FI_ECANCELED);

    sleeper_start(&sleeper);
    assert_ok(fi_cq_signal(node->receive_cq));
    assert_int_equal(sleeper_join(&sleeper), -FI_EAGAIN);
    pair_close(&pair);
}

enum { WORKERS = 4, MESSAGES_PER_WORKER = 500 };

struct worker {
    pthread_t thread;
    struct node *node;
    fi_addr_t self;
    uint64_t tag;
    int values[MESSAGES_PER_WORKER];
    int completions;
};

/* A worker may read another's completions, but each reads as many as it causes. */
static void *work(void *argument)
{
    struct worker *worker = argument;
    struct node *node = worker->node;
    struct fi_cq_tagged_entry entry;
    for (int i = 0; i < MESSAGES_PER_WORKER; i++) {
        struct iovec vector = {&i, sizeof i};
        struct fi_msg_tagged message = {&vector, NULL, 1, worker->self, worker->tag, 0, NULL, 0};
        if (fi_trecv(node->endpoint, &worker->values[i], sizeof i, NULL, worker->self, worker->tag,
                     0, NULL) != 0 ||
            fi_tsendmsg(node->endpoint, &message, FI_INJECT) != 0 ||
            fi_cq_sread(node->receive_cq, &entry, 1, NULL, PATIENCE_MS) != 1 ||
            fi_cq_sread(node->send_cq, &entry, 1, NULL, PATIENCE_MS) != 1)
            break;
        worker->completions += 2;
    }
    return NULL;
}

static void threads__share_an_endpoint_and_its_queues(void **state)
{
    struct node node;
    node_open(&node, (struct node_settings){.wait_object = FI_WAIT_UNSPEC, .two_queues = true});
    fi_addr_t self = node_insert(&node, node.endpoint);
    static struct worker workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (struct worker){.node = &node, .self = self, .tag = i};
        assert_ok(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    for (int i = 0; i < WORKERS; i++)
        assert_ok(pthread_join(workers[i].thread, NULL));
    for (int i = 0; i < WORKERS; i++) {
        assert_int_equal(workers[i].completions, 2 * MESSAGES_PER_WORKER);
        for (int value = 0; value < MESSAGES_PER_WORKER; value++)
            assert_int_equal(workers[i].values[value], value);
    }
    node_close(&node);
}

int main(void)
{
    harness_start("warn");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(read__writes_each_format_and_no_byte_more),
        pair_test(read__of_nothing_consumes_nothing),
        pair_test(read__keeps_a_failure_in_its_place),
        cmocka_unit_test(queue__grows_while_only_the_other_is_read),
        pair_test(queue__serves_two_endpoints_and_outlives_one),
        pair_test(sread__needs_a_wait_object),
        cmocka_unit_test(sread__gives_up_no_sooner_than_its_timeout),
        cmocka_unit_test(sread__wakes_for_a_message_a_peek_a_cancel_and_a_signal),
        cmocka_unit_test(threads__share_an_endpoint_and_its_queues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
