/* The three families of atomics. Sleet's own tests cover the arithmetic; these cover its names. */
#include <sleet/remote.h>

#include "harness.h"

static int32_t load(struct window *window)
{
    int32_t value = -1;
    assert_ok(fi_fetch_atomic(window->origin, NULL, 1, NULL, &value, NULL, window->target, 0,
                              WINDOW_KEY, FI_INT32, FI_ATOMIC_READ, NULL));
    assert_int_equal(await_success(window->cq).flags, FI_ATOMIC | FI_READ);
    return value;
}

/* Does not wait: the next atomic is ordered behind it. */
static void store(struct window *window, int32_t value)
{
    assert_ok(fi_inject_atomic(window->origin, &value, 1, window->target, 0, WINDOW_KEY, FI_INT32,
                               FI_ATOMIC_WRITE));
}

static void update_and_fetch__do_what_each_operation_says(void **state)
{
    static const struct {
        enum fi_op operation;
        int32_t with_10;
        int32_t with_0;
    } cases[] = {
        {FI_MIN, 10, 0}, {FI_MAX, 12, 12}, {FI_SUM, 22, 12},         {FI_PROD, 120, 0},
        {FI_LOR, 1, 1},  {FI_LAND, 1, 0},  {FI_LXOR, 0, 1},          {FI_BOR, 14, 12},
        {FI_BAND, 8, 0}, {FI_BXOR, 6, 12}, {FI_ATOMIC_WRITE, 10, 0},
    };
    struct window *window = *state;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        store(window, 12);
        assert_ok(fi_atomic(window->origin, &(int32_t){10}, 1, NULL, window->target, 0, WINDOW_KEY,
                            FI_INT32, cases[i].operation, window));
        struct fi_cq_tagged_entry entry = await_success(window->cq);
        assert_ptr_equal(entry.op_context, window);
        assert_int_equal(entry.flags, FI_ATOMIC | FI_WRITE);
        assert_int_equal(load(window), cases[i].with_10);

        int32_t before = 0;
        store(window, 12);
        assert_ok(fi_fetch_atomic(window->origin, &(int32_t){0}, 1, NULL, &before, NULL,
                                  window->target, 0, WINDOW_KEY, FI_INT32, cases[i].operation,
                                  NULL));
        await_success(window->cq);
        assert_int_equal(before, 12);
        assert_int_equal(load(window), cases[i].with_0);
    }
}

static void compare__puts_the_comparand_on_the_left(void **state)
{
    /* What becomes of 5 when the operand is 3, for the comparands 4, 5 and 6. */
    static const struct {
        enum fi_op operation;
        int32_t after[3];
    } cases[] = {
        {FI_CSWAP, {5, 3, 5}},    {FI_CSWAP_NE, {3, 5, 3}}, {FI_CSWAP_LE, {3, 3, 5}},
        {FI_CSWAP_LT, {3, 5, 5}}, {FI_CSWAP_GE, {5, 3, 3}}, {FI_CSWAP_GT, {5, 5, 3}},
        {FI_MSWAP, {1, 1, 3}},
    };
    struct window *window = *state;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        for (int32_t comparand = 4; comparand <= 6; comparand++) {
            int32_t before = 0;
            store(window, 5);
            assert_ok(fi_compare_atomic(window->origin, &(int32_t){3}, 1, NULL, &comparand, NULL,
                                        &before, NULL, window->target, 0, WINDOW_KEY, FI_INT32,
                                        cases[i].operation, NULL));
            assert_int_equal(await_success(window->cq).flags, FI_ATOMIC | FI_READ);
            assert_int_equal(before, 5);
            assert_int_equal(load(window), cases[i].after[comparand - 4]);
        }
    }
}

/* The greater of -1 and 2 tells signed from unsigned, and a sum tells integers from floats. */
#define ASSERT_DATATYPE(type, datatype, greater)                         \
    do {                                                                 \
        type values[] = {(type)-1, 2, 2};                                \
        type after[2];                                                   \
        apply(window, values, 2, datatype, FI_ATOMIC_WRITE, after);      \
        apply(window, values + 1, 1, datatype, FI_MAX, after);           \
        apply(window, values + 1, 2, datatype, FI_SUM, after);           \
        apply(window, NULL, 2, datatype, FI_ATOMIC_READ, after);         \
        assert_true(after[0] == (type)((greater) + 2) && after[1] == 4); \
    } while (0)

