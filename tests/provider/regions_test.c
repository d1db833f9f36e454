/* Memory regions: their keys, their addresses, and the endpoints through which they are open. */
#include "harness.h"

enum { MR_BASIC = 1, MR_SCALABLE = 2 };

/* Returns 0, or the FI_ code with which a write of one byte fails. */
static int try_write(struct window *window, fi_addr_t to, uint64_t address, uint64_t key)
{
    assert_ok(fi_write(window->origin, "x", 1, NULL, to, address, key, window));
    struct fi_cq_tagged_entry entry;
    return await_read(window->cq, &entry, 1) == 1 ? 0 : await_failure(window->cq).err;
}

static int granted_mode(uint64_t caps, int tolerated)
{
    struct node node;
    node_prepare(&node, (struct node_settings){.more_caps = caps, .mr_mode = tolerated});
    int mode = node.info->domain_attr->mr_mode;
    node_close(&node);
    return mode;
}

static void mode__has_our_keys_wherever_they_are_tolerated(void **state)
{
    int everything = ~(MR_BASIC | MR_SCALABLE);
    assert_int_equal(granted_mode(FI_RMA, 0), 0);
    assert_int_equal(granted_mode(FI_RMA, FI_MR_ENDPOINT | FI_MR_LOCAL), 0);
    assert_int_equal(granted_mode(FI_ATOMIC, FI_MR_PROV_KEY), FI_MR_PROV_KEY);
    assert_int_equal(granted_mode(FI_RMA, everything), FI_MR_PROV_KEY | FI_MR_VIRT_ADDR);
    assert_int_equal(granted_mode(FI_RMA, MR_BASIC), MR_BASIC);
    assert_int_equal(granted_mode(FI_RMA, MR_SCALABLE), MR_SCALABLE);
    assert_int_equal(granted_mode(0, everything), 0);
    setenv("FI_SLEET_REQUESTED_KEYS", "yes", 1);
    assert_int_equal(granted_mode(FI_RMA, everything), 0);
    unsetenv("FI_SLEET_REQUESTED_KEYS");
}

static void mode__decides_the_key_and_the_first_address(void **state)
{
    static const struct {
        int mode;
        bool our_key;
        bool virtual_address;
    } cases[] = {
        {0, false, false},
        {MR_SCALABLE, false, false},
        {FI_MR_PROV_KEY, true, false},
        {FI_MR_VIRT_ADDR, false, true},
        {MR_BASIC, true, true},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct window window;
        window_open(&window, (struct node_settings){.mr_mode = cases[i].mode});
        assert_int_equal(window.key != WINDOW_KEY, cases[i].our_key);
        uint64_t first = cases[i].virtual_address ? (uintptr_t)window.memory : 0;
        assert_ok(try_write(&window, window.target, first + 5, window.key));
        assert_int_equal(window_look(&window)[5], 'x');
        assert_int_equal(try_write(&window, window.target, first - 1, window.key), FI_EACCES);
        assert_int_equal(try_write(&window, window.target, first + WINDOW_BYTES, window.key),
                         FI_EACCES);
        window_close(&window);
    }
}

static void keys__of_ours_vary_in_every_bit(void **state)
{
    struct node node;
    node_open(&node, (struct node_settings){.more_caps = FI_RMA, .mr_mode = FI_MR_PROV_KEY});
    uint64_t ever_set = 0;
    uint64_t ever_clear = 0;
    for (int i = 0; i < 64; i++) {
        struct fid_mr *region = node_register(&node, &node, 1, FI_REMOTE_READ, 0);
        ever_set |= fi_mr_key(region);
        ever_clear |= ~fi_mr_key(region);
        assert_ok(fi_close(&region->fid));
    }
    assert_int_equal(ever_set & ever_clear, UINT64_MAX);
    node_close(&node);
}

static void keys__that_are_requested_serve_one_region_at_a_time(void **state)
{
    struct window *window = *state;
    struct node *node = &window->pair.receiver;
    char other = 0;
    struct fid_mr *region;
    assert_int_equal(
        fi_mr_reg(node->domain, &other, 1, FI_REMOTE_WRITE, 0, WINDOW_KEY, 0, &region, NULL),
        -FI_ENOKEY);
    assert_ok(fi_close(&node_register(node, &other, 1, FI_SEND, WINDOW_KEY)->fid));
    assert_ok(try_write(window, window->target, 0, WINDOW_KEY));

    assert_ok(fi_close(&window->region->fid));
    assert_int_equal(try_write(window, window->target, 0, WINDOW_KEY), FI_ENOKEY);
    window->region = node_register(node, &other, 1, FI_REMOTE_WRITE, WINDOW_KEY);
    region = node_register(node, &other, 1, FI_REMOTE_WRITE, 0);
    assert_ok(try_write(window, window->target, 0, WINDOW_KEY));
    assert_ok(try_write(window, window->target, 0, 0));
    assert_ok(fi_close(&region->fid));
    assert_int_equal(other, 'x');
    assert_ok(fi_close(&window->region->fid));
    window->region = NULL;
}

