/* Counters: what moves them, and waiting for them. */
#include <malloc.h>

#include "harness.h"

#define EVERY_KIND (FI_SEND | FI_RECV | FI_READ | FI_WRITE | REMOTE_ACCESS)

static void assert_reaches(struct fid_cntr *counter, uint64_t value)
{
    assert_ok(fi_cntr_wait(counter, value, PATIENCE_MS));
    assert_int_equal(fi_cntr_read(counter), value);
    assert_int_equal(fi_cntr_wait(counter, value + 1, 0), -FI_ETIMEDOUT);
}

/* One send, two writes and three reads, all of which are over on return. */
static void make_traffic(struct window *window)
{
    static uint64_t words[3];
    struct fid_ep *origin = window->origin;
    fi_addr_t to = window->target;
    assert_ok(fi_recv(window->pair.receiver.endpoint, NULL, 0, NULL, FI_ADDR_UNSPEC, NULL));
    assert_ok(fi_inject(origin, NULL, 0, to));
    assert_ok(fi_inject_write(origin, "x", 1, to, 8, WINDOW_KEY));
    assert_ok(fi_inject_atomic(origin, words, 1, to, 0, WINDOW_KEY, FI_UINT64, FI_SUM));
    assert_ok(fi_fetch_atomic(origin, words, 1, NULL, words, NULL, to, 0, WINDOW_KEY, FI_UINT64,
                              FI_SUM, NULL));
    assert_ok(fi_fetch_atomic(origin, NULL, 1, NULL, words + 1, NULL, to, 0, WINDOW_KEY, FI_UINT64,
                              FI_ATOMIC_READ, NULL));
    struct iovec part = {words + 2, 1};
    struct fi_rma_iov segment = {0, 1, WINDOW_KEY};
    struct fi_msg_rma message = {&part, NULL, 1, to, &segment, 1, window, 0};
    assert_ok(fi_readmsg(origin, &message, FI_FENCE | FI_COMPLETION));
    assert_ptr_equal(await_success(window->cq).op_context, window);
}

static void bind__each_flag_counts_its_own_kind_though_no_queue_hears(void **state)
{
    static const struct {
        uint64_t flags;
        uint64_t at_origin;
        uint64_t at_target;
    } cases[] = {
        {FI_SEND, 1, 0},         {FI_RECV, 0, 1},        {FI_WRITE, 2, 0},   {FI_READ, 3, 0},
        {FI_REMOTE_WRITE, 0, 2}, {FI_REMOTE_READ, 0, 3}, {EVERY_KIND, 6, 6},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct window window;
        window_open(&window, (struct node_settings){.more_caps = FI_RMA_EVENT,
                                                    .counted = cases[i].flags,
                                                    .bind_flags = FI_SELECTIVE_COMPLETION});
        make_traffic(&window);
        assert_reaches(window.pair.sender.counter, cases[i].at_origin);
        assert_reaches(window.pair.receiver.counter, cases[i].at_target);
        assert_int_equal(fi_cq_read(window.pair.receiver.receive_cq, NULL, 0), -FI_EAGAIN);
        window_close(&window);
    }
}

static void remote__counts_nothing_without_rma_event(void **state)
{
    struct window window;
    window_open(&window, (struct node_settings){.counted = REMOTE_ACCESS});
    assert_ok(fi_inject_writedata(window.origin, "x", 1, 9, window.target, 0, WINDOW_KEY));
    assert_int_equal(await_success(window.pair.receiver.receive_cq).data, 9);
    assert_reaches(window.pair.receiver.counter, 0);
    window_close(&window);
}

static void long_message__counts_once_and_still_reaches_its_queue(void **state)
{
    struct window window;
    window_open(&window, (struct node_settings){.counted = EVERY_KIND});
    static char buffer[WINDOW_BYTES];
    struct node *receiver = &window.pair.receiver;
    assert_ok(fi_tsend(window.origin, window.memory, WINDOW_BYTES, NULL, window.target, 1, NULL));
    assert_ok(
        fi_trecv(receiver->endpoint, buffer, WINDOW_BYTES, NULL, FI_ADDR_UNSPEC, 1, 0, buffer));
    assert_reaches(receiver->counter, 1);
    assert_reaches(window.pair.sender.counter, 1);
    assert_ptr_equal(await_success(receiver->receive_cq).op_context, buffer);
    window_close(&window);
}

