/* Reads and writes. The target is not polled while they run. */
#include <sleet/sleet.h>

#include "harness.h"

static void assert_completes(struct fid_cq *cq, void *context, uint64_t flags)
{
    struct fi_cq_tagged_entry entry = await_success(cq);
    assert_ptr_equal(entry.op_context, context);
    assert_int_equal(entry.flags, flags);
    assert_int_equal(entry.tag, 0);
}

static void write_then_read__every_size(void **state)
{
    struct window *window = *state;
    static const size_t sizes[] = {0, 1, 8, 1500, SLEET_MAX_EAGER_BYTES + 1, WINDOW_BYTES - 3};
    unsigned char *back = malloc(WINDOW_BYTES);
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        unsigned char *pattern = new_pattern(sizes[i], (unsigned)i);
        assert_ok(fi_write(window->origin, pattern, sizes[i], NULL, window->target, 3, WINDOW_KEY,
                           pattern));
        assert_completes(window->cq, pattern, FI_RMA | FI_WRITE);
        assert_memory_equal(window_look(window) + 3, pattern, sizes[i]);
        assert_ok(
            fi_read(window->origin, back, sizes[i], NULL, window->target, 3, WINDOW_KEY, back));
        assert_completes(window->cq, back, FI_RMA | FI_READ);
        assert_memory_equal(back, pattern, sizes[i]);
        free(pattern);
    }
    free(back);
    assert_stays_empty(window->pair.receiver.receive_cq);
}

static void assert_notice(struct window *window, uint64_t data, size_t bytes)
{
    struct fi_cq_tagged_entry entry = await_success(window->pair.receiver.receive_cq);
    assert_int_equal(entry.flags, FI_RMA | FI_REMOTE_WRITE | FI_REMOTE_CQ_DATA);
    assert_null(entry.op_context);
    assert_int_equal(entry.data, data);
    assert_int_equal(entry.len, bytes);
    assert_int_equal(entry.tag, 0);
}

static void writedata__tells_the_target_once_the_bytes_are_there_and_takes_no_receive(void **state)
{
    struct window *window = *state;
    struct pair *pair = &window->pair;
    char text[8] = "";
    assert_ok(fi_recv(pair->receiver.endpoint, text, sizeof text, NULL, FI_ADDR_UNSPEC, text));
    unsigned char *pattern = new_pattern(WINDOW_BYTES, 1);
    assert_ok(fi_writedata(window->origin, pattern, WINDOW_BYTES, NULL, UINT64_MAX - 1,
                           window->target, 0, WINDOW_KEY, pattern));
    assert_notice(window, UINT64_MAX - 1, WINDOW_BYTES);
    assert_memory_equal(window->memory, pattern, WINDOW_BYTES);
    assert_completes(window->cq, pattern, FI_RMA | FI_WRITE);

    assert_ok(fi_inject_writedata(window->origin, NULL, 0, 5, window->target, 0, WINDOW_KEY));
    assert_notice(window, 5, 0);
    assert_ok(fi_inject(window->origin, "kept", 5, window->target));
    assert_ptr_equal(await_success(pair->receiver.receive_cq).op_context, text);
    free(pattern);
}

static void read_fenced(struct window *window, void *buffer, size_t bytes)
{
    struct iovec part = {buffer, bytes};
    struct fi_rma_iov segment = {0, bytes, WINDOW_KEY};
    struct fi_msg_rma message = {&part, NULL, 1, window->target, &segment, 1, buffer, 0};
    assert_ok(fi_readmsg(window->origin, &message, FI_FENCE | FI_COMPLETION));
    assert_completes(window->cq, buffer, FI_RMA | FI_READ);
}

static void inject__frees_the_buffer_reports_nothing_and_comes_before_a_fence(void **state)
{
    enum { BYTES = SLEET_MAX_COPY_BYTES, WRITES = WINDOW_BYTES / BYTES };
    struct window *window = *state;
    unsigned char *pattern = new_pattern(WINDOW_BYTES, 2);
    unsigned char *scratch = malloc(WINDOW_BYTES);
    for (size_t i = 0; i < WRITES; i++) {
        memcpy(scratch, pattern + i * BYTES, BYTES);
        ssize_t result;
        do
            result = fi_inject_write(window->origin, scratch, BYTES, window->target, i * BYTES,
                                     WINDOW_KEY);
        while (result == -FI_EAGAIN);
        assert_ok(result);
    }
    read_fenced(window, scratch, WINDOW_BYTES);
    assert_memory_equal(scratch, pattern, WINDOW_BYTES);
    assert_int_equal(
        fi_inject_write(window->origin, scratch, BYTES + 1, window->target, 0, WINDOW_KEY),
        -FI_EMSGSIZE);
    free(scratch);
    free(pattern);
}

