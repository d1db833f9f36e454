/* Opening, binding and closing objects, and the calls that are not offered. */
#include <unistd.h>

#include <rdma/fi_atomic.h>
#include <rdma/fi_collective.h>
#include <rdma/fi_rma.h>

#include "harness.h"

static void close__refuses_an_object_in_use(void **state)
{
    struct node *node = &((struct pair *)*state)->sender;
    assert_int_equal(fi_close(&node->send_cq->fid), -FI_EBUSY);
    assert_int_equal(fi_close(&node->av->fid), -FI_EBUSY);
    assert_int_equal(fi_close(&node->domain->fid), -FI_EBUSY);
    assert_int_equal(fi_close(&node->fabric->fid), -FI_EBUSY);
}

static void enable__needs_an_address_vector_and_queues(void **state)
{
    struct node node;
    node_prepare(&node, (struct node_settings){.wait_object = FI_WAIT_UNSPEC});
    assert_ok(fi_endpoint(node.domain, node.info, &node.endpoint, &node));
    assert_ptr_equal(node.endpoint->fid.context, &node);
    assert_int_equal(fi_enable(node.endpoint), -FI_ENOAV);
    assert_ok(fi_ep_bind(node.endpoint, &node.av->fid, 0));
    assert_int_equal(fi_enable(node.endpoint), -FI_ENOCQ);
    assert_ok(fi_ep_bind(node.endpoint, &node.send_cq->fid, FI_TRANSMIT));

    fi_addr_t self = node_insert(&node, node.endpoint);
    assert_int_equal(fi_inject(node.endpoint, "", 1, self), -FI_EOPBADSTATE);
    assert_int_equal(fi_recv(node.endpoint, NULL, 0, NULL, self, NULL), -FI_EOPBADSTATE);
    assert_stays_empty(node.send_cq);
    node_close(&node);
}

static void enable__a_sender_needs_no_receive_queue(void **state)
{
    struct pair *pair = *state;
    struct node node;
    node_prepare(&node, (struct node_settings){0});
    assert_ok(fi_endpoint(node.domain, node.info, &node.endpoint, NULL));
    assert_ok(fi_ep_bind(node.endpoint, &node.av->fid, 0));
    assert_ok(fi_ep_bind(node.endpoint, &node.send_cq->fid, FI_TRANSMIT));
    assert_ok(fi_enable(node.endpoint));
    assert_int_equal(fi_trecv(node.endpoint, NULL, 0, NULL, 0, 0, 0, NULL), -FI_ENOCQ);
    deliver(&node, node_insert(&node, pair->receiver.endpoint), "one way", 1);
    assert_receives(&pair->receiver, FI_ADDR_UNSPEC, 1, "one way");
    node_close(&node);
}

static void bind__refuses_what_makes_no_sense(void **state)
{
    struct pair *pair = *state;
    struct node *node = &pair->sender;
    assert_int_equal(fi_ep_bind(node->endpoint, &node->av->fid, 0), -FI_EOPBADSTATE);

    struct fid_ep *endpoint;
    assert_ok(fi_endpoint(node->domain, node->info, &endpoint, NULL));
    assert_int_equal(fi_ep_bind(endpoint, &pair->receiver.av->fid, 0), -FI_EDOMAIN);
    assert_int_equal(fi_ep_bind(endpoint, &pair->receiver.send_cq->fid, FI_RECV), -FI_EDOMAIN);
    assert_int_equal(fi_ep_bind(endpoint, &node->domain->fid, 0), -FI_EINVAL);
    assert_int_equal(fi_ep_bind(endpoint, &node->send_cq->fid, 0), -FI_EBADFLAGS);
    assert_ok(fi_ep_bind(endpoint, &node->send_cq->fid, FI_RECV));
    assert_int_equal(fi_ep_bind(endpoint, &node->send_cq->fid, FI_RECV), -FI_EINVAL);
    assert_ok(fi_ep_bind(endpoint, &node->av->fid, 0));
    assert_int_equal(fi_ep_bind(endpoint, &node->av->fid, 0), -FI_EINVAL);
    assert_ok(fi_close(&endpoint->fid));
}

static void assert_no_endpoint(struct node *node, int error, const char *reason)
{
    log_capture_begin();
    int result = fi_endpoint(node->domain, node->info, &node->endpoint, NULL);
    assert_contains(log_capture_end(), reason);
    assert_int_equal(result, -error);
}

static void endpoint__names_a_port_in_use(void **state)
{
    char port[PORT_TEXT_BYTES];
    int occupant = open_mute_socket(port);
    struct node node;
    node_prepare(&node, (struct node_settings){.source_host = "127.0.0.1", .source_port = port});
    assert_no_endpoint(&node, FI_EADDRINUSE, port);
    node_close(&node);
    close(occupant);
}

static void endpoint__names_a_wrong_option(void **state)
{
    struct node node;
    node_prepare(&node, (struct node_settings){0});
    setenv("SLEET_PATHS", "many", 1);
    assert_no_endpoint(&node, FI_EINVAL, "SLEET_PATHS");
    unsetenv("SLEET_PATHS");
    node_close(&node);
}