static void region__counts_its_own_changes_through_every_endpoint(void **state)
{
    struct window window;
    window_open(&window, (struct node_settings){.more_caps = FI_RMA_EVENT,
                                                .bind_flags = FI_SELECTIVE_COMPLETION});
    struct node *node = &window.pair.receiver;
    struct fid_cntr *counter = node_open_counter(node, FI_WAIT_UNSPEC);
    assert_int_equal(fi_mr_bind(window.region, &counter->fid, FI_SEND), -FI_EBADFLAGS);
    assert_ok(fi_mr_bind(window.region, &counter->fid, FI_REMOTE_WRITE));
    assert_int_equal(fi_close(&counter->fid), -FI_EBUSY);
    make_traffic(&window);
    assert_reaches(counter, 3);
    struct fid_ep *later = node_add_endpoint(node, 0);
    assert_ok(fi_inject_write(window.origin, "x", 1, node_insert(&window.pair.sender, later), 16,
                              WINDOW_KEY));
    assert_reaches(counter, 4);

    /* Notices that are still unread belong to the region that had the key. */
    make_traffic(&window);
    assert_ok(fi_close(&window.region->fid));
    window.region = node_register(node, window.memory, 1, FI_REMOTE_WRITE, WINDOW_KEY);
    assert_ok(fi_mr_bind(window.region, &counter->fid, FI_REMOTE_WRITE));
    assert_reaches(counter, 4);
    assert_ok(fi_close(&window.region->fid));
    window.region = NULL;
    assert_ok(fi_close(&counter->fid));
    assert_ok(fi_close(&later->fid));
    window_close(&window);
}

static size_t bytes_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void inject__that_is_counted_does_not_pile_up_while_nobody_reads(void **state)
{
    enum { WARM_UP = 1000, INJECTS = 20000, MOST_BYTES_EACH = 20 };
    struct node node;
    node_open(&node, (struct node_settings){.more_caps = FI_RMA, .counted = FI_WRITE});
    fi_addr_t self = node_insert(&node, node.endpoint);
    char byte = 0;
    struct fid_mr *region = node_register(&node, &byte, 1, FI_REMOTE_WRITE, 1);
    size_t before = 0;
    for (int i = 0; i < WARM_UP + INJECTS; i++) {
        if (i == WARM_UP)
            before = bytes_in_use();
        assert_ok(fi_inject_write(node.endpoint, "x", 1, self, 0, 1));
    }
    assert_in_range(bytes_in_use(), 0, before + INJECTS * MOST_BYTES_EACH);
    assert_reaches(node.counter, WARM_UP + INJECTS);
    assert_ok(fi_close(&region->fid));
    node_close(&node);
}

static ssize_t sleep_on_counter(struct sleeper *sleeper)
{
    return fi_cntr_wait(sleeper->object, sleeper->threshold, -1);
}

static void failure__counts_apart_ends_a_wait_and_reaches_the_queue(void **state)
{
    struct window window;
    window_open(&window, (struct node_settings){.counted = FI_WRITE});
    struct fid_cntr *counter = window.pair.sender.counter;
    assert_ok(fi_write(window.origin, "x", 1, NULL, window.target, 0, 1, &window));
    assert_int_equal(fi_cntr_wait(counter, 1, PATIENCE_MS), -FI_EAVAIL);
    assert_int_equal(fi_cntr_readerr(counter), 1);
    assert_reaches(counter, 0);
    assert_int_equal(await_failure(window.cq).err, FI_ENOKEY);
    window_close(&window);
}