static void apply(struct window *window, const void *operands, size_t count,
                  enum fi_datatype datatype, enum fi_op operation, void *results)
{
    assert_ok(fi_fetch_atomic(window->origin, operands, count, NULL, results, NULL, window->target,
                              0, WINDOW_KEY, datatype, operation, NULL));
    await_success(window->cq);
}

static void datatypes__have_their_size_and_sign(void **state)
{
    struct window *window = *state;
    ASSERT_DATATYPE(int8_t, FI_INT8, 2);
    ASSERT_DATATYPE(uint8_t, FI_UINT8, -1);
    ASSERT_DATATYPE(int16_t, FI_INT16, 2);
    ASSERT_DATATYPE(uint16_t, FI_UINT16, -1);
    ASSERT_DATATYPE(int32_t, FI_INT32, 2);
    ASSERT_DATATYPE(uint32_t, FI_UINT32, -1);
    ASSERT_DATATYPE(int64_t, FI_INT64, 2);
    ASSERT_DATATYPE(uint64_t, FI_UINT64, -1);
    ASSERT_DATATYPE(float, FI_FLOAT, 2);
    ASSERT_DATATYPE(double, FI_DOUBLE, 2);
}

static int ask_endpoint(struct fid_ep *endpoint, uint64_t family, enum fi_datatype datatype,
                        enum fi_op operation, size_t *count)
{
    if (family == FI_COMPARE_ATOMIC)
        return fi_compare_atomicvalid(endpoint, datatype, operation, count);
    return family ? fi_fetch_atomicvalid(endpoint, datatype, operation, count)
                  : fi_atomicvalid(endpoint, datatype, operation, count);
}

static ssize_t try_call(struct window *window, uint64_t family, enum fi_datatype datatype,
                        enum fi_op operation, size_t count)
{
    static char zeros[2 * SLEET_MAX_ATOMIC_BYTES];
    static char results[2 * SLEET_MAX_ATOMIC_BYTES];
    struct fid_ep *origin = window->origin;
    fi_addr_t to = window->target;
    if (family == FI_COMPARE_ATOMIC)
        return fi_compare_atomic(origin, zeros, count, NULL, zeros, NULL, results, NULL, to, 0,
                                 WINDOW_KEY, datatype, operation, NULL);
    if (family == FI_FETCH_ATOMIC)
        return fi_fetch_atomic(origin, zeros, count, NULL, results, NULL, to, 0, WINDOW_KEY,
                               datatype, operation, NULL);
    return fi_atomic(origin, zeros, count, NULL, to, 0, WINDOW_KEY, datatype, operation, NULL);
}

static bool works_as_advertised(struct window *window, uint64_t family, enum fi_datatype datatype,
                                enum fi_op operation)
{
    size_t count = 0;
    struct fi_atomic_attr attributes = {0};
    int answer = ask_endpoint(window->origin, family, datatype, operation, &count);
    assert_int_equal(
        fi_query_atomic(window->pair.sender.domain, datatype, operation, &attributes, family),
        answer);
    if (answer != 0) {
        assert_int_equal(answer, -FI_EOPNOTSUPP);
        assert_int_equal(try_call(window, family, datatype, operation, 1), -FI_EOPNOTSUPP);
        return false;
    }
    assert_int_equal(attributes.count, count);
    assert_int_equal(count * attributes.size, SLEET_MAX_ATOMIC_BYTES);
    assert_int_equal(try_call(window, family, datatype, operation, count + 1), -FI_EMSGSIZE);
    assert_int_equal(try_call(window, family, datatype, operation, SIZE_MAX / 2 + 2), -FI_EMSGSIZE);
    assert_ok(try_call(window, family, datatype, operation, count));
    await_success(window->cq);
    return true;
}