static void endpoint__names_a_capability_added_after_getinfo(void **state)
{
    struct node node;
    node_prepare(&node, (struct node_settings){0});
    node.info->caps |= FI_TRIGGER;
    assert_no_endpoint(&node, FI_EINVAL, "FI_TRIGGER");
    node_close(&node);
}

static void domain__refuses_a_foreign_address_format(void **state)
{
    struct node *node = &((struct pair *)*state)->sender;
    struct fid_domain *domain;
    node->info->addr_format = FI_ADDR_STR;
    assert_int_equal(fi_domain(node->fabric, node->info, &domain, NULL), -FI_EINVAL);
}

static void mr__registers_local_buffers_under_any_key(void **state)
{
    struct pair *pair = *state;
    struct fid_domain *domain = pair->sender.domain;
    char text[] = "registered";
    struct iovec vector = {text, sizeof text};
    struct fi_mr_attr attributes = {.mr_iov = &vector, .iov_count = 1, .requested_key = 7};
    struct fid_mr *regions[3];
    assert_ok(fi_mr_reg(domain, text, sizeof text, FI_SEND, 0, 7, 0, &regions[0], NULL));
    assert_ok(fi_mr_regv(domain, &vector, 1, FI_RECV, 0, 7, 0, &regions[1], NULL));
    assert_ok(fi_mr_regattr(domain, &attributes, 0, &regions[2]));
    assert_ok(fi_tsend(pair->sender.endpoint, text, sizeof text, fi_mr_desc(regions[0]),
                       pair->to_receiver, 1, NULL));
    assert_receives(&pair->receiver, pair->to_sender, 1, text);
    await_success(pair->sender.send_cq);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(fi_mr_key(regions[i]), 7);
        assert_ok(fi_close(&regions[i]->fid));
    }
}

#define assert_not_offered(call) assert_int_equal((call), -FI_ENOSYS)

static void open__refuses_attributes_that_are_not_offered(void **state)
{
    struct node *node = &((struct pair *)*state)->sender;
    struct fid_cq *cq;
    assert_not_offered(
        fi_cq_open(node->domain, &(struct fi_cq_attr){.wait_obj = FI_WAIT_MUTEX_COND}, &cq, NULL));
    assert_not_offered(fi_cq_open(node->domain, &(struct fi_cq_attr){.format = 99}, &cq, NULL));
    struct fid_av *av;
    assert_not_offered(fi_av_open(node->domain, &(struct fi_av_attr){.name = "all"}, &av, NULL));
    struct fid_cntr *counter;
    assert_not_offered(
        fi_cntr_open(node->domain, &(struct fi_cntr_attr){.events = 1}, &counter, NULL));
}

static void calls__not_offered_say_so(void **state)
{
    struct node *node = &((struct pair *)*state)->sender;
    struct fid_ep *endpoint = node->endpoint;
    size_t value = sizeof value;
    assert_not_offered(fi_barrier(endpoint, 0, NULL));
    assert_not_offered(fi_connect(endpoint, &value, NULL, 0));
    assert_not_offered(fi_control(&endpoint->fid, FI_BACKLOG, &value));
    assert_int_equal(
        fi_getopt(&endpoint->fid, FI_OPT_ENDPOINT, FI_OPT_CM_DATA_SIZE, &value, &value),
        -FI_ENOPROTOOPT);
    assert_int_equal(fi_setopt(&endpoint->fid, FI_OPT_ENDPOINT, 1000, &value, sizeof value),
                     -FI_ENOPROTOOPT);
}

/* Each of these tables is a size and then nothing but function pointers. */
static void assert_table_is_full(const void *table)
{
    size_t bytes;
    memcpy(&bytes, table, sizeof bytes);
    assert_true(bytes > sizeof bytes);
    for (size_t offset = sizeof bytes; offset < bytes; offset += sizeof(void *)) {
        void *function;
        memcpy(&function, (const char *)table + offset, sizeof function);
        assert_non_null(function);
    }
}

static void tables__have_no_empty_slot(void **state)
{
    struct node *node = &((struct pair *)*state)->sender;
    struct fid_ep *endpoint = node->endpoint;
    const void *tables[] = {
        node->fabric->ops,  node->domain->ops, node->domain->mr, node->av->ops,
        node->send_cq->ops, endpoint->ops,     endpoint->cm,     endpoint->msg,
        endpoint->rma,      endpoint->tagged,  endpoint->atomic, endpoint->collective,
    };
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        assert_table_is_full(tables[i]);
}

int main(void)
{
    harness_start("warn");
    const struct CMUnitTest tests[] = {
        pair_test(close__refuses_an_object_in_use),
        cmocka_unit_test(enable__needs_an_address_vector_and_queues),
        pair_test(enable__a_sender_needs_no_receive_queue),
        pair_test(bind__refuses_what_makes_no_sense),
        cmocka_unit_test(endpoint__names_a_port_in_use),
        cmocka_unit_test(endpoint__names_a_wrong_option),
        cmocka_unit_test(endpoint__names_a_capability_added_after_getinfo),
        pair_test(domain__refuses_a_foreign_address_format),
        pair_test(mr__registers_local_buffers_under_any_key),
        pair_test(open__refuses_attributes_that_are_not_offered),
        pair_test(calls__not_offered_say_so),
        pair_test(tables__have_no_empty_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