static void region__reaches_present_and_future_endpoints_that_are_targets(void **state)
{
    struct window window;
    window_open(&window, (struct node_settings){.mr_mode = FI_MR_PROV_KEY});
    struct node *node = &window.pair.receiver;
    struct fid_ep *later = node_add_endpoint(node, 0);
    node->info->caps = FI_RMA | FI_REMOTE_READ;
    struct fid_ep *only_read = node_add_endpoint(node, 0);
    node->info->caps = FI_TAGGED;
    struct fid_ep *only_messages = node_add_endpoint(node, 0);
    fi_addr_t to_later = node_insert(&window.pair.sender, later);
    assert_ok(try_write(&window, to_later, 0, window.key));
    assert_int_equal(try_write(&window, node_insert(&window.pair.sender, only_read), 0, window.key),
                     FI_EACCES);
    assert_int_equal(
        try_write(&window, node_insert(&window.pair.sender, only_messages), 0, window.key),
        FI_ENOKEY);

    assert_ok(fi_close(&only_read->fid));
    assert_ok(fi_close(&only_messages->fid));
    assert_ok(fi_close(&window.region->fid));
    window.region = NULL;
    assert_int_equal(try_write(&window, to_later, 0, window.key), FI_ENOKEY);
    assert_int_equal(try_write(&window, window.target, 0, window.key), FI_ENOKEY);
    assert_ok(fi_close(&later->fid));
    window_close(&window);
}

static void endpoint_mode__opens_a_region_through_one_endpoint_once_enabled(void **state)
{
    struct window *window = *state;
    struct node node;
    node_prepare(&node,
                 (struct node_settings){.more_caps = FI_RMA, .domain_mr_mode = FI_MR_ENDPOINT});
    node.endpoint = node_add_endpoint(&node, 0);
    struct fid_ep *other = node_add_endpoint(&node, 0);
    fi_addr_t to_bound = node_insert(&window->pair.sender, node.endpoint);
    char byte = 0;
    struct fid_mr *region = node_register(&node, &byte, 1, FI_REMOTE_WRITE, 1);
    assert_int_equal(fi_mr_enable(region), -FI_EOPBADSTATE);
    assert_int_equal(fi_mr_bind(region, &window->origin->fid, 0), -FI_EDOMAIN);
    assert_ok(fi_mr_bind(region, &node.endpoint->fid, 0));
    assert_int_equal(fi_mr_bind(region, &other->fid, 0), -FI_EINVAL);
    assert_int_equal(try_write(window, to_bound, 0, 1), FI_ENOKEY);
    assert_ok(fi_mr_enable(region));
    assert_ok(try_write(window, to_bound, 0, 1));
    assert_int_equal(try_write(window, node_insert(&window->pair.sender, other), 0, 1), FI_ENOKEY);
    assert_ok(fi_close(&other->fid));
    node_close_endpoint(&node);
    assert_ok(fi_close(&region->fid));
    node_close(&node);
}

static void bind_and_enable__are_harmless_in_other_modes(void **state)
{
    struct window *window = *state;
    assert_ok(fi_mr_bind(window->region, &window->pair.receiver.endpoint->fid, 0));
    assert_ok(fi_mr_enable(window->region));
    assert_ok(try_write(window, window->target, 0, WINDOW_KEY));
}

static void register__refuses_the_whole_address_space_and_what_is_not_offered(void **state)
{
    struct fid_domain *domain = ((struct window *)*state)->pair.receiver.domain;
    char byte = 0;
    struct iovec parts[2] = {{&byte, 1}, {&byte, 1}};
    struct fid_mr *region;
    assert_int_equal(fi_mr_reg(domain, NULL, SIZE_MAX, REMOTE_ACCESS, 0, 1, 0, &region, NULL),
                     -FI_EINVAL);
    assert_int_equal(fi_mr_reg(domain, &byte, SIZE_MAX, REMOTE_ACCESS, 0, 1, 0, &region, NULL),
                     -FI_EINVAL);
    assert_int_equal(fi_mr_reg(domain, &byte, 1, REMOTE_ACCESS, 8, 1, 0, &region, NULL),
                     -FI_EINVAL);
    assert_int_equal(fi_mr_reg(domain, &byte, 1, FI_SEND, 0, 1, FI_RMA_PMEM, &region, NULL),
                     -FI_EBADFLAGS);
    assert_int_equal(fi_mr_regv(domain, parts, 2, FI_SEND, 0, 1, 0, &region, NULL), -FI_EINVAL);
    assert_ok(fi_mr_reg(domain, NULL, 0, REMOTE_ACCESS, 0, 1, 0, &region, NULL));
    assert_ok(fi_close(&region->fid));
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mode__has_our_keys_wherever_they_are_tolerated),
        cmocka_unit_test(mode__decides_the_key_and_the_first_address),
        cmocka_unit_test(keys__of_ours_vary_in_every_bit),
        window_test(keys__that_are_requested_serve_one_region_at_a_time),
        cmocka_unit_test(region__reaches_present_and_future_endpoints_that_are_targets),
        window_test(endpoint_mode__opens_a_region_through_one_endpoint_once_enabled),
        window_test(bind_and_enable__are_harmless_in_other_modes),
        window_test(register__refuses_the_whole_address_space_and_what_is_not_offered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
