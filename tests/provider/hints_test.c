/* fi_getinfo(): what is offered, and what the log says about each refusal. */
#include <sleet/sleet.h>

#include "harness.h"

static struct fi_info *answer_to(struct fi_info *hints)
{
    struct fi_info *info;
    assert_ok(fi_getinfo(API_VERSION, NULL, NULL, 0, hints, &info));
    fi_freeinfo(hints);
    return info;
}

static void assert_declined(uint32_t version, struct fi_info *hints, const char *reason)
{
    struct fi_info *info;
    log_capture_begin();
    int result = fi_getinfo(version, NULL, NULL, 0, hints, &info);
    assert_contains(log_capture_end(), reason);
    assert_int_equal(result, -FI_ENODATA);
    fi_freeinfo(hints);
}

#define ASSERT_DECLINES(field, value, reason)          \
    do {                                               \
        struct fi_info *changed = usual_hints();       \
        changed->field = (value);                      \
        assert_declined(API_VERSION, changed, reason); \
    } while (0)

static void getinfo__no_hints_gives_one_entry_with_no_layer_on_top(void **state)
{
    struct fi_info *info = answer_to(NULL);
    assert_null(info->next);
    assert_string_equal(info->fabric_attr->prov_name, "sleet");
    assert_int_equal(info->ep_attr->type, FI_EP_RDM);
    assert_int_equal(info->caps, FI_MSG | FI_TAGGED | FI_SEND | FI_RECV | FI_DIRECTED_RECV |
                                     FI_MULTI_RECV | FI_RMA | FI_ATOMIC | FI_READ | FI_WRITE |
                                     FI_REMOTE_READ | FI_REMOTE_WRITE | FI_FENCE | FI_LOCAL_COMM |
                                     FI_REMOTE_COMM);
    assert_int_equal(info->mode, 0);
    assert_int_equal(info->domain_attr->mr_mode, 0);
    assert_int_equal(info->domain_attr->threading, FI_THREAD_SAFE);
    assert_int_equal(info->tx_attr->inject_size, SLEET_MAX_COPY_BYTES);
    assert_true(info->ep_attr->max_msg_size > UINT32_MAX);
    assert_int_equal(info->src_addrlen, SLEET_NAME_BYTES);
    assert_null(info->dest_addr);
    fi_freeinfo(info);
}

static void getinfo__meets_the_hints_of_open_mpi(void **state)
{
    struct fi_info *hints = usual_hints();
    hints->caps = FI_TAGGED | FI_DIRECTED_RECV | FI_LOCAL_COMM | FI_REMOTE_COMM;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->tx_attr->op_flags = hints->rx_attr->op_flags = FI_COMPLETION;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->av_type = FI_AV_MAP;
    hints->domain_attr->cq_data_size = 4;
    struct fi_info *info = answer_to(hints);
    assert_int_equal(info->domain_attr->threading, FI_THREAD_DOMAIN);
    assert_int_equal(info->domain_attr->av_type, FI_AV_MAP);
    assert_int_equal(info->tx_attr->op_flags, FI_COMPLETION);
    assert_int_equal(info->rx_attr->op_flags, FI_COMPLETION);
    assert_int_equal(info->ep_attr->mem_tag_format >> 63, 1);
    assert_int_equal(info->domain_attr->max_ep_tx_ctx, 1);
    fi_freeinfo(info);
}

static void getinfo__grants_no_capability_that_changes_behaviour_unasked(void **state)
{
    struct fi_info *hints = usual_hints();
    hints->caps = FI_MSG | FI_RECV;
    struct fi_info *info = answer_to(hints);
    assert_int_equal(info->caps, FI_MSG | FI_RECV | FI_LOCAL_COMM | FI_REMOTE_COMM);
    assert_int_equal(info->rx_attr->caps, FI_MSG | FI_RECV);
    fi_freeinfo(info);
}

static void assert_grants(uint64_t wanted, uint64_t added)
{
    struct fi_info *hints = usual_hints();
    hints->caps = wanted;
    struct fi_info *info = answer_to(hints);
    assert_int_equal(info->caps, wanted | added | FI_LOCAL_COMM | FI_REMOTE_COMM);
    fi_freeinfo(info);
}

