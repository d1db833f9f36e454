#include "overlay/relay/policy.h"

#include "base/quantity.h"

#include <arpa/inet.h>
#include <stdio.h>

enum { HOST_BITS = HOST_BYTES * 8, IPV4_OFFSET = HOST_BYTES - IPV4_BYTES };

/* IPv6 ranges that a translator or a tunnel turns into IPv4, and where that address is in them. */
static const struct disguise {
    struct prefix range;
    uint8_t offset;
    uint8_t inversion;
} DISGUISES[] = {
    {{{{0}}, 96}, IPV4_OFFSET, 0},                         /* IPv4-compatible, RFC 4291 */
    {{{{[8] = 0xff, 0xff}}, 96}, IPV4_OFFSET, 0},          /* IPv4-translated, RFC 2765 */
    {{{{0, 0x64, 0xff, 0x9b}}, 96}, IPV4_OFFSET, 0},       /* NAT64, RFC 6052 */
    {{{{0, 0x64, 0xff, 0x9b, 0, 1}}, 48}, IPV4_OFFSET, 0}, /* local NAT64, RFC 8215 */
    {{{{0x20, 0x02}}, 16}, 2, 0},                          /* 6to4, RFC 3056 */
    {{{{0x20, 0x01}}, 32}, IPV4_OFFSET, 0xff},             /* Teredo, RFC 4380 */
};

static bool has_bits_past(const struct host *host, unsigned bits)
{
    for (; bits < HOST_BITS; bits++)
        if (host->bytes[bits / 8] & (0x80 >> bits % 8))
            return true;
    return false;
}

const char *prefix_parse(const char *text, struct prefix *prefix)
{
    char address[INET6_ADDRSTRLEN + 1];
    size_t length = strcspn(text, "/");
    snprintf(address, sizeof address, "%.*s", (int)length, text);
    struct in_addr ipv4;
    bool is_ipv4 = inet_pton(AF_INET, address, &ipv4) == 1;
    if (is_ipv4)
        prefix->network = host_from_ipv4(&ipv4);
    else if (inet_pton(AF_INET6, address, prefix->network.bytes) != 1)
        return "is not written like 10.0.0.0/8, 2001:db8::/32 or 192.0.2.7";
    uint64_t most_bits = is_ipv4 ? IPV4_BYTES * 8 : HOST_BITS, bits = most_bits;
    if (text[length] && (!quantity_parse_count(text + length + 1, &bits) || bits > most_bits))
        return "must have a length of 0 to 32, or to 128 for IPv6";
    prefix->bits = (uint8_t)(HOST_BITS - most_bits + bits);
    return has_bits_past(&prefix->network, prefix->bits) ? "has bits set beyond its length" : NULL;
}

/* IPv4 is kept as a part of IPv6, but an IPv6 prefix is not meant to cover it. */
static bool covers(const struct prefix *prefix, const struct host *host)
{
    return host_is_ipv4(host) == host_is_ipv4(&prefix->network) &&
           host_common_prefix_bits(host, &prefix->network) >= prefix->bits;
}

/* 0.0.0.0/8 means this host or this network, and 255.0.0.0/8 holds the names of segments. */
static bool is_destination(const struct host *host)
{
    uint8_t first = host->bytes[IPV4_OFFSET];
    return host_is_unicast(host) && !(host_is_ipv4(host) && (first == 0 || first == 255));
}

/* The length of the guarded range that a host is in, or 0. */
static unsigned guarded_bits(const struct host *host)
{
    if (host_is_loopback(host))
        return host_is_ipv4(host) ? 96 + 8 : HOST_BITS;
    if (host_is_link_local(host))
        return host_is_ipv4(host) ? 96 + 16 : 10;
    return 0;
}

static bool hides_a_guarded_host(const struct host *host)
{
    for (const struct disguise *each = DISGUISES; each < DISGUISES + ARRAY_LENGTH(DISGUISES);
         each++) {
        if (!covers(&each->range, host))
            continue;
        uint8_t bytes[IPV4_BYTES];
        for (size_t index = 0; index < IPV4_BYTES; index++)
            bytes[index] = host->bytes[each->offset + index] ^ each->inversion;
        struct host hidden = host_from_ipv4(bytes);
        return !is_destination(&hidden) || guarded_bits(&hidden);
    }
    return false;
}

bool policy_allows(const struct policy *policy, const struct host *host, bool on_loopback)
{
    bool is_loopback = host_is_loopback(host);
    if (!is_destination(host) ||
        (!is_loopback && !host_is_ipv4(host) && hides_a_guarded_host(host)))
        return false;
    unsigned least_bits = is_loopback && on_loopback ? 0 : guarded_bits(host);
    for (size_t index = 0; index < policy->count; index++)
        if (policy->prefixes[index].bits >= least_bits && covers(&policy->prefixes[index], host))
            return true;
    return !policy->count && !least_bits;
}
