/* Scatter-gather lists, cut at random. */
#include <sleet/sleet.h>

#include "harness.h"

enum { ROUNDS = 40, MOST_BYTES = 200000, GAP_BYTES = 8, UNTOUCHED = 0xee };

/* Bytes spread over a buffer, with a gap after each part. Some parts are empty. */
struct spread {
    struct iovec parts[LIST_LIMIT];
    size_t count;
    unsigned char buffer[MOST_BYTES + LIST_LIMIT * GAP_BYTES];
};

static size_t random_up_to(size_t most)
{
    static unsigned seed = 1;
    return (size_t)rand_r(&seed) % (most + 1);
}

static void cut(struct spread *spread, size_t elements, size_t element_bytes)
{
    memset(spread->buffer, UNTOUCHED, sizeof spread->buffer);
    spread->count = 1 + random_up_to(LIST_LIMIT - 1);
    unsigned char *next = spread->buffer;
    for (size_t i = 0; i < spread->count; i++) {
        size_t taken =
            i + 1 == spread->count ? elements : random_up_to(elements) / 2 * random_up_to(1);
        spread->parts[i] = (struct iovec){next, taken * element_bytes};
        next += taken * element_bytes + GAP_BYTES;
        elements -= taken;
    }
}

static void fill(struct spread *spread, const void *bytes)
{
    for (size_t i = 0; i < spread->count; i++) {
        memcpy(spread->parts[i].iov_base, bytes, spread->parts[i].iov_len);
        bytes = (const char *)bytes + spread->parts[i].iov_len;
    }
}

/* The list begins with these bytes, and all else is untouched. */
static void assert_holds(const struct spread *spread, const void *bytes, size_t length)
{
    for (size_t i = 0; i < spread->count; i++) {
        const unsigned char *part = spread->parts[i].iov_base;
        size_t filled = spread->parts[i].iov_len < length ? spread->parts[i].iov_len : length;
        assert_memory_equal(part, bytes, filled);
        for (size_t at = filled; at < spread->parts[i].iov_len + GAP_BYTES; at++)
            assert_int_equal(part[at], UNTOUCHED);
        bytes = (const char *)bytes + filled;
        length -= filled;
    }
}

static struct spread outgoing, incoming, remote, comparands;

static void messages__arrive_whole_short_or_truncated(void **state)
{
    struct pair *pair = *state;
    unsigned char *pattern = new_pattern(MOST_BYTES, 1);
    for (int round = 0; round < ROUNDS; round++) {
        size_t length = random_up_to(round % 4 < 2 ? 100 : MOST_BYTES);
        size_t room = round % 3 == 0 ? length : random_up_to(MOST_BYTES);
        cut(&outgoing, length, 1);
        cut(&incoming, room, 1);
        fill(&outgoing, pattern);
        struct fid_ep *from = pair->sender.endpoint;
        struct fid_ep *to = pair->receiver.endpoint;
        if (round % 2) {
            assert_ok(
                fi_sendv(from, outgoing.parts, NULL, outgoing.count, pair->to_receiver, NULL));
            assert_ok(fi_recvv(to, incoming.parts, NULL, incoming.count, FI_ADDR_UNSPEC, NULL));
        } else {
            assert_ok(
                fi_trecvv(to, incoming.parts, NULL, incoming.count, FI_ADDR_UNSPEC, 7, 0, NULL));
            assert_ok(
                fi_tsendv(from, outgoing.parts, NULL, outgoing.count, pair->to_receiver, 7, NULL));
        }
        if (length <= room)
            assert_int_equal(await_success(pair->receiver.receive_cq).len, length);
        else
            assert_int_equal(await_failure(pair->receiver.receive_cq).olen, length - room);
        assert_holds(&incoming, pattern, length);
        await_success(pair->sender.send_cq);
    }
    free(pattern);
}

static void receive__can_be_canceled_or_left_behind(void **state)
{
    struct node *node = &((struct pair *)*state)->receiver;
    char bytes[4] = "abc";
    struct iovec parts[] = {{bytes + 2, 1}, {bytes, 1}};
    assert_ok(fi_recvv(node->endpoint, parts, NULL, 2, FI_ADDR_UNSPEC, node));
    assert_ok(fi_recvv(node->endpoint, parts, NULL, 2, FI_ADDR_UNSPEC, bytes));
    assert_ok(fi_cancel(&node->endpoint->fid, bytes));
    assert_ptr_equal(await_failure(node->receive_cq).op_context, bytes);
    assert_string_equal(bytes, "abc");
}

