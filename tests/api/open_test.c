/* Options, names and opening, and the mistakes that can be made with them. */
#include "support.h"

#include <stdio.h>
#include <sys/resource.h>

static void assert_refused(const char *settings, int status, const char *subject, const char *cause)
{
    sleet_endpoint *endpoint = NULL;
    struct sleet_error error;
    assert_int_equal(try_open(settings, &endpoint, &error), status);
    assert_null(endpoint);
    assert_contains(error.reason, subject);
    assert_contains(error.reason, cause);
    assert_null(strchr(error.reason, '\n'));
    assert_int_equal(try_open(settings, &endpoint, NULL), status);
}

CASE(sleet_open__each_mistake_gets_one_line_with_its_cause)
{
    assert_refused("colour=red", SLEET_ERROR_INVALID, "colour", "no option");
    assert_refused("paths=0", SLEET_ERROR_INVALID, "paths", "from 1 to");
    assert_refused("listen=127.0.0.1", SLEET_ERROR_ADDRESS, "127.0.0.1", "no port");
    assert_refused("listen=127.0.0.1:99999", SLEET_ERROR_ADDRESS, "99999", "65535");
    assert_refused("interface=nonesuch0", SLEET_ERROR_ADDRESS, "nonesuch0", "this host has: lo");
    setenv("SLEET_TIMEOUT", "soon\nor later", 1);
    assert_refused("", SLEET_ERROR_INVALID, "SLEET_TIMEOUT", "'soon?or later'");
}

CASE(sleet_open__a_port_is_in_use_until_its_endpoint_closes)
{
    sleet_endpoint *first = open_endpoint(listen_on_own_address());
    assert_string_equal(address_of(first), own_address());
    assert_refused(listen_on_own_address(), SLEET_ERROR_ADDRESS_IN_USE, own_address(), "in use");
    assert_ok(close_endpoint(first));
    open_endpoint(listen_on_own_address());
}

CASE(sleet_open__an_option_wins_over_its_variable)
{
    setenv("SLEET_LISTEN", own_address(), 1);
    assert_string_equal(address_of(open_endpoint("")), own_address());
    assert_contains(address_of(open_endpoint("listen=127.0.0.1:0")), "127.0.0.1:");
}

CASE(sleet_open__running_out_of_descriptors_at_each_step_leaks_none)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    size_t before = count_descriptors();
    int failures = 0;
    for (int status = SLEET_ERROR_SYSTEM; status != SLEET_OK; failures++) {
        sleet_endpoint *endpoint = NULL;
        struct sleet_error error;
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)failures, usual.rlim_max});
        status = try_open("paths=4", &endpoint, &error);
        setrlimit(RLIMIT_NOFILE, &usual);
        if (status != SLEET_OK) {
            assert_int_equal(status, SLEET_ERROR_SYSTEM);
            assert_contains(error.reason, "Too many open files");
        }
        assert_ok(sleet_close(endpoint));
        assert_int_equal(count_descriptors(), before);
    }
    assert_true(failures > 4);
}

CASE(sleet_name_parse__is_undone_by_format)
{
    static const char *const ADDRESSES[] = {"127.0.0.1:7", "[::1]:65535"};
    struct sleet_name name;
    char text[SLEET_ADDRESS_TEXT_BYTES];
    for (size_t index = 0; index < ARRAY_LENGTH(ADDRESSES); index++) {
        assert_ok(sleet_name_parse(ADDRESSES[index], &name, NULL));
        assert_ok(sleet_name_format(&name, text));
        assert_string_equal(text, ADDRESSES[index]);
    }
    assert_int_equal(sleet_name_parse(":7", &name, NULL), SLEET_ERROR_ADDRESS);
    assert_int_equal(sleet_name_format(&(struct sleet_name){{0}}, text), SLEET_ERROR_ADDRESS);
    assert_string_equal(text, "");
}

CASE(sleet_name_preview__tells_the_address_without_taking_it)
{
    struct sleet_name name;
    char text[SLEET_ADDRESS_TEXT_BYTES];
    assert_ok(sleet_name_preview(NULL, &name, NULL));
    assert_ok(sleet_name_format(&name, text));
    assert_string_equal(text, "127.0.0.1:0");
    setenv("SLEET_LISTEN", own_address(), 1);
    assert_ok(sleet_name_preview(NULL, &name, NULL));
    assert_ok(sleet_name_format(&name, text));
    assert_string_equal(text, address_of(open_endpoint("")));
}

CASE(every_function__null_arguments_are_invalid)
{
    sleet_endpoint *endpoint = open_endpoint("");
    struct sleet_name name;
    struct sleet_completion done;
    sleet_peer self = add_by_name(endpoint, endpoint);
    sleet_endpoint_name(endpoint, &name);
    const int statuses[] = {
        sleet_options_set(NULL, "paths", "1", NULL),
        sleet_open(NULL, NULL, NULL),
        sleet_name_parse(NULL, &name, NULL),
        sleet_name_parse("127.0.0.1:7", NULL, NULL),
        sleet_name_format(NULL, (char[SLEET_ADDRESS_TEXT_BYTES]){0}),
        sleet_name_preview(NULL, NULL, NULL),
        sleet_peer_add(endpoint, NULL, &(sleet_peer){0}, NULL),
        sleet_peer_add_name(NULL, &name, &(sleet_peer){0}, NULL),
        sleet_peer_add_name(endpoint, &name, NULL, NULL),
        sleet_peer_remove(NULL, self),
        sleet_peer_query(endpoint, self, NULL),
        sleet_send(NULL, self, "", 0, 0, NULL),
        sleet_send(endpoint, self, NULL, 1, 0, NULL),
        sleet_receive(endpoint, self, NULL, 1, 0, NULL),
        sleet_post_send(endpoint, NULL),
        sleet_post_receive(endpoint, NULL),
        sleet_peek(endpoint, RECEIVE_REQUEST(), NULL),
        sleet_cancel(NULL, NULL),
        sleet_poll(NULL, &done, 1),
        sleet_poll(endpoint, NULL, 1),
        sleet_wait(endpoint, &done, 0, 0),
        sleet_descriptor(NULL),
        sleet_counter_read(endpoint, NULL, &(uint64_t){0}),
        sleet_counter_read(NULL, "messages_sent", &(uint64_t){0}),
    };
    for (size_t index = 0; index < ARRAY_LENGTH(statuses); index++)
        if (statuses[index] != SLEET_ERROR_INVALID)
            fail_msg("call %zu gave %d", index, statuses[index]);
    struct sleet_error error;
    sleet_explain(endpoint, NULL, &error);
    assert_contains(error.reason, "needs a completion");
    sleet_endpoint_name(NULL, &name);
    assert_int_equal(sleet_peer_add_name(endpoint, &name, &self, NULL), SLEET_ERROR_ADDRESS);
    sleet_options_free(NULL);
    assert_ok(sleet_close(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(sleet_open__each_mistake_gets_one_line_with_its_cause),
        API_TEST(sleet_open__a_port_is_in_use_until_its_endpoint_closes),
        API_TEST(sleet_open__an_option_wins_over_its_variable),
        API_TEST(sleet_open__running_out_of_descriptors_at_each_step_leaks_none),
        API_TEST(sleet_name_parse__is_undone_by_format),
        API_TEST(sleet_name_preview__tells_the_address_without_taking_it),
        API_TEST(every_function__null_arguments_are_invalid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
