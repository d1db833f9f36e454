/* Descriptors, fi_trywait(), wait sets and poll sets. */
#include <poll.h>

#include "harness.h"

static int descriptor_of(struct fid *object)
{
    int descriptor = -1;
    assert_ok(fi_control(object, FI_GETWAIT, &descriptor));
    return descriptor;
}

static bool is_readable(int descriptor, int timeout_ms)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, timeout_ms) == 1;
}

static int try_wait(struct node *node, struct fid *object)
{
    return fi_trywait(node->fabric, &object, 1);
}

/* The loop that applications write. A wake may be only for Sleet's own work. */
static void sleep_until_news(struct node *node, struct fid *object, int descriptor)
{
    int result;
    while ((result = try_wait(node, object)) == 0)
        assert_true(is_readable(descriptor, PATIENCE_MS));
    assert_int_equal(result, -FI_EAGAIN);
}

/* An application that waits must be able to sleep. */
static void assert_falls_quiet(struct node *node, struct fid *object, int descriptor)
{
    int64_t deadline_ms = now_ms() + PATIENCE_MS;
    do {
        assert_ok(try_wait(node, object));
        assert_true(now_ms() < deadline_ms);
    } while (is_readable(descriptor, 5));
}

static void post_receive(struct node *node)
{
    assert_ok(fi_recv(node->endpoint, NULL, 0, NULL, FI_ADDR_UNSPEC, node));
}

static void descriptor__wakes_for_each_message_and_then_falls_quiet(void **state)
{
    struct pair pair;
    pair_open(&pair, (struct node_settings){.wait_object = FI_WAIT_FD});
    struct node *node = &pair.receiver;
    struct fid *queue = &node->receive_cq->fid;
    int descriptor = descriptor_of(queue);
    for (int round = 0; round < 5; round++) {
        post_receive(node);
        assert_falls_quiet(node, queue, descriptor);
        assert_ok(fi_inject(pair.sender.endpoint, NULL, 0, pair.to_receiver));
        assert_true(is_readable(descriptor, PATIENCE_MS));
        sleep_until_news(node, queue, descriptor);
        assert_ptr_equal(await_success(node->receive_cq).op_context, node);
    }
    pair_close(&pair);
}

static void descriptor__wakes_when_another_object_did_the_polling(void **state)
{
    struct pair pair;
    pair_open(&pair, (struct node_settings){
                         .wait_object = FI_WAIT_FD, .two_queues = true, .counted = FI_RECV});
    struct node *node = &pair.receiver;
    int of_queue = descriptor_of(&node->receive_cq->fid);
    int of_counter = descriptor_of(&node->counter->fid);
    post_receive(node);
    assert_ok(fi_inject(pair.sender.endpoint, NULL, 0, pair.to_receiver));
    assert_ok(fi_cntr_wait(node->counter, 1, PATIENCE_MS));
    assert_falls_quiet(node, &node->send_cq->fid, descriptor_of(&node->send_cq->fid));
    assert_true(is_readable(of_queue, 0));
    assert_int_equal(try_wait(node, &node->receive_cq->fid), -FI_EAGAIN);

    assert_int_equal(try_wait(node, &node->counter->fid), -FI_EAGAIN);
    assert_falls_quiet(node, &node->counter->fid, of_counter);
    assert_ok(fi_cntr_add(node->counter, 1));
    assert_true(is_readable(of_counter, 0));
    pair_close(&pair);
}

static void control__names_the_wait_object(void **state)
{
    struct node *node = &((struct pair *)*state)->sender;
    enum fi_wait_obj kind;
    assert_ok(fi_control(&node->send_cq->fid, FI_GETWAITOBJ, &kind));
    assert_int_equal(kind, FI_WAIT_NONE);
    assert_int_equal(fi_control(&node->send_cq->fid, FI_GETWAIT, &(int){0}), -FI_ENODATA);
    assert_int_equal(try_wait(node, &node->send_cq->fid), -FI_EINVAL);
    assert_int_equal(try_wait(node, &node->av->fid), -FI_EINVAL);

    struct fid_cntr *counter = node_open_counter(node, FI_WAIT_POLLFD);
    struct pollfd watched;
    struct fi_wait_pollfd list = {.fd = &watched};
    assert_int_equal(fi_control(&counter->fid, FI_GETWAIT, &list), -FI_ETOOSMALL);
    assert_int_equal(list.nfds, 1);
    assert_ok(fi_control(&counter->fid, FI_GETWAIT, &list));
    assert_int_equal(poll(&watched, 1, 0), 0);
    assert_ok(fi_cntr_add(counter, 1));
    assert_int_equal(poll(&watched, 1, 0), 1);
    assert_ok(fi_close(&counter->fid));
}

static ssize_t sleep_on_set(struct sleeper *sleeper)
{
    return fi_wait(sleeper->object, -1);
}