static void list__that_overflows_or_has_no_buffer_is_refused(void **state)
{
    struct pair *pair = *state;
    char byte = 0;
    struct iovec huge[] = {{&byte, SIZE_MAX}, {&byte, 2}};
    struct iovec missing[] = {{&byte, 1}, {NULL, 1}};
    struct fid_ep *endpoint = pair->sender.endpoint;
    assert_int_equal(fi_sendv(endpoint, huge, NULL, 2, pair->to_receiver, NULL), -FI_EMSGSIZE);
    assert_int_equal(fi_recvv(endpoint, huge, NULL, 2, FI_ADDR_UNSPEC, NULL), -FI_EMSGSIZE);
    assert_int_equal(fi_sendv(endpoint, missing, NULL, 2, pair->to_receiver, NULL), -FI_EINVAL);
}

static uint64_t offset_of(size_t part)
{
    return (uint64_t)((unsigned char *)remote.parts[part].iov_base - remote.buffer);
}

static struct fid_mr *open_remote(struct window *window)
{
    return node_register(&window->pair.receiver, remote.buffer, sizeof remote.buffer, REMOTE_ACCESS,
                         1);
}

static void rma__moves_any_list_to_any_other_with_one_completion(void **state)
{
    struct window *window = *state;
    unsigned char *pattern = new_pattern(MOST_BYTES, 2);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        bool injects = round % 2;
        size_t length = random_up_to(injects ? SLEET_MAX_COPY_BYTES : MOST_BYTES);
        cut(&outgoing, length, 1);
        cut(&incoming, length, 1);
        cut(&remote, length, 1);
        fill(&outgoing, pattern);
        struct fid_mr *region = open_remote(window);
        struct fi_rma_iov segments[LIST_LIMIT];
        for (size_t i = 0; i < remote.count; i++)
            segments[i] = (struct fi_rma_iov){offset_of(i), remote.parts[i].iov_len, 1};
        struct fi_msg_rma message = {outgoing.parts, NULL,         outgoing.count, window->target,
                                     segments,       remote.count, window,         round};
        assert_ok(
            fi_writemsg(window->origin, &message, FI_REMOTE_CQ_DATA | (injects ? FI_INJECT : 0)));
        if (injects)
            memset(outgoing.buffer, 0, sizeof outgoing.buffer);
        assert_int_equal(await_success(window->pair.receiver.receive_cq).data, round);
        assert_holds(&remote, pattern, length);
        assert_int_equal(await_success(window->cq).flags, FI_RMA | FI_WRITE);

        message.msg_iov = incoming.parts;
        message.iov_count = incoming.count;
        assert_ok(fi_readmsg(window->origin, &message, 0));
        assert_int_equal(await_success(window->cq).flags, FI_RMA | FI_READ);
        assert_holds(&incoming, pattern, length);
        assert_ok(fi_close(&region->fid));
    }
    free(pattern);
}

static void rma__short_forms_take_lists(void **state)
{
    struct window *window = *state;
    char text[] = "cd-ab";
    struct iovec parts[] = {{text + 3, 2}, {text, 2}};
    assert_ok(fi_writev(window->origin, parts, NULL, 2, window->target, 1, WINDOW_KEY, NULL));
    await_success(window->cq);
    assert_memory_equal(window_look(window), "\0abcd", 6);
    assert_ok(fi_readv(window->origin, parts, NULL, 2, window->target, 2, WINDOW_KEY, NULL));
    await_success(window->cq);
    assert_memory_equal(text, "d\0-bc", 6);
}