static void valid__agrees_with_the_calls_for_every_pair_and_later_ones(void **state)
{
    enum { PAST_EVERY_NAME = 24, INTEGERS = 8, FLOATS = 2 };
    static const struct {
        uint64_t flag;
        int on_integers;
        int on_floats;
    } families[] = {{0, 11, 8}, {FI_FETCH_ATOMIC, 12, 9}, {FI_COMPARE_ATOMIC, 7, 6}};
    for (size_t i = 0; i < sizeof families / sizeof families[0]; i++) {
        int offered = 0;
        for (int datatype = 0; datatype < PAST_EVERY_NAME; datatype++)
            for (int operation = 0; operation < PAST_EVERY_NAME; operation++)
                offered += works_as_advertised(*state, families[i].flag, datatype, operation);
        assert_int_equal(offered,
                         INTEGERS * families[i].on_integers + FLOATS * families[i].on_floats);
    }
}

static void order__a_short_atomic_does_not_pass_a_long_one(void **state)
{
    enum { ROUNDS = 100, COUNT = SLEET_MAX_ATOMIC_BYTES / sizeof(int32_t) };
    struct window *window = *state;
    static int32_t operands[COUNT];
    int32_t seen[ROUNDS];
    for (int32_t round = 0; round < ROUNDS; round++) {
        operands[0] = round;
        assert_ok(fi_atomic(window->origin, operands, COUNT, NULL, window->target, 0, WINDOW_KEY,
                            FI_INT32, FI_ATOMIC_WRITE, NULL));
        assert_ok(fi_fetch_atomic(window->origin, NULL, 1, NULL, &seen[round], NULL, window->target,
                                  0, WINDOW_KEY, FI_INT32, FI_ATOMIC_READ, NULL));
    }
    for (int i = 0; i < 2 * ROUNDS; i++)
        await_success(window->cq);
    for (int32_t round = 0; round < ROUNDS; round++)
        assert_int_equal(seen[round], round);
}

static void data__reaches_the_targets_queue(void **state)
{
    struct window *window = *state;
    struct fi_ioc operand = {&(int32_t){9}, 1};
    struct fi_rma_ioc segment = {0, 1, WINDOW_KEY};
    struct fi_msg_atomic message = {&operand, NULL,     1,      window->target, &segment,
                                    1,        FI_INT32, FI_SUM, NULL,           42};
    assert_ok(fi_atomicmsg(window->origin, &message, FI_REMOTE_CQ_DATA));
    struct fi_cq_tagged_entry entry = await_success(window->pair.receiver.receive_cq);
    assert_int_equal(entry.flags, FI_ATOMIC | FI_REMOTE_WRITE | FI_REMOTE_CQ_DATA);
    assert_int_equal(entry.data, 42);
    assert_memory_equal(window->memory, operand.addr, sizeof(int32_t));
    assert_int_equal(await_success(window->cq).flags, FI_ATOMIC | FI_WRITE);
}

static void failure__names_its_family_even_when_success_is_silent(void **state)
{
    struct window window;
    window_open(&window, (struct node_settings){.bind_flags = FI_SELECTIVE_COMPLETION});
    int32_t value = 1;
    assert_ok(fi_atomic(window.origin, &value, 1, NULL, window.target, 2, WINDOW_KEY, FI_INT32,
                        FI_SUM, &value));
    struct fi_cq_err_entry error = await_failure(window.cq);
    assert_int_equal(error.flags, FI_ATOMIC | FI_WRITE);
    assert_int_equal(error.err, FI_EINVAL);
    assert_int_equal(error.prov_errno, SLEET_ERROR_MISALIGNED);
    assert_ok(fi_fetch_atomic(window.origin, &value, 1, NULL, &value, NULL, window.target, 0, 1,
                              FI_INT32, FI_SUM, &value));
    error = await_failure(window.cq);
    assert_int_equal(error.flags, FI_ATOMIC | FI_READ);
    assert_ptr_equal(error.op_context, &value);
    assert_int_equal(error.err, FI_ENOKEY);
    window_close(&window);
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        window_test(update_and_fetch__do_what_each_operation_says),
        window_test(compare__puts_the_comparand_on_the_left),
        window_test(datatypes__have_their_size_and_sign),
        window_test(valid__agrees_with_the_calls_for_every_pair_and_later_ones),
        window_test(order__a_short_atomic_does_not_pass_a_long_one),
        window_test(data__reaches_the_targets_queue),
        cmocka_unit_test(failure__names_its_family_even_when_success_is_silent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