static void fence__holds_a_send_until_the_write_before_it_is_done(void **state)
{
    struct window *window = *state;
    unsigned char *pattern = new_pattern(WINDOW_BYTES, 3);
    assert_ok(fi_recv(window->pair.receiver.endpoint, NULL, 0, NULL, FI_ADDR_UNSPEC, window));
    assert_ok(fi_write(window->origin, pattern, WINDOW_BYTES, NULL, window->target, 0, WINDOW_KEY,
                       pattern));
    assert_ok(fi_sendmsg(window->origin, &(struct fi_msg){.addr = window->target}, FI_FENCE));
    await_success(window->pair.receiver.receive_cq);
    assert_memory_equal(window->memory, pattern, WINDOW_BYTES);
    assert_completes(window->cq, pattern, FI_RMA | FI_WRITE);
    assert_completes(window->cq, NULL, FI_MSG | FI_SEND);
    free(pattern);
}

static void assert_fails(struct fid_cq *cq, void *context, uint64_t flags, int code, int status)
{
    struct fi_cq_err_entry error = await_failure(cq);
    assert_ptr_equal(error.op_context, context);
    assert_int_equal(error.flags, flags);
    assert_int_equal(error.err, code);
    assert_int_equal(error.prov_errno, status);
    assert_contains(error.err_data, "127.0.0.1");
}

static void access__fails_by_name_and_changes_nothing(void **state)
{
    struct window *window = *state;
    struct fid_ep *origin = window->origin;
    char text[8] = "changed";
    struct fid_mr *readable =
        node_register(&window->pair.receiver, window->memory, 8, FI_REMOTE_READ, 1);
    assert_ok(fi_write(origin, text, 8, NULL, window->target, 0, 1, text));
    assert_fails(window->cq, text, FI_RMA | FI_WRITE, FI_EACCES, SLEET_ERROR_DENIED);
    assert_ok(fi_read(origin, text, 8, NULL, window->target, 1, 1, text));
    assert_fails(window->cq, text, FI_RMA | FI_READ, FI_EACCES, SLEET_ERROR_OUT_OF_RANGE);
    assert_ok(fi_write(origin, text, 8, NULL, window->target, UINT64_MAX - 3, WINDOW_KEY, text));
    assert_fails(window->cq, text, FI_RMA | FI_WRITE, FI_EACCES, SLEET_ERROR_OUT_OF_RANGE);
    assert_ok(fi_inject_write(origin, text, 8, window->target, 0, 2));
    assert_fails(window->cq, NULL, FI_RMA | FI_WRITE, FI_ENOKEY, SLEET_ERROR_NO_REGION);
    assert_string_equal(text, "changed");
    assert_memory_equal(window_look(window), (char[8]){0}, 8);
    assert_ok(fi_close(&readable->fid));
}

static void selective__reports_failures_and_what_asks_for_it(void **state)
{
    struct window window;
    window_open(&window, (struct node_settings){.bind_flags = FI_SELECTIVE_COMPLETION});
    char text[8] = "";
    assert_ok(fi_write(window.origin, "silent", 7, NULL, window.target, 0, WINDOW_KEY, &window));
    read_fenced(&window, text, sizeof text);
    assert_string_equal(text, "silent");
    assert_ok(fi_read(window.origin, text, 1, NULL, window.target, 0, 2, &window));
    assert_fails(window.cq, &window, FI_RMA | FI_READ, FI_ENOKEY, SLEET_ERROR_NO_REGION);
    window_close(&window);
}

static void post__refuses_wrong_arguments(void **state)
{
    struct window *window = *state;
    char text[8] = "";
    struct iovec part = {text, sizeof text};
    struct fi_rma_iov segments[LIST_LIMIT + 1] = {{0, sizeof text - 1, WINDOW_KEY}};
    struct fi_msg_rma message = {&part, NULL, 1, window->target, segments, 1, NULL, 0};
    assert_int_equal(fi_writemsg(window->origin, &message, 0), -FI_EINVAL);
    segments[0].len++;
    assert_int_equal(fi_writemsg(window->origin, &message, FI_COMMIT_COMPLETE), -FI_EBADFLAGS);
    message.rma_iov_count = 0;
    assert_int_equal(fi_readmsg(window->origin, &message, 0), -FI_EINVAL);
    message.rma_iov_count = LIST_LIMIT + 1;
    assert_int_equal(fi_readmsg(window->origin, &message, 0), -FI_EINVAL);
    assert_int_equal(fi_read(window->origin, text, 1, NULL, window->target + 1, 0, 0, NULL),
                     -FI_EINVAL);
    assert_int_equal(fi_read(window->origin, NULL, 1, NULL, window->target, 0, 0, NULL),
                     -FI_EINVAL);
    assert_int_equal(fi_read(window->origin, text, SIZE_MAX, NULL, window->target, 0, 0, NULL),
                     -FI_EMSGSIZE);
    assert_stays_empty(window->cq);
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        window_test(write_then_read__every_size),
        window_test(writedata__tells_the_target_once_the_bytes_are_there_and_takes_no_receive),
        window_test(inject__frees_the_buffer_reports_nothing_and_comes_before_a_fence),
        window_test(fence__holds_a_send_until_the_write_before_it_is_done),
        window_test(access__fails_by_name_and_changes_nothing),
        cmocka_unit_test(selective__reports_failures_and_what_asks_for_it),
        window_test(post__refuses_wrong_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