static void getinfo__completes_messages_and_memory_apart(void **state)
{
    assert_grants(FI_RMA | FI_ATOMIC, FI_READ | FI_WRITE | REMOTE_ACCESS);
    assert_grants(FI_TAGGED | FI_RMA | FI_READ, FI_SEND | FI_RECV);
    assert_grants(FI_REMOTE_WRITE, FI_RMA | FI_ATOMIC);
    assert_grants(FI_SOURCE, FI_MSG | FI_TAGGED | FI_SEND | FI_RECV);
}

static void getinfo__meets_the_hints_of_mpich(void **state)
{
    uint64_t order = FI_ORDER_SAS | FI_ORDER_ATOMIC_RAR | FI_ORDER_ATOMIC_RAW |
                     FI_ORDER_ATOMIC_WAR | FI_ORDER_ATOMIC_WAW;
    struct fi_info *hints = usual_hints();
    hints->caps |= FI_RMA | FI_ATOMIC | FI_MULTI_RECV;
    hints->tx_attr->msg_order = order;
    hints->tx_attr->op_flags = FI_COMPLETION | FI_DELIVERY_COMPLETE;
    hints->domain_attr->mr_mode = FI_MR_ENDPOINT;
    hints->domain_attr->av_type = FI_AV_TABLE;
    struct fi_info *info = answer_to(hints);
    assert_int_equal(info->tx_attr->msg_order, order);
    assert_int_equal(info->domain_attr->av_type, FI_AV_TABLE);
    assert_true(info->ep_attr->max_order_raw_size > 0 && info->ep_attr->max_order_waw_size > 0);
    fi_freeinfo(info);
}

static void getinfo__echoes_free_choices(void **state)
{
    struct fi_info *hints = usual_hints();
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->control_progress = FI_PROGRESS_MANUAL;
    hints->ep_attr->mem_tag_format = 0x30ff;
    hints->tx_attr->size = hints->rx_attr->size = 1000000;
    struct fi_info *info = answer_to(hints);
    assert_int_equal(info->domain_attr->data_progress, FI_PROGRESS_MANUAL);
    assert_int_equal(info->domain_attr->control_progress, FI_PROGRESS_MANUAL);
    assert_int_equal(info->ep_attr->mem_tag_format, 0x30ff);
    assert_int_equal(info->domain_attr->av_type, FI_AV_UNSPEC);
    assert_int_equal(info->tx_attr->size, 1000000);
    assert_int_equal(info->rx_attr->size, 1000000);
    fi_freeinfo(info);
}

static void getinfo__accepts_its_own_answer_as_hints(void **state)
{
    struct fi_info *first = answer_to(usual_hints());
    struct fi_info *second = answer_to(fi_dupinfo(first));
    assert_int_equal(second->caps, first->caps);
    assert_memory_equal(second->src_addr, first->src_addr, SLEET_NAME_BYTES);
    fi_freeinfo(first);
    fi_freeinfo(second);
}

static void getinfo__accepts_hints_without_attributes(void **state)
{
    struct fi_info hints = {.caps = FI_TAGGED};
    struct fi_info *info;
    assert_ok(fi_getinfo(API_VERSION, NULL, NULL, 0, &hints, &info));
    assert_int_equal(info->caps & (FI_MSG | FI_TAGGED), FI_TAGGED);
    fi_freeinfo(info);
}

static void getinfo__names_a_missing_capability(void **state)
{
    ASSERT_DECLINES(caps, FI_TAGGED | FI_TRIGGER, "caps asks for FI_TRIGGER");
    ASSERT_DECLINES(caps, FI_COLLECTIVE, "caps asks for FI_COLLECTIVE");
    ASSERT_DECLINES(caps, FI_MSG | FI_HMEM, "caps asks for FI_HMEM");
    ASSERT_DECLINES(caps, FI_RMA | FI_RMA_PMEM, "caps asks for FI_RMA_PMEM");
    ASSERT_DECLINES(caps, FI_MSG | FI_SOURCE_ERR, "FI_SOURCE_ERR without FI_SOURCE");
    ASSERT_DECLINES(caps, FI_MSG | UINT64_C(1) << 39, "0x8000000000");
    ASSERT_DECLINES(tx_attr->caps, FI_TRIGGER, "tx_attr->caps");
    ASSERT_DECLINES(rx_attr->caps, FI_TRIGGER, "rx_attr->caps");
    ASSERT_DECLINES(domain_attr->caps, FI_SHARED_AV, "domain_attr->caps");
}