static void rma__fails_once_if_any_segment_does(void **state)
{
    struct window *window = *state;
    char text[] = "abcdef";
    struct iovec part = {text, 6};
    struct fi_rma_iov segments[] = {{0, 2, WINDOW_KEY}, {2, 2, 1}, {4, 2, WINDOW_KEY}};
    struct fi_msg_rma message = {&part, NULL, 1, window->target, segments, 3, text, 0};
    assert_ok(fi_writemsg(window->origin, &message, 0));
    struct fi_cq_err_entry error = await_failure(window->cq);
    assert_int_equal(error.err, FI_ENOKEY);
    assert_ptr_equal(error.op_context, text);
    assert_stays_empty(window->cq);
}

static struct fi_ioc *in_words(const struct spread *spread, struct fi_ioc parts[LIST_LIMIT])
{
    for (size_t i = 0; i < spread->count; i++)
        parts[i] =
            (struct fi_ioc){spread->parts[i].iov_base, spread->parts[i].iov_len / sizeof(uint32_t)};
    return parts;
}

static void atomics__pair_up_the_elements_of_four_lists(void **state)
{
    enum { MOST_WORDS = 4096 };
    struct window *window = *state;
    unsigned char *before = new_pattern(MOST_BYTES, 3);
    unsigned char *after = new_pattern(MOST_BYTES, 4);
    for (int round = 0; round < ROUNDS; round++) {
        size_t words = 1 + random_up_to(MOST_WORDS - 1);
        struct spread *spreads[] = {&outgoing, &comparands, &incoming, &remote};
        for (size_t i = 0; i < 4; i++)
            cut(spreads[i], words, sizeof(uint32_t));
        fill(&remote, before);
        fill(&comparands, before);
        fill(&outgoing, after);
        struct fid_mr *region = open_remote(window);
        struct fi_rma_ioc segments[LIST_LIMIT];
        for (size_t i = 0; i < remote.count; i++)
            segments[i] =
                (struct fi_rma_ioc){offset_of(i), remote.parts[i].iov_len / sizeof(uint32_t), 1};
        struct fi_ioc lists[3][LIST_LIMIT];
        struct fi_msg_atomic message = {in_words(&outgoing, lists[0]),
                                        NULL,
                                        outgoing.count,
                                        window->target,
                                        segments,
                                        remote.count,
                                        FI_UINT32,
                                        FI_CSWAP,
                                        NULL,
                                        0};
        assert_ok(fi_compare_atomicmsg(window->origin, &message, in_words(&comparands, lists[1]),
                                       NULL, comparands.count, in_words(&incoming, lists[2]), NULL,
                                       incoming.count, 0));
        await_success(window->cq);
        assert_ok(fi_close(&region->fid));
        assert_holds(&incoming, before, words * sizeof(uint32_t));
        assert_holds(&remote, after, words * sizeof(uint32_t));
    }
    free(before);
    free(after);
}

static void atomics__refuse_lists_that_are_too_short(void **state)
{
    struct window *window = *state;
    uint32_t words[2] = {0};
    struct fi_ioc one = {words, 1};
    struct fi_ioc two = {words, 2};
    assert_int_equal(fi_fetch_atomicv(window->origin, &two, NULL, 1, &one, NULL, 1, window->target,
                                      0, WINDOW_KEY, FI_UINT32, FI_SUM, NULL),
                     -FI_EINVAL);
    assert_int_equal(fi_compare_atomicv(window->origin, &two, NULL, 1, &one, NULL, 1, &two, NULL, 1,
                                        window->target, 0, WINDOW_KEY, FI_UINT32, FI_CSWAP, NULL),
                     -FI_EINVAL);
    struct fi_ioc too_many[LIST_LIMIT + 1] = {{0}};
    assert_int_equal(fi_atomicv(window->origin, too_many, NULL, LIST_LIMIT + 1, window->target, 0,
                                WINDOW_KEY, FI_UINT32, FI_SUM, NULL),
                     -FI_EINVAL);
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        pair_test(messages__arrive_whole_short_or_truncated),
        pair_test(receive__can_be_canceled_or_left_behind),
        pair_test(list__that_overflows_or_has_no_buffer_is_refused),
        window_test(rma__moves_any_list_to_any_other_with_one_completion),
        window_test(rma__short_forms_take_lists),
        window_test(rma__fails_once_if_any_segment_does),
        window_test(atomics__pair_up_the_elements_of_four_lists),
        window_test(atomics__refuse_lists_that_are_too_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
