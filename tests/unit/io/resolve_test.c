/* The resolver is replaced by a table, so that no test asks a name server. */
#include "io/resolve.h"

#include "testing.h"

#include <arpa/inet.h>
#include <netdb.h>

int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **results);
void __wrap_freeaddrinfo(struct addrinfo *results);

int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **results)
{
    static const char *const MANY[] = {"2001:db8::1", "192.0.2.1",   "192.0.2.1",   "fe80::1",
                                       "192.0.2.2",   "2001:db8::2", "2001:db8::3", NULL};
    static struct addrinfo entries[ARRAY_LENGTH(MANY)];
    static union socket_address addresses[ARRAY_LENGTH(MANY)];
    (void)service, (void)hints;
    const char *const *texts = strcmp(host, "many") == 0 ? MANY : (const char *[]){host, NULL};
    struct in6_addr unused;
    if (inet_pton(strchr(*texts, ':') ? AF_INET6 : AF_INET, *texts, &unused) != 1)
        return EAI_NONAME;
    for (size_t index = 0; texts[index]; index++) {
        int family = strchr(texts[index], ':') ? AF_INET6 : AF_INET;
        socket_address_from(&addresses[index], family,
                            &(struct address){host_from_text(texts[index]), 0});
        entries[index] =
            (struct addrinfo){.ai_family = family,
                              .ai_addr = &addresses[index].any,
                              .ai_next = texts[index + 1] ? &entries[index + 1] : NULL};
    }
    *results = entries;
    return 0;
}

void __wrap_freeaddrinfo(struct addrinfo *results)
{
    assert_non_null(results);
}

static void assert_resolves(const char *text, const char *host, unsigned port)
{
    struct identity identity;
    assert_int_equal(resolve_address(text, &identity, NULL), SLEET_OK);
    assert_int_equal(identity.port, port);
    assert_int_equal(identity.host_count, host != NULL);
    if (host)
        assert_host(&identity.hosts[0], host);
}

static void assert_refused(const char *text, const char *cause)
{
    struct sleet_error error;
    assert_int_equal(resolve_address(text, &(struct identity){0}, &error), SLEET_ERROR_ADDRESS);
    assert_contains(error.reason, cause);
}

CASE(resolve_address__each_form)
{
    assert_resolves("192.0.2.1:7", "192.0.2.1", 7);
    assert_resolves(" [2001:db8::1]:65535\n", "2001:db8::1", 65535);
    assert_resolves("[::ffff:192.0.2.1]:0", "192.0.2.1", 0);
    assert_resolves(":7", NULL, 7);
}

CASE(resolve_address__a_name_gives_each_host_once_with_ipv4_first)
{
    struct identity identity;
    assert_int_equal(resolve_address("many:7", &identity, NULL), SLEET_OK);
    assert_int_equal(identity.host_count, MAX_HOSTS);
    assert_host(&identity.hosts[0], "192.0.2.1");
    assert_host(&identity.hosts[1], "192.0.2.2");
    assert_host(&identity.hosts[2], "2001:db8::1");
    assert_host(&identity.hosts[3], "2001:db8::2");
}

CASE(resolve_address__each_mistake_is_named)
{
    assert_refused("", "has no port");
    assert_refused("192.0.2.1", "has no port");
    assert_refused("[2001:db8::1]", "has no port");
    assert_refused("2001:db8::1:7", "needs brackets");
    assert_refused("192.0.2.1:", "must be a number");
    assert_refused("192.0.2.1:65536", "must be a number");
    assert_refused("192.0.2.1:http", "must be a number");
    assert_refused("192.0.2.1:7.0", "must be a number");
    assert_refused("udp://192.0.2.1:7", "without a scheme");
    assert_refused("[fe80::1]:7", "link-local");
    assert_refused("nobody:7", "cannot resolve 'nobody'");
}

CASE(resolve_address__a_long_name_does_not_crowd_out_the_cause)
{
    char text[300];
    memset(text, 'a', sizeof text);
    memcpy(text + 255, ":7", 3);
    assert_refused(text, gai_strerror(EAI_NONAME));
    memcpy(text + 255, "a:7", 4);
    assert_refused(text, "at most 255 characters");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resolve_address__each_form),
        cmocka_unit_test(resolve_address__a_name_gives_each_host_once_with_ipv4_first),
        cmocka_unit_test(resolve_address__each_mistake_is_named),
        cmocka_unit_test(resolve_address__a_long_name_does_not_crowd_out_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
