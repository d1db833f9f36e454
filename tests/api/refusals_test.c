/* Kernels and devices that refuse things, played by wrappers that the linker puts in. */
#include "support.h"

#include <errno.h>
#include <netinet/udp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>

static atomic_int segmenting_error;
static atomic_int options_error;
static atomic_int thread_error;
static atomic_uint fail_every_nth_send;
static atomic_uint segmented_sends;

ssize_t __real_sendmsg(int descriptor, const struct msghdr *message, int flags);
ssize_t __wrap_sendmsg(int descriptor, const struct msghdr *message, int flags);
int __wrap_sendmmsg(int descriptor, struct mmsghdr *messages, unsigned count, int flags);
int __real_setsockopt(int descriptor, int level, int name, const void *value, socklen_t size);
int __wrap_setsockopt(int descriptor, int level, int name, const void *value, socklen_t size);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);

static bool asks_for_segments(struct msghdr *message)
{
    for (struct cmsghdr *control = CMSG_FIRSTHDR(message); control;
         control = CMSG_NXTHDR(message, control))
        if (control->cmsg_level == SOL_UDP && control->cmsg_type == UDP_SEGMENT)
            return true;
    return false;
}

ssize_t __wrap_sendmsg(int descriptor, const struct msghdr *message, int flags)
{
    static atomic_uint sends;
    bool segmented = asks_for_segments((struct msghdr *)message);
    segmented_sends += segmented;
    int cause = segmented ? segmenting_error : 0;
    unsigned period = fail_every_nth_send;
    if (period && ++sends % period == 0)
        cause = ENOBUFS;
    if (!cause)
        return __real_sendmsg(descriptor, message, flags);
    errno = cause;
    return -1;
}

int __wrap_sendmmsg(int descriptor, struct mmsghdr *messages, unsigned count, int flags)
{
    for (unsigned index = 0; index < count; index++)
        if (__wrap_sendmsg(descriptor, &messages[index].msg_hdr, flags) < 0)
            return index ? (int)index : -1;
    return (int)count;
}

int __wrap_setsockopt(int descriptor, int level, int name, const void *value, socklen_t size)
{
    if (!options_error)
        return __real_setsockopt(descriptor, level, name, value, size);
    errno = options_error;
    return -1;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    return thread_error ? thread_error : __real_pthread_create(thread, attributes, run, argument);
}

CASE(offload__a_device_that_refuses_is_soon_not_asked_again)
{
    static const int CAUSES[] = {EIO, EINVAL, EOPNOTSUPP};
    for (size_t index = 0; index < ARRAY_LENGTH(CAUSES); index++) {
        segmenting_error = CAUSES[index];
        segmented_sends = 0;
        struct pair pair = open_pair("paths=4 mtu=1500");
        transfer(pair, 4 * MEBIBYTE);
        assert_in_range(segmented_sends, 1, 16);
        assert_true(counter(pair.client, "offload_refusals") >= 1);
    }
    segmenting_error = 0;
}

CASE(offload__is_not_tried_when_it_is_off)
{
    segmented_sends = 0;
    transfer(open_pair("offload=off"), MEBIBYTE);
    assert_int_equal(segmented_sends, 0);
}

CASE(setsockopt__a_kernel_that_knows_no_option_still_carries_messages)
{
    segmented_sends = 0;
    options_error = ENOPROTOOPT;
    transfer(open_pair("mtu=1500"), 4 * MEBIBYTE);
    options_error = 0;
    assert_int_equal(segmented_sends, 0);
}

CASE(send__a_full_queue_is_counted_and_does_not_turn_offload_off)
{
    struct pair pairs[] = {open_pair("mtu=1500"), open_pair("mtu=1500 offload=off")};
    for (size_t index = 0; index < ARRAY_LENGTH(pairs); index++) {
        fail_every_nth_send = 20;
        transfer(pairs[index], 4 * MEBIBYTE);
        fail_every_nth_send = 0;
        assert_true(counter(pairs[index].client, "send_errors") > 0);
        assert_int_equal(counter(pairs[index].client, "offload_refusals"), 0);
    }
}

CASE(pthread_create__a_refusal_is_named_and_leaks_nothing)
{
    sleet_endpoint *endpoint;
    struct sleet_error error;
    thread_error = EAGAIN;
    int status = try_open("", &endpoint, &error);
    thread_error = 0;
    assert_int_equal(status, SLEET_ERROR_SYSTEM);
    assert_contains(error.reason, "helper thread");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(offload__a_device_that_refuses_is_soon_not_asked_again),
        API_TEST(offload__is_not_tried_when_it_is_off),
        API_TEST(setsockopt__a_kernel_that_knows_no_option_still_carries_messages),
        API_TEST(send__a_full_queue_is_counted_and_does_not_turn_offload_off),
        API_TEST(pthread_create__a_refusal_is_named_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