static void wait__wakes_each_thread_at_its_own_threshold(void **state)
{
    struct window window;
    window_open(&window,
                (struct node_settings){.more_caps = FI_RMA_EVENT, .counted = FI_REMOTE_WRITE});
    struct fid_cntr *counter = window.pair.receiver.counter;
    struct sleeper sleepers[3];
    for (uint64_t i = 0; i < 3; i++) {
        sleepers[i] =
            (struct sleeper){.call = sleep_on_counter, .object = counter, .threshold = 3 - i};
        sleeper_start(&sleepers[i]);
    }
    assert_ok(fi_inject_write(window.origin, "x", 1, window.target, 0, WINDOW_KEY));
    assert_ok(sleeper_join(&sleepers[2]));
    assert_ok(fi_cntr_add(counter, 1));
    assert_ok(sleeper_join(&sleepers[1]));
    assert_ok(fi_cntr_set(counter, 3));
    assert_ok(sleeper_join(&sleepers[0]));
    window_close(&window);
}

static void values__are_the_applications_to_change_under_any_wait_object(void **state)
{
    struct node *node = &((struct pair *)*state)->sender;
    static const enum fi_wait_obj kinds[] = {FI_WAIT_NONE, FI_WAIT_UNSPEC, FI_WAIT_FD,
                                             FI_WAIT_YIELD};
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
        struct fid_cntr *counter = node_open_counter(node, kinds[i]);
        assert_ok(fi_cntr_set(counter, UINT32_MAX));
        assert_ok(fi_cntr_add(counter, 2));
        assert_ok(fi_cntr_seterr(counter, 7));
        assert_ok(fi_cntr_adderr(counter, 1));
        assert_reaches(counter, UINT64_C(0x100000001));
        assert_int_equal(fi_cntr_readerr(counter), 8);
        int64_t start_ms = now_ms();
        assert_int_equal(fi_cntr_wait(counter, UINT64_MAX, 10), -FI_ETIMEDOUT);
        assert_true(now_ms() - start_ms >= 10);
        assert_ok(fi_close(&counter->fid));
    }
}

static void counter__can_stand_in_for_a_queue(void **state)
{
    struct window *window = *state;
    struct node *node = &window->pair.sender;
    struct fid_cntr *counter = node_open_counter(node, FI_WAIT_UNSPEC);
    struct fid_ep *endpoint;
    assert_ok(fi_endpoint(node->domain, node->info, &endpoint, NULL));
    assert_ok(fi_ep_bind(endpoint, &node->av->fid, 0));
    assert_int_equal(fi_ep_bind(endpoint, &counter->fid, FI_MSG), -FI_EBADFLAGS);
    assert_ok(fi_ep_bind(endpoint, &counter->fid, FI_WRITE));
    assert_int_equal(fi_ep_bind(endpoint, &counter->fid, FI_READ | FI_WRITE), -FI_EINVAL);
    assert_ok(fi_enable(endpoint));
    assert_ok(fi_write(endpoint, "x", 1, NULL, window->target, 0, WINDOW_KEY, NULL));
    assert_reaches(counter, 1);
    assert_ok(fi_write(endpoint, "x", 1, NULL, window->target, 0, 1, window));
    assert_int_equal(fi_cntr_wait(counter, 2, PATIENCE_MS), -FI_EAVAIL);
    assert_int_equal(fi_close(&counter->fid), -FI_EBUSY);
    assert_ok(fi_close(&endpoint->fid));
    assert_ok(fi_close(&counter->fid));
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bind__each_flag_counts_its_own_kind_though_no_queue_hears),
        cmocka_unit_test(remote__counts_nothing_without_rma_event),
        cmocka_unit_test(long_message__counts_once_and_still_reaches_its_queue),
        cmocka_unit_test(region__counts_its_own_changes_through_every_endpoint),
        cmocka_unit_test(inject__that_is_counted_does_not_pile_up_while_nobody_reads),
        cmocka_unit_test(failure__counts_apart_ends_a_wait_and_reaches_the_queue),
        cmocka_unit_test(wait__wakes_each_thread_at_its_own_threshold),
        pair_test(values__are_the_applications_to_change_under_any_wait_object),
        window_test(counter__can_stand_in_for_a_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
