/* Event queues: the application's own events, and asynchronous insertion and registration. */
#include <poll.h>

#include "harness.h"

static struct node *node_of(void **state)
{
    return &((struct pair *)*state)->sender;
}

static struct fid_eq *open_eq(struct node *node)
{
    struct fid_eq *eq;
    struct fi_eq_attr attributes = {.size = 1, .flags = FI_WRITE, .wait_obj = FI_WAIT_FD};
    assert_ok(fi_eq_open(node->fabric, &attributes, &eq, NULL));
    return eq;
}

static void events__come_back_in_order_and_a_short_buffer_loses_none(void **state)
{
    struct fid_eq *eq = open_eq(node_of(state));
    uint32_t kind;
    char text[8];
    struct pollfd watched = {.events = POLLIN};
    assert_ok(fi_control(&eq->fid, FI_GETWAIT, &watched.fd));
    assert_int_equal(fi_eq_sread(eq, &kind, text, sizeof text, 1, 0), -FI_EAGAIN);
    assert_int_equal(fi_eq_write(eq, 100, "first", 6, 0), 6);
    assert_int_equal(fi_eq_write(eq, 101, "second", 7, 0), 7);
    assert_int_equal(poll(&watched, 1, 0), 1);
    assert_int_equal(fi_eq_readerr(eq, &(struct fi_eq_err_entry){0}, 0), -FI_EAGAIN);
    assert_int_equal(fi_eq_read(eq, &kind, text, 5, 0), -FI_ETOOSMALL);
    assert_int_equal(fi_eq_read(eq, &kind, text, sizeof text, FI_PEEK), 6);
    assert_int_equal(fi_eq_read(eq, &kind, text, sizeof text, 0), 6);
    assert_string_equal(text, "first");
    assert_int_equal(fi_eq_read(eq, &kind, text, sizeof text, 0), 7);
    assert_int_equal(kind, 101);
    assert_int_equal(fi_eq_read(eq, &kind, text, sizeof text, 0), -FI_EAGAIN);
    assert_int_equal(poll(&watched, 1, 0), 0);
    assert_int_equal(fi_eq_write(eq, 102, "unread", 7, 0), 7);
    assert_ok(fi_close(&eq->fid));
}

static ssize_t sleep_on_eq(struct sleeper *sleeper)
{
    uint32_t kind;
    return fi_eq_sread(sleeper->object, &kind, &sleeper->entry, sizeof sleeper->entry, -1, 0);
}

static void sread__wakes_a_thread_for_each_event(void **state)
{
    struct fid_eq *eq = open_eq(node_of(state));
    struct sleeper sleepers[2] = {{.call = sleep_on_eq, .object = eq},
                                  {.call = sleep_on_eq, .object = eq}};
    sleeper_start(&sleepers[0]);
    sleeper_start(&sleepers[1]);
    assert_int_equal(fi_eq_write(eq, FI_NOTIFY, "a", 1, 0), 1);
    assert_int_equal(fi_eq_write(eq, FI_NOTIFY, "bb", 2, 0), 2);
    assert_int_equal(sleeper_join(&sleepers[0]) + sleeper_join(&sleepers[1]), 3);
    assert_ok(fi_close(&eq->fid));
}

static struct fi_eq_entry assert_event(struct fid_eq *eq, uint32_t wanted, struct fid *object)
{
    uint32_t kind;
    struct fi_eq_entry entry;
    assert_int_equal(fi_eq_read(eq, &kind, &entry, sizeof entry, 0), sizeof entry);
    assert_int_equal(kind, wanted);
    assert_ptr_equal(entry.fid, object);
    assert_ptr_equal(entry.context, eq);
    return entry;
}

static void insertion__reports_each_failure_and_then_its_count(void **state)
{
    struct node *node = node_of(state);
    struct fid_eq *eq = open_eq(node);
    struct fid_av *av;
    assert_ok(fi_av_open(node->domain, &(struct fi_av_attr){.flags = FI_EVENT}, &av, NULL));
    char names[2 * FI_NAME_MAX] = {0};
    size_t bytes = FI_NAME_MAX;
    assert_ok(fi_getname(&node->endpoint->fid, names, &bytes));
    fi_addr_t addresses[2];
    assert_int_equal(fi_av_insert(av, names, 2, addresses, 0, eq), -FI_ENOEQ);
    assert_ok(fi_av_bind(av, &eq->fid, 0));
    assert_ok(fi_av_insert(av, names, 2, addresses, 0, eq));

    struct fi_eq_err_entry error = {0};
    assert_int_equal(fi_eq_read(eq, &(uint32_t){0}, &error, sizeof error, 0), -FI_EAVAIL);
    assert_int_equal(fi_eq_readerr(eq, &error, 0), sizeof error);
    assert_int_equal(error.err, FI_EINVAL);
    assert_int_equal(error.data, 1);
    assert_contains(fi_eq_strerror(eq, error.prov_errno, error.err_data, NULL, 0), "address");
    assert_int_equal(assert_event(eq, FI_AV_COMPLETE, &av->fid).data, 1);
    assert_int_equal(addresses[0], 0);
    assert_int_equal(addresses[1], FI_ADDR_NOTAVAIL);
    assert_int_equal(fi_close(&eq->fid), -FI_EBUSY);
    assert_ok(fi_close(&av->fid));
    assert_ok(fi_close(&eq->fid));
}

static void registration__reports_to_the_domains_queue(void **state)
{
    struct node *node = node_of(state);
    struct fid_eq *eq = open_eq(node);
    struct fid_domain *domain;
    assert_ok(fi_domain(node->fabric, node->info, &domain, NULL));
    assert_ok(fi_domain_bind(domain, &eq->fid, FI_REG_MR));
    struct fid_mr *region;
    assert_ok(fi_mr_reg(domain, node, 1, FI_REMOTE_READ, 0, 1, 0, &region, eq));
    assert_event(eq, FI_MR_COMPLETE, &region->fid);
    assert_ok(fi_close(&region->fid));
    assert_ok(fi_close(&domain->fid));
    assert_ok(fi_close(&eq->fid));
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        pair_test(events__come_back_in_order_and_a_short_buffer_loses_none),
        pair_test(sread__wakes_a_thread_for_each_event),
        pair_test(insertion__reports_each_failure_and_then_its_count),
        pair_test(registration__reports_to_the_domains_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