static void getinfo__names_an_unmet_guarantee(void **state)
{
    ASSERT_DECLINES(tx_attr->op_flags, FI_COMMIT_COMPLETE, "tx_attr->op_flags");
    ASSERT_DECLINES(rx_attr->op_flags, FI_PEEK, "rx_attr->op_flags");
    ASSERT_DECLINES(tx_attr->msg_order, FI_ORDER_SAS | FI_ORDER_WAW, "FI_ORDER_WAW");
    ASSERT_DECLINES(rx_attr->msg_order, FI_ORDER_RAW, "rx_attr->msg_order");
    ASSERT_DECLINES(tx_attr->comp_order, FI_ORDER_STRICT, "tx_attr->comp_order");
    ASSERT_DECLINES(rx_attr->comp_order, FI_ORDER_DATA, "rx_attr->comp_order");
}

static void getinfo__names_an_exceeded_limit(void **state)
{
    ASSERT_DECLINES(tx_attr->inject_size, SLEET_MAX_COPY_BYTES + 1,
                    "tx_attr->inject_size is 16385, and the limit is 16384");
    ASSERT_DECLINES(tx_attr->iov_limit, LIST_LIMIT + 1, "tx_attr->iov_limit");
    ASSERT_DECLINES(rx_attr->iov_limit, LIST_LIMIT + 1, "rx_attr->iov_limit");
    ASSERT_DECLINES(ep_attr->max_msg_size, SIZE_MAX, "ep_attr->max_msg_size");
    ASSERT_DECLINES(ep_attr->tx_ctx_cnt, FI_SHARED_CONTEXT, "ep_attr->tx_ctx_cnt");
    ASSERT_DECLINES(ep_attr->auth_key_size, 8, "ep_attr->auth_key_size");
    ASSERT_DECLINES(domain_attr->cq_data_size, 9, "domain_attr->cq_data_size");
    ASSERT_DECLINES(domain_attr->mr_iov_limit, 2, "domain_attr->mr_iov_limit");
    ASSERT_DECLINES(tx_attr->rma_iov_limit, LIST_LIMIT + 1, "tx_attr->rma_iov_limit");
}

static void getinfo__names_a_foreign_kind(void **state)
{
    ASSERT_DECLINES(ep_attr->type, FI_EP_MSG, "ep_attr->type is FI_EP_MSG");
    ASSERT_DECLINES(ep_attr->type, FI_EP_DGRAM, "ep_attr->type is FI_EP_DGRAM");
    ASSERT_DECLINES(ep_attr->protocol, FI_PROTO_UDP, "ep_attr->protocol");
    ASSERT_DECLINES(tx_attr->tclass, 0x2ff, "tx_attr->tclass");
    ASSERT_DECLINES(addr_format, FI_SOCKADDR_IB, "addr_format is FI_SOCKADDR_IB");
    ASSERT_DECLINES(domain_attr->name, strdup("eth9"), "domain_attr->name is \"eth9\"");
    ASSERT_DECLINES(fabric_attr->name, strdup("other"), "fabric_attr->name is \"other\"");
    assert_declined(FI_VERSION(1, 4), usual_hints(), "API version is 1.4");
}

static void getinfo__names_a_wrong_variable(void **state)
{
    setenv("SLEET_INTERFACE", "nowhere0", 1);
    assert_declined(API_VERSION, usual_hints(), "nowhere0");
    setenv("SLEET_INTERFACE", "lo", 1);
}

int main(void)
{
    harness_start("warn");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(getinfo__no_hints_gives_one_entry_with_no_layer_on_top),
        cmocka_unit_test(getinfo__meets_the_hints_of_open_mpi),
        cmocka_unit_test(getinfo__grants_no_capability_that_changes_behaviour_unasked),
        cmocka_unit_test(getinfo__completes_messages_and_memory_apart),
        cmocka_unit_test(getinfo__meets_the_hints_of_mpich),
        cmocka_unit_test(getinfo__echoes_free_choices),
        cmocka_unit_test(getinfo__accepts_its_own_answer_as_hints),
        cmocka_unit_test(getinfo__accepts_hints_without_attributes),
        cmocka_unit_test(getinfo__names_a_missing_capability),
        cmocka_unit_test(getinfo__names_an_unmet_guarantee),
        cmocka_unit_test(getinfo__names_an_exceeded_limit),
        cmocka_unit_test(getinfo__names_a_foreign_kind),
        cmocka_unit_test(getinfo__names_a_wrong_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
