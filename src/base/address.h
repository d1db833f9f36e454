/* An IP address and a UDP port, in one form for both families: IPv4 is mapped into IPv6. */
#pragma once

#include "base/basics.h"

#include <string.h>

enum { HOST_BYTES = 16, IPV4_BYTES = 4, MAX_HOSTS = 4, ADDRESS_TEXT_BYTES = 64 };

struct host {
    uint8_t bytes[HOST_BYTES];
};

struct address {
    struct host host;
    uint16_t port;
};

/* Who an endpoint is, and where it listens: one port on each of its hosts. */
struct identity {
    uint64_t endpoint_id; /* random, and new at each start; 0 if it is not known */
    struct host hosts[MAX_HOSTS];
    uint16_t port;
    uint8_t host_count;
};

static inline bool host_equals(const struct host *a, const struct host *b)
{
    return memcmp(a->bytes, b->bytes, HOST_BYTES) == 0;
}

static inline bool address_equals(const struct address *a, const struct address *b)
{
    return a->port == b->port && host_equals(&a->host, &b->host);
}

static inline struct address identity_address(const struct identity *identity)
{
    return (struct address){identity->hosts[0], identity->port};
}

static inline bool identity_has_host(const struct identity *identity, const struct host *host)
{
    for (size_t index = 0; index < identity->host_count; index++)
        if (host_equals(&identity->hosts[index], host))
            return true;
    return false;
}

struct host host_from_ipv4(const void *four_bytes);
bool host_is_ipv4(const struct host *host);
bool host_is_wildcard(const struct host *host);
bool host_is_loopback(const struct host *host);
bool host_is_link_local(const struct host *host);

/* Whether one endpoint can be there: no wildcard, multicast or broadcast address. */
bool host_is_unicast(const struct host *host);

/* The number of leading bits, of 128, that the two share. */
unsigned host_common_prefix_bits(const struct host *a, const struct host *b);

/* "192.0.2.1:7" or "[2001:db8::1]:7". */
void address_format(const struct address *address, char text[ADDRESS_TEXT_BYTES]);
