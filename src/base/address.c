#include "base/address.h"

#include <arpa/inet.h>
#include <stdio.h>

enum { IPV4_OFFSET = HOST_BYTES - IPV4_BYTES };

static const struct host IPV4_WILDCARD = {{[10] = 0xff, [11] = 0xff}};
static const struct host IPV6_WILDCARD = {{0}};
static const struct host IPV6_LOOPBACK = {{[15] = 1}};

struct host host_from_ipv4(const void *four_bytes)
{
    struct host host = IPV4_WILDCARD;
    memcpy(&host.bytes[IPV4_OFFSET], four_bytes, IPV4_BYTES);
    return host;
}

bool host_is_ipv4(const struct host *host)
{
    return memcmp(host->bytes, IPV4_WILDCARD.bytes, IPV4_OFFSET) == 0;
}

bool host_is_wildcard(const struct host *host)
{
    return host_equals(host, &IPV4_WILDCARD) || host_equals(host, &IPV6_WILDCARD);
}

bool host_is_loopback(const struct host *host)
{
    return host_is_ipv4(host) ? host->bytes[IPV4_OFFSET] == 127 : host_equals(host, &IPV6_LOOPBACK);
}

bool host_is_link_local(const struct host *host)
{
    if (host_is_ipv4(host))
        return host->bytes[IPV4_OFFSET] == 169 && host->bytes[IPV4_OFFSET + 1] == 254;
    return host->bytes[0] == 0xfe && (host->bytes[1] & 0xc0) == 0x80;
}

bool host_is_unicast(const struct host *host)
{
    if (host_is_wildcard(host))
        return false;
    if (!host_is_ipv4(host))
        return host->bytes[0] != 0xff;
    return (host->bytes[IPV4_OFFSET] & 0xf0) != 0xe0 &&
           memcmp(&host->bytes[IPV4_OFFSET], "\xff\xff\xff\xff", IPV4_BYTES) != 0;
}

unsigned host_common_prefix_bits(const struct host *a, const struct host *b)
{
    for (unsigned index = 0; index < HOST_BYTES; index++) {
        unsigned difference = a->bytes[index] ^ b->bytes[index];
        if (difference)
            return index * 8 + (unsigned)__builtin_clz(difference) - 24;
    }
    return HOST_BYTES * 8;
}

void address_format(const struct address *address, char text[ADDRESS_TEXT_BYTES])
{
    char host[INET6_ADDRSTRLEN];
    bool ipv4 = host_is_ipv4(&address->host);
    inet_ntop(ipv4 ? AF_INET : AF_INET6, &address->host.bytes[ipv4 ? IPV4_OFFSET : 0], host,
              sizeof host);
    (void)snprintf(text, ADDRESS_TEXT_BYTES, ipv4 ? "%s:%u" : "[%s]:%u", host, address->port);
}