static void wait_set__wakes_for_any_member(void **state)
{
    struct pair *pair = *state;
    struct node node;
    node_prepare(&node, (struct node_settings){0});
    struct fid_wait *set;
    assert_ok(fi_wait_open(node.fabric, &(struct fi_wait_attr){.wait_obj = FI_WAIT_FD}, &set));
    assert_ok(fi_close(&node.send_cq->fid));
    struct fi_cq_attr attributes = {.wait_obj = FI_WAIT_SET, .wait_set = set};
    assert_ok(fi_cq_open(node.domain, &attributes, &node.send_cq, NULL));
    node.receive_cq = node.send_cq;
    struct fid_cntr *counter;
    assert_ok(fi_cntr_open(node.domain,
                           &(struct fi_cntr_attr){.wait_obj = FI_WAIT_SET, .wait_set = set},
                           &counter, NULL));
    assert_int_equal(fi_wait(set, 1), -FI_ETIMEDOUT);

    struct sleeper sleeper = {.call = sleep_on_set, .object = set};
    sleeper_start(&sleeper);
    node.endpoint = node_add_endpoint(&node, 0);
    post_receive(&node);
    assert_ok(fi_inject(pair->sender.endpoint, NULL, 0, node_insert(&pair->sender, node.endpoint)));
    assert_ok(sleeper_join(&sleeper));
    await_success(node.receive_cq);
    assert_falls_quiet(&node, &set->fid, descriptor_of(&set->fid));

    sleeper_start(&sleeper);
    assert_ok(fi_cntr_add(counter, 1));
    assert_ok(sleeper_join(&sleeper));
    sleeper_start(&sleeper);
    assert_ok(fi_cq_signal(node.send_cq));
    assert_ok(sleeper_join(&sleeper));

    /* A member that hears every endpoint leaves those of the others watched. */
    struct fid_mr *region = node_register(&node, &node, 1, FI_REMOTE_WRITE, 1);
    assert_ok(fi_mr_bind(region, &counter->fid, FI_REMOTE_WRITE));
    assert_ok(fi_close(&region->fid));
    assert_ok(fi_close(&counter->fid));
    post_receive(&node);
    sleeper_start(&sleeper);
    assert_ok(fi_inject(pair->sender.endpoint, NULL, 0, node_insert(&pair->sender, node.endpoint)));
    assert_ok(sleeper_join(&sleeper));

    assert_int_equal(fi_close(&set->fid), -FI_EBUSY);
    node_close_endpoint(&node);
    assert_ok(fi_close(&node.send_cq->fid));
    assert_ok(fi_close(&set->fid));
    assert_ok(fi_cq_open(node.domain, &(struct fi_cq_attr){0}, &node.send_cq, NULL));
    node.receive_cq = node.send_cq;
    node_close(&node);
}

static void poll_set__names_a_queue_while_it_has_entries_and_a_counter_once(void **state)
{
    struct pair pair;
    pair_open(&pair, (struct node_settings){.counted = FI_RECV});
    struct node *node = &pair.receiver;
    node->receive_cq->fid.context = &pair.to_sender;
    struct fid_poll *set;
    assert_ok(fi_poll_open(node->domain, &(struct fi_poll_attr){0}, &set));
    assert_ok(fi_poll_add(set, &node->receive_cq->fid, 0));
    assert_ok(fi_poll_add(set, &node->counter->fid, 0));
    assert_int_equal(fi_poll_add(set, &pair.sender.send_cq->fid, 0), -FI_EDOMAIN);
    void *contexts[2];
    assert_int_equal(fi_poll(set, contexts, 2), 0);

    post_receive(node);
    assert_ok(fi_inject(pair.sender.endpoint, NULL, 0, pair.to_receiver));
    sleep_until_news(node, &node->counter->fid, descriptor_of(&node->counter->fid));
    assert_int_equal(fi_poll(set, contexts, 1), 1);
    assert_int_equal(fi_poll(set, contexts + 1, 1), 1);
    assert_ptr_equal(contexts[0], &pair.to_sender);
    assert_ptr_equal(contexts[1], node);
    assert_int_equal(fi_poll(set, contexts, 2), 1);
    assert_ok(fi_poll_del(set, &node->receive_cq->fid, 0));
    assert_int_equal(fi_poll(set, contexts, 2), 0);
    assert_int_equal(fi_poll_del(set, &node->receive_cq->fid, 0), -FI_ENOENT);

    node_close_endpoint(node);
    assert_int_equal(fi_close(&node->counter->fid), -FI_EBUSY);
    assert_ok(fi_close(&set->fid));
    pair_close(&pair);
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descriptor__wakes_for_each_message_and_then_falls_quiet),
        cmocka_unit_test(descriptor__wakes_when_another_object_did_the_polling),
        pair_test(control__names_the_wait_object),
        pair_test(wait_set__wakes_for_any_member),
        cmocka_unit_test(poll_set__names_a_queue_while_it_has_entries_and_a_counter_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
