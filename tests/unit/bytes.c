/* Bytes and addresses, written so that a reader can check them. */
#include "testing.h"

#include <arpa/inet.h>

void draw_bytes(uint64_t *seed, uint8_t *bytes, size_t length)
{
    for (size_t index = 0; index < length; index++)
        bytes[index] = (uint8_t)draw(seed);
}

size_t bytes_from_hex(uint8_t *bytes, const char *hex)
{
    size_t length = 0;
    for (hex += strspn(hex, " "); *hex; hex += 2 + strspn(hex + 2, " "))
        bytes[length++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    return length;
}

void assert_bytes(const uint8_t *bytes, size_t length, const char *hex)
{
    uint8_t expected[256];
    REQUIRE(strlen(hex) <= 2 * sizeof expected);
    assert_int_equal(length, bytes_from_hex(expected, hex));
    assert_memory_equal(bytes, expected, length);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' does not contain '%s'", text, part);
}

struct host host_from_text(const char *text)
{
    struct host host;
    struct in_addr ipv4;
    if (inet_pton(AF_INET, text, &ipv4) == 1)
        return host_from_ipv4(&ipv4);
    assert_int_equal(inet_pton(AF_INET6, text, host.bytes), 1);
    return host;
}

void assert_host(const struct host *host, const char *text)
{
    assert_memory_equal(host->bytes, host_from_text(text).bytes, HOST_BYTES);
}
